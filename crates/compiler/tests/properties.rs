//! Compiled code gives the interpreter's moves, endings and hints, and never an answer where that gives an error.

use std::fmt::Debug;

use hissho_base::Result;
use hissho_compiler::{Compiled, KeyCheck, Layout, Survey};
use hissho_language::interp::{Host, Machine, Successor};
use hissho_language::value::{Exact, Part, State};
use hissho_rules::{AGAIN, Edge, GOES_ON, Key, LAST_PART, NO_PART, PART};
use hissho_testing::grammar::SORTS;
use hissho_testing::{Interpreter, for_each_seed, generator, is_small, shrinking, start, values_of_script};

/// As WebAssembly the tests have one thread, and each module takes long to link.
const SLOWNESS: u64 = if cfg!(target_family = "wasm") { 4 } else { 1 };

/// A state that equals only an identical one.
#[derive(PartialEq)]
struct Plain(Exact<State>);

impl Debug for Plain {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        (&self.state().fields, self.state().turn).fmt(f)
    }
}

impl Plain {
    fn state(&self) -> &State {
        &self.0.0
    }
}

/// The edges, and the position's value if there are none. An edge with [`NO_PART`] leads nowhere.
type Moves = (Vec<Edge<Option<Plain>>>, Option<i64>);

/// What the interpreter makes of one position.
struct Conduct {
    state: State,
    moves: Result<Moves>,
    estimate: Result<i64>,
    image: Result<Plain>,
}

impl Conduct {
    fn of(host: &dyn Host, part: &Part) -> Conduct {
        let machine = || Machine::at(host, part.clone());
        Conduct {
            state: part.state.clone(),
            moves: moves_of(host, part),
            estimate: machine().estimate(),
            image: machine().image(0).map(|image| Plain(Exact(image))),
        }
    }

    /// Each with whether play goes on there.
    fn children(&self) -> impl Iterator<Item = (&State, bool)> {
        let edges = self.moves.iter().flat_map(|(edges, _)| edges);
        edges.filter_map(|edge| Some((edge.to.as_ref()?.state(), edge.ending == GOES_ON)))
    }

    /// Its children, itself and its image.
    fn states(&self) -> impl Iterator<Item = &State> {
        self.children().map(|(child, _)| child).chain([&self.state]).chain(self.image.iter().map(Plain::state))
    }
}

fn moves_of(host: &dyn Host, part: &Part) -> Result<Moves> {
    let moves = Machine::at(host, part.clone()).legal_moves(usize::MAX)?;
    if moves.is_empty() {
        return Ok((Vec::new(), Some(Machine::at(host, part.clone()).stuck()?)));
    }
    let mut edges = Vec::new();
    for played in moves {
        let mut push = |state: State, flags| {
            let ending = Machine::at(host, part.with(state.clone())).ending()?.unwrap_or(GOES_ON);
            edges.push(Edge { to: Some(Plain(Exact(state))), gain: played.gain, ending, flags });
            Result::<()>::Ok(())
        };
        match played.to {
            Successor::Whole(state) => push(state, if played.again { AGAIN } else { 0 })?,
            Successor::Parts(mut states) => match states.pop() {
                Some(last) => {
                    states.into_iter().try_for_each(|state| push(state, PART))?;
                    push(last, PART | LAST_PART)?;
                }
                None => edges.push(Edge { to: None, gain: 0, ending: -1, flags: PART | LAST_PART | NO_PART }),
            },
        }
    }
    Ok((edges, None))
}

/// The positions of some random plays.
fn explore(host: &dyn Host, root: &Part, seed: u64) -> Vec<Conduct> {
    let mut chance = fastrand::Rng::with_seed(seed);
    let mut state = root.state.clone();
    let mut found = Vec::new();
    for _ in 0..24 {
        let conduct = Conduct::of(host, &root.with(state));
        let next: Vec<_> = conduct.children().filter(|(child, goes_on)| *goes_on && is_small(child)).collect();
        state = chance.choice(next).map_or(&root.state, |(child, _)| child).clone();
        found.push(conduct);
    }
    found
}

fn layout_for<'s>(root: &Part, seen: impl IntoIterator<Item = &'s State>) -> Layout {
    let mut survey = Survey::new(root.state.fields.len());
    survey.observe(&Vec::from_iter(seen.into_iter().cloned()));
    survey.layout(&root.variant)
}

#[derive(Default, Debug)]
struct Counts {
    compared: u64,
    errors: u64,
    /// Positions without an error that compiled code left to the interpreter.
    needless_repeats: u64,
}

fn compare(host: &dyn Host, root: &Part, layout: Layout, expected: &[Conduct], counts: &mut Counts) {
    let compare_at = match layout.words {
        1 => compare_at::<[u64; 1]>,
        2 => compare_at::<[u64; 2]>,
        4 => compare_at::<[u64; 4]>,
        8 => compare_at::<[u64; 8]>,
        _ => compare_at::<[u64; 16]>,
    };
    let mut compiled = Compiled::new(root, layout);
    // Some games get wary code, which is what failures lead to.
    if expected.iter().map(|it| it.children().count()).sum::<usize>() % 4 == 0 {
        (0..100).for_each(|_| compiled.note_failure());
    }
    for expected in expected {
        compare_at(host, root, &mut compiled, expected, counts);
    }
}

