//! The reading of rules against the interpreter, and theorems and their proofs against the solvers.

use std::collections::BTreeSet;
use std::path::Path;

use fastrand::Rng;
use hissho_automata::{Budget, Compiler, Formula, Linear, Numeration, Track};
use hissho_base::Sources;
use hissho_engine::queries::certificates;
use hissho_engine::{Backend, Engine};
use hissho_language::interp::{Machine, member};
use hissho_language::symbolic::{Reading, Statement};
use hissho_language::value::{Axis, Value};
use hissho_prover::theorems::IntegerProofs;
use hissho_stored::proof::{self, Evidence, Proof};
use hissho_testing::{for_each_seed, start, values_of_script};
use num_bigint::BigInt;

use crate::{assert_all_true, engine_for, on};

/// `K` and `C` stand for small numbers, and `TEST` and `TERM` for phrases. The first three have a move for each stone.
const MOVES: [&str; 17] = [
    "(k in 1..a) if TEST { a -= k }",
    "(to in range(C, b - 1, K), by in range(min(a, 3), 0, -2)) { b = to; a = min(a - by, TERM) }",
    "(k in [s for s in 1..min(a, b) if s % K == 0]) { a -= k; b -= k }",
    "(k in {1, K + 1, 7}) if k <= a { a -= k }",
    "(k in 1..min(b, K)) { require TEST; (a, b) = (a // k, b - k) }",
    " if TEST { a = TERM }",
    " if TEST { b = abs(TERM); again }",
    " if a > b { swap a, b; pair[a % 2 + 1] += 1 }",
    "(i in 1..2) if pair[i] > C { pair[i] -= K; pair = sort(pair) }",
    " if not flag { flag = TEST; a += C }",
    "(k in {1..3} - used) if k <= b { used |= {k}; b -= k }",
    " { for i in 1..K { if TEST { break }; b += i } }",
    " { var left = min(a, 3); while left > 0 { left -= 1; b += 2 } }",
    " if turn == L { a = half(a, b) }",
    "(k in 1..2) { a = max([a, b, C], by = fn(x) = x % K) * k }",
    " { a -= K }",
    " if b % 3 == C { a = a // (b % 2) }",
];
const TESTS: [&str; 12] = [
    "a % 3 == b % K",
    "a in {C..5, 9}",
    "C < a - b <= 6",
    "a / 2 >= b / 3 or flag",
    "any(x == b + C for x in [a, 2 * a])",
    "all(a != 2 * x + K for x in b..b + 20)",
    "len({a, b, K}) == 2",
    "(a, b) < (b, K)",
    "popcount(a) % 2 == 0",
    "a > 0 and valuation(a) >= C",
    "len(digits(a, 2)) == len(digits(b + K, 2))",
    "TERM > C",
];
const TERMS: [&str; 12] = [
    "(a - b) // K",
    "(b - a) % -K",
    "ceil(a / K) - C",
    "(a xor b) >> 1",
    "(a - K) & (b - 2)",
    "a & -a",
    "(b - 4) | C",
    "sum(pair) + sign(a - b)",
    "[5, 0, 2][b % 3 + 1]",
    "get({1: 4, 3: 0}, a, b)",
    "mex([a, b])",
    "count([a, b, C], a) << K",
];
/// With these in their place, the digits are others.
const OTHER_TERMS: [[&str; 3]; 3] = [
    ["isqrt(5 * a * a)", "last(zeckendorf(b + 1))", "first(zeckendorf(a), default = C)"],
    ["isqrt(2 * (a - b) ** 2)", "isqrt(8 * b * b) // 2", "isqrt(9 * a * a)"],
    ["digits(a, 3)[1]", "3 ** valuation(b + 1, 3)", "sum(digits(a, 3)) % K"],
];

