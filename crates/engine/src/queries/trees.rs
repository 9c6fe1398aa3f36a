//! `tree`: walks the tree once to count it, and again to pick out as much as fits a screen.

use std::collections::{HashMap, HashSet};
use std::rc::Rc;

use hissho_base::{Diagnostic, Result, limits, memory, watch};
use hissho_language::value::{Position, Record, Symbol, Value};
use hissho_presentation::render;
use hissho_presentation::render::{Basis, Stakes, TreeNode, Verdict};

use super::lookahead::{Branch, DECIDED, Neighbourhood, Outlook};
use crate::planner::unknown;
use crate::queries::moves;
use crate::{Engine, planner};

/// Deeper nodes would leave no room on the line.
const DEEPEST_SHOWN: usize = 14;
/// Browsers flatten what nests much deeper.
const DEEPEST_SAVED: usize = 100;

/// One node, as the walk meets it. Scores and the window are MAX's.
#[derive(Clone)]
struct Visit {
    position: usize,
    by: Option<Rc<str>>,
    depth: usize,
    is_max: bool,
    lead: i64,
    window: (i64, i64),
    is_cut: bool,
    repeats: bool,
    is_on_best_line: bool,
}

/// A node whose children are being walked.
struct Frame {
    visit: Visit,
    is_leaf: bool,
    branches: Rc<[Branch]>,
    taken: usize,
    window: (i64, i64),
    /// With pruning, the least and the most that its children so far make it worth.
    learned: (i64, i64),
}

impl Frame {
    fn back_up(&mut self, (least, most): (i64, i64)) {
        let choose = if self.visit.is_max { i64::max } else { i64::min };
        self.learned = (choose(self.learned.0, least), choose(self.learned.1, most));
        if self.visit.is_max {
            self.window.0 = self.window.0.max(least);
        } else {
            self.window.1 = self.window.1.min(most);
        }
    }
}

enum Event<'v> {
    Entered(&'v Visit),
    Left(&'v Frame),
}

struct Walk<'a> {
    near: Neighbourhood<'a>,
    depth: usize,
    is_pruned: bool,
    basis: Basis,
    solved: HashMap<usize, i64>,
    /// The position after each move of the best line, with the move's gain.
    best_line: Vec<Branch>,
    /// How many nodes may be shown, and how deep.
    room: (usize, usize),
}

