//! A sort's steps: the list, with its index variables and the pivot drawn under it.

use std::fmt;
use std::sync::Arc;

use hissho_base::text::{counted, grouped};
use hissho_base::{Diagnostic, limits};
use hissho_language::trace::{Counts, Step, Trace};
use hissho_language::value::{Value, View};
use unicode_width::UnicodeWidthStr;

use super::layout::{WIDTH, clipped, left, right, widest, wrapped};
use super::recursion::RecursionView;

const WIDEST_ITEM: usize = 14;
/// What the words need, to stand beside the list and not above it.
const ROOM_FOR_WORDS: usize = 32;

pub struct TraceView {
    pub trace: Arc<Trace>,
    /// How many steps to print.
    pub most: usize,
}

pub fn totals(counts: Counts) -> String {
    [counted(counts.comparisons, "comparison"), counted(counts.swaps, "swap"), counted(counts.writes, "write")]
        .join(", ")
}

/// The indices to draw, with `None` for a gap: all if they fit, or else those nearest to what the step is about.
fn window(step: &Step, length: i64, most: usize) -> Vec<Option<i64>> {
    if length as usize + 2 <= most {
        return (0..=length + 1).map(Some).collect();
    }
    let mut centres: Vec<i64> = step.involved.iter().copied().chain(step.markers.iter().map(|it| it.1)).collect();
    centres.extend(centres.is_empty().then_some(1));
    let around = |radius: i64| {
        let mut indices: Vec<_> =
            centres.iter().flat_map(|at| (at - radius).max(0)..=(at + radius).min(length + 1)).collect();
        indices.extend(indices.contains(&1).then_some(0));
        indices.sort_unstable();
        indices.dedup();
        let mut drawn = Vec::new();
        let mut next = 0;
        for index in indices {
            drawn.extend((index > next).then_some(None));
            drawn.push(Some(index));
            next = index + 1;
        }
        drawn.extend((next <= length).then_some(None));
        drawn
    };
    (1..most as i64).map(around).take_while(|drawn| drawn.len() <= most).last().unwrap_or_else(|| around(0))
}

/// Each name starts at its column, on the first row that has room for it.
fn stacked(mut names: Vec<(usize, &str)>) -> Vec<String> {
    names.sort_by_key(|&(column, name)| (name.width(), column));
    let mut rows: Vec<Vec<(usize, &str)>> = Vec::new();
    for (column, name) in names {
        let is_clear =
            |&(start, other): &(usize, &str)| start + other.width() < column || column + name.width() < start;
        match rows.iter_mut().find(|row| row.iter().all(is_clear)) {
            Some(row) => row.push((column, name)),
            None => rows.push(vec![(column, name)]),
        }
    }
    let line = |mut row: Vec<(usize, &str)>| {
        row.sort_unstable();
        row.into_iter().fold(String::new(), |line, (column, name)| left(&line, column) + name)
    };
    rows.into_iter().map(line).collect()
}

impl TraceView {
    pub fn new(trace: Arc<Trace>) -> TraceView {
        TraceView { trace, most: limits::TRACE_STEPS_PRINTED }
    }

    pub fn heading(&self) -> String {
        let input = clipped(&self.trace.input.brief(), WIDTH / 2);
        wrapped(&format!("Trace of {} on {input}", self.trace.name), 2)
    }

