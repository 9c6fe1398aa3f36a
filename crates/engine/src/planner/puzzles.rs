//! Chooses the method for a puzzle's route: the first row that suits is tried, and where its method gives up, the next.

use std::cell::RefCell;

use hissho_base::text::counted;
use hissho_base::{Diagnostic, Result, Severity, activity, watch};
use hissho_language::interp::Move;
use hissho_language::value::Position;
use hissho_rules::{Key, Nature, Rules, Step};
use hissho_solvers::puzzle::{self, Aim, Finding, Progress, Route, Router};
use hissho_solvers::{Attempt, Goal, Knowledge, Method};

use crate::cache::questions::{Question, Space};
use crate::halts::abridged;
use crate::hints::HintKind;
use crate::{Engine, cache, hints, positions};

/// What is known of a puzzle when a method is chosen for it.
struct Puzzle {
    nature: Nature,
    aim: Aim,
    /// Whether `estimate` bounds what the aim counts.
    has_bound: bool,
}

type Row<K> = (fn(&Puzzle) -> bool, Router<K>, Method);

fn rows<K: Key>() -> [Row<K>; 6] {
    [
        (|it| it.aim != Aim::GreatestTotal, puzzle::search_near, Method::BreadthFirst),
        (|it| it.nature.has_estimate && !it.is_limited(), puzzle::greedy, Method::Greedy),
        (|it| it.takes_any_route(), puzzle::backtrack, Method::Backtracking),
        (|it| it.has_bound && it.wants_fewest_moves(), puzzle::deepen, Method::IterativeDeepening),
        (|it| it.has_bound || it.aim == Aim::GreatestTotal, puzzle::best_first, Method::BestFirst),
        (|it| it.aim != Aim::GreatestTotal, puzzle::breadth_first, Method::BreadthFirst),
    ]
}

impl Puzzle {
    fn wants_fewest_moves(&self) -> bool {
        matches!(self.aim, Aim::FewestMoves { .. })
    }

    fn is_limited(&self) -> bool {
        matches!(self.aim, Aim::FewestMoves { most } if most != usize::MAX)
    }

    fn takes_any_route(&self) -> bool {
        self.aim == Aim::AnyGoal || self.wants_fewest_moves() && self.nature.proved.routes_are_equally_long
    }
}

/// From a position that is no goal.
fn search<K: Key>(
    knowledge: &mut Knowledge<K>,
    rules: &mut dyn Rules<K>,
    root: K,
    aim: Aim,
    progress: &mut Progress,
) -> Step<(Option<Route>, Method), K> {
    let nature = rules.nature();
    let counts_alike =
        if nature.has_costs { aim == Aim::GreatestTotal } else { matches!(aim, Aim::FewestMoves { .. }) };
    let is_bound =
        nature.proved.estimate_is_bound || nature.estimate_is_assumed && !knowledge.puzzle.is_estimate_refuted;
    let puzzle = Puzzle { nature, aim, has_bound: is_bound && counts_alike };
    *progress = Progress { trusts_estimate: puzzle.has_bound, tuning: knowledge.tuning, ..Progress::default() };
    for (suits, router, method) in rows() {
        if !suits(&puzzle) {
            continue;
        }
        let finding = router(rules, root, aim, progress);
        if !matches!(finding, Ok(Finding::GaveUp)) {
            activity::note_choice(|| method.name_and_reason().0.to_owned());
        }
        let route = match finding? {
            Finding::Route(route) => Some(route),
            Finding::Unsolvable => None,
            Finding::GaveUp if method == Method::BestFirst => break,
            Finding::GaveUp => continue,
        };
        if progress.has_used_estimate && nature.estimate_is_assumed {
            let greedy = progress.best.as_ref().map(|best| &best.0);
            if refute_estimate(rules, root, route.iter().chain(greedy))? {
                break;
            }
            knowledge.puzzle.has_used_estimate = true;
        }
        let most = if let Aim::FewestMoves { most } = aim { most } else { usize::MAX };
        return Ok((route.filter(|route| route.len() <= most), method));
    }
    assert!(!knowledge.puzzle.is_estimate_refuted, "without an assumed estimate, the last row never gives up");
    knowledge.puzzle.is_estimate_refuted = true;
    search(knowledge, rules, root, aim, progress)
}

