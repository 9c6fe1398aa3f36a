//! Periods, families, `unknown` and conjectures, each against a plain way to the same answer.

use std::collections::BTreeSet;

use fastrand::Rng;
use hissho_engine::{Backend, Options};
use hissho_language::interp::Machine;
use hissho_language::symbolic;
use hissho_language::value::{State, Value};
use hissho_testing::{for_each_seed, generator, shrinking, start};

use crate::{assert_all_true, engine_for, on, run};

/// Some are regular, and others only seem so. `K` and `C` stand for small numbers, and `L` for a larger one.
fn heap_game(seed: u64) -> String {
    let mut chance = Rng::with_seed(seed);
    let rules = [
        "(k in {K, 4, L}) if k <= n { n -= k }",
        "(k in 1..min(K, n)) { n = n - k }",
        "(to in max(0, n - K - 1)..n - 2) { n = to }",
        "(k in 1..n) { require k in {K, L}; n -= k }",
        "(k in [s for s in [K, 5] if n - s >= C]) { n -= k }",
        "(k in {K, L} & set(C..n)) { n -= k }",
        "(k in 1..n) if any(k == s for s in [K, L]) { n -= k }",
        " if n > L { n = C }",
        " if n == L { n = 1 }",
        " if n % 2 == 0 and n > 0 { n -= 1 }",
        " if n % 3 == 0 and n > K { n -= K }",
        " if n > 0 { n //= 2 }",
        "(a in C..(n - K) // 2) { split n = [a, n - K - a] }",
        "(a in 0..n - K) { split n = [r for r in [n - K - a, a] if r > 0] }",
        "(i in 1..n) { split n = [max(0, i - K), max(0, n - i - C)] }",
        "(a in 1..n - 1) if a <= n - a { split n = pieces(a) }",
        "(a in 1..n - 1) if a != n - a { split n = pieces(a) }",
        "(a in 1..n - K) if a != L { split n = [a, n - K - a] }",
        "(a in 1..n // 2 - C) { split n = pieces(a) }",
        "(a in max(1, n // 2 + C)..n - K) { split n = pieces(a) }",
        "(a in 1..n - 1) if a <= L { split n = [a, n - a, 0] }",
        "(a in 1..n - 1) if abs(2 * a - n) != K { split n = pieces(a) }",
        "(a in 1..n - 1) if a % 2 == 0 { split n = pieces(a) }",
    ];
    let mut text = "game made {\n  state n = 9\n  fn pieces(a) = [a, n - a]\n".to_owned();
    for at in 0..chance.usize(1..4) {
        let numbers = [("K", chance.u8(1..4)), ("C", chance.u8(0..3)), ("L", chance.u8(5..14))];
        let rule = rules[chance.usize(..rules.len())].to_owned();
        text +=
            &format!("  move go{at}{}\n", numbers.iter().fold(rule, |rule, it| rule.replace(it.0, &it.1.to_string())));
    }
    text + "}\n"
}

#[test]
fn what_the_analysis_finds_are_the_moves_of_every_heap_that_is_tried() {
    let mut counts = [0; 3];
    for_each_seed(400, |seed| {
        let text = heap_game(seed);
        shrinking(&text, |text| {
            let engine = engine_for(text, Backend::Interpreter);
            let part = start(&engine).parts[0].clone();
            let Some(rules) = symbolic::heap_rules(&engine, &part, 0).expect("nothing stops it") else {
                return counts[0] += 1;
            };
            counts[1 + usize::from(!rules.breaks.is_empty())] += 1;
            for heap in (rules.from..rules.from + 90).chain(1_000..1_002) {
                let mut machine = Machine::at(&engine, part.with(State { fields: vec![heap.into()], turn: 0 }));
                let options = machine.legal_moves(usize::MAX).expect("the rules are sound").into_iter().map(|played| {
                    let mut heaps: Vec<_> =
                        played.to.into_states().iter().filter_map(|it| it.fields[0].to_int()).collect();
                    heaps.sort_unstable();
                    heaps
                });
                assert_eq!(rules.options(heap), options.collect::<BTreeSet<_>>(), "at {heap}: {rules:?}");
            }
        });
    });
    assert!(counts.iter().all(|&count| count > 30), "{counts:?}");
}

