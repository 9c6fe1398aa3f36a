//! Deterministic automata on tuples of natural numbers, and the operations of logic on them.
//!
//! Every automaton that leaves this file accepts only digits that its numeration allows, and does not mind further zeros
//! above the highest digit. So it stands for a set of tuples.

use std::cell::Cell;
use std::hash::Hash;

use hissho_base::{Cause, Diagnostic, Result, bail, memory, watch};
use indexmap::IndexSet;
use num_bigint::BigInt;
use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use crate::{Numeration, Order, System, Track};

const MOST_LETTERS: usize = 1 << 17;

/// The start is state 0. A letter holds a digit of each track, that of the first track lowest.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Table {
    pub system: System,
    /// Ascending.
    pub tracks: Vec<Track>,
    pub is_accepting: Vec<bool>,
    /// For each state, for each letter.
    pub next: Vec<u32>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Automaton(pub(crate) Table);

/// How many more transitions may be made.
pub struct Budget(Cell<u64>);

type States = SmallVec<[u32; 6]>;

impl Budget {
    pub fn new(transitions: u64) -> Budget {
        Budget(Cell::new(transitions))
    }

    pub(crate) fn spend(&self, transitions: usize) -> Result<()> {
        self.0.set(self.0.get().checked_sub(transitions as u64).ok_or_else(outgrown)?);
        watch::check()
    }
}

pub(crate) fn outgrown() -> Diagnostic {
    Diagnostic::limit("the automata outgrow their budget").because(Cause::NodeBudget)
}

pub fn is_outgrown(error: &Diagnostic) -> bool {
    error.cause == Cause::NodeBudget
}

/// Gives up while there is still room to go on without the automaton.
pub(crate) fn ensure_room(words: usize) -> Result<()> {
    if words.saturating_mul(4 * size_of::<u32>()) > memory::available() { Err(outgrown()) } else { Ok(()) }
}

pub(crate) fn count_letters(system: System, tracks: usize) -> Result<usize> {
    let letters = system.numeration.radix().checked_pow(tracks as u32);
    letters.filter(|&letters| letters <= MOST_LETTERS).ok_or_else(outgrown)
}

impl System {
    /// The digit of each track.
    pub fn spelt(self, letter: usize, tracks: usize) -> impl Iterator<Item = usize> {
        let radix = self.numeration.radix();
        std::iter::successors(Some(letter), move |rest| Some(rest / radix)).map(move |rest| rest % radix).take(tracks)
    }

    /// For each letter on `tracks`, the letter that its digits on `chosen` make.
    fn restrictions(self, tracks: &[Track], chosen: &[Track]) -> Result<Vec<usize>> {
        let radix = self.numeration.radix();
        count_letters(self, tracks.len())?;
        let mut letters = vec![0];
        for track in tracks {
            let places = (0..).zip(chosen).filter(|(_, it)| *it == track);
            let weight: usize = places.map(|(at, _)| radix.pow(at)).sum();
            letters = (0..radix).flat_map(|digit| letters.iter().map(move |low| low + digit * weight)).collect();
        }
        Ok(letters)
    }
}

/// The minimal automaton of the states that `step` reaches.
pub(crate) fn explore<S: Hash + Eq + Clone>(
    system: System,
    tracks: Vec<Track>,
    budget: &Budget,
    start: S,
    mut step: impl FnMut(&S, usize) -> S,
    is_accepting: impl Fn(&S) -> bool,
    weight: impl Fn(&S) -> usize,
) -> Result<Automaton> {
    let letters = count_letters(system, tracks.len())?;
    let mut states = IndexSet::<S, foldhash::fast::RandomState>::from_iter([start]);
    let mut next = Vec::new();
    let mut words = 0;
    while let Some(state) = states.get_index(next.len() / letters).cloned() {
        budget.spend(letters * weight(&state))?;
        words += letters + 2 * weight(&state) + 16;
        ensure_room(words + 2 * size_of::<S>() * states.len())?;
        next.extend((0..letters).map(|letter| states.insert_full(step(&state, letter)).0 as u32));
    }
    Table { system, tracks, is_accepting: states.iter().map(is_accepting).collect(), next }.minimal(budget)
}

impl Table {
    pub fn states(&self) -> usize {
        self.is_accepting.len()
    }

    pub fn letters(&self) -> usize {
        self.next.len() / self.states()
    }

    pub fn row(&self, state: usize) -> &[u32] {
        let letters = self.letters();
        &self.next[state * letters..][..letters]
    }

