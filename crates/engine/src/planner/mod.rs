//! Chooses the method. The tables in this file are those of `docs/architecture.md`: the first row that suits is tried
//! first, and where its method gives up, the next one is.
//!
//! To add a solver, write a [`Solver`] in a file of `hissho-solvers`, and give it a row in [`for_one_game`].

pub mod arrays;
mod cycles;
pub mod forms;
pub mod grundy;
pub mod misere;
pub mod puzzles;
mod reduced;
mod shapes;
pub mod tables;
pub mod theorems;
pub mod unknown;

use hissho_base::{Result, activity, mistake};
use hissho_language::value::Position;
use hissho_rules::{Halt, Key, Nature, Rules, Step};
use hissho_solvers::retrograde::GraphSize;
use hissho_solvers::{Goal, Knowledge, Method, Size, Solver, alpha_beta, claims, puzzle, retrograde, search};

use crate::cache::questions::{Question, Space};
use crate::hints::HintKind;
use crate::{Engine, cache, hints};

/// A value, and the method that found it.
type Solved = (i64, Method);

/// A method for the value of a position, which may be a sum.
struct Row {
    suits: fn(Shape) -> bool,
    solve: Attempt,
}

type Attempt = fn(&Engine, &Position) -> Result<Option<Solved>>;

/// A game that can split counts as a sum.
#[derive(Clone, Copy, PartialEq)]
enum Shape {
    OneGame,
    ImpartialSum,
    PartizanSum,
    /// Of impartial games.
    MisereSum,
    OtherSum,
}

const FOR_A_POSITION: [Row; 7] = [
    Row { suits: |shape| shape == Shape::OneGame, solve: arrays::value_by_search_or_array },
    Row { suits: |shape| shape == Shape::ImpartialSum, solve: grundy::value_of_sum },
    Row { suits: |shape| shape == Shape::PartizanSum, solve: forms::value_of_sum },
    Row {
        suits: |shape| shape == Shape::ImpartialSum,
        solve: |engine, sum| with_search(engine, sum, grundy::value_by_smith),
    },
    Row {
        suits: |shape| shape == Shape::PartizanSum,
        solve: |engine, sum| with_search(engine, sum, forms::value_by_loopy_forms),
    },
    Row {
        suits: |shape| shape == Shape::MisereSum,
        solve: |engine, sum| {
            misere::look_for_a_period(engine, sum)?;
            with_search(engine, sum, misere::value_by_quotient)
        },
    },
    Row { suits: |_| true, solve: value_as_one_game },
];

/// What is known of one game when a method is chosen for it.
struct Game {
    nature: Nature,
    size: Size,
    has_cycles: bool,
    graph: GraphSize,
    goal: Goal,
}

/// With the method that a profile names for it.
type GameRow<K> = (fn(&Game) -> bool, Solver<K>, Method);

/// The methods for one game, or for a sum that is searched as one. Every game starts as small. It counts as large, and
/// then as long, once the method for its size has given up.
fn for_one_game<K: Key>() -> [GameRow<K>; 13] {
    [
        (|game| game.is_puzzle(), puzzle::solve_with_whole_graph, Method::Retrograde),
        (|game| game.is_puzzle(), puzzles::solve, Method::BreadthFirst),
        (|game| game.nature.has_known && game.goal == Goal::Value, claims::solve_by_lemma, Method::Known),
        (|game| game.is_acyclic_and(Size::Small), alpha_beta::solve_if_small, Method::AlphaBeta),
        (|game| game.is_acyclic_and(Size::Large), search::solve, Method::NullWindows),
        (|game| game.is_acyclic_and(Size::Long), alpha_beta::solve, Method::AlphaBeta),
        (|game| game.nature.is_scoring, retrograde::solve_scores, Method::Retrograde),
        (|_| true, retrograde::solve_if_analysed, Method::RetrogradeWithoutEdges),
        (|game| game.graph == GraphSize::Large, retrograde::solve_if_forced, Method::ForcedWin),
        (|game| game.graph != GraphSize::Narrow, retrograde::solve_if_small, Method::Retrograde),
        (|game| game.graph == GraphSize::Large, retrograde::solve_if_forced, Method::ForcedWin),
        (|game| game.graph == GraphSize::Large, retrograde::solve_large, Method::RetrogradeWithoutEdges),
        (|_| true, retrograde::solve, Method::Retrograde),
    ]
}

impl Game {
    fn is_puzzle(&self) -> bool {
        self.nature.is_puzzle
    }

    /// As far as searches have shown.
    fn is_acyclic_and(&self, size: Size) -> bool {
        !self.has_cycles && self.size == size
    }
}

/// The score, or 1, 0 or -1, for the player to move. An `unknown` ending counts as a draw.
pub fn value(engine: &Engine, position: &Position) -> Result<(i64, Method)> {
    match cache::tabulated(engine, position)? {
        Some((value, _)) => Ok((value, Method::Database)),
        None => searched_value(engine, position),
    }
}

