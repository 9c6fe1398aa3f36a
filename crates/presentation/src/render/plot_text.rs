//! A plot in the terminal: dots in Braille, and maps in shades.

use std::fmt;

use unicode_width::UnicodeWidthStr;

use super::layout::{WIDTH, clipped, flowed, left, right, widest};
use super::{Axis, MOST_SERIES, Plot};

const DOT_ROWS: usize = 16;
const MAP_ROWS: usize = 40;
/// From the lowest value.
const SHADES: [char; 5] = ['█', '▓', '▒', '░', '·'];

const MARKERS: [char; MOST_SERIES] = ['•', '×', '+', 'o', '▲', '■', '*', '◇'];
const SEVERAL: char = '#';

/// The rows of characters from the top, and the column and the row of a value on each axis.
struct Drawing<'a> {
    rows: Vec<Vec<char>>,
    column: Box<dyn Fn(f64) -> usize + 'a>,
    row: Box<dyn Fn(f64) -> usize + 'a>,
}

fn shade_of(axis: &Axis, value: f64) -> char {
    SHADES[(axis.share(value) * (SHADES.len() - 1) as f64).round() as usize]
}

impl Plot {
    fn dots(&self, room: usize) -> Drawing<'_> {
        const BITS: [[u32; 2]; 4] = [[0x01, 0x08], [0x02, 0x10], [0x04, 0x20], [0x40, 0x80]];
        // A few whole values get a row or two columns each, so that they lie evenly.
        let is_even = |axis: &Axis| axis.is_whole && !axis.is_logarithmic && self.curves.is_empty();
        let is_few = |axis: &Axis, most: usize| is_even(axis) && axis.cells() <= most || axis.low == axis.high;
        let height = if is_few(&self.up, DOT_ROWS) || !self.up.labels.is_empty() {
            self.up.cells().min(DOT_ROWS)
        } else {
            DOT_ROWS
        };
        let width = if is_few(&self.across, room / 2) {
            (room / self.across.cells()).min(4) * (self.across.cells() - 1) + 1
        } else {
            room
        };
        let x = move |value| (self.across.share(value) * (2 * width - 2) as f64).round() as usize;
        let y = move |value| ((1.0 - self.up.share(value)) * (4 * height - 4) as f64).round() as usize + 2;
        let mut bits = vec![vec![0; width]; height];
        let mut dot = |x: usize, y: usize| bits[y / 4][x / 2] |= BITS[y % 4][x % 2];
        for stroke in self.curves.iter().flat_map(|curve| &curve.pieces).flat_map(|piece| piece.windows(2)) {
            let [from, to] = [stroke[0], stroke[1]].map(|[across, up]| [x(across) as f64, y(up) as f64]);
            let steps = (to[0] - from[0]).abs().max((to[1] - from[1]).abs()).max(1.0);
            for share in (0..=steps as u32).map(|step| f64::from(step) / steps) {
                let [x, y] = [0, 1].map(|axis| (from[axis] + share * (to[axis] - from[axis])).round() as usize);
                dot(x, y);
            }
        }
        let is_coarse = height < DOT_ROWS || is_few(&self.up, DOT_ROWS) || self.series.len() + self.curves.len() > 0;
        let (marked, dotted) = self.points.split_at(if is_coarse { self.points.len() } else { 0 });
        dotted.iter().for_each(|point| dot(x(point[0]), y(point[1])));
        let character = |&bits: &u32| char::from_u32(0x2800 + bits).filter(|_| bits > 0).unwrap_or(' ');
        let mut rows: Vec<Vec<_>> = bits.iter().map(|row| row.iter().map(character).collect()).collect();
        for point in marked {
            let place = &mut rows[y(point[1]) / 4][x(point[0]) / 2];
            let marker = MARKERS[point[2] as usize];
            *place = if *place != marker && (MARKERS.contains(place) || *place == SEVERAL) { SEVERAL } else { marker };
        }
        Drawing { rows, column: Box::new(move |value| x(value) / 2), row: Box::new(move |value| y(value) / 4) }
    }

    fn map(&self, shade: &Axis, room: usize) -> Drawing<'_> {
        let cols = self.across.cells().min(room);
        let rows = self.up.cells().min(MAP_ROWS);
        let stretch = if 2 * cols <= room { 2 } else { 1 };
        let cell =
            |value: &Option<f64>| std::iter::repeat_n(value.map_or(' ', |value| shade_of(shade, value)), stretch);
        let place = |axis: &Axis, value: f64, count: usize| (value - axis.low) as usize * count / axis.cells();
        Drawing {
            rows: self.shades(cols, rows).chunks(cols).map(|row| row.iter().flat_map(cell).collect()).collect(),
            column: Box::new(move |value| stretch * place(&self.across, value, cols)),
            row: Box::new(move |value| rows - 1 - place(&self.up, value, rows)),
        }
    }
}

