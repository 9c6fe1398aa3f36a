//! The reader against the interpreter, and all that is proved against plain minimax.

use std::collections::{BTreeMap, BTreeSet};

use fastrand::Rng;
use hissho_language::interp::{Host, Machine, Played};
use hissho_language::value::{Grid, Map, Part, State, Value};
use hissho_testing::grammar::SORTS;
use hissho_testing::minimax::Graph;
use hissho_testing::{Interpreter, for_each_seed, generator, hinted, shrinking, start, values_of_script};

use crate::budget::Budget;
use crate::circuit::{Circuit, Valuation};
use crate::model::Model;
use crate::reader::{SetKind, Term, unless_gone};
use crate::samples::{Conduct, Player};
use crate::{Facts, Prover, Shape};

const STEPS: u64 = 3_000_000;

fn budget() -> Budget {
    let budget = Budget::default();
    budget.grant(STEPS);
    budget
}

fn model_of(samples: &[State]) -> Option<Model> {
    let shape = Shape::of(samples)?;
    Some(Model { circuit: Circuit::new(shape.sizes(), budget()), shape, plies: Vec::new() })
}

/// The samples, and states that mix their slots.
fn mixed(shape: &Shape, samples: &[State], chance: &mut Rng) -> Vec<State> {
    let points: Vec<_> = samples.iter().filter_map(|state| shape.point(state)).collect();
    let mix = |sample: &State| {
        let point: Option<Vec<_>> = (0..shape.sizes().len()).map(|slot| Some(chance.choice(&points)?[slot])).collect();
        shape.state(&point?, sample.turn)
    };
    samples.iter().take(10).filter_map(mix).chain(samples.iter().take(20).cloned()).collect()
}

/// Nothing if a part of it is unreadable.
fn value_at(term: &Term, at: &mut Valuation) -> Option<Value> {
    let mut all =
        |terms: &mut dyn Iterator<Item = &Term>| terms.map(|term| value_at(term, at)).collect::<Option<Vec<_>>>();
    Some(match term {
        Term::Unreadable => return None,
        Term::Known(value) => value.clone(),
        Term::Tuple(items) => Value::tuple(all(&mut items.iter())?),
        Term::Map(map) => map.keys().cloned().zip(all(&mut map.values())?).collect::<Map>().into(),
        Term::Grid(board, cells) => Grid::new(*board, all(&mut cells.iter())?).expect("the rules made it").into(),
        Term::Truth(bit) => at.holds(*bit).into(),
        Term::Sum(sum) => at.number(sum).into(),
        Term::Cases(cases) => {
            let mut holding = cases.iter().filter(|case| at.holds(case.0));
            let value = holding.next().expect("the rules do not fail here").1.clone();
            assert!(holding.next().is_none(), "two cases hold at once");
            value
        }
        Term::List(items) => {
            let present: Vec<_> = items.iter().filter(|item| at.holds(item.0)).collect();
            present.into_iter().map(|item| value_at(&item.1, at)).collect::<Option<Vec<_>>>()?.into()
        }
        Term::Set(set) => {
            let kind = if let SetKind::Either(_) = set.kind { SetKind::Plain } else { set.kind };
            kind.with(set.guards.iter().filter(|member| at.holds(*member.1)).map(|member| member.0.clone()))?
        }
    })
}

#[test]
fn phrases_are_read_as_the_interpreter_runs_them() {
    let mut read = 0;
    let mut tried = 0;
    for_each_seed(3, |round| {
        for (phrase, number) in SORTS.iter().flat_map(|sort| sort.2).zip(0..) {
            let text = generator::phrase_game(phrase, round * 10_000 + number);
            shrinking(&text.replace("move write { trail = str(", "move idle { }\n  show { ("), |text| {
                tried += 1;
                read += usize::from(check_phrase(&Interpreter::new(text)).is_some());
            });
        }
    });
    assert!(2 * read > tried, "{read} of {tried}");
}

fn check_phrase(host: &Interpreter) -> Option<()> {
    values_of_script(host).expect("the positions can be made");
    let positions = host.world().known_global(0)?.to_vec().ok()?;
    let parts: Vec<&Part> = positions.iter().filter_map(|it| it.as_position().ok()?.as_single()).collect();
    let samples: Vec<_> = parts.iter().map(|part| part.state.clone()).collect();
    let model = model_of(&samples)?;
    let code = host.world().game(&parts[0].variant).show.as_ref()?;
    let term = unless_gone(model.reader(host, parts[0], 0).run(code)).ok()?;
    for state in mixed(&model.shape, &samples, &mut Rng::with_seed(0)) {
        let mut machine = Machine::at(host, parts[0].with(state.clone()));
        let Ok(expected) = machine.evaluate_in(&code.body, vec![Value::None; code.slots]) else { continue };
        let Some(point) = model.shape.point(&state) else { continue };
        let term = term.as_ref().expect("the reader took it for an error everywhere");
        let found = value_at(term, &mut Valuation::new(&model.circuit, point))?;
        assert!(found == expected, "{found} is read for {expected}");
    }
    Some(())
}