    fn draw(&self, step: &Step) -> String {
        let text = |item: Value| clipped(&item.brief(), WIDEST_ITEM);
        let width = widest(self.trace.input.items().into_iter().flatten().take(1_000).map(text)).max(1);
        let indices = window(step, step.list.to_size().unwrap_or(0) as i64, WIDTH / (width + 2));
        let cell = |index: &Option<i64>| {
            let item = index.map_or(Some("…".to_owned()), |at| {
                hissho_language::builtins::access::item(&step.list, at).ok().map(text)
            });
            let item = right(&clipped(&item.unwrap_or_default(), width), width);
            if index.is_some_and(|at| step.involved.contains(&at)) { format!("[{item}]") } else { format!(" {item} ") }
        };
        let column = |index: i64| Some(indices.iter().position(|&it| it == Some(index))? * (width + 2) + width);
        let markers = step.markers.iter().filter_map(|(name, index)| Some((column(*index)?, name.as_str())));
        let picture: Vec<_> =
            [indices.iter().map(cell).collect()].into_iter().chain(stacked(markers.collect())).collect();
        let held = (!step.held.is_empty()).then(|| step.held.join(", "));
        let words: Vec<_> = [step.deed.clone()].into_iter().chain(held).collect();
        let margin = indices.len() * (width + 2) + 3;
        let lines: Vec<_> = if margin + ROOM_FOR_WORDS <= WIDTH
            && widest(&picture) < margin
            && margin + widest(&words) <= WIDTH
        {
            let row = |texts: &[String], at: usize| texts.get(at).cloned().unwrap_or_default();
            (0..picture.len().max(words.len())).map(|at| left(&row(&picture, at), margin) + &row(&words, at)).collect()
        } else {
            words.iter().map(|line| format!("  {}", clipped(line, WIDTH - 2))).chain(picture).collect()
        };
        lines.iter().map(|line| line.trim_end()).collect::<Vec<_>>().join("\n")
    }

    /// One step on its own, for going through them by hand. The one after the last is the ending.
    pub fn slide(&self, at: usize) -> String {
        let Some(step) = self.trace.steps.get(at) else { return self.ending(at) + &self.error() };
        let title = format!("Step {} of {}, in {}", at + 1, grouped(self.step_count()), step.call);
        format!("{}\n\n{}\n\n{} so far", clipped(&title, WIDTH), self.draw(step), totals(step.counts))
    }

    pub fn step_count(&self) -> u64 {
        self.trace.counts.comparisons + self.trace.counts.swaps + self.trace.counts.writes
    }

    fn ending(&self, steps_shown: usize) -> String {
        let trace = &self.trace;
        let advice = if steps_shown < trace.steps.len() { "; the REPL's `:trace` and `:step` show more" } else { "" };
        let mut text = match self.step_count().saturating_sub(steps_shown as u64) {
            0 => String::new(),
            more => format!("(+{} folded{advice})\n\n", counted(more, "step")),
        };
        text += &match &trace.endless {
            Some(reason) => format!("It does not halt: {reason}.\nThe trace stops there, at {}", trace.items.brief()),
            None if trace.error.is_some() => format!("The trace stops at {}", trace.items.brief()),
            None if trace.result == trace.items => format!("It returns {}", trace.result.brief()),
            None if trace.result == Value::None => format!("It ends with {}", trace.items.brief()),
            None => format!("It ends with {} and returns {}", trace.items.brief(), trace.result.brief()),
        };
        let order = if trace.is_stable { "" } else { "; equal items changed their order" };
        wrapped(&format!("{text}\n{}{order}", totals(trace.counts)), 0)
    }

    /// It comes last of all, after an empty line.
    fn error(&self) -> String {
        let said =
            |error: &Diagnostic| format!("\n\n{}", wrapped(&format!("It ends with an error: {}", error.message), 2));
        self.trace.error.as_ref().map(said).unwrap_or_default()
    }
}

impl fmt::Display for TraceView {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        writeln!(f, "{}", self.heading())?;
        let shown = &self.trace.steps[..self.trace.steps.len().min(self.most)];
        for step in shown {
            if step.is_first_in_call {
                writeln!(f, "\n{}", clipped(&step.call, WIDTH))?;
            }
            writeln!(f, "{}", self.draw(step))?;
        }
        write!(f, "\n{}", self.ending(shown.len()))?;
        if self.trace.recursion.levels.len() > 1 {
            write!(f, "\n\n{}", RecursionView(self.trace.clone()))?;
        }
        f.write_str(&self.error())
    }
}

impl View for TraceView {}
