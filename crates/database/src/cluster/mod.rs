//! Workers on the threads of one process or of several, which talk through timely dataflow.
//!
//! Timely expects its peers to be there and to stay. So the connections are made here, `link` watches them, and a
//! failure anywhere reaches every worker as an error.

mod cipher;
mod connecting;
mod hosts;
mod link;
mod meeting;
mod team;

pub use cipher::Secret;
pub use hosts::Hosts;
pub use meeting::Cluster;
pub use team::{Mail, Team};
