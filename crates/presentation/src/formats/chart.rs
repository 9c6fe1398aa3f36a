//! A plot as a figure, with its axes, labels and legend.

use std::collections::BTreeSet;

use super::figure::{Area, Colour, Figure, INK, Image, LETTER_WIDTH, PAPER, Shape, width_of};
use crate::render::{Axis, Plot, clipped};

/// Each is lighter than the last, so the order survives in grey. They are points of the viridis scale.
const SCALE: [Colour; 5] = [[68, 1, 84], [59, 82, 139], [33, 145, 140], [94, 201, 98], [253, 231, 37]];
const DOT: Colour = [0x24, 0x3f, 0x7a];
const RULE: Colour = [0xe2, 0xe2, 0xe2];
/// With more, they become one image, which keeps an SVG small.
const MOST_SHAPES: usize = 10_000;
const MOST_PIXELS_A_SIDE: usize = 1_000;
const TOP: f64 = 70.0;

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

struct Chart<'a> {
    plot: &'a Plot,
    frame: Area,
    shapes: Vec<Shape>,
}

pub fn figure(plot: &Plot) -> Figure {
    let labels = |axis: &Axis| axis.ticks(12).into_iter().map(|tick| width_of(&axis.label(tick))).fold(0.0, f64::max);
    let (width, height) = match &plot.shade {
        Some(_) => (500.0, (500.0 * plot.up.cells() as f64 / plot.across.cells() as f64).clamp(200.0, 500.0).round()),
        None if plot.up.labels.is_empty() => (680.0, 400.0),
        None => (680.0, (50.0 * plot.up.cells() as f64).min(400.0)),
    };
    let mut chart =
        Chart { plot, frame: Area { x: 30.0 + labels(&plot.up), y: TOP, width, height }, shapes: Vec::new() };
    let legend =
        plot.shade.as_ref().map_or(0.0, |shade| (labels(shade) + 30.0).max(width_of(&clipped(&shade.name, 16))) + 24.0);
    let width = chart.frame.x + width + legend + 30.0;
    let height = TOP + height + 64.0;
    chart.rules();
    match &plot.shade {
        Some(shade) => chart.map(shade),
        None => chart.dots(),
    }
    chart.axes(labels(&plot.across));
    chart
        .shapes
        .push(Shape::Text([16.0, 22.0], clipped(&plot.title, (width / LETTER_WIDTH) as usize - 3).replace('…', ".")));
    Figure { title: plot.title.clone(), width, height, shapes: chart.shapes }
}

impl Chart<'_> {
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

    fn block(&mut self, [x, y, width, height]: [f64; 4], colour: Colour) {
        self.shapes.push(Shape::Block(Area { x, y, width, height }, colour));
    }

    fn up_ticks(&self) -> Vec<f64> {
        self.plot.up.ticks((self.frame.height / 40.0) as usize + 1)
    }

    fn rules(&mut self) {
        for tick in self.up_ticks().into_iter().filter(|_| self.plot.shade.is_none()).collect::<Vec<_>>() {
            self.block([self.frame.x, self.y(tick) - 0.5, self.frame.width, 1.0], RULE);
        }
    }

    fn axes(&mut self, widest_label: f64) {
        let Area { x, y, width, height } = self.frame;
        let Plot { across, up, .. } = self.plot;
        self.block([x - 1.0, y, 1.0, height + 1.0], INK);
        self.block([x, y + height, width, 1.0], INK);
        for tick in self.up_ticks() {
            self.block([x - 6.0, self.y(tick) - 0.5, 6.0, 1.0], INK);
            self.shapes.push(Shape::Text([x - 10.0 - width_of(&up.label(tick)), self.y(tick)], up.label(tick)));
        }
        for tick in across.ticks(((width / (widest_label + 30.0)) as usize).min(11)) {
            self.block([self.x(tick) - 0.5, y + height, 1.0, 7.0], INK);
            self.shapes.push(Shape::Text(
                [self.x(tick) - width_of(&across.label(tick)) / 2.0, y + height + 20.0],
                across.label(tick),
            ));
        }
        let across = clipped(&across.name, 40);
        let up = clipped(&up.name, 40);
        self.shapes.push(Shape::Text([x + (width - width_of(&across)) / 2.0, y + height + 44.0], across));
        self.shapes.push(Shape::Text([(x - width_of(&up) / 2.0).max(16.0), y - 16.0], up));
    }

    fn dots(&mut self) {
        let on_grid = |point: &[f64; 3]| [self.x(point[0]), self.y(point[1])].map(|it| (2.0 * it).round() as usize);
        let places: BTreeSet<_> = self.plot.points.iter().map(on_grid).collect();
        if places.len() <= MOST_SHAPES {
            let radius = if places.len() < 300 { 3.0 } else { 1.5 };
            return self
                .shapes
                .extend(places.iter().map(|place| Shape::Dot(place.map(|it| it as f64 / 2.0), radius, DOT)));
        }
        let [left, top, cols, rows] =
            [self.frame.x, self.frame.y, self.frame.width, self.frame.height].map(|it| (2.0 * it) as usize);
        let mut pixels = vec![0; cols * rows];
        for [x, y] in places {
            [0, 1, cols, cols + 1].iter().for_each(|by| pixels[(y - top) * cols + x - left - by] = 1);
        }
        self.shapes.push(Shape::Image(self.frame, Image { cols, pixels, palette: vec![PAPER, DOT] }));
    }

    fn map(&mut self, shade: &Axis) {
        let Area { x, y, width, height } = self.frame;
        let plot = self.plot;
        let cols = plot.across.cells().min(MOST_PIXELS_A_SIDE);
        let rows = plot.up.cells().min(MOST_PIXELS_A_SIDE);
        let shares = plot.shades(cols, rows).into_iter().map(|value| Some(shade.share(value?)));
        if cols * rows > MOST_SHAPES {
            self.shapes.push(Shape::Image(self.frame, shaded(cols, shares)));
        } else {
            let across = width / cols as f64;
            let down = height / rows as f64;
            for (at, share) in shares.enumerate().filter_map(|(at, share)| Some((at, share?))) {
                self.block(
                    [x + (at % cols) as f64 * across, y + (at / cols) as f64 * down, across, down],
                    colour(share),
                );
            }
        }
        let left = x + width + 24.0;
        self.shapes.push(Shape::Text([left, y - 16.0], clipped(&shade.name, 16)));
        if shade.labels.is_empty() {
            let bar = shaded(1, (0..=100).rev().map(|it| Some(f64::from(it) / 100.0)));
            self.shapes.push(Shape::Image(Area { x: left, y, width: 18.0, height }, bar));
        }
        for (tick, at) in shade.ticks(7).into_iter().zip(0..) {
            let middle = if shade.labels.is_empty() {
                y + height * (1.0 - shade.share(tick))
            } else {
                y + 9.0 + 26.0 * f64::from(at)
            };
            match shade.labels.is_empty() {
                true => self.block([left + 18.0, middle - 0.5, 4.0, 1.0], INK),
                false => self.block([left, middle - 9.0, 18.0, 18.0], colour(shade.share(tick))),
            }
            self.shapes.push(Shape::Text([left + 26.0, middle], shade.label(tick)));
        }
    }
}
