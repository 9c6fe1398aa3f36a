//! From a formula to its automaton.

use std::sync::Arc;

use hashbrown::HashMap;
use hissho_base::{Result, bail, memory};
use num_bigint::BigInt;
use num_traits::{One, Signed, ToPrimitive};

use crate::automaton::{merged, outgrown};
use crate::formula::{Node, Test};
use crate::{Automaton, Budget, Formula, Linear, System, Term, Track, primitives};

/// Formulas keep below this.
const FIRST_OWN_TRACK: Track = 1 << 24;
/// A sum has a state for each number up to its constant. A larger one gets a track, and costs only its digits.
const LARGEST_PLAIN_CONSTANT: i64 = 8;
const LARGEST_FACTOR: i64 = 1 << 24;

/// It remembers what it has made, also where it runs out of its budget.
pub struct Compiler {
    pub system: System,
    pub budget: Budget,
    made: HashMap<Formula, Arc<Automaton>>,
    /// Each is on the tracks of a sum, and on one more that holds its value.
    graphs: HashMap<Linear, (Track, Arc<Automaton>)>,
    next_track: Track,
}

impl Compiler {
    pub fn new(system: System, budget: Budget) -> Compiler {
        Compiler { system, budget, made: HashMap::new(), graphs: HashMap::new(), next_track: FIRST_OWN_TRACK }
    }

    pub fn automaton(&mut self, formula: &Formula) -> Result<Arc<Automaton>> {
        if let Some(made) = self.made.get(formula) {
            return Ok(made.clone());
        }
        let automaton = memory::with_stack(|| self.make(formula))?;
        self.made.insert(formula.clone(), automaton.clone());
        Ok(automaton)
    }

    /// Whether any numbers make it true.
    pub fn is_satisfiable(&mut self, formula: &Formula) -> Result<bool> {
        match &*formula.0 {
            Node::Any(cases) => cases.iter().try_fold(false, |so_far, case| Ok(so_far || self.is_satisfiable(case)?)),
            Node::Exists(_, body) => self.is_satisfiable(body),
            _ => Ok(!self.automaton(formula)?.is_empty()),
        }
    }

    fn make(&mut self, formula: &Formula) -> Result<Arc<Automaton>> {
        match &*formula.0 {
            Node::Truth(truth) => Ok(Automaton::truth(self.system, *truth).into()),
            Node::Atom(linear, test) => self.atom(linear, test),
            Node::Accepts(automaton, numbers) => self.applied(automaton, numbers),
            Node::Not(inner) => Ok(self.automaton(inner)?.not(&self.budget)?.into()),
            Node::All(conditions) => {
                let mut all = self.automaton(&conditions[0])?;
                for condition in &conditions[1..] {
                    if !all.is_empty() {
                        all = all.and(&*self.automaton(condition)?, &self.budget)?.into();
                    }
                }
                Ok(all)
            }
            Node::Any(cases) => {
                let [first, second] =
                    <[_; 2]>::from(cases.split_at(cases.len() / 2)).map(|it| Formula::any(it.to_vec()));
                let first = self.automaton(&first)?;
                Ok(first.or(&*self.automaton(&second)?, &self.budget)?.into())
            }
            Node::Exists(tracks, body) => {
                let conditions = if let Node::All(all) = &*body.0 { all } else { std::slice::from_ref(body) };
                let conditions = conditions.iter().map(|it| self.automaton(it)).collect::<Result<_>>()?;
                self.eliminated(tracks.clone(), conditions)
            }
        }
    }

    /// That some numbers on the tracks meet all conditions. Each track goes as soon as the conditions on it are joined,
    /// and first the one that brings the fewest others together.
    fn eliminated(&self, mut tracks: Vec<Track>, mut conditions: Vec<Arc<Automaton>>) -> Result<Arc<Automaton>> {
        loop {
            let width = |track: &Track| {
                let on_it = conditions.iter().filter(|it| it.tracks().contains(track));
                on_it.fold(Vec::new(), |all, it| merged(&all, it.tracks())).len()
            };
            let Some(track) = tracks.iter().copied().min_by_key(width) else { return self.conjunction(conditions) };
            tracks.retain(|&it| it != track);
            let on_it = conditions.extract_if(.., |it| it.tracks().contains(&track)).collect();
            conditions.push(self.conjunction(on_it)?.exists(track, &self.budget)?.into());
        }
    }

    fn conjunction(&self, mut conditions: Vec<Arc<Automaton>>) -> Result<Arc<Automaton>> {
        conditions.sort_by_key(|it| std::cmp::Reverse(it.table().next.len()));
        let first = conditions.pop().unwrap_or_else(|| Automaton::truth(self.system, true).into());
        conditions.iter().try_rfold(first, |all, it| Ok(all.and(it, &self.budget)?.into()))
    }

    fn in_own_system(&self, automaton: &Automaton) -> Result<Automaton> {
        let numeration = automaton.table().system.numeration;
        if numeration != self.system.numeration {
            bail!("no automaton reads both {numeration} and {}", self.system.numeration);
        }
        automaton.in_order(self.system.order, &self.budget)
    }

