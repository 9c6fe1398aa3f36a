//! `tabulate`, and `layers` on a cluster.

use std::path::Path;
use std::sync::Arc;

use hissho_base::{Cause, Diagnostic, Result, Severity, bail, memory, mistake, plural};
use hissho_database::cluster::Cluster;
use hissho_database::{Database, Directory, Job, Outgrown, Plan};
use hissho_language::interp::World;
use hissho_language::value::{Position, Record, Value};
use hissho_rules::{Halt, Trust};
use hissho_stored::{Hex, fingerprint, put_position};
use serde::{Deserialize, Serialize};

use super::stored_moves::{Built, outgrown};
use crate::cache::questions::{Census, Perft};
use crate::cache::stored_keys;
use crate::cache::stored_keys::StoredKeys;
use crate::console::Mute;
use crate::positions::brief;
use crate::queries::stored_moves;
use crate::{Backend, Engine, Options, cache};

/// What a worker needs whatever its share of the positions: its code, its stack, and a few blocks.
const WORKER_BYTES: usize = 5 << 20;
/// In one process. Each two of them have a channel.
const MOST_WORKERS: usize = 512;

/// What the workers are to do.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
enum Task {
    Tabulate,
    Layers { depth: usize, is_symmetric: bool },
}

/// What each process tells the others before they start.
#[derive(Serialize, Deserialize)]
struct Offer {
    release: String,
    task: Task,
    plan: Plan,
    /// Whether there are files that were made by this plan.
    is_binding: bool,
}

pub fn tabulate(engine: &Engine, root: &Position, path: &Path) -> Result<Value> {
    if let Some(span) = engine.features(root).unknown {
        bail!(span, "a game that cuts play off with `unknown` cannot be tabulated";
                hint: "a database has only wins, losses and draws; give these endings one of them");
    } else if path.as_os_str().is_empty() {
        bail!("the directory needs a name");
    }
    let alone = Cluster::default();
    let (rules, start) = identity(engine, root)?;
    let cluster = engine.console.cluster().unwrap_or(&alone);
    let database = cluster.together(|| {
        let read = || Directory::read(path, &rules, &start);
        match read()? {
            directory if cluster.processes() == 1 && directory.is_whole() => Database::open(directory),
            _ => {
                let directory = Directory::lock(path, &rules, &start)?;
                build(engine, cluster, root, Task::Tabulate, Some(&directory))?;
                Database::open(read()?)
            }
        }
    })?;
    let totals = database.totals;
    let keys = StoredKeys::new(root, &database.plan)?;
    // A puzzle that can only go round in circles is lost.
    let (losses, draws) = match engine.features(root).is_puzzle {
        true => (totals.losses.saturating_add(totals.draws), 0),
        false => (totals.losses, totals.draws),
    };
    cache::keep_database(engine, keys, database);
    let positions = totals.wins.saturating_add(losses).saturating_add(draws);
    let fields = [("positions", positions), ("wins", totals.wins), ("losses", losses), ("draws", draws)];
    Ok(Record { kind: "database", fields: fields.map(|(name, count)| (name, count.into())).into(), view: None }.into())
}

pub fn layers_on(
    engine: &Engine,
    cluster: &Cluster,
    root: &Position,
    depth: usize,
    is_symmetric: bool,
) -> Result<Value> {
    cluster.together(|| build(engine, cluster, root, Task::Layers { depth, is_symmetric }, None).map(Value::list))
}

/// The fingerprint of the rules, and the position's own bytes.
fn identity(engine: &Engine, root: &Position) -> Result<(Hex, Hex)> {
    let mut bytes = Vec::new();
    put_position(&mut bytes, root, root)?;
    Ok((fingerprint(engine, root)?, Hex(bytes)))
}

/// Gives the size of each layer.
fn build(
    engine: &Engine,
    cluster: &Cluster,
    root: &Position,
    task: Task,
    directory: Option<&Directory>,
) -> Result<Vec<u64>> {
    if memory::held() > memory::available() as u64 / 4 {
        engine.cache.forget();
    }
    let threads = engine.options.threads.min(memory::available() / (4 * WORKER_BYTES)).clamp(1, MOST_WORKERS);
    let stored = directory.and_then(|directory| directory.plan().cloned());
    let is_binding = stored.is_some();
    let (fingerprint, start) = identity(engine, root)?;
    let plan = stored.unwrap_or_else(|| {
        let shards = threads * cluster.processes();
        let layout = stored_keys::stored_layout(engine, root, &[]);
        Plan { position: brief(root), fingerprint, root: start, shards, layout, outgrown: Vec::new() }
    });
    let mut plan = agree(cluster, Offer { release: env!("CARGO_PKG_VERSION").to_owned(), task, plan, is_binding })?;
    let threads = plan.shards / cluster.processes();
    directory.iter().try_for_each(|it| it.admit(cluster.own() * threads..(cluster.own() + 1) * threads))?;
    loop {
        let state = match run_workers(engine, cluster, root, task, &plan, directory) {
            Ok(Ok(sizes)) => return Ok(sizes),
            Ok(Err(Outgrown(state))) => state,
            Err(error) if error.cause == Cause::ScoringCycle => {
                let counted = engine.at_once(|| Ok(cache::ask_whole(engine, root, &Census {}).err()))?;
                return Err(match counted.flatten().map(|halt| *halt) {
                    Some(Halt::Cycle(cycle)) => crate::halts::with_cycle(error, &cycle),
                    _ => error,
                });
            }
            Err(error) if error.severity > Severity::Mistake => return Err(error),
            Err(error) => return Err(cache::explained(engine, root, Halt::Error(error))),
        };
        plan.outgrown.push(Hex(state));
        plan.layout = stored_keys::stored_layout(engine, root, &plan.outgrown);
    }
}