/// The same, with no look in a database.
pub fn searched_value(engine: &Engine, position: &Position) -> Result<(i64, Method)> {
    let shape = shape_of(engine, position);
    for row in FOR_A_POSITION.iter().filter(|row| (row.suits)(shape)) {
        let Some((value, method)) = (row.solve)(engine, position)? else { continue };
        if !matches!(method, Method::Ending | Method::Array | Method::Theorem | Method::Quotient) {
            hints::disclose(engine, position, &[HintKind::Symmetry, HintKind::Known]);
        }
        return Ok((value, method));
    }
    unreachable!("the last row never gives up")
}

fn shape_of(engine: &Engine, position: &Position) -> Shape {
    if !engine.falls_apart(position) {
        Shape::OneGame
    } else if engine.features(position).scores.is_some() || position.is_misere && position.side().is_some() {
        Shape::OtherSum
    } else if position.is_misere {
        Shape::MisereSum
    } else if position.side().is_some() {
        Shape::PartizanSum
    } else {
        Shape::ImpartialSum
    }
}

/// For a method that needs all that the parts reach, which may be far more than a search of the whole sum does.
fn with_search(engine: &Engine, sum: &Position, by_parts: Attempt) -> Result<Option<Solved>> {
    engine.in_turns(|| by_parts(engine, sum), || cache::ask(engine, sum, &Worth {})).map(Some)
}

fn value_as_one_game(engine: &Engine, position: &Position) -> Result<Option<(i64, Method)>> {
    cache::ask(engine, position, &Worth {}).map(Some)
}

/// A puzzle gives `None` also where it needs more than `most` moves.
pub fn remoteness(engine: &Engine, position: &Position, most: usize) -> Result<Option<u64>> {
    if engine.features(position).scores.is_some() {
        return Err(
            mistake!("a scoring game has no remoteness").hint("`len(best_line(p))` gives the length of one best play")
        );
    }
    if let Some((_, remoteness)) = cache::tabulated(engine, position)? {
        return Ok(remoteness);
    } else if !engine.has_unknown(position) {
        let remoteness = cache::ask(engine, position, &Remoteness { most })?;
        hints::disclose(engine, position, &HintKind::ALL);
        return Ok(remoteness);
    }
    unknown::sure_value(engine, position)?;
    let [against, favoured] = unknown::both_ways(engine, position, &Remoteness { most })?;
    if against == favoured { Ok(against) } else { Err(unknown::refusal(position)) }
}

/// The value of one game's position, and the method that found it.
pub struct Worth {}

impl Question for Worth {
    type Answer = (i64, Method);
    const USES_HINTS: bool = true;

    fn ask<K: Key>(&self, space: &mut dyn Space<K>, knowledge: &mut Knowledge<K>, root: K) -> Step<Self::Answer, K> {
        value_in(knowledge, space, root)
    }
}

struct Remoteness {
    most: usize,
}

impl Question for Remoteness {
    type Answer = Option<u64>;
    const USES_HINTS: bool = true;

    fn ask<K: Key>(&self, space: &mut dyn Space<K>, knowledge: &mut Knowledge<K>, root: K) -> Step<Self::Answer, K> {
        if let Some(value) = space.ending(root)? {
            return Ok((value != 0).then_some(0));
        }
        let sign = if space.nature().is_puzzle { 1 } else { value_in(knowledge, space, root)?.0 };
        if sign == 0 {
            return Ok(None);
        }
        let (distance, _) = solve(knowledge, space, root, Goal::Distance { sign, most: self.most })?;
        Ok(hissho_solvers::remoteness(distance))
    }
}

fn value_in<K: Key>(knowledge: &mut Knowledge<K>, rules: &mut dyn Rules<K>, root: K) -> Step<(i64, Method), K> {
    match rules.ending(root)? {
        Some(value) => Ok((value, Method::Ending)),
        None => solve(knowledge, rules, root, Goal::Value),
    }
}

fn solve<K: Key>(
    knowledge: &mut Knowledge<K>,
    rules: &mut dyn Rules<K>,
    root: K,
    goal: Goal,
) -> Step<(i64, Method), K> {
    claims::checking(knowledge, rules, root, goal, |knowledge, rules| {
        for (suits, solver, method) in for_one_game() {
            let Knowledge { size, has_cycles, graph, .. } = *knowledge;
            let game = Game { nature: rules.nature(), size, has_cycles, graph, goal };
            if !suits(&game) {
                continue;
            }
            let attempt = solver(knowledge, rules, root, goal);
            // One that gives up has hardly run, but one that meets a limit is where the time went.
            if !matches!(attempt, Ok(None)) {
                let method = if let Ok(Some((_, used))) = attempt { used } else { method };
                activity::note_choice(|| method.name_and_reason().0.to_owned());
            }
            match attempt {
                Ok(Some(found)) => return Ok(found),
                Ok(None) => {}
                Err(halt) if matches!(*halt, Halt::Cycle(_)) => knowledge.has_cycles = true,
                Err(halt) => return Err(halt),
            }
        }
        unreachable!("the last row never gives up")
    })
}
