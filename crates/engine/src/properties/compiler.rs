//! Compiled code gives the interpreter's moves, endings and hints, and never an answer where that gives an error.

use hissho_base::Diagnostic;
use hissho_compiler::{Compiled, KeyCheck, Layout, Survey};
use hissho_language::value::{Exact, Part, State};
use hissho_rules::{GOES_ON, Halt, Key, NO_PART, Rules, Step};

use super::grammar::SORTS;
use super::{Evidence, engine_for, for_each_seed, generator, is_small, start};
use crate::backend::{Keys, VariantRules};
use crate::{Backend, Engine};

/// The child, the gain, the ending and the flags.
type PlainEdge = (Option<Exact<State>>, i64, i64, u64);

/// A position's moves, its value if it has none, its estimate and its image, in no back end's keys.
#[derive(PartialEq)]
struct Conduct {
    edges: Result<(Vec<PlainEdge>, Option<i64>), Diagnostic>,
    estimate: Result<i64, Diagnostic>,
    image: Result<Exact<State>, Diagnostic>,
}

impl Conduct {
    fn children(&self) -> impl Iterator<Item = (&State, bool)> {
        let edges = self.edges.iter().flat_map(|(edges, _)| edges);
        edges.filter_map(|(to, _, ending, _)| Some((&to.as_ref()?.0, *ending == GOES_ON)))
    }

    fn describe(&self) -> String {
        let edges = self.edges.as_ref().map(|(edges, stuck)| {
            (
                edges
                    .iter()
                    .map(|(to, gain, ending, flags)| {
                        (to.as_ref().map(|it| (&it.0.fields, it.0.turn)), gain, ending, flags)
                    })
                    .collect::<Vec<_>>(),
                stuck,
            )
        });
        format!("{edges:?}\nestimate {:?}\nimage {:?}", self.estimate, self.image.as_ref().map(|it| &it.0.fields))
    }
}

/// Gives nothing if a state does not fit the keys.
fn conduct<K: Key>(rules: &mut VariantRules, state: &State) -> Option<Conduct> {
    fn fitting<T, K>(step: Step<T, K>) -> Option<Result<T, Diagnostic>> {
        step.map_or_else(|halt| if let Halt::Error(error) = *halt { Some(Err(error)) } else { None }, |it| Some(Ok(it)))
    }
    let (key, mut edges) = (rules.key::<K>(state.clone()).ok()?, Vec::new());
    assert!(Exact(rules.part(key).state) == Exact(state.clone()), "a key does not give its state back");
    let stuck = fitting(rules.expand(key, &mut edges))?;
    let state_of = |rules: &VariantRules, key| Exact(rules.part(key).state);
    let edges = edges
        .iter()
        .map(|it| ((it.flags & NO_PART == 0).then(|| state_of(rules, it.to)), it.gain, it.ending, it.flags))
        .collect();
    let (estimate, image) = (fitting(rules.hints(key).map(|hints| hints.estimate))?, fitting(rules.image(key, 0))?);
    Some(Conduct { edges: stuck.map(|stuck| (edges, stuck)), estimate, image: image.map(|key| state_of(rules, key)) })
}

/// States on random plays, each with what the interpreter makes of it.
fn explore(engine: &Engine, root: &Part, seed: u64) -> Vec<(State, Conduct)> {
    let (mut chance, mut keys) = (fastrand::Rng::with_seed(seed), Keys::Numbered(Default::default()));
    let (mut rules, mut state, mut found) =
        (VariantRules::new(engine, root, &mut keys, u64::MAX), root.state.clone(), Vec::new());
    for _ in 0..24 {
        let conduct = conduct::<[u64; 1]>(&mut rules, &state).expect("every state can be numbered");
        let next: Vec<_> =
            conduct.children().filter(|(child, goes_on)| *goes_on && is_small(child)).map(|it| it.0.clone()).collect();
        found.push((std::mem::replace(&mut state, chance.choice(next).unwrap_or_else(|| root.state.clone())), conduct));
    }
    found
}

/// With their children and their images.
fn states_in(found: &[(State, Conduct)]) -> Vec<State> {
    let images = found.iter().filter_map(|(_, conduct)| conduct.image.as_ref().ok()).map(|image| &image.0);
    let states = found.iter().flat_map(|(state, conduct)| conduct.children().map(|child| child.0).chain([state]));
    states.chain(images).cloned().collect()
}

#[derive(Default, Debug)]
struct Counts {
    compared: u64,
    errors: u64,
    /// Positions without an error that compiled code left to the interpreter.
    needless_repeats: u64,
}

