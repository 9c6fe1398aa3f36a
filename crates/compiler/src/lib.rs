//! One variant's rules as machine code.
//!
//! `layout` guesses how the fields pack into a key, `lower` turns the rules into the words of `ir`, and Cranelift makes
//! code of those. The code never traps and never words an error: where it cannot go on it says so, and the caller
//! has the interpreter repeat that one position.
#![allow(unsafe_code)]
#![cfg_attr(
    any(not(feature = "machine-code"), target_family = "wasm"),
    allow(dead_code, reason = "only the generator of machine code reads all of the IR")
)]

mod bare;
mod dense;
mod family;
mod ir;
mod key_check;
mod layout;
mod lower;
mod runtime;
mod schema;
mod survey;
mod types;

use std::sync::Arc;

use hissho_base::{Result, memory, watch};
use hissho_language::interp::Host;
use hissho_language::value::{Part, State};
use hissho_rules::{Census, Edge, Fork, GOES_ON, Hints, Key, Known, Nature, Standing, Wanted};

pub use dense::{BATCH, Kernel, Lister, Table};
pub use family::Family;
use ir::DONE;
pub use key_check::KeyCheck;
pub use layout::Layout;
use lower::entries::{self, NO_ROOM};
pub use lower::guide::has_guide;
pub use lower::kernel::{LOST_ENDING, Task, WON_ENDING};
use lower::{Job, Precomputed, Style};
use runtime::{Register, Routine, Runtime};
pub use survey::Survey;

/// Without it, no rules compile.
pub const HAS_MACHINE_CODE: bool = cfg!(feature = "machine-code");

/// A layout and the code for it. Each routine is compiled when it is first needed.
///
/// The methods give `Ok(None)` where the interpreter must answer, and an error where the rules cannot be compiled.
pub struct Compiled {
    source: Source,
    layout: Arc<Layout>,
    runtime: Runtime,
    /// How many positions the code has left to the interpreter.
    failures: u64,
    expand: Option<Routine>,
    census: Option<Routine>,
    /// For the last ply alone, and for several.
    perft: [Option<Routine>; 2],
    list: Option<Routine>,
    list_relevant: Option<Routine>,
    test: Option<Routine>,
    hints: Option<Routine>,
    images: Vec<Option<Routine>>,
}

/// What all routines are made from.
struct Source {
    part: Part,
    style: Style,
    precomputed: Precomputed,
}

impl Source {
    fn job<'a>(&'a self, host: &'a dyn Host) -> Job<'a> {
        Job { host, part: &self.part, style: self.style, precomputed: &self.precomputed }
    }
}

#[inline(always)]
fn routine(slot: &mut Option<Routine>, compile: impl FnOnce() -> Result<Routine>) -> Result<&Routine> {
    #[cold]
    fn fill(slot: &mut Option<Routine>, compile: impl FnOnce() -> Result<Routine>) -> Result<&Routine> {
        Ok(slot.insert(compile()?))
    }
    match slot {
        Some(routine) => Ok(routine),
        None => fill(slot, compile),
    }
}

fn address<T: ?Sized>(pointer: *const T) -> u64 {
    pointer.expose_provenance() as u64
}

/// `call` runs a routine of `entries::expand`. Gives the position's value if it wrote no edge, and nothing if it failed.
#[inline(always)]
fn write_edges<K: Key>(
    runtime: &mut Runtime,
    key: K,
    edges: &mut Vec<Edge<K>>,
    call: impl Fn(&mut Runtime, [u64; 3]) -> i64,
) -> Option<Option<i64>> {
    loop {
        let room = edges.spare_capacity_mut().as_mut_ptr_range();
        let status = call(runtime, [address(&key), address(room.start), address(room.end)]);
        if status == DONE {
            let count = (runtime[Register::Result] - address(room.start)) as usize / size_of::<Edge<K>>();
            // SAFETY: the routine writes only whole edges, only within the room, and has just written so many.
            unsafe { edges.set_len(edges.len() + count) };
            return Some((count == 0).then(|| runtime[Register::SecondResult] as i64));
        }
        let more = 2 * (edges.capacity() - edges.len()) + 64;
        if !(status == NO_ROOM && memory::reserve(edges, more).is_ok() || runtime.grow_arena()) {
            return None;
        }
    }
}

