//! What a picture of a game tree or a recursion tree holds, apart from where it lies.

use std::collections::{BTreeMap, BTreeSet};

use hissho_base::text::{counted, grouped};
use hissho_base::{Result, bail};
use hissho_language::value::{Symbol, Value};

use crate::render::{Basis, RecursionView, Stakes, Tree, TreeNode, Verdict, clipped};

const WIDEST_LINE: usize = 60;
const WIDEST_COMPACT_LINE: usize = 28;
const DEEPEST_CALL: usize = 100;

#[derive(Clone, Copy, Default, PartialEq)]
pub struct TreeStyle {
    /// With every move's name and result, and with repeated positions drawn again.
    pub is_full: bool,
    /// With the results of the leaves alone, as a worksheet.
    pub is_blank: bool,
}

#[derive(Clone)]
pub struct Diagram {
    pub title: String,
    /// A node without words shows what each of these means.
    pub(crate) legend: Vec<(Node, String)>,
    /// Each before its children.
    pub(crate) nodes: Vec<Node>,
    /// Beside each level, and then below them all.
    pub(crate) totals: Vec<String>,
}

/// Who wins. Each is darker than the last, so the order survives in grey.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Tone {
    #[default]
    Plain,
    Max,
    Draw,
    Min,
}

#[derive(Clone, Default)]
pub struct Node {
    /// Among those of the whole diagram, with nothing folded.
    pub index: usize,
    pub depth: usize,
    /// Above the lines.
    pub board: Vec<Vec<String>>,
    pub lines: Vec<String>,
    /// By which later nodes point to this one.
    pub tag: Option<String>,
    pub hint: String,
    pub tone: Tone,
    pub is_round: bool,
    pub is_bold: bool,
    pub is_cut: bool,
}

impl TreeStyle {
    pub fn new(style: Option<&Value>, is_blank: bool) -> Result<TreeStyle> {
        match style.map(Value::as_str).transpose()? {
            None | Some("compact") => Ok(TreeStyle { is_full: false, is_blank }),
            Some("full") => Ok(TreeStyle { is_full: true, is_blank }),
            Some(_) => bail!("a tree's `style` is \"compact\" or \"full\""),
        }
    }
}

fn tone(verdict: &Verdict) -> Tone {
    match verdict {
        Verdict::Exact(Value::Symbol(Symbol::WIN)) => Tone::Max,
        Verdict::Exact(Value::Symbol(Symbol::DRAW)) => Tone::Draw,
        Verdict::Exact(Value::Symbol(Symbol::LOSS)) => Tone::Min,
        _ => Tone::Plain,
    }
}

/// `A` to `Z`, and then `AA`.
fn letters(number: usize) -> String {
    let last = char::from(b'A' + (number % 26) as u8);
    (number / 26).checked_sub(1).map(letters).unwrap_or_default() + &last.to_string()
}

/// For each node, the index of the first that lies after all below it.
fn ends(depths: impl DoubleEndedIterator<Item = usize> + ExactSizeIterator) -> Vec<usize> {
    let count = depths.len();
    let mut ends = vec![count; count];
    let mut later: Vec<(usize, usize)> = Vec::new();
    for (at, depth) in depths.enumerate().rev() {
        while later.pop_if(|(_, other)| *other > depth).is_some() {}
        ends[at] = later.last().map_or(count, |(next, _)| *next);
        later.push((at, depth));
    }
    ends
}

/// Nodes with one number have the same position, and the same below them.
fn kinds(nodes: &[TreeNode], ends: &[usize]) -> Vec<usize> {
    let mut known = BTreeMap::new();
    let mut kinds = vec![0; nodes.len()];
    for (at, node) in nodes.iter().enumerate().rev() {
        let children = std::iter::successors(Some(at + 1), |&child| ends.get(child).copied());
        let children: Vec<_> = children.take_while(|&child| child < ends[at]).map(|child| kinds[child]).collect();
        let next = known.len();
        let verdict = (!node.is_cut()).then_some(&node.verdict);
        kinds[at] = *known.entry((node.number, node.is_max, verdict, node.folded, children)).or_insert(next);
    }
    kinds
}

/// A lone field needs no name, and a list no spaces.
fn compact_caption(caption: &str) -> String {
    let value = caption.split_once(" = ").map(|(_, value)| value).filter(|value| !value.contains(" = "));
    let caption = value.unwrap_or(caption).replace(", ", if value.is_some() { "," } else { " " }).replace(" = ", "=");
    clipped(&caption, WIDEST_COMPACT_LINE)
}

