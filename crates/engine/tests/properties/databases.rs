//! A database holds what plain minimax gives: on both back ends, on several threads, and in next to no memory.

use fastrand::Rng;
use hissho_database::cluster::Cluster;
use hissho_engine::cache::questions::Layers;
use hissho_engine::queries::tabulate;
use hissho_engine::{Backend, Engine, Options, cache};
use hissho_language::interp::member;
use hissho_language::value::Value;
use hissho_solvers::Tuning;
use hissho_testing::minimax::Graph;
use hissho_testing::{for_each_seed, generator, roots, shrinking};

use crate::engine_with;

fn check_database(engine: &Engine, graph: &Graph) {
    let root = &graph.positions[0];
    let folder = tempfile::tempdir().expect("there is a folder for temporary files");
    let game = engine.features(root);
    let made = tabulate::tabulate(engine, root, folder.path());
    if game.scores.is_some() && graph.has_cycle() {
        return assert!(made.is_err_and(|error| error.message.contains("must not repeat")));
    }
    let made = made.unwrap_or_else(|error| panic!("{root}: {error:?}"));
    let mut counts = [0usize; 3];
    for (position, (value, moves)) in graph.positions.iter().zip(graph.worths()) {
        let is_unsolved = game.is_puzzle && value != 1;
        let value = if is_unsolved { -1 } else { value };
        counts[(value.signum() + 1) as usize] += 1;
        let remoteness = (value != 0 && !is_unsolved && game.scores.is_none()).then_some(moves);
        if engine.terminal_value(position) == Ok(None) {
            assert_eq!(cache::tabulated(engine, position), Ok(Some((value, remoteness))), "{position}");
        }
    }
    assert_eq!(["losses", "draws", "wins"].map(|name| member(&made, name)), counts.map(|count| Ok(count.into())));
    assert_eq!(member(&made, "positions"), Ok(graph.positions.len().into()));
}

fn check_game(text: &str, seed: u64, most: usize) -> usize {
    shrinking(text, |text| {
        let mut chance = Rng::with_seed(seed);
        let tuning = Tuning { worker_bytes: [900, 6_000, usize::MAX][chance.usize(..3)], ..Tuning::default() };
        let backend = if chance.u8(..3) == 0 { Backend::Interpreter } else { Backend::Auto };
        let engine = engine_with(text, Options { backend, threads: chance.usize(1..4), tuning, ..Options::default() });
        let graphs: Vec<_> = roots(&engine).iter().filter_map(|root| Graph::new(&engine, root, most)).collect();
        for graph in &graphs {
            let root = &graph.positions[0];
            let depth = chance.usize(..12);
            let is_symmetric = chance.bool();
            let sizes = cache::ask(&engine, root, &Layers { depth, is_symmetric }).map(Value::list);
            assert_eq!(tabulate::layers_on(&engine, &Cluster::default(), root, depth, is_symmetric), sizes);
            if !engine.has_unknown(root) {
                check_database(&engine, graph);
            }
        }
        graphs.len()
    })
}

#[test]
fn databases_agree_with_minimax_on_graphs() {
    let mut count = 0;
    for_each_seed(70, |seed| count += check_game(&generator::graph_game(seed), seed, 120));
    assert!(count > 0);
}

#[test]
fn databases_agree_with_minimax_on_any_game() {
    let mut count = 0;
    for_each_seed(25, |seed| count += check_game(&generator::game_without_hints(seed), seed, 120));
    assert!(count > 0);
}
