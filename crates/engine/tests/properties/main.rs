//! Every query on generated games, against plain minimax or another plain way to the same answer.
//!
//! A game draws its random numbers with its own length as `--seed`.

mod cycles;
mod databases;
mod discovery;
mod hints;
mod partizan;
mod proofs;
mod proved;
mod routes;
mod search;
mod solvers;
mod sweeps;
mod theorems;
mod values;

use std::sync::Arc;

use hissho_base::Result;
use hissho_engine::{Backend, Console, Engine, Options};
use hissho_language::value::Value;
use hissho_testing::{program_of, shrinking, values_of_script};

struct Silence;

impl Console for Silence {}

fn engine_for(text: &str, backend: Backend) -> Engine {
    engine_with(text, Options { backend, ..Options::default() })
}

fn engine_with(text: &str, options: Options) -> Engine {
    Engine::new(program_of(text), Arc::new(Silence), Options { seed: Some(text.len() as u64), ..options })
}

/// The values of the script's expressions, or its error.
fn run(text: &str, options: Options) -> Result<Vec<Value>> {
    values_of_script(&engine_with(text, options))
}

fn on(backend: Backend, threads: usize) -> Options {
    Options { backend, threads, ..Options::default() }
}

fn assert_all_true(text: &str, options: Options) {
    shrinking(text, |text| {
        let values = run(text, options).unwrap_or_else(|error| panic!("{}", error.message));
        assert!(!values.is_empty());
        assert!(values.iter().all(|value| *value == true.into()), "{values:?}");
    });
}
