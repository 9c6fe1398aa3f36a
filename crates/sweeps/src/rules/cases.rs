//! Rewrites one way to make a move, until it has at most one argument, and that is the amount by which it goes.

use super::game::Conjunction;
use super::polyhedron;
use super::sum::{ARGUMENT, Sum, Term, VARIABLES};

/// An argument with no more values is taken value by value. Beside another argument, it may have the second number.
const FEW_VALUES: [i128; 2] = [16, 64];
const LARGEST_MODULUS: i128 = 16;
const MOST_CASES: usize = 512;

#[derive(Clone)]
pub struct Case {
    pub conditions: Conjunction,
    /// The coordinates of each part that it leaves.
    pub parts: Vec<Vec<Sum>>,
}

/// A quotient that stands alone is at least a number just when what is divided is at least a multiple.
fn without_quotient(condition: Sum) -> Sum {
    let mut quotients = condition.terms.iter().filter(|it| matches!(it.0, Term::Quotient(..)));
    let (Some((term @ Term::Quotient(of, by), factor @ (1 | -1))), None) = (quotients.next(), quotients.next()) else {
        return condition;
    };
    let rest = (condition.clone() - Sum::from(term.clone()) * *factor) * *by;
    if *factor == 1 { rest + Sum::clone(of) } else { rest + Sum::number(by - 1) - Sum::clone(of) }
}

pub fn plainer(conditions: Conjunction) -> Conjunction {
    conditions.into_iter().map(without_quotient).filter(|it| it.as_number().is_none_or(|it| it < 0)).collect()
}

impl Case {
    pub fn sums(&self) -> impl Iterator<Item = &Sum> {
        self.conditions.iter().chain(self.parts.iter().flatten())
    }

    pub fn substituted(&self, value: &dyn Fn(usize) -> Option<Sum>) -> Case {
        let all = |sums: &Vec<Sum>| sums.iter().map(|sum| sum.substituted(value)).collect();
        Case { conditions: all(&self.conditions), parts: self.parts.iter().map(all).collect() }
    }

    pub fn with(&self, variable: usize, value: &Sum) -> Case {
        self.substituted(&|it| (it == variable).then(|| value.clone()))
    }

    fn arguments(&self) -> Vec<usize> {
        (ARGUMENT..VARIABLES).filter(|&argument| self.sums().any(|sum| sum.has(argument))).collect()
    }

    /// Cases that together make the same moves, where `may_hold`. An argument that is left is the first.
    pub fn simplified(mut self, may_hold: &dyn Fn(&[Sum]) -> bool) -> Result<Vec<Case>, &'static str> {
        self.conditions = plainer(self.conditions);
        let whole = self.arguments().into_iter().fold(self, |case, argument| case.by_amount(argument));
        let mut waiting = vec![(whole, true)];
        let mut done = Vec::new();
        while let Some((mut case, may_take_residues)) = waiting.pop() {
            case.conditions.retain(|it| it.as_number().is_none_or(|it| it < 0));
            if waiting.len() + done.len() > MOST_CASES {
                return Err("it has too many cases");
            } else if !may_hold(&case.conditions) {
                continue;
            } else if let Some(cases) = case.by_values() {
                waiting.extend(cases.into_iter().map(|case| (case, may_take_residues)));
                continue;
            }
            match case.arguments()[..] {
                [] => done.push(case),
                [only] if may_take_residues && let Some(cases) = case.by_residues(only) => {
                    waiting.extend(cases.into_iter().map(|case| (case, false)))
                }
                [only] => done.push(case.with(only, &Sum::variable(ARGUMENT))),
                _ => return Err("it has two arguments that are free of each other"),
            }
        }
        Ok(done)
    }

    /// A move that names where it goes becomes one that says how far.
    fn by_amount(self, argument: usize) -> Case {
        let [part] = &self.parts[..] else { return self };
        let renamed = (0..part.len()).rev().find_map(|coordinate| {
            let amount = Sum::variable(coordinate) - part[coordinate].clone();
            let slope = amount.slope(argument).filter(|slope| slope.abs() == 1)?;
            let rest = amount - Sum::variable(argument) * slope;
            let is_plain = rest.terms.iter().all(|it| matches!(it.0, Term::Variable(variable) if variable < ARGUMENT));
            is_plain.then(|| (Sum::variable(argument) - rest) * slope)
        });
        renamed.map_or_else(|| self.clone(), |renamed| self.with(argument, &renamed))
    }

    /// One for each value of an argument, or of a sum that a condition ties it to, if those are few.
    fn by_values(&self) -> Option<Vec<Case>> {
        let arguments = self.arguments();
        let few = FEW_VALUES[usize::from(arguments.len() > 1)];
        let ties = |argument: usize| {
            let tied = self.conditions.iter().filter(move |it| it.slope(argument).is_some_and(|it| it.abs() == 1));
            [Sum::variable(argument)].into_iter().chain(tied.cloned()).map(move |sum| (argument, sum))
        };
        let bounded = arguments.iter().flat_map(|&argument| ties(argument)).filter_map(|(argument, sum)| {
            let [low, high] = polyhedron::range(&self.conditions, &sum)?;
            Some((low?..high? + 1, argument, sum)).filter(|it| it.0.end - it.0.start <= few)
        });
        let (values, argument, sum) = bounded.min_by_key(|it| it.0.end - it.0.start)?;
        let slope = sum.slope(argument)?;
        let rest = sum - Sum::variable(argument) * slope;
        Some(values.map(|value| self.with(argument, &((Sum::number(value) - rest.clone()) * slope))).collect())
    }

    /// One for each remainder, where the argument is divided by a small number.
    fn by_residues(&self, argument: usize) -> Option<Vec<Case>> {
        let is_opaque = |term: &Term| matches!(term, Term::Opaque(..)) && term.mentions(&|it| it == argument);
        let mut modulus = 1;
        let divides = |term: &Term, modulus: i128| matches!(term, Term::Quotient(of, by) if of.has(argument) && modulus % by != 0);
        while let Some(Term::Quotient(_, by)) = self.sums().find_map(|sum| sum.find(&|term| divides(term, modulus))) {
            modulus = num_integer::lcm(modulus, *by);
        }
        let suits = (2..=LARGEST_MODULUS).contains(&modulus) && self.sums().all(|sum| sum.find(&is_opaque).is_none());
        let with_residue = |residue| self.with(argument, &(Sum::variable(argument) * modulus + Sum::number(residue)));
        suits.then(|| (0..modulus).map(with_residue).collect())
    }
}