impl Walk<'_> {
    /// For the player to move, at a node `depth` below the root.
    fn outlook(&mut self, position: usize, depth: usize) -> Result<Outlook> {
        if self.basis != Basis::Solved {
            return self.near.outlook(position, self.depth - depth);
        }
        let value = match self.solved.get(&position) {
            Some(&value) => value,
            None => planner::value(self.near.engine, self.near.position(position))?.0,
        };
        self.solved.insert(position, value);
        Ok(Outlook { value: if self.near.is_scoring { value } else { value * DECIDED }, is_exact: true })
    }

    /// For MAX, with what has been gained on the way.
    fn result(&mut self, visit: &Visit) -> Result<Outlook> {
        let Outlook { value, is_exact } = self.outlook(visit.position, visit.depth)?;
        Ok(Outlook { value: visit.lead.saturating_add(if visit.is_max { value } else { -value }), is_exact })
    }

    /// As far as it could be shown. A pruned tree follows the first move that will do, since it may cut a quicker one.
    fn find_best_line(&mut self) -> Result<()> {
        let mut position = 0;
        for depth in 0..self.depth.min(self.room.1) {
            let engine = self.near.engine;
            let branches = self.near.branches(position)?;
            let quickest = match self.basis == Basis::Solved && !self.is_pruned {
                true => engine
                    .at_once(|| moves::best(engine, self.near.position(position), true, 1))?
                    .and_then(|mut it| it.pop()),
                false => None,
            };
            let mut best = quickest.and_then(|played| branches.iter().find(|branch| *branch.text == played.text()));
            let value = self.outlook(position, depth)?.value;
            let mut untried = branches.iter();
            while best.is_none()
                && let Some(branch) = untried.next()
            {
                best = (branch.worth(self.outlook(branch.to, depth + 1)?.value) == value).then_some(branch);
            }
            let Some(best) = best else { break };
            position = best.to;
            self.best_line.push(best.clone());
        }
        Ok(())
    }

    /// Goes through the nodes in order. With pruning, it is plain fail-soft alpha-beta.
    fn run(&mut self, hear: &mut dyn FnMut(&mut Self, Event) -> Result<()>) -> Result<()> {
        let limit = if self.near.is_scoring { i64::MAX } else { DECIDED };
        let mut next = Some(Visit {
            position: 0,
            by: None,
            depth: 0,
            is_max: true,
            lead: 0,
            window: (-limit, limit),
            is_cut: false,
            repeats: false,
            is_on_best_line: true,
        });
        let mut path = Vec::<Frame>::new();
        let mut is_on_path = HashSet::<usize, foldhash::fast::FixedState>::default();
        loop {
            watch::check()?;
            if let Some(visit) = next.take() {
                hear(self, Event::Entered(&visit))?;
                let is_leaf = visit.depth == self.depth || visit.is_cut || visit.repeats;
                let branches = if is_leaf { Rc::default() } else { self.near.branches(visit.position)? };
                if !is_leaf {
                    is_on_path.insert(visit.position);
                }
                let worst = if visit.is_max { -limit } else { limit };
                let learned = match branches.is_empty() && self.is_pruned {
                    true if visit.is_cut => (-limit, limit),
                    true => self.result(&visit).map(|result| (result.value, result.value))?,
                    false => (worst, worst),
                };
                memory::push(&mut path, Frame { window: visit.window, visit, is_leaf, branches, taken: 0, learned })?;
            }
            let Some(frame) = path.last_mut() else { return Ok(()) };
            if let Some(branch) = frame.branches.get(frame.taken) {
                frame.taken += 1;
                let parent = &frame.visit;
                let is_best = || self.best_line.get(parent.depth).is_some_and(|best| best.choice == branch.choice);
                next = Some(Visit {
                    position: branch.to,
                    by: Some(branch.text.clone()),
                    depth: parent.depth + 1,
                    is_max: parent.is_max == branch.again,
                    lead: parent.lead.saturating_add(if parent.is_max { branch.gain } else { -branch.gain }),
                    window: frame.window,
                    is_cut: frame.window.0 >= frame.window.1,
                    repeats: is_on_path.contains(&branch.to),
                    is_on_best_line: parent.is_on_best_line && is_best(),
                });
            } else if let Some(done) = path.pop() {
                if !done.is_leaf {
                    is_on_path.remove(&done.visit.position);
                }
                hear(self, Event::Left(&done))?;
                if let Some(parent) = path.last_mut().filter(|_| self.is_pruned) {
                    parent.back_up(done.learned);
                }
            }
        }
    }

    /// The nodes that are not cut, and how many lines each level takes.
    fn count(&mut self) -> Result<(u64, Vec<u64>)> {
        let mut nodes = 0u64;
        let mut lines_at = Vec::new();
        self.run(&mut |walk, event| {
            let Event::Entered(visit) = event else { return Ok(()) };
            if walk.depth == usize::MAX {
                walk.near.engine.budget.spend(1)?;
            }
            nodes += u64::from(!visit.is_cut);
            lines_at.resize(lines_at.len().max(visit.depth + 1), 0);
            lines_at[visit.depth] += 1;
            if nodes > limits::TREE_NODES {
                let error =
                    Diagnostic::limit(format!("this tree has more than the limit of {} nodes", limits::TREE_NODES));
                return Err(error.hint("give a `depth`, or count the whole tree with `census`"));
            }
            Ok(())
        })?;
        Ok((nodes, lines_at))
    }

    /// The levels that fit, and then the children of the nodes along the best line, for as long as they fit too.
    fn shown(&mut self, lines_at: &[u64]) -> Result<Vec<TreeNode>> {
        let (most, deepest) = self.room;
        let whole_depth = render::depth_that_fits(lines_at.iter().copied(), most).min(deepest);
        let mut line_depth = whole_depth;
        let mut lines = lines_at.iter().take(whole_depth + 1).sum::<u64>() as usize;
        while line_depth < self.best_line.len() {
            lines += self.near.branches(self.best_line[line_depth - 1].to)?.len();
            if lines > most {
                break;
            }
            line_depth += 1;
        }
        let mut shown = Vec::<TreeNode>::new();
        let mut line_ends_at = 0;
        // For each node on the path, its place among those that are shown.
        let mut places = Vec::new();
        self.run(&mut |walk, event| {
            let visit = match event {
                Event::Entered(visit) => visit,
                Event::Left(frame) => {
                    if let Some((place, bound)) = places.pop().flatten().zip(walk.bound(frame)) {
                        let node: &mut TreeNode = &mut shown[place];
                        node.verdict = bound;
                    }
                    return Ok(());
                }
            };
            let is_beside_line = visit.depth <= line_depth && visit.depth <= line_ends_at + 1;
            line_ends_at = if visit.is_on_best_line { visit.depth } else { line_ends_at.min(visit.depth - 1) };
            let is_shown = (visit.depth <= whole_depth || is_beside_line)
                && (shown.len() <= most.max(2 * limits::TREE_LINES) || visit.is_on_best_line);
            places.push((is_shown || shown.is_empty()).then_some(shown.len()));
            match shown.last_mut() {
                Some(last) if !is_shown => last.folded += u64::from(!visit.is_cut),
                _ => shown.push(walk.node(visit)?),
            }
            Ok(())
        })?;
        Ok(shown)
    }

    fn worded(&self, result: i64) -> Value {
        let is_outcome = !self.near.is_scoring && (self.basis == Basis::Solved || result.abs() == DECIDED);
        match result {
            _ if !is_outcome => result.into(),
            0 if self.near.engine.has_unknown(self.near.position(0)) => Symbol::UNKNOWN.into(),
            _ => Symbol::outcome(result).into(),
        }
    }

    /// Where alpha-beta has learned only that a node lies beyond one end of its window.
    fn bound(&self, frame: &Frame) -> Option<Verdict> {
        let (least, most) = frame.learned;
        if !self.is_pruned || frame.visit.is_cut || least == most {
            None
        } else if least >= frame.visit.window.1 {
            Some(Verdict::AtLeast(self.worded(least)))
        } else {
            Some(Verdict::AtMost(self.worded(most)))
        }
    }

    fn node(&mut self, visit: &Visit) -> Result<TreeNode> {
        let result = (!visit.is_cut).then(|| self.result(visit)).transpose()?;
        let verdict = match result {
            None => Verdict::Cut(self.worded(visit.window.0), self.worded(visit.window.1)),
            Some(Outlook { value, is_exact: false }) => Verdict::Exact(value.into()),
            Some(Outlook { value: 0, .. })
                if unknown::is_unknown(self.near.engine, self.near.position(visit.position))? =>
            {
                Verdict::Exact(Symbol::UNKNOWN.into())
            }
            Some(Outlook { value, .. }) if self.near.is_scoring => Verdict::Exact(value.into()),
            Some(Outlook { value, .. }) => Verdict::Exact(Symbol::outcome(value).into()),
        };
        let position = self.near.position(visit.position);
        let shown = self.near.engine.shown(position)?;
        Ok(TreeNode {
            number: visit.position,
            is_estimated: result.is_some_and(|result| !result.is_exact),
            depth: visit.depth,
            by: visit.by.as_deref().map(str::to_owned),
            position: render::position_label(position, shown.clone()),
            picture: render::Picture::of_position(position, shown),
            is_max: visit.is_max,
            verdict,
            is_on_best_line: visit.is_on_best_line && !visit.is_cut,
            repeats: visit.repeats,
            folded: 0,
        })
    }

    fn stakes(&self) -> Stakes {
        if self.near.engine.features(self.near.position(0)).is_puzzle {
            Stakes::Solving
        } else if self.near.is_scoring {
            Stakes::Points
        } else {
            Stakes::Winning
        }
    }

    fn view(&mut self) -> Result<render::Tree> {
        self.best_line.clear();
        self.outlook(0, 0)?;
        let (nodes, lines_at) = self.count()?;
        self.find_best_line()?;
        let root = Value::from(self.near.position(0).clone()).brief();
        let shown = self.shown(&lines_at)?;
        Ok(render::Tree {
            root,
            start: self.near.position(0).clone(),
            nodes,
            depth: (self.depth < usize::MAX).then_some(self.depth),
            is_pruned: self.is_pruned,
            basis: self.basis,
            stakes: self.stakes(),
            players: players(self.near.position(0)),
            shown,
        })
    }
}

