//! The kernels that skip moves against the one that tries them all, and that against a search.

use std::collections::BTreeMap;

use fastrand::Rng;
use hissho_engine::{Backend, Options, cache};
use hissho_rules::lattice::Measure;
use hissho_testing::{for_each_seed, shrinking, start, values_of_script};

use crate::{engine_with, on, run};

/// `K` and `C` stand for small numbers, and `L` for a larger one. `GUARD` may spoil a shape.
const ON_ONE_HEAP: [&str; 30] = [
    "(k in range(a // 2, 1, -K)) if GUARD { a -= k }",
    "(to in reverse(a // 3..a - 1)) if a > 0 { a = to }",
    "(k in 2..min(a, L)) { a //= k }",
    "(k in 1..a) if GUARD { a -= k }",
    "(to in C..a - K) if GUARD { a = to }",
    "(k in 1..a) if k != L and GUARD { a -= k }",
    "(k in 1..a) if k % (K + 1) == C { a -= k }",
    "(k in 1..a // K) if GUARD { a -= K * k }",
    "(k in 1..a // (K + 1)) if GUARD { a -= k }",
    "(to in 0..a - 1) if (K + 1) * to >= K * a { a = to }",
    "(k in a // 2 + 1..a) if GUARD { a -= k }",
    "(k in 1..min(a, L)) if GUARD { a -= k }",
    "(k in L..min(a, L + 20)) { a -= k }",
    "(k in 1..isqrt(abs(a))) if k <= a { a -= k }",
    "(k in 1..min(a, a * a % 37)) { a -= k }",
    "(k in {K, 4, L}) if k <= a and GUARD { a -= k }",
    "(k in [K, 70, 131]) if k < a { a -= k }",
    "(k in 1..isqrt(max(a, 0))) if GUARD { a -= k * k }",
    "(k in 1..a) if k * (k + 1) // 2 <= a { a -= k * (k + 1) // 2 }",
    "(to in 0..a - 1) if is_prime(a - to) and GUARD { a = to }",
    "(k in 1..a) if is_odd_sum(k) { a -= k }",
    "(k in 1..a) if k * k <= a { a -= k }",
    "(k in 1..a) if k <= sqrt(a) { a -= k }",
    "(k in amounts) if k <= a { a -= k }",
    "(k in 1..a) if k in amounts { a -= k }",
    "(k in [2, K + 2]) if a > 0 and GUARD { a //= k }",
    "(to in a // 9..a // (K + 1)) if a > C { a = to }",
    "(d in digits(abs(a))) if d > 0 and a > 0 { a -= d }",
    " if a > L and GUARD { a = C }",
    " if a > 0 and has_pass { has_pass = false }",
];

const ON_TWO_HEAPS: [&str; 14] = [
    "(k in 1..b) if GUARD { b -= k }",
    "(k in K..b) { b -= k }",
    "(k in 1..min(a, b)) if GUARD { a -= k; b -= k }",
    "(k in 1..a) if K * k <= b { a -= k; b -= K * k }",
    "(s in 1..a, t in 1..b) if abs(s - t) < K { a -= s; b -= t }",
    "(s in 1..a, t in 1..b) if s + t < L { a -= s; b -= t }",
    "(x in 0..a - 1, y in 0..b - 1) if a - x == b - y { a = x; b = y }",
    "(d in [(1, 2), (2, 1)]) if d[1] <= a and d[2] <= b and GUARD { a -= d[1]; b -= d[2] }",
    "(k in 1..min(a, 75 - b)) { a -= k; b += k }",
    "(k in 1..min(a, b)) { a -= k; b = min(2 * k, a) }",
    "(k in 1..b) if a > C { a -= 1; b -= k }",
    "(k in 1..b // 2) if GUARD { b -= k }",
    "(k in 1..min(a, b)) if is_prime(k) { a -= k; b -= k }",
    "(k in 1..a) if (k xor b) % 3 == 0 { a -= k }",
];

const BREAKING: [&str; 7] = [
    "(k in 1..(a - 1) // 2) { split a = [k, a - k] }",
    "(k in 1..a - K) if k != a - K - k { split a = [k, a - K - k + C * 0] }",
    "(k in a // 3 + 1..a - 1) if GUARD { split a = [k, a - k] }",
    "(k in C..a - K) { split a = [r for r in [k, a - K - k] if r > 0] }",
    "(k in 1..a - 1) if k != L { split a = [k, a - k] }",
    " if a > L { split a = [a // 2, K, 1] }",
    "(k in {K, 5}) if k <= a { a -= k }",
];

const GUARDS: [&str; 9] =
    ["true", "true", "true", "a != L", "a % 3 != C", "a > L", "a + b != L", "b != K", "is_side()"];

const ENDINGS: [&str; 9] = [
    "",
    "",
    "",
    "terminal a + b < K => turn loses",
    "terminal a == L => turn loses",
    "terminal a == L and b == K => turn wins",
    "terminal (a + b) % 23 == 7 => turn loses",
    "stuck => turn wins",
    "terminal a <= 0 => turn loses\n  move over(k in 1..K) { a -= k }",
];

const GROWING: [&str; 6] = [
    "(k in {2, K + 2, 9}) { a *= k }",
    "(to in 2 * a..(K + 2) * a) { a = to }",
    "(k in [2, 3]) if a * k <= 2_000 { a = a * k + C }",
    " if a > 10 * L { a += a // K }",
    " if GUARD { a += 1_000 + L }",
    "(k in 1..a) { a += k }",
];