fn game(seed: u64) -> (String, bool) {
    let mut chance = Rng::with_seed(seed);
    let others = OTHER_TERMS.get(seed as usize % 8);
    let mut text =
        "game made {\n  players L, R\n  state a = 0; state b = 0; state pair = [1, 2]; state flag = false\n  \
        state used = {3}\n  fn half(x, y, by = 2) { if x < y { return x }; (x + y) // by }\n"
            .to_owned();
    let picks: Vec<_> = (0..chance.usize(1..3)).map(|_| chance.usize(..MOVES.len())).collect();
    for (at, &pick) in picks.iter().enumerate() {
        let kind = if at == 1 && chance.u8(..4) == 0 { "fallback " } else { "" };
        text += &format!("  {kind}move go{at}{}\n", MOVES[pick]);
    }
    text += ["", "  terminal a < C => turn loses\n", "  terminal TEST => L wins\n", "  stuck => turn wins\n"]
        [chance.usize(..4)];
    let tests = if others.is_some() { &TESTS[..8] } else { &TESTS[..] };
    while text.contains("TEST") {
        let test = if chance.bool() { "TERM > C" } else { tests[chance.usize(..tests.len())] };
        text = text.replacen("TEST", test, 1);
    }
    while text.contains("TERM") {
        text = text.replacen("TERM", others.map_or(TERMS[chance.usize(..TERMS.len())], |it| it[chance.usize(..3)]), 1);
    }
    let text = text.replace('K', &chance.u8(1..4).to_string()).replace('C', &chance.u8(0..3).to_string());
    (text + "}\n", picks.iter().any(|&pick| pick < 3))
}

fn holding(tracks: impl IntoIterator<Item = Track>, numbers: &[BigInt]) -> Formula {
    Formula::all(tracks.into_iter().zip(numbers).map(|(track, number)| Formula::holds(track, number.clone())))
}

/// Says whether the reading has a fault there.
fn compare_at(
    engine: &Engine,
    reading: &Reading,
    point: &[BigInt],
    compiler: &mut Compiler,
) -> hissho_base::Result<bool> {
    let game = &reading.game;
    let mut holds = |formula: &Formula, tracks: &[Track], numbers: &[BigInt]| {
        let number = |track| tracks.iter().position(|&it| it == track).map(|at| Linear::number(numbers[at].clone()));
        let automaton = compiler.automaton(formula)?;
        let is_ground = automaton.tracks().iter().all(|&track| number(track).is_some());
        match is_ground {
            true => Ok(automaton.accepts(|track| number(track).unwrap_or_default().constant)),
            false => compiler.is_satisfiable(&(holding(tracks.iter().copied(), numbers) & Formula::of(&automaton))),
        }
    };
    let own: Vec<_> = (0..game.width as Track).collect();
    if holds(&Formula::any(game.faults.iter().map(|fault| fault.0.clone())), &own, point)? {
        return Ok(true);
    }
    let position = reading.layout.position(engine, point)?;
    let machine = Machine::new(engine, hissho_language::check::Power::Pure);
    let at = Value::from(position.clone());
    let ending = machine.ending_of(&position).expect("an error is a fault");
    assert_eq!(holds(&game.has_won, &own, point)?, ending == Some(1), "at {at}");
    let mut last_moves = [false; 2];
    let mut options = BTreeSet::new();
    for played in machine.moves_of(&position).expect("an error is a fault") {
        match engine.terminal_value(&played.to).expect("an error is a fault") {
            Some(value) => last_moves[usize::from((value > 0) == played.again)] = true,
            None => {
                _ = options.insert((reading.layout.point(&played.to.parts[0]).expect("it has a point"), played.again))
            }
        }
    }
    assert_eq!(
        [holds(&game.loses_at_once, &own, point)?, holds(&game.wins_at_once, &own, point)?],
        last_moves,
        "at {at}"
    );
    let mut unseen = options.clone();
    for read in &game.moves {
        let tracks = [&own[..], &read.parts[0]].concat();
        let keeps_the_rest = |to: &[BigInt]| {
            own.iter().zip(&read.parts[0]).all(|(a, b)| a != b || to[*a as usize] == point[*a as usize])
        };
        let mut others = read.relation.clone();
        for option in options.iter().filter(|(to, again)| *again == read.again && keeps_the_rest(to)) {
            if holds(&read.relation, &tracks, &[point, &option.0].concat())? {
                unseen.remove(option);
                others = others & !holding(read.parts[0].iter().copied(), &option.0);
            }
        }
        let others = holding(own.iter().copied(), point) & others;
        assert!(!holds(&others, &[], &[])?, "a move too many at {at}");
    }
    assert!(unseen.is_empty(), "at {at}, no move to {unseen:?}");
    Ok(false)
}

