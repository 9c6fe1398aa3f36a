//! Scoring games with cycles, against minimax to a depth at which play that goes on is worth 0.

use fastrand::Rng;
use hissho_engine::Backend;
use hissho_language::check::Builtin;
use hissho_language::interp::member;
use hissho_language::value::Value;
use hissho_testing::minimax::Graph;
use hissho_testing::{for_each_seed, shrinking, start};

use crate::engine_with;
use crate::search::cramped;
use crate::solvers::ask;

/// Moves within a group of five positions gain nothing, but in one game of five.
fn game(seed: u64) -> String {
    let mut chance = Rng::with_seed(seed);
    let size = 5 * chance.usize(1..6);
    let mut moves_from = |from: usize| {
        let group = from / 5 * 5;
        let moves = (0..chance.usize(..4)).map(|_| {
            let to = chance.usize(group.saturating_sub(3)..group + 5);
            let gain = if to < group || seed.is_multiple_of(5) { chance.i8(-5..6) } else { 0 };
            format!("({}, {gain}, {})", to + 1, chance.u8(..5) == 0)
        });
        format!("[{}]", moves.collect::<Vec<_>>().join(", "))
    };
    let edges = (0..size).map(&mut moves_from).collect::<Vec<_>>().join(", ");
    format!(
        "game made(edges = [{edges}]) {{\n  state at = {size}\n  stuck => score at % 7 - 3\n  \
         move go((to, k, stays) in edges[at]) {{ at = to; gain k; if stays {{ again }} }}\n}}"
    )
}

/// Group by group, so that no cut-off falls between a gain and the reply that wins it back.
fn values(graph: &Graph) -> Vec<i64> {
    let mut values = vec![0; graph.moves.len()];
    let group = |at: usize| (graph.positions[at].parts[0].state.fields[0].to_int().unwrap_or(0) - 1) / 5;
    for current in 0..6 {
        for _ in 0..=values.len() {
            let value = |at: usize| {
                let best = graph.moves[at].iter().map(|(played, child)| played.worth(values[*child])).max();
                if group(at) == current { best.or(graph.endings[at]).unwrap_or(0) } else { values[at] }
            };
            values = (0..values.len()).map(value).collect();
        }
    }
    values
}

/// What the moves bring the player who makes the first, with the ending if they reach one.
fn total_of(line: &Value, graph: &Graph, mut at: usize) -> i64 {
    let mut side = 1;
    let mut total = 0;
    for record in line.items().expect("it is a list") {
        let is_it =
            |played: &hissho_language::interp::Move| member(&record, "args") == Ok(played.arguments.clone().into());
        let (played, child) = graph.moves[at].iter().find(|it| is_it(&it.0)).expect("it is legal");
        total += side * played.gain;
        side = if played.again { side } else { -side };
        at = *child;
    }
    total + side * graph.endings[at].unwrap_or(0)
}

#[test]
fn endless_play_is_worth_nothing_and_the_best_line_brings_the_value() {
    let mut refusals = 0;
    for_each_seed(400, |seed| {
        shrinking(&game(seed), |text| {
            let options = if seed % 2 == 0 { cramped(seed, Backend::Auto) } else { Default::default() };
            let engine = engine_with(text, options);
            let graph = Graph::new(&engine, &start(&engine), 100).expect("it is small");
            if graph.has_gaining_cycle() {
                let value = ask(&engine, Builtin::Value, &start(&engine).into(), &[]);
                refusals += usize::from(value.is_err_and(|error| error.message.contains("a move of a cycle gains")));
                return;
            }
            for (at, value) in values(&graph).into_iter().enumerate() {
                let position = Value::from(graph.positions[at].clone());
                assert_eq!(ask(&engine, Builtin::Value, &position, &[]), Ok(value.into()), "{position}");
                let line = ask(&engine, Builtin::BestLine, &position, &[]).expect("it has a line");
                assert_eq!(total_of(&line, &graph, at), value, "{position}: {line}");
            }
        });
    });
    assert!(refusals > 0);
}
