//! A theorem's automaton as a value, which can be called like a claim.

use std::fmt;
use std::sync::Arc;

use hissho_automata::games::{Measure, Solution, VALUE};
use hissho_automata::{Automaton, Compiler, Formula, Linear, Track};
use hissho_base::{Diagnostic, Result, bail, mistake, plural};

use super::calls::Arguments;
use super::evaluator::Evaluator;
use super::layout::Slot;
use super::reading::Reading;
use super::statement::Statement;
use super::values::{Flow, Symbolic};
use crate::value::{Record, Value, View};

pub struct Recogniser {
    pub automaton: Arc<Automaton>,
    domain: Arc<Automaton>,
    /// The swept names, and for Grundy values one more.
    parameters: Vec<(String, Slot)>,
    pub subject: String,
}

impl Recogniser {
    pub fn new(
        statement: &Statement,
        reading: &Reading,
        solution: &Solution,
        compiler: &mut Compiler,
    ) -> Result<Recogniser> {
        let layout = &reading.layout;
        let slot = |name: &str| Ok((name.to_owned(), layout.slots[layout.index_of(name)?].clone()));
        let mut parameters = statement.names().into_iter().map(slot).collect::<Result<Vec<_>>>()?;
        let is_hidden = |track: &Track| parameters.iter().all(|(_, slot)| !slot.tracks().contains(track));
        let hidden: Vec<_> = (0..layout.width as Track).filter(is_hidden).collect();
        let value = match solution.measure {
            _ if statement.claim.is_none() => None,
            Measure::Outcome => None,
            Measure::Grundy => Some("grundy".to_owned()),
            Measure::PowerOfGrundy(base) => Some(format!("{base} ** grundy")),
        };
        let accepted = if value.is_some() { Formula::of(&solution.values) } else { solution.lost() };
        let game = &layout.base.parts[0].variant.game().name;
        let subject = format!("the {} of {game}", if value.is_some() { "Grundy values" } else { "lost positions" });
        parameters.extend(value.map(|name| (name, Slot::Integer(VALUE))));
        let mut at_start =
            |formula| compiler.automaton(&Formula::exists(&hidden, vec![reading.start.formula(), formula]));
        Ok(Recogniser { automaton: at_start(accepted)?, domain: at_start(true.into())?, parameters, subject })
    }

    /// What it reads on each of its tracks.
    pub fn track_names(&self) -> Vec<String> {
        let name = |track: &Track| {
            let (name, slot) = self.parameters.iter().find(|(_, slot)| slot.tracks().contains(track))?;
            Some(match slot {
                Slot::Integers(_, tracks) => format!("{name}[{}]", track - tracks[0] + 1),
                Slot::Listed(_, values) => format!("index_of({}, {name}) - 1", Value::from(values.clone()).brief()),
                _ => name.clone(),
            })
        };
        self.automaton.tracks().iter().filter_map(name).collect()
    }

    fn numbers(&self, arguments: &[Symbolic]) -> Result<impl Fn(Track) -> Linear + use<>> {
        if arguments.len() != self.parameters.len() {
            let names: Vec<_> = self.parameters.iter().map(|it| it.0.as_str()).collect();
            bail!("this automaton takes {}: {}", plural(names.len(), "argument"), names.join(", "));
        }
        let mut numbers = std::collections::BTreeMap::new();
        for ((_, slot), argument) in self.parameters.iter().zip(arguments) {
            numbers.extend(slot.tracks().iter().copied().zip(slot.numbers(argument).ok_or_else(outside)?));
        }
        Ok(move |track| numbers[&track].clone())
    }

    fn tracks(&self) -> impl Iterator<Item = Track> {
        self.parameters.iter().flat_map(|(_, slot)| slot.tracks()).copied()
    }

    pub(super) fn read(&self, evaluator: &mut Evaluator, arguments: Arguments) -> Flow {
        let number = self.numbers(&arguments.into_iter().map(|it| it.1).collect::<Vec<_>>())?;
        let are_natural = Formula::all(self.tracks().map(|track| Formula::at_most(Linear::default(), number(track))));
        if !evaluator.path.decide(are_natural & Formula::accepts(&self.domain, &number))? {
            return Err(outside().into());
        }
        Ok(evaluator.path.decide(Formula::accepts(&self.automaton, &number))?.into())
    }

    fn accepts(&self, arguments: &[Value]) -> Result<Value> {
        let number = self.numbers(&arguments.iter().cloned().map(Symbolic::Known).collect::<Vec<_>>())?;
        let number = |track| number(track).constant;
        if self.tracks().any(|track| number(track) < 0.into()) || !self.domain.accepts(number) {
            return Err(outside());
        }
        Ok(self.automaton.accepts(number).into())
    }

    /// All but the one that accepts nothing.
    pub fn states(&self) -> usize {
        let table = self.automaton.table();
        table.states() - usize::from(table.dead_state().is_some())
    }
}

fn outside() -> Diagnostic {
    mistake!("this point is outside the sweep of the automaton's theorem")
}

impl From<Recogniser> for Value {
    fn from(recogniser: Recogniser) -> Value {
        let fields = vec![("states", recogniser.states().into())];
        Record { kind: "recogniser", fields, view: Some(Box::new(recogniser)) }.into()
    }
}

impl fmt::Display for Recogniser {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "an automaton with {} in {}", plural(self.states(), "state"), self.automaton.table().system)
    }
}

impl View for Recogniser {
    fn is_one_line(&self) -> bool {
        true
    }

    fn call(&self, arguments: &[Value]) -> Option<Result<Value>> {
        Some(self.accepts(arguments))
    }

    fn details(&self) -> Vec<(&'static str, Value)> {
        let table = self.automaton.table();
        let row = |state| Value::list(table.row(state).iter().map(|&next| i64::from(next)));
        vec![
            ("system", table.system.to_string().into()),
            ("tracks", Value::list(self.track_names())),
            ("accepting", Value::list(table.is_accepting.iter().copied())),
            ("next", Value::list((0..table.states()).map(row))),
        ]
    }
}
