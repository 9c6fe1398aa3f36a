//! Scripts, the terminal and Ctrl-C, as the REPL and the command line share them.

pub mod context;
pub mod profiler;
pub mod scripts;
pub mod terminal;
pub mod watchdog;
