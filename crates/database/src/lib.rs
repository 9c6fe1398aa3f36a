//! Every position of a game, solved on disk. It knows a game only as [`Moves`], and a position only as a [`Key`].
//!
//! Each worker owns the *shard* of the positions whose hash is its own. A shard holds *layers*: the positions that the
//! root first reaches after so many moves. `forward` finds them one after another, and `backward` solves them from the
//! last to the first. Files only grow, and a manifest says how much of them counts, so the work can stop at any moment.

mod backward;
mod batch;
mod blocks;
mod building;
pub mod cluster;
mod directory;
mod forward;
mod key;
mod lookup;
mod manifest;
mod oracle;
mod pass;
mod progress;
#[cfg(test)]
mod properties;
mod reader;
mod retrograde;
mod scale;
mod shard;
mod sorter;

use hissho_base::Result;
use hissho_rules::Edge;

pub use building::{Job, Worker};
pub use directory::Directory;
pub use key::Key;
pub use manifest::Plan;
pub use reader::Database;

/// A flag of each position's last edge.
const LAST: u64 = 1 << 62;
/// A flag of the one edge of a position that has no move. Its ending is the position's own value.
const STUCK: u64 = 1 << 63;

pub trait Moves<K> {
    /// Fills `edges` with those of one or more of the first positions, which no terminal rule ends, and gives how many those
    /// are. It begins no further one once it has made `most` edges.
    fn expand(&mut self, keys: &[K], most: usize, edges: &mut Vec<Edge<K>>) -> Result<Result<usize, Outgrown>>;
}

/// A state that a move leads to, and that the keys cannot hold.
pub struct Outgrown(pub Vec<u8>);

/// Ends the edges of one position, which has this value if it has none.
#[inline(always)]
pub fn close<K>(edges: &mut Vec<Edge<K>>, stuck: Option<i64>, any_key: K) {
    if let Some(ending) = stuck {
        edges.push(Edge { to: any_key, gain: 0, ending, flags: STUCK | LAST });
    } else if let Some(last) = edges.last_mut() {
        last.flags |= LAST;
    }
}
