//! The files of `examples/`, built into the binary.

macro_rules! library {
    ($($name:literal)*) => {
        /// Each file's name and text. The first line of a text says what it is.
        pub const LIBRARY: &[(&str, &str)] = &[$(($name, include_str!(concat!("../../examples/", $name, ".game")))),*];
    };
}

library! {
    "chomp" "coins" "connect_four" "counting" "digits" "domineering" "hex" "morris" "multiply" "nim" "othello" "queens"
    "sliding" "subtraction" "tictactoe" "wythoff"
}

pub fn library_file(name: &str) -> crate::base::Result<&'static str> {
    LIBRARY.iter().find(|file| file.0 == name).map(|file| file.1).ok_or_else(|| {
        crate::base::mistake!("the library has no file `{name}`")
            .hint("`hissho examples` lists the library; a file of your own is written `use \"path.game\"`")
            .suggest(name, LIBRARY.iter().map(|file| file.0))
    })
}
