//! One variant's rules as machine code.
//!
//! `layout` guesses how the fields pack into a key, `lower` turns the rules into the words of `ir`, and Cranelift makes
//! code of those. The code never traps and never words an error: where it cannot go on it says so, and the caller
//! has the interpreter repeat that one position.
#![allow(unsafe_code)]

mod dense;
mod ir;
mod layout;
mod lower;
mod runtime;
mod types;

use std::rc::Rc;

use crate::base::{Result, memory, watch};
use crate::interp::Host;
use crate::rules::{Census, Edge, Key, Standing};
use crate::value::{Part, State};
pub use dense::Points;
use ir::DONE;
pub use layout::{Layout, Survey};
use lower::entries::{self, NO_ROOM};
use runtime::{Register, Routine, Runtime};

/// A layout and the code for it. Each routine is compiled when it is first needed.
///
/// The methods give `Ok(None)` where the interpreter must answer, and an error where the rules cannot be compiled.
pub struct Compiled {
    part: Part,
    layout: Rc<Layout>,
    runtime: Runtime,
    expand: Option<Routine>,
    census: Option<Routine>,
    estimate: Option<Routine>,
    images: Vec<Option<Routine>>,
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

impl Compiled {
    pub fn new(part: &Part, layout: Layout) -> Compiled {
        let part = part.with(State::default());
        Compiled {
            part,
            layout: Rc::new(layout),
            runtime: Runtime::new(),
            expand: None,
            census: None,
            estimate: None,
            images: Vec::new(),
        }
    }

    pub fn layout(&self) -> &Layout {
        &self.layout
    }

    /// Drops the code, so that it is compiled again with what has been learned since. The keys stay good.
    pub fn forget_code(&mut self) {
        (self.expand, self.census, self.estimate, self.images) = (None, None, None, Vec::new());
    }

    /// As `Rules::expand`.
    #[inline(always)]
    pub fn expand<K: Key>(&mut self, host: &dyn Host, key: K, edges: &mut Vec<Edge<K>>) -> Result<Option<Option<i64>>> {
        debug_assert_eq!(key.as_ref().len(), self.layout.words);
        let routine = routine(&mut self.expand, || entries::expand(host, &self.part, &self.layout))?;
        loop {
            let room = edges.spare_capacity_mut().as_mut_ptr_range();
            // SAFETY: the key has the layout's size, and the routine writes only whole edges, and only within the room.
            let status =
                unsafe { self.runtime.call(routine, host, [address(&key), address(room.start), address(room.end)]) };
            if status == DONE {
                let count = (self.runtime[Register::Result] - address(room.start)) as usize / size_of::<Edge<K>>();
                // SAFETY: so many edges were just written.
                unsafe { edges.set_len(edges.len() + count) };
                return Ok(Some((count == 0).then(|| self.runtime[Register::SecondResult] as i64)));
            }
            let more = 2 * (edges.capacity() - edges.len()) + 64;
            if !(status == NO_ROOM && memory::reserve(edges, more).is_ok() || self.runtime.grow_arena()) {
                return Ok(None);
            }
        }
    }

    /// As `Rules::count_below`.
    pub fn count_below<K: Key>(
        &mut self,
        host: &dyn Host,
        key: K,
        standing: Standing,
        most: u64,
    ) -> Result<Option<Census<u64>>> {
        let routine = routine(&mut self.census, || lower::census::census(host, &self.part, &self.layout))?;
        self.runtime.reset();
        self.runtime[Register::Result] = most;
        // SAFETY: the key has the layout's size.
        let status =
            unsafe { self.runtime.call(routine, host, [address(&key), standing.side as u64, standing.lead as u64]) };
        self.runtime.grow_arena();
        let [nodes, leaves @ ..] =
            [Register::Nodes, Register::Losses, Register::Draws, Register::Wins].map(|it| self.runtime[it]);
        watch::add_positions(most.wrapping_sub(self.runtime[Register::Result]));
        Ok((status == DONE).then_some(Census { nodes, leaves }))
    }

    pub fn estimate<K: Key>(&mut self, host: &dyn Host, key: K) -> Result<Option<i64>> {
        let routine = routine(&mut self.estimate, || entries::estimate(host, &self.part, &self.layout))?;
        // SAFETY: the key has the layout's size.
        let status = unsafe { self.runtime.call_with_room(routine, host, [address(&key), 0, 0]) };
        Ok((status == DONE).then(|| self.runtime[Register::Result] as i64))
    }

    pub fn image<K: Key>(&mut self, host: &dyn Host, key: K, symmetry: usize) -> Result<Option<K>> {
        self.images.resize_with(self.images.len().max(symmetry + 1), || None);
        let routine = routine(&mut self.images[symmetry], || entries::image(host, &self.part, &self.layout, symmetry))?;
        let mut image = K::ZERO;
        // SAFETY: both keys have the layout's size.
        let status = unsafe { self.runtime.call_with_room(routine, host, [address(&key), address(&raw mut image), 0]) };
        Ok((status == DONE).then_some(image))
    }
}
