//! Smith's values, misère values, scoring sums and isomorphic parts, against minimax on whole sums.

use fastrand::Rng;
use hissho_engine::{Backend, Engine};
use hissho_language::check::Builtin;
use hissho_language::value::Value;
use hissho_testing::minimax::Graph;
use hissho_testing::{for_each_seed, values_of_script};
use hissho_theory::smith::Smith;

use crate::solvers::ask;
use crate::{assert_all_true, engine_for, on};

const HEAPS: usize = 6;

fn minimax(engine: &Engine, position: &Value) -> Graph {
    Graph::new(engine, position.as_position().expect("it is a position"), 50_000).expect("it is small")
}

/// A token on a random graph, and then the same beside each Nim heap. From the last node it splits.
fn beside_heaps(seed: u64, has_cycles: bool, wrapper: &str) -> (Engine, Vec<Value>) {
    let mut chance = Rng::with_seed(seed);
    let mut arcs = |from: usize| {
        let ends = if has_cycles && chance.u8(..3) == 0 { 7 } else { from };
        (0..chance.usize(..4).min(ends)).map(|_| chance.usize(..ends)).collect::<Vec<_>>()
    };
    let arcs: Vec<_> = (0..8).map(&mut arcs).collect();
    let [a, b, start] = [7, 7, 12].map(|end| chance.usize(..end).min(7));
    let sums: String = (0..HEAPS).map(|heap| format!("{wrapper}(token + heap(n = {heap}))\n")).collect();
    let text = format!(
        "game token {{\n  let arcs = {arcs:?}\n  state at = {start}\n  move go(to in arcs[at + 1]) {{ at = to }}\n  \
         move part if at == 7 {{ split at = [{a}, {b}] }}\n}}\n\
         game heap {{ state n = 0; move take(k in 1..n) {{ n -= k }} }}\n{sums}"
    );
    let engine = engine_for(&text, if seed.is_multiple_of(2) { Backend::Auto } else { Backend::Interpreter });
    let sums = values_of_script(&engine).expect("it runs");
    (engine, sums)
}

#[test]
fn smith_s_values_give_the_outcomes_beside_nim_heaps() {
    let mut infinite = 0;
    for_each_seed(150, |seed| {
        let (engine, sums) = beside_heaps(seed, true, "");
        let value = ask(&engine, Builtin::Grundy, &sums[0], &[]).ok().and_then(|it| it.to_smith()).expect("it has one");
        for (heap, sum) in (0..).zip(&sums) {
            let expected = minimax(&engine, sum).worths()[0].0;
            assert_eq!(value.plus(&Smith::Finite(heap)).outcome(), expected);
            assert_eq!(ask(&engine, Builtin::Value, sum, &[]), Ok(Value::Int(expected)));
        }
        infinite += usize::from(matches!(value, Smith::Infinite(exits) if !exits.is_empty()));
    });
    assert!(infinite > 0);
}

#[test]
fn the_misere_grundy_value_is_the_nim_heap_that_makes_the_sum_lost() {
    for_each_seed(100, |seed| {
        let (engine, sums) = beside_heaps(seed, false, "misere");
        let value = ask(&engine, Builtin::Grundy, &sums[0], &[]).expect("it has one");
        for (heap, sum) in sums.iter().enumerate() {
            let expected = minimax(&engine, sum).worths()[0].0;
            assert_eq!(value == heap.into(), expected == -1);
            assert_eq!(ask(&engine, Builtin::Value, sum, &[]), Ok(Value::Int(expected)));
        }
    });
}

