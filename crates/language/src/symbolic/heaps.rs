//! Whether a game on one heap has the same moves at every large size, so that a theorem of periods applies.
//!
//! The moves of one large heap suggest the rules of all, and automata then find the heaps whose moves are otherwise.

use std::collections::{BTreeMap, BTreeSet};

use hissho_automata::{Budget, Compiler, Formula, Linear, Numeration, Order, System, Track, is_outgrown};
use hissho_base::{Result, watch};
use hissho_theory::heaps::{HeapRules, Take};
use num_traits::{Signed, ToPrimitive};

use super::evaluator::Evaluator;
use super::values::{Flow, Symbolic, unreadable};
use crate::check::tree::Move;
use crate::interp::{Host, Machine};
use crate::value::{Part, State, Value};

const HEAP: Track = 0;
const TRANSITIONS: u64 = 30_000_000;
const STEPS: u64 = 3_000_000;
/// Larger numbers could overflow in the theorems' bounds.
const LARGEST: i64 = 1 << 40;
const MOST_HEAPS: usize = 6;

/// For each number of heaps, that a move leaves those on the tracks from 1, in ascending order.
type Options = BTreeMap<usize, Vec<Formula>>;

/// The moves of the player whose turn it is in `part`, as its field `field` grows. `None` where it cannot tell.
pub fn heap_rules(host: &dyn Host, part: &Part, field: usize) -> Result<Option<HeapRules>> {
    let game = host.world().game(&part.variant);
    let is_plain = game.features.scores.is_none() && !game.features.is_puzzle;
    if !is_plain || game.moves.iter().any(|rule| rule.is_fallback) || game.fields.iter().any(|it| it.reads_state) {
        return Ok(None);
    }
    match regular_rules(host, part, field) {
        Err(error) if is_outgrown(&error) => Ok(None),
        rules => watch::check().and(rules),
    }
}

fn regular_rules(host: &dyn Host, part: &Part, field: usize) -> Result<Option<HeapRules>> {
    let mut evaluator = Evaluator::new(host).at(part);
    evaluator.fields[field] = Linear::variable(HEAP).into();
    let endings = evaluator.runs(Evaluator::ending)?;
    let mut oddities: Vec<_> = endings.iter().filter(|run| run.result != Ok(None)).map(|run| run.is_taken()).collect();
    let mut options = Options::new();
    for rule in &evaluator.game().moves {
        for run in evaluator.runs(|this| heaps_left(this, rule, &part.state, field))? {
            match &run.result {
                Ok(heaps) => options.entry(heaps.len()).or_default().push(run.is_taken_with(leaving(heaps))),
                Err(_) => oddities.push(run.is_taken()),
            }
        }
    }
    let all = Formula::any(options.values().flatten().chain(&oddities).cloned());
    let mut largest = 0;
    all.visit(&mut |linear| largest = linear.constant.abs().to_i64().unwrap_or(LARGEST).clamp(largest, LARGEST));
    let sample = 8 * largest + 64;
    let numerations = all.numerations();
    let rules = options_at(host, part, field, sample).and_then(|options| suggested(options, sample));
    let Some(mut rules) = rules.filter(|_| largest < LARGEST && numerations.len() <= 1) else { return Ok(None) };

    let mut regular = regular_options(&rules);
    for count in 0..=MOST_HEAPS {
        let [real, regular] =
            [&mut options, &mut regular].map(|it| Formula::any(it.remove(&count).unwrap_or_default()));
        oddities.push(Formula::exists(&Vec::from_iter(1..=count as Track), vec![real.differs_from(&regular)]));
    }
    let numeration = numerations.first().copied().unwrap_or(Numeration::BINARY);
    let mut compiler = Compiler::new(System { numeration, order: Order::LowestFirst }, Budget::new(TRANSITIONS));
    let is_odd = Formula::any(oddities);
    let below_sample = Linear::number(sample) - Linear::variable(HEAP);
    if compiler.is_satisfiable(&(is_odd.clone() & Formula::at_most(below_sample.clone(), Linear::default())))? {
        return Ok(None);
    }
    let gap = compiler.automaton(&(is_odd & Formula::equal(below_sample, Linear::variable(1))))?.least(1);
    let most_taken = rules.takes.iter().filter_map(|take| take.count).max().unwrap_or(0);
    rules.from = gap.and_then(|gap| gap.to_i64()).map_or(0, |gap| sample - gap + 1).max(most_taken);
    Ok(Some(rules))
}

fn leaving(heaps: &[Linear]) -> impl Iterator<Item = Formula> {
    (1..).zip(heaps).map(|(track, heap)| Formula::equal(Linear::variable(track), heap.clone()))
}

