//! Works through many variants on every core, each thread with engines of its own.
//!
//! A thread keeps only what is quick and quiet. A variant that takes long, fails, prints or draws is left to the main
//! engine, which does those in order and with all threads in each. So nothing that a user sees depends on the threads.

use std::cell::Cell;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Mutex, OnceLock, PoisonError};

use hissho_base::{Diagnostic, Result, limits, memory, mistake, watch};
use hissho_compiler::Family;
use hissho_language::interp::World;
use hissho_language::value::{Position, Value};

use super::hints::Ledger;
use super::{Backend, Console, Engine, Options};

const FEWEST_MEMBERS: usize = 4;
/// With more points to each, a member's own code repays its compiling.
const MOST_POINTS_SHARED: usize = 50_000;
/// What a point may cost in memory, with room for its array to grow.
const POINT_BYTES: usize = 256;
/// What the interpreter does in about the time that compiling takes.
const NODES_INTERPRETED: u64 = 1_500 * limits::INTERPRETED_NODE as u64;

/// Notes that something was to be said, and says nothing.
#[derive(Default)]
pub struct Mute(Cell<bool>);

impl Console for Mute {
    fn show(&self, _: &Value) -> Result<()> {
        Err(mistake!("only the main thread writes"))
    }

    fn print(&self, _: &str) -> Result<()> {
        self.show(&Value::None)
    }

    fn note(&self, _: &Diagnostic) {
        self.0.set(true);
    }
}

type Work<'w, T> = &'w (dyn Fn(&Engine, usize) -> Result<T> + Sync);

impl Engine<'_> {
    /// `work` for each index of `members`, which hold a position of each variant where that could be made. `points` is how
    /// many positions of each it asks about.
    pub(super) fn for_each_member<T: Send + Sync>(
        &self,
        members: &[Option<Position>],
        points: usize,
        work: Work<T>,
    ) -> Result<Vec<T>> {
        memory::ensure(members.len(), 2 * size_of::<OnceLock<T>>())?;
        let answers: Vec<OnceLock<T>> = members.iter().map(|_| OnceLock::new()).collect();
        let threads = self.options.threads.clamp(1, members.len().max(1)).min(memory::available() / (64 << 20));
        let has_room = points.saturating_mul(threads * POINT_BYTES) < memory::available();
        if members.len() >= FEWEST_MEMBERS && has_room && self.allowance.is_endless() {
            let (heritage, next) = (self.world.heritage(), AtomicUsize::new(0));
            // Without a seed, a draw makes a note.
            let options = Options { threads: 1, seed: None, ..self.options };
            let trust = self.hints.trust();
            let beliefs = Mutex::new(Vec::new());
            let serve = || {
                let console = Mute::default();
                let engine = |backend| Engine {
                    hints: Ledger::of_helper(trust),
                    ..Engine::in_world(World::with(&heritage), &console, Options { backend, ..options })
                };
                let (interpreter, mut compiler) = (engine(Backend::Interpreter), engine(options.backend));
                let parts: Vec<_> = members.iter().flatten().filter_map(Position::as_single).collect();
                compiler.family = Family::new(&parts).filter(|_| points <= MOST_POINTS_SHARED);
                let turns = std::iter::repeat_with(|| next.fetch_add(1, Relaxed));
                for (at, member) in turns.map_while(|at| Some((at, members.get(at)?))) {
                    match compiler.attempt(&interpreter, member.as_ref(), &|engine| work(engine, at)) {
                        Ok(Some(answer)) if !console.0.take() => drop(answers[at].set(answer)),
                        Ok(_) => {}
                        Err(_) => next.store(members.len(), Relaxed),
                    }
                    console.0.set(false);
                }
                let mut beliefs = beliefs.lock().unwrap_or_else(PoisonError::into_inner);
                beliefs.extend([interpreter, compiler].iter().flat_map(|engine| engine.hints.take_announced()));
                watch::publish_positions();
            };
            std::thread::scope(|scope| {
                (1..threads).for_each(|_| {
                    drop(std::thread::Builder::new().spawn_scoped(scope, || memory::with_ample_stack(serve)))
                });
                (threads > 0).then(serve);
            });
            self.announce(beliefs.into_inner().unwrap_or_else(PoisonError::into_inner));
        }
        answers
            .into_iter()
            .enumerate()
            .map(|(at, answer)| answer.into_inner().map_or_else(|| work(self, at), Ok))
            .collect()
    }

    /// First by the interpreter, unless arrays will serve, since a small variant is solved before it would be compiled.
    fn attempt<T>(
        &self,
        interpreter: &Engine,
        member: Option<&Position>,
        work: &dyn Fn(&Engine) -> Result<T>,
    ) -> Result<Option<T>> {
        let part = member.and_then(Position::as_single);
        let has_kernel = part
            .is_some_and(|part| self.point_of(part).is_some() && self.family.as_ref().is_some_and(|it| it.fits(part)));
        let run = |engine: &Engine, nodes| {
            part.inspect(|part| engine.world.adopt(&part.variant.settings));
            let answer = engine.within(nodes, || work(engine));
            engine.forget();
            engine.chance.take();
            answer
        };
        let is_interpreted = self.options.backend == Backend::Auto && !has_kernel;
        let quick = if is_interpreted { run(interpreter, NODES_INTERPRETED)? } else { None };
        quick.map_or_else(|| run(self, limits::NODES_AT_ONCE), |answer| Ok(Some(answer)))
    }
}
