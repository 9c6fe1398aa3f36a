//! A game tree or a recursion tree as boxes and lines: SVG, DOT and TikZ.

use hissho_base::text::{counted, grouped};

use super::escape;
use super::figure::{Area, Figure, LINE_HEIGHT, Shape, width_of};
use crate::render::{RecursionView, Tree, clipped};

const PADDING: f64 = 7.0;
const GAP: f64 = 12.0;
const LEVEL_GAP: f64 = 36.0;
const WIDEST_LINE: usize = 60;
const DEEPEST_CALL: usize = 100;
/// TeX's points for each unit of a figure, which makes its typewriter letters at 10 pt as wide as ours.
const POINTS: f64 = 5.25 / 9.0;

pub struct Diagram {
    pub heading: String,
    /// Each before its children.
    pub nodes: Vec<DiagramNode>,
}

#[derive(Default)]
pub struct DiagramNode {
    pub depth: usize,
    pub lines: Vec<String>,
    pub is_round: bool,
    pub is_bold: bool,
    pub is_cut: bool,
}

impl Diagram {
    pub fn of_tree(tree: &Tree) -> Diagram {
        let node = |at: usize| {
            let shown = &tree.shown[at];
            let depth = shown.depth;
            let lines = tree.card(at, WIDEST_LINE);
            DiagramNode {
                depth,
                lines,
                is_round: !shown.is_max,
                is_bold: shown.is_on_best_line,
                is_cut: shown.is_cut(),
            }
        };
        let folded = if tree.shown.iter().any(|it| it.folded > 0) { "\n(+n) stands for n folded nodes." } else { "" };
        Diagram { heading: tree.heading() + folded, nodes: (0..tree.shown.len()).map(node).collect() }
    }

    pub fn of_calls(view: &RecursionView, most: usize) -> Diagram {
        let nodes = view.first_levels(most, DEEPEST_CALL).into_iter().map(|(call, folded)| {
            let items: Vec<_> = call.items.iter().flatten().map(|item| item.brief()).collect();
            let folded = if folded > 0 { format!("(+{})", grouped(folded)) } else { String::new() };
            let lines = [call.text.clone(), items.join(" "), counted(call.comparisons, "comparison"), folded];
            let lines = lines.iter().filter(|line| !line.is_empty()).map(|line| clipped(line, WIDEST_LINE)).collect();
            DiagramNode { depth: call.depth, lines, ..DiagramNode::default() }
        });
        let heading =
            format!("Recursion tree of {}: {}", view.0.name, counted(view.0.counts.comparisons, "comparison"));
        Diagram { heading, nodes: nodes.collect() }
    }

    /// Each node but the root, after its parent.
    fn edges(&self) -> Vec<(usize, usize)> {
        let mut path = Vec::new();
        let mut edges = Vec::new();
        for (at, node) in self.nodes.iter().enumerate() {
            path.truncate(node.depth);
            edges.extend(path.last().map(|&parent| (parent, at)));
            path.push(at);
        }
        edges
    }

    /// Each subtree gets a strip of its own, with its root over the middle of its children.
    fn areas(&self) -> Vec<Area> {
        let sized = |node: &DiagramNode| {
            let width = node.lines.iter().map(|line| width_of(line)).fold(0.0, f64::max) + 2.0 * PADDING;
            Area { x: 0.0, y: 0.0, width, height: node.lines.len() as f64 * LINE_HEIGHT + 2.0 * PADDING }
        };
        let mut areas: Vec<_> = self.nodes.iter().map(sized).collect();
        let edges = self.edges();
        let mut below = vec![0.0; areas.len()];
        let mut heights = Vec::<f64>::new();
        let strip = |below: f64, area: &Area| below.max(area.width + GAP);
        edges.iter().rev().for_each(|&(parent, child)| below[parent] += strip(below[child], &areas[child]));
        for (node, area) in self.nodes.iter().zip(&areas) {
            heights.resize(heights.len().max(node.depth + 1), 0.0);
            heights[node.depth] = heights[node.depth].max(area.height + LEVEL_GAP);
        }
        // Where the next child's strip begins.
        let mut cursors = vec![0.0; areas.len()];
        for (parent, at) in
            (!areas.is_empty()).then_some((None, 0)).into_iter().chain(edges.iter().map(|it| (Some(it.0), it.1)))
        {
            let start = parent.map_or(0.0, |parent| cursors[parent]);
            let width = strip(below[at], &areas[at]);
            parent.into_iter().for_each(|parent| cursors[parent] += width);
            cursors[at] = start + (width - below[at]) / 2.0;
            (areas[at].x, areas[at].y) =
                (start + (width - areas[at].width) / 2.0, heights[..self.nodes[at].depth].iter().sum());
        }
        areas
    }

