//! The positions that a proof covers, and their slots.
//!
//! Users declare no ranges, so a shape is guessed from random play. It is widened until no move leads out of it.

mod leaf;
mod level;

use std::collections::BTreeSet;
use std::ops::Range;

use hissho_language::value::{State, Value};

use crate::budget::{Attempt, Failure};
use crate::circuit::{Bit, Circuit, Content, Point, Slot, Sum};
use crate::reader::{Reader, Term, needed};
use leaf::Leaf;
use level::Level;

const MOST_SLOTS: usize = 2_048;
/// Integers that have outgrown their values so often become counters.
const MOST_WIDENINGS: usize = 3;

#[derive(Clone)]
pub struct Shape {
    fields: Vec<Field>,
}

/// Collections within each other, around leaves that are all alike.
#[derive(Clone)]
struct Field {
    levels: Vec<Level>,
    leaf: Leaf,
    widenings: usize,
}

/// A value or a member that a field's leaves lack, with where a move stores it.
pub type Stray = (usize, Value, Bit);

impl Field {
    /// As many levels as all the samples share.
    fn of(mut samples: Vec<Value>) -> Option<Field> {
        let mut levels = Vec::new();
        while let Some((level, _)) = Level::of(&samples[0]).filter(|(level, _)| level.size() > 0)
            && let Some(items) = level.open(&samples)
        {
            levels.push(level);
            samples = items;
            if levels.iter().map(Level::size).product::<usize>() > MOST_SLOTS {
                return None;
            }
        }
        Some(Field { levels, leaf: Leaf::of(&samples)?, widenings: 0 })
    }

    fn leaves(&self, value: &Value) -> Option<Vec<Value>> {
        self.levels.iter().try_fold(vec![value.clone()], |values, level| level.open(&values))
    }

    fn count_leaves(&self) -> usize {
        self.levels.iter().map(Level::size).product()
    }
}

impl Shape {
    pub fn of(samples: &[State]) -> Option<Shape> {
        let field = |index: usize| Field::of(samples.iter().map(|state| state.fields[index].clone()).collect());
        let shape = Shape { fields: (0..samples[0].fields.len()).map(field).collect::<Option<_>>()? };
        shape.is_small().then_some(shape)
    }

    fn is_small(&self) -> bool {
        self.slots().last().is_none_or(|slots| slots.end <= MOST_SLOTS)
    }

    /// Of each field.
    pub fn slots(&self) -> Vec<Range<Slot>> {
        let mut end = 0;
        let next = |field: &Field| {
            let start = end;
            end += field.count_leaves() * field.leaf.sizes().len();
            start..end
        };
        self.fields.iter().map(next).collect()
    }

    /// How many values each slot has. A counter has none.
    pub fn sizes(&self) -> Vec<usize> {
        self.fields.iter().flat_map(|field| field.leaf.sizes().repeat(field.count_leaves())).collect()
    }

    /// The slots of each list whose items take one slot each.
    pub(crate) fn lists(&self) -> Vec<Range<Slot>> {
        let lists_of = |(field, slots): (&Field, Range<Slot>)| match (field.levels.last(), &field.leaf) {
            (Some(&Level::List(length)), Leaf::OneOf(_) | Leaf::Counter) => {
                slots.step_by(length).map(|start| start..start + length).collect()
            }
            _ => Vec::new(),
        };
        self.fields.iter().zip(self.slots()).flat_map(lists_of).collect()
    }

    /// Makes room for a state, if it has the same collections.
    pub(crate) fn admit(&mut self, state: &State) -> Option<()> {
        for (field, value) in self.fields.iter_mut().zip(&state.fields) {
            field.leaf.admit(&field.leaf.atoms(&field.leaves(value)?)?)?;
        }
        self.point(state).filter(|_| self.is_small()).map(drop)
    }

