//! `tree`: walks the tree once to count it, and again to draw as many levels as fit a screen.

use indexmap::IndexMap;

use super::Engine;
use super::moves::text_of;
use crate::base::{Diagnostic, Result, limits, memory, watch};
use crate::interp::Machine;
use crate::render::{self, TreeNode};
use crate::value::{Position, Record, Symbol, Value};

#[derive(Clone)]
struct Branch {
    text: std::rc::Rc<str>,
    to: usize,
    gain: i64,
    again: bool,
}

#[derive(Default)]
struct Known {
    branches: Option<std::rc::Rc<[Branch]>>,
    value: Option<i64>,
    is_on_path: bool,
}

/// One node, as the walk meets it. Scores and the window are MAX's.
#[derive(Clone)]
struct Visit {
    position: usize,
    by: Option<std::rc::Rc<str>>,
    depth: usize,
    is_max: bool,
    lead: i64,
    window: (i64, i64),
    is_cut: bool,
}

struct Walk<'a> {
    engine: &'a Engine<'a>,
    positions: IndexMap<Position, Known>,
    is_pruned: bool,
    is_scoring: bool,
}

impl Walk<'_> {
    fn position(&self, number: usize) -> &Position {
        self.positions.get_index(number).expect("positions keep their numbers").0
    }

    fn branches(&mut self, number: usize) -> Result<std::rc::Rc<[Branch]>> {
        if let Some(branches) = &self.positions[number].branches {
            return Ok(branches.clone());
        }
        let (mut branches, mut seen) = (Vec::new(), std::collections::HashSet::new());
        for played in self.engine.moves(self.position(number))? {
            let (text, entry) = (text_of(&played).into(), self.positions.entry(played.to));
            let branch = Branch { text, to: entry.index(), gain: played.gain, again: played.again };
            entry.or_default();
            branches.extend(seen.insert((branch.to, branch.gain, branch.again)).then_some(branch));
        }
        Ok(self.positions[number].branches.insert(branches.into()).clone())
    }

    /// For MAX, with what has been gained on the way.
    fn result(&mut self, visit: &Visit) -> Result<i64> {
        let value = match self.positions[visit.position].value {
            Some(value) => value,
            None => self.engine.value(self.position(visit.position))?.0,
        };
        self.positions[visit.position].value = Some(value);
        Ok(visit.lead.saturating_add(if visit.is_max { value } else { -value }))
    }

    /// Goes through the nodes down to `depth`, each before its children, and says of each whether it repeats an
    /// ancestor.
    ///
    /// Where alpha-beta cuts depends only on the true values of earlier children, so nothing is backed up.
    fn run(&mut self, depth: usize, meet: &mut dyn FnMut(&mut Self, &Visit, bool) -> Result<()>) -> Result<()> {
        let limit = if self.is_scoring { i64::MAX } else { 1 };
        let root =
            Visit { position: 0, by: None, depth: 0, is_max: true, lead: 0, window: (-limit, limit), is_cut: false };
        let (mut path, mut next) = (Vec::new(), Some(root));
        loop {
            watch::check()?;
            if let Some(visit) = next.take() {
                let repeats = self.positions[visit.position].is_on_path;
                meet(self, &visit, repeats)?;
                if visit.depth < depth && !visit.is_cut && !repeats {
                    self.positions[visit.position].is_on_path = true;
                    memory::push(&mut path, (self.branches(visit.position)?, 0, visit))?;
                }
            }
            let Some((branches, taken, parent)) = path.last_mut() else { return Ok(()) };
            let Some(branch) = branches.get(*taken) else {
                self.positions[parent.position].is_on_path = false;
                path.pop();
                continue;
            };
            *taken += 1;
            let child = Visit {
                position: branch.to,
                by: Some(branch.text.clone()),
                depth: parent.depth + 1,
                is_max: parent.is_max == branch.again,
                lead: parent.lead.saturating_add(if parent.is_max { branch.gain } else { -branch.gain }),
                window: parent.window,
                is_cut: parent.window.0 >= parent.window.1,
            };
            if self.is_pruned && !child.is_cut {
                let (result, (alpha, beta)) = (self.result(&child)?, parent.window);
                parent.window = if parent.is_max { (alpha.max(result), beta) } else { (alpha, beta.min(result)) };
            }
            next = Some(child);
        }
    }

    fn node(&mut self, visit: &Visit, repeats: bool) -> Result<TreeNode> {
        let result = (!visit.is_cut).then(|| self.result(visit)).transpose()?;
        let position = self.position(visit.position);
        let shown =
            position.as_single().map(|part| Machine::at(self.engine, part.clone()).show()).transpose()?.flatten();
        Ok(TreeNode {
            depth: visit.depth,
            by: visit.by.as_deref().map(str::to_owned),
            position: render::position_label(position, shown),
            is_max: visit.is_max,
            result: result.map(|result| if self.is_scoring { result.into() } else { Symbol::outcome(result).into() }),
            repeats,
            folded: 0,
        })
    }
}

impl Engine<'_> {
    pub(super) fn tree(&self, root: &Position, depth: usize, is_pruned: bool) -> Result<Value> {
        let (positions, is_scoring) = ([(root.clone(), Known::default())].into(), self.features(root).scores.is_some());
        let mut walk = Walk { engine: self, positions, is_pruned, is_scoring };
        let (mut nodes, mut lines_at) = (0u64, Vec::new());
        walk.run(depth, &mut |_, visit, _| {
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
        let totals = lines_at.iter().scan(0, |total, lines| Some(std::mem::replace(total, *total + lines) + lines));
        let shown_depth = totals.take_while(|&total| total <= limits::TREE_LINES).count().max(2) - 1;
        let mut shown: Vec<TreeNode> = Vec::new();
        walk.run(depth, &mut |walk, visit, repeats| {
            let is_shown = visit.depth <= shown_depth && shown.len() <= 2 * limits::TREE_LINES;
            match shown.last_mut() {
                Some(last) if !is_shown => last.folded += u64::from(!visit.is_cut),
                _ => shown.push(walk.node(visit, repeats)?),
            }
            Ok(())
        })?;
        let view = render::Tree { root: Value::from(root.clone()).brief(), nodes, is_pruned, shown };
        Ok(Record { kind: "tree", fields: vec![("nodes", nodes.into())], view: Some(Box::new(view)) }.into())
    }
}
