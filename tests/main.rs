//! The tests of the whole program, as one binary so that they are linked once.

mod api;
mod classroom;
mod cluster;
mod command_line;
mod databases;
mod documents;
mod editors;
mod files;
mod habits;
mod limits;
mod mutation;
mod pictures;
mod proofs;
mod repl;
mod scripts;
mod spilling;
mod support;
mod terminal;
mod typing;