impl Node {
    fn of_position(tree: &Tree, at: usize, style: TreeStyle, is_leaf: bool) -> Node {
        let shown = &tree.shown[at];
        let is_hidden = style.is_blank && (!is_leaf || shown.folded > 0);
        let tone = if is_hidden { Tone::Plain } else { tone(&shown.verdict) };
        let verdict = if is_hidden { " ".repeat(3) } else { tree.verdict(shown) };
        let picture = &shown.picture;
        let board = picture.cells().filter(|_| !style.is_full).map(<[_]>::to_vec).unwrap_or_default();
        let mut lines = Vec::from_iter(style.is_full.then(|| shown.name()));
        lines.extend(if board.is_empty() { picture.narrow_lines() } else { Vec::new() });
        lines.push(if style.is_full {
            clipped(&picture.caption, WIDEST_LINE)
        } else {
            compact_caption(&picture.caption)
        });
        lines.extend((style.is_full || tone == Tone::Plain).then(|| verdict.clone()));
        lines.push(shown.remark());
        lines.retain(|line| !line.is_empty());
        let mover = (tree.stakes != Stakes::Solving).then(|| format!("{} to move", tree.player(shown)));
        let hint = [shown.name(), shown.position.clone()].into_iter().chain(mover).chain([verdict]);
        Node {
            depth: shown.depth,
            board,
            lines,
            hint: hint.filter(|it| !it.trim().is_empty()).collect::<Vec<_>>().join("\n"),
            tone,
            is_round: !shown.is_max,
            is_bold: shown.is_on_best_line && !style.is_blank,
            is_cut: shown.is_cut(),
            ..Node::default()
        }
    }
}

impl Diagram {
    pub fn of_tree(tree: &Tree, style: TreeStyle) -> Diagram {
        let ends = ends(tree.shown.iter().map(|node| node.depth));
        let kinds = kinds(&tree.shown, &ends);
        let mut nodes = Vec::<Node>::new();
        let mut first_of_kind = BTreeMap::<usize, usize>::new();
        let mut tags = 0;
        let mut at = 0;
        while let Some(shown) = tree.shown.get(at) {
            let is_leaf = ends[at] == at + 1;
            let mut node = Node::of_position(tree, at, style, is_leaf);
            let mut next = at + 1;
            if shown.is_cut() && !style.is_full {
                let cuts = tree.shown[at..].iter().take_while(|it| it.is_cut() && it.depth == shown.depth);
                let moves: Vec<_> = cuts.map(TreeNode::name).collect();
                next = at + moves.len();
                let hint = format!("{}\n{}", tree.verdict(shown), moves.join(", "));
                node = Node { board: Vec::new(), lines: vec![format!("×{}", moves.len())], hint, ..node };
            } else if let Some(&first) = first_of_kind.get(&kinds[at]).filter(|_| !style.is_full && !is_leaf) {
                tags += usize::from(nodes[first].tag.is_none());
                let tag = nodes[first].tag.get_or_insert_with(|| letters(tags - 1));
                next = ends[at];
                node = Node { board: Vec::new(), lines: vec![tag.clone()], ..node };
            } else {
                first_of_kind.insert(kinds[at], nodes.len());
            }
            nodes.push(Node { index: nodes.len(), ..node });
            at = next;
        }
        let title = if style.is_blank { format!("Tree of {}", tree.root) } else { tree.title() };
        Diagram { title, legend: legend(tree, &nodes, style), nodes, totals: Vec::new() }
    }