fn refute_estimate<'r, K: Key>(
    rules: &mut dyn Rules<K>,
    root: K,
    routes: impl Iterator<Item = &'r Route>,
) -> Step<bool, K> {
    for route in routes {
        if puzzle::refutes_estimate(rules, root, route)? {
            return Ok(true);
        }
    }
    Ok(false)
}

/// The outcome or the remoteness.
pub fn solve<K: Key>(knowledge: &mut Knowledge<K>, rules: &mut dyn Rules<K>, root: K, goal: Goal) -> Attempt<K> {
    let aim = if let Goal::Distance { most, .. } = goal { Aim::FewestMoves { most } } else { Aim::AnyGoal };
    let began = watch::all_positions();
    let (route, method) = search(knowledge, rules, root, aim, &mut Progress::default())?;
    if method == Method::BreadthFirst {
        knowledge.puzzle.spent += (watch::all_positions() - began) as usize;
    }
    Ok(Some((puzzle::answer(goal, route.map(|route| route.len())), method)))
}

struct BestRoute {
    aim: Aim,
    progress: RefCell<Progress>,
}

impl Question for BestRoute {
    /// With whether an assumed estimate has just turned out to be no bound.
    type Answer = (Option<Route>, bool);
    const USES_HINTS: bool = true;

    fn ask<K: Key>(&self, space: &mut dyn Space<K>, knowledge: &mut Knowledge<K>, root: K) -> Step<Self::Answer, K> {
        if space.ending(root)?.is_some() {
            return Ok((Some(Route::new()), false));
        }
        let was_refuted = knowledge.puzzle.is_estimate_refuted;
        let (route, _) = search(knowledge, space, root, self.aim, &mut self.progress.borrow_mut())?;
        Ok((route, knowledge.puzzle.is_estimate_refuted && !was_refuted))
    }
}

pub fn shortest(engine: &Engine, root: &Position) -> Result<Option<Vec<Move>>> {
    route(engine, root, Aim::FewestMoves { most: usize::MAX })
}

/// The route with the greatest total, or in a puzzle without `gain` the shortest.
pub fn best_route(engine: &Engine, root: &Position) -> Result<Option<Vec<Move>>> {
    if engine.features(root).costs.is_some() { route(engine, root, Aim::GreatestTotal) } else { shortest(engine, root) }
}

pub fn total(route: &[Move]) -> i64 {
    route.iter().map(|played| played.gain).sum()
}

fn route(engine: &Engine, root: &Position, aim: Aim) -> Result<Option<Vec<Move>>> {
    let question = BestRoute { aim, progress: RefCell::default() };
    let (route, is_refuted) = cache::ask(engine, root, &question).map_err(|error| match error.severity {
        Severity::Limit | Severity::Interrupted => with_progress(error, engine, root, aim, &question.progress.borrow()),
        _ => error,
    })?;
    if is_refuted {
        let estimate = engine.world.game(&root.parts[0].variant).estimate.as_ref();
        let note = "this claims more than a route to a goal takes, so it is no bound, and only orders moves";
        estimate.into_iter().for_each(|hint| engine.console.note(&Diagnostic::new(Severity::Note, note).at(hint.span)));
    }
    hints::disclose(engine, root, &[HintKind::Symmetry, HintKind::Estimate]);
    route.map(|route| positions::follow(engine, root, &route)).transpose()
}

fn with_progress(mut error: Diagnostic, engine: &Engine, root: &Position, aim: Aim, progress: &Progress) -> Diagnostic {
    let has_costs = aim == Aim::GreatestTotal;
    let measured = |cost: i64| if has_costs { format!("a total of {}", -cost) } else { counted(cost as u64, "move") };
    if let Some((route, cost)) = &progress.best
        && let Ok(moves) = watch::unstoppable(|| positions::follow(engine, root, route))
    {
        error = error.note(format!(
            "the best route so far has {}: {}",
            measured(*cost),
            abridged(&moves, Move::text, ", ")
        ));
    }
    match progress.least_cost {
        Some(cost) if has_costs => error.note(format!("no route has more than {}", measured(cost))),
        Some(cost) => error.note(format!("no route has fewer than {}", measured(cost))),
        None => error,
    }
}
