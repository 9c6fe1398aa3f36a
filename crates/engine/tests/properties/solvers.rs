//! Every query gives what plain minimax gives, on both back ends.

use std::collections::BTreeMap;

use hissho_base::{Diagnostic, Result};
use hissho_engine::planner::grundy;
use hissho_engine::{Backend, Engine, Options, planner, record_of};
use hissho_language::check::{Builtin, Power};
use hissho_language::interp::{Machine, member};
use hissho_language::value::{List, Value};
use hissho_solvers::Method;
use hissho_testing::minimax::{Graph, after};
use hissho_testing::{for_each_seed, generator, roots, shrinking, start};

use crate::{engine_for, engine_with};

pub fn ask(engine: &Engine, builtin: Builtin, position: &Value, named: &[(&str, Value)]) -> Result<Value> {
    let arguments =
        [(None, position.clone())].into_iter().chain(named.iter().map(|(name, value)| (Some(*name), value.clone())));
    Machine::new(engine, Power::Print).builtin(builtin, builtin.signature().bind(arguments)?)
}

/// How often each method answered.
pub type Methods = BTreeMap<String, usize>;

fn check_values(engine: &Engine, graph: &Graph, seed: u64, methods: &mut Methods) {
    let features = engine.features(&graph.positions[0]);
    let worths = graph.worths();
    // Each order of questions leaves other things in the tables.
    let mut order: Vec<_> = (0..worths.len()).collect();
    fastrand::Rng::with_seed(seed).shuffle(&mut order);
    for at in order.into_iter().take(20).chain([0]) {
        let position = Value::from(graph.positions[at].clone());
        let (value, moves) = worths[at];
        let is_unsolved = features.is_puzzle && value != 1;
        let answer = |builtin, named: &[_]| {
            ask(engine, builtin, &position, named).unwrap_or_else(|it| panic!("{builtin:?} of {position}: {it:?}"))
        };
        *methods
            .entry(format!("{:?}", planner::value(engine, &graph.positions[at]).expect("it has a value").1))
            .or_default() += 1;
        assert_eq!(answer(Builtin::Value, &[]), Value::Int(if is_unsolved { -1 } else { value }), "{position}");
        let best = |is_fastest: bool| {
            let keeps =
                |worth: (i64, u64)| is_unsolved || worth.0 == value && (!is_fastest || value == 0 || worth.1 == moves);
            Value::list(
                graph.moves[at]
                    .iter()
                    .filter(|(it, child)| keeps(after(it, worths[*child])))
                    .map(|it| record_of(it.0.clone())),
            )
        };
        assert_eq!(answer(Builtin::Best, &[]), best(false), "{position}");
        if features.scores.is_none() {
            let remoteness = (value != 0 && !is_unsolved).then_some(moves);
            assert_eq!(answer(Builtin::Remoteness, &[]), remoteness.into(), "{position}");
            assert_eq!(answer(Builtin::Best, &[("fastest", true.into())]), best(true), "{position}");
            assert!(remoteness.is_none() || answer(Builtin::BestLine, &[]).size() == Ok(moves as usize), "{position}");
        }
    }
}

fn check_counts(engine: &Engine, graph: &Graph, root: &Value) {
    assert_eq!(ask(engine, Builtin::Reachable, root, &[]), Ok(Value::list(graph.positions.iter().cloned())));
    assert_eq!(
        ask(engine, Builtin::Layers, root, &[]),
        Ok(Value::list(graph.depths.chunk_by(|a, b| a == b).map(<[_]>::len)))
    );
    for depth in 0..4usize {
        assert_eq!(ask(engine, Builtin::Perft, root, &[("depth", depth.into())]), Ok(graph.perft(0, depth).into()));
    }
    let census = ask(engine, Builtin::Census, root, &[]);
    let mut counts = [0; 4];
    assert_eq!(census.is_err(), graph.has_cycle());
    if let Ok(census) = census
        && graph.census(0, 1, 0, &mut counts).is_some()
    {
        assert_eq!(
            ["nodes", "losses", "draws", "wins"].map(|name| member(&census, name)),
            counts.map(|count| Ok(count.into()))
        );
    }
    let is_normal = graph.endings.iter().flatten().all(|&value| value == -1) && !graph.has_cycle();
    if grundy::obstacle_to_grundy(engine, &graph.positions[0]).is_none() {
        let found = grundy::grundy(engine, &graph.positions[0]).ok().and_then(Result::ok);
        assert_eq!(found, is_normal.then(|| graph.grundy()));
    }
}

