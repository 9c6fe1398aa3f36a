//! Values and diagnostics as text for people and as JSON for programs. Nothing here prints.

mod axis;
mod board;
mod diagnostic;
mod json;
mod layout;
mod plot;
mod plot_text;
mod recursion;
mod report;
mod table;
mod theorem;
mod trace;
mod tree;

pub use axis::Axis;
pub use board::{Picture, position_label, top_level};
pub use diagnostic::{diagnostic_json, diagnostic_text};
pub use json::{json, safe_json};
pub use layout::{WIDTH, clipped, columns, depth_that_fits, flowed, wrapped};
pub use plot::{MOST_SERIES, Plot};
pub use recursion::RecursionView;
pub use report::{cost, quotient, report};
pub use table::Table;
pub use theorem::{Finding, Theorem};
pub use trace::{TraceView, totals};
pub use tree::{Basis, Stakes, Tree, TreeNode, Verdict};
