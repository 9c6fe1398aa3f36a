//! A game tree as an outline: a line for each node, or a board for each, with sibling leaves side by side.

use std::fmt;

use hissho_base::limits;
use hissho_base::text::{counted, grouped};
use hissho_language::value::{Position, Record, Value, View};

use super::Picture;
use super::layout::{Outline, WIDTH, clipped, columns, left, widest, wrapped};

pub struct Tree {
    pub root: String,
    pub start: Position,
    pub nodes: u64,
    pub depth: Option<usize>,
    pub is_pruned: bool,
    pub basis: Basis,
    /// Each before its children.
    pub shown: Vec<TreeNode>,
}

/// Where the results come from.
#[derive(Clone, Copy, PartialEq)]
pub enum Basis {
    Solved,
    Estimates,
    /// The game has no `estimate`, so a leaf where play goes on counts as 0.
    Endings,
}

pub struct TreeNode {
    pub depth: usize,
    /// The move that leads here.
    pub by: Option<String>,
    /// On one line.
    pub position: String,
    pub picture: Picture,
    pub is_max: bool,
    pub verdict: Verdict,
    pub is_on_best_line: bool,
    pub repeats: bool,
    /// How many nodes after this one are not shown.
    pub folded: u64,
}

/// For MAX.
#[derive(Clone)]
pub enum Verdict {
    Exact(Value),
    Estimated(i64),
    /// By this α and β.
    Cut(Value, Value),
}

impl TreeNode {
    fn player(&self) -> &'static str {
        if self.is_max { "MAX" } else { "MIN" }
    }

    pub fn is_cut(&self) -> bool {
        matches!(self.verdict, Verdict::Cut(..))
    }

    fn name(&self) -> String {
        clipped(self.by.as_deref().unwrap_or("start"), WIDTH / 2)
    }

    fn result(&self) -> String {
        let star = if self.is_on_best_line { " ★" } else { "" };
        match &self.verdict {
            Verdict::Exact(result) => format!("{} {result}{star}", self.player()),
            Verdict::Estimated(result) => format!("{} ≈{result}{star}", self.player()),
            Verdict::Cut(alpha, beta) => format!("cut: α = {alpha} ≥ β = {beta}"),
        }
    }

    fn remark(&self) -> String {
        let folded = (self.folded > 0).then(|| format!("(+{})", grouped(self.folded)));
        self.repeats.then(|| "(repeats)".to_owned()).into_iter().chain(folded).collect::<Vec<_>>().join(" ")
    }
}

impl Tree {
    pub fn heading(&self) -> String {
        let kind = if self.is_pruned { "Pruned tree" } else { "Tree" };
        let nodes = counted(self.nodes, "node");
        let depth = self.depth.map(|it| format!(" to depth {it}")).unwrap_or_default();
        let unsolved = format!("It cannot be solved within {} nodes, so", grouped(limits::NODES_AT_ONCE));
        let basis = match self.basis {
            Basis::Solved => String::new(),
            Basis::Estimates => format!("\n{unsolved} ≈ marks what is backed up from `estimate` at the leaves."),
            Basis::Endings => format!(
                "\n{unsolved} ≈ marks what is backed up from the leaves. They count as 0, since there is no `estimate`."
            ),
        };
        let legend = "One child for each option, not for each move.\nResults are for MAX, and ★ marks the best line.";
        let has_cuts = self.shown.iter().any(TreeNode::is_cut);
        let cuts =
            if has_cuts { "\nA node has its true result, even where the search only learns a bound." } else { "" };
        wrapped(&format!("{kind} of {}{depth}: {nodes}\n{legend}{cuts}{basis}", self.root), 0)
    }

    fn as_lines(&self, outline: &Outline) -> String {
        let stems: Vec<_> = self.shown.iter().enumerate().map(|(at, node)| outline.stem(at) + &node.name()).collect();
        let results: Vec<_> = self.shown.iter().map(|node| format!("{} {}", node.result(), node.remark())).collect();
        let room = WIDTH.saturating_sub(widest(&stems) + widest(&results) + 4).max(16);
        let positions = self.shown.iter().map(|node| match &node.picture.lines()[..] {
            [row] => clipped(format!("{row}  {}", node.picture.caption).trim_end(), room),
            _ => clipped(&node.picture.caption, room),
        });
        let rows = stems.into_iter().zip(positions).zip(results);
        columns("<<<", &rows.map(|((stem, position), result)| vec![stem, position, result]).collect::<Vec<_>>())
    }

