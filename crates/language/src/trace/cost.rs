//! What a sort costs: exactly, over all orders and all draws, or by samples.

use std::collections::BTreeMap;

use hissho_base::{Diagnostic, Result, bail, limits, memory, watch};
use num_bigint::BigInt;
use num_rational::BigRational;

use super::{Draws, Ending, Observer, Sort, numbered, too_many_runs};
use crate::builtins::next_permutation;
use crate::value::{List, Value};

/// Random runs that estimate how many exact ones there would be (Knuth's estimate of a tree's size).
const PROBES: usize = 16;

/// The fields of the record.
type Figures = Vec<(&'static str, Value)>;

pub enum Inputs<'a> {
    EveryOrder(usize),
    One(&'a Value),
}

/// The pairs of items that one run has compared.
pub struct Meetings {
    length: usize,
    has_met: Vec<bool>,
    pairs: Vec<usize>,
}

impl Meetings {
    pub fn restart(&mut self) {
        self.pairs.drain(..).for_each(|pair| self.has_met[pair] = false);
    }

    #[inline]
    pub fn note(&mut self, first: usize, second: usize) {
        let pair = first.min(second) * self.length + first.max(second);
        if !std::mem::replace(&mut self.has_met[pair], true) {
            self.pairs.push(pair);
        }
    }
}

/// Sums over the runs that are equally likely.
#[derive(Default)]
struct Sums {
    counts: [u64; 3],
    meetings: Vec<u64>,
}

struct Tally<'a> {
    sort: &'a Sort<'a>,
    observer: Observer<'a>,
    /// Marked with their ranks, in sort order.
    items: Vec<Value>,
    by_odds: BTreeMap<u64, Sums>,
    least: u64,
    /// The most comparisons, and the first order that took them.
    worst: Option<(u64, Vec<usize>)>,
    runs: u64,
}

pub fn cost(sort: &Sort, inputs: Inputs, samples: Option<usize>) -> Result<Figures> {
    let is_every_order = matches!(inputs, Inputs::EveryOrder(_));
    if let (Inputs::EveryOrder(length), None) = (&inputs, samples)
        && orders_of(*length) > limits::SORT_RUNS as f64
    {
        return Err(refusal(sort, *length));
    }
    let (items, mut order) = ranked(inputs)?;
    let mut tally = Tally::new(sort, items, if samples.is_some() { Draws::Chance } else { Draws::every() });
    let Some(samples) = samples else {
        if tally.estimated_runs(&order, is_every_order)? > limits::SORT_RUNS as f64 {
            return Err(refusal(sort, order.len()));
        }
        let mut orders = 1u64;
        tally.add_every_draw(&order)?;
        while is_every_order && next_permutation(&mut order) {
            tally.add_every_draw(&order)?;
            orders += 1;
        }
        return Ok(tally.figures(orders, Value::from));
    };
    if samples == 0 {
        bail!("`samples` must be at least 1");
    }
    for _ in 0..samples {
        if is_every_order {
            fastrand::Rng::with_seed(sort.host.draw()).shuffle(&mut order);
        }
        tally.add_run(&order)?;
    }
    Ok(tally.figures(samples as u64, |exact| Value::Float(Value::from(exact).as_float().unwrap_or(0.0))))
}

fn orders_of(length: usize) -> f64 {
    (1..=length.min(200)).map(|factor| factor as f64).product()
}

fn refusal(sort: &Sort, length: usize) -> Diagnostic {
    too_many_runs(format!("the exact cost of `{}` on {length} items", sort.name()))
        .hint("add `samples = 1000` for estimates")
}

/// The items in sort order, each marked with its rank, and the ranks in the order of the input.
fn ranked(inputs: Inputs) -> Result<(Vec<Value>, Vec<usize>)> {
    let (_, mut items) = match inputs {
        Inputs::One(list) => numbered(list)?,
        Inputs::EveryOrder(length) => numbered(&List::range(1, length as i64)?.into())?,
    };
    items.sort();
    let mut order = vec![0; items.len()];
    for (rank, item) in items.iter_mut().enumerate() {
        order[item.item_number().unwrap_or(0) as usize] = rank;
        *item = Value::item(rank as u32, item.unmarked());
    }
    Ok((items, order))
}

