//! Fills an array with the value of each point in a box of integers, in an order that puts children first.
//!
//! [`rules`] reads each move as sums and conditions, and finds its shape. The [`kernels`] use those shapes so as not to try
//! every move. Where they cannot, [`plain`] tries them all in machine code.
//!
//! The order and the box are guesses. A kernel gives up at the first thing that is wrong. The plain way only leaves
//! those entries without a value, and whoever needs one of them asks another method.

mod array;
mod derived;
mod kernels;
mod plain;
mod regions;
mod rules;

use hissho_base::Result;
use hissho_compiler::Family;
use hissho_language::interp::Host;
use hissho_language::value::Part;
use hissho_rules::lattice::{Measure, Point};

pub use array::{Array, Line};
use plain::Budget;
pub use regions::point_of;

pub struct Request<'a> {
    pub host: &'a dyn Host,
    /// Any position of the variant.
    pub part: &'a Part,
    pub family: Option<&'a Family>,
    pub measure: Measure,
    /// The corners of a box that the array must hold.
    pub low: Point,
    pub high: Point,
    /// The most entries, if every move has to be tried. Otherwise it may have more.
    pub budget: usize,
    pub threads: usize,
    pub derives: bool,
    /// Entries from which the plain way keeps an outcome in a bit, and has the help of threads.
    pub large: usize,
}

pub enum Filling {
    Whole(Array),
    /// A larger budget might give more entries a value.
    Cramped(Option<Array>),
    /// The moves have no common direction, or take too long.
    Unsuited,
}

/// Only if some kernel need not try every move.
pub fn fill_by_shapes(request: &Request) -> Result<Filling> {
    let Some(region) = regions::orient(request).filter(|_| request.derives) else { return Ok(Filling::Unsuited) };
    Ok(derived::fill(request, region)?.unwrap_or(Filling::Unsuited))
}

pub fn fill(request: &Request) -> Result<Filling> {
    let Some(region) = regions::orient(request) else { return Ok(Filling::Unsuited) };
    // The code that a family shares fills a small array sooner than the rules would be read.
    if request.family.is_some()
        && request.budget <= request.large
        && let filling @ Filling::Whole(_) = plain::fill(request, region.clone(), Budget::AllOrNothing(request.budget))?
    {
        return Ok(filling);
    }
    match if request.derives { derived::fill(request, region.clone())? } else { None } {
        Some(filling) => Ok(filling),
        None => plain::fill(request, region, Budget::AsFarAs(request.budget)),
    }
}
