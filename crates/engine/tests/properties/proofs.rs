//! Every true result gets a proof that verifies, and no false one does, however its proof is changed or made up.

use std::collections::HashMap;
use std::path::Path;

use fastrand::Rng;
use hissho_base::{Result, Severity, Sources};
use hissho_engine::queries::proofs;
use hissho_engine::{Backend, Engine};
use hissho_language::value::{Position, Value};
use hissho_stored::proof;
use hissho_stored::proof::{Claim, Header, Proof, Step};
use hissho_testing::minimax::Graph;
use hissho_testing::{for_each_seed, generator, roots, shrinking};

use crate::engine_for;

/// Through its bytes, so with a checksum that is right.
fn verify(header: &Header, steps: &[(Vec<u8>, Step)]) -> Result<Value> {
    let bytes = Proof::new(header.clone(), steps.to_vec())?.to_bytes()?;
    Ok(proof::verify(&Proof::read(Path::new("made"), &bytes)?, Path::new("made"), &Sources::default())?.result)
}

#[track_caller]
fn assert_refused(header: &Header, steps: &[(Vec<u8>, Step)], at: Option<&Position>) {
    let error = verify(header, steps).expect_err("it is false");
    let place = at.map_or("at the position ".to_owned(), |position| Value::from(position.clone()).brief());
    assert!(error.severity == Severity::FailedAssertion && error.notes.concat().contains(&place), "{error:?}");
}

/// Gives how many changes made the proof false.
fn check_proof(engine: &Engine, graph: &Graph, chance: &mut Rng) -> usize {
    let root = &graph.positions[0];
    let game = engine.features(&graph.positions[0]);
    let values: Vec<_> = graph.worths().iter().map(|it| if game.is_puzzle && it.0 != 1 { -1 } else { it.0 }).collect();
    let proof = proofs::proof(engine, root).unwrap_or_else(|error| panic!("{root}: {error:?}"));
    let header = &proof.header;
    let steps: Vec<_> = proof.steps().map(|(key, step)| (key.to_vec(), step)).collect();
    assert_eq!(verify(header, &steps), Ok(game.result(values[0])), "{root}");

    let key = |claim: Claim, at: usize| claim.key(&proof::encoded(&graph.positions[at], root).expect("it is small"));
    let is_needed = |which: usize| verify(header, &[&steps[..which], &steps[which + 1..]].concat()).is_err();
    let reach = if game.scores.is_some() { 12 } else { 1 };
    let claims =
        (-reach..=reach).flat_map(|bound| [Claim::AtLeast(bound), Claim::AtMost(bound)]).chain([Claim::Grundy]);
    let all = claims.flat_map(|claim| (0..values.len()).map(move |at| (claim, at)));
    let meanings: HashMap<_, _> = all.map(|it| (key(it.0, it.1), it)).collect();
    let false_value = values[0] + if chance.bool() { 1 } else { -1 } * chance.i64(1..3);
    assert_refused(&Header { value: false_value, ..header.clone() }, &steps, None);

    // A forger has a step for every claim about every position, and plays as well as can be.
    let mut forged: Vec<_> = meanings.iter().map(|(key, &(_, at))| (key.clone(), at)).collect();
    forged.sort();
    let forge = |(key, at): (Vec<u8>, usize)| {
        let best =
            (0..graph.moves[at].len()).max_by_key(|&it| graph.moves[at][it].0.worth(values[graph.moves[at][it].1]));
        (key, Step { rank: 1_000 - graph.depths[at] as u64 - chance.u64(..2), choice: best.unwrap_or(0) as u64 })
    };
    let forged: Vec<_> = forged.into_iter().map(forge).collect();
    for by_parts in [false, true] {
        assert_refused(&Header { value: false_value, by_parts, ..header.clone() }, &forged, None);
    }

    let mut falsified = 0;
    for _ in 0..steps.len().min(6) {
        let mut changed = steps.clone();
        let which = chance.usize(..steps.len());
        let Some(&(claim, at)) = meanings.get(&steps[which].0) else { continue };
        let choice = chance.u64(..graph.moves[at].len() as u64 + 1);
        let is_false = match claim {
            Claim::AtLeast(bound) => {
                graph.moves[at].get(choice as usize).is_none_or(|it| it.0.worth(values[it.1]) < bound)
            }
            Claim::Grundy => choice != steps[which].1.choice,
            Claim::AtMost(_) => false,
        };
        if is_false {
            changed[which].1.choice = choice;
            // A wrong Grundy value may show first at a position that relies on it.
            assert_refused(
                header,
                &changed,
                Some(&graph.positions[at])
                    .filter(|_| claim != Claim::Grundy && game.scores.is_none() && !graph.has_cycle()),
            );
            falsified += 1;
        }
        changed[which] = steps[which].clone();
        let other = match claim {
            Claim::AtLeast(bound) => Claim::AtLeast(bound + 1),
            Claim::AtMost(bound) => Claim::AtMost(bound - 1),
            Claim::Grundy => Claim::AtLeast(1),
        };
        changed[which].0 = key(other, at);
        // A stronger bound on a score may still be true, and then it serves.
        if game.scores.is_none() || !other.admits(values[at]) && is_needed(which) {
            assert_refused(header, &changed, None);
        }
    }
    falsified
}

fn check_game(text: &str, seed: u64) -> usize {
    shrinking(text, |text| {
        let engine = engine_for(text, Backend::Interpreter);
        let mut chance = Rng::with_seed(seed);
        let graphs = roots(&engine).into_iter().filter_map(|root| Graph::new(&engine, &root, 120));
        let has_result = |graph: &Graph| {
            let game = engine.features(&graph.positions[0]);
            game.unknown.is_none() && (game.scores.is_none() || !graph.has_cycle())
        };
        graphs.filter(has_result).map(|graph| check_proof(&engine, &graph, &mut chance)).sum()
    })
}

#[test]
fn only_true_results_verify_on_graphs() {
    let mut falsified = 0;
    for_each_seed(200, |seed| falsified += check_game(&generator::graph_game(seed), seed));
    assert!(falsified > 0);
}

#[test]
fn only_true_results_verify_in_any_game() {
    let mut falsified = 0;
    for_each_seed(30, |seed| falsified += check_game(&generator::game_without_hints(seed), seed));
    assert!(falsified > 0, "no generated game had a proof with a move to change");
}
