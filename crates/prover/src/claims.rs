//! A game's `known` rules as circuits.

use hissho_language::check::tree::Side;
use hissho_language::interp::Host;
use hissho_language::value::Part;

use crate::budget::Attempt;
use crate::circuit::Sum;
use crate::model::{Model, Transition, Verdict, verdict};
use crate::reader::unless_gone;

/// Where each holds, the value for the player to move is at least or at most its value.
#[derive(Default)]
pub struct Claims {
    pub floors: Vec<Verdict>,
    pub ceilings: Vec<Verdict>,
}

impl Claims {
    pub fn read(model: &Model, host: &dyn Host, root: &Part, turn: usize) -> Attempt<Claims> {
        let circuit = &model.circuit;
        let game = host.world().game(&root.variant);
        let reader = &mut model.reader(host, root, turn);
        let exact = verdict(reader, game, turn, game.exact_lemmas.iter().map(|hint| &hint.rule))?;
        let mut claims = Claims { floors: vec![exact.clone()], ceilings: vec![exact.clone()] };
        for hint in &game.limits {
            let Verdict { holds, value } = verdict(reader, game, turn, [&hint.rule.result])?;
            let holds = circuit.and(holds, !exact.holds);
            let draw_where = |condition| Verdict { holds: circuit.and(holds, condition), value: Sum::constant(0) };
            match hint.rule.side {
                Side::AtLeast => claims.floors.push(Verdict { holds, value }),
                Side::AtMost => claims.ceilings.push(Verdict { holds, value }),
                Side::OrDraw => {
                    claims.floors.push(draw_where(circuit.at_least(&value, 0)));
                    claims.ceilings.push(draw_where(circuit.at_most(&value, 0)));
                }
            }
        }
        Ok(claims)
    }
}

/// The moves that the `only` rules leave, each legal where its rule speaks. Where none is, all moves count.
pub fn relevant_moves(model: &Model, host: &dyn Host, root: &Part, turn: usize) -> Attempt<Vec<Transition>> {
    let circuit = &model.circuit;
    let game = host.world().game(&root.variant);
    let mut reader = model.reader(host, root, turn);
    let mut moves: Vec<Transition> = Vec::new();
    for hint in &game.relevance {
        let Some(holds) = unless_gone(reader.condition(&hint.rule.condition))? else { continue };
        let is_taken = circuit.any(moves.iter().map(|transition| transition.is_legal));
        for way in reader.ways(hint.rule.moves.iter().map(|(_, rule)| rule), circuit.and(holds, !is_taken))? {
            let (child, _) = model.shape.contents(&reader, &way.fields)?;
            moves.extend(model.transitions_of(&reader, game, &way, child)?);
        }
    }
    Ok(moves)
}
