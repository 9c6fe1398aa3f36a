//! Proves `known` rules that settle only some positions, by induction on the rank: each must follow from them all within two
//! moves.

use std::sync::Arc;

use hissho_automata::games::{Game, WIDEST};
use hissho_automata::{Automaton, Compiler, Formula, Linear};
use hissho_base::Result;

use super::TheoremProver;

/// Beyond the lemmas, as a search would go.
const FURTHER_PLIES: usize = 2;

/// Some positions that are lost, and some that are won.
pub type Settled = [Arc<Automaton>; 2];

/// What follows for a position, if that much is true of its options.
fn one_ply_up(game: &Game, domain: &Formula, [lost, won]: &Settled, compiler: &mut Compiler) -> Result<Settled> {
    let ends_well = game.has_won.clone() | game.wins_at_once.clone();
    let mut wins = vec![ends_well.clone()];
    let mut may_not_lose = vec![ends_well];
    for played in &game.moves {
        let part = &played.parts[0];
        let new_tracks: Vec<_> = part.iter().copied().filter(|&track| track as usize >= WIDEST).collect();
        let leads_to = |after: Formula| Formula::exists(&new_tracks, vec![played.relation.clone(), after]);
        let is_in = |set| Formula::accepts(set, |track| Linear::variable(part[track as usize]));
        let [good, bad] = if played.again { [won, lost] } else { [lost, won] };
        wins.push(leads_to(is_in(good)));
        may_not_lose.push(leads_to(!is_in(bad)));
    }
    let lost = compiler.automaton(&(domain.clone() & !Formula::any(may_not_lose)))?;
    Ok([lost, compiler.automaton(&(domain.clone() & Formula::any(wins)))?])
}

fn joined(a: &Settled, b: &Settled, compiler: &mut Compiler) -> Result<Settled> {
    let mut union = |at: usize| compiler.automaton(&(Formula::of(&a[at]) | Formula::of(&b[at])));
    Ok([union(0)?, union(1)?])
}

impl TheoremProver<'_> {
    /// `claimed` has what the lemmas call lost and won. Gives what they settle, if they are proved.
    pub fn settle(&mut self, claimed: &[Formula; 2]) -> Result<Option<Settled>> {
        if self.has_sums() {
            return Ok(None);
        }
        let both = claimed[0].clone() & !claimed[1].clone();
        let systems = self.numeration_for(&both)?.unwrap_or(hissho_automata::Numeration::BINARY).systems();
        let game = &self.reading.game;
        let domain = &self.ground.domain;
        self.turns.take(&systems, self.turns.effort.transitions, |compiler| {
            let mut within = |at: usize| compiler.automaton(&(claimed[at].clone() & domain.clone()));
            let claimed = [within(0)?, within(1)?];
            let next = one_ply_up(game, domain, &claimed, compiler)?;
            let mut settled = one_ply_up(game, domain, &joined(&claimed, &next, compiler)?, compiler)?;
            let unsupported = [0, 1].map(|at| Formula::of(&claimed[at]) & !Formula::of(&settled[at]));
            if compiler.is_satisfiable(&Formula::any(unsupported))? {
                return Ok(None);
            }
            for _ in 0..FURTHER_PLIES {
                settled = one_ply_up(game, domain, &settled, compiler)?;
            }
            Ok(Some(settled))
        })
    }
}