fn legend(shade: &Axis) -> String {
    let ends = if shade.labels.is_empty() { vec![shade.low, shade.high] } else { shade.ticks(SHADES.len()) };
    let mut keys: Vec<_> =
        ends.iter().map(|&value| format!("{} {}", shade_of(shade, value), shade.label(value))).collect();
    keys.dedup();
    format!("{}: {}", shade.name, keys.join(if shade.labels.is_empty() { " to " } else { "  " }))
}

impl fmt::Display for Plot {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let ticks = self.up.ticks(if self.up.labels.is_empty() { 9 } else { MAP_ROWS });
        let margin = widest(ticks.iter().map(|&tick| self.up.label(tick)));
        let room = WIDTH - margin - 8;
        let Drawing { rows, column, row } =
            self.shade.as_ref().map_or_else(|| self.dots(room), |shade| self.map(shade, room));
        let mut lines = Vec::from_iter((!self.title.is_empty()).then(|| clipped(&self.title, WIDTH) + "\n"));
        lines.push(clipped(&self.up.name, WIDTH));
        for (at, cells) in rows.iter().enumerate() {
            let label = ticks.iter().find(|&&tick| row(tick) == at).map(|&tick| self.up.label(tick));
            let edge = if label.is_some() { '┤' } else { '│' };
            lines.push(format!("{} {edge}{}", right(&label.unwrap_or_default(), margin), String::from_iter(cells)));
        }
        let mut rule = vec!['─'; rows[0].len()];
        let mut labels = String::new();
        let names_each = self.across.names_each(26.min(room / 2));
        // Where labels would not fit side by side, letters stand for them.
        let has_letters = names_each && widest(&self.across.labels) >= column(1.0).abs_diff(column(0.0));
        let letter = |tick: f64| char::from(b'a' + tick as u8).to_string();
        let mut ticks = self.across.ticks(if names_each { room } else { rule.len() / 7 + 2 });
        ticks.sort_by_key(|&tick| column(tick));
        for tick in ticks {
            let at = margin + 2 + column(tick);
            let label = if has_letters { letter(tick) } else { self.across.label(tick) };
            if labels.width() < at && at + label.width() <= WIDTH {
                rule[column(tick)] = '┬';
                labels = left(&labels, at) + &label;
            }
        }
        lines.push(format!(
            "{:margin$} └{} {}",
            "",
            String::from_iter(&rule),
            clipped(&self.across.name, WIDTH - margin - 3 - rule.len())
        ));
        lines.extend([labels].into_iter().chain(self.shade.as_ref().map(|shade| clipped(&legend(shade), WIDTH))));
        let letters = (0..self.across.labels.len()).filter(|_| has_letters).map(|at| at as f64);
        let letters = letters.map(|at| format!("{}: {}", letter(at), self.across.label(at)));
        let series = self.series.iter().zip(MARKERS).map(|(name, marker)| format!("{marker} {name}"));
        let several = rows.iter().flatten().any(|&it| it == SEVERAL).then(|| format!("{SEVERAL} several"));
        let curves = self.curves.iter().map(|curve| format!("⠒ {}", curve.name));
        let keys: Vec<_> = letters.chain(series).chain(several).chain(curves).map(|key| clipped(&key, WIDTH)).collect();
        lines.extend((!keys.is_empty()).then(|| flowed(&keys)));
        f.write_str(&lines.iter().map(|line| line.trim_end_matches(' ')).collect::<Vec<_>>().join("\n"))
    }
}
