//! The least period of a sequence.

use hissho_base::{Result, memory};

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Period {
    /// An index.
    pub start: usize,
    pub length: usize,
    /// What each period adds.
    pub saltus: i64,
    pub is_proved: bool,
}

/// For each length, the first index from which every value equals the one that much further on. It is the Z-function of
/// the reversed sequence, so it takes linear time.
pub fn starts(values: &[i64]) -> Result<Vec<usize>> {
    memory::ensure(values.len() + 1, size_of::<usize>())?;
    let count = values.len();
    let from_end = |at: usize| values[values.len() - 1 - at];
    let mut matched = vec![0; count + 1];
    let mut known = 0..0;
    for length in 1..count {
        let mut run = if length < known.end { matched[length - known.start] } else { 0 };
        run = known.end.saturating_sub(length).min(run);
        while length + run < count && from_end(run) == from_end(length + run) {
            run += 1;
        }
        matched[length] = run;
        if length + run > known.end {
            known = length..length + run;
        }
    }
    matched.iter_mut().enumerate().for_each(|(length, run)| *run = count - length - *run);
    Ok(matched)
}

/// The shortest that is proved, or that covers half of the values and three lengths. `proves` takes a start and a length.
pub fn least(values: &[i64], may_rise: bool, proves: impl Fn(usize, usize) -> bool) -> Result<Option<Period>> {
    memory::ensure(values.len(), size_of::<i64>())?;
    let steps: Vec<i64> = values.windows(2).filter(|_| may_rise).map(|pair| pair[1].wrapping_sub(pair[0])).collect();
    let starts = starts(if may_rise { &steps } else { values })?;
    Ok((1..values.len()).find_map(|length| {
        let start = starts[length];
        let covered = values.len() - starts[length];
        let saltus = values.get(start + length)?.checked_sub(values[start])?;
        let is_proved = saltus == 0 && proves(start, length);
        (is_proved || 2 * covered >= values.len() && covered >= 3 * length).then_some(Period {
            start,
            length,
            saltus,
            is_proved,
        })
    }))
}

#[test]
fn the_least_period_is_the_one_that_trying_every_pair_finds() {
    let mut chance = fastrand::Rng::with_seed(1);
    for _ in 0..3_000 {
        let length = chance.usize(1..7);
        let saltus = chance.i64(-1..2);
        let may_rise = chance.bool();
        let mut values: Vec<i64> = (0..chance.usize(length..15)).map(|_| chance.i64(0..2)).collect();
        (0..chance.usize(..25)).for_each(|_| values.push(values[values.len() - length] + saltus));
        let count = values.len();
        let plainly =
            (1..count).flat_map(|length| (0..count).map(move |start| (start, length))).find(|&(start, length)| {
                let rise = |at: usize| values[at + length] - values[at];
                let is_long = 2 * (count - start) >= count && count - start >= 3 * length;
                is_long && (start..count - length).all(|at| rise(at) == if may_rise { rise(start) } else { 0 })
            });
        let found = least(&values, may_rise, |_, _| false).expect("there is room");
        assert_eq!(found.map(|it| (it.start, it.length)), plainly, "{values:?}");
    }
}
