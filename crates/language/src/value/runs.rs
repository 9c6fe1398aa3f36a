//! Sets of integers as their runs of consecutive members, which take no room however long they are.

use std::collections::BTreeMap;

/// From the first member of each run to its last. No two runs touch.
#[derive(Clone, Default, PartialEq)]
pub struct Runs {
    ends: BTreeMap<i64, i64>,
    len: u128,
}

impl Runs {
    pub fn len(&self) -> u128 {
        self.len
    }

    pub fn count(&self) -> usize {
        self.ends.len()
    }

    /// Each as its first and its last member, ascending.
    pub fn iter(&self) -> impl DoubleEndedIterator<Item = [i64; 2]> {
        self.ends.iter().map(|(&first, &last)| [first, last])
    }

    /// The last that starts at the number or below.
    fn run_from(&self, number: i64) -> Option<[i64; 2]> {
        self.ends.range(..=number).next_back().map(|(&first, &last)| [first, last])
    }

    pub fn contains(&self, number: i64) -> bool {
        self.run_from(number).is_some_and(|[_, last]| number <= last)
    }

    fn add_run(&mut self, [first, last]: [i64; 2]) {
        self.ends.insert(first, last);
        self.len += u128::from(last.abs_diff(first)) + 1;
    }

    fn drop_run(&mut self, [first, last]: [i64; 2]) {
        self.ends.remove(&first);
        self.len -= u128::from(last.abs_diff(first)) + 1;
    }

    pub fn insert(&mut self, [mut first, mut last]: [i64; 2]) {
        while let Some(run) = self.run_from(last.saturating_add(1)).filter(|run| run[1].saturating_add(1) >= first) {
            self.drop_run(run);
            first = first.min(run[0]);
            last = last.max(run[1]);
        }
        self.add_run([first, last]);
    }

    pub fn remove(&mut self, [first, last]: [i64; 2]) {
        while let Some(run) = self.run_from(last).filter(|run| run[1] >= first) {
            self.drop_run(run);
            if run[0] < first {
                self.add_run([run[0], first - 1]);
            }
            if run[1] > last {
                self.add_run([last + 1, run[1]]);
            }
        }
    }

    pub fn union(&self, other: &Runs) -> Runs {
        self.iter().chain(other.iter()).collect()
    }

    pub fn without(&self, other: &Runs) -> Runs {
        let mut rest = self.clone();
        other.iter().for_each(|run| rest.remove(run));
        rest
    }

    /// As their members compare, one by one.
    pub fn compare(&self, other: &Runs) -> std::cmp::Ordering {
        let Some((at, (own, others))) = self.iter().zip(other.iter()).enumerate().find(|(_, (a, b))| a != b) else {
            return self.count().cmp(&other.count());
        };
        // After the shorter run comes a larger member than the longer run has there, unless its set ends.
        let shorter = if own[1] < others[1] { self } else { other };
        let by_ends = if at + 1 == shorter.count() { own[1].cmp(&others[1]) } else { others[1].cmp(&own[1]) };
        own[0].cmp(&others[0]).then(by_ends)
    }
}

impl FromIterator<[i64; 2]> for Runs {
    fn from_iter<I: IntoIterator<Item = [i64; 2]>>(all: I) -> Runs {
        let mut runs = Runs::default();
        all.into_iter().for_each(|run| runs.insert(run));
        runs
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::Runs;

    fn members(runs: &Runs) -> BTreeSet<i64> {
        runs.iter().flat_map(|[first, last]| first..=last).collect()
    }

    #[test]
    fn runs_agree_with_plain_sets() {
        let mut chance = fastrand::Rng::with_seed(0);
        let mut some = || {
            let run = |_| [chance.i64(-9..9), chance.i64(0..4)];
            let runs: Vec<_> = (0..3).map(run).map(|[first, more]| [first, first + more]).collect();
            let runs = &runs[chance.usize(0..4)..];
            (Runs::from_iter(runs.iter().copied()), runs.iter().flat_map(|it| it[0]..=it[1]).collect::<BTreeSet<_>>())
        };
        for _ in 0..3_000 {
            let [(a, plain_a), (b, plain_b)] = [some(), some()];
            assert_eq!(members(&a.union(&b)), &plain_a | &plain_b);
            assert_eq!(members(&a.without(&b)), &plain_a - &plain_b);
            assert_eq!(a.without(&b).len(), (&plain_a - &plain_b).len() as u128);
            assert_eq!(a.compare(&b), plain_a.cmp(&plain_b));
            assert!((-10..14).all(|number| a.contains(number) == plain_a.contains(&number)));
        }
    }
}
