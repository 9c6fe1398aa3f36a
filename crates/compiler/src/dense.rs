//! Machine code for a variant whose fields are all integers or bools, as the points of a dense array.

use std::sync::Arc;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicBool, AtomicI64};

use hissho_base::{Result, Severity, memory, threads, watch};
use hissho_language::interp::Host;
use hissho_language::value::Part;
use hissho_rules::lattice::{BAND, Filled, Frame, Point, Region};

use super::ir::DONE;
use super::lower::kernel::{self, NO_ROOM, OUTSIDE, STAMPS, Task};
use super::runtime::{Constants, Register, Routine, Runtime};
use super::{Family, address};

/// The most entries of a row that one call may fill, since stamps have two bytes.
pub const BATCH: i64 = 1 << 14;
/// Of a row, between two reports to the next thread. Whole words of bits belong to one of them.
const TILE: i64 = 128;
const STACK_BYTES: usize = 4 << 20;

pub enum Table<'t> {
    Codes(&'t mut [u8]),
    Bits(&'t mut [u64]),
}

pub struct Kernel<'a> {
    host: &'a dyn Host,
    task: Task,
    frame: Frame,
    routine: Arc<Routine>,
    /// What this variant gives the code that its family shares.
    inputs: Option<(Vec<u64>, Constants)>,
    worker: Worker,
}

struct Worker {
    runtime: Runtime,
    stamps: Vec<u64>,
}

/// Rules that cannot be compiled are no error here.
fn unless_refused<T>(compiled: Result<T>) -> Result<Option<T>> {
    match compiled {
        Err(error) if error.severity == Severity::Mistake => Ok(None),
        compiled => compiled.map(Some),
    }
}

/// `points` has the point and room for a child.
fn report(status: i64, runtime: &Runtime, points: &[i64]) -> Filled {
    match status {
        DONE => Filled::All,
        OUTSIDE => Filled::Outside(points[points.len() / 2..].to_vec()),
        _ if runtime[Register::Fuel] as i64 <= 0 => Filled::TooSlow,
        _ => Filled::Failed,
    }
}

impl<'a> Kernel<'a> {
    pub fn new(host: &'a dyn Host, part: &Part, family: Option<&Family>, task: Task) -> Result<Option<Kernel<'a>>> {
        let compile = |types| kernel::kernel(host, part, types, &task).map(Arc::new);
        let shared = family.and_then(|family| {
            let inputs = family.inputs(part)?;
            let known = family.kernels().iter().find(|it| it.1 == task).map(|it| it.0.clone());
            let remembered = |routine: &Arc<Routine>| family.kernels().push((routine.clone(), task.clone()));
            Some((known.or_else(|| compile(Some(&family.types)).ok().inspect(remembered))?, Some(inputs)))
        });
        let compiled = shared.map_or_else(|| compile(None).map(|routine| (routine, None)), Ok);
        let Some((routine, inputs)) = unless_refused(compiled)? else { return Ok(None) };
        let frame = Frame::new(&task.region, task.measure);
        Ok(Some(Kernel { host, worker: Worker::new(&task), task, frame, routine, inputs }))
    }

    fn address_of(&self, table: &mut Table) -> u64 {
        match table {
            Table::Codes(codes) => {
                assert!(!self.task.has_bits && codes.len() == self.task.region.entries() * self.task.measure.bytes());
                address(codes.as_mut_ptr())
            }
            Table::Bits(words) => {
                assert!(self.task.has_bits && 64 * words.len() == self.frame.entries());
                address(words.as_mut_ptr())
            }
        }
    }

    fn job(&self, table: &mut Table) -> Job {
        Job { table: self.address_of(table), inputs: self.inputs.as_ref().map_or(0, |it| address(it.0.as_ptr())) }
    }

    /// Fills `count` entries along the last axis, from `point` on. If it stops early, `point` is where.
    pub fn fill(&mut self, table: &mut Table, point: &mut [i64], count: i64) -> Filled {
        let job = self.job(table);
        let Kernel { host, routine, .. } = self;
        // SAFETY: the worker has checked the line against the region, and `job` the table.
        let call = |runtime: &mut Runtime, arguments| unsafe { runtime.call(routine, *host, arguments) };
        self.worker.fill(job, &self.task.region, point, count, call)
    }

    /// Each thread takes some rows, and goes along them behind the thread that has the rows before. Says whether every entry
    /// was filled.
    pub fn fill_as_wavefront(&self, table: &mut Table, threads: usize) -> bool {
        assert!(self.task.is_wavefront);
        if !self.routine.sites.is_empty() {
            return false;
        }
        let bands = (self.frame.rows() as usize).div_ceil(BAND);
        let wave = Wave {
            job: self.job(table),
            task: &self.task,
            frame: &self.frame,
            routine: &self.routine,
            next_band: AtomicI64::new(0),
            progress: (0..bands).map(|_| AtomicI64::new(0)).collect(),
            has_failed: AtomicBool::new(false),
        };
        std::thread::scope(|scope| {
            for _ in 1..threads {
                threads::spawn(scope, STACK_BYTES, || wave.serve());
            }
            wave.serve();
        });
        !wave.has_failed.into_inner()
    }
}

/// Addresses that stay good while a table is being filled.
#[derive(Clone, Copy)]
struct Job {
    table: u64,
    inputs: u64,
}

impl Worker {
    fn new(task: &Task) -> Worker {
        let has_stamps = task.measure == hissho_rules::lattice::Measure::Grundy;
        Worker { runtime: Runtime::new(), stamps: vec![0; if has_stamps { STAMPS / 4 } else { 0 }] }
    }

