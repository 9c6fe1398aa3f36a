//! Seeded tests on generated games: compiled code against the interpreter, and every solver against plain minimax.
//!
//! `HISSHO_SEEDS=FIRST..END` runs other seeds than the usual ones. A failure prints its seed and its game, which
//! draws its random numbers with its own length as `--seed`.

mod compiler;
mod databases;
mod discovery;
mod generator;
mod grammar;
mod hints;
mod minimax;
mod partizan;
mod proofs;
mod search;
mod shortcuts;
mod solvers;

use hissho_base::{Result, Sources, memory, mistake};
use hissho_language::check::tree::Binary;
use hissho_language::check::{self, Builtin, Input, Power, Request};
use hissho_language::interp::Machine;
use hissho_language::value::{Position, State, Value};

use super::{Backend, Console, Engine, Options};

struct Silence;

impl Console for Silence {}

fn engine_for(text: &str, backend: Backend) -> Engine<'static> {
    engine_with(text, Options { backend, ..Options::default() })
}

fn engine_with(text: &str, options: Options) -> Engine<'static> {
    let script = Input { name: "generated".to_owned(), path: None, text: text.to_owned() };
    let (request, sources) =
        (Request { script, loads: Vec::new(), library: check::Library::Unseen }, Sources::default());
    match check::check(request, &sources, &|_| Err(mistake!("no files"))) {
        Ok(program) => Engine::new(program, &Silence, Options { seed: Some(text.len() as u64), ..options }),
        Err(error) => panic!("{}\n{text}", hissho_presentation::render::diagnostic_text(&error, &sources, false)),
    }
}

/// The starting position of the first game.
fn start(engine: &Engine) -> Value {
    Machine::new(engine, Power::Print).start(0).expect("generated games can start")
}

/// That position, its misère form and a sum of it, as far as the game has them.
fn roots(engine: &Engine) -> Vec<Position> {
    let (start, mut sum) = (start(engine), start(engine));
    let sum = Machine::new(engine, Power::Print).operate(&mut sum, Binary::Add, &start).map(|()| sum);
    let misere = |position: &Value| {
        Machine::new(engine, Power::Print)
            .builtin(Builtin::Misere, Builtin::Misere.signature().bind([(None, position.clone())])?)
    };
    let all = [Ok(start.clone()), misere(&start), sum.clone(), sum.and_then(|sum| misere(&sum))];
    all.iter().flatten().flat_map(Value::as_position).cloned().collect()
}

/// The values of the script's expressions, or its error.
fn run(text: &str, options: Options) -> Result<Vec<Value>> {
    let mut values = Vec::new();
    Machine::run_script(&engine_with(text, options), &mut Vec::new(), &mut |value| {
        values.push(value.clone());
        Ok(())
    })?;
    Ok(values)
}

fn on(backend: Backend, threads: usize) -> Options {
    Options { backend, threads, ..Options::default() }
}

fn assert_all_true(seed: u64, text: &str, options: Options) {
    let _evidence = Evidence(seed, text);
    let values = run(text, options).unwrap_or_else(|error| panic!("{}", error.message));
    assert!(!values.is_empty() && values.iter().all(|value| *value == true.into()), "{values:?}");
}

/// Some generated moves double a field, which must not be followed far.
fn is_small(state: &State) -> bool {
    state.fields.iter().all(|field| field.to_string().len() < 1_500)
}

fn for_each_seed(usual: u64, mut test: impl FnMut(u64)) {
    let chosen = std::env::var("HISSHO_SEEDS").ok().map(|text| {
        let ends = text.split_once("..").and_then(|(first, end)| Some(first.parse().ok()?..end.parse().ok()?));
        ends.expect("HISSHO_SEEDS is written FIRST..END")
    });
    memory::with_stack_for_library(16 << 20, || chosen.unwrap_or(0..usual).for_each(&mut test));
}

/// Shows the game if a test panics while this is held.
struct Evidence<'a>(u64, &'a str);

impl Drop for Evidence<'_> {
    fn drop(&mut self) {
        if std::thread::panicking() {
            eprintln!("seed {}:\n{}", self.0, self.1);
        }
    }
}
