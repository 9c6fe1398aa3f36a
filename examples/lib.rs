//! The files of this folder, built into the binary.

macro_rules! library {
    ($($name:literal)*) => {
        /// Each file's name and text. The first line of a text says what it is.
        pub const LIBRARY: &[(&str, &str)] = &[$(($name, include_str!(concat!($name, ".game")))),*];
    };
}

library! {
    "amazons" "breakthrough" "checkers" "chess" "chomp" "clobber" "coins" "col" "connect_four" "counting" "digits"
    "domineering" "dots_and_boxes" "go" "gomoku" "hackenbush" "hex" "kalah" "minimax_tree" "morris" "multiply"
    "nim" "octal" "othello" "partizan_subtraction" "queens" "quicksort" "quicksort_costs" "sliding" "sorts"
    "subtraction" "theorems" "tictactoe" "toads_and_frogs" "tree_sizes" "wythoff"
}