fn compare(engine: &Engine, root: &Part, seen: &[State], expected: &[(State, Conduct)], counts: &mut Counts) {
    let mut survey = Survey::new(root.state.fields.len());
    survey.observe(seen);
    let layout = survey.layout(&root.variant);
    let conduct = match layout.words {
        1 => conduct::<[u64; 1]>,
        2 => conduct::<[u64; 2]>,
        4 => conduct::<[u64; 4]>,
        8 => conduct::<[u64; 8]>,
        _ => conduct::<[u64; 16]>,
    };
    let mut keys = Keys::Packed(Box::new(Compiled::new(root, layout)));
    for (state, expected) in expected {
        let mut rules = VariantRules::new(engine, root, &mut keys, u64::MAX);
        let Some(found) = conduct(&mut rules, state) else { continue };
        assert!(
            found == *expected,
            "at {}\ncompiled: {}\ninterpreted: {}",
            root.with(state.clone()),
            found.describe(),
            expected.describe()
        );
        counts.compared += 1;
        counts.errors += u64::from(found.edges.is_err());
        counts.needless_repeats += if found.edges.is_ok() { rules.repeats } else { 0 };
    }
}

#[test]
fn compiled_code_agrees_with_the_interpreter() {
    let (mut roomy, mut tight) = (Counts::default(), Counts::default());
    for_each_seed(800, |seed| {
        let text = generator::any_game(seed);
        let (_evidence, engine) = (Evidence(seed, &text), engine_for(&text, Backend::Native));
        let root = start(&engine).as_position().expect("a game's name is a position").parts[0].clone();
        let expected = explore(&engine, &root, seed);
        compare(&engine, &root, &states_in(&expected), &expected, &mut roomy);
        // A layout that has seen little must notice every child that does not fit it.
        compare(&engine, &root, &[root.state.clone(), expected[2].0.clone()], &expected, &mut tight);
    });
    println!("{roomy:?}\n{tight:?}");
    // Code that always gave up would agree too.
    assert!(roomy.needless_repeats < roomy.compared / 12, "{roomy:?}");
    assert!(roomy.errors > roomy.compared / 200 && roomy.errors < roomy.compared / 2, "{roomy:?}");
}

#[test]
fn every_phrase_agrees_on_scrambled_positions() {
    let mut counts = Counts::default();
    for_each_seed(5, |round| {
        for (phrase, number) in SORTS.iter().flat_map(|sort| sort.2).zip(0..) {
            let (seed, mut keys) = (round * 10_000 + number, Keys::Numbered(Default::default()));
            let text = generator::phrase_game(phrase, seed);
            let (_evidence, engine) = (Evidence(round, &text), engine_for(&text, Backend::Native));
            engine.run().expect("the positions can be made");
            let positions = engine.world.known_global(0).and_then(|list| list.to_vec().ok()).expect("they are a list");
            let parts: Vec<_> = positions.iter().filter_map(|it| it.as_position().ok()?.as_single()).collect();
            let mut rules = VariantRules::new(&engine, parts[0], &mut keys, u64::MAX);
            let expected =
                parts.iter().filter_map(|it| Some((it.state.clone(), conduct::<[u64; 1]>(&mut rules, &it.state)?)));
            let expected: Vec<_> = expected.collect();
            compare(&engine, parts[0], &states_in(&expected), &expected, &mut counts);
        }
    });
    println!("{counts:?}");
    assert!(counts.needless_repeats < counts.compared / 12, "{counts:?}");
}

/// The interpreter's way is to unpack the key and pack it again.
#[test]
fn a_foreign_key_is_admitted_only_if_its_fields_fit() {
    let (mut admitted, mut refused) = (0, 0);
    for_each_seed(60, |seed| {
        let text = generator::game_without_hints(seed);
        let (_evidence, engine) = (Evidence(seed, &text), engine_for(&text, Backend::Interpreter));
        let root = start(&engine).as_position().expect("it is a position").clone();
        let part = &root.parts[0];
        let Some(layout) = engine.stored_layout(&root, &[]).and_then(|json| Layout::from_json(&json, part)) else {
            return;
        };
        let check = KeyCheck::new(&layout);
        let mut key = vec![0; layout.words];
        layout.pack(&part.state, &mut key).expect("the root fits");
        assert!(check.admits(&key));

        let mut chance = fastrand::Rng::with_seed(seed);
        for _ in 0..200 {
            let mut changed = key.clone();
            for _ in 0..chance.usize(1..6) {
                changed[chance.usize(..layout.words)] ^= 1 << chance.u32(..64);
            }
            let fits = |state: State| layout.pack(&state, &mut vec![0; layout.words]).is_some();
            if check.admits(&changed) {
                assert!(layout.try_unpack(&changed, &engine, part).is_some_and(fits), "{changed:x?}");
                admitted += 1;
            } else {
                refused += 1;
            }
        }
    });
    assert!(admitted > 0 && refused > 0);
}
