//! A plot as a figure, with its axes, labels and legend.

use std::collections::BTreeSet;
use std::f64::consts::TAU;

use super::figure::{
    Anchor, Area, Colour, FONT_SIZE, Figure, INK, Image, MARGIN, PAPER, Pen, Point, Shape, Text, widest, width_of,
};
use crate::render::{Axis, MOST_SERIES, Plot, clipped};

/// Each is lighter than the last, so the order survives in grey. They are points of the viridis scale.
const SCALE: [Colour; 5] = [[68, 1, 84], [59, 82, 139], [33, 145, 140], [94, 201, 98], [253, 231, 37]];
/// After Okabe and Ito, for eyes of every kind. In grey, the shapes of the markers tell series apart.
const SERIES: [Colour; MOST_SERIES] = [
    [0x24, 0x3f, 0x7a],
    [0xd5, 0x5e, 0x00],
    [0x00, 0x9e, 0x73],
    [0xcc, 0x79, 0xa7],
    [0x56, 0xb4, 0xe9],
    [0xe6, 0x9f, 0x00],
    [0x20, 0x20, 0x20],
    [0x99, 0x99, 0x99],
];
const RULE: Colour = [0xe2, 0xe2, 0xe2];
/// With more, they become one image, which keeps an SVG small.
const MOST_SHAPES: usize = 10_000;
const MOST_PIXELS_A_SIDE: usize = 1_000;
/// Of things that get a label each, and the room that each needs.
const MOST_LABELS: usize = 300;
const LABEL_PITCH: f64 = 22.0;
const LONGEST_NAME: usize = 48;

fn colour(share: f64) -> Colour {
    let place = share.clamp(0.0, 1.0) * (SCALE.len() - 1) as f64;
    let below = SCALE[place.floor() as usize];
    let above = SCALE[place.ceil() as usize];
    std::array::from_fn(|at| {
        (f64::from(below[at]) * (1.0 - place.fract()) + f64::from(above[at]) * place.fract()) as u8
    })
}

/// Index 0 is for no value.
fn shaded(cols: usize, shares: impl Iterator<Item = Option<f64>>) -> Image {
    let pixels = shares.map(|share| share.map_or(0, |share| 1 + (share * 254.0).round() as u8)).collect();
    Image {
        cols,
        pixels,
        palette: [PAPER].into_iter().chain((0..255).map(|it| colour(f64::from(it) / 254.0))).collect(),
    }
}

fn marker(series: usize, [x, y]: Point, radius: f64) -> Shape {
    // Its corners, how far it is turned, and how far every other corner is drawn in.
    let (corners, turns, dent) = match series {
        0 => return Shape::Dot([x, y], radius, SERIES[0]),
        1 => (4, 0.125, 1.0),
        2 => (3, 0.0, 1.0),
        3 => (4, 0.0, 1.0),
        4 => (3, 0.5, 1.0),
        5 => (10, 0.0, 0.45),
        6 => (8, 0.125, 0.35),
        _ => (8, 0.0, 0.35),
    };
    let corner = |at: u32| {
        let angle = TAU * (turns + f64::from(at) / f64::from(corners));
        // It leaves some of an earlier marker in view where the two meet.
        let reach = if series == 1 { 1.0 } else { 1.3 } * radius * if at % 2 == 1 { dent } else { 1.0 };
        [x + reach * angle.sin(), y - reach * angle.cos()]
    };
    Shape::Polygon((0..corners).map(corner).collect(), SERIES[series])
}

fn block([x, y, width, height]: [f64; 4], colour: Colour) -> Shape {
    Shape::Block(Area { x, y, width, height }, colour)
}

/// Where the parts of a plot lie.
pub struct Chart<'a> {
    plot: &'a Plot,
    frame: Area,
    across_ticks: Vec<f64>,
    up_ticks: Vec<f64>,
    /// Whether the labels below are slanted, since they would not fit side by side.
    is_slanted: bool,
}

fn widest_label(axis: &Axis, ticks: &[f64]) -> f64 {
    widest(ticks.iter().map(|&tick| axis.label(tick)))
}