    fn fill(
        &mut self,
        job: Job,
        region: &Region,
        point: &mut [i64],
        count: i64,
        call: impl Fn(&mut Runtime, [u64; 3]) -> i64,
    ) -> Filled {
        let along = region.axes[region.axes.len() - 1];
        let last = point[along.field] + if along.fills_down { 1 - count } else { count - 1 };
        assert!(
            region.index(point, 0).is_some()
                && (along.low..=along.high).contains(&last)
                && (1..=BATCH).contains(&count)
        );
        let mut points = [&point[..], point].concat();
        let status = loop {
            if self.runtime[Register::SecondResult] + count as u64 >= u16::MAX.into() {
                self.stamps.fill(0);
                self.runtime[Register::SecondResult] = 0;
            }
            self.runtime[Register::Fuel] = 1;
            self.runtime[Register::Signal] = watch::signal_address();
            self.runtime[Register::Inputs] = job.inputs;
            self.runtime[Register::Result] = address(self.stamps.as_mut_ptr());
            let status = call(&mut self.runtime, [job.table, address(points.as_mut_ptr()), last as u64]);
            if !self.runtime.grow_arena() {
                break status;
            }
        };
        point.copy_from_slice(&points[..point.len()]);
        report(status, &self.runtime, &points)
    }
}

struct Wave<'w> {
    job: Job,
    task: &'w Task,
    frame: &'w Frame,
    routine: &'w Routine,
    next_band: AtomicI64,
    /// How far the rows of each band are filled.
    progress: Vec<AtomicI64>,
    has_failed: AtomicBool,
}

impl Wave<'_> {
    fn serve(&self) {
        let mut worker = Worker::new(self.task);
        while let band = self.next_band.fetch_add(1, Relaxed) as usize
            && band < self.progress.len()
        {
            if self.fill_band(&mut worker, band).is_none() {
                return self.has_failed.store(true, Relaxed);
            }
        }
    }

    fn fill_band(&self, worker: &mut Worker, band: usize) -> Option<()> {
        let length = self.frame.sides[0];
        let first_row = (band * BAND) as i64;
        // SAFETY: the worker checks the line against the region, and `job` has checked the table. The code calls no helper,
        // writes only its own line, and of other threads' rows reads only what they have reported.
        let call = |runtime: &mut Runtime, arguments| unsafe { runtime.run(&self.routine.code, arguments) };
        for start in (0..length).step_by(TILE as usize) {
            let end = length.min(start + TILE);
            while band > 0 && self.progress[band - 1].load(Acquire) < end {
                (!self.has_failed.load(Relaxed)).then(std::thread::yield_now)?;
            }
            for row in first_row..self.frame.rows().min(first_row + BAND as i64) {
                let mut coordinates = self.frame.coordinates_of_row(row);
                coordinates[0] = start;
                let filled =
                    worker.fill(self.job, &self.task.region, &mut self.frame.point(&coordinates), end - start, call);
                matches!(filled, Filled::All).then(|| watch::add_positions((end - start) as u64))?;
            }
            self.progress[band].store(end, Release);
        }
        Some(())
    }
}

/// Lists the children of a point by some declarations alone, as indices in a frame.
pub struct Lister<'a> {
    host: &'a dyn Host,
    region: Region,
    /// For each turn.
    routines: Vec<Routine>,
    runtime: Runtime,
    children: Vec<i64>,
}

impl<'a> Lister<'a> {
    pub fn new(host: &'a dyn Host, part: &Part, task: &Task, declarations: &[usize]) -> Result<Option<Lister<'a>>> {
        let routines =
            (0..task.region.turns).map(|turn| kernel::lister(host, part, task, turn, declarations)).collect();
        let region = task.region.clone();
        let lister = |routines| Lister { host, region, routines, runtime: Runtime::new(), children: vec![0; 64] };
        Ok(unless_refused(routines)?.map(lister))
    }

    /// The error is never [`Filled::All`].
    pub fn children(&mut self, mut point: Point, turn: usize) -> Result<&[i64], Filled> {
        assert!(self.region.index(&point, turn).is_some());
        point.extend_from_within(..);
        loop {
            self.runtime[Register::Fuel] = 1;
            self.runtime[Register::Signal] = watch::signal_address();
            self.runtime[Register::Result] = 0;
            let arguments =
                [address(self.children.as_mut_ptr()), address(point.as_mut_ptr()), self.children.len() as u64];
            // SAFETY: the point is within the region, a child fits after it, and the code is told the list's length.
            let status = unsafe { self.runtime.call(&self.routines[turn], self.host, arguments) };
            if status == DONE {
                return Ok(&self.children[..self.runtime[Register::Result] as usize]);
            } else if status == NO_ROOM && memory::ensure(self.children.len(), 4 * size_of::<i64>()).is_ok() {
                self.children = vec![0; 4 * self.children.len()];
            } else if !self.runtime.grow_arena() {
                return Err(report(status, &self.runtime, &point));
            }
        }
    }
}
