//! Bounds a sum where some conditions hold, by Fourier-Motzkin elimination.
//!
//! It may drop a condition at any time, and knows nothing of an opaque term. So its bounds are true, but need not be tight.

use num_integer::Integer;

use super::sum::{Sum, Term};

const MOST_ROWS: usize = 200;

/// The constant, and the factor of each unknown. Their sum is not negative.
type Row = Vec<i128>;

pub type Bounds = [Option<i128>; 2];

/// The terms of some sums, each as an unknown. The first stands for the sum that is bounded.
struct Unknowns<'s>(Vec<&'s Term>);

impl<'s> Unknowns<'s> {
    fn add(&mut self, sum: &'s Sum) {
        for (term, _) in &sum.terms {
            if !self.0.contains(&term) {
                self.0.push(term);
                if let Term::Quotient(of, _) = term {
                    self.add(of);
                }
            }
        }
    }

    fn row(&self, sum: &Sum) -> Row {
        let factor = |term: &&Term| sum.terms.iter().find(|it| it.0 == **term).map_or(0, |it| it.1);
        [sum.constant, 0].into_iter().chain(self.0.iter().map(factor)).collect()
    }
}

/// Where none of the conditions is negative. Nothing if there is no such place.
pub fn range<'s>(conditions: impl IntoIterator<Item = &'s Sum> + Clone, sum: &'s Sum) -> Option<Bounds> {
    let mut unknowns = Unknowns(Vec::new());
    conditions.clone().into_iter().chain([sum]).for_each(|it| unknowns.add(it));
    let mut rows: Vec<_> = conditions.into_iter().map(|it| unknowns.row(it)).collect();
    let mut between = |mut row: Row, column: usize, by: i128| {
        row[column] -= by;
        let mut opposite: Row = row.iter().map(|it| -it).collect();
        opposite[0] += by - 1;
        rows.extend([row, opposite]);
    };
    between(unknowns.row(sum), 1, 1);
    for (column, term) in (2..).zip(&unknowns.0) {
        if let Term::Quotient(of, by) = term {
            between(unknowns.row(of), column, *by);
        }
    }
    let mut columns: Vec<_> = (2..unknowns.0.len() + 2).collect();
    rows = tightened(rows)?;
    let pairs = |rows: &[Row], at: usize| [1, -1].map(|sign| rows.iter().filter(|it| it[at] * sign > 0).count());
    while let Some(at) = (0..columns.len()).min_by_key(|&at| pairs(&rows, columns[at]).iter().product::<usize>()) {
        rows = tightened(eliminated(rows, columns.swap_remove(at)))?;
    }
    let low = rows.iter().find(|row| row[1] > 0).map(|row| -row[0]);
    let high = rows.iter().find(|row| row[1] < 0).map(|row| row[0]);
    low.zip(high).is_none_or(|(low, high)| low <= high).then_some([low, high])
}

pub fn may_hold<'s>(conditions: impl IntoIterator<Item = &'s Sum> + Clone) -> bool {
    let conditions: Vec<_> = conditions.into_iter().collect();
    range(conditions.iter().copied(), &Sum::default()).is_some()
}

fn eliminated(rows: Vec<Row>, column: usize) -> Vec<Row> {
    let (mut kept, bounds): (Vec<_>, Vec<_>) = rows.into_iter().partition(|row| row[column] == 0);
    for lower in bounds.iter().filter(|row| row[column] > 0) {
        for upper in bounds.iter().filter(|row| row[column] < 0) {
            let entry =
                |(a, b): (&i128, &i128)| a.checked_mul(-upper[column])?.checked_add(b.checked_mul(lower[column])?);
            kept.extend(lower.iter().zip(upper).map(entry).collect::<Option<Row>>());
        }
    }
    kept
}

/// Divided by their common factors, as integers allow, and each direction once. Nothing if one is false.
fn tightened(rows: Vec<Row>) -> Option<Vec<Row>> {
    let mut kept: Vec<Row> = Vec::new();
    for mut row in rows {
        match row[1..].iter().fold(0, |common, factor| if common == 1 { 1 } else { factor.gcd(&common) }) {
            0 if row[0] < 0 => return None,
            0 => continue,
            1 => {}
            common => row.iter_mut().for_each(|entry| *entry = entry.div_euclid(common)),
        }
        match kept.iter().position(|other| other[1..] == row[1..]) {
            Some(at) => kept[at][0] = kept[at][0].min(row[0]),
            None if kept.len() < MOST_ROWS => kept.push(row),
            None => {}
        }
    }
    Some(kept)
}