#[test]
fn the_reading_has_the_interpreter_s_moves_also_at_huge_values() {
    let mut faults = [0; 2];
    for_each_seed(160, |seed| {
        let (text, is_wide) = game(seed);
        let engine = engine_for(&text, Backend::Interpreter);
        let axes = ["a", "b"].map(|name| (name.to_owned(), Axis::From(0.into()))).into();
        let statement = Statement { position: start(&engine), axes, claim: None, only: None };
        let reading = Reading::new(&engine, &statement).unwrap_or_else(|error| panic!("{}\n{text}", error.message));
        let all = reading.game.moves.iter().map(|it| &it.relation).chain(reading.game.faults.iter().map(|it| &it.0));
        let all = all.chain([&reading.game.has_won, &reading.game.wins_at_once, &reading.game.loses_at_once]);
        let numeration = all.flat_map(Formula::numerations).next().unwrap_or(Numeration::BINARY);
        let mut compiler = Compiler::new(numeration.systems()[seed as usize / 8 % 2], Budget::new(20_000_000));
        let mut chance = Rng::with_seed(seed);
        for round in 0..6 {
            let huge = if is_wide || round % 3 > 0 { 0 } else { chance.u128(..1 << 66) };
            let mut point: Vec<BigInt> = (0..reading.layout.width).map(|_| chance.u8(..10).into()).collect();
            point[..2].iter_mut().for_each(|number| *number += huge);
            let modes = &reading.layout.modes;
            modes[chance.usize(..modes.len())].iter().for_each(|&(track, index)| point[track as usize] = index.into());
            let _reminder = Reminder(&text);
            match compare_at(&engine, &reading, &point, &mut compiler) {
                Ok(is_fault) => faults[usize::from(is_fault)] += 1,
                Err(error) => assert!(hissho_automata::is_outgrown(&error), "{}", error.message),
            }
        }
    });
    assert!(faults[0] > 600 && faults[1] > 20, "{faults:?}");
}

/// Shows the game if a test panics.
struct Reminder<'a>(&'a str);

impl Drop for Reminder<'_> {
    fn drop(&mut self) {
        if std::thread::panicking() {
            eprintln!("{}", self.0);
        }
    }
}

/// Rules, a true claim about them, and the sweep up to `END`. Each has a field `a` that every move may lower.
const TRUTHS: [[&str; 3]; 5] = [
    ["move go(k in {1, 3, 4}) if k <= a { a -= k }", "fn(a) = a % 7 in {0, 2}", "a = 0..END"],
    ["move go(k in 1..min(a, 4)) { a -= k }", "fn(a) = a % 5", "a = 0..END"],
    ["move go(k in 1..a // 2) { a -= k }", "fn(a) = a & (a + 1) == 0", "a = 1..END"],
    [
        "state b = 0; move go(k in 1..a) { a -= k }; move on(k in 1..b) { b -= k }",
        "fn(a, b) = a xor b",
        "a = 0..END, b = 0..3",
    ],
    ["move go(k in 1..3) { a -= k }; terminal a <= 0 => turn wins", "fn(a) = a % 4 == 1", "a = 3..END"],
];

#[test]
fn a_claim_that_is_wrong_at_one_far_point_or_hides_a_cycle_is_never_proved() {
    for_each_seed(60, |seed| {
        let mut chance = Rng::with_seed(seed);
        let [rules, claim, sweep] = TRUTHS[seed as usize % TRUTHS.len()];
        let far = chance.u64(1_000..2_000);
        let vast = chance.u64(1 << 40..1 << 60);
        let open = sweep.replace("END", "inf");
        let near = sweep.replace("END", "2_100");
        let odd_move = ["a -= 1", "a -= 7", "a //= 2", "a = 1"][chance.usize(..4)];
        let other = if claim.contains("==") || claim.contains(" in ") { "not" } else { "1 +" };
        let (head, body) = claim.split_once(" = ").expect("it is a function");
        let text = format!(
            "game made {{ state a = 0; {rules} }}\n\
            game odd extends made {{ move more if a == {far} {{ {odd_move} }} }}\n\
            game circling extends made {{ move back if a == {vast} {{ a += 1 }} }}\n\
            let claim = {claim}\n\
            theorem(made, claim, {open}).holds\n\
            let (found, wrong) = (theorem(odd, claim, {open}), refute(odd, claim, {near}))\n\
            found.holds == (wrong == none) and found.counterexample == wrong\n\
            let spoilt = theorem(made, {head} = if a == {vast} {{ {other} ({body}) }} else {{ {body} }}, {open})\n\
            spoilt.holds == false and spoilt.counterexample in [{vast}, ({vast}, 0)]\n\
            theorem(circling, claim, {open}).holds == none"
        );
        assert_all_true(&text, on(Backend::Auto, 1));
    });
}

