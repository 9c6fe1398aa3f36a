//! The main limits that a user can meet. `docs/command-line.md` lists them.

/// Bytes in one source file.
pub const SOURCE_BYTES: usize = 64 << 20;

/// Brackets and blocks within each other.
pub const NESTING: usize = 256;

/// Levels of one expression's tree, where a bracket, an operator, a `.name`, a call or an index adds one.
pub const EXPRESSION_DEPTH: usize = 2_048;

/// Function calls within each other.
pub const CALL_DEPTH: usize = 200_000;

/// Loop rounds and calls that the rules may take at one position.
pub const STEPS_AT_A_POSITION: u64 = 100_000_000;

/// Bits in one integer. Larger ones take minutes to multiply or print.
pub const INTEGER_BITS: u64 = 1 << 24;

/// Cells on one board.
pub const BOARD_CELLS: usize = 1 << 24;

/// The size of a gain, a score or a position's value, so that sums of two fit in 64 bits.
pub const SCORE: i64 = 1 << 60;

/// Positions that the symmetries may make of one position before the search for more stops.
pub const SYMMETRY_IMAGES: usize = 5_040;

/// About how long a form may be for the terminal to show all of it.
pub const FORM_CHARACTERS: f32 = 4_000.0;

/// Nodes of a tree.
pub const TREE_NODES: u64 = 100_000_000;

/// Lines of a printed tree before it is folded.
pub const TREE_LINES: usize = 60;

/// Nodes of a saved tree before it is folded: as HTML or DOT, as a picture, and as TikZ.
pub const SAVED_NODES: usize = 5_000;
pub const PICTURE_NODES: usize = 400;
pub const TIKZ_NODES: usize = 200;

/// Nodes of a tree that may still fit, once its repeated positions are drawn once.
pub const SHARED_NODES: usize = 20_000;

/// Nodes in which a position must be solved, for a tree with a depth and for play, before estimates take over.
pub const NODES_AT_ONCE: u64 = 3_000_000;

/// The same for one move of the REPL's `:moves`.
pub const NODES_FOR_MOVES: u64 = 30_000_000;

/// Nodes of the Monte Carlo search with which play guesses.
pub const NODES_FOR_A_GUESS: u64 = 12_000_000;

/// Nodes for the wider sweep on which `guess` tests its conjectures.
pub const NODES_FOR_A_WIDER_SWEEP: u64 = 30_000_000;

/// Nodes for the small positions on which `theorem` tries a claim first.
pub const NODES_FOR_A_CLAIM: u64 = 2_000_000;

/// What a node counts for in those, where the interpreter makes it.
pub const INTERPRETED_NODE: usize = 20;

/// Runs of a sort for one exact `cost` or one `counterexample`.
pub const SORT_RUNS: u64 = 20_000_000;

/// Loop rounds and calls in one run of a sort, for each item but at least ten. A long list gets 4 n² if that is more.
pub const SORT_STEPS_PER_ITEM: u64 = 1_000_000;

/// Items for which `cost` gives `compared`.
pub const COMPARED_ITEMS: usize = 1_000;

/// Steps of a trace that are kept, and that are printed before it is folded.
pub const TRACE_STEPS: usize = 10_000;
pub const TRACE_STEPS_PRINTED: usize = 100;

/// How long a process of a cluster waits for another to join, or to show a sign of life.
pub const PEER_PATIENCE: std::time::Duration = std::time::Duration::from_secs(30);

pub fn score_exceeded() -> super::Diagnostic {
    super::Diagnostic::limit("a score is past the limit of 2 ** 60")
}

/// Of two that are within the limit.
pub fn total_score(a: i64, b: i64) -> super::Result<i64> {
    Some(a + b).filter(|total| total.abs() <= SCORE).ok_or_else(score_exceeded)
}
