//! Hears from the interpreter, counts, and passes on what a trace or a cost needs.

use std::collections::BTreeMap;

use hissho_base::{Diagnostic, Result, Span, mistake};
use num_bigint::BigInt;
use num_traits::One;

use super::cost::Meetings;
use super::draws::Draws;
use super::frames::{self, Frame};
use super::recursion::RecursionRecorder;
use super::repeats::Repeats;
use super::steps::StepRecorder;
use crate::check::tree::{FunctionId, Program};
use crate::interp::{Deed, Rounds, Watcher, mark_in};
use crate::value::{Mark, Value};

#[derive(Clone, Copy, Default)]
pub struct Counts {
    pub comparisons: u64,
    pub swaps: u64,
    pub writes: u64,
}

pub struct Observer<'a> {
    program: &'a Program,
    sort: FunctionId,
    length: usize,
    frames: Vec<Frame<'a>>,
    pub repeats: Repeats,
    pub draws: Draws,
    pub counts: Counts,
    pub meetings: Option<Meetings>,
    pub recording: Option<Recording>,
    pub has_repeated: bool,
    /// Where a value that is made of several items was first put into a list.
    pub first_mixed_write: Option<Span>,
    is_failing: bool,
    /// The list as it was when the run was stopped.
    pub last_list: Option<Value>,
}

/// What only a trace keeps.
pub struct Recording {
    pub calls: BTreeMap<String, u64>,
    pub depth: usize,
    nesting: usize,
    pub steps: StepRecorder,
    pub recursion: RecursionRecorder,
}

impl Recording {
    pub fn new(length: usize) -> Recording {
        let steps = StepRecorder::new(length);
        let recursion = RecursionRecorder::new(length);
        Recording { calls: BTreeMap::new(), depth: 0, nesting: 0, steps, recursion }
    }
}

impl<'a> Observer<'a> {
    pub fn new(program: &'a Program, sort: FunctionId, draws: Draws) -> Observer<'a> {
        Observer {
            program,
            sort,
            length: 0,
            frames: Vec::new(),
            repeats: Repeats::default(),
            draws,
            counts: Counts::default(),
            meetings: None,
            recording: None,
            has_repeated: false,
            first_mixed_write: None,
            is_failing: false,
            last_list: None,
        }
    }

    pub fn restart(&mut self, length: usize) {
        self.length = length;
        self.counts = Counts::default();
        self.has_repeated = false;
        self.last_list = None;
        self.is_failing = false;
        self.first_mixed_write = None;
        self.frames.clear();
        self.repeats.restart(length, self.recording.is_some());
        self.draws.restart();
        self.meetings.iter_mut().for_each(Meetings::restart);
    }

    #[inline]
    fn note_meeting(&mut self, operands: [&Value; 2]) {
        let Some(meetings) = &mut self.meetings else { return };
        match operands.map(mark_in) {
            [Some(Mark::Itself(left)), Some(Mark::Itself(right))] => meetings.note(left as usize, right as usize),
            marks => match Mark::of_result(marks.into_iter().flatten()) {
                Some(Mark::Pair(left, right)) => meetings.note(left as usize, right as usize),
                // No two of them meet more than any others do.
                Some(Mark::Many) => self.meetings = None,
                _ => {}
            },
        }
    }

    /// Whether the call counts in `calls` and `depth`, and whether it is a node of the recursion tree.
    fn roles(&self, frame: Frame) -> (bool, bool) {
        let is_sort = frame.id == self.sort;
        (is_sort || frame.is_named(), is_sort || frame.function.is_recursive)
    }

    #[cold]
    fn look_at_call(&mut self, frame: Frame, stack: &[Value]) -> Result<()> {
        self.record_call(frame, stack);
        if self.repeats.is_repeated_call(self.frames.len() - 1, frame.id, frame.slots(stack)) {
            let what = format!("{} is called again within itself, on the same list", frame.call_text(stack));
            return Err(self.repeated(what, frame.function.span, stack));
        }
        Ok(())
    }

    fn record_call(&mut self, frame: Frame, stack: &[Value]) {
        let (is_counted, is_node) = self.roles(frame);
        let Some(recording) = &mut self.recording else { return };
        if is_counted {
            *recording.calls.entry(frame.function.label.to_string()).or_default() += 1;
            recording.nesting += 1;
            recording.depth = recording.depth.max(recording.nesting);
        }
        if is_node {
            recording.recursion.enter(&self.frames, stack, self.counts.comparisons);
        }
        recording.steps.note_new_call();
    }

    #[cold]
    fn record_return(&mut self, frame: Frame) {
        let (is_counted, is_node) = self.roles(frame);
        let Some(recording) = &mut self.recording else { return };
        recording.nesting -= usize::from(is_counted);
        if is_node {
            recording.recursion.leave(self.counts.comparisons);
        }
    }

    #[cold]
    fn repeated(&mut self, what: String, span: Span, stack: &[Value]) -> Diagnostic {
        self.has_repeated = true;
        self.failing(stack);
        mistake!("{what}, with no random draw between, so it would go on for ever").at(span)
    }
}

impl Watcher for Observer<'_> {
    fn enter(&mut self, id: FunctionId, base: usize, stack: &[Value]) -> Result<()> {
        let frame = Frame { id, function: &self.program.functions[id], program: self.program, base };
        self.frames.push(frame);
        if self.frames.len() > self.repeats.patience() || self.recording.is_some() {
            self.look_at_call(frame, stack)
        } else {
            Ok(())
        }
    }

