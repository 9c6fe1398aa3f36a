//! A false hint changes no answer: each query gives what it gives without the hint, or the error at the hint.

use fastrand::Rng;
use hissho_base::Result;
use hissho_engine::Backend;
use hissho_language::value::Value;
use hissho_testing::{for_each_seed, generator, shrinking};

use crate::{on, run};

#[derive(Default, Debug)]
struct Tally {
    answered: usize,
    refused: usize,
}

impl Tally {
    #[track_caller]
    fn judge(&mut self, found: Result<Vec<Value>>, truth: &Result<Vec<Value>>, query: &str) {
        let is_at_hint = |message: &str| ["rule is false", "not a symmetry"].iter().any(|it| message.contains(it));
        match found {
            Err(error) if is_at_hint(&error.message) => self.refused += 1,
            found => {
                let message = |result: &Result<_>| result.clone().map_err(|error| error.message.clone());
                assert_eq!(message(&found), message(truth), "{query}");
                self.answered += usize::from(found.is_ok());
            }
        }
    }
}

fn with_hint(game: &str, hint: &str) -> String {
    format!("{}  {hint}\n}}", game.strip_suffix('}').expect("a game ends in a brace"))
}

/// The truth comes from the same rules without the hint, which other tests hold to minimax.
fn check(seed: u64, game: &str, hint: &str, queries: &[String], tally: &mut Tally) {
    shrinking(game, |game| {
        for query in queries {
            let truth = run(&format!("{game}\n{query}"), on(Backend::Auto, 1));
            let text = format!("{}\n{query}", with_hint(game, hint));
            for options in [on(Backend::Native, 1 + seed as usize % 2), on(Backend::Interpreter, 1)] {
                tally.judge(run(&text, options), &truth, query);
            }
        }
    });
}

#[test]
fn false_hints_on_graphs_give_the_truth_or_the_error() {
    let mut tally = Tally::default();
    let queries =
        ["outcome(made)", "value(made, at = 1..3)", "str(best(made))", "remoteness(misere(made))", "grundy(2 * made)"];
    for_each_seed(60, |seed| {
        let game = generator::graph_game(seed).replace("assume", "#");
        let at = Rng::with_seed(seed).usize(2..4);
        let result =
            if game.contains("gain k") { "score 1" } else { ["turn loses", "draw", "turn wins"][seed as usize % 3] };
        let hint = match seed % 2 {
            0 => format!("known at % {at} == 0 => {result}"),
            _ => format!("symmetry {{ if at == {at} {{ at = {} }} }}", at - 1),
        };
        check(seed, &game, &hint, &queries.map(String::from), &mut tally);
    });
    assert!(tally.answered > 0 && tally.refused > 0, "{tally:?}");
}

/// Each hint is true of the plain game, and one extra move far from the root and from the end spoils it.
#[test]
fn hints_that_fail_at_one_far_position_give_the_truth_or_the_error() {
    let mut tally = Tally::default();
    for_each_seed(8, |seed| {
        let mut chance = Rng::with_seed(seed);
        let most = chance.u64(1..4);
        let far = (most + 1) * chance.u64(1_000..2_000);
        let root = 2 * far + (most + 1) * chance.u64(..100);
        let game = format!(
            "game made {{\n  state n = {root}\n  state side = true\n  move take(k in 1..min(n, {most})) {{ n -= k }}\n  \
             move clear if n == {far} and side {{ n = 0 }}\n}}"
        );
        let hint = match seed % 2 {
            0 => format!("known n % {} == 0 => turn loses", most + 1),
            _ => "symmetry { side = not side }".to_owned(),
        };
        let near = format!("n = {root}..{}", root + 5);
        let refute = format!("refute(made, fn(n) = n % {} == 0, {near})", most + 1);
        let others = "[str(best(made)), remoteness(made), grundy(made), outcome(made + made(n = 1))]".to_owned();
        check(seed, &game, &hint, &["outcome(made)".to_owned(), format!("losing(made, {near})"), others], &mut tally);

        // Not even where the assumption has filled the tables first.
        let strict = format!("let _ = outcome(made(n = {}))\n{refute}", root + 1);
        check(seed, &game, &format!("assume {hint}"), &[strict], &mut tally);
    });
    assert!(tally.answered > 0, "{tally:?}");
}