    fn as_boards(&self, outline: &Outline) -> String {
        let mut lines = Vec::new();
        let mut at = 0;
        while let Some(node) = self.shown.get(at) {
            let is_sibling_leaf =
                |&it: &usize| self.shown[it].depth == node.depth && outline.is_leaf(it) && !self.shown[it].is_cut();
            let mut cards: Vec<_> =
                (at..self.shown.len()).take_while(is_sibling_leaf).map(|it| self.card(it, 24)).collect();
            let width = widest(cards.iter().flatten()) + 2;
            cards.truncate((WIDTH + 2).saturating_sub(3 * node.depth) / width);
            if cards.len() > 1 {
                at += cards.len();
                lines.extend(side_by_side(outline, at - 1, &cards, width));
            } else {
                lines.extend(self.alone(outline, at));
                at += 1;
            }
        }
        lines.iter().map(|line| line.trim_end()).collect::<Vec<_>>().join("\n")
    }

    /// The move above the board, and the rest below.
    pub fn card(&self, at: usize, widest_caption: usize) -> Vec<String> {
        let node = &self.shown[at];
        let below = [clipped(&node.picture.caption, widest_caption), node.result(), node.remark()];
        [node.name()]
            .into_iter()
            .chain(node.picture.narrow_lines())
            .chain(below.into_iter().filter(|it| !it.is_empty()))
            .collect()
    }

    /// The board, with the words to its right.
    fn alone(&self, outline: &Outline, at: usize) -> Vec<String> {
        let node = &self.shown[at];
        if node.is_cut() {
            return vec![format!("{}{}  {}", outline.stem(at), node.name(), node.result())];
        }
        let board = node.picture.narrow_lines();
        let room = WIDTH.saturating_sub(3 * node.depth + widest(&board) + 3).max(16);
        let words = [node.name(), format!("{} {}", node.result(), node.remark()), clipped(&node.picture.caption, room)];
        let height = board.len().max(if node.picture.caption.is_empty() { 2 } else { 3 });
        let line = |row: usize| {
            let margin = if row == 0 { outline.stem(at) } else { outline.trunk(at) };
            let cells = board.get(row).map_or("", String::as_str);
            let words = words.get(row).map_or("", String::as_str);
            format!("{margin}{}   {words}", left(cells, widest(&board)))
        };
        let gap = outline.trunk(at) + if outline.is_leaf(at) { "" } else { "│" };
        (0..height).map(line).chain([gap]).collect()
    }
}

/// `last` is the node of the last card.
fn side_by_side(outline: &Outline, last: usize, cards: &[Vec<String>], width: usize) -> Vec<String> {
    let forks = format!("┬{}", "─".repeat(width - 1)).repeat(cards.len() - 1);
    let branch = format!("{}─{forks}┐", outline.stem(last).trim_end());
    let row = |row: usize| {
        let cells = cards.iter().map(|card| left(card.get(row).map_or("", String::as_str), width));
        outline.trunk(last) + &cells.collect::<String>()
    };
    [branch].into_iter().chain((0..=cards.iter().map(Vec::len).max().unwrap_or(0)).map(row)).collect()
}

impl fmt::Display for Tree {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let outline = Outline(self.shown.iter().map(|node| node.depth).collect());
        let has_boards = self.shown.iter().any(|node| node.picture.lines().len() > 1);
        let body = if has_boards { self.as_boards(&outline) } else { self.as_lines(&outline) };
        write!(f, "{}\n\n{}", self.heading(), body.trim_end())?;
        if self.shown.iter().any(|node| node.folded > 0) {
            f.write_str("\n\n(+n) stands for n folded nodes that follow. To see below a move m, ask for\n")?;
            f.write_str("`tree(after(p, m))`, or in the REPL `:go m` and `:tree`.")?;
        }
        Ok(())
    }
}

impl View for Tree {
    fn details(&self) -> Vec<(&'static str, Value)> {
        let record = |node: &TreeNode| {
            let (result, window) = match node.verdict.clone() {
                Verdict::Exact(result) => (result, None),
                Verdict::Estimated(result) => (result.into(), None),
                Verdict::Cut(alpha, beta) => (Value::None, Some(Value::list([alpha, beta]))),
            };
            let fields = vec![
                ("depth", node.depth.into()),
                ("move", node.by.clone().into()),
                ("position", node.position.clone().into()),
                ("player", node.player().into()),
                ("result", result),
                ("estimated", matches!(node.verdict, Verdict::Estimated(_)).into()),
                ("best", node.is_on_best_line.into()),
                ("cut", node.is_cut().into()),
                ("window", window.into()),
                ("repeats", node.repeats.into()),
                ("folded", node.folded.into()),
            ];
            Record { kind: "node", fields, view: None }
        };
        vec![("shown", Value::list(self.shown.iter().map(record)))]
    }
}
