//! Takes every path through some code, by running it again with other choices.
//!
//! Bounds on sums spare most paths that no position takes. Any others only cost time.

use hashbrown::HashMap;
use hissho_automata::games::FIRST_ARGUMENT;
use hissho_automata::{Formula, Function, Linear, Term, Track};
use hissho_base::{Cause, Diagnostic, Result, Severity, memory};
use num_bigint::BigInt;
use num_integer::Integer;
use num_traits::{Signed, ToPrimitive, Zero};

use super::evaluator::Evaluator;
use super::values::{Flow, Range, Stop, unreadable};

const MOST_PATHS: usize = 20_000;
const MOST_CHOICES: usize = 100;
/// Where nothing else helps, a number with no more values than these is taken value by value.
const MOST_VALUES: usize = 1_024;

#[derive(Clone, Default)]
pub struct Path {
    /// The branch to take at each fork, and how many it has.
    choices: Vec<(usize, usize)>,
    forks: usize,
    conditions: Vec<Formula>,
    arguments: Vec<Track>,
    tracks_used: Track,
    /// Of sums as [`Linear::factored`] leaves them.
    bounds: HashMap<Linear, Bounds>,
}

#[derive(Clone, Default)]
struct Bounds {
    low: Option<BigInt>,
    high: Option<BigInt>,
}

pub struct Run<T> {
    pub conditions: Vec<Formula>,
    pub arguments: Vec<Track>,
    tracks_used: Track,
    pub result: Result<T>,
}

impl<T> Run<T> {
    /// That it is taken for some arguments, which meet these conditions too.
    pub fn is_taken_with(&self, more: impl IntoIterator<Item = Formula>) -> Formula {
        Formula::exists(&self.arguments, self.conditions.iter().cloned().chain(more).collect())
    }

    pub fn is_taken(&self) -> Formula {
        self.is_taken_with([])
    }
}

impl Bounds {
    fn between(low: impl Into<BigInt>, high: Option<BigInt>) -> Bounds {
        Bounds { low: Some(low.into()), high }
    }

    fn meet(self, other: Option<&Bounds>) -> Bounds {
        let Bounds { low, high } = other.cloned().unwrap_or_default();
        Bounds { low: self.low.max(low), high: self.high.into_iter().chain(high).min() }
    }

    fn plus(self, factor: &BigInt, other: Bounds) -> Bounds {
        let [low, high] = if factor.is_negative() { [other.high, other.low] } else { [other.low, other.high] };
        let end = |own: Option<BigInt>, other: Option<BigInt>| Some(own? + other? * factor);
        Bounds { low: end(self.low, low), high: end(self.high, high) }
    }
}

impl Path {
    fn bounds(&self, linear: &Linear) -> Bounds {
        let exactly = |number: &BigInt| Bounds::between(number.clone(), Some(number.clone()));
        let (factor, core) = linear.factored();
        let add = |sum: Bounds, (term, factor)| sum.plus(factor, self.bounds_of_term(term));
        let of_core = core.terms().fold(exactly(&BigInt::zero()), add).meet(self.bounds.get(&core));
        exactly(&linear.constant).plus(&factor, of_core)
    }

    fn bounds_of_term(&self, term: &Term) -> Bounds {
        let natural = match term {
            Term::Remainder(_, by) => Bounds::between(0, Some(by - 1)),
            Term::Image(Function::LeadingDigit, numeration, _) => Bounds::between(0, Some(numeration.radix().into())),
            Term::Image(Function::DigitSumModulo(size), ..) => Bounds::between(0, Some((size - 1).into())),
            Term::Variable(_) | Term::Image(..) => Bounds::between(0, None),
            Term::Quotient(of, by) => {
                let Bounds { low, high } = self.bounds(of);
                Bounds { low: low.map(|it| it.div_floor(by)), high: high.map(|it| it.div_floor(by)) }
            }
        };
        natural.meet(self.bounds.get(&Linear::from(term.clone())))
    }

    fn note_natural(&mut self, linear: &Linear) {
        let (factor, core) = linear.factored();
        if factor.is_zero() {
            return;
        }
        let end = Some(linear.constant.div_floor(&factor.abs()));
        let learned = if factor.is_negative() {
            Bounds { low: None, high: end }
        } else {
            Bounds { low: end.map(|it| -it), high: None }
        };
        let bounds = learned.meet(self.bounds.get(&core));
        self.bounds.insert(core, bounds);
    }

    fn is_natural(&self, linear: &Linear) -> Option<bool> {
        let Bounds { low, high } = self.bounds(linear);
        if high.is_some_and(|it| it.is_negative()) {
            Some(false)
        } else {
            low.filter(|it| !it.is_negative()).map(|_| true)
        }
    }

    /// One of so many branches.
    pub fn choose(&mut self, count: usize) -> Flow<usize> {
        if count == 0 {
            return Err(Stop::Illegal);
        } else if self.forks == MOST_CHOICES {
            return Err(unreadable("a loop or a recursion without a small bound"));
        } else if self.forks == self.choices.len() {
            self.choices.push((0, count));
        }
        self.forks += 1;
        Ok(self.choices[self.forks - 1].0)
    }