#[test]
fn what_is_learned_and_proved_is_what_the_solvers_find_far_beyond_its_table() {
    for_each_seed(10, |seed| {
        let mut chance = Rng::with_seed(seed);
        let [k, c, l] = [chance.u8(1..4), chance.u8(1..3), chance.u8(4..8)];
        let text = format!(
            "game made {{ players L, R; state a = 0; state has_passed = false\n\
              move go(k in if turn == L {{ [{k}, {l}] }} else {{ [{c}, 3] }}) if k <= a {{ a -= k }}\n\
              move pass if a % 2 == 1 and not has_passed {{ has_passed = true }} }}\n\
            let large = [10 ** 12 + step for step in 0..5]\n\
            let found = period(made, a = 0..400)\n\
            found.proved\n\
            outcome(made, a = large) == outcome(made, a = [n % found.length + 200 * found.length for n in large])"
        );
        assert_all_true(&text, on(Backend::Auto, 1));
    });
}

/// The twin has no theorem, so its moves are all tried.
#[test]
fn the_best_moves_by_a_theorem_are_those_that_trying_them_all_finds() {
    const WIDE_MOVES: [&str; 5] = [
        "(k in 1..a // 2) if k % K != 0 { a -= k }",
        "(to in {0..a - 1}) if 2 * to >= a { a = to }",
        "(k in -a..-1) if -3 * k <= 2 * a { a += k }",
        "(k in 1..a) if k <= K { a -= k; if k == 2 { again } }",
        "(size in [2, 1], k in 1..a // 2) if k * size <= K { a -= k * size }",
    ];
    for_each_seed(10, |seed| {
        let mut chance = Rng::with_seed(seed);
        let rule = WIDE_MOVES[seed as usize % WIDE_MOVES.len()].replace('K', &chance.u8(2..5).to_string());
        let play = ["", "misere"][chance.usize(..2)];
        let ending = ["", "terminal a < 3 => turn wins"][chance.usize(..2)];
        let first = chance.u32(1_100..1_500);
        let text = format!(
            "game made {{ state a = 0; move go{rule}; {ending} }}\n\
            game twin extends made {{}}\n\
            theorem({play}(made), a = 0..inf).holds\n\
            all(str(best({play}(made(a = a)))) == str(best({play}(twin(a = a)))) for a in {first}..{first} + 2)"
        );
        assert_all_true(&text, on(Backend::Auto, 1));
    });
}

fn proof_of(text: &str) -> Proof {
    let engine = engine_for(text, Backend::Auto);
    let values = values_of_script(&engine).unwrap_or_else(|error| panic!("{}", error.message));
    assert_ne!(member(&values[0], "holds"), Ok(false.into()));
    certificates::proof(&engine, &values[0]).unwrap_or_else(|error| panic!("{}", error.message))
}

fn verifies(proof: &Proof) -> bool {
    proof::verify(proof, Path::new("changed"), &Sources::default()).is_ok()
}

/// The values on a closed domain are unique, so a changed automaton is false unless it accepts the same there.
#[test]
fn a_changed_certificate_verifies_only_if_it_is_still_true() {
    let mut verdicts = [0; 2];
    for_each_seed(TRUTHS.len() as u64, |seed| {
        let [rules, claim, sweep] = TRUTHS[seed as usize];
        let mut proof = proof_of(&format!(
            "game made {{ state a = 0; {rules} }}\ntheorem(made, {claim}, {})",
            sweep.replace("END", "inf")
        ));
        let honest = proof.header.clone();
        let Some(Evidence::Automata { domain, values, .. }) = honest.theorem.clone() else { panic!("it has automata") };
        let mut chance = Rng::with_seed(seed);
        for _ in 0..60 {
            proof.header = honest.clone();
            let Some(Evidence::Automata { values: changed, .. }) = &mut proof.header.theorem else { unreachable!() };
            match chance.usize(..changed.next.len() + 4) {
                at if at < changed.next.len() => changed.next[at] = chance.u32(..changed.states() as u32),
                _ => changed.is_accepting[chance.usize(..values.states())] ^= true,
            }
            let budget = Budget::new(u64::MAX);
            let within =
                |table: &hissho_automata::Table| Some(Formula::of(&table.clone().admitted(&budget).ok()?.into()));
            let differs = within(changed).zip(within(&values)).map(|(a, b)| a.differs_from(&b)).zip(within(&domain));
            let is_same = differs.is_some_and(|(differs, domain)| {
                Compiler::new(values.system, Budget::new(u64::MAX)).is_satisfiable(&(differs & domain)) == Ok(false)
            });
            assert_eq!(verifies(&proof), is_same);
            verdicts[usize::from(is_same)] += 1;
        }
        for spoil in [0, 1, 2, 3] {
            proof.header = honest.clone();
            let Some(Evidence::Automata { domain, rank, .. }) = &mut proof.header.theorem else { unreachable!() };
            let script = &mut proof.header.rules.0[0].1;
            match spoil {
                0 => rank.clear(),
                1 => domain.is_accepting.fill(false),
                2 => *script = script.replace(") = a", ") = (a + 1)"),
                _ => *script = script.replace("theorem(made", "theorem(misere(made)"),
            }
            assert!(!verifies(&proof), "{spoil}");
        }
    });
    assert!(verdicts[0] > 150 && verdicts[1] > 0, "{verdicts:?}");
}

