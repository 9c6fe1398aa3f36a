//! Impartial games in which whoever cannot move wins.

mod genus;
mod monoid;
mod presentation;
#[cfg(test)]
mod properties;
mod quotient;
mod refinement;
mod verification;

pub use genus::Genus;
pub use monoid::Element;
pub use presentation::Presentation;
pub use quotient::Quotient;