fn check_puzzle(engine: &Engine, graph: &Graph, root: &Value) {
    let goals = graph.positions.iter().zip(&graph.endings).filter(|(_, ending)| **ending == Some(1));
    let goals: std::collections::BTreeSet<_> = goals.map(|(position, _)| position.clone()).collect();
    assert_eq!(ask(engine, Builtin::Solutions, root, &[]), Ok(Value::list(goals)));
    if graph.positions.len() <= 30 && graph.moves.iter().all(|moves| moves.len() <= 4) {
        let mut expected = Vec::new();
        let lines = ask(engine, Builtin::Lines, root, &[("limit", 40i64.into())]).expect("it has lines");
        graph.lines(&mut vec![0], 40, &mut expected);
        let index = |played: Value| graph.positions.get_index_of(member(&played, "to").ok()?.as_position().ok()?);
        let found =
            lines.items().into_iter().flatten().map(|line| line.items().ok()?.map(index).collect::<Option<Vec<_>>>());
        assert_eq!(found.collect::<Option<Vec<_>>>(), Some(expected));
    }
}

fn check_game(text: &str, seed: u64, methods: &mut Methods) {
    check_game_with(
        text,
        seed,
        &[Backend::Auto, Backend::Interpreter].map(|backend| Options { backend, ..Options::default() }),
        methods,
    );
}

pub fn check_game_with(text: &str, seed: u64, all_options: &[Options], methods: &mut Methods) {
    shrinking(text, |text| {
        for &options in all_options {
            let engine = engine_with(text, options);
            for position in &roots(&engine) {
                let root = Value::from(position.clone());
                let Some(graph) = Graph::new(&engine, position, 120) else { continue };
                check_counts(&engine, &graph, &root);
                if engine.features(position).is_puzzle {
                    check_puzzle(&engine, &graph, &root);
                }
                if engine.features(position).scores.is_none() || !graph.has_cycle() {
                    check_values(&engine, &graph, seed, methods);
                }
            }
        }
    });
}

#[test]
fn solvers_agree_with_minimax_on_graphs() {
    let mut methods = Methods::new();
    for_each_seed(400, |seed| check_game(&generator::graph_game(seed), seed, &mut methods));
    assert!(
        ["AlphaBeta", "Retrograde", "Grundy", "BreadthFirst"].iter().all(|it| methods.contains_key(*it)),
        "{methods:?}"
    );
}

#[test]
fn solvers_agree_with_minimax_on_any_compiled_game() {
    check_any_games(Backend::Auto);
}

#[test]
fn solvers_agree_with_minimax_on_any_interpreted_game() {
    check_any_games(Backend::Interpreter);
}

fn check_any_games(backend: Backend) {
    let options = [Options { backend, ..Options::default() }];
    let mut methods = Methods::new();
    for_each_seed(150, |seed| check_game_with(&generator::game_without_hints(seed), seed, &options, &mut methods));
    assert!(methods.contains_key("AlphaBeta"), "{methods:?}");
}

/// The interpreter fills no arrays, and its searches are held to minimax above.
#[test]
fn arrays_agree_with_searches() {
    let mut from_arrays = 0;
    let mut answered = 0;
    for_each_seed(120, |seed| {
        let text = generator::integer_game(seed);
        shrinking(&text, |text| {
            let range = |first, last| Value::from(List::range(first, last).expect("it is short"));
            let sweeps = [[("a", range(2, 39)), ("b", range(0, 36))], [("b", range(1, 16)), ("a", range(-3, 66))]];
            let engines = [Backend::Native, Backend::Interpreter].map(|backend| engine_for(text, backend));
            for builtin in [Builtin::Outcome, Builtin::Grundy, Builtin::Losing] {
                let [compiled, plain] = engines.each_ref().map(|engine| {
                    let is_misere = seed % 3 == 0 && !text.contains("split");
                    let root = if is_misere {
                        ask(engine, Builtin::Misere, &start(engine).into(), &[])?
                    } else {
                        start(engine).into()
                    };
                    ask(engine, builtin, &root, &sweeps[seed as usize % 2])
                });
                answered += usize::from(plain.is_ok());
                let wording = |error: Diagnostic| (error.severity, error.message.clone(), error.span);
                assert_eq!(compiled.map_err(wording), plain.map_err(wording), "{builtin:?}");
            }
            let method = planner::value(&engines[0], &start(&engines[0])).map(|it| it.1);
            from_arrays += usize::from(method == Ok(Method::Array));
        });
    });
    assert!(from_arrays > 0 && answered > 0);
}