/// The one to move comes first.
fn players(root: &Position) -> [String; 2] {
    let named = root.parts.iter().find_map(|part| part.mover().zip(part.passed().mover()));
    match (named, root.mover()) {
        (Some((first, second)), Some(mover)) => [mover, if mover == first { second } else { first }].map(Symbol::name),
        _ => ["MAX", "MIN"].map(str::to_owned),
    }
}

/// The whole tree if it is small enough to count at once, and otherwise its first two levels.
pub fn glance_at_tree(engine: &Engine, root: &Position, is_pruned: bool) -> Result<Value> {
    engine
        .at_once(|| self::tree(engine, root, usize::MAX, is_pruned))?
        .map_or_else(|| self::tree(engine, root, 2, is_pruned), Ok)
}

/// `usize::MAX` stands for no depth.
pub fn tree(engine: &Engine, root: &Position, depth: usize, is_pruned: bool) -> Result<Value> {
    let lines = if depth == usize::MAX { limits::TREE_LINES } else { 2 * limits::TREE_LINES };
    let view = tree_within(engine, root, depth, is_pruned, (lines, DEEPEST_SHOWN))?;
    Ok(Record { kind: "tree", fields: vec![("nodes", view.nodes.into())], view: Some(Box::new(view)) }.into())
}

/// The same tree with so many nodes shown, for a file.
pub fn unfolded(engine: &Engine, tree: &render::Tree, nodes: usize, may_prune: bool) -> Result<render::Tree> {
    tree_within(
        engine,
        &tree.start,
        tree.depth.unwrap_or(usize::MAX),
        tree.is_pruned && may_prune,
        (nodes, DEEPEST_SAVED),
    )
}

fn tree_within(
    engine: &Engine,
    root: &Position,
    depth: usize,
    is_pruned: bool,
    room: (usize, usize),
) -> Result<render::Tree> {
    let near = Neighbourhood::new(engine, root);
    let solved = HashMap::new();
    let mut walk = Walk { near, depth, is_pruned, basis: Basis::Solved, solved, best_line: Vec::new(), room };
    let solved = if depth == usize::MAX { Some(walk.view()?) } else { engine.at_once(|| walk.view())? };
    walk.basis = if walk.near.has_estimate() { Basis::Estimates } else { Basis::Endings };
    solved.map_or_else(|| walk.view(), Ok)
}