fn run_workers(
    engine: &Engine,
    cluster: &Cluster,
    root: &Position,
    task: Task,
    plan: &Plan,
    directory: Option<&Directory>,
) -> Result<Built> {
    let mut backend = engine.options.backend;
    if let Some(part) = root.as_single().filter(|_| backend != Backend::Interpreter && !engine.falls_apart(root)) {
        // Only this engine can say that the rules do not compile.
        cache::ask(engine, root, &Perft { depth: 1 })?;
        // The compiler takes only a layout of its own making, never one that a file or a peer could have forged.
        let obstacle = match &plan.layout {
            None => Some("the state has no fixed size to store it in"),
            layout if *layout != stored_keys::stored_layout(engine, root, &plan.outgrown) => {
                Some("this database was begun with keys of another layout")
            }
            Some(_) => None,
        };
        if let Some(obstacle) = obstacle {
            cache::excuse(engine, part, mistake!("{obstacle}").at(engine.world.game(&part.variant).span))?;
            backend = Backend::Interpreter;
        }
    }
    let (depth, is_symmetric) = match task {
        Task::Tabulate => (usize::MAX, false),
        Task::Layers { depth, is_symmetric } => (depth, is_symmetric),
    };
    let threads = plan.shards / cluster.processes();
    memory::ensure(threads, WORKER_BYTES)?;
    if threads > engine.options.threads.max(1) {
        let note = format!("this database was begun with {}, and goes on with as many", plural(threads, "thread"));
        engine.console.note(&Diagnostic::new(Severity::Note, note));
    }
    let keys = StoredKeys::new(root, plan)?;
    let first = if is_symmetric { &keys.representative(engine, root)? } else { root };
    let Some(first) = keys.key(first)? else { return outgrown(&first.parts[0].state) };
    let job = Job {
        plan,
        directory,
        root: (first, engine.terminal_value(root)?),
        is_scoring: engine.features(root).scores.is_some(),
        has_foreign_keys: cluster.processes() > 1 || directory.is_some_and(|it| it.plan().is_some()),
        depth,
        bytes: (memory::available() / threads)
            .saturating_sub(WORKER_BYTES)
            .max(WORKER_BYTES / 4)
            .min(engine.options.tuning.worker_bytes),
    };
    let heritage = engine.world.heritage();
    let options = Options { threads: 1, backend, ..engine.options };
    let mut built = cluster.work(threads, &|team| {
        let engine = Engine::in_world(World::with(&heritage), Arc::new(Mute::default()), options);
        root.parts.iter().for_each(|part| engine.world.adopt(&part.variant.settings));
        // Only `symmetric = true` looks at symmetries here.
        engine.trusting(Trust::Everything, || stored_moves::build_shard(&engine, root, &job, is_symmetric, team))
    })?;
    Ok(built.swap_remove(0))
}

/// The plan that all follow: the latest that has files, or else the one with the fewest threads.
fn agree(cluster: &Cluster, own: Offer) -> Result<Plan> {
    let mut offers = Vec::new();
    for (process, said) in cluster.gather(serde_json::to_vec(&own).unwrap_or_default())?.iter().enumerate() {
        let name = cluster.name(process);
        let hint = "every process must run the same script with the same release";
        let Some(offer) = serde_json::from_slice::<Offer>(said).ok().filter(|offer| offer.release == own.release)
        else {
            bail!("{name} runs another release of Hissho"; hint: "{hint}");
        };
        if offer.plan.fingerprint != own.plan.fingerprint {
            bail!("{name} has other rules"; hint: "{hint}");
        } else if offer.plan.root != own.plan.root || offer.task != own.task {
            bail!("{name} asks another question, about {}", offer.plan.position; hint: "{hint}");
        } else if offer.is_binding && own.is_binding && offer.plan.shards != own.plan.shards {
            bail!("{name} has the files of another run"; hint: "give each process the directory that it had before");
        }
        offers.push(offer);
    }
    let latest =
        offers.into_iter().max_by_key(|it| (it.is_binding, it.plan.outgrown.len(), std::cmp::Reverse(it.plan.shards)));
    let plan = latest.map_or(own.plan, |offer| offer.plan);
    if plan.shards % cluster.processes() != 0 || !(1..=MOST_WORKERS).contains(&(plan.shards / cluster.processes())) {
        bail!("the database has {}, which {} processes cannot share", plural(plan.shards, "shard"), cluster.processes();
            hint: "go on with the hosts that began it");
    }
    Ok(plan)
}
