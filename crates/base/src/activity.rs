//! What a session is doing at this moment, for another thread to sample.

use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::sync::{Mutex, PoisonError};

use crate::session::with_current;
use crate::{FileId, Span};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Runner {
    /// Or the script, or anything else that is no rule.
    Solver,
    Compiler,
    MachineCode,
    /// One operation of the interpreter, which machine code has called.
    Helper,
    /// The interpreter, for a position at which machine code has given up.
    Repeat,
    /// The interpreter, for a game that has no machine code.
    Interpreter,
}

/// A runner and a place in the rules, in one word that machine code can store.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Activity(pub u64);

impl Activity {
    pub const SOLVING: Activity = Activity(0);

    /// From the lowest bit: 3 for the runner, 9 for the length, 20 for the file from 1, and 32 for the start.
    pub fn new(runner: Runner, place: Span) -> Activity {
        let length = u64::from(place.end - place.start).min(0x1ff);
        let file = Some(u64::from(place.file.0) + 1).filter(|&file| file < 1 << 20).unwrap_or(0);
        Activity(runner as u64 | length << 3 | file << 12 | u64::from(place.start) << 32)
    }

    pub fn runner(self) -> Runner {
        use Runner::*;
        [Solver, Compiler, MachineCode, Helper, Repeat, Interpreter][self.0 as usize & 7]
    }

    pub fn place(self) -> Option<Span> {
        let file = FileId((self.0 as u32 >> 12).checked_sub(1)?);
        let start = (self.0 >> 32) as u32;
        Some(Span { file, start, end: start + (self.0 as u32 >> 3 & 0x1ff) })
    }
}

pub struct Monitor {
    activity: AtomicU64,
    is_profiled: AtomicBool,
    choices: Mutex<Vec<String>>,
}

impl Monitor {
    pub(crate) const fn new() -> Monitor {
        Monitor { activity: AtomicU64::new(0), is_profiled: AtomicBool::new(false), choices: Mutex::new(Vec::new()) }
    }

    pub fn activity(&self) -> Activity {
        Activity(self.activity.load(Relaxed))
    }

    /// From now on, new machine code tells which line it is at, and choices are kept.
    pub fn start_profile(&self) {
        self.is_profiled.store(true, Relaxed);
    }

    /// Each once, in the order in which they were made.
    pub fn choices(&self) -> Vec<String> {
        self.choices.lock().unwrap_or_else(PoisonError::into_inner).clone()
    }
}

/// Does the work as this activity.
#[inline]
pub fn as_part_of<T>(activity: Activity, work: impl FnOnce() -> T) -> T {
    let outer = replace(|_| activity);
    let result = work();
    replace(|_| outer);
    result
}

/// Tells where the interpreter is, if it is running a position for a solver.
#[inline]
pub fn move_to(place: Span) {
    replace(|now| if now.runner() >= Runner::Repeat { Activity::new(now.runner(), place) } else { now });
}

#[inline]
fn replace(next: impl FnOnce(Activity) -> Activity) -> Activity {
    with_current(|session| {
        let now = session.monitor.activity();
        let next = next(now);
        if next != now {
            session.monitor.activity.store(next.0, Relaxed);
        }
        now
    })
}

/// In a profile, that of the word in which machine code stores its activity. It is good while the session lives.
pub fn profile_address() -> Option<u64> {
    with_current(|session| {
        let monitor = &session.monitor;
        monitor.is_profiled.load(Relaxed).then(|| monitor.activity.as_ptr().expose_provenance() as u64)
    })
}

/// Keeps a method or a layout for the profile, if there is one.
pub fn note_choice(choice: impl FnOnce() -> String) {
    const MOST: usize = 24;
    if profile_address().is_some() {
        let choice = choice();
        with_current(|session| {
            let mut choices = session.monitor.choices.lock().unwrap_or_else(PoisonError::into_inner);
            if choices.len() < MOST && !choices.contains(&choice) {
                choices.push(choice);
            }
        });
    }
}
