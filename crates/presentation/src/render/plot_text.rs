//! A plot in the terminal: dots in Braille, and maps in shades.

use std::fmt;

use unicode_width::UnicodeWidthStr;

use super::layout::{WIDTH, clipped, left, right, widest};
use super::{Axis, Plot};

const DOT_ROWS: usize = 16;
const MAP_ROWS: usize = 40;
/// From the lowest value.
const SHADES: [char; 5] = ['█', '▓', '▒', '░', '·'];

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
        let is_few = |axis: &Axis, most: usize| axis.is_whole && axis.cells() <= most || axis.low == axis.high;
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
        self.points.iter().for_each(|it| bits[y(it[1]) / 4][x(it[0]) / 2] |= BITS[y(it[1]) % 4][x(it[0]) % 2]);
        let is_coarse = height < DOT_ROWS || is_few(&self.up, DOT_ROWS);
        let character = |&bits: &u32| match bits {
            0 => ' ',
            _ if is_coarse => '•',
            _ => char::from_u32(0x2800 + bits).unwrap_or('•'),
        };
        let rows = bits.iter().map(|row| row.iter().map(character).collect()).collect();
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
        let ticks = self.up.ticks(if self.up.labels.is_empty() { 9 } else { DOT_ROWS });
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
        let mut ticks = self.across.ticks(rule.len() / 7 + 2);
        ticks.sort_by_key(|&tick| column(tick));
        for tick in ticks {
            let at = margin + 2 + column(tick);
            let label = self.across.label(tick);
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
        f.write_str(&lines.iter().map(|line| line.trim_end_matches(' ')).collect::<Vec<_>>().join("\n"))
    }
}
