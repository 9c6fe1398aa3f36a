//! Axes of integers, however they are written.

use hissho_base::{Result, memory};
use hissho_language::value::{List, Set, Value};

/// The least item and the greatest, if all are integers of 64 bits.
pub fn ends(axis: &Value) -> Option<[i64; 2]> {
    match axis {
        Value::List(list) if let List::Range { start, len } = **list => {
            Some([start, start + len.checked_sub(1)? as i64])
        }
        Value::Set(set) if let Set::Runs(runs) = &**set => Some([runs.iter().next()?[0], runs.iter().next_back()?[1]]),
        _ => {
            let mut numbers = axis.items().ok()?.map(|item| if let Value::Int(it) = item { Some(it) } else { None });
            let first = numbers.next()??;
            numbers.try_fold([first; 2], |[least, most], number| Some([least.min(number?), most.max(number?)]))
        }
    }
}

/// The same items as a range, if they are one.
pub fn plainest(axis: &Value) -> Value {
    let range = ends(axis).and_then(|[least, most]| List::range(least, most).ok());
    let ascends = || !matches!(axis, Value::List(list) if !list.is_range() && !list.iter().is_sorted_by(|a, b| a < b));
    range.filter(|range| Some(range.len()) == axis.to_size() && ascends()).map_or_else(|| axis.clone(), Value::from)
}

/// `ends` are its own.
pub fn members(axis: &Value, [least, most]: [i64; 2]) -> Result<Set> {
    let words = most.abs_diff(least) / 64 + 1;
    if !matches!(axis, Value::List(list) if !list.is_range() && words <= list.len() as u64) {
        return Set::of(axis);
    }
    memory::ensure(words as usize, size_of::<u64>())?;
    let mut bits = vec![0; words as usize];
    for step in steps(axis, least)? {
        bits[step / 64] |= 1 << (step % 64);
    }
    Ok(Set::from_bits(least, bits))
}

/// How far each item is from the least.
pub fn steps(axis: &Value, least: i64) -> Result<Vec<usize>> {
    let mut steps = Vec::new();
    memory::reserve(&mut steps, axis.size()?)?;
    steps.extend(axis.items()?.filter_map(|item| item.to_int()).map(|item| item.abs_diff(least) as usize));
    Ok(steps)
}
