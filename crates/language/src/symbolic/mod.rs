//! Reads the rules of a game on one heap for all large heaps at once, to see whether a theorem of periods applies.
//!
//! The rules run on linear forms in two unknowns, which may be anything from a margin up. A comparison of such forms is
//! either the same for all of them, or it asks for a larger margin, or the analysis gives up. One argument of a move may
//! range over the whole heap. It is then taken in five stretches that leave no gap: near either end and near the middle
//! value by value, and the two between as an unknown.

mod evaluator;
mod forms;

use std::collections::{BTreeMap, BTreeSet};

use hissho_base::{Result, watch};
use hissho_theory::heaps::{HeapRules, Take};

use crate::interp::{Host, Machine, Played};
use crate::value::{Part, State, Value};
use evaluator::Evaluator;
use forms::{Flow, Linear, Stop};

/// Expressions that one analysis may evaluate.
const STEPS: u64 = 3_000_000;
/// The rules may be regular further down than the analysis shows. Each heap is tried, within so many moves in all.
const MOVES_TRIED: usize = 100_000;

/// The moves of the player whose turn it is in `part`, as its field `field` grows. `None` where it cannot tell.
pub fn heap_rules(host: &dyn Host, part: &Part, field: usize) -> Result<Option<HeapRules>> {
    let game = host.world().game(&part.variant);
    let is_plain = game.features.scores.is_none() && !game.features.is_puzzle;
    if !is_plain || game.moves.iter().any(|rule| rule.is_fallback) || game.fields.iter().any(|it| it.reads_state) {
        return Ok(None);
    }
    let mut analysis = Analysis { host, part, field, margin: 1, least_half: 1, steps: STEPS };
    for read in [Analysis::at_once, Analysis::by_parity] {
        loop {
            match read(&mut analysis) {
                Ok(rules) => return Ok(Some(analysis.lowered(rules))),
                Err(Stop::Margin(larger)) => analysis.margin = larger.max(analysis.margin + 1),
                Err(_) => break,
            }
        }
    }
    watch::check().map(|()| None)
}

struct Analysis<'a> {
    host: &'a dyn Host,
    part: &'a Part,
    field: usize,
    margin: i64,
    /// The margin for half the heap, where that is the only unknown. It may grow without making more cases.
    least_half: i64,
    steps: u64,
}

/// The breaks that take one count, by their smaller piece. Half the heap is `m`.
#[derive(Default)]
struct Breaks {
    /// From the first number, as far as `m` plus the second.
    stretch: Option<(i64, i64)>,
    /// Each less `m`.
    middle: BTreeSet<i64>,
}

