//! A game tree as an outline: a line for each node, or a board for each, with sibling leaves side by side.

use std::fmt;

use hissho_base::limits;
use hissho_base::text::{counted, grouped};
use hissho_language::value::{Position, Record, Symbol, Value, View};

use super::Picture;
use super::layout::{Outline, WIDTH, clipped, columns, left, widest, wrapped};

pub struct Tree {
    pub root: String,
    pub start: Position,
    pub nodes: u64,
    pub depth: Option<usize>,
    pub is_pruned: bool,
    pub basis: Basis,
    pub stakes: Stakes,
    /// The one who moves at the root, and the other.
    pub players: [String; 2],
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

#[derive(Clone, Copy, PartialEq)]
pub enum Stakes {
    Winning,
    Points,
    /// Of a puzzle.
    Solving,
}

pub struct TreeNode {
    /// Equal positions have equal numbers.
    pub number: usize,
    pub depth: usize,
    /// The move that leads here.
    pub by: Option<String>,
    /// On one line.
    pub position: String,
    pub picture: Picture,
    pub is_max: bool,
    pub verdict: Verdict,
    /// Whether that is backed up from leaves where play goes on.
    pub is_estimated: bool,
    pub is_on_best_line: bool,
    pub repeats: bool,
    /// How many nodes after this one are not shown.
    pub folded: u64,
}

/// For MAX: a score or an outcome.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub enum Verdict {
    Exact(Value),
    /// Alpha-beta has learned no more.
    AtLeast(Value),
    AtMost(Value),
    /// By this α and β.
    Cut(Value, Value),
}

impl TreeNode {
    pub fn is_cut(&self) -> bool {
        matches!(self.verdict, Verdict::Cut(..))
    }

    pub fn name(&self) -> String {
        clipped(self.by.as_deref().unwrap_or("start"), WIDTH / 2)
    }

    pub fn remark(&self) -> String {
        let folded = (self.folded > 0).then(|| format!("(+{})", grouped(self.folded)));
        self.repeats.then(|| "(repeats)".to_owned()).into_iter().chain(folded).collect::<Vec<_>>().join(" ")
    }
}

impl Tree {
    pub fn title(&self) -> String {
        let kind = if self.is_pruned { "Pruned tree" } else { "Tree" };
        let depth = self.depth.map(|it| format!(" to depth {it}")).unwrap_or_default();
        format!("{kind} of {}{depth}: {}", self.root, counted(self.nodes, "node"))
    }

    pub fn player(&self, node: &TreeNode) -> &str {
        &self.players[usize::from(!node.is_max)]
    }

    /// Who wins, or the score.
    pub fn verdict(&self, node: &TreeNode) -> String {
        let [max, min] = &self.players;
        let about = if node.is_estimated { "≈" } else { "" };
        match &node.verdict {
            Verdict::Exact(Value::Symbol(outcome)) => match (*outcome, self.stakes) {
                (Symbol::WIN, Stakes::Solving) => "solvable".to_owned(),
                (Symbol::LOSS, Stakes::Solving) => "unsolvable".to_owned(),
                (Symbol::WIN, _) => format!("{max} wins"),
                (Symbol::LOSS, _) => format!("{min} wins"),
                _ => outcome.name(),
            },
            Verdict::AtLeast(Value::Symbol(Symbol::DRAW)) => format!("{min} cannot win"),
            Verdict::AtMost(Value::Symbol(Symbol::DRAW)) => format!("{max} cannot win"),
            Verdict::Exact(score) => format!("{about}{score}"),
            Verdict::AtLeast(score) => format!("≥ {about}{score}"),
            Verdict::AtMost(score) => format!("≤ {about}{score}"),
            Verdict::Cut(alpha, beta) => format!("cut: α = {alpha} ≥ β = {beta}"),
        }
    }

    /// The same after the player to move, and before the mark of the best line.
    fn result(&self, node: &TreeNode) -> String {
        let star = if node.is_on_best_line { " ★" } else { "" };
        match &node.verdict {
            Verdict::Cut(..) => self.verdict(node),
            _ if self.stakes == Stakes::Solving => self.verdict(node) + star,
            Verdict::Exact(result) | Verdict::AtLeast(result) | Verdict::AtMost(result) => {
                let colon = if result.is_number() { "" } else { ":" };
                format!("{}{colon} {}{star}", self.player(node), self.verdict(node))
            }
        }
    }

    pub fn heading(&self) -> String {
        let unsolved = format!("It cannot be solved within {} nodes, so", grouped(limits::NODES_AT_ONCE));
        let basis = match self.basis {
            Basis::Solved => String::new(),
            Basis::Estimates => format!("\n{unsolved} ≈ marks what is backed up from `estimate` at the leaves."),
            Basis::Endings => format!(
                "\n{unsolved} ≈ marks what is backed up from the leaves. They count as 0, since there is no `estimate`."
            ),
        };
        let legend = match self.stakes {
            Stakes::Solving => String::new(),
            Stakes::Winning if self.basis == Basis::Solved => "Each node says who moves, and who wins. ".to_owned(),
            _ => format!("Each node says who moves, and the result for {}. ", self.players[0]),
        };
        let options = "One child for each option, not for each move.";
        wrapped(&format!("{}\n{options}\n{legend}★ marks the best line.{basis}", self.title()), 0)
    }

    fn as_lines(&self, outline: &Outline) -> String {
        let stems: Vec<_> = self.shown.iter().enumerate().map(|(at, node)| outline.stem(at) + &node.name()).collect();
        let results: Vec<_> =
            self.shown.iter().map(|node| format!("{} {}", self.result(node), node.remark())).collect();
        let room = WIDTH.saturating_sub(widest(&stems) + widest(&results) + 4).max(16);
        let positions = self.shown.iter().map(|node| match &node.picture.lines()[..] {
            [row] => clipped(format!("{row}  {}", node.picture.caption).trim_end(), room),
            _ => clipped(&node.picture.caption, room),
        });
        let rows = stems.into_iter().zip(positions).zip(results);
        let mut rows: Vec<_> = rows.map(|((stem, position), result)| vec![stem, position, result]).collect();
        if rows.iter().all(|row| row[1].is_empty()) {
            rows.iter_mut().for_each(|row| drop(row.remove(1)));
        }
        columns("<<<", &rows)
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
        let below = [clipped(&node.picture.caption, widest_caption), self.result(node), node.remark()];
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
            return vec![format!("{}{}  {}", outline.stem(at), node.name(), self.result(node))];
        }
        let board = node.picture.narrow_lines();
        let room = WIDTH.saturating_sub(3 * node.depth + widest(&board) + 3).max(16);
        let words =
            [node.name(), format!("{} {}", self.result(node), node.remark()), clipped(&node.picture.caption, room)];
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
            let (result, bound, window) = match node.verdict.clone() {
                Verdict::Exact(result) => (result, None, None),
                Verdict::AtLeast(result) => (result, Some("lower"), None),
                Verdict::AtMost(result) => (result, Some("upper"), None),
                Verdict::Cut(alpha, beta) => (Value::None, None, Some(Value::list([alpha, beta]))),
            };
            let fields = vec![
                ("depth", node.depth.into()),
                ("move", node.by.clone().into()),
                ("position", node.position.clone().into()),
                ("player", if node.is_max { "MAX" } else { "MIN" }.into()),
                ("result", result),
                ("bound", bound.into()),
                ("estimated", node.is_estimated.into()),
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
