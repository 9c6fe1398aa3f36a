//! Trees for other programs to draw: TikZ, from a figure's shapes, and DOT, which Graphviz places by itself.

use super::diagram::{Diagram, Node};
use super::escape;
use super::figure::{Anchor, Colour, FONT_SIZE, Figure, Pen, Point, Shape, hex};

/// TeX's points for each unit of a figure, which makes its typewriter letters at 10 pt as wide as ours.
const POINTS: f64 = 5.25 / 9.15;

impl Diagram {
    pub fn dot(&self) -> String {
        let pen = |node: &Node| match (node.is_bold, node.is_cut) {
            (true, _) => "bold",
            (_, true) => "dashed",
            _ => "solid",
        };
        let nodes = self.nodes.iter().enumerate().map(|(at, node)| {
            let label = escape::dot(&node.lines.join("\n"));
            let corners = if node.is_round { ",rounded" } else { "" };
            let (fill, ink) = node.tone.colours();
            let colours = format!("fillcolor=\"{}\", fontcolor=\"{}\"", hex(fill), hex(ink));
            format!("  n{at} [label=\"{label}\", style=\"filled,{}{corners}\", {colours}];\n", pen(node))
        });
        let edges = self.children().into_iter().enumerate().flat_map(|(parent, children)| {
            children
                .into_iter()
                .map(move |child| format!("  n{parent} -> n{child} [style={}];\n", pen(&self.nodes[child])))
        });
        format!(
            "digraph tree {{\n  graph [label=\"{}\", labelloc=t, ordering=out, fontname=Courier];\n  \
             node [shape=box, fontname=Courier];\n  edge [arrowhead=none];\n{}}}\n",
            escape::dot(&self.caption()),
            nodes.chain(edges).collect::<String>()
        )
    }

    /// The title, and on a line of its own what a picture's legend and totals would say.
    pub(crate) fn caption(&self) -> String {
        let round =
            self.legend.iter().find(|(key, _)| key.is_round).map(|(_, words)| format!("In a round box, {words}."));
        let totals = (!self.totals.is_empty()).then(|| self.totals.join(", "));
        [self.title.clone()].into_iter().chain(round).chain(totals).collect::<Vec<_>>().join("\n")
    }
}

fn colour([red, green, blue]: Colour) -> String {
    format!("{{rgb,255:red,{red};green,{green};blue,{blue}}}")
}

fn pen(pen: Pen) -> String {
    let dashes = if pen.dashes.is_empty() { "" } else { ", densely dashed" };
    format!("draw={}, line width=\\unit*{:.2}pt{dashes}", colour(pen.colour), pen.width * POINTS)
}

impl Figure {
    /// Of a tree or an automaton, which have no images.
    pub(crate) fn tikz(&self) -> String {
        let shapes: String = self.shapes.iter().map(|shape| self.tikz_of(shape)).collect();
        // TeX has no length beyond 16,383 pt, so sizes are in hundreds of points until they are scaled.
        let [width, height] = [self.width, self.height].map(|length| length * POINTS / 100.0);
        format!(
            "% For \\input in a document with \\usepackage{{tikz}}. It shrinks to fit the line and the page.\n\
             \\begingroup\\pgfmathsetmacro\\unit{{min(1, \\linewidth / 101 / {width:.3}, \\textheight / 110 / {height:.3})}}%\n\
             \\pgfmathsetmacro\\whole{{\\unit * {:.3} * 100}}%\n\
             \\noindent\\begin{{tikzpicture}}[x=\\whole pt, y=-\\whole pt, line join=round,\n  \
             every node/.style={{inner sep=0pt, font=\\fontsize{{10}}{{12}}\\selectfont}}]\n\
             {shapes}\\end{{tikzpicture}}\\endgroup\n",
            width.max(height)
        )
    }

    fn tikz_of(&self, shape: &Shape) -> String {
        let longer_side = self.width.max(self.height);
        let at = |[x, y]: Point| format!("({:.5}, {:.5})", x / longer_side, y / longer_side);
        match shape {
            Shape::Frame(area, radius, fill, outline) => format!(
                "  \\path[{}, fill={}, rounded corners=\\unit*{:.2}pt] {} rectangle {};\n",
                pen(*outline),
                colour(*fill),
                radius * POINTS,
                at([area.x, area.y]),
                at([area.right(), area.bottom()])
            ),
            Shape::Dot(place, radius, fill) => {
                format!("  \\path[fill={}] {} circle[radius={:.5}];\n", colour(*fill), at(*place), radius / longer_side)
            }
            Shape::Line(points, stroke) => {
                format!(
                    "  \\path[{}] {};\n",
                    pen(*stroke),
                    points.iter().copied().map(at).collect::<Vec<_>>().join(" -- ")
                )
            }
            Shape::Text(text) => format!(
                "  \\node[anchor={}, text={}, scale=\\unit*{:.2}] at {} {{{} {}}};\n",
                match text.anchor {
                    Anchor::Start => "mid west",
                    Anchor::Middle => "mid",
                    Anchor::End => "mid east",
                },
                colour(text.colour),
                text.size / FONT_SIZE,
                at([text.at[0], text.at[1] + 0.1 * text.size]),
                if text.is_code { "\\ttfamily" } else { "\\sffamily" },
                escape::latex(&text.words)
            ),
            Shape::Node { shapes, .. } => shapes.iter().map(|shape| self.tikz_of(shape)).collect(),
            Shape::Block(area, fill) => {
                let corners = [[area.x, area.y], [area.right(), area.bottom()]].map(at);
                format!("  \\path[fill={}] {};\n", colour(*fill), corners.join(" rectangle "))
            }
            Shape::Polygon(points, fill) => {
                let corners: Vec<_> = points.iter().copied().map(at).collect();
                format!("  \\path[fill={}] {} -- cycle;\n", colour(*fill), corners.join(" -- "))
            }
            Shape::Image(..) => unreachable!("only plots have these"),
        }
    }
}