/// A game, and its sweep.
fn game(seed: u64) -> (String, &'static str) {
    let mut chance = Rng::with_seed(seed);
    let two_heaps = [&ON_TWO_HEAPS[..], &ON_TWO_HEAPS, &ON_ONE_HEAP].concat();
    let (rules, sweep) = match seed % 6 {
        0 | 1 => (&ON_ONE_HEAP[..], ["a = 0..700", "a = 3..520"][chance.usize(..2)]),
        2 | 3 => (&two_heaps[..], ["a = 0..29, b = 0..75", "b = 1..30, a = 2..40"][chance.usize(..2)]),
        4 => (&GROWING[..], "a = 1..8_000"),
        _ => (&BREAKING[..], "a = 0..1_300"),
    };
    let has_players = seed % 6 < 5 && chance.u8(..4) == 0;
    let ending = match seed % 6 {
        4 => "terminal a >= 7_900 => previous wins",
        5 => ENDINGS[chance.usize(..5)],
        _ => ENDINGS[chance.usize(..ENDINGS.len())],
    };
    let mut lines =
        vec![if has_players { "players X, O; fn is_side() = turn == X" } else { "fn is_side() = true" }.to_owned()];
    lines.extend((0..chance.usize(1..4)).map(|at| format!("move go{at}{}", rules[chance.usize(..rules.len())])));
    lines.push(ending.to_owned());
    let filled = lines.iter().map(|line| {
        let line = line.replace("GUARD", GUARDS[chance.usize(..GUARDS.len())]);
        let numbers = [("K", chance.u8(1..4)), ("C", chance.u8(0..3)), ("L", chance.u8(5..30))];
        numbers.iter().fold(line, |line, it| line.replace(it.0, &it.1.to_string()))
    });
    let body = filled.collect::<Vec<_>>().join("\n  ");
    let fields = if body.contains("has_pass") { "state has_pass = true; " } else { "" };
    let second = if sweep.contains('b') { "state b = 9" } else { "let b = 2" };
    let text = format!(
        "let amounts = {{k * k + 1 for k in 1..20}}\n\
        fn is_odd_sum(k) {{ var sum = 0; for digit in digits(k, 3) {{ sum += digit * digit }}; sum % 5 == 1 }}\n\
        game made {{\n  {fields}state a = 9; {second}\n  {body}\n}}\n"
    );
    (text, sweep)
}

fn tuned(derives: bool, large_array: usize, threads: usize) -> Options {
    let mut options = on(Backend::Auto, threads);
    options.tuning.derives_sweeps = derives;
    options.tuning.large_array = large_array;
    options
}

fn queries(sweep: &str) -> [(String, Measure); 3] {
    [
        (format!("outcome(made, {sweep})\nlosing(made, {sweep})"), Measure::Outcome { is_misere: false }),
        (format!("winning(misere(made), {sweep})"), Measure::Outcome { is_misere: true }),
        (format!("grundy(made, {sweep})"), Measure::Grundy),
    ]
}

#[test]
fn kernels_that_skip_moves_give_what_trying_them_all_does() {
    let mut used = BTreeMap::<&str, usize>::new();
    for_each_seed(240, |seed| {
        let (game, sweep) = game(seed);
        let has_sums = game.contains("split");
        let has_no_values =
            |it: &Measure| *it == Measure::Grundy && (game.contains("players") || game.contains("turn wins"));
        for (query, measure) in
            queries(sweep).into_iter().skip(2 * usize::from(has_sums)).filter(|it| !has_no_values(&it.1))
        {
            shrinking(&game, |game| {
                let text = format!("{game}{query}");
                let engine = engine_with(&text, tuned(true, usize::MAX, 1));
                let derived = values_of_script(&engine).map_err(|error| error.message.clone());
                let plain = run(&text, tuned(false, usize::MAX, 1)).map_err(|error| error.message.clone());
                assert!(derived == plain, "they differ at {query}");
                let array = cache::array(&engine, &start(&engine).parts[0], measure);
                for method in ["rays", "windows", "sieving", "64 out", "fixed steps", "intervals", "sparse", "plain"] {
                    *used.entry(method).or_default() +=
                        usize::from(array.as_ref().is_some_and(|it| it.method.contains(method)));
                }
            });
        }
    });
    assert!(used.values().all(|&count| count >= 15), "{used:?}");
}

#[test]
fn bits_and_threads_give_what_a_search_does() {
    for_each_seed(30, |seed| {
        let (game, _) = game(6 * seed + 2);
        for (query, _) in queries("a = 0..19, b = 0..12") {
            shrinking(&game, |game| {
                let text = format!("{game}{query}");
                let searched = run(&text, on(Backend::Interpreter, 1)).ok();
                assert!(run(&text, tuned(false, 0, 1 + seed as usize % 3)).ok() == searched, "they differ at {query}");
            });
        }
        let wide = format!("{game}losing(made, a = 0..30, b = 0..300)");
        assert!(run(&wide, tuned(false, 0, 3)).ok() == run(&wide, tuned(false, usize::MAX, 1)).ok(), "{wide}");
    });
}

#[test]
fn the_form_of_a_question_changes_no_answer() {
    for_each_seed(16, |seed| {
        let (game, _) = game(6 * seed);
        let game = game.replace("game made {", "game made(size = 1) {\n  move more if a > size { a -= size }");
        let text = format!(
            "{game}let whole = outcome(made, size = 1..9, a = 0..900)\n\
            whole[2] == [outcome(made(2, a = a)) for a in 0..900]\n\
            [row[800] for row in whole] == [outcome(made(size, a = 799)) for size in 1..9]\n\
            reverse(whole[3]) == [outcome(made(3, a = a)) for a in reverse(0..900)]"
        );
        crate::assert_all_true(&text, on(Backend::Auto, 1));
    });
}