/// With a second field, the same game gets no sparse-space method.
#[test]
fn a_proved_period_goes_on_and_sparse_spaces_give_the_plain_values() {
    for_each_seed(80, |seed| {
        let code: String = std::iter::repeat_with({
            let mut chance = Rng::with_seed(seed);
            move || chance.digit(8)
        })
        .take(3)
        .collect();
        let made = if seed % 2 == 0 {
            heap_game(seed)
        } else {
            format!("use octal\ngame made(code = \"0.{code}\") extends octal {{}}\n")
        };
        let text = made
            + "game plain extends made { state spare = 0 }\n\
            let values = grundy(plain, n = 0..2_500)\n\
            grundy(made, n = 0..2_500) == values\n\
            fn is_sound(p) = p == none or not p.proved or values[p.start + 1..2_501 - p.length] == values[p.start + 1 + p.length..2_501]\n\
            all(is_sound(period(made, n = first..last)) for first in [0, 3] for last in list(4..70) + [200, 600])";
        assert_all_true(&text, on(Backend::Auto, 1));
    });
}

#[test]
fn families_on_threads_agree_with_their_members_one_by_one() {
    for_each_seed(60, |seed| {
        let mut chance = Rng::with_seed(seed);
        let members = [
            "move extra(k in takes) if k <= a { a -= k }",
            "let doubled = [2 * k for k in takes]; move extra(k in doubled) if k <= b + size and b > 0 { b = max(0, b - k) }",
            "fn reach(k) = k + size; move extra if a >= reach(1) { a -= reach(1) }",
            "move extra if a > 3 { a -= min(1..3, by = fn(k) = (k + size) % 3) }",
            "state rest = [size]; move extra if len(rest) > 0 and a >= rest[1] { a -= rest[1]; rest = [] }",
            "move extra if a > 0 { a -= 1 + 0 // (size - 3) }",
        ];
        let header = format!("game made(size = 1, takes = {{1}}) {{\n  {}\n", members[chance.usize(..members.len())]);
        let game = generator::integer_game(seed).replace("game made {\n", &header);
        let family = "let family = [made(size, takes) for size in 1..4 for takes in [{1}, {2, 3}, {1, 5}]]\n";
        let together = format!(
            "{game}\n{family}outcome(made, size = 1..5, takes = [{{2}}, {{1, 4}}])\n\
             outcome(made, size = 1..5, a = 0..15, b = 0..13)\n\
             [[(p.size, p.takes) for p in class] for class in classes(family, a = 0..9, b = 0..2)]"
        );
        let apart = format!(
            "{game}\n{family}[[outcome(made(size, takes)) for takes in [{{2}}, {{1, 4}}]] for size in 1..5]\n\
             [[[outcome(made(size, a = a, b = b)) for b in 0..13] for a in 0..15] for size in 1..5]\n\
             let lost = [{{(a, b) for a in 0..9 for b in 0..2 if outcome(p(a = a, b = b)) == loss}} for p in family]\n\
             [[(p.size, p.takes) for (p, it) in zip(family, lost) if it == own] for (i, own) in enumerate(lost) if index_of(lost, own) == i]"
        );

        // Either way may meet an error of the rules that the answer does not depend on.
        match (run(&together, on(Backend::Auto, chance.usize(1..4))), run(&apart, on(Backend::Interpreter, 1))) {
            (Ok(together), Ok(apart)) => assert_eq!(together, apart),
            (Err(error), _) | (_, Err(error)) => assert!(error.message.contains("zero"), "{}", error.message),
        }
    });
}