#[test]
fn a_changed_period_is_refused() {
    for_each_seed(1, |_| {
        let mut proof = proof_of("use coins\nperiod(kayles, n = 0..200)");
        let honest = proof.header.clone();
        assert!(verifies(&proof));
        for (start, length) in [(70, 12), (71, 6), (0, 1), (71, 0), (72, 12)] {
            proof.header.theorem = Some(Evidence::Period { start, length });
            assert!(!verifies(&proof));
        }
        proof.header = honest;
        proof.header.rules.0[0].1 = proof.header.rules.0[0].1.replace("[0, 1, 2, 3, 1,", "[0, 1, 2, 3, 4,");
        assert!(!verifies(&proof));
    });
}

/// Each hint is true of the plain game. One more move, which only far positions have, may spoil it.
#[test]
fn hints_over_integers_are_proved_just_where_they_are_true() {
    let hints = [
        "symmetry { swap a, b }",
        "symmetry { if a > b { swap a, b } }",
        "known a == b => turn loses",
        "known (a xor b) != 0 => turn wins; known a == b => turn loses",
    ];
    for_each_seed(24, |seed| {
        let far = Rng::with_seed(seed).u64(1 << 20..1 << 40);
        let hint = hints[seed as usize % hints.len()];
        let [keeps_symmetry, keeps_lemmas] = [[true, true], [false, true], [true, false]][seed as usize / 4 % 3];
        let extra = match [keeps_symmetry, keeps_lemmas] {
            [true, true] => String::new(),
            [false, _] => format!("move more if a == {far} and b == 2 {{ (a, b) = (1, 0) }}"),
            [true, _] => format!("move more if a == {far} and b == {far} {{ (a, b) = (1, 1) }}"),
        };
        let text = format!(
            "game made {{ state a = 3; state b = 5; {hint}\n\
              move one(k in 1..a) {{ a -= k }}; move other(to in 0..b - 1) {{ b = to }}; {extra} }}"
        );
        let _reminder = Reminder(&text);
        let engine = engine_for(&text, Backend::Interpreter);
        let position = start(&engine);
        let axes = ["a", "b"].map(|name| (name.to_owned(), Axis::From(1.into()))).into();
        let statement = Statement { position: position.clone(), axes, claim: None, only: None };
        let facts = IntegerProofs::find(&engine, &statement).expect("they can be read").facts_at(&position.parts[0]);
        assert_eq!(facts.symmetries_are_true, hint.starts_with("symmetry") && keeps_symmetry);
        assert_eq!(facts.lemmas_are_true, hint.starts_with("known") && keeps_lemmas);
    });
}

#[test]
fn a_search_uses_a_symmetry_that_automata_prove() {
    let positions_with = |hint: &str| {
        let text = format!(
            "game made {{ state heaps = [3000, 3001]; {hint}\n\
              move take(i in 1..2, k in 1..min(heaps[i], heaps[i] - heaps[3 - i] + 9)) if k % 2 == 1 {{ heaps[i] -= k }} }}\n\
            grundy(made)"
        );
        let mut options = on(Backend::Auto, 1);
        options.tuning.first_proof = 100;
        let before = hissho_base::watch::positions();
        // Every play takes all 6,001 stones, an odd number at a time.
        assert_eq!(crate::run(&text, options), Ok(vec![Value::Int(1)]));
        hissho_base::watch::positions() - before
    };
    assert!(3 * positions_with("symmetry { heaps = sort(heaps) }") < 2 * positions_with(""));
}
