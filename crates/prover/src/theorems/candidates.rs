//! Candidates for a solution: a claim that is made more general, and from ever larger tables, periods along one integer and
//! automata that are learned.

use std::collections::{BTreeMap, HashSet};
use std::sync::Arc;

use hissho_automata::games::{Measure, Solution, VALUE};
use hissho_automata::{Budget, Formula, Linear, Numeration, Order, System, Track, is_outgrown};
use hissho_base::{Result, watch};
use hissho_language::symbolic::Claim;
use hissho_theory::period;

use super::sieve::Sieve;
use super::{TheoremProver, ground, learning};

const FIRST_TABLE_BITS: u32 = 14;
const LAST_TABLE_BITS: u32 = 30;
const MOST_POINTS: f64 = (1 << 24) as f64;
/// With a Grundy value at each, or along one integer.
const MOST_DENSE_POINTS: f64 = (1 << 18) as f64;
const MOST_TRIED: usize = 3;
const LONGEST_PERIOD: usize = 400;

impl TheoremProver<'_> {
    /// A claim about a swept size may hold later in play of what is left of it: a field that started as that size, or the
    /// way from a field up to it.
    pub(super) fn solve_by_generalising(&mut self, claim: &Claim, systems: &[System]) -> Result<Option<Solution>> {
        if claim.measure == Measure::Outcome && self.has_sums() {
            return Ok(None);
        }
        let start = &self.reading.start;
        let is_swept = |track: &Track| start.ranges.iter().any(|(tracks, _)| tracks.contains(track));
        let (sizes, fields): (Vec<_>, Vec<_>) = self.reading.layout.integer_tracks().into_iter().partition(is_swept);
        let most = self.turns.effort.transitions;
        for (&size, &field) in sizes.iter().flat_map(|size| fields.iter().map(move |field| (size, field))) {
            let rest = self.turns.take(systems, most, |compiler| {
                let least = compiler.automaton(&start.formula())?.least(field).unwrap_or_default();
                let [size, field] = [size, field].map(Linear::variable);
                for rest in [field.clone(), size.clone() - field + Linear::number(least)] {
                    if !compiler.is_satisfiable(&(start.formula() & !Formula::equal(rest.clone(), size.clone())))? {
                        return Ok(Some(rest));
                    }
                }
                Ok(None)
            })?;
            let Some(rest) = rest else { continue };
            for &system in systems {
                let claimed = match self.turns.take(&[system], most / 8, |compiler| compiler.automaton(&claim.formula))
                {
                    Err(error) if is_outgrown(&error) => continue,
                    claimed => claimed?,
                };
                let number = |track| if track == size { rest.clone() } else { Linear::variable(track) };
                if let Some(solution) =
                    self.try_candidate(&Formula::accepts(&claimed, number), claim.measure, &[system])?
                {
                    return Ok(Some(solution));
                }
            }
        }
        Ok(None)
    }

    /// `context` has what the solution must be compared with.
    pub(super) fn solve_from_tables(&mut self, measure: Measure, context: &Formula) -> Result<Option<Solution>> {
        let measure = if self.has_sums() { Measure::Grundy } else { measure };
        if let Measure::PowerOfGrundy(_) = measure {
            return Ok(None);
        }
        let needed = self.numeration_for(context)?;
        let plain_systems = needed.unwrap_or(Numeration::BINARY).systems();
        let most = self.turns.effort.transitions;
        let domain = self.turns.take(&plain_systems, most, |compiler| compiler.automaton(&self.ground.domain))?;
        let mut tried = HashSet::new();
        let sieve = self.sieve(measure)?;
        let sides = if sieve.is_some() { self.sides_of_sieves() } else { self.sides(measure) };
        for (at, &side) in sides.iter().enumerate() {
            let points = match &sieve {
                Some(sieve) => sieve.lost(side.ilog2() as usize, 1 << (self.turns.effort.table_bits - 3))?,
                None => self.tables.accepted(&domain, side, measure == Measure::Outcome)?,
            };
            let Some(points) = points else { break };
            let mut candidates =
                Vec::from_iter(self.periodic(&points, side, measure)?.map(|it| (it, plain_systems.to_vec())));
            let mut tracks: Vec<_> = (0..self.reading.layout.width as Track).collect();
            tracks.extend((measure == Measure::Grundy).then_some(VALUE));
            let mut learned = Vec::new();
            for system in
                needed.map_or_else(|| self.numerations(), |it| vec![it]).into_iter().flat_map(Numeration::systems)
            {
                watch::check()?;
                // A wrong automaton is costly to refute, so it must foretell a digit, while there is a larger table to come.
                let mut table = learning::learn(system, &tracks, &points, side as u64, 1)?;
                if table.is_none() && at + 1 == sides.len() {
                    table = learning::learn(system, &tracks, &points, side as u64, 0)?;
                }
                learned.extend(table.and_then(|table| table.admitted(&Budget::new(most)).ok()));
            }
            learned.sort_by_key(|automaton| automaton.table().next.len());
            let with_system = |automaton: hissho_automata::Automaton| {
                let system: System = automaton.table().system;
                (Formula::of(&Arc::new(automaton)), vec![system])
            };
            candidates.extend(learned.into_iter().map(with_system));
            for (candidate, systems) in candidates.into_iter().filter(|it| tried.insert(it.0.clone())).take(MOST_TRIED)
            {
                if let Some(solution) = self.try_candidate(&candidate, measure, &systems)? {
                    return Ok(Some(solution));
                }
            }
        }
        Ok(None)
    }

    fn sieve(&mut self, measure: Measure) -> Result<Option<Sieve>> {
        let layout = &self.reading.layout;
        let is_binary = self.numeration_for(&true.into())?.is_none_or(|it| it == Numeration::BINARY);
        if measure != Measure::Outcome || !is_binary || layout.integer_tracks().len() < layout.width {
            return Ok(None);
        }
        let system = System { numeration: Numeration::BINARY, order: Order::HighestFirst };
        match self.turns.take(&[system], 0, |it| Sieve::new(&self.reading.game, &self.ground.domain, it)) {
            Err(error) if is_outgrown(&error) => Ok(None),
            sieve => sieve,
        }
    }

    fn sides_of_sieves(&self) -> Vec<usize> {
        let most_digits = (self.turns.effort.table_bits as usize - 4) / self.reading.layout.width.max(2);
        (most_digits.clamp(1, 5)..=most_digits).map(|digits| 1 << digits).collect()
    }

    /// Of the tables, which are cubes. A position has about as many moves as a side, if any move has a range.
    fn sides(&self, measure: Measure) -> Vec<usize> {
        let dimensions = self.reading.layout.integer_tracks().len().max(1) as f64;
        let most_points = if measure == Measure::Outcome && dimensions > 1.0 { MOST_POINTS } else { MOST_DENSE_POINTS };
        let side = |bits: u32| {
            let by_moves = (f64::from(bits) / (dimensions + 1.0)).exp2();
            (by_moves.min(most_points.powf(1.0 / dimensions)) + 1e-6) as usize
        };
        let rounded = |side: usize| if dimensions > 2.0 { 1 << side.max(2).ilog2() } else { side };
        let mut sides: Vec<_> = (FIRST_TABLE_BITS..=self.turns.effort.table_bits.min(LAST_TABLE_BITS))
            .step_by(4)
            .map(side)
            .map(rounded)
            .collect();
        sides.dedup();
        sides
    }

    /// A game that multiplies or divides tends to suit a base that is made of its factors.
    fn numerations(&self) -> Vec<Numeration> {
        let mut factors = Vec::new();
        ground::all_of(self.reading).visit(&mut |sum| {
            factors.extend(sum.terms().filter_map(|(_, factor)| u8::try_from(factor.magnitude()).ok()));
            sum.visit(&mut |term| {
                if let hissho_automata::Term::Quotient(_, by) = term {
                    factors.extend(u8::try_from(by));
                }
            });
        });
        factors.retain(|&factor| factor > 1);
        let ends = [factors.iter().min(), factors.iter().max()].map(|it| it.copied().unwrap_or(2));
        let mut bases = vec![2, 3, ends[0], ends[1], ends[0].saturating_mul(ends[1]), ends[1].saturating_add(1)];
        bases.sort_unstable();
        bases.dedup();
        bases.into_iter().map(Numeration::Base).chain((1..=4).map(Numeration::Ostrowski)).collect()
    }

    /// Where there is one integer, and the values of each mode repeat along it.
    fn periodic(&self, points: &[Vec<u64>], side: usize, measure: Measure) -> Result<Option<Formula>> {
        let layout = &self.reading.layout;
        let [track] = layout.integer_tracks()[..] else { return Ok(None) };
        let mut cases = Vec::new();
        for mode in &layout.modes {
            let mut values = vec![0; side];
            for point in
                points.iter().filter(|point| mode.iter().all(|&(track, number)| point[track as usize] == number as u64))
            {
                values[point[track as usize] as usize] = point.get(layout.width).map_or(1, |&value| value as i64);
            }
            let period = period::least(&values, measure == Measure::Grundy, |_, _| false)?;
            let Some(period) = period.filter(|it| it.start + it.length <= LONGEST_PERIOD) else { return Ok(None) };
            let heap = Linear::variable(track);
            let mut places = BTreeMap::<_, Vec<Formula>>::new();
            for (at, &value) in values[..period.start + period.length].iter().enumerate() {
                let beyond = heap.clone() - at as i64;
                let recurs = Formula::at_most(Linear::default(), beyond.clone())
                    & Formula::is_multiple(beyond, period.length.into());
                // The value times the length, less what the saltus gives.
                let (saltus, place) =
                    if at < period.start { (0, Formula::holds(track, at)) } else { (period.saltus, recurs) };
                places.entry((saltus, value * period.length as i64 - saltus * at as i64)).or_default().push(place);
            }
            let case = |((saltus, rest), places): ((i64, i64), _)| match measure {
                Measure::Outcome => Formula::any(places) & (rest != 0).into(),
                _ => {
                    let multiple = Linear::variable(VALUE) * &period.length.into();
                    Formula::any(places) & Formula::equal(multiple, heap.clone() * &saltus.into() + rest)
                }
            };
            let is_in_mode = Formula::all(mode.iter().map(|&(track, number)| Formula::holds(track, number)));
            cases.push(is_in_mode & Formula::any(places.into_iter().map(case)));
        }
        Ok(Some(Formula::any(cases)))
    }
}
