//! What is known of the parts of games on graphs, by their shape. It serves every variant of a game.

use std::cell::RefCell;
use std::collections::HashMap;
use std::sync::Arc;

use hissho_language::value::{Exact, GameId, Part, Value};
use hissho_prover::anonymity::{self, Sort, Source};
use hissho_theory::forms::Form;
use hissho_theory::graphs::Graph;

use crate::Engine;

/// Each field that could hold nodes is tried both ways.
const MOST_DOUBTFUL_FIELDS: usize = 6;

/// How the rules of a game are proved to see only shapes.
pub struct Reading {
    pub fields: Vec<Sort>,
    /// The parameters that matter, besides the graph.
    pub parameters: Vec<usize>,
}

/// A game, where its graph is, and a sort for each field.
type Guess = (GameId, Source, Vec<Sort>);

/// The live nodes, coloured by the fields that hold them, and the other fields and the parameters that matter.
pub type Shape = (Graph, Exact<Vec<Value>>);

pub type Table = foldhash::HashMap<Shape, Form>;

#[derive(Default)]
pub struct Shapes {
    readings: RefCell<HashMap<Guess, Option<Arc<Reading>>>>,
    tables: RefCell<HashMap<Guess, Table>>,
}

/// A part's graph, and the reading of its rules.
pub struct OnGraph {
    pub graph: Value,
    pub reading: Arc<Reading>,
    key: Guess,
}

impl Shapes {
    pub fn forget(&self) -> bool {
        !self.tables.take().is_empty()
    }

    /// Nothing unless the part's rules see only the shape of a graph.
    pub fn reading(&self, engine: &Engine, part: &Part) -> Option<OnGraph> {
        let settings = &part.variant.settings;
        let parameters = settings.parameters.iter().enumerate().map(|(at, value)| (Source::Parameter(at), value));
        let constants =
            settings.constants.iter().enumerate().filter_map(|(at, it)| Some((Source::Constant(at), it.get()?)));
        parameters.chain(constants).find_map(|(source, graph)| {
            let Value::Map(nodes) = graph else { return None };
            let could_be = |field: &Value| match field {
                Value::Set(set) if set.iter().all(|member| nodes.contains_key(&member)) => Sort::Nodes,
                _ if matches!(field, Value::None) || nodes.contains_key(field) => Sort::Node,
                _ => Sort::Plain,
            };
            let guess = (settings.game.id, source, part.state.fields.iter().map(could_be).collect());
            let mut readings = self.readings.borrow_mut();
            let reading = readings.entry(guess).or_insert_with_key(|guess| proved(engine, part, guess)).clone()?;
            Some(OnGraph { graph: graph.clone(), key: (settings.game.id, source, reading.fields.clone()), reading })
        })
    }

    pub fn with_table<T>(&self, on_graph: &OnGraph, work: impl FnOnce(&mut Table) -> T) -> T {
        let mut table = self.tables.borrow_mut().remove(&on_graph.key).unwrap_or_default();
        let result = work(&mut table);
        self.tables.borrow_mut().insert(on_graph.key.clone(), table);
        result
    }
}

fn proved(engine: &Engine, part: &Part, (_, source, sorts): &Guess) -> Option<Arc<Reading>> {
    let doubtful: Vec<_> = (0..sorts.len()).filter(|&at| sorts[at] != Sort::Plain).take(MOST_DOUBTFUL_FIELDS).collect();
    (1..1 << doubtful.len()).rev().find_map(|chosen: usize| {
        let mut fields = vec![Sort::Plain; sorts.len()];
        for (bit, &at) in doubtful.iter().enumerate() {
            fields[at] = if chosen >> bit & 1 == 1 { sorts[at].clone() } else { Sort::Plain };
        }
        let read =
            anonymity::parameters_read(&engine.world.program, engine.world.game(&part.variant), *source, &fields)?;
        Some(Arc::new(Reading { fields, parameters: read.into_iter().collect() }))
    })
}