impl<'a> Chart<'a> {
    pub fn new(plot: &'a Plot) -> Chart<'a> {
        let Plot { across, up, .. } = plot;
        let (width, height) = match &plot.shade {
            Some(_) => (500.0, (500.0 * up.cells() as f64 / across.cells() as f64).clamp(200.0, 500.0).round()),
            None if up.labels.is_empty() => (680.0, 400.0),
            None => (680.0, (50.0 * up.cells() as f64).min(400.0)),
        };
        let fitted = |axis: &Axis, length: f64, most: usize| match axis.names_each(MOST_LABELS) {
            true => (length.max(LABEL_PITCH * axis.cells() as f64), axis.ticks(axis.cells())),
            false => (length, axis.ticks(most)),
        };
        let side_by_side = (width / (widest_label(across, &across.ticks(12)) + 30.0)) as usize;
        let (width, across_ticks) = fitted(across, width, side_by_side.min(11));
        let (height, up_ticks) = fitted(up, height, (height / 40.0) as usize + 1);
        let below = widest_label(across, &across_ticks);
        let is_slanted = (below + 8.0) * across_ticks.len() as f64 > width;
        let x = (MARGIN + 36.0 + widest_label(up, &up_ticks)).max(if is_slanted { 0.75 * below } else { 0.0 });
        let y = if plot.title.is_empty() && plot.shade.is_none() { MARGIN + 8.0 } else { 70.0 };
        Chart { plot, frame: Area { x: x.round(), y, width, height }, across_ticks, up_ticks, is_slanted }
    }

    /// From 0 to 1. A cell has half its size on either side, and dots keep clear of the frame.
    fn share(&self, axis: &Axis, value: f64) -> f64 {
        let has_cells = self.plot.shade.is_some() || !axis.labels.is_empty();
        if has_cells { (value - axis.low + 0.5) / axis.cells() as f64 } else { 0.02 + 0.96 * axis.share(value) }
    }

    fn x(&self, value: f64) -> f64 {
        self.frame.x + self.frame.width * self.share(&self.plot.across, value)
    }

    fn y(&self, value: f64) -> f64 {
        self.frame.y + self.frame.height * (1.0 - self.share(&self.plot.up, value))
    }

    /// Where one of the plot's points is drawn.
    pub fn place(&self, point: &[f64; 3]) -> Point {
        [self.x(point[0]), self.y(point[1])]
    }

    pub fn figure(&self) -> Figure {
        let Area { x, y, width, height } = self.frame;
        let plot = self.plot;
        let mut shapes = Vec::new();
        let legend_width = match &plot.shade {
            Some(shade) => {
                shapes.extend(self.cells(shade));
                self.add_scale(shade, &mut shapes)
            }
            None => {
                shapes.extend(self.up_ticks.iter().map(|&tick| block([x, self.y(tick) - 0.5, width, 1.0], RULE)));
                shapes.extend(self.dots());
                self.add_curves_and_legend(&mut shapes)
            }
        };
        self.add_axes(&mut shapes);
        let labels = if self.is_slanted { 0.71 * widest_label(&plot.across, &self.across_ticks) + 8.0 } else { 8.0 };
        let name_y = y + height + 38.0 + labels;
        shapes.push(
            Text::new([x + width / 2.0, name_y], Anchor::Middle, clipped(&plot.across.name, LONGEST_NAME)).into(),
        );
        let up = Text::new([MARGIN + 4.0, y + height / 2.0], Anchor::Middle, clipped(&plot.up.name, LONGEST_NAME));
        shapes.push(Text { degrees: if up.width() > 2.0 * FONT_SIZE { 90.0 } else { 0.0 }, ..up }.into());
        let heading = Text::heading(clipped(&plot.title, 100));
        let width = (x + width + legend_width + 30.0).max(heading.width() + 2.0 * MARGIN);
        shapes.push(heading.into());
        Figure { title: plot.title.clone(), width, height: name_y + MARGIN + 4.0, shapes }
    }

    fn add_axes(&self, shapes: &mut Vec<Shape>) {
        let Area { x, y, width, height } = self.frame;
        shapes.extend([block([x - 1.0, y, 1.0, height + 1.0], INK), block([x, y + height, width, 1.0], INK)]);
        for &tick in &self.up_ticks {
            shapes.push(block([x - 6.0, self.y(tick) - 0.5, 6.0, 1.0], INK));
            shapes.push(Text::new([x - 10.0, self.y(tick)], Anchor::End, self.plot.up.label(tick)).into());
        }
        for &tick in &self.across_ticks {
            shapes.push(block([self.x(tick) - 0.5, y + height, 1.0, 7.0], INK));
            let label = Text::new([self.x(tick), y + height + 19.0], Anchor::Middle, self.plot.across.label(tick));
            shapes.push(
                if self.is_slanted { Text { anchor: Anchor::End, degrees: 45.0, ..label } } else { label }.into(),
            );
        }
    }

    fn dots(&self) -> Vec<Shape> {
        let on_grid = |point: &[f64; 3]| (point[2] as usize, self.place(point).map(|it| (2.0 * it).round() as usize));
        let places: BTreeSet<_> = self.plot.points.iter().map(on_grid).collect();
        if places.len() <= MOST_SHAPES {
            let radius = if places.len() < 60 {
                5.0
            } else if places.len() < 300 {
                3.0
            } else {
                1.5
            };
            return places
                .iter()
                .map(|(series, place)| marker(*series, place.map(|it| it as f64 / 2.0), radius))
                .collect();
        }
        let [left, top, cols, rows] =
            [self.frame.x, self.frame.y, self.frame.width, self.frame.height].map(|it| (2.0 * it) as usize);
        let mut pixels = vec![0; cols * rows];
        for (series, [x, y]) in places {
            [0, 1, cols, cols + 1].iter().for_each(|by| pixels[(y - top) * cols + x - left - by] = 1 + series as u8);
        }
        vec![Shape::Image(self.frame, Image { cols, pixels, palette: [PAPER].into_iter().chain(SERIES).collect() })]
    }

    /// Gives the legend's width.
    fn add_curves_and_legend(&self, shapes: &mut Vec<Shape>) -> f64 {
        let Plot { series, curves, .. } = self.plot;
        let left = self.frame.right() + 20.0;
        let middle = |row: usize| self.frame.y + 9.0 + 26.0 * row as f64;
        shapes.extend((0..series.len()).map(|index| marker(index, [left + 12.0, middle(index)], 5.0)));
        for (index, curve) in curves.iter().enumerate() {
            let colour = if series.is_empty() { SERIES[1 + index % (MOST_SERIES - 1)] } else { INK };
            let pen = Pen { colour, width: 1.8, dashes: ["", "7 4", "2 3", "9 3 2 3"][index % 4] };
            let stroke = |piece: &Vec<Point>| piece.iter().map(|&[x, y]| [self.x(x), self.y(y)]).collect();
            shapes.extend(curve.pieces.iter().map(|piece| Shape::Line(stroke(piece), pen)));
            let y = middle(series.len() + index);
            shapes.push(Shape::Line(vec![[left, y], [left + 24.0, y]], pen));
        }
        let names = series.iter().chain(curves.iter().map(|curve| &curve.name)).map(|name| clipped(name, LONGEST_NAME));
        let names: Vec<_> = names.collect();
        let width = if names.is_empty() { 0.0 } else { 36.0 + widest(&names) };
        shapes.extend(
            names
                .into_iter()
                .enumerate()
                .map(|(row, name)| Text::new([left + 32.0, middle(row)], Anchor::Start, name).into()),
        );
        width
    }

    fn cells(&self, shade: &Axis) -> Vec<Shape> {
        let Area { x, y, width, height } = self.frame;
        let cols = self.plot.across.cells().min(MOST_PIXELS_A_SIDE);
        let rows = self.plot.up.cells().min(MOST_PIXELS_A_SIDE);
        let shares = self.plot.shades(cols, rows).into_iter().map(|value| Some(shade.share(value?)));
        if cols * rows > MOST_SHAPES {
            return vec![Shape::Image(self.frame, shaded(cols, shares))];
        }
        let across = width / cols as f64;
        let down = height / rows as f64;
        let cell = |(at, share): (usize, Option<f64>)| {
            Some(block([x + (at % cols) as f64 * across, y + (at / cols) as f64 * down, across, down], colour(share?)))
        };
        shares.enumerate().filter_map(cell).collect()
    }

    /// Gives its width.
    fn add_scale(&self, shade: &Axis, shapes: &mut Vec<Shape>) -> f64 {
        let Area { y, height, .. } = self.frame;
        let left = self.frame.right() + 24.0;
        let name = clipped(&shade.name, 16);
        let ticks = shade.ticks(7);
        let width = width_of(&name).max(widest_label(shade, &ticks) + 30.0) + 24.0;
        shapes.push(Text::new([left, y - 16.0], Anchor::Start, name).into());
        if shade.labels.is_empty() {
            let bar = shaded(1, (0..=100).rev().map(|it| Some(f64::from(it) / 100.0)));
            shapes.push(Shape::Image(Area { x: left, y, width: 18.0, height }, bar));
        }
        for (tick, at) in ticks.into_iter().zip(0..) {
            let middle = if shade.labels.is_empty() {
                y + height * (1.0 - shade.share(tick))
            } else {
                y + 9.0 + 26.0 * f64::from(at)
            };
            shapes.push(match shade.labels.is_empty() {
                true => block([left + 18.0, middle - 0.5, 4.0, 1.0], INK),
                false => block([left, middle - 9.0, 18.0, 18.0], colour(shade.share(tick))),
            });
            shapes.push(Text::new([left + 26.0, middle], Anchor::Start, shade.label(tick)).into());
        }
        width
    }
}