fn compare_at<K: Key>(host: &dyn Host, root: &Part, compiled: &mut Compiled, expected: &Conduct, counts: &mut Counts) {
    let pack = |compiled: &Compiled, state: &State| {
        let mut key = K::ZERO;
        compiled.layout().pack(state, key.as_mut()).map(|()| key)
    };
    let unpack = |compiled: &Compiled, key: K| Plain(Exact(compiled.layout().unpack(key.as_ref(), host, root)));
    let Some(key) = pack(compiled, &expected.state) else { return };
    let position = root.with(expected.state.clone());
    assert_eq!(unpack(compiled, key), Plain(Exact(expected.state.clone())), "a key does not give its state back");

    let mut edges = Vec::new();
    let stuck = compiled.expand(host, key, &mut edges).expect("the rules compile");
    if let Some(stuck) = stuck {
        let plain = |&Edge { to, gain, ending, flags }: &Edge<K>| Edge {
            to: (flags & NO_PART == 0).then(|| unpack(compiled, to)),
            gain,
            ending,
            flags,
        };
        assert_eq!(Ok((edges.iter().map(plain).collect(), stuck)), expected.moves, "at {position}");
    }
    let is_split = |edge: &Edge<_>| edge.flags & PART != 0;
    if let Some(count) = compiled.count_sequences(host, key, 1, 9).expect("the rules compile") {
        let moves = expected.moves.as_ref().ok().filter(|(edges, _)| !edges.iter().any(is_split));
        assert_eq!(moves.map(|(edges, _)| edges.len() as u64), Some(count), "at {position}");
    }
    if let Some(hints) = compiled.hints(host, key).expect("the hints compile") {
        assert_eq!(Ok(hints.estimate), expected.estimate, "at {position}");
    }
    if let Some(image) = compiled.image(host, key, 0).expect("the symmetry compiles") {
        assert_eq!(Ok(unpack(compiled, image)), expected.image, "at {position}");
    }
    if expected.states().all(|state| pack(compiled, state).is_some()) {
        counts.compared += 1;
        counts.errors += u64::from(expected.moves.is_err());
        counts.needless_repeats += u64::from(expected.moves.is_ok() && stuck.is_none());
    }
}

#[test]
fn compiled_code_agrees_with_the_interpreter() {
    let mut roomy = Counts::default();
    let mut tight = Counts::default();
    for_each_seed(800 / SLOWNESS, |seed| {
        shrinking(&generator::any_game(seed), |text| {
            let host = &Interpreter::new(text);
            let root = &start(host).parts[0];
            let expected = explore(host, root, seed);
            compare(host, root, layout_for(root, expected.iter().flat_map(Conduct::states)), &expected, &mut roomy);
            // A layout that has seen little must notice every child that does not fit it.
            compare(host, root, layout_for(root, [&root.state, &expected[2].state]), &expected, &mut tight);
        });
    });
    // Code that always gave up would agree too.
    assert!(roomy.needless_repeats < roomy.compared / 12, "{roomy:?}");
    assert!(roomy.errors > roomy.compared / 200 && roomy.errors < roomy.compared / 2, "{roomy:?}");
    assert!(tight.compared > 0);
}

#[test]
fn every_phrase_agrees_on_scrambled_positions() {
    let mut counts = Counts::default();
    for_each_seed(5 / SLOWNESS, |round| {
        for (phrase, number) in SORTS.iter().flat_map(|sort| sort.2).zip(0..) {
            shrinking(&generator::phrase_game(phrase, round * 10_000 + number), |text| {
                let host = &Interpreter::new(text);
                values_of_script(host).expect("the positions can be made");
                let positions = host.world().known_global(0).and_then(|it| it.to_vec().ok()).expect("they are a list");
                let parts: Vec<_> = positions.iter().filter_map(|it| it.as_position().ok()?.as_single()).collect();
                let expected: Vec<_> =
                    parts.iter().map(|part| Conduct::of(host, &parts[0].with(part.state.clone()))).collect();
                let layout = layout_for(parts[0], expected.iter().flat_map(Conduct::states));
                compare(host, parts[0], layout, &expected, &mut counts);
            });
        }
    });
    assert!(counts.needless_repeats < counts.compared / 12, "{counts:?}");
}

/// The interpreter's way is to unpack the key and pack it again.
#[test]
#[cfg_attr(target_family = "wasm", ignore = "the page has no databases")]
fn a_foreign_key_is_admitted_only_if_its_fields_fit() {
    let mut admitted = 0;
    let mut refused = 0;
    for_each_seed(60, |seed| {
        shrinking(&generator::any_game(seed), |text| {
            let host = &Interpreter::new(text);
            let root = &start(host).parts[0];
            let stored = layout_for(root, explore(host, root, seed).iter().flat_map(Conduct::states)).to_json(root);
            let Some(layout) = stored.and_then(|json| Layout::from_json(&json, root)) else { return };
            let check = KeyCheck::new(&layout);
            let mut key = vec![0; layout.words];
            layout.pack(&root.state, &mut key).expect("the root fits");
            assert!(check.admits(&key));
            let fits = |state: State| layout.pack(&state, &mut vec![0; layout.words]).is_some();
            let mut chance = fastrand::Rng::with_seed(seed);
            for _ in 0..200 {
                let mut changed = key.clone();
                for _ in 0..chance.usize(1..6) {
                    changed[chance.usize(..layout.words)] ^= 1 << chance.u32(..64);
                }
                if check.admits(&changed) {
                    assert!(layout.try_unpack(&changed, host, root).is_some_and(fits), "{changed:x?}");
                    admitted += 1;
                } else {
                    refused += 1;
                }
            }
        });
    });
    assert!(admitted > 0 && refused > 0);
}