    /// In a minimal automaton, the state from which nothing is accepted.
    pub fn dead_state(&self) -> Option<u32> {
        let is_dead = |&state: &u32| {
            !self.is_accepting[state as usize] && self.row(state as usize).iter().all(|&next| next == state)
        };
        (0..self.states() as u32).find(is_dead)
    }

    /// Takes a table from elsewhere, unless it stands for no set of tuples.
    pub fn admitted(self, budget: &Budget) -> Result<Automaton> {
        let is_well_formed = self.system.numeration.radix() >= 2
            && self.states() > 0
            && self.tracks.is_sorted_by(|a, b| a < b)
            && self.states().checked_mul(count_letters(self.system, self.tracks.len())?) == Some(self.next.len())
            && self.next.iter().all(|&state| (state as usize) < self.states());
        if !is_well_formed {
            bail!("the table of an automaton is malformed");
        }
        let tracks = self.tracks.clone();
        let automaton = Automaton(self).renamed(&tracks, budget)?.only_valid(budget)?;
        let table = automaton.table();
        let keeps_verdict =
            |state: usize| table.is_accepting[state] == table.is_accepting[table.row(state)[0] as usize];
        let ignores_zeros = match table.system.order {
            Order::HighestFirst => table.next[0] == 0,
            Order::LowestFirst => (0..table.states()).all(keeps_verdict),
        };
        if !ignores_zeros {
            bail!("an automaton depends on the zeros above a number");
        }
        Ok(automaton)
    }
}

impl Automaton {
    pub fn table(&self) -> &Table {
        &self.0
    }

    pub fn tracks(&self) -> &[Track] {
        &self.0.tracks
    }

    pub(crate) fn truth(system: System, truth: bool) -> Automaton {
        Automaton(Table { system, tracks: Vec::new(), is_accepting: vec![truth], next: vec![0] })
    }

    pub fn is_empty(&self) -> bool {
        !self.0.is_accepting.contains(&true)
    }

    /// `number` gives the natural number on each track.
    pub fn accepts(&self, number: impl Fn(Track) -> BigInt) -> bool {
        let System { numeration, order } = self.0.system;
        let rows: Vec<_> = self.tracks().iter().map(|&track| numeration.digits(&number(track))).collect();
        let letter =
            |at: usize| rows.iter().rfold(0, |high, row| high * numeration.radix() + row.get(at).unwrap_or(&0));
        let mut word: Vec<_> = (0..rows.iter().map(Vec::len).max().unwrap_or(0)).map(letter).collect();
        if order == Order::HighestFirst {
            word.reverse();
        }
        self.0.is_accepting[word.into_iter().fold(0, |state, letter| self.0.row(state)[letter] as usize)]
    }

    /// Its tracks, in order, get these names. They may repeat.
    pub(crate) fn renamed(&self, names: &[Track], budget: &Budget) -> Result<Automaton> {
        let table = &self.0;
        let tracks = merged(names, &[]);
        let own = table.system.restrictions(&tracks, names)?;
        let letters = table.letters();
        let step = |&state: &usize, letter: usize| table.next[state * letters + own[letter]] as usize;
        explore(table.system, tracks, budget, 0, step, |&state| table.is_accepting[state], |_| 1)
    }

    pub(crate) fn and(&self, other: &Automaton, budget: &Budget) -> Result<Automaton> {
        let [a, b] = [&self.0, &other.0];
        let dead = [a.dead_state(), b.dead_state()];
        let unless_dead = |pair: [u32; 2]| (Some(pair[0]) != dead[0] && Some(pair[1]) != dead[1]).then_some(pair);
        self.product(other, budget, unless_dead, |a, b| a && b)
    }

    pub(crate) fn or(&self, other: &Automaton, budget: &Budget) -> Result<Automaton> {
        self.product(other, budget, Some, |a, b| a || b)?.only_valid(budget)
    }

    pub(crate) fn not(&self, budget: &Budget) -> Result<Automaton> {
        let is_accepting = self.0.is_accepting.iter().map(|is| !is).collect();
        Automaton(Table { is_accepting, ..self.0.clone() }).only_valid(budget)
    }

    fn product(
        &self,
        other: &Automaton,
        budget: &Budget,
        kept: impl Fn([u32; 2]) -> Option<[u32; 2]>,
        verdict: fn(bool, bool) -> bool,
    ) -> Result<Automaton> {
        let [a, b] = [&self.0, &other.0];
        let tracks = merged(&a.tracks, &b.tracks);
        let of_a = a.system.restrictions(&tracks, &a.tracks)?;
        let of_b = a.system.restrictions(&tracks, &b.tracks)?;
        let widths = [a.letters(), b.letters()];
        let step = |pair: &Option<[u32; 2]>, letter: usize| {
            let [p, q] = pair.as_ref()?.map(|state| state as usize);
            kept([a.next[p * widths[0] + of_a[letter]], b.next[q * widths[1] + of_b[letter]]])
        };
        let is_accepting = |pair: &Option<[u32; 2]>| {
            pair.is_some_and(|[p, q]| verdict(a.is_accepting[p as usize], b.is_accepting[q as usize]))
        };
        explore(a.system, tracks, budget, Some([0, 0]), step, is_accepting, |_| 1)
    }