#[test]
fn moves_are_read_as_the_interpreter_makes_them() {
    let mut compared = 0;
    for_each_seed(400, |seed| {
        let writers = [generator::game_without_hints, generator::game_without_hints, hinted::game, hinted::puzzle];
        shrinking(&writers[seed as usize % 4](seed), |text| {
            compared += check_moves(&Interpreter::new(text)).unwrap_or(0)
        });
    });
    assert!(compared > 1_000, "{compared}");
}

/// Gives how many positions were compared.
fn check_moves(host: &Interpreter) -> Option<usize> {
    let root = &start(host).parts[0];
    let game = host.world().game(&root.variant);
    let samples = Player { host, root, budget: &budget() }.samples().ok()?;
    let model = model_of(&samples).filter(|_| game.features.split.is_none())?;
    let ways = model.reader(host, root, root.state.turn).moves().ok()?;
    let mut compared = 0;
    for state in mixed(&model.shape, &samples, &mut Rng::with_seed(0)) {
        let state = State { turn: root.state.turn, ..state };
        let Ok(moves) = Machine::at(host, root.with(state.clone())).with_steps(20_000).legal_moves(usize::MAX) else {
            continue;
        };
        let mut at = Valuation::new(&model.circuit, model.shape.point(&state)?);
        let mut found = BTreeSet::new();
        for way in &ways {
            if at.holds(way.is_legal) {
                let fields = way.fields.iter().map(|field| value_at(field, &mut at)).collect::<Option<Vec<_>>>()?;
                let again = game.features.is_puzzle || value_at(&way.again, &mut at)? == true.into();
                found.insert((fields, value_at(&way.gain, &mut at)?, again));
            }
        }
        let expected = moves.into_iter().map(|it| (it.to.into_states().remove(0).fields, it.gain.into(), it.again));
        assert_eq!(found, expected.collect(), "at {:?}", state.fields);
        compared += 1;
    }
    Some(compared)
}

/// How often each thing was proved, and how often it was false.
type Tally = BTreeMap<&'static str, [usize; 2]>;

fn judge(tally: &mut Tally, what: &'static str, is_proved: bool, is_true: bool) {
    assert!(is_true || !is_proved, "proved, but false: {what}");
    let [proved, untrue] = tally.entry(what).or_default();
    *proved += usize::from(is_proved);
    *untrue += usize::from(!is_true);
}

fn prover_for(host: &Interpreter, root: &Part) -> Prover {
    let mut prover = Prover::new(host.world().game(&root.variant), root);
    prover.advance(host, STEPS).expect("nothing stops it");
    prover
}

#[test]
fn no_false_symmetry_or_lemma_is_proved() {
    let mut tally = Tally::new();
    for_each_seed(500, |seed| {
        shrinking(&hinted::game(seed), |text| {
            let host = &Interpreter::new(text);
            let root = &start(host).parts[0];
            let prover = prover_for(host, root);
            let graph = Graph::new(host, &start(host), 3_000).expect("these games are small");
            check_symmetries(host, root, &prover, &graph, &mut tally);
            if let Some(facts) = prover.facts_at(&root.state).filter(|_| text.contains("known")) {
                check_lemmas(host, root, facts, &graph, &mut tally);
            }
        });
    });
    assert!(tally.len() == 5 && tally.values().flatten().all(|&count| count >= 5), "{tally:?}");
}

fn check_lemmas(host: &Interpreter, root: &Part, facts: Facts, graph: &Graph, tally: &mut Tally) {
    let game = host.world().game(&root.variant);
    if game.features.scores.is_some() && graph.has_cycle() {
        assert!(!facts.lemmas_are_true, "scores are proved where play need not end");
        return;
    }
    let parts = graph.positions.iter().map(|position| &position.parts[0]);
    let worths = graph.worths();
    let value_at = |state: &State| parts.clone().position(|part| part.state == *state).map(|at| worths[at].0);
    let mut are_claims_true = true;
    let mut is_relevance_true = true;
    for (part, &(value, _)) in parts.clone().zip(&worths) {
        let mut machine = Machine::at(host, part.clone());
        if machine.ending() != Ok(None) {
            continue;
        }
        are_claims_true &= machine.claims().expect("lemmas do not fail").iter().all(|claim| claim.admits(value));
        if let Some((_, moves)) = machine.relevant_moves().expect("lemmas do not fail") {
            let worth = |it: &Played| Some(it.gain + value_at(&it.to.states()[0])? * if it.again { 1 } else { -1 });
            is_relevance_true &= moves.iter().any(|played| worth(played) == Some(value));
        }
    }
    if !game.relevance.is_empty() {
        judge(tally, "relevance", facts.relevance_is_true, is_relevance_true);
    }
    let kind = match game.limits.is_empty() {
        _ if game.features.scores.is_some() => "scores",
        true => "lemmas",
        false => "limits",
    };
    judge(tally, kind, facts.lemmas_are_true, are_claims_true);
}