    /// Makes room for what moves can store.
    pub(crate) fn widen(&mut self, strays: &[Stray]) -> Option<()> {
        for (index, field) in self.fields.iter_mut().enumerate() {
            let atoms: BTreeSet<_> = strays.iter().filter(|stray| stray.0 == index).map(|it| it.1.clone()).collect();
            field.leaf.admit(&atoms)?;
            field.widenings += usize::from(!atoms.is_empty());
            let holds_ints =
                matches!(&field.leaf, Leaf::OneOf(values) if values.iter().all(|it| it.to_int().is_some()));
            if holds_ints && field.widenings >= MOST_WIDENINGS {
                field.leaf = Leaf::Counter;
            }
        }
        self.is_small().then_some(())
    }

    /// Nothing if the state is outside the shape.
    pub fn point(&self, state: &State) -> Option<Point> {
        let mut point = Point::new();
        for (field, value) in self.fields.iter().zip(&state.fields) {
            field.leaves(value)?.iter().try_for_each(|leaf| field.leaf.write(leaf, &mut point))?;
        }
        Some(point)
    }

    /// Nothing if no state can hold these values together.
    pub fn state(&self, point: &[i64], turn: usize) -> Option<State> {
        let value = |(field, slots): (&Field, Range<Slot>)| {
            let width = field.leaf.sizes().len();
            let leaves =
                (0..field.count_leaves()).map(|at| field.leaf.read(&point[slots.start + at * width..][..width]));
            let mut values = leaves.collect::<Option<Vec<_>>>()?;
            for level in field.levels.iter().rev() {
                values = values.chunks(level.size()).map(|items| level.close(items)).collect::<Option<_>>()?;
            }
            values.pop()
        };
        Some(State { fields: self.fields.iter().zip(self.slots()).map(value).collect::<Option<_>>()?, turn })
    }

    /// The fields of any position.
    pub(crate) fn terms(&self, reader: &Reader) -> Vec<Term> {
        let term = |(field, slots): (&Field, Range<Slot>)| {
            let width = field.leaf.sizes().len();
            let mut terms: Vec<_> =
                (0..field.count_leaves()).map(|at| field.leaf.term(reader, slots.start + at * width)).collect();
            for level in field.levels.iter().rev() {
                terms = terms.chunks(level.size()).map(|items| level.close_term(items)).collect();
            }
            terms.swap_remove(0)
        };
        self.fields.iter().zip(self.slots()).map(term).collect()
    }

    /// What the slots hold where the fields have these terms.
    pub(crate) fn contents(&self, reader: &Reader, terms: &[Term]) -> Attempt<(Vec<Content>, Vec<Stray>)> {
        let mut contents = Vec::new();
        let mut strays = Vec::new();
        for (index, (field, term)) in self.fields.iter().zip(terms).enumerate() {
            let mut leaves = vec![term.clone()];
            for level in &field.levels {
                let items =
                    leaves.iter().map(|term| level.open_term(needed(reader.opened(term))?).ok_or(Failure::Unreadable));
                leaves = items.collect::<Attempt<Vec<_>>>()?.concat();
            }
            for leaf in &leaves {
                let lacking = field.leaf.contents(reader, leaf, &mut contents)?;
                strays.extend(lacking.into_iter().map(|(value, guard)| (index, value, guard)));
            }
        }
        reader.circuit.budget.spend(6 * contents.len())?;
        Ok((contents, strays))
    }

    /// Sums that may fall with each move: how often a field has some value, and the total of its values.
    pub(crate) fn tallies(&self, circuit: &Circuit) -> Vec<Sum> {
        const FEW_VALUES: usize = 6;
        let mut tallies = Vec::new();
        let mut totals = Vec::new();
        for slots in self.slots().into_iter().filter(|slots| !slots.is_empty()) {
            let size = circuit.sizes()[slots.start];
            let tests = |value: usize, weight| slots.clone().map(move |slot| (circuit.is(slot, 1 << value), weight));
            totals.push(circuit.weighted(0, (0..size).flat_map(|value| tests(value, value as i64))));
            tallies.extend((0..size).filter(|_| size <= FEW_VALUES).map(|value| circuit.weighted(0, tests(value, 1))));
        }
        tallies.push(circuit.total(&totals.iter().map(|total| (total, 1)).collect::<Vec<_>>()));
        tallies.extend(totals);
        tallies.extend(tallies.clone().iter().map(|tally| circuit.total(&[(tally, -1)])));
        tallies.sort();
        tallies.dedup();
        tallies
    }
}
