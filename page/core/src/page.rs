//! All that the worker keeps between requests, and the figures that it draws from that.

use std::collections::BTreeSet;
use std::sync::Arc;

use hissho_base::{Result, Session, Sources, limits, mistake};
use hissho_engine::{Engine, Options};
use hissho_language::check::tree::Program;
use hissho_language::check::{Reader, reader_of};
use hissho_language::value::Value;
use hissho_presentation::figures::{Chart, Diagram, Figure, TreeStyle};
use hissho_presentation::formats;
use hissho_presentation::render::{Plot, TraceView};
use hissho_workbench::Workbench;
use serde::Deserialize;
use serde_json::{Value as Json, json};

use crate::output::{Output, Transcript};

pub struct Page {
    pub session: Arc<Session>,
    pub sources: Sources,
    pub output: Arc<Output>,
    pub bench: Workbench,
    /// Folding would otherwise walk the tree again each time.
    last_diagram: Option<(u64, TreeStyle, Diagram)>,
}

/// A result, and how it is to be shown.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct View {
    id: u64,
    #[serde(default)]
    is_full: bool,
    #[serde(default)]
    is_blank: bool,
    /// Of a trace, its recursion tree.
    #[serde(default)]
    is_calls: bool,
    #[serde(default)]
    folded: BTreeSet<usize>,
}

impl View {
    pub fn style(&self) -> TreeStyle {
        TreeStyle { is_full: self.is_full, is_blank: self.is_blank }
    }
}

impl Page {
    pub fn new(session: Arc<Session>, seed: u64, first_id: u64) -> Page {
        let output = Arc::new(Output::new(first_id));
        let sources = output.sources.clone();
        let engine = Engine::new(
            Program::default(),
            output.clone(),
            Options { seed: Some(seed), threads: 1, ..Options::default() },
        );
        let bench =
            Workbench::new(engine, &sources, reader_of(output.shelf.clone()), Box::new(Transcript(output.clone())));
        Page { session, sources, output, bench, last_diagram: None }
    }

    pub fn reader(&self) -> Reader {
        reader_of(self.output.shelf.clone())
    }

    pub fn value(&self, view: &View) -> Result<Value> {
        self.output.recall(view.id)
    }

    /// With the nodes that can be folded.
    pub fn figure(&mut self, view: &View) -> Result<(Figure, Vec<usize>)> {
        let value = self.value(view)?;
        let engine = &self.bench.engine;
        let no_figure = || mistake!("this has no figure");
        if value.view::<Plot>().is_some() || value.view::<TraceView>().is_some() && !view.is_calls {
            return Ok((formats::figure_of(&value, view.style(), engine)?.ok_or_else(no_figure)?, Vec::new()));
        }
        let diagram = match self.last_diagram.take() {
            Some((id, style, diagram)) if id == view.id && style == view.style() => diagram,
            _ => formats::diagram_of(&value, limits::PICTURE_NODES, view.style(), engine)?.ok_or_else(no_figure)?,
        };
        let drawn = (diagram.folded(&view.folded).figure(), diagram.parents());
        self.last_diagram = Some((view.id, view.style(), diagram));
        Ok(drawn)
    }

    /// The point of a plot that has this index, or else the one nearest to a place in its figure.
    pub fn point(&self, id: u64, index: Option<usize>, [x, y]: [f64; 2]) -> Result<Json> {
        let value = self.output.recall(id)?;
        let plot = value.view::<Plot>().ok_or_else(|| mistake!("this is no plot"))?;
        let chart = Chart::new(plot);
        let distance = |&at: &usize| {
            let [own_x, own_y] = chart.place(&plot.points[at]);
            ((own_x - x).powi(2) + (own_y - y).powi(2)).to_bits()
        };
        let index =
            index.or_else(|| (0..plot.points.len()).min_by_key(distance)).unwrap_or(0).min(plot.points.len() - 1);
        let reading = plot.reading(&plot.points[index]).into_iter().map(|(name, value)| format!("{name} = {value}"));
        Ok(
            json!({ "index": index, "at": chart.place(&plot.points[index]), "text": reading.collect::<Vec<_>>().join(", ") }),
        )
    }
}
