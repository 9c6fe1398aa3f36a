//! Looks for a list that a sort fails on: among all short ones with every sequence of draws, or among random ones.

use hissho_base::{Diagnostic, Result, Severity, bail, limits, memory, watch};

use super::{Draws, Ending, Observer, Sort, too_many_runs};
use crate::value::Value;

/// How often a sort that draws is run on a shorter list, before that counts as sorted.
const TRIES_WHILE_SHRINKING: usize = 20;

pub struct Counterexample {
    pub list: Value,
    /// A note.
    pub why: Diagnostic,
}

/// One run, on a list of these numbers.
fn failure(sort: &Sort, observer: &mut Observer, numbers: &[usize]) -> Result<Option<Counterexample>> {
    let mut sorted = numbers.to_vec();
    sorted.sort_unstable();
    // Nothing is counted, so the items need no marks.
    let ending = sort.run(observer, numbers.iter().map(|&number| number.into()).collect())?;
    let list = || Value::list(numbers.iter().copied());
    let note = |what: &str| Diagnostic::new(Severity::Note, format!("on {}, `{}` {what}", list().brief(), sort.name()));
    let citing = |what, error: Diagnostic| error.span.into_iter().fold(note(what).note(&error.message), Diagnostic::at);
    let why = match ending {
        Ending::Returned { items, .. } if items == Value::list(sorted.iter().copied()) => return Ok(None),
        Ending::Returned { items, result } => {
            let verb = if items == result { "returns" } else { "leaves" };
            note(&format!("{verb} {}, which {}", items.brief(), flaw(&items, &sorted)))
        }
        Ending::Endless(reason) => citing("does not halt", reason),
        Ending::Failed(error) => citing("ends with an error", error),
    };
    Ok(Some(Counterexample { list: list(), why }))
}

fn flaw(result: &Value, sorted: &[usize]) -> String {
    let (Value::List(_), Ok(mut items)) = (result, result.to_vec()) else { return "is no list".to_owned() };
    for &number in sorted {
        match items.iter().position(|item| *item == number.into()) {
            Some(at) => drop(items.swap_remove(at)),
            None => return format!("has lost a {number}"),
        }
    }
    items.first().map_or("is not in order".to_owned(), |extra| format!("has a {} too many", extra.brief()))
}

/// A wrong call is the caller's mistake, and would otherwise pass for a failure on the empty list.
fn check_call(sort: &Sort) -> Result<()> {
    sort.host.world().program.functions[sort.id].signature.bind([(None, ())]).map(drop)
}

pub fn counterexample(sort: &Sort, longest: usize) -> Result<Option<Counterexample>> {
    let mut observer = sort.observer(Draws::every());
    let mut runs = 0u64;
    check_call(sort)?;
    for length in 0..=longest {
        let refusal = || {
            let hint = format!("it sorts every list of fewer than {length} items; `samples = 1000` tries longer ones");
            too_many_runs(format!("trying `{}` on lists of {length} items", sort.name())).hint(hint)
        };
        if (length as u64).saturating_pow(length as u32).saturating_add(runs) > limits::SORT_RUNS {
            return Err(refusal());
        }
        let mut numbers = vec![1; length];
        loop {
            loop {
                runs += 1;
                if let Some(found) = failure(sort, &mut observer, &numbers)? {
                    return Ok(Some(found));
                } else if observer.draws.odds().is_none() {
                    return Err(endless_draws(sort, &Value::list(numbers)));
                } else if runs > limits::SORT_RUNS {
                    return Err(refusal());
                } else if !observer.draws.advance() {
                    break;
                }
            }
            let Some(at) = numbers.iter().rposition(|&number| number < length) else { break };
            numbers[at] += 1;
            numbers[at + 1..].fill(1);
        }
    }
    Ok(None)
}

fn endless_draws(sort: &Sort, input: &Value) -> Diagnostic {
    too_many_runs(format!("following every draw of `{}` on {}", sort.name(), input.brief()))
        .hint("it may go on drawing for any length of time, so no finite number of runs covers it")
}

pub fn sampled_counterexample(sort: &Sort, longest: usize, samples: usize) -> Result<Option<Counterexample>> {
    if samples == 0 {
        bail!("`samples` must be at least 1");
    }
    check_call(sort)?;
    memory::ensure(longest, 8 * size_of::<Value>())?;
    let mut observer = sort.observer(Draws::Chance);
    let mut chance = fastrand::Rng::with_seed(sort.host.draw());
    for _ in 0..samples {
        watch::check()?;
        let length = if chance.bool() { longest } else { chance.usize(..=longest) };
        let mut numbers: Vec<_> = (1..=length).collect();
        if chance.bool() {
            chance.shuffle(&mut numbers);
        } else {
            let largest = chance.usize(1..=length.max(1));
            numbers.fill_with(|| chance.usize(1..=largest));
        }
        if let Some(found) = failure(sort, &mut observer, &numbers)? {
            return shrunk(sort, &mut observer, numbers, found).map(Some);
        }
    }
    Ok(None)
}

/// Takes the first simpler list that fails too, for as long as there is one.
fn shrunk(
    sort: &Sort,
    observer: &mut Observer,
    mut numbers: Vec<usize>,
    mut found: Counterexample,
) -> Result<Counterexample> {
    'simplifying: loop {
        for candidate in simpler_lists(&numbers.clone()) {
            for _ in 0..TRIES_WHILE_SHRINKING {
                if let Some(smaller) = failure(sort, observer, &candidate)? {
                    numbers = candidate;
                    found = smaller;
                    continue 'simplifying;
                } else if observer.repeats.draws == 0 {
                    break;
                }
            }
        }
        return Ok(found);
    }
}

/// Without a run of items, the longest runs first; with the numbers closed up; with those above some number lowered; and
/// with one lowered.
fn simpler_lists(numbers: &[usize]) -> impl Iterator<Item = Vec<usize>> {
    let lengths =
        std::iter::successors(Some(numbers.len()), |length| Some(length / 2)).take_while(|&length| length > 0);
    let runs = lengths.flat_map(|length| (0..=numbers.len() - length).step_by(length).map(move |at| at..at + length));
    let shorter = runs.map(|run| [&numbers[..run.start], &numbers[run.end..]].concat());
    let mut distinct = numbers.to_vec();
    distinct.sort_unstable();
    distinct.dedup();
    let ranks: Vec<_> = numbers.iter().map(|number| distinct.partition_point(|it| it <= number)).collect();
    let lowered = distinct.into_iter().filter(|&least| least > 1);
    let lowered = lowered.map(|least| numbers.iter().map(|&number| number - usize::from(number >= least)).collect());
    let with_one_lowered = (0..numbers.len()).filter(|&at| numbers[at] > 1).map(|at| {
        let mut simpler = numbers.to_vec();
        simpler[at] -= 1;
        simpler
    });
    shorter.chain((ranks != numbers).then_some(ranks)).chain(lowered).chain(with_one_lowered)
}
