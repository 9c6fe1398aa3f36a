//! `trace`, `counterexample` and `cost`: reads their arguments, and makes records of their answers.

use std::sync::Arc;

use hissho_base::text::counted;
use hissho_base::{Diagnostic, Result, Severity, bail};
use hissho_language::builtins::given;
use hissho_language::check::{Bound, Query};
use hissho_language::trace;
use hissho_language::trace::{Inputs, Sort};
use hissho_language::value::{Map, Record, Value};
use hissho_presentation::render;
use hissho_presentation::render::{RecursionView, TraceView};

use crate::Engine;

fn sort_of<'a>(engine: &'a Engine, arguments: &'a Bound<Value>) -> Result<Sort<'a>> {
    let named = arguments.sweep.iter().map(|(name, value)| (Some(name.as_str()), value.clone()));
    let passed_on = arguments.rest.iter().map(|value| (None, value.clone())).chain(named).collect();
    Sort::new(engine, &arguments[0], passed_on)
}

pub fn trace(engine: &Engine, arguments: &Bound<Value>) -> Result<Value> {
    let trace = sort_of(engine, arguments)?.trace(&arguments[1])?;
    Ok(trace_record(TraceView::new(trace.into())))
}

pub fn counterexample(engine: &Engine, arguments: &Bound<Value>) -> Result<Value> {
    let sort = &sort_of(engine, arguments)?;
    let longest = arguments[1].as_count()?;
    let (found, lists) = match given(arguments, 2).map(Value::as_count).transpose()? {
        None => (trace::counterexample(sort, longest)?, "every list".to_owned()),
        Some(samples) => {
            (trace::sampled_counterexample(sort, longest, samples)?, counted(samples as u64, "random list"))
        }
    };
    let passed = format!("`{}` sorts {lists} of up to {}", arguments[0].brief(), counted(longest as u64, "item"));
    let (list, remark) = found.map_or((Value::None, Diagnostic::new(Severity::Note, passed)), |it| (it.list, it.why));
    engine.set_remark(Query::Counterexample, remark);
    Ok(list)
}

pub fn cost(engine: &Engine, arguments: &Bound<Value>) -> Result<Value> {
    let sort = &sort_of(engine, arguments)?;
    let (inputs, what) = match (arguments.get(1), arguments.get(3)) {
        (Some(list @ Value::List(_)), None) | (None, Some(list)) => (Inputs::One(list), list.brief()),
        (Some(length), None) => (Inputs::EveryOrder(length.as_count()?), format!("the orders of 1..{length}")),
        _ => bail!("`cost` takes either a length or a list"; hint: "write `cost(f, 6)` or `cost(f, [3, 1, 2])`"),
    };
    let samples = given(arguments, 2).map(Value::as_count).transpose()?;
    let fields = trace::cost(sort, inputs, samples)?;
    let how = samples.map_or("exact".to_owned(), |runs| format!("estimated from {}", counted(runs as u64, "run")));
    let view = render::cost(&format!("Comparisons of {} on {what}, {how}", arguments[0].brief()), &fields);
    Ok(Record { kind: "cost", fields, view: Some(Box::new(view)) }.into())
}

pub fn trace_record(view: TraceView) -> Value {
    let trace = Arc::clone(&view.trace);
    let levels = &trace.recursion.levels;
    let tree_fields = vec![
        ("calls", levels.iter().map(|level| level.calls).sum::<u64>().into()),
        ("levels", Value::list(levels.iter().map(|level| level.comparisons))),
    ];
    let tree =
        Record { kind: "recursion tree", fields: tree_fields, view: Some(Box::new(RecursionView(trace.clone()))) };
    let fields = vec![
        ("items", trace.items.clone()),
        ("result", trace.result.clone()),
        ("comparisons", trace.counts.comparisons.into()),
        ("swaps", trace.counts.swaps.into()),
        ("writes", trace.counts.writes.into()),
        (
            "calls",
            trace.calls.iter().map(|(name, &count)| (name.as_str().into(), count.into())).collect::<Map>().into(),
        ),
        ("depth", trace.depth.into()),
        ("stable", trace.is_stable.into()),
        ("halts", trace.endless.is_none().into()),
        ("error", trace.error.as_ref().map(|error| error.message.as_str()).into()),
        ("tree", tree.into()),
    ];
    Record { kind: "trace", fields, view: Some(Box::new(view)) }.into()
}
