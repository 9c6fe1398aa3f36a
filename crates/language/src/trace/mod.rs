//! Watches the interpreter run a sort: once in detail, or many times to count.
//!
//! The list's items carry a mark through the run, and the interpreter tells an [`Observer`] what is done to them.

mod cost;
mod counterexample;
mod draws;
mod frames;
mod observer;
mod recursion;
mod repeats;
mod steps;

use std::collections::BTreeMap;

use hissho_base::{Cause, Diagnostic, Result, Severity, limits, memory, mistake, text};

use crate::check::tree::FunctionId;
use crate::interp::{Host, Machine, lost_item};
use crate::value::{Callable, List, Value};
pub use cost::{Inputs, cost};
pub use counterexample::{Counterexample, counterexample, sampled_counterexample};
use draws::Draws;
pub use observer::Counts;
use observer::{Observer, Recording};
pub use recursion::{Call, Level, Recursion};
pub use steps::Step;

/// A function whose first parameter is a list, which it changes or gives back in order.
pub struct Sort<'a> {
    host: &'a dyn Host,
    function: &'a Value,
    id: FunctionId,
    /// Whether that parameter is `inout`.
    is_in_place: bool,
    arguments: Vec<(Option<&'a str>, Value)>,
}

enum Ending {
    Returned {
        items: Value,
        result: Value,
    },
    /// With the reason to say so.
    Endless(Diagnostic),
    Failed(Diagnostic),
}

pub struct Trace {
    pub name: String,
    pub input: Value,
    /// The list at the end, or where the trace stopped.
    pub items: Value,
    pub result: Value,
    pub counts: Counts,
    pub calls: BTreeMap<String, u64>,
    pub depth: usize,
    pub is_stable: bool,
    /// Why it does not halt, if so.
    pub endless: Option<String>,
    /// What ended the run, if an error did.
    pub error: Option<Diagnostic>,
    /// The first ones, where there are very many.
    pub steps: Vec<Step>,
    pub recursion: Recursion,
}

