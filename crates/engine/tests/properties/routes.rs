//! A puzzle's routes against the Bellman-Ford method, by every method and whatever its estimate claims.

use fastrand::Rng;
use hissho_engine::planner::puzzles;
use hissho_engine::{Backend, Engine, planner};
use hissho_language::interp::Move;
use hissho_testing::minimax::Graph;
use hissho_testing::{for_each_seed, shrinking, start};

use crate::search::cramped;
use crate::{engine_for, engine_with};

/// Its moves have gains from the range, if there is one.
fn puzzle(seed: u64, gains: Option<std::ops::Range<i8>>, estimate: &str) -> String {
    let mut chance = Rng::with_seed(seed);
    let size = chance.usize(4..60);
    let mut moves_from = |from: usize| {
        let moves = (0..chance.usize(1..4)).map(|_| {
            let to = (from + chance.usize(..7)).saturating_sub(4).clamp(1, size);
            format!("({to}, {})", gains.clone().map_or(0, |gains| chance.i8(gains)))
        });
        format!("[{}]", moves.collect::<Vec<_>>().join(", "))
    };
    let edges = (1..=size).map(&mut moves_from).collect::<Vec<_>>().join(", ");
    let gain = if gains.is_some() { "gain k" } else { "" };
    format!(
        "puzzle made(edges = [{edges}]) {{\n  state at = {size}\n  goal at <= 2\n  {estimate}\n  \
         move go((to, k) in edges[at]) {{ at = to; {gain} }}\n}}"
    )
}

/// Takes the first move that is as good as the best.
fn first_best_route(
    graph: &Graph,
    mut at: usize,
    merits: &[Option<(i64, i64)>],
    counts_gains: bool,
) -> Option<Vec<String>> {
    let mut route = Vec::new();
    while let (total, moves @ ..0) = merits[at]? {
        let keeps = |(played, child): &&(Move, usize)| {
            merits[*child] == Some((total - if counts_gains { played.gain } else { 0 }, moves + 1))
        };
        let (played, child) = graph.moves[at].iter().find(keeps).expect("some move is the best");
        route.push(played.text());
        at = *child;
    }
    Some(route)
}

fn check(engine: &Engine, graph: &Graph) {
    let texts = |route: Option<Vec<Move>>| Some(route?.iter().map(Move::text).collect::<Vec<_>>());
    let distance = |(value, moves): (i64, u64)| (value == 1).then_some((0, -(moves as i64)));
    let distances: Vec<_> = graph.worths().into_iter().map(distance).collect();
    let totals = graph.totals();
    for (at, position) in graph.positions.iter().enumerate().step_by(5) {
        assert_eq!(puzzles::shortest(engine, position).map(texts), Ok(first_best_route(graph, at, &distances, false)));
        assert_eq!(planner::value(engine, position).map(|it| it.0 == 1), Ok(distances[at].is_some()));
        let moves = distances[at].map(|distance| distance.1.unsigned_abs());
        assert_eq!(planner::remoteness(engine, position, usize::MAX), Ok(moves));
        let best = puzzles::best_route(engine, position).map(texts);
        match &totals {
            Some(totals) => assert_eq!(best, Ok(first_best_route(graph, at, totals, true))),
            None => assert!(at > 0 || best.is_err_and(|error| error.message.contains("positive total"))),
        }
    }
}

#[test]
fn every_method_gives_the_first_of_the_best_routes() {
    for_each_seed(300, |seed| {
        let gains = [None, None, Some(-4..1), Some(-6..2)][seed as usize % 4].clone();
        let plain = engine_for(&puzzle(seed, gains.clone(), ""), Backend::Interpreter);
        let graph = Graph::new(&plain, &start(&plain), 100).expect("it is small");
        // A bound that is true, and far from consistent: a random share of what remains.
        let mut bounds = vec![0; 60];
        let mut chance = Rng::with_seed(seed);
        for (position, merit) in graph.positions.iter().zip(graph.totals().unwrap_or_default()) {
            let (total, moves) = merit.unwrap_or((-99, -99));
            let at = position.parts[0].state.fields[0].as_count().expect("it is a number");
            bounds[at - 1] = if gains.is_some() { total } else { moves } + chance.i64(0..4);
        }
        let assumed = if graph.totals().is_some() { format!("assume estimate {bounds:?}[at]") } else { String::new() };
        for estimate in ["", "estimate -((at + 1) // 4)", "estimate -2 * at", &assumed] {
            shrinking(&puzzle(seed, gains.clone(), estimate), |text| {
                let engine = engine_with(text, cramped(seed, Backend::Auto));
                check(&engine, &Graph::new(&engine, &start(&engine), 100).expect("it is small"));
            });
        }
    });
}
