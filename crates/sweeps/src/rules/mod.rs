//! The moves of one variant as sums and conditions, and their shapes within a frame.
//!
//! `game` reads them. `cases` rewrites each until its spelling no longer shows, with the help of `polyhedron`. `shapes` then
//! says what kind of move it is, and `children` where that leads. A `plan` has all that a kernel needs.

mod cases;
mod children;
mod family;
mod game;
mod guard;
mod plan;
mod polyhedron;
mod shapes;
mod sum;

use hissho_base::Diagnostic;

pub use game::Game;
pub use guard::{Spans, last_alike};
pub use plan::{Plan, RowEndings};
pub use shapes::{Ray, Segment, Shape, Shift};
pub use sum::{At, Sum, X};

pub enum Setback {
    /// With the reason, for a profile.
    Unsuited(String),
    TooLarge,
    /// A move leads to these coordinates.
    Outside(Vec<i64>),
    Stopped(Diagnostic),
}

pub type Attempt<T> = Result<T, Setback>;

impl From<Diagnostic> for Setback {
    fn from(error: Diagnostic) -> Setback {
        Setback::Stopped(error)
    }
}

impl From<&str> for Setback {
    #[cold]
    fn from(why: &str) -> Setback {
        Setback::Unsuited(why.to_owned())
    }
}

pub const OUT_OF_ORDER: &str = "some move goes against the order of the others";