impl Analysis<'_> {
    /// Each option as the heaps that it leaves.
    fn options(&mut self, heap: Linear, wide: Option<Linear>, margin: i64) -> Flow<Vec<Vec<Linear>>> {
        let mut evaluator = Evaluator::new(self.host, self.part, self.field, heap, wide, margin, self.steps);
        let options = evaluator.options();
        self.steps = evaluator.steps;
        options
    }

    fn near_options(&mut self, heap: Linear, wide: Linear) -> Flow<Vec<Vec<Linear>>> {
        loop {
            match self.options(heap, Some(wide), self.least_half) {
                Err(Stop::Margin(larger)) => self.least_half = larger.max(self.least_half + 1),
                options => return options,
            }
        }
    }

    /// For rules with no wide argument and no halving.
    fn at_once(&mut self) -> Flow<HeapRules> {
        let heap = Linear::new(1, 0, 0);
        let takes = self
            .options(heap, None, self.margin)?
            .iter()
            .map(|heaps| as_take(heaps, heap).ok_or(Stop::Unsupported))
            .collect::<Flow<_>>()?;
        Ok(HeapRules { from: self.margin, takes, breaks: BTreeMap::new() })
    }

    fn by_parity(&mut self) -> Flow<HeapRules> {
        let even = self.with_parity(0)?;
        let odd = self.with_parity(1)?;
        let is_same = (&even.takes, &even.breaks) == (&odd.takes, &odd.breaks);
        if is_same { Ok(HeapRules { from: even.from.max(odd.from), ..even }) } else { Err(Stop::Unsupported) }
    }

    /// For the heaps `2 * m + parity`.
    fn with_parity(&mut self, parity: i64) -> Flow<HeapRules> {
        let margin = self.margin;
        let form = Linear::new;
        let mut rules = HeapRules::default();
        let mut breaks = BTreeMap::<i64, Breaks>::new();
        // In these, `m` is the first unknown.
        let near = (-margin..margin).flat_map(|by| [form(0, 0, by), form(1, 0, by), form(2, 0, parity - by)]);
        // In these, the first is the distance from the nearer end, and the second that from `m`.
        let between = [
            (form(2, 2, parity), form(1, 0, 0), Some(-margin)),
            (form(2, 2, -parity), form(1, 2, -parity), Some(parity - margin)),
        ];
        for (heap, wide, reach) in between.into_iter().chain(near.map(|wide| (form(2, 0, parity), wide, None))) {
            let options =
                if reach.is_some() { self.options(heap, Some(wide), margin) } else { self.near_options(heap, wide) };
            for heaps in options? {
                if let Some(take) = as_take(&heaps, heap) {
                    rules.takes.insert(take);
                    continue;
                }
                let &[a, b] = &heaps[..] else { return Err(Stop::Unsupported) };
                let taken = heap.minus(a)?.minus(b)?.constant().filter(|&taken| taken >= 0).ok_or(Stop::Unsupported)?;
                let smaller = if a.minus(b)?.sign(margin)?.is_le() { a } else { b };
                let offset = smaller.minus(form(1, 0, 0))?.constant().ok_or(Stop::Unsupported)?;
                let found = breaks.entry(taken).or_default();
                match reach.map(|reach| (margin + offset, reach + offset)) {
                    None => _ = found.middle.insert(offset),
                    Some(stretch) => found.stretch = Some(found.stretch.map_or(stretch, |other| other.min(stretch))),
                }
            }
        }
        let widest =
            rules.takes.iter().map(|take| take.count.unwrap_or(0) + take.beside.iter().map(|it| it.abs()).sum::<i64>());
        rules.from = 2 * widest.fold(self.least_half.max(2 * margin), i64::max) + 2;
        for (taken, Breaks { stretch, middle }) in breaks {
            let (mut least, reach) = stretch.filter(|stretch| stretch.0 > 0).ok_or(Stop::Unsupported)?;
            if !(reach + 1..=(parity - taken).div_euclid(2)).all(|offset| middle.contains(&offset)) {
                return Err(Stop::Unsupported);
            }
            rules.from = rules.from.max(2 * (least - middle.first().map_or(reach, |&first| first.min(reach))) + 2);
            let with_piece = |piece: i64| Take { count: Some(taken + piece), beside: vec![piece] };
            while least > 1 && rules.takes.contains(&with_piece(least - 1)) {
                least -= 1;
            }
            rules
                .takes
                .retain(|take| !matches!(take.beside[..], [piece] if piece >= least && *take == with_piece(piece)));
            rules.breaks.insert(taken, least);
        }
        Ok(rules)
    }

    /// Lowers `from` for as long as the interpreter's moves are the regular ones.
    fn lowered(&self, mut rules: HeapRules) -> HeapRules {
        let mut tried = 0;
        while rules.from > 0 && tried < MOVES_TRIED {
            let mut part = self.part.clone();
            let expected = rules.options(rules.from - 1);
            part.state.fields[self.field] = Value::Int(rules.from - 1);
            let others = part.state.fields.clone();
            let mut machine = Machine::at(self.host, part).with_steps(STEPS);
            let moves = (machine.ending() == Ok(None)).then(|| machine.legal_moves(usize::MAX).ok()).flatten();
            let heap_of = |mut state: State| {
                let heap = std::mem::replace(&mut state.fields[self.field], others[self.field].clone());
                heap.to_int().filter(|_| state.fields == others)
            };
            let heaps_of = |played: Played| {
                let mut heaps = played.to.into_states().into_iter().map(heap_of).collect::<Option<Vec<_>>>()?;
                heaps.sort_unstable();
                (!played.again).then_some(heaps)
            };
            tried += expected.len() + 1;
            if moves.and_then(|moves| moves.into_iter().map(heaps_of).collect()) != Some(expected) {
                break;
            }
            rules.from -= 1;
        }
        rules
    }
}

fn as_take(heaps: &[Linear], whole: Linear) -> Option<Take> {
    let mut beside: Vec<_> = heaps.iter().filter_map(|heap| heap.constant()).collect();
    beside.sort_unstable();
    let count = match heaps.iter().filter(|heap| heap.constant().is_none()).collect::<Vec<_>>()[..] {
        [] => None,
        [&rest] => Some(whole.minus(rest).ok()?.constant().filter(|&count| count > 0)?),
        _ => return None,
    };
    Some(Take { count, beside })
}
