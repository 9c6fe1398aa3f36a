//! The search for large games, made to run on small ones: with tiny tables, short rounds and several threads.

use fastrand::Rng;
use hissho_engine::{Backend, Options, planner};
use hissho_language::value::Position;
use hissho_solvers::{Method, Tuning};
use hissho_testing::minimax::{self, Graph};
use hissho_testing::{for_each_seed, generator, shrinking, start};

use crate::solvers::{Methods, check_game_with};
use crate::{engine_for, engine_with};

pub fn cramped(seed: u64, backend: Backend) -> Options {
    let mut chance = Rng::with_seed(seed);
    let most_table_bytes = [1, 500, 20_000][chance.usize(..3)];
    let tuning = Tuning {
        worker_bytes: usize::MAX,
        path_moves: 0,
        plain_moves: 0,
        first_round: chance.u64(1..40),
        first_trial: chance.u64(20..400),
        whole_below: [0, 250, 300][chance.usize(..3)],
        table_bytes: 1,
        most_table_bytes,
        recent_bytes: [1, 4_000][chance.usize(..2)],
        wide: 2,
        small_part: 3,
        near_positions: chance.usize(..6),
        graph_positions: [0, 0, 3, 30][chance.usize(..4)],
        run_bytes: [0, 20, usize::MAX][chance.usize(..3)],
        first_proof: [30, u64::MAX, u64::MAX][chance.usize(..3)],
        alone_for: [0, 0, 7][chance.usize(..3)],
        first_proof_search: chance.u64(1..20),
        derives_sweeps: true,
        large_array: 0,
    };
    Options { backend, threads: chance.usize(1..5), tuning, ..Options::default() }
}

#[test]
fn null_windows_agree_with_minimax_on_graphs() {
    let mut methods = Methods::new();
    for_each_seed(200, |seed| {
        let options = [Backend::Auto, Backend::Interpreter].map(|backend| cramped(seed, backend));
        check_game_with(&generator::graph_game(seed), seed, &options, &mut methods);
    });
    assert!(
        ["NullWindows", "RetrogradeWithoutEdges", "ForcedWin", "DepthFirstProofNumbers"]
            .iter()
            .all(|it| methods.contains_key(*it)),
        "{methods:?}"
    );
}

/// A true `known` rule of each kind in turn, for a position that minimax has solved.
fn true_claim(graph: &Graph, at: usize, is_scoring: bool, kind: usize) -> String {
    let worths = graph.worths();
    let value = worths[at].0;
    let best = graph.moves[at].iter().rfind(|(played, to)| minimax::after(played, worths[*to]).0 == value);
    match (kind % 4, best) {
        (1, _) if is_scoring => format!("score at least {}", value - at as i64 % 2),
        (2, _) if is_scoring => format!("score at most {}", value + at as i64 % 2),
        (1, _) if value >= 0 => "turn cannot lose".to_owned(),
        (1 | 2, _) if value <= 0 => "turn cannot win".to_owned(),
        (3, Some((played, _))) => format!("only go if (to, k) == {}", played.arguments[0]),
        _ => exact_claim(value, is_scoring),
    }
}

fn exact_claim(value: i64, is_scoring: bool) -> String {
    if is_scoring { format!("score {value}") } else { ["turn loses", "draw", "turn wins"][(value + 1) as usize].into() }
}