impl<'a> Tally<'a> {
    fn new(sort: &'a Sort, items: Vec<Value>, draws: Draws) -> Tally<'a> {
        let mut observer = sort.observer(draws);
        let length = items.len();
        observer.meetings = (length <= limits::COMPARED_ITEMS).then(|| Meetings {
            length,
            has_met: vec![false; length * length],
            pairs: Vec::new(),
        });
        Tally { sort, observer, items, by_odds: BTreeMap::new(), least: u64::MAX, worst: None, runs: 0 }
    }

    fn arranged(&self, order: &[usize]) -> Vec<Value> {
        order.iter().map(|&rank| self.items[rank].clone()).collect()
    }

    /// 0 if a probe fails, so that the exact runs report the first input that does.
    fn estimated_runs(&self, order: &[usize], is_every_order: bool) -> Result<f64> {
        let mut observer = self.sort.observer(Draws::probe());
        let mut order = order.to_vec();
        let mut total = 0.0;
        let mut chance = fastrand::Rng::with_seed(0);
        for _ in 0..PROBES {
            if is_every_order {
                chance.shuffle(&mut order);
            }
            match (self.sort.run(&mut observer, self.arranged(&order))?, &observer.draws) {
                (Ending::Returned { .. }, Draws::Probe { choices, .. }) if *choices > 1.0 => total += choices,
                _ => return Ok(0.0),
            }
        }
        Ok(total / PROBES as f64 * if is_every_order { orders_of(order.len()) } else { 1.0 })
    }

    fn add_every_draw(&mut self, order: &[usize]) -> Result<()> {
        loop {
            self.add_run(order)?;
            if self.runs > limits::SORT_RUNS {
                return Err(refusal(self.sort, order.len()));
            } else if !self.observer.draws.advance() {
                return Ok(());
            }
        }
    }

    fn add_run(&mut self, order: &[usize]) -> Result<()> {
        watch::check()?;
        let items = self.arranged(order);
        if let Ending::Endless(error) | Ending::Failed(error) = self.sort.run(&mut self.observer, items)? {
            let error =
                if self.observer.has_repeated { error.note("a run that does not halt has no cost") } else { error };
            return Err(self.sort.blamed(error, &self.arranged(order).into(), &self.observer));
        }
        let odds = self.observer.draws.odds().ok_or_else(|| refusal(self.sort, order.len()))?;
        let sums = self.by_odds.entry(odds).or_default();
        let counts = self.observer.counts;
        sums.counts.iter_mut().zip([counts.comparisons, counts.swaps, counts.writes]).for_each(|(sum, it)| *sum += it);
        if let Some(meetings) = &self.observer.meetings {
            if sums.meetings.is_empty() {
                memory::ensure(meetings.has_met.len(), size_of::<u64>())?;
                sums.meetings = vec![0; meetings.has_met.len()];
            }
            meetings.pairs.iter().for_each(|&pair| sums.meetings[pair] += 1);
        }
        self.least = self.least.min(counts.comparisons);
        if self.worst.as_ref().is_none_or(|(most, _)| counts.comparisons > *most) {
            self.worst = Some((counts.comparisons, order.to_vec()));
        }
        self.runs += 1;
        Ok(())
    }

    fn figures(self, inputs: u64, number: fn(BigRational) -> Value) -> Figures {
        let mean = |sum: &dyn Fn(&Sums) -> u64| {
            let shares = self.by_odds.iter().filter(|(_, sums)| sum(sums) > 0);
            number(shares.map(|(&odds, sums)| BigRational::new(sum(sums).into(), BigInt::from(odds) * inputs)).sum())
        };
        let length = self.items.len();
        let chance = |i: usize, j: usize| mean(&|sums| sums.meetings[i.min(j) * length + i.max(j)]);
        let row = |i| Value::list((0..length).map(|j| chance(i, j)));
        let (most, worst) = self.worst.clone().unwrap_or_default();
        vec![
            ("mean", mean(&|sums| sums.counts[0])),
            ("min", self.least.into()),
            ("max", most.into()),
            ("mean_swaps", mean(&|sums| sums.counts[1])),
            ("mean_writes", mean(&|sums| sums.counts[2])),
            ("worst", Value::from(self.arranged(&worst)).unmarked()),
            ("compared", self.observer.meetings.as_ref().map(|_| Value::list((0..length).map(row))).into()),
        ]
    }
}
