//! A tree's diagram as a figure.

use super::diagram::{Diagram, Node, Tone};
use super::figure::{
    Anchor, Area, Colour, FAINT, Figure, INK, LINE_HEIGHT, MARGIN, PAPER, Pen, Point, Shape, Text, widest, width_of,
};
use super::placing::Placing;
use crate::render::clipped;

const PADDING: Point = [4.0, 3.0];
const SMALLEST: f64 = LINE_HEIGHT + 2.0 * PADDING[1];
const CELL: f64 = 15.0;
/// The least width that the legend may fill before it takes another row.
const LEGEND_WIDTH: f64 = 640.0;

impl Tone {
    /// Of the node and of its words.
    pub(crate) fn colours(self) -> (Colour, Colour) {
        match self {
            Tone::Plain => (PAPER, INK),
            Tone::Max => ([0xd3, 0xea, 0xff], INK),
            Tone::Draw => ([0xb4, 0xb0, 0xa0], INK),
            Tone::Min => ([0x8c, 0x23, 0x0c], PAPER),
        }
    }
}

impl Node {
    fn cell_width(&self) -> f64 {
        CELL.max(widest(self.board.iter().flatten()) + 3.0)
    }

    fn board_size(&self) -> Point {
        [self.cell_width() * self.board.first().map_or(0, Vec::len) as f64, CELL * self.board.len() as f64]
    }

    fn size(&self) -> Point {
        let [width, height] = self.board_size();
        let width = width.max(widest(&self.lines)) + 2.0 * PADDING[0];
        let height = height + self.lines.len() as f64 * LINE_HEIGHT + 2.0 * PADDING[1];
        [width.max(SMALLEST), height.max(SMALLEST)]
    }

    fn pen(&self) -> Pen {
        match (self.is_bold, self.is_cut) {
            (true, _) => Pen::solid(INK, 3.0),
            (_, true) => Pen { dashes: "4 3", ..Pen::solid(FAINT, 1.0) },
            _ => Pen::solid(FAINT, 1.0),
        }
    }

    fn shapes(&self, area: Area) -> Vec<Shape> {
        let (fill, colour) = self.tone.colours();
        let colour = if self.is_cut { FAINT } else { colour };
        let mut shapes = vec![Shape::Frame(area, if self.is_round { SMALLEST / 2.0 } else { 0.0 }, fill, self.pen())];
        let [middle, _] = area.middle();
        let [board_width, board_height] = self.board_size();
        let cell_width = self.cell_width();
        for (cells, row) in self.board.iter().zip(0..) {
            for (cell, col) in cells.iter().zip(0..) {
                let x = middle - board_width / 2.0 + (f64::from(col) + 0.5) * cell_width;
                let at = [x, area.y + PADDING[1] + (f64::from(row) + 0.5) * CELL];
                let mark = Text { colour, is_bold: true, ..Text::code(at, Anchor::Middle, cell) };
                shapes.push(if cell == "." { Shape::Dot(at, 1.2, colour) } else { mark.into() });
            }
        }
        for (line, row) in self.lines.iter().zip(0..).filter(|(line, _)| !line.trim().is_empty()) {
            let y = area.y + PADDING[1] + board_height + (f64::from(row) + 0.5) * LINE_HEIGHT;
            shapes.push(Text { colour, ..Text::code([middle, y], Anchor::Middle, line) }.into());
        }
        if let Some(tag) = &self.tag {
            let width = 0.8 * width_of(tag) + 7.0;
            let badge = Area { x: area.x - 3.0, y: area.y - 11.0, width, height: 14.0 };
            shapes.push(Shape::Frame(badge, 3.0, [0xff, 0xf3, 0xb0], Pen::solid(INK, 0.8)));
            shapes.push(Text { size: 12.0, is_bold: true, ..Text::code(badge.middle(), Anchor::Middle, tag) }.into());
        }
        shapes
    }
}

impl Diagram {
    pub fn figure(&self) -> Figure {
        let sizes: Vec<_> = self.nodes.iter().map(Node::size).collect();
        let placing = Placing::new(&self.children(), &sizes, !self.totals.is_empty());
        let heading = Text::heading(clipped(&self.title, 100));
        let totals_width = if self.totals.is_empty() { 0.0 } else { widest(&self.totals) + 2.0 * MARGIN };
        let least_width = heading.width().max(if self.legend.is_empty() { 0.0 } else { LEGEND_WIDTH });
        let width = least_width.max(placing.size[0] + totals_width);
        let mut shapes = vec![heading.into()];
        let top = self.add_legend(width, &mut shapes) + MARGIN;
        let left = MARGIN + (width - totals_width - placing.size[0]) / 2.0;
        let areas: Vec<_> =
            placing.areas.iter().map(|area| Area { x: area.x + left, y: area.y + top, ..*area }).collect();
        let bottom = self.add_totals(&areas, MARGIN + width, &mut shapes).max(top + placing.size[1]);
        let mut edges = placing.edges;
        edges.sort_by_key(|(child, _)| (self.nodes[*child].is_bold, !self.nodes[*child].is_cut));
        for (child, points) in edges {
            shapes
                .push(Shape::Line(points.iter().map(|[x, y]| [x + left, y + top]).collect(), self.nodes[child].pen()));
        }
        for (node, &area) in self.nodes.iter().zip(&areas) {
            shapes.push(Shape::Node { index: node.index, hint: node.hint.clone(), shapes: node.shapes(area) });
        }
        Figure { title: self.title.clone(), width: width + 2.0 * MARGIN, height: bottom + MARGIN, shapes }
    }

    /// Gives where it ends.
    fn add_legend(&self, width: f64, shapes: &mut Vec<Shape>) -> f64 {
        let mut x = f64::INFINITY;
        let mut bottom = MARGIN + 20.0;
        for (node, words) in &self.legend {
            let [key_width, height] = node.size();
            let whole = key_width + 6.0 + width_of(words);
            if x + whole > MARGIN + width {
                x = MARGIN;
                bottom += height + 6.0;
            }
            let area = Area { x, y: bottom - height, width: key_width, height };
            shapes.extend(node.shapes(area));
            shapes.push(Text::new([area.right() + 6.0, area.middle()[1]], Anchor::Start, words).into());
            x += whole + 16.0;
        }
        bottom
    }

    /// Gives where they end.
    fn add_totals(&self, areas: &[Area], right: f64, shapes: &mut Vec<Shape>) -> f64 {
        let mut y = 0.0;
        for (depth, total) in self.totals.iter().enumerate() {
            let level = self.nodes.iter().zip(areas).filter(|(node, _)| node.depth == depth);
            let last = level.map(|(_, area)| area).next_back();
            y = last.map_or(y + 2.0 * LINE_HEIGHT, |area| area.y + SMALLEST / 2.0);
            if let Some(area) = last {
                let leader = vec![[area.right() + 6.0, y], [right - width_of(total) - 8.0, y]];
                shapes.push(Shape::Line(leader, Pen { dashes: "1 4", ..Pen::solid(FAINT, 1.0) }));
            }
            shapes.push(Text { is_bold: true, ..Text::code([right, y], Anchor::End, total) }.into());
        }
        y + LINE_HEIGHT / 2.0
    }
}
