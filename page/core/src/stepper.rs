//! A sort's trace, as the page steps through it.

use std::collections::BTreeMap;

use hissho_base::{Sources, Span};
use hissho_language::trace::{Step, Trace};
use hissho_language::value::Value;
use hissho_presentation::render::{TraceView, clipped, totals};
use serde_json::{Value as Json, json};

/// A longer list has no bars, and so many bars are kept of all steps together.
const MOST_BARS: usize = 200;
const BARS_IN_ALL: usize = 200_000;

pub fn event(trace: &std::sync::Arc<Trace>, sources: &Sources) -> Json {
    let mut sorted = trace.input.to_vec().unwrap_or_default();
    if sorted.len() > MOST_BARS {
        return json!({ "kind": "value" });
    }
    let most_steps = BARS_IN_ALL / sorted.len().max(1);
    sorted.sort();
    sorted.dedup();
    // A bar is as high as its item's rank.
    let rank = |item: Value| sorted.binary_search(&item).ok();
    let bars = |list: &Value| list.items().into_iter().flatten().take(MOST_BARS).map(rank).collect::<Vec<_>>();
    let mut functions = Functions { sources, texts: Vec::new(), indices: BTreeMap::new() };
    let step = |step: &Step| {
        let (function, line) = functions.locate(step.function, step.place);
        json!({
            "bars": bars(&step.list), "involved": step.involved, "markers": step.markers, "held": step.held,
            "deed": step.deed, "call": step.call, "counts": totals(step.counts), "function": function, "line": line,
        })
    };
    let steps: Vec<_> = trace.steps.iter().take(most_steps).map(step).collect();
    let view = TraceView::new(trace.clone());
    json!({
        "kind": "trace",
        "title": view.heading(),
        "items": sorted.iter().map(|item| clipped(&item.brief(), 10)).collect::<Vec<_>>(),
        "first": bars(&trace.input),
        "last": bars(&trace.items),
        "steps": steps,
        "count": view.step_count(),
        "ending": view.slide(usize::MAX),
        "functions": functions.texts,
    })
}

/// The lines of the functions that steps are in.
struct Functions<'a> {
    sources: &'a Sources,
    texts: Vec<Vec<String>>,
    indices: BTreeMap<(hissho_base::FileId, u32), usize>,
}

impl Functions<'_> {
    /// The index of the function, and of the line within it.
    fn locate(&mut self, function: Span, place: Span) -> (usize, Option<usize>) {
        let source = self.sources.get(function.file);
        let range = source.typed_range(function);
        let index = *self.indices.entry((function.file, function.start)).or_insert_with(|| {
            let start = source.typed[..range.start].rfind('\n').map_or(0, |end| end + 1);
            self.texts.push(source.typed[start..range.end].lines().map(str::to_owned).collect());
            self.texts.len() - 1
        });
        let line = || source.typed[range.start..source.typed_range(place).start].matches('\n').count();
        (index, function.contains(place).then(line))
    }
}