    fn applied(&mut self, automaton: &Automaton, numbers: &[Linear]) -> Result<Arc<Automaton>> {
        let mut names = Vec::new();
        let mut own_tracks = Vec::new();
        let mut conditions = Vec::new();
        for number in numbers {
            if let Some(Term::Variable(track)) = number.as_term() {
                names.push(*track);
                continue;
            }
            let (track, graph) = self.graph(number)?;
            names.push(track);
            own_tracks.push(track);
            conditions.push(graph);
        }
        conditions.push(self.in_own_system(automaton)?.renamed(&names, &self.budget)?.into());
        self.eliminated(own_tracks, conditions)
    }

    /// It accepts nothing where the number is negative.
    fn graph(&mut self, number: &Linear) -> Result<(Track, Arc<Automaton>)> {
        if let Some(graph) = self.graphs.get(number) {
            return Ok(graph.clone());
        }
        let track = self.next_track;
        self.next_track += 1;
        let value = Linear::variable(track);
        let numeration = self.system.numeration;
        let graph = match number.as_term() {
            Some(Term::Remainder(of, by)) => {
                let is_small = Formula::less(value.clone(), Linear::number(by.clone()));
                self.automaton(&(is_small & Formula::is_multiple(Linear::clone(of) - value, by.clone())))?
            }
            Some(Term::Image(function, numeration, arguments)) => {
                let graph = function.graph(*numeration, &self.budget)?;
                self.applied(&graph, &[arguments, &[value][..]].concat())?
            }
            _ if let Some(natural) = number.as_number().filter(|it| !it.is_negative()) => {
                self.in_own_system(&primitives::constant(numeration, track, natural, &self.budget)?)?.into()
            }
            _ => self.automaton(&Formula::equal(value, number.clone()))?,
        };
        self.graphs.insert(number.clone(), (track, graph.clone()));
        Ok((track, graph))
    }

    fn atom(&mut self, linear: &Linear, test: &Test) -> Result<Arc<Automaton>> {
        let (last, _) = linear.terms().next_back().expect("an atom without a term is a truth");
        let (factor, rest) = linear.without(last);
        let is_large = linear.constant.abs() > LARGEST_PLAIN_CONSTANT.into() && !matches!(test, Test::MultipleOf(_));
        match last {
            Term::Quotient(of, by) => self.automaton(&without_quotient(of, by, &factor, rest, test)),
            Term::Remainder(..) | Term::Image(..) => self.on_own_track(&last.clone().into(), &factor, rest, test),
            Term::Variable(_) if is_large => {
                let rest = linear.clone() - Linear::number(linear.constant.clone());
                self.on_own_track(&Linear::number(linear.constant.abs()), &linear.constant.signum(), rest, test)
            }
            Term::Variable(_) => Ok(self.in_own_system(&self.plain_atom(linear, test)?)?.into()),
        }
    }

    /// Tests `factor * number + rest`, where the number is natural.
    fn on_own_track(&mut self, number: &Linear, factor: &BigInt, rest: Linear, test: &Test) -> Result<Arc<Automaton>> {
        let (track, graph) = self.graph(number)?;
        let atom = self.automaton(&Formula::atom(Linear::variable(track) * factor + rest, test.clone()))?;
        self.eliminated(vec![track], vec![graph, atom])
    }

    fn plain_atom(&self, linear: &Linear, test: &Test) -> Result<Automaton> {
        let small =
            |number: &BigInt| number.to_i64().filter(|it| it.abs_diff(0) <= LARGEST_FACTOR as u64).ok_or_else(outgrown);
        let term = |(term, factor): (&Term, &BigInt)| match term {
            Term::Variable(track) => Ok((*track, small(factor)?)),
            _ => unreachable!("variables sort first, and the last term is one"),
        };
        let terms = linear.terms().map(term).collect::<Result<Vec<_>>>()?;
        let constant = small(&linear.constant)?;
        let numeration = self.system.numeration;
        match test {
            Test::MultipleOf(size) => primitives::congruence(numeration, &terms, constant, small(size)?, &self.budget),
            _ => primitives::comparison(numeration, &terms, constant, *test == Test::Zero, &self.budget),
        }
    }
}

/// Tests `factor * (of // by) + rest`.
fn without_quotient(of: &Linear, by: &BigInt, factor: &BigInt, rest: Linear, test: &Test) -> Formula {
    let reaches = |bound: Linear| Formula::at_most(bound * by, of.clone());
    let multiplied = || (of.clone() - of.remainder(by)) * factor + rest.clone() * by;
    match test {
        Test::AtLeastZero if factor.is_one() => reaches(-rest),
        Test::AtLeastZero if factor.abs().is_one() => !reaches(rest + 1),
        Test::Zero if factor.abs().is_one() => {
            let quotient = rest * &-factor;
            reaches(quotient.clone()) & !reaches(quotient + 1)
        }
        Test::MultipleOf(modulus) => Formula::is_multiple(multiplied(), modulus * by),
        _ => Formula::atom(multiplied(), test.clone()),
    }
}
