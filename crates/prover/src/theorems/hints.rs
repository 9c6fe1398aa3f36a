//! Proves the `symmetry` and `known` rules of a game on integers of any size.

use std::sync::Arc;

use hissho_automata::games::{Game, track_after};
use hissho_automata::{Automaton, Compiler, Formula, Linear, Numeration, Track};
use hissho_base::Result;
use hissho_language::interp::Host;
use hissho_language::symbolic::{Image, Layout, Reading, Statement};
use hissho_language::value::Part;

use super::{Effort, Tables, TheoremProver};

/// What is proved of a game's hints, for the positions of a domain that neither play nor a symmetry can leave.
pub struct IntegerProofs {
    layout: Layout,
    domain: Arc<Automaton>,
    facts: IntegerFacts,
}

#[derive(Clone, Copy, Default, PartialEq)]
pub struct IntegerFacts {
    pub symmetries_are_true: bool,
    pub lemmas_are_true: bool,
}

struct NoTables;

impl Tables for NoTables {
    fn accepted(&self, _: &Automaton, _: usize, _: bool) -> Result<Option<Vec<Vec<u64>>>> {
        Ok(None)
    }
}

impl IntegerProofs {
    /// The statement sweeps the integers of one variant, in normal play.
    pub fn find(host: &dyn Host, statement: &Statement) -> Result<IntegerProofs> {
        let rules = host.world().game(&statement.position.parts[0].variant);
        let reading = Reading::new(host, statement)?;
        let mut prover = TheoremProver::new(host, &reading, &NoTables, Effort::SLIGHT)?;
        let mut facts = IntegerFacts::default();
        if !rules.exact_lemmas.is_empty() && rules.limits.is_empty() {
            let lemmas = reading.lemmas(host, statement)?;
            facts.lemmas_are_true = !prover.meets(&lemmas.faults)? && prover.settle(&lemmas.claimed)?.is_some();
        }
        if let Some(images) = reading.images(host, statement)?.filter(|it| !it.is_empty() && !prover.has_sums()) {
            facts.symmetries_are_true = images.iter().map(|it| prover.is_symmetry(it)).all(|it| it == Ok(true));
        }
        let domain = prover.ground.domain.clone();
        let domain = prover.on_automata(&domain, |compiler| compiler.automaton(&domain))?;
        Ok(IntegerProofs { layout: reading.layout.clone(), domain, facts })
    }

    pub fn facts_at(&self, root: &Part) -> IntegerFacts {
        let is_covered =
            self.layout.point(root).is_some_and(|point| self.domain.accepts(|track| point[track as usize].clone()));
        if is_covered { self.facts } else { IntegerFacts::default() }
    }
}

impl TheoremProver<'_> {
    /// Does the work in a numeration that suits the game and the formula.
    fn on_automata<T>(&mut self, formula: &Formula, work: impl FnMut(&mut Compiler) -> Result<T>) -> Result<T> {
        let systems = self.numeration_for(formula)?.unwrap_or(Numeration::BINARY).systems();
        self.turns.take(&systems, self.turns.effort.transitions, work)
    }

    /// Whether it holds somewhere in the domain.
    fn meets(&mut self, formula: &Formula) -> Result<bool> {
        let within = self.ground.domain.clone() & formula.clone();
        self.on_automata(formula, |compiler| compiler.is_satisfiable(&within))
    }

    fn is_symmetry(&mut self, image: &Image) -> Result<bool> {
        let game = &self.reading.game;
        let domain = self.ground.domain.clone();
        Ok(!self.meets(&image.faults)?
            && self.on_automata(&image.relation, |compiler| is_bisimulation(game, &domain, image, compiler))?)
    }
}

/// The tracks of a position. An automaton on two positions has them at the places 0 and 1.
fn tracks(game: &Game, place: usize) -> Vec<Track> {
    let placed = |track| place.checked_sub(1).map_or(track, |part| track_after(part, track));
    (0..game.width as Track).map(placed).collect()
}

/// That the automaton accepts the positions at these places.
fn at(game: &Game, automaton: &Arc<Automaton>, places: &[usize]) -> Formula {
    let own = [tracks(game, 0), tracks(game, 1)].concat();
    let given: Vec<_> = places.iter().flat_map(|&place| tracks(game, place)).collect();
    Formula::accepts(automaton, |track| Linear::variable(given[own.iter().position(|&it| it == track).unwrap_or(0)]))
}

fn are_same(firsts: &[Track], seconds: &[Track]) -> Formula {
    Formula::all(firsts.iter().zip(seconds).map(|(&a, &b)| Formula::equal(Linear::variable(a), Linear::variable(b))))
}

/// Whether each position and its image end alike, and each option of either is akin to one of the other. Two positions are
/// *akin* if they are the same after taking the image of neither, either or both, which also suits a symmetry that sorts.
fn is_bisimulation(game: &Game, domain: &Formula, image: &Image, compiler: &mut Compiler) -> Result<bool> {
    let within = compiler.automaton(domain)?;
    let image = compiler.automaton(&(domain.clone() & image.relation.clone()))?;
    let maps = |from, to| at(game, &image, &[from, to]);
    let mut flaws = vec![maps(0, 1) & !at(game, &within, &[1])];
    for ending in [&game.wins_at_once, &game.loses_at_once, &game.has_won] {
        let ending = compiler.automaton(&(domain.clone() & ending.clone()))?;
        flaws.push(maps(0, 1) & at(game, &ending, &[0]).differs_from(&at(game, &ending, &[1])));
    }
    let share_an_image = Formula::exists(&tracks(game, 2), vec![maps(0, 2), maps(1, 2)]);
    let akin = Formula::any([are_same(&tracks(game, 0), &tracks(game, 1)), maps(0, 1), maps(1, 0), share_an_image]);
    let akin = compiler.automaton(&akin)?;
    for again in [false, true] {
        let moves = game.moves.iter().filter(|it| it.again == again);
        let moves = moves.map(|it| it.relation.clone() & are_same(&it.parts[0], &tracks(game, 1)));
        let moves = compiler.automaton(&(domain.clone() & Formula::any(moves)))?;
        let leads_near = Formula::exists(&tracks(game, 2), vec![at(game, &moves, &[0, 2]), at(game, &akin, &[2, 1])]);
        let leads_near = compiler.automaton(&leads_near)?;
        for [one, other] in [[0, 1], [1, 0]] {
            flaws.push(maps(0, 1) & at(game, &moves, &[one, 2]) & !at(game, &leads_near, &[other, 2]));
        }
    }
    Ok(!compiler.is_satisfiable(&Formula::any(flaws))?)
}
