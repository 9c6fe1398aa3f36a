//! Finds symmetries and proves them. A candidate is tried on a few samples, turned into a map of slots, and that map is
//! proved. So only [`is_symmetry`] is trusted.

mod candidates;
mod group;
mod slot_map;

use std::collections::{HashMap, HashSet};

use foldhash::fast::FixedState;

use crate::budget::Attempt;
use crate::circuit::{Bit, Circuit, Content, Point, Substitution, Sum, Valuation};
use crate::model::{Model, Transition};
pub use candidates::{Candidate, Trials};
pub use group::Group;
pub use slot_map::{Probed, SlotMap};

/// Adds to the group all that can be proved of swaps within lists, and then of these maps.
pub fn extend(group: &mut Group, model: &Model, maps: &[SlotMap], samples: &[(Point, usize)]) -> Attempt<()> {
    let identity = SlotMap::identity(model.circuit.sizes());
    if group.is_trivial() {
        let mut shuffles = group.clone();
        for first in model.shape.lists().into_iter().flat_map(|list| list.start..list.end - 1) {
            let mut swap = identity.clone();
            swap.sources.swap(first, first + 1);
            if is_symmetry(model, &swap)? {
                shuffles.add_swap_of_neighbours(first, swap);
            }
        }
        *group = shuffles;
    }
    for map in maps {
        if let Some(larger) = group.with(map)
            && !leaves_play(model, map, samples)
            && is_symmetry(model, map)?
        {
            *group = larger;
        }
    }
    Ok(())
}

/// Whether some tally shows whose turn it is, and the images have the other turn. Play then never meets both a position
/// and its image, as with swapped colours where the players take turns to add a stone.
fn leaves_play(model: &Model, map: &SlotMap, samples: &[(Point, usize)]) -> bool {
    let shows_other_turn = |tally: &Sum| {
        let count = |point: Point| Valuation::new(&model.circuit, point).number(tally);
        let mut turns = HashMap::<i64, usize>::new();
        let shows_turn = samples.iter().all(|(point, turn)| turns.entry(count(point.clone())).or_insert(*turn) == turn);
        shows_turn && samples.iter().all(|(point, turn)| turns.get(&count(map.apply(point))) == Some(turn))
    };
    map.flips_turn && model.shape.tallies(&model.circuit).iter().any(shows_other_turn)
}

/// The image of each position ends as the position does, and has the image of each of its options. A map comes back to
/// the start when it is repeated, so the image cannot have more options either.
pub fn is_symmetry(model: &Model, map: &SlotMap) -> Attempt<bool> {
    let circuit = &model.circuit;
    let slots: Vec<_> = (0..circuit.sizes().len()).map(|slot| Content::of(circuit, slot)).collect();
    let image = map.apply_to_contents(&slots);
    let mut at_image = Substitution::new(circuit, &image);
    for (turn, ply) in model.plies.iter().enumerate() {
        let other = &model.plies[turn ^ usize::from(map.flips_turn)];
        let ending = other.ending.at(&mut at_image)?;
        let goes_on = !ply.ending.holds;
        let is_stuck = !circuit.any(ply.moves.iter().map(|transition| transition.is_legal));
        let ends_alike = circuit.entails(&[], circuit.same(ply.ending.holds, ending.holds))?
            && circuit.entails(&[], circuit.equal(&ply.ending.value, &ending.value))?
            && circuit.entails(&[goes_on, is_stuck], circuit.equal(&ply.stuck, &at_image.sum(&other.stuck)?))?;
        if !ends_alike {
            return Ok(false);
        }
        let options = other.moves.iter().map(|it| transition_at(it, &mut at_image)).collect::<Attempt<Vec<_>>>()?;
        let alike: HashSet<_, FixedState> = options.iter().collect();
        for transition in &ply.moves {
            circuit.budget.spend(3 * slots.len())?;
            let wanted = Transition { child: map.apply_to_contents(&transition.child), ..transition.clone() };
            if !alike.contains(&wanted) && !is_among(circuit, goes_on, &wanted, &options)? {
                return Ok(false);
            }
        }
    }
    Ok(true)
}

fn transition_at(transition: &Transition, other: &mut Substitution) -> Attempt<Transition> {
    Ok(Transition {
        is_legal: other.bit(transition.is_legal)?,
        gain: other.sum(&transition.gain)?,
        again: transition.again,
        child: transition.child.iter().map(|content| other.content(content)).collect::<Attempt<_>>()?,
    })
}

/// Whether one of the options does the same wherever the wanted move is legal. Each position where none of those found
/// so far does shows one more to try.
fn is_among(circuit: &Circuit, goes_on: Bit, wanted: &Transition, options: &[Transition]) -> Attempt<bool> {
    let does_the_same = |option: &Transition| {
        let slots = option.child.iter().zip(&wanted.child).map(|(this, that)| this.same_as(that, circuit));
        circuit.all(slots.chain([option.is_legal, circuit.equal(&option.gain, &wanted.gain)]))
    };
    let mut untried: Vec<_> = options.iter().filter(|option| option.again == wanted.again).collect();
    let mut conditions = vec![goes_on, wanted.is_legal];
    while let Some(mut example) = circuit.example(conditions.clone())? {
        let fits = |option: &&Transition| {
            example.holds(option.is_legal)
                && option
                    .child
                    .iter()
                    .zip(&wanted.child)
                    .all(|(this, that)| this.at(&mut example) == that.at(&mut example))
                && example.holds(does_the_same(option))
        };
        let Some(found) = untried.iter().position(fits) else { return Ok(false) };
        conditions.push(!does_the_same(untried.swap_remove(found)));
    }
    Ok(true)
}