/// The definition itself: two games in which the endings go to X, who starts, or to O.
#[test]
fn unknown_is_where_it_matters_whom_the_endings_count_for() {
    let mut unknowns = 0;
    for_each_seed(150, |seed| {
        let graph = generator::graph_game(seed);
        let edges = graph.lines().next().and_then(|line| line.split_once(" made")).expect("it has a header").1;
        let again = ["", "if k > 1 { again }"][seed as usize % 2];
        let stuck = ["turn loses", "draw", "CUT"][seed as usize % 3];
        let game = |name: &str, ending: &str| {
            let rules = format!(
                "terminal at % 7 == 0 => CUT; stuck => {stuck}\n  move go((to, k) in edges[at]) {{ at = to; {again} }}"
            );
            format!("game {name}{edges}\n  players X, O; state at = 1\n  {}\n}}\n", rules.replace("CUT", ending))
        };
        let text = game("made", "unknown")
            + &game("lucky", "X wins")
            + &game("unlucky", "O wins")
            + "let all_at = 1..len(made.edges)\n\
            let expected = [if a == b { a } else { unknown } for (a, b) in zip(outcome(lucky, at = all_at), outcome(unlucky, at = all_at))]\n\
            outcome(made, at = all_at) == expected and losing(made, at = all_at) == {at for at in all_at if expected[at] == loss}\n\
            fn is_sure(at) = expected[at] != unknown and remoteness(lucky(at = at)) == remoteness(unlucky(at = at))\n\
            all(remoteness(made(at = at)) == remoteness(lucky(at = at)) for at in all_at if is_sure(at))\n";
        assert_all_true(&text, on([Backend::Auto, Backend::Interpreter][seed as usize / 6 % 2], 1));
        let doubtful = format!("{text}[remoteness(made(at = first(at for at in all_at if not is_sure(at))))]");
        let message = run(&doubtful, Options::default()).expect_err("there is no sure answer").message.clone();
        unknowns += u32::from(message.contains("unknown"));
    });
    assert!(unknowns > 50);
}

/// A game that just looks its score up.
fn with_scores(scores: &str) -> String {
    format!("game made {{ state a = 0; state b = 0; move stay if false {{ a = 0 }}; stuck => score {scores} }}\n")
}

#[test]
fn a_planted_formula_is_found_and_holds_far_beyond_its_data() {
    for_each_seed(8, |seed| {
        let mut chance = Rng::with_seed(seed);
        let mut term = || {
            let inner = ["a", "b", "(a + b)", "min(a, b)", "abs(a - b)", "(a xor b)"][chance.usize(..6)];
            format!("({inner} {} {})", ["%", "//", "+"][chance.usize(..3)], chance.u8(2..4))
        };
        let (planted, query) = match seed % 2 {
            0 => (format!("{} + {} * {}", term(), 2 + seed % 3, term()), "guess_grundy"),
            _ => (format!("if {} == {} or (a, b) == (1, 2) {{ -1 }} else {{ 1 }}", term(), term()), "guess"),
        };
        let text = with_scores(&planted)
            + &format!("refute(made, {query}(made, a = 0..30, b = 0..30)[1].test, a = 0..170, b = 0..170) == none");
        assert_all_true(&text, Options::default());
    });
}

#[test]
fn random_tables_give_no_conjecture() {
    for_each_seed(6, |seed| {
        let mut chance = Rng::with_seed(seed);
        let (query, odds) = [("guess", 2), ("guess", 20), ("guess_grundy", 6)][seed as usize % 3];
        let table = Value::list((0..400).map(|_| chance.i64(-1..odds - 1)));
        let sweep = if seed % 2 == 0 { "a = 0..19, b = 0..19" } else { "b = 0..399" };
        let text = with_scores(&format!("{table}[20 * a + b + 1]")) + &format!("{query}(made, {sweep}) == []");
        assert_all_true(&text, Options::default());
    });
}
