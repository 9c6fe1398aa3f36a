//! A sort's trace as a figure: a row for each step, in as many columns as suit a slide.

use std::collections::BTreeMap;

use hissho_base::limits;
use hissho_base::text::counted;
use hissho_language::trace::Step;
use hissho_language::value::Value;

use super::figure::{Anchor, Area, FAINT, Figure, INK, LINE_HEIGHT, MARGIN, PAPER, Pen, Point, Shape, Text, widest};
use crate::render::{TraceView, clipped};

const MOST_ITEMS: usize = 40;
const CELL_HEIGHT: f64 = 24.0;
const ROW_HEIGHT: f64 = 52.0;
const LONGEST_DEED: usize = 44;
const INVOLVED: [u8; 3] = [0x24, 0x3f, 0x7a];

fn items(list: &Value) -> Vec<String> {
    let all = list.items().into_iter().flatten().map(|item| clipped(&item.brief(), 10));
    all.take(MOST_ITEMS).chain((list.to_size() > Some(MOST_ITEMS)).then(|| "…".to_owned())).collect()
}

/// What the rows share.
struct Sizes {
    cell: f64,
    /// With a spare cell at each end, for an index that stands outside.
    list: f64,
}

pub fn of_trace(view: &TraceView) -> Figure {
    let steps = &view.trace.steps[..view.trace.steps.len().min(limits::TRACE_STEPS_PRINTED)];
    let cell = (widest(items(&view.trace.input)) + 10.0).max(CELL_HEIGHT + 4.0);
    let longest = steps.iter().map(|step| items(&step.list).len()).max().unwrap_or(0);
    let sizes = Sizes { cell, list: cell * (longest + 2) as f64 };
    let words = steps.iter().flat_map(|step| [&step.deed, &step.call]).map(|words| clipped(words, LONGEST_DEED));
    let column_width = sizes.list + widest(words) + 2.0 * MARGIN;
    let columns = (16.0 / 9.0 * ROW_HEIGHT * steps.len() as f64 / column_width).sqrt().round().max(1.0) as usize;
    let rows = steps.len().div_ceil(columns).max(1);

    let heading = Text::heading(view.heading().replace("\n ", ""));
    let top = MARGIN + 34.0;
    let mut width = heading.width().max(column_width * steps.len().div_ceil(rows) as f64);
    let mut shapes = vec![heading.into()];
    for (at, step) in steps.iter().enumerate() {
        let corner = [MARGIN + column_width * (at / rows) as f64, top + ROW_HEIGHT * (at % rows) as f64];
        add_step(step, at, corner, &sizes, &mut shapes);
    }
    let mut y = top + ROW_HEIGHT * rows.min(steps.len()) as f64;
    let left_out = view.step_count() - steps.len() as u64;
    let folded = (left_out > 0).then(|| format!("({} more)", counted(left_out, "step")));
    let ending = view.slide(usize::MAX);
    for line in folded.iter().map(String::as_str).chain(ending.lines()).filter(|line| !line.is_empty()) {
        y += LINE_HEIGHT + 2.0;
        let text = Text::new([MARGIN, y - LINE_HEIGHT / 2.0], Anchor::Start, line);
        width = width.max(text.width());
        shapes.push(text.into());
    }
    Figure { title: view.heading(), width: width + 2.0 * MARGIN, height: y + MARGIN, shapes }
}

fn add_step(step: &Step, number: usize, [x, y]: Point, sizes: &Sizes, shapes: &mut Vec<Shape>) {
    let area = |index: i64| Area { x: x + sizes.cell * index as f64, y, width: sizes.cell, height: CELL_HEIGHT };
    let small = |at, anchor, words: String| Text { size: 12.0, colour: FAINT, ..Text::code(at, anchor, words) };
    shapes.push(small([x, y + CELL_HEIGHT / 2.0], Anchor::Start, (number + 1).to_string()).into());
    for (item, index) in items(&step.list).into_iter().zip(1..) {
        let (fill, colour) = if step.involved.contains(&index) { (INVOLVED, PAPER) } else { (PAPER, INK) };
        shapes.push(Shape::Frame(area(index), 0.0, fill, Pen::solid(FAINT, 1.0)));
        shapes.push(Text { colour, ..Text::code(area(index).middle(), Anchor::Middle, item) }.into());
    }
    let mut names = BTreeMap::<i64, Vec<&str>>::new();
    for (name, index) in step.markers.iter().filter(|marker| marker.1 <= MOST_ITEMS as i64) {
        names.entry(*index).or_default().push(name);
    }
    // A name that would run into the one before it goes on a second line.
    let mut ends = [f64::MIN; 2];
    for (index, names) in names {
        let mut label = Text { colour: INK, ..small(area(index).middle(), Anchor::Middle, names.join(",")) };
        let line = usize::from(label.at[0] - label.width() / 2.0 < ends[0] + 4.0);
        label.at[1] = y + CELL_HEIGHT + 8.0 + 11.0 * line as f64;
        ends[line] = label.at[0] + label.width() / 2.0;
        shapes.push(label.into());
    }
    let beside = x + sizes.list;
    shapes.push(Text::code([beside, y + CELL_HEIGHT / 2.0], Anchor::Start, clipped(&step.deed, LONGEST_DEED)).into());
    let context =
        step.is_first_in_call.then(|| format!("in {}", step.call)).into_iter().chain(step.held.iter().cloned());
    let context = clipped(&context.collect::<Vec<_>>().join(", "), LONGEST_DEED);
    shapes.push(small([beside.max(ends[0] + 6.0), y + CELL_HEIGHT + 6.0], Anchor::Start, context).into());
}
