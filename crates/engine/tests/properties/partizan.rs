//! Sums with two sides: forms, outcomes and counts against plain recursions over `options`, written in the language.

use fastrand::Rng;
use hissho_engine::{Backend, Options};
use hissho_solvers::Tuning;
use hissho_testing::for_each_seed;

use crate::{assert_all_true, on};

const PLAIN: &str = "
memo fn wins(p) = if is_over(p) { value(p) == 1 } else { any(not wins(q) for q in options(p)) }
memo fn leaves(p) = if is_over(p) { 1 } else { sum(leaves(m.to) for m in moves(p)) }
memo fn by_options(p) {
  let sides = [join([by_options(q) for q in options(p(turn = side))], ',') for side in [X, O]]
  form(f'{{{sides[1]}|{sides[2]}}}')
}
game pile { state n = 2; move take(k in 1..n) { n -= k } }
";

/// Each node has moves of its own for either player, to lower nodes, and some of them split.
fn partizan_game(chance: &mut Rng) -> String {
    let mut moves = |from: usize| {
        let count = if from == 1 { 0 } else { chance.usize(..3) };
        let mut parts = || (0..[1, 1, 1, 2, 0][chance.usize(..5)]).map(|_| chance.usize(1..from)).collect::<Vec<_>>();
        (0..count).map(|_| parts()).collect::<Vec<_>>()
    };
    let edges: Vec<_> = (1..=7).map(|from| [moves(from), moves(from)]).collect();
    let effect =
        ["split at = to", "if len(to) == 1 { at = to[1] } else { split at = to }", "at = first(to, default = 1)"];
    let extra = [
        "",
        "assume symmetry { side = abs(side) }",
        "terminal at == 3 => previous wins",
        "assume symmetry { side = if turn == X { 1 } else { -1 } }",
    ];
    format!(
        "game made(edges = {edges:?}) {{\n  players X, O; state at = 7; state side = -1; {}\n  \
         move go(to in edges[at][if turn == X {{ 1 }} else {{ 2 }}]) {{ side = -side; {} }}\n}}",
        extra[chance.usize(..4)],
        effect[chance.usize(..3)]
    )
}

#[test]
fn forms_and_outcomes_of_sums_agree_with_minimax_on_the_whole() {
    for_each_seed(160, |seed| {
        let mut chance = Rng::with_seed(seed);
        let game = partizan_game(&mut chance);
        let sign = ["+", "-"][chance.usize(..2)];
        let at = chance.usize(2..7);
        let pile = chance.usize(..3);
        let turn = ["X", "O"][chance.usize(..2)];
        let text = format!(
            "{game}{PLAIN}let (p, q) = (made(turn = {turn}), made(at = {at}, turn = {turn}))
             let whole = p {sign} q + pile(n = {pile})
             canonical(p) == by_options(p) and canonical(-p) == by_options(-p)
             canonical(whole) == canonical(p) {sign} canonical(q) + form('*{pile}')
             all((outcome(it) == win) == wins(it) for it in [whole, -whole, -p, misere(whole)] + options(whole))
             outcome_class(whole) == outcome_class(canonical(whole))
             census(whole).leaves == leaves(whole) and outcome(p - p) == loss and -(-whole) == whole
             (remoteness(whole) % 2 == 1) == wins(whole)"
        );
        let options = on([Backend::Native, Backend::Interpreter][seed as usize % 2], 1);
        assert_all_true(&text, options);
        // So small a budget sends outcomes to the search.
        let outcomes =
            text.lines().filter(|line| !line.trim_start().starts_with("canonical")).collect::<Vec<_>>().join("\n");
        assert_all_true(&outcomes, Options { tuning: Tuning { small_part: 1, ..options.tuning }, ..options });
    });
}
