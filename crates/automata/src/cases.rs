//! Formulas without quantifiers as plain inequalities, for those who evaluate them at one point after another.

use crate::formula::{Node, Test};
use crate::{Formula, Linear};

const MOST_CASES: usize = 256;

/// It holds where, in some case, no sum is negative.
pub type Cases = Vec<Vec<Linear>>;

impl Formula {
    /// Nothing if it has a quantifier or an automaton, or too many.
    pub fn cases(&self) -> Option<Cases> {
        self.cases_where(true)
    }

    fn cases_where(&self, truth: bool) -> Option<Cases> {
        let cases = match (&*self.0, truth) {
            (Node::Truth(own), _) => Vec::from_iter((*own == truth).then(Vec::new)),
            (Node::Atom(sum, test), _) => of_atom(sum.clone(), test, truth),
            (Node::Not(inner), _) => inner.cases_where(!truth)?,
            (Node::All(all), true) | (Node::Any(all), false) => {
                all.iter().try_fold(vec![Vec::new()], |so_far, next| product(&so_far, &next.cases_where(truth)?))?
            }
            (Node::All(any) | Node::Any(any), _) => {
                any.iter().map(|it| it.cases_where(truth)).collect::<Option<Vec<_>>>()?.concat()
            }
            (Node::Accepts(..) | Node::Exists(..), _) => return None,
        };
        (cases.len() <= MOST_CASES).then_some(cases)
    }
}

fn of_atom(sum: Linear, test: &Test, truth: bool) -> Cases {
    match (test, truth) {
        (Test::AtLeastZero, true) => vec![vec![sum]],
        (Test::AtLeastZero, false) => vec![vec![-sum - 1]],
        (Test::Zero, true) => vec![vec![sum.clone(), -sum]],
        (Test::Zero, false) => vec![vec![sum.clone() - 1], vec![-sum - 1]],
        (Test::MultipleOf(size), true) => vec![vec![-sum.remainder(size)]],
        (Test::MultipleOf(size), false) => vec![vec![sum.remainder(size) - 1]],
    }
}

fn product(firsts: &Cases, seconds: &Cases) -> Option<Cases> {
    let pairs = firsts.iter().flat_map(|first| seconds.iter().map(move |second| [&first[..], second].concat()));
    (firsts.len() * seconds.len() <= MOST_CASES).then(|| pairs.collect())
}