/// Of the group's generators, and of the candidates that the samples did not refute.
fn check_symmetries(host: &Interpreter, root: &Part, prover: &Prover, graph: &Graph, tally: &mut Tally) {
    let Some(study) = &prover.study else { return };
    let shape = &study.model.shape;
    for map in study.candidates.iter().chain(&study.group.generators) {
        let image = |state: &State| {
            let point = map.apply(&shape.point(state).expect("no move leads out of the shape"));
            shape.state(&point, state.turn ^ usize::from(map.flips_turn)).expect("all these points are states")
        };
        let conduct = |state: &State| Player { host, root, budget: &budget() }.conduct(state).ok().flatten();
        let keeps = |state: &State| {
            let expected = match conduct(state) {
                Some(Conduct::Options(options)) => Some(Conduct::Options(
                    options.iter().map(|(child, gain, again)| (image(child), *gain, *again)).collect(),
                )),
                ended => ended,
            };
            conduct(&image(state)) == expected
        };
        let is_true = graph.positions.iter().all(|position| keeps(&position.parts[0].state));
        judge(tally, "symmetry", study.group.generators.contains(map), is_true);
    }
}

#[test]
fn nothing_false_is_proved_of_a_puzzle() {
    let mut tally = Tally::new();
    for_each_seed(200, |seed| {
        shrinking(&hinted::puzzle(seed), |text| {
            let host = &Interpreter::new(text);
            let root = &start(host).parts[0];
            let facts = prover_for(host, root).facts_at(&root.state).expect("these puzzles can be read");
            let graph = Graph::new(host, &start(host), 3_000).expect("these puzzles are small");
            let moves =
                || graph.moves.iter().enumerate().flat_map(|(from, moves)| moves.iter().map(move |it| (from, it)));
            let has_costs = text.contains("gain");
            if has_costs {
                judge(&mut tally, "no gain", facts.no_move_gains, moves().all(|(_, (played, _))| played.gain <= 0));
            }

            let lengths: Vec<_> =
                graph.worths().into_iter().map(|(value, moves)| (value > 0).then_some(moves as i64)).collect();
            let is_even =
                moves().all(|(from, (_, to))| lengths[*to].is_none_or(|rest| lengths[from] == Some(rest + 1)));
            judge(&mut tally, "equal routes", facts.routes_are_equally_long, is_even);

            let by_lengths = || lengths.iter().map(|moves| moves.map(|moves| -moves)).collect();
            let by_totals = || Some(graph.totals()?.into_iter().map(|best| Some(best?.0)).collect::<Vec<_>>());
            let estimates = graph.positions.iter().map(|it| Machine::at(host, it.parts[0].clone()).estimate().ok());
            let totals = if has_costs { by_totals() } else { Some(by_lengths()) };
            let is_bound =
                totals.is_some_and(|totals| estimates.zip(totals).all(|(estimate, total)| estimate >= total));
            judge(&mut tally, "bound", facts.estimate_is_bound, is_bound);
        });
    });
    assert!(tally.len() == 3 && tally.values().flatten().all(|&count| count >= 5), "{tally:?}");
}

#[test]
fn every_hint_of_the_library_that_is_not_assumed_is_proved() {
    let mut games = 0;
    for (name, text) in hissho_examples::LIBRARY.iter().filter(|file| file.1.contains("\n  symmetry ")) {
        let host = &Interpreter::new(text);
        let root = &start(host).parts[0];
        let mut prover = Prover::new(host.world().game(&root.variant), root);
        prover.advance(host, 10 * STEPS).expect("nothing stops it");
        let facts = prover.facts_at(&root.state).unwrap_or_default();
        assert!(facts.covers_declared_symmetries, "{name}");
        assert_eq!(facts.lemmas_are_true, text.contains("\n  known "), "{name}");
        games += 1;
    }
    assert!(games > 5);
}

#[test]
fn one_spoiling_move_or_a_cycle_keeps_a_lemma_unproved() {
    let is_proved = |moves: &str| {
        let lemmas = "known n % 4 == 0 => turn loses; known true => turn wins";
        let host = &Interpreter::new(&format!("game made {{ state n = 21; {moves}; {lemmas} }}"));
        let root = &start(host).parts[0];
        prover_for(host, root).facts_at(&root.state).expect("these rules can be read").lemmas_are_true
    };
    let take = "move take(k in 1..min(n, 3)) { n -= k }";
    let leap = "move leap if n == 16 { n = 8 }";
    assert!(is_proved(take));
    assert!(!is_proved(&format!("{leap}; {take}")));
    assert!(!is_proved(&format!("{take}; {leap}")));
    // Each claim follows from the other, and play is a draw.
    assert!(!is_proved("move swing { n = 41 - n }"));
}
