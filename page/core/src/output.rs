//! Values and diagnostics as the events that the page shows.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use hissho_base::{Cause, Diagnostic, Files, Result, Severity, Sources, mistake};
use hissho_engine::{Console, Engine};
use hissho_language::check::Input;
use hissho_language::value::{Position, Value};
use hissho_presentation::render::{self, Picture, Plot, RecursionView, Table, TraceView, Tree};
use hissho_workbench::Screen;
use serde_json::{Value as Json, json};

use crate::files::Shelf;
use crate::{host, stepper};

/// What one request may show, so that an endless loop of output leaves the page alive.
const MOST_EVENTS: u64 = 1_000;
const MOST_BYTES: u64 = 4_000_000;
const MOST_TEXT: usize = 200_000;
const MOST_CELLS: usize = 12_000;
/// Of the values that the page may ask about again.
const MOST_KEPT: usize = 200;

#[derive(Default)]
pub struct Output {
    pub sources: Sources,
    pub shelf: Arc<Shelf>,
    kept: Mutex<BTreeMap<u64, Value>>,
    next_id: AtomicU64,
    /// These count from the start of the request.
    events: AtomicU64,
    bytes: AtomicU64,
    pub asserts: AtomicU64,
}

pub fn of_diagnostic(diagnostic: &Diagnostic, sources: &Sources) -> Json {
    // The usual hint names a flag of the command.
    let reworded =
        (diagnostic.cause == Cause::Memory).then(|| diagnostic.clone().hint("the `hissho` command can take more"));
    let diagnostic = reworded.as_ref().unwrap_or(diagnostic);
    let mut event: Json = serde_json::from_str(&render::diagnostic_json(diagnostic, sources)).unwrap_or_default();
    event["kind"] = "diagnostic".into();
    event["source"] = diagnostic
        .span
        .map(|span| {
            let source = sources.get(span.file);
            let range = source.typed_range(span);
            let before = source.typed[..range.start].rsplit('\n').next().unwrap_or_default();
            let rest = source.typed[range.start..].lines().next().unwrap_or_default();
            let (marked, after) = rest.split_at(range.len().min(rest.len()));
            json!([before.trim_start(), marked, after].map(|part| render::clipped(part, 200)))
        })
        .into();
    event
}

fn sheets_of(table: &Table) -> Option<Vec<Json>> {
    let sheets = table.sheets_within(MOST_CELLS)?;
    Some(sheets.into_iter().map(|(title, rows)| json!({ "title": title, "rows": rows })).collect())
}

impl Output {
    pub fn new(first_id: u64) -> Output {
        Output { next_id: first_id.into(), ..Output::default() }
    }

    fn kept(&self) -> MutexGuard<'_, BTreeMap<u64, Value>> {
        self.kept.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn keep(&self, value: &Value) -> u64 {
        let mut kept = self.kept();
        let id = self.next_id.fetch_add(1, Relaxed);
        kept.insert(id, value.clone());
        if kept.len() > MOST_KEPT {
            kept.pop_first();
        }
        id
    }

    pub fn recall(&self, id: u64) -> Result<Value> {
        self.kept()
            .get(&id)
            .cloned()
            .ok_or_else(|| mistake!("this result is no longer at hand").hint("ask for it again"))
    }

    pub fn begin_request(&self) {
        [&self.events, &self.bytes, &self.asserts].iter().for_each(|count| count.store(0, Relaxed));
    }

    /// From now until the next request.
    pub fn mute(&self) {
        self.events.store(MOST_EVENTS + 1, Relaxed);
    }

    fn send(&self, event: impl FnOnce() -> Result<Json>) -> Result<()> {
        let count = self.events.fetch_add(1, Relaxed);
        if count < MOST_EVENTS {
            let event = event()?;
            host::emit(&event);
            let bytes = event["text"].as_str().map_or(0, str::len) as u64;
            if self.bytes.fetch_add(bytes, Relaxed) > MOST_BYTES {
                self.events.fetch_max(MOST_EVENTS, Relaxed);
            }
        } else if count == MOST_EVENTS {
            let note = Diagnostic::new(Severity::Note, "that is a lot of output, so the rest is not shown");
            host::emit(&of_diagnostic(&note, &self.sources));
        }
        Ok(())
    }

    pub fn show_value(&self, engine: &Engine, value: &Value) -> Result<()> {
        self.send(|| {
            let mut event = self.event_for(engine, value);
            let text = cut_short(render::top_level(value)?);
            event["text"] = text.into();
            event["id"] = self.keep(value).into();
            Ok(event)
        })
    }

    fn event_for(&self, engine: &Engine, value: &Value) -> Json {
        let cells = |picture: Option<Picture>| json!(picture.as_ref().and_then(Picture::cells));
        match value {
            Value::Position(position) => json!({ "kind": "position", "cells": cells(engine.picture(position).ok()) }),
            _ if let Some(sheets) = value.view::<Table>().map(sheets_of) => {
                json!({ "kind": "table", "sheets": sheets })
            }
            _ if let Some(view) = value.view::<TraceView>() => stepper::event(&view.trace, &self.sources),
            _ if value.view::<Plot>().is_some() => json!({ "kind": "plot" }),
            _ if value.view::<Tree>().is_some() => json!({ "kind": "tree", "isGame": true }),
            _ if value.view::<RecursionView>().is_some() => json!({ "kind": "tree", "isGame": false }),
            _ => json!({ "kind": "value" }),
        }
    }

    fn show_text(&self, text: &str) -> Result<()> {
        self.send(|| Ok(json!({ "kind": "text", "text": cut_short(text.to_owned()) })))
    }
}

fn cut_short(mut text: String) -> String {
    if text.len() > MOST_TEXT {
        text.truncate(text.floor_char_boundary(MOST_TEXT));
        text.push_str("…\n(this is too long to show; `save` writes it whole)");
    }
    text
}

impl Console for Output {
    fn print(&self, line: &str) -> Result<()> {
        self.show_text(line)
    }

    fn note(&self, note: &Diagnostic) {
        self.send(|| Ok(of_diagnostic(note, &self.sources))).unwrap_or_default();
    }

    fn asserted(&self, verdict: Result<()>) -> Result<()> {
        verdict.map(|()| _ = self.asserts.fetch_add(1, Relaxed))
    }

    fn files(&self) -> Option<&dyn Files> {
        Some(&*self.shelf)
    }

    fn now(&self) -> Duration {
        host::now()
    }
}

pub struct Transcript(pub Arc<Output>);

impl Screen for Transcript {
    fn show(&self, engine: &Engine, value: &Value) -> Result<()> {
        self.0.show_value(engine, value)
    }

    /// The board shows it.
    fn show_here(&self, _: &Engine, position: &Position) -> Result<()> {
        self.0.send(|| Ok(json!({ "kind": "here", "text": Value::from(position.clone()).brief() })))
    }

    fn say(&self, text: &str) -> Result<()> {
        self.0.show_text(text)
    }

    fn report(&self, diagnostic: &Diagnostic) {
        host::emit(&of_diagnostic(diagnostic, &self.0.sources));
    }

    fn locate(&self, written: &str) -> Result<PathBuf> {
        let path = PathBuf::from(written.trim_matches(['"', '\'']));
        Ok(if path.extension().is_some() { path } else { path.with_extension("game") })
    }

    fn read(&self, path: &Path) -> Result<Input> {
        Input::read(&*self.0.shelf, path)
    }
}