    pub fn figure(&self) -> Figure {
        let top = (self.heading.lines().count() + 1) as f64 * LINE_HEIGHT + GAP;
        let areas: Vec<_> = self.areas().into_iter().map(|it| Area { x: it.x + GAP, y: it.y + top, ..it }).collect();
        let pen = |node: &DiagramNode| match (node.is_bold, node.is_cut) {
            (true, _) => r#"stroke="black" stroke-width="2.5""#,
            (_, true) => r#"stroke="gray" stroke-dasharray="4 3""#,
            _ => r#"stroke="dimgray""#,
        };
        let heading = self
            .heading
            .lines()
            .zip(1..)
            .map(|(line, at)| Shape::Text([GAP, f64::from(at) * LINE_HEIGHT], line.to_owned()));
        let mut shapes: Vec<_> = heading.collect();
        for (parent, child) in self.edges() {
            let from = areas[parent];
            let to = areas[child];
            let ends = format!(
                "M{:.1} {:.1}L{:.1} {:.1}",
                from.x + from.width / 2.0,
                from.y + from.height,
                to.x + to.width / 2.0,
                to.y
            );
            shapes.push(Shape::Markup(format!(r#"<path d="{ends}" {}/>"#, pen(&self.nodes[child]))));
        }
        for (node, area) in self.nodes.iter().zip(&areas) {
            let (corner, fill) = if node.is_round { (12, "whitesmoke") } else { (0, "white") };
            shapes.push(Shape::Markup(format!(
                r#"<rect {} rx="{corner}" fill="{fill}" {}/>"#,
                area.attributes(),
                pen(node)
            )));
            for (line, at) in node.lines.iter().zip(0..) {
                let place = [
                    area.x + (area.width - width_of(line)) / 2.0,
                    area.y + PADDING + (f64::from(at) + 0.5) * LINE_HEIGHT,
                ];
                shapes.push(Shape::Text(place, line.clone()));
            }
        }
        let width = areas
            .iter()
            .map(|it| it.x + it.width)
            .chain(self.heading.lines().map(|it| GAP + width_of(it)))
            .fold(0.0, f64::max);
        let height = areas.iter().map(|it| it.y + it.height).fold(top, f64::max);
        Figure { title: self.heading.lines().take(1).collect(), width: width + GAP, height: height + GAP, shapes }
    }

    pub fn dot(&self) -> String {
        let pen = |node: &DiagramNode| {
            if node.is_bold {
                "bold"
            } else if node.is_cut {
                "dashed"
            } else {
                "solid"
            }
        };
        let nodes = self.nodes.iter().enumerate().map(|(at, node)| {
            let label = escape::dot(&node.lines.join("\n"));
            let corners = if node.is_round { ",rounded" } else { "" };
            format!("  n{at} [label=\"{label}\", style=\"{}{corners}\"];\n", pen(node))
        });
        let edges = self
            .edges()
            .into_iter()
            .map(|(parent, child)| format!("  n{parent} -> n{child} [style={}];\n", pen(&self.nodes[child])));
        format!(
            "digraph tree {{\n  graph [label=\"{}\", labelloc=t, ordering=out, fontname=Courier];\n  \
             node [shape=box, fontname=Courier];\n  edge [arrowhead=none];\n{}}}\n",
            escape::dot(&self.heading),
            nodes.chain(edges).collect::<String>()
        )
    }

    pub fn tikz(&self) -> String {
        let areas = self.areas();
        let mut text = String::new();
        let pen = |node: &DiagramNode| {
            if node.is_bold {
                "line width=\\unit*1.4pt"
            } else if node.is_cut {
                "dashed"
            } else {
                "solid"
            }
        };
        let width = areas.iter().map(|it| it.x + it.width).fold(1.0, f64::max) * POINTS;
        // TeX has no length beyond 16,383 pt, so the coordinates are shares of the whole width.
        for (at, (node, area)) in self.nodes.iter().zip(&areas).enumerate() {
            let lines: Vec<_> = node.lines.iter().map(|line| escape::latex(line)).collect();
            let x = (area.x + area.width / 2.0) * POINTS / width;
            let y = area.y * POINTS * 1.25 / width;
            let corners = if node.is_round { ", rounded corners=\\unit*5 pt" } else { "" };
            text += &format!(
                "  \\node[{}{corners}] (n{at}) at ({x:.5}, {:.5}) {{{}}};\n",
                pen(node),
                -y,
                lines.join("\\\\")
            );
        }
        for (parent, child) in self.edges() {
            text += &format!("  \\draw[{}] (n{parent}.south) -- (n{child}.north);\n", pen(&self.nodes[child]));
        }
        format!(
            "% For \\input in a document with \\usepackage{{tikz}}. It shrinks to fit the line.\n\
             \\begingroup\\pgfmathsetmacro\\unit{{min(1, \\linewidth / 100 / {hundreds:.3})}}%\n\
             \\pgfmathsetmacro\\whole{{\\unit * {hundreds:.3} * 100}}%\n\
             \\noindent\\begin{{tikzpicture}}[x=\\whole pt, y=\\whole pt, line width=\\unit*0.4pt,\n  \
             every node/.style={{draw, anchor=north, align=center, inner sep=3pt, scale=\\unit, font=\\ttfamily\\fontsize{{10}}{{12}}\\selectfont}}]\n\
             {text}\\end{{tikzpicture}}\\endgroup\n",
            hundreds = width / 100.0
        )
    }
}
