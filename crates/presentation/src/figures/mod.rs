//! Plots, trees, traces and automata as drawings. Each becomes one [`Figure`], and every format of picture is made from its SVG.

pub(crate) mod automaton;
mod chart;
mod diagram;
mod drawing;
pub(crate) mod escape;
mod figure;
#[cfg(feature = "pictures")]
pub(crate) mod pictures;
mod placing;
mod steps;
mod typesetting;

pub use chart::Chart;
pub use diagram::{Diagram, TreeStyle};
pub use figure::Figure;
pub(crate) use steps::of_trace;
