//! The methods by name, as `solve` reports them.

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Method {
    Ending,
    Array,
    Database,
    Known,
    Theorem,
    AlphaBeta,
    NullWindows,
    ProofNumbers,
    DepthFirstProofNumbers,
    Retrograde,
    RetrogradeWithoutEdges,
    ForcedWin,
    Grundy,
    Smith,
    Quotient,
    Forms,
    SmallForms,
    BreadthFirst,
    Backtracking,
    Greedy,
    IterativeDeepening,
    BestFirst,
}

impl Method {
    pub fn name_and_reason(self) -> (&'static str, &'static str) {
        match self {
            Method::Ending => ("no search", "play has ended"),
            Method::Array => ("an array filled in order", "play reaches much of a box of integers"),
            Method::Database => ("a look in a database", "`tabulate` has solved the position"),
            Method::AlphaBeta => ("alpha-beta with a table", "one value was asked for, and play met no cycle"),
            Method::Known => ("no search", "a `known` rule settles the position"),
            Method::Theorem => ("a theorem", "the numbers are large, and a period or an automaton is proved for all"),
            Method::NullWindows => {
                ("alpha-beta with null windows and a shared table", "one value of a large game was asked for")
            }
            Method::ProofNumbers => ("proof-number search", "the game is wide, and threats to make a line decide it"),
            Method::DepthFirstProofNumbers => {
                ("depth-first proof-number search", "the game is large, and many moves leave few replies")
            }
            Method::Retrograde => ("retrograde analysis", "positions can repeat"),
            Method::RetrogradeWithoutEdges => {
                ("retrograde analysis without edges", "positions can repeat, and there are many")
            }
            Method::ForcedWin => ("iterative deepening", "positions can repeat, but a win is forced in few moves"),
            Method::Grundy => ("Grundy values of the parts", "the position falls into independent games"),
            Method::Smith => ("Smith's values of the parts", "the position falls into independent games with cycles"),
            Method::Quotient => ("a misère quotient", "the position falls into impartial games that have a small one"),
            Method::Forms => {
                ("canonical forms of the parts", "the position falls into independent games with two sides")
            }
            Method::SmallForms => (
                "alpha-beta, with canonical forms of the small parts",
                "a part is too large for its form to come sooner",
            ),
            Method::BreadthFirst => {
                ("breadth-first search", "it is a puzzle with a near goal, few positions or repeats")
            }
            Method::Backtracking => ("backtracking", "it is a large puzzle, and play met no cycle"),
            Method::Greedy => ("greedy best-first search", "it is a large puzzle, and `estimate` led to a goal"),
            Method::IterativeDeepening => ("IDA*", "it is a large puzzle, and `estimate` is a bound"),
            Method::BestFirst => ("best-first search", "it is a puzzle with costs, or with a bound and many repeats"),
        }
    }
}
