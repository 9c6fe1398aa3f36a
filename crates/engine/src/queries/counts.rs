//! The queries that count positions and plays.

use hissho_base::{Result, bail};
use hissho_language::interp::Host;
use hissho_language::value::{Position, Record, Value};
use hissho_rules::Trust;
use num_bigint::BigInt;

use crate::cache::questions::{Census, EstimateSize, Layers, Reachable};
use crate::planner::unknown;
use crate::{Engine, cache};

/// `symmetric = true` asks for the classes that the declared symmetries make, assumed or not.
fn counting<T>(engine: &Engine, is_symmetric: bool, count: impl FnOnce() -> T) -> T {
    if is_symmetric { engine.trusting(Trust::Everything, count) } else { count() }
}

pub fn reachable(engine: &Engine, position: &Position, is_symmetric: bool) -> Result<Value> {
    counting(engine, is_symmetric, || cache::ask(engine, position, &Reachable { is_symmetric })).map(Value::from)
}

pub fn layers(engine: &Engine, position: &Position, depth: usize, is_symmetric: bool) -> Result<Value> {
    counting(engine, is_symmetric, || {
        #[cfg(feature = "databases")]
        if let Some(cluster) = engine.console.cluster() {
            return super::tabulate::layers_on(engine, cluster, position, depth, is_symmetric);
        }
        cache::ask(engine, position, &Layers { depth, is_symmetric }).map(Value::list)
    })
}

pub fn estimate_size(engine: &Engine, position: &Position, samples: usize, depth: usize) -> Result<Value> {
    if samples == 0 {
        bail!("`samples` must be at least 1");
    }
    let size = cache::ask(engine, position, &EstimateSize { samples, depth, seed: engine.draw() })?;
    let fields = [("nodes", size.nodes), ("leaves", size.leaves), ("error", size.error)];
    Ok(Record { kind: "estimate", fields: fields.map(|(name, it)| (name, Value::Float(it))).into(), view: None }.into())
}

pub fn census(engine: &Engine, position: &Position) -> Result<Value> {
    let (census, unknown) = match engine.has_unknown(position) {
        false => (cache::ask(engine, position, &Census {})?, None),
        true => {
            let [mut against, favoured] = unknown::both_ways(engine, position, &Census {})?;
            let unknown = &against.leaves[0] - &favoured.leaves[0];
            against.leaves[0] -= &unknown;
            (against, Some(unknown))
        }
    };
    let [losses, draws, wins] = census.leaves;
    let leaves = &wins + &losses + &draws + unknown.clone().unwrap_or_default();
    let counts = [("nodes", census.nodes), ("leaves", leaves), ("wins", wins), ("losses", losses), ("draws", draws)];
    let fields = counts
        .into_iter()
        .chain(unknown.map(|count| ("unknown", count)))
        .map(|(name, count)| (name, BigInt::from(count).into()))
        .collect();
    Ok(Record { kind: "census", fields, view: None }.into())
}