    fn leave(&mut self) {
        if let Some(frame) = self.frames.pop().filter(|_| self.recording.is_some()) {
            self.record_return(frame);
        }
    }

    fn saw(&mut self, deed: Deed, span: Span, stack: &[Value]) {
        match deed {
            Deed::Compared { left: Value::Item(item), right: other, .. }
            | Deed::Compared { left: other, right: Value::Item(item), .. }
                if other.mark().is_none() && item.is_tested_again() =>
            {
                return;
            }
            Deed::Compared { left, right, .. } => {
                self.counts.comparisons += 1;
                self.note_meeting([left, right]);
            }
            Deed::Swapped(..) => self.counts.swaps += 1,
            Deed::Wrote(value) => {
                self.counts.writes += 1;
                if value.item_number().is_none() {
                    self.first_mixed_write.get_or_insert(span);
                }
            }
        }
        if let Some(recording) = &mut self.recording {
            recording.recursion.touch(deed);
            recording.steps.record(deed, span, &self.frames, stack, self.counts);
        }
    }

    fn round(&mut self, rounds: &mut Rounds, live: usize, condition: Span, stack: &[Value]) -> Result<()> {
        // A loop in a parameter's default runs before its call is entered.
        let Some(&frame) = self.frames.last().filter(|it| it.function.code.body.span.contains(condition)) else {
            return Ok(());
        };
        if !self.repeats.is_repeated_round(rounds, &frame.slots(stack)[..live]) {
            return Ok(());
        }
        let values =
            frame.locals_at(condition).map(|it| format!("{} = {}", it.name, frame.slots(stack)[it.slot].brief()));
        let text = frame.source_text(condition);
        let values = values.collect::<Vec<_>>().join(", ");
        Err(self.repeated(format!("the loop `while {text}` comes back to {values}"), condition, stack))
    }

    fn draw(&mut self, count: &BigInt) -> Option<u64> {
        if count.is_one() {
            return Some(0);
        }
        self.repeats.draws += 1;
        self.draws.draw(count)
    }

    fn failing(&mut self, stack: &[Value]) {
        if !std::mem::replace(&mut self.is_failing, true) {
            self.last_list =
                frames::lists(&self.frames, stack).find(|list| list.to_size() == Some(self.length)).cloned();
        }
    }

    fn hears_output(&self) -> bool {
        self.recording.is_some()
    }
}