/// `call` runs the routine of `walks::census`.
fn count_below<K: Key>(
    runtime: &mut Runtime,
    key: K,
    standing: Standing,
    most: u64,
    call: impl Fn(&mut Runtime, [u64; 3]) -> i64,
) -> Option<Census<u64>> {
    let is_done =
        count(runtime, most, |runtime| call(runtime, [address(&key), standing.side as u64, standing.lead as u64]));
    let [nodes, leaves @ ..] =
        [Register::Nodes, Register::Losses, Register::Draws, Register::Wins].map(|it| runtime[it]);
    is_done.then_some(Census { nodes, leaves })
}

/// `call` runs a routine of `walks::perft`.
fn count_sequences<K: Key>(
    runtime: &mut Runtime,
    key: K,
    depth: usize,
    most: u64,
    call: impl Fn(&mut Runtime, [u64; 3]) -> i64,
) -> Option<u64> {
    count(runtime, most, |runtime| call(runtime, [address(&key), depth as u64, 0])).then(|| runtime[Register::Nodes])
}

/// Says whether the walk came to an end.
fn count(runtime: &mut Runtime, most: u64, walk: impl Fn(&mut Runtime) -> i64) -> bool {
    loop {
        runtime.reset();
        runtime[Register::Result] = most;
        let status = walk(runtime);
        watch::add_positions(most.wrapping_sub(runtime[Register::Result]));
        if status == DONE || !runtime.grow_arena() {
            return status == DONE;
        }
    }
}

#[inline(always)]
fn hints_in(runtime: &Runtime) -> Hints {
    let lower = runtime[Register::SecondResult] as i64;
    let upper = runtime[Register::UpperBound] as i64;
    let known = (lower != GOES_ON).then(|| Known { lower, upper, is_assumed: runtime[Register::IsAssumed] != 0 });
    Hints { estimate: runtime[Register::Result] as i64, known }
}

impl Compiled {
    pub fn new(part: &Part, layout: Layout) -> Compiled {
        let source =
            Source { part: part.with(State::default()), style: Style::default(), precomputed: Precomputed::default() };
        Compiled {
            source,
            layout: Arc::new(layout),
            runtime: Runtime::new(),
            failures: 0,
            expand: None,
            census: None,
            perft: [None, None],
            list: None,
            list_relevant: None,
            test: None,
            hints: None,
            images: Vec::new(),
        }
    }

    pub fn layout(&self) -> &Layout {
        &self.layout
    }

    /// Drops the code, so that it is compiled again with what has been learned since. The keys stay good.
    pub fn forget_code(&mut self) {
        (self.expand, self.list, self.list_relevant, self.test) = Default::default();
        (self.census, self.perft, self.hints, self.images) = Default::default();
    }

    /// Hears that the interpreter has answered where the code gave up. If that keeps happening, the code gets wary.
    pub fn note_failure(&mut self) {
        const PATIENCE: u64 = 32;
        self.failures += 1;
        if self.failures == PATIENCE {
            self.source.style.is_wary = true;
            self.forget_code();
        }
    }

    /// As `Rules::expand`.
    #[inline(always)]
    pub fn expand<K: Key>(&mut self, host: &dyn Host, key: K, edges: &mut Vec<Edge<K>>) -> Result<Option<Option<i64>>> {
        debug_assert_eq!(key.as_ref().len(), self.layout.words);
        let routine = routine(&mut self.expand, || entries::expand(self.source.job(host), &self.layout, false))?;
        // SAFETY: the routine was written for these arguments, and the key has the layout's size.
        Ok(write_edges(&mut self.runtime, key, edges, |runtime, arguments| unsafe {
            runtime.call(routine, host, arguments)
        }))
    }

    /// As `Rules::list`.
    pub fn list<K: Key>(
        &mut self,
        host: &dyn Host,
        key: K,
        wanted: Wanted,
        edges: &mut Vec<Edge<K>>,
    ) -> Result<Option<Option<i64>>> {
        let routine = routine(&mut self.list, || entries::expand(self.source.job(host), &self.layout, true))?;
        self.runtime.want(wanted);
        // SAFETY: as in `expand`.
        let stuck = write_edges(&mut self.runtime, key, edges, |runtime, arguments| unsafe {
            runtime.call(routine, host, arguments)
        });
        Ok(stuck.map(|stuck| stuck.filter(|_| wanted.is_whole())))
    }