impl<'a> Sort<'a> {
    pub fn new(host: &'a dyn Host, function: &'a Value, arguments: Vec<(Option<&'a str>, Value)>) -> Result<Sort<'a>> {
        let hint = "a sort is a function like `fn my_sort(inout A) { ... }`, which changes its list, or one that returns a list";
        let Value::Function(closure) = function else { return Err(function.mismatch("a sort").hint(hint)) };
        let parameters = |id: FunctionId| &host.world().program.functions[id].signature.parameters;
        match closure.callable {
            Callable::Defined(id) if let Some(first) = parameters(id).first() => {
                Ok(Sort { host, function, id, is_in_place: first.is_inout, arguments })
            }
            _ => Err(mistake!("`{}` is not a function of yours that takes a list", function.brief()).hint(hint)),
        }
    }

    fn name(&self) -> String {
        self.function.brief()
    }

    fn observer(&self, draws: Draws) -> Observer<'a> {
        Observer::new(&self.host.world().program, self.id, draws)
    }

    /// Only the end of time or memory is an error here. All else is the sort's doing.
    fn run(&self, observer: &mut Observer, items: Vec<Value>) -> Result<Ending> {
        let length = items.len() as u64;
        let most_steps =
            (limits::SORT_STEPS_PER_ITEM * length.max(10)).max(length.saturating_mul(length).saturating_mul(4));
        observer.restart(items.len());
        let patience = observer.repeats.patience();
        let mut machine = Machine::watched(self.host, observer, patience).with_steps(most_steps);
        let has_marks = items.iter().any(|item| item.mark().is_some());
        // A partition may return a list of indices.
        let is_judged = |result: &Value| matches!(result, Value::List(_)) && (!has_marks || result.holds_items());
        let ran = if self.is_in_place {
            let ran = machine.apply_inout(self.function, items.into(), &self.arguments);
            ran.map(|(items, result)| (if is_judged(&result) { result.clone() } else { items }, result))
        } else {
            let arguments = [(None, items.into())].into_iter().chain(self.arguments.iter().cloned());
            machine.apply(self.function, arguments).map(|result| (result.clone(), result))
        };
        let is_spent = machine.steps_left() == 0;
        Ok(match ran {
            Ok((Value::None, _)) if !self.is_in_place => return Err(self.gives_nothing()),
            Ok((items, _)) if holds_a_mixture(&items) => Ending::Failed(self.mixture(observer)),
            Ok((items, result)) => Ending::Returned { items, result },
            Err(error) if observer.has_repeated => Ending::Endless(error),
            Err(error) if is_spent => {
                let message =
                    format!("`{}` took more than the limit of {} steps", self.name(), text::grouped(most_steps));
                let spent = Diagnostic::limit(message).hint("does this loop ever end? Its variables never repeat");
                Ending::Failed(error.span.into_iter().fold(spent, Diagnostic::at))
            }
            Err(error) if error.severity == Severity::Interrupted || error.is_out_of_resources() => return Err(error),
            Err(error) => Ending::Failed(error),
        })
    }

    fn gives_nothing(&self) -> Diagnostic {
        mistake!("the first parameter of `{}` is not `inout`, and it returns no list", self.name())
            .hint("write `inout` before the list if the sort changes it, or end with the sorted list")
    }

    fn mixture(&self, observer: &Observer) -> Diagnostic {
        let whole = self.host.world().program.functions[self.id].span;
        lost_item("the list ends up with a value that is computed from several items")
            .at(observer.first_mixed_write.unwrap_or(whole))
            .hint("move the items themselves, with `swap` or by assignment")
    }

    /// Says on which list an error came about.
    fn blamed(&self, error: Diagnostic, input: &Value, observer: &Observer) -> Diagnostic {
        let error = error.note(format!("while `{}` was sorting {}", self.name(), input.brief()));
        match &observer.last_list {
            Some(list) if list != input => error.note(format!("the list had become {}", list.brief())),
            _ => error,
        }
    }

    pub fn trace(&self, input: &Value) -> Result<Trace> {
        let (input, items) = numbered(input)?;
        let mut observer = self.observer(Draws::Chance);
        observer.recording = Some(Recording::new(items.len()));
        let ending = self.run(&mut observer, items)?;
        let last_list = || observer.last_list.clone().unwrap_or(input.clone());
        let (items, result, endless, error) = match ending {
            Ending::Returned { items, result } => (items, result, None, None),
            Ending::Endless(reason) => (last_list(), Value::None, Some(reason.message.clone()), None),
            // One without a place is in the call, and not in the sort.
            Ending::Failed(error) if error.span.is_some() && error.cause != Cause::LostItem => {
                (last_list(), Value::None, None, Some(error))
            }
            Ending::Failed(error) => return Err(self.blamed(error, &input, &observer)),
        };
        let recording = observer.recording.take().expect("the recording was started above");
        Ok(Trace {
            name: self.name(),
            input,
            is_stable: is_stable(&items),
            items: items.unmarked(),
            result: result.unmarked(),
            counts: observer.counts,
            calls: recording.calls,
            depth: recording.depth,
            endless,
            error,
            steps: recording.steps.into_steps(),
            recursion: recording.recursion.finish(observer.counts.comparisons),
        })
    }
}

/// The list as it is, and its items marked with their indices.
fn numbered(list: &Value) -> Result<(Value, Vec<Value>)> {
    if !matches!(list, Value::List(_)) {
        return Err(list.mismatch("a list to sort"));
    }
    memory::ensure(list.size()?, 8 * size_of::<Value>())?;
    Ok((list.clone(), list.items()?.zip(0..).map(|(value, number)| Value::item(number, value)).collect()))
}

fn holds_a_mixture(list: &Value) -> bool {
    let Value::List(list) = list else { return false };
    let List::Items(items) = &**list else { return false };
    items.iter().filter_map(Value::mark).any(|mark| mark.number().is_none())
}

/// Whether the items that are equal stand in the order of their marks.
fn is_stable(list: &Value) -> bool {
    let mut latest = BTreeMap::new();
    list.items().into_iter().flatten().all(|item| match item.item_number() {
        Some(number) => latest.insert(item, number).is_none_or(|earlier| earlier <= number),
        None => true,
    })
}

fn too_many_runs(work: String) -> Diagnostic {
    Diagnostic::limit(format!("{work} takes more than the limit of {} runs", text::grouped(limits::SORT_RUNS)))
}
