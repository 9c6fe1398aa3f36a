//! A game tree, one node to a line.

use std::fmt;

use unicode_width::UnicodeWidthStr;

use super::padding;
use crate::base::plural;
use crate::value::{Record, Value, View};

pub struct Tree {
    pub root: String,
    pub nodes: u64,
    pub is_pruned: bool,
    /// Each before its children.
    pub shown: Vec<TreeNode>,
}

pub struct TreeNode {
    pub depth: usize,
    /// The move that leads here.
    pub by: Option<String>,
    pub position: String,
    pub is_max: bool,
    /// For MAX. A node that was cut has none.
    pub result: Option<Value>,
    pub repeats: bool,
    /// How many nodes after this one are not shown.
    pub folded: u64,
}

impl TreeNode {
    fn player(&self) -> &'static str {
        if self.is_max { "MAX" } else { "MIN" }
    }
}

impl Tree {
    /// The branch lines before a node, and its move.
    fn stem(&self, at: usize) -> String {
        let node = &self.shown[at];
        let goes_on =
            |depth| self.shown[at + 1..].iter().find(|later| later.depth <= depth).is_some_and(|it| it.depth == depth);
        let lines = (1..=node.depth).map(|depth| match (depth == node.depth, goes_on(depth)) {
            (true, true) => "├─ ",
            (true, false) => "└─ ",
            (false, true) => "│  ",
            (false, false) => "   ",
        });
        lines.chain([node.by.as_deref().unwrap_or("start")]).collect()
    }
}

impl fmt::Display for Tree {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let (kind, nodes) = (if self.is_pruned { "Pruned tree" } else { "Tree" }, plural(self.nodes as usize, "node"));
        write!(
            f,
            "{kind} of {}: {nodes}\nOne child for each option, not for each move. Results are for MAX.",
            self.root
        )?;
        let stems: Vec<_> = (0..self.shown.len()).map(|at| self.stem(at)).collect();
        let stem_width = stems.iter().map(|stem| stem.width()).max().unwrap_or(0);
        let position_width = self.shown.iter().map(|node| node.position.width()).max().unwrap_or(0);
        for (node, stem) in self.shown.iter().zip(&stems) {
            let position = &node.position;
            write!(f, "\n{stem}{}  {position}{}  ", padding(stem, stem_width), padding(position, position_width))?;
            match &node.result {
                Some(result) => write!(f, "{}  {result}", node.player())?,
                None => f.write_str("cut")?,
            }
            f.write_str(if node.repeats { "  (repeats)" } else { "" })?;
            if node.folded > 0 {
                write!(f, "  (+{})", node.folded)?;
            }
        }
        if self.shown.iter().any(|node| node.folded > 0) {
            f.write_str(
                "\n(+n) stands for n nodes that are folded. To see below a move m, ask for tree(after(p, m)).",
            )?;
        }
        Ok(())
    }
}

impl View for Tree {
    fn details(&self) -> Vec<(&'static str, Value)> {
        let record = |node: &TreeNode| {
            let fields = vec![
                ("depth", node.depth.into()),
                ("move", node.by.clone().into()),
                ("position", node.position.clone().into()),
                ("player", node.player().into()),
                ("result", node.result.clone().into()),
                ("cut", node.result.is_none().into()),
                ("repeats", node.repeats.into()),
                ("folded", node.folded.into()),
            ];
            Record { kind: "node", fields, view: None }
        };
        vec![("shown", Value::list(self.shown.iter().map(record)))]
    }
}
