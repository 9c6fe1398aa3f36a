//! With the prover's turn early, what it proves changes no answer.

use hissho_engine::{Backend, Options};
use hissho_solvers::Tuning;
use hissho_testing::{for_each_seed, hinted, shrinking};

use crate::run;
use crate::search::cramped;

/// The truth comes from the same rules with no hint and no proof, which other tests hold to minimax.
fn check(seed: u64, game: &str, queries: &[&str]) {
    let is_hint = |line: &&str| ["known", "symmetry", "estimate"].iter().any(|word| line.trim().starts_with(word));
    let unproved = Options { tuning: Tuning { first_proof: u64::MAX, ..Tuning::default() }, ..Options::default() };
    let first_proof = [0, 0, 9][seed as usize % 3];
    let plain = Options { tuning: Tuning { first_proof, ..Tuning::default() }, ..Options::default() };
    let early = |options: Options| Options { tuning: Tuning { first_proof, ..options.tuning }, ..options };
    shrinking(game, |game| {
        let bare = game.lines().filter(|line| !is_hint(line)).collect::<Vec<_>>().join("\n");
        let truth =
            |query: &&str| run(&format!("{bare}\n{query}"), unproved).ok().map(|values| (query.to_string(), values));
        let (queries, truths): (Vec<_>, Vec<_>) = queries.iter().filter_map(truth).unzip();
        for options in [plain, early(cramped(seed, Backend::Native)), early(cramped(seed, Backend::Interpreter))] {
            match run(&format!("{game}\n{}", queries.join("\n")), options) {
                Ok(values) => assert_eq!(values, truths.concat(), "{queries:?}"),
                Err(error) => {
                    let is_at_hint = ["rule is false", "not a symmetry"].iter().any(|it| error.message.contains(it));
                    assert!(is_at_hint, "{}", error.message);
                }
            }
        }
    });
}

#[test]
fn what_is_proved_of_a_game_changes_no_answer() {
    let queries = [
        "value(made)",
        "str(best(made))",
        "remoteness(made)",
        "[value(p) for p in reachable(made)]",
        "remoteness(misere(made))",
        "str([canonical(m.to) for m in options(made)])",
        "value(made(heaps = [5, 1, 6]))",
        "value(made(turn = O))",
    ];
    for_each_seed(90, |seed| check(seed, &hinted::game(seed), &queries));
}

#[test]
fn what_is_proved_of_a_puzzle_changes_no_route() {
    let queries =
        ["str(shortest(made))", "str(best_line(made))", "[(value(p), remoteness(p)) for p in reachable(made)]"];
    for_each_seed(60, |seed| check(seed, &hinted::puzzle(seed), &queries));
}