#[test]
fn a_scoring_sum_is_worth_what_its_heaps_are_in_one_game() {
    for_each_seed(60, |seed| {
        let mut chance = Rng::with_seed(seed);
        let [gains, bonuses] = [(); 2].map(|()| (0..7).map(|_| chance.i64(-3..6)).collect::<Vec<_>>());
        let heaps: Vec<_> = (0..3).map(|_| chance.usize(..7)).collect();
        let extra = chance.usize(1..5);
        let (players, amounts) =
            if chance.bool() { ("players L, R", "if turn == L { 1..2 } else { 2..3 }") } else { ("", "1..2") };
        let taken = |n: &str| format!("{n} -= k; gain {gains:?}[{n} + 1]; if {n} == {extra} {{ again }}");
        // In the one game, the move that empties a heap pays its final score, from the side of whoever is next.
        let text = format!(
            "game part {{\n  {players}\n  state n = 0\n  move take(k in {amounts}) if k <= n {{ {} }}\n  \
             terminal n == 0 => score {}\n  stuck => score n * {}\n}}\n\
             game whole {{\n  {players}\n  state heaps = {heaps:?}\n  \
             move take(i in 1..3, k in {amounts}) if k <= heaps[i] {{ {}; if heaps[i] == 0 {{ gain -({}) }} }}\n  \
             stuck => score sum(heaps) * {}\n}}\n\
             value(sum([part(n = n) for n in {heaps:?}])) == value(whole) + count(n == 0 for n in {heaps:?}) * {}",
            taken("n"),
            bonuses[0],
            bonuses[1],
            taken("heaps[i]"),
            bonuses[0],
            bonuses[1],
            bonuses[0],
        );
        assert_all_true(&text, on(if seed.is_multiple_of(2) { Backend::Auto } else { Backend::Interpreter }, 1));
    });
}

/// Conditions on the node `v`. The later ones tell nodes apart, or see dead ones.
const CONDITIONS: [&str; 14] = [
    "true",
    "len(alive & set(near[v])) % 2 == 0",
    "any(u in alive for u in near[v])",
    "count(u in marked for u in near[v]) < 2",
    "v not in marked or len(alive) == spare",
    "len(flood({v}, alive, near)) != 3",
    "len([u for u in near[v] if u in alive and u not in marked]) != 1",
    "len(near[v]) % 2 == 0",
    "v != min(alive)",
    "v != spare",
    "all(u in alive for u in near[v])",
    "len(set(near[v]) - alive) < 2",
    "any(u in {u} for u in near[v] if u != v)",
    "len(near) % 2 == 0 or v in marked",
];

const EFFECTS: [&str; 7] = [
    "split alive = regions(alive - set(near[v]) - {v}, near)",
    "alive -= {v}; marked = (marked | set(near[v])) & alive",
    "split (alive, marked) = [(piece, marked & piece) for piece in regions(alive - {v}, near)]",
    "alive -= {v} | marked & set(near[v]); marked &= alive",
    "alive -= {v, max(alive)}",
    "alive -= {v}; marked = set(near[v])",
    "alive -= {v}; alive -= set(list(alive & set(near[v]))[1..min(1, len(alive & set(near[v])))])",
];

#[test]
fn isomorphic_parts_share_a_value_only_where_the_rules_cannot_tell_them_apart() {
    for_each_seed(98, |seed| {
        let mut chance = Rng::with_seed(seed);
        let mut position = || {
            let count = chance.usize(3..6);
            let pairs = (1..=count).flat_map(|a| (1..a).map(move |b| (a, b)));
            let arcs: Vec<_> = pairs.filter(|_| chance.bool()).collect();
            let near = format!(
                "{{v: [u for u in 1..{count} if (u, v) in {arcs:?} or (v, u) in {arcs:?}] for v in 1..{count}}}"
            );
            format!("g({near}, {}, marked = {{{}}})\n", chance.usize(1..3), chance.usize(1..=count))
        };
        let positions: String = (0..8).map(|_| position()).collect();
        let text = format!(
            "game g(near = path_graph(2), spare = 1) {{\n  state alive = set(keys(near))\n  state marked = {{}}\n  \
             move pick(v in alive) if {} {{ {} }}\n}}\n{positions}",
            CONDITIONS[seed as usize % CONDITIONS.len()],
            EFFECTS[seed as usize / CONDITIONS.len() % EFFECTS.len()],
        );
        let engine = engine_for(&text, Backend::Interpreter);
        for position in values_of_script(&engine).expect("it runs") {
            let expected = minimax(&engine, &position).grundy();
            assert_eq!(ask(&engine, Builtin::Grundy, &position, &[]), Ok(expected.into()), "{position} in\n{text}");
        }
    });
}