/// Claims are true for a third of the positions, and found by minimax.
#[test]
fn true_claims_change_no_answer_and_false_ones_are_found() {
    let mut refusals = 0;
    for_each_seed(120, |seed| {
        let text = generator::graph_game(seed);
        let engine = engine_for(&text, Backend::Interpreter);
        let root = start(&engine);
        let features = engine.features(&root);
        let graph = Graph::new(&engine, &root, 120);
        let Some(graph) = graph.filter(|it| {
            !features.is_puzzle && features.split.is_none() && !(features.scores.is_some() && it.has_cycle())
        }) else {
            return;
        };
        let is_scoring = features.scores.is_some();
        let claim = |at: usize, result: String| {
            let state = &graph.positions[at].parts[0].state;
            let turn = if text.contains("players") { [" and turn == X", " and turn == O"][state.turn] } else { "" };
            let word = if seed % 4 == 0 { "known" } else { "assume known" };
            format!("  {word} at == {} and side == {}{turn} => {result}\n", state.fields[0], state.fields[1])
        };
        let with = |claims: String| text.replace("  move go", &(claims + "  move go"));
        let worths = graph.worths();
        let claimed = (seed as usize % 3..worths.len()).step_by(3);
        let claims = claimed.map(|at| claim(at, true_claim(&graph, at, is_scoring, at + seed as usize / 3))).collect();
        check_game_with(&with(claims), seed, &[Options::default(), cramped(seed, Backend::Auto)], &mut Methods::new());
        if let Some(at) = (0..worths.len()).rfind(|&at| graph.endings[at].is_none()) {
            let value = worths[at].0;
            let worse = graph.moves[at].iter().find(|(played, to)| minimax::after(played, worths[*to]).0 < value);
            let falsehood = match (seed % 3, worse) {
                (0, Some((played, _))) => format!("only go if (to, k) == {}", played.arguments[0]),
                (1, _) if is_scoring => format!("score at most {}", value - 1),
                (1, _) if value == 1 => "turn cannot win".to_owned(),
                _ => exact_claim(i64::from(value != 1), is_scoring),
            };
            let text = with(claim(at, falsehood));
            shrinking(&text, |text| {
                let engine = engine_for(text, Backend::Auto);
                let answer = planner::value(&engine, &start(&engine));
                assert!(answer.is_err_and(|error| error.message.contains("is false")));
                refusals += 1;
            });
        }
    });
    assert!(refusals > 0);
}

/// Boards with lines to make, where other rules keep spoiling the plans that the lines suggest.
fn board_game(seed: u64) -> String {
    let mut chance = Rng::with_seed(seed);
    let (rows, cols, length) = [(3, 4, 3), (4, 4, 3), (4, 4, 4), (3, 5, 3), (2, 7, 3)][chance.usize(..5)];
    let mut cell = |_| ['X', 'O', '.', '.', '.', '.', '.', '.'][chance.usize(..8)];
    let board: Vec<String> = (0..rows).map(|_| (0..cols).map(&mut cell).collect()).collect();
    let twists = [
        ("", "terminal false => draw"),
        ("", "terminal board[1, 1] == previous and board[2, 2] == previous => draw"),
        ("require turn == O or c[2] != 2", "assume symmetry { board = flip(board) }"),
        (
            "if get(board, c + right, empty) == previous { board[c + right] = turn }",
            "estimate len(threats(where(board, turn), 3))",
        ),
        ("require get(board, c + down, X) != empty", "assume symmetry { board = mirror(board) }"),
        ("", "terminal has_line(where(board, previous) & row(board, 1), 2) => turn wins"),
    ];
    let (effect, rule) = twists[chance.usize(..twists.len())];
    let stuck = ["draw", "turn loses"][chance.usize(..2)];
    format!(
        "game made {{\n  players X, O\n  state board = grid(\"{}\")\n  \
         move place(c in where(board, empty)) {{ board[c] = turn; {effect} }}\n  \
         terminal has_line(where(board, previous), {length}) => previous wins\n  {rule}\n  stuck => {stuck}\n}}",
        board.join("/")
    )
}

/// These are too large for minimax, to which the plain search is held elsewhere.
#[test]
fn threads_and_threats_agree_with_the_plain_search_on_boards() {
    let mut methods = Vec::new();
    for_each_seed(120, |seed| {
        let text = board_game(seed);
        shrinking(&text, |text| {
            let plain = Options { tuning: Tuning { plain_moves: u64::MAX, ..Tuning::default() }, ..Options::default() };
            let mut options = cramped(seed, Backend::Native);
            options.tuning.most_table_bytes *= 100;
            options.tuning.recent_bytes = 4_000;
            let [expected, found] = [plain, options].map(|options| {
                let engine = engine_with(text, options);
                let root = start(&engine);
                let children = engine
                    .moves(&root)
                    .expect("it has moves")
                    .into_iter()
                    .take(2)
                    .map(|played| Position::clone(&played.to));
                let answer = |position| {
                    let (value, method) = planner::value(&engine, &position).expect("it has a value");
                    methods.push(method);
                    (value, planner::remoteness(&engine, &position, usize::MAX))
                };
                [root].into_iter().chain(children).map(answer).collect::<Vec<_>>()
            });
            assert_eq!(found, expected);
        });
    });
    assert!(methods.contains(&Method::ProofNumbers) && methods.contains(&Method::NullWindows));
}