    pub fn of_calls(view: &RecursionView, most: usize) -> Diagram {
        let calls = view.first_levels(most, DEEPEST_CALL).into_iter().enumerate();
        let nodes = calls.map(|(index, (call, folded))| {
            let items: Vec<_> = call.items.iter().flatten().map(|item| item.brief()).collect();
            let folded = if folded > 0 { format!(" (+{})", grouped(folded)) } else { String::new() };
            let cost =
                (call.comparisons > 0 || !folded.is_empty()).then(|| counted(call.comparisons, "comparison") + &folded);
            let arguments = call.text.strip_prefix(&view.0.name).filter(|rest| rest.starts_with('('));
            let lines = [arguments.unwrap_or(&call.text).replace(", ", ","), items.join(" ")].into_iter().chain(cost);
            let lines = lines.filter(|line| !line.is_empty()).map(|line| clipped(&line, WIDEST_LINE)).collect();
            Node { index, depth: call.depth, lines, hint: call.text.clone(), ..Node::default() }
        });
        let nodes: Vec<_> = nodes.collect();
        let shown_levels = nodes.iter().map(|node| node.depth + 1).max().unwrap_or(0);
        let (shown, deeper) = view.0.recursion.levels.split_at(shown_levels);
        let deeper = Some(deeper.iter().map(|level| level.comparisons).sum()).filter(|&sum| sum > 0);
        let mut totals: Vec<_> = shown.iter().map(|level| grouped(level.comparisons)).collect();
        totals.extend(deeper.map(|sum| format!("deeper: {}", grouped(sum))));
        totals.push(format!("in all: {}", grouped(view.0.counts.comparisons)));
        let title = format!("Recursion tree of {}, with the comparisons on each level", view.0.name);
        Diagram { title, legend: Vec::new(), nodes, totals }
    }

    pub fn len(&self) -> usize {
        self.nodes.len()
    }

    /// Without what lies below these nodes.
    pub fn folded(&self, indices: &BTreeSet<usize>) -> Diagram {
        let ends = ends(self.nodes.iter().map(|node| node.depth));
        let mut nodes = Vec::new();
        let mut at = 0;
        while let Some(mut node) = self.nodes.get(at).cloned() {
            let hidden = if indices.contains(&at) { ends[at] - at - 1 } else { 0 };
            node.lines.extend((hidden > 0).then(|| format!("(+{hidden})")));
            nodes.push(node);
            at += 1 + hidden;
        }
        Diagram { nodes, ..self.clone() }
    }

    /// For each node, its children.
    pub(crate) fn children(&self) -> Vec<Vec<usize>> {
        let mut children = vec![Vec::new(); self.nodes.len()];
        let mut path = Vec::<usize>::new();
        for (at, node) in self.nodes.iter().enumerate() {
            path.truncate(node.depth);
            if let Some(&parent) = path.last() {
                children[parent].push(at);
            }
            path.push(at);
        }
        children
    }

    /// The indices of those that have any.
    pub fn parents(&self) -> Vec<usize> {
        self.nodes.windows(2).filter(|pair| pair[1].depth > pair[0].depth).map(|pair| pair[0].index).collect()
    }
}

/// Only of what the nodes have.
fn legend(tree: &Tree, nodes: &[Node], style: TreeStyle) -> Vec<(Node, String)> {
    let [max, min] = &tree.players;
    let is_puzzle = tree.stakes == Stakes::Solving;
    let has = |test: &dyn Fn(&Node) -> bool| nodes.iter().any(test);
    let key = |line: &str| Node { lines: vec![line.to_owned()], ..Node::default() };
    let toned = |tone, words: String| (has(&|it| it.tone == tone), Node { tone, ..key("") }, words);
    let guess = if tree.basis == Basis::Estimates { "from estimates" } else { "with 0 where play goes on" };
    let keys = [
        (!is_puzzle, key(""), format!("{max} moves")),
        (has(&|it| it.is_round), Node { is_round: true, ..key("") }, format!("{min} moves")),
        toned(Tone::Max, if is_puzzle { "solvable".to_owned() } else { format!("{max} wins") }),
        toned(Tone::Draw, "draw".to_owned()),
        toned(Tone::Min, if is_puzzle { "unsolvable".to_owned() } else { format!("{min} wins") }),
        (tree.stakes == Stakes::Points || tree.basis != Basis::Solved, key("1"), format!("score for {max}")),
        (tree.basis != Basis::Solved, key("≈"), guess.to_owned()),
        (has(&|it| it.is_bold), Node { is_bold: true, ..key("") }, "best line".to_owned()),
        (has(&|it| it.tag.is_some()), key("A"), "goes on as at A".to_owned()),
        (
            has(&|it| it.is_cut),
            Node { is_cut: true, ..key(if style.is_full { "" } else { "×n" }) },
            "cut off".to_owned(),
        ),
        (tree.shown.iter().any(|node| node.folded > 0), key("(+n)"), "folded nodes".to_owned()),
    ];
    keys.into_iter().filter(|key| key.0).map(|(_, node, words)| (node, words)).collect()
}