    pub fn decide(&mut self, condition: Formula) -> Flow<bool> {
        let opposite = !condition.clone();
        if condition.as_truth() == Some(true) || self.conditions.contains(&condition) {
            return Ok(true);
        } else if condition.as_truth() == Some(false) || self.conditions.contains(&opposite) {
            return Ok(false);
        }
        let holds = self.choose(2)? == 0;
        self.conditions.push(if holds { condition } else { opposite });
        Ok(holds)
    }

    pub fn at_most(&mut self, smaller: &Linear, larger: &Linear) -> Flow<bool> {
        let gap = larger.clone() - smaller.clone();
        if let Some(holds) = self.is_natural(&gap) {
            return Ok(holds);
        }
        let holds = self.decide(Formula::at_most(Linear::default(), gap.clone()))?;
        self.note_natural(&if holds { gap } else { -gap - 1 });
        Ok(holds)
    }

    pub fn is_negative(&mut self, number: &Linear) -> Flow<bool> {
        Ok(!self.at_most(&Linear::default(), number)?)
    }

    pub fn equal(&mut self, a: &Linear, b: &Linear) -> Flow<bool> {
        let gaps = [a.clone() - b.clone(), b.clone() - a.clone()];
        let signs = gaps.each_ref().map(|gap| self.is_natural(gap));
        if signs.contains(&Some(false)) || signs == [Some(true); 2] {
            return Ok(signs == [Some(true); 2]);
        }
        let holds = self.decide(Formula::equal(a.clone(), b.clone()))?;
        for (gap, sign) in gaps.into_iter().zip(signs).filter(|(_, sign)| holds || sign.is_some()) {
            self.note_natural(&(gap - i64::from(!holds && sign.is_some())));
        }
        Ok(holds)
    }

    /// Its value, if it has few.
    pub fn value_of(&mut self, number: &Linear) -> Flow<Option<BigInt>> {
        self.value_among(number, MOST_VALUES)
    }

    pub fn value_among(&mut self, number: &Linear, most: usize) -> Flow<Option<BigInt>> {
        let Bounds { low: Some(low), high: Some(high) } = self.bounds(number) else { return Ok(None) };
        let count = (high - &low + 1u8).max(BigInt::zero()).to_usize();
        let Some(count) = count.filter(|&count| count <= most) else { return Ok(None) };
        if count == 1 {
            return Ok(Some(low));
        }
        let value = low + self.choose(count)?;
        let gap = number.clone() - Linear::number(value.clone());
        self.conditions.push(Formula::equal(gap.clone(), Linear::default()));
        self.note_natural(&gap);
        self.note_natural(&-gap);
        Ok(Some(value))
    }

    /// Any item of the range, as a new unknown.
    pub fn item_of(&mut self, range: &Range) -> Flow<Linear> {
        let track = FIRST_ARGUMENT + self.tracks_used;
        self.tracks_used += 1;
        self.arguments.push(track);
        let offset = Linear::variable(track) * &range.step;
        let span = range.last.clone() - range.first.clone();
        if let Some(most) = self.bounds(&span).high {
            self.note_natural(&(Linear::number(most) - offset.clone()));
        }
        let room = span - offset.clone();
        if self.is_natural(&room) == Some(false) {
            return Err(Stop::Illegal);
        }
        self.conditions.push(Formula::at_most(Linear::default(), room.clone()));
        self.note_natural(&room);
        Ok(range.first.clone() + offset)
    }

    /// Whether one of these runs from here is taken.
    pub fn takes_any<'r, T: 'r>(&mut self, runs: impl IntoIterator<Item = &'r Run<T>> + Clone) -> Flow<bool> {
        self.tracks_used = runs.clone().into_iter().map(|run| run.tracks_used).fold(self.tracks_used, Track::max);
        self.decide(Formula::any(runs.into_iter().map(Run::is_taken)))
    }
}

/// For when the reading as a whole takes too long.
pub fn too_intricate() -> Diagnostic {
    Diagnostic::limit("these rules have too many cases to be read for all numbers at once").because(Cause::NodeBudget)
}

impl<'a> Evaluator<'a> {
    /// Every way in which `work` can go on from here.
    pub fn runs<T>(&self, work: impl Fn(&mut Evaluator<'a>) -> Flow<T>) -> Result<Vec<Run<T>>> {
        let mut runs = Vec::new();
        let mut choices = Vec::new();
        for _ in 0..MOST_PATHS {
            let mut this = self.clone();
            this.path = Path { choices, forks: 0, conditions: Vec::new(), arguments: Vec::new(), ..this.path };
            let result = match work(&mut this) {
                Ok(value) => Some(Ok(value)),
                Err(Stop::Fault(error)) if ends_all_work(&error) => return Err(error),
                Err(Stop::Fault(error)) => Some(Err(error)),
                Err(_) => None,
            };
            let Path { conditions, arguments, tracks_used, .. } = this.path;
            if let Some(result) = result {
                memory::push(&mut runs, Run { conditions, arguments, tracks_used, result })?;
            }
            choices = this.path.choices;
            let Some(open) = choices.iter().rposition(|(taken, count)| taken + 1 < *count) else { return Ok(runs) };
            choices.truncate(open + 1);
            choices[open].0 += 1;
        }
        Err(too_intricate())
    }
}

fn ends_all_work(error: &Diagnostic) -> bool {
    error.severity == Severity::Interrupted || error.is_out_of_resources() || error.cause == Cause::NodeBudget
}