    /// Drops the words that are no numbers. The state has a bit for each track whose last digit rules some next one out.
    pub(crate) fn only_valid(self, budget: &Budget) -> Result<Automaton> {
        let system = self.0.system;
        let Numeration::Ostrowski(a) = system.numeration else { return Ok(self) };
        let count = self.tracks().len();
        let bits = |letter: usize, test: &dyn Fn(usize) -> bool| {
            system.spelt(letter, count).fold(0u32, |bits, digit| 2 * bits + u32::from(test(digit)))
        };
        let kinds = |letter| [bits(letter, &|digit| digit == a.into()), bits(letter, &|digit| digit > 0)];
        let kinds: Vec<_> = (0..self.0.letters()).map(kinds).collect();
        let is_downward = system.order == Order::HighestFirst;
        let step = |last: &Option<u32>, letter: usize| {
            let [greatest, positive] = kinds[letter];
            let [clashing, remembered] = if is_downward { [positive, greatest] } else { [greatest, positive] };
            (last.as_ref()? & clashing == 0).then_some(remembered)
        };
        let start = Some(if is_downward { 0 } else { u32::MAX });
        let may_end = |last: &Option<u32>| last.is_some_and(|bits| bits == 0 || !is_downward);
        self.and(&explore(system, self.tracks().to_vec(), budget, start, step, may_end, |_| 1)?, budget)
    }

    /// Whether some number on the track makes it accept. That number may be longer than all the others.
    pub(crate) fn exists(&self, track: Track, budget: &Budget) -> Result<Automaton> {
        let table = &self.0;
        let tracks: Vec<_> = table.tracks.iter().copied().filter(|&it| it != track).collect();
        let mut choices = vec![Vec::new(); count_letters(table.system, tracks.len())?];
        for (letter, rest) in table.system.restrictions(&table.tracks, &tracks)?.into_iter().enumerate() {
            choices[rest].push(letter);
        }
        let dead = table.dead_state();
        let letters = table.letters();
        let step = |states: &States, letter: usize| {
            let from = |&state: &u32| choices[letter].iter().map(move |it| table.next[state as usize * letters + it]);
            sorted(states.iter().flat_map(from).filter(|&state| Some(state) != dead).collect())
        };
        let mut start = States::from_elem(0, 1);
        let mut is_accepting = table.is_accepting.clone();
        if table.system.order == Order::HighestFirst {
            while let grown = sorted(start.iter().copied().chain(step(&start, 0)).collect())
                && grown != start
            {
                start = grown;
            }
        } else {
            let mut has_grown = true;
            while std::mem::take(&mut has_grown) {
                budget.spend(table.states())?;
                for state in (0..table.states()).rev() {
                    if !is_accepting[state] && choices[0].iter().any(|&it| is_accepting[table.row(state)[it] as usize])
                    {
                        is_accepting[state] = true;
                        has_grown = true;
                    }
                }
            }
        }
        let accepts = |states: &States| states.iter().any(|&state| is_accepting[state as usize]);
        explore(table.system, tracks, budget, start, step, accepts, |states| 1 + states.len())
    }

    /// The same set, read in that order.
    pub(crate) fn in_order(&self, order: Order, budget: &Budget) -> Result<Automaton> {
        let table = &self.0;
        if order == table.system.order {
            return Ok(self.clone());
        }
        let letters = table.letters();
        // Reading backward, the state says from which of the old states the letters so far are accepted.
        let step = |accepts_from: &Vec<bool>, letter: usize| {
            (0..table.states()).map(|state| accepts_from[table.next[state * letters + letter] as usize]).collect()
        };
        let system = System { order, ..table.system };
        let start = table.is_accepting.clone();
        explore(system, table.tracks.clone(), budget, start, step, |it| it[0], |it| 1 + it.len() / 4)
    }
}

fn sorted(mut states: States) -> States {
    states.sort_unstable();
    states.dedup();
    states
}

pub(crate) fn merged(a: &[Track], b: &[Track]) -> Vec<Track> {
    sorted(a.iter().chain(b).copied().collect()).into_vec()
}