    /// As `Rules::list_relevant`.
    pub fn list_relevant<K: Key>(
        &mut self,
        host: &dyn Host,
        key: K,
        wanted: Wanted,
        edges: &mut Vec<Edge<K>>,
    ) -> Result<Option<()>> {
        let routine = routine(&mut self.list_relevant, || entries::list_relevant(self.source.job(host), &self.layout))?;
        self.runtime.want(wanted);
        // SAFETY: as in `expand`.
        let written = write_edges(&mut self.runtime, key, edges, |runtime, arguments| unsafe {
            runtime.call(routine, host, arguments)
        });
        Ok(written.map(drop))
    }

    /// As `Rules::fork`.
    pub fn fork<K: Key>(&mut self, host: &dyn Host, nature: Nature) -> Result<Option<Fork<K>>> {
        let job = self.source.job(host);
        let layout = &self.layout;
        let bare = |routine: &Routine| routine.sites.is_empty().then(|| routine.code.clone());
        let Some(list) = bare(routine(&mut self.list, || entries::expand(job, layout, true))?) else {
            return Ok(None);
        };
        let hints = bare(routine(&mut self.hints, || entries::hints(job, layout))?);
        let list_relevant = match nature.has_relevance {
            true => bare(routine(&mut self.list_relevant, || entries::list_relevant(job, layout))?),
            false => None,
        };
        let test =
            if nature.is_scoring { bare(routine(&mut self.test, || lower::walks::test(job, layout))?) } else { None };
        self.images.resize_with(nature.symmetries, || None);
        let images = self.images.iter_mut().take(nature.trusted_symmetries).enumerate();
        let images = images.map(|(at, slot)| routine(slot, || entries::image(job, layout, at)).map(bare));
        let images = images.collect::<Result<_>>()?;
        let has_turns = layout.turn_bits == 1;
        Ok(Some(Box::new(bare::Bare {
            orbits: Default::default(),
            key_map: None,
            nature,
            runtime: Runtime::new(),
            has_turns,
            list,
            list_relevant,
            hints,
            test,
            census: self.census.as_ref().and_then(bare),
            perft: self.perft.each_ref().map(|routine| routine.as_ref().and_then(bare)),
            images,
        })))
    }

    /// As `Rules::count_below`.
    pub fn count_below<K: Key>(
        &mut self,
        host: &dyn Host,
        key: K,
        standing: Standing,
        most: u64,
    ) -> Result<Option<Census<u64>>> {
        let routine = routine(&mut self.census, || lower::walks::census(self.source.job(host), &self.layout))?;
        // SAFETY: the key has the layout's size.
        let call = |runtime: &mut Runtime, arguments| unsafe { runtime.call(routine, host, arguments) };
        Ok(count_below(&mut self.runtime, key, standing, most, call))
    }

    /// As `Rules::count_sequences`.
    pub fn count_sequences<K: Key>(&mut self, host: &dyn Host, key: K, depth: usize, most: u64) -> Result<Option<u64>> {
        let job = self.source.job(host);
        let routine =
            routine(&mut self.perft[usize::from(depth > 1)], || lower::walks::perft(job, &self.layout, depth > 1))?;
        // SAFETY: the key has the layout's size.
        let call = |runtime: &mut Runtime, arguments| unsafe { runtime.call(routine, host, arguments) };
        Ok(count_sequences(&mut self.runtime, key, depth, most, call))
    }

    pub fn hints<K: Key>(&mut self, host: &dyn Host, key: K) -> Result<Option<Hints>> {
        let routine = routine(&mut self.hints, || entries::hints(self.source.job(host), &self.layout))?;
        // SAFETY: the key has the layout's size.
        let status = unsafe { self.runtime.call_with_room(routine, host, [address(&key), 0, 0]) };
        Ok((status == DONE).then(|| hints_in(&self.runtime)))
    }

    pub fn image<K: Key>(&mut self, host: &dyn Host, key: K, symmetry: usize) -> Result<Option<K>> {
        self.images.resize_with(self.images.len().max(symmetry + 1), || None);
        let routine =
            routine(&mut self.images[symmetry], || entries::image(self.source.job(host), &self.layout, symmetry))?;
        let mut image = K::ZERO;
        // SAFETY: both keys have the layout's size.
        let status = unsafe { self.runtime.call_with_room(routine, host, [address(&key), address(&raw mut image), 0]) };
        Ok((status == DONE).then_some(image))
    }
}