/// In ascending order. Any other change is a fault.
fn heaps_left(evaluator: &mut Evaluator, rule: &Move, before: &State, field: usize) -> Flow<Vec<Linear>> {
    let mut heaps = Vec::new();
    for mut fields in evaluator.play(rule)? {
        let heap = std::mem::replace(&mut fields[field], Symbolic::Known(before.fields[field].clone()));
        let heap = evaluator.integer(&heap)?;
        if Symbolic::all_known(&fields).as_deref() != Some(&before.fields[..]) || evaluator.path.is_negative(&heap)? {
            return Err(unreadable("a move that leaves no plain heap"));
        }
        heaps.push(heap.into());
    }
    if evaluator.again || heaps.len() > MOST_HEAPS {
        return Err(unreadable("such a move"));
    }
    Ok(evaluator.sorted(heaps)?.iter().filter_map(Symbolic::as_linear).collect())
}

fn options_at(host: &dyn Host, part: &Part, field: usize, heap: i64) -> Option<BTreeSet<Vec<i64>>> {
    let mut part = part.clone();
    part.state.fields[field] = Value::Int(heap);
    let moves = Machine::at(host, part).with_steps(STEPS).legal_moves(usize::MAX).ok()?;
    let heaps_of = |states: &[State]| {
        let mut heaps = states.iter().map(|state| state.fields[field].to_int()).collect::<Option<Vec<_>>>()?;
        heaps.sort_unstable();
        (heaps.len() <= MOST_HEAPS && heaps.iter().all(|heap| (0..16 * LARGEST).contains(heap))).then_some(heaps)
    };
    moves.iter().map(|played| heaps_of(played.to.states())).collect()
}

/// The rules that give a large heap just these options.
fn suggested(mut options: BTreeSet<Vec<i64>>, heap: i64) -> Option<HeapRules> {
    let mut rules = HeapRules::default();
    let is_even_break = |heaps: &&Vec<i64>| matches!(heaps[..], [a, b] if b - a <= 1 && a > heap / 4);
    for even in Vec::from_iter(options.iter().filter(is_even_break).cloned()) {
        let total = even[0] + even[1];
        let least = (1..=even[0]).rev().take_while(|&piece| options.remove(&vec![piece, total - piece])).last()?;
        rules.breaks.insert(Some(heap - total).filter(|&taken| taken >= 0)?, least);
    }
    for mut beside in options {
        let count = beside.pop_if(|last| *last > heap / 2).map(|rest| heap - rest);
        if count.is_some_and(|count| !(1..=heap / 4).contains(&count)) || beside.iter().any(|&it| it > heap / 4) {
            return None;
        }
        rules.takes.insert(Take { count, beside });
    }
    Some(rules)
}

fn regular_options(rules: &HeapRules) -> Options {
    let mut options = Options::new();
    let heap = || Linear::variable(HEAP);
    for take in &rules.takes {
        for place in 0..=take.count.map_or(0, |_| take.beside.len()) {
            let mut heaps: Vec<_> = take.beside.iter().copied().map(Linear::number).collect();
            heaps.splice(place..place, take.count.map(|count| heap() - count));
            let ascend = heaps.windows(2).map(|pair| Formula::at_most(pair[0].clone(), pair[1].clone()));
            options.entry(heaps.len()).or_default().push(Formula::all(leaving(&heaps).chain(ascend)));
        }
    }
    for (&taken, &least) in &rules.breaks {
        let [smaller, larger] = [1, 2].map(Linear::variable);
        let adds_up = Formula::equal(smaller.clone() + larger.clone() + taken, heap());
        let ascend = Formula::at_most(Linear::number(least), smaller.clone()) & Formula::at_most(smaller, larger);
        options.entry(2).or_default().push(adds_up & ascend);
    }
    options
}

/// The text of a claim about one name, with its values from `first` on. From `start` they repeat, and gain the saltus.
pub fn periodic_claim(name: &str, first: i64, start: i64, values: &[Value], saltus: i64) -> String {
    let (early, repeated) = values.split_at((start - first) as usize);
    let list = |values: &[Value]| values.iter().map(Value::to_string).collect::<Vec<_>>().join(", ");
    let from = |first: i64| if first == 0 { name.to_owned() } else { format!("({name} - {first})") };
    let length = repeated.len();
    let rise = if saltus == 0 { String::new() } else { format!(" + {saltus} * ({} // {length})", from(start)) };
    let usual = format!("[{}][{} % {length} + 1]{rise}", list(repeated), from(start));
    match early {
        [] => format!("fn({name}) = {usual}"),
        _ => {
            format!("fn({name}) = if {name} < {start} {{ [{}][{} + 1] }} else {{ {usual} }}", list(early), from(first))
        }
    }
}
