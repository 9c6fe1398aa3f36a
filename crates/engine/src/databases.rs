//! `tabulate`, `layers` on a cluster, and the answers that databases give afterwards.

use std::path::Path;

use hissho_base::{Diagnostic, Result, Severity, bail, memory, mistake, plural};
use hissho_database::cluster::Cluster;
use hissho_database::{Database, Directory, Job, Outgrown, Plan};
use hissho_language::interp::World;
use hissho_language::value::{Position, Record, Value};
use hissho_rules::{Halt, Trust, scoring_cycle};
use hissho_stored::{Hex, fingerprint, put_position};
use serde::{Deserialize, Serialize};

use super::questions::{Census, Perft};
use super::stored_keys::StoredKeys;
use super::stored_moves::{Built, outgrown};
use super::values::brief;
use super::{Backend, Engine, Mute, Options};

/// What a worker needs whatever its share of the positions: its code, its stack, and a few blocks.
const WORKER_BYTES: usize = 5 << 20;
/// In one process. Each two of them have a channel.
const MOST_WORKERS: usize = 512;

pub struct Tabulated {
    keys: StoredKeys,
    database: Database,
}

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

impl Engine<'_> {
    pub(super) fn tabulate(&self, root: &Position, path: &Path) -> Result<Value> {
        if let Some(span) = self.features(root).unknown {
            bail!(span, "a game that cuts play off with `unknown` cannot be tabulated";
                hint: "a database has only wins, losses and draws; give these endings one of them");
        } else if path.as_os_str().is_empty() {
            bail!("the directory needs a name");
        }
        let (alone, (rules, start)) = (Cluster::default(), self.identity(root)?);
        let cluster = self.console.cluster().unwrap_or(&alone);
        let database = cluster.together(|| {
            let read = || Directory::read(path, &rules, &start);
            match read()? {
                directory if cluster.processes() == 1 && directory.is_whole() => Database::open(directory),
                _ => {
                    let directory = Directory::lock(path, &rules, &start)?;
                    self.build(cluster, root, Task::Tabulate, Some(&directory))?;
                    Database::open(read()?)
                }
            }
        })?;
        let (totals, keys) = (database.totals, StoredKeys::new(root, &database.plan)?);
        // A puzzle that can only go round in circles is lost.
        let (losses, draws) = match self.features(root).is_puzzle {
            true => (totals.losses.saturating_add(totals.draws), 0),
            false => (totals.losses, totals.draws),
        };
        let mut databases = self.databases.borrow_mut();
        databases.retain(|known| known.keys.root != *root);
        databases.push(Tabulated { keys, database }.into());
        let positions = totals.wins.saturating_add(losses).saturating_add(draws);
        let fields = [("positions", positions), ("wins", totals.wins), ("losses", losses), ("draws", draws)];
        Ok(Record { kind: "database", fields: fields.map(|(name, count)| (name, count.into())).into(), view: None }
            .into())
    }

    pub(super) fn layers_on(
        &self,
        cluster: &Cluster,
        root: &Position,
        depth: usize,
        is_symmetric: bool,
    ) -> Result<Value> {
        cluster.together(|| self.build(cluster, root, Task::Layers { depth, is_symmetric }, None).map(Value::list))
    }

    /// The value and the remoteness of a position, if a database has it.
    pub(super) fn tabulated(&self, position: &Position) -> Result<Option<(i64, Option<u64>)>> {
        let databases = self.databases.borrow().clone();
        for Tabulated { keys, database } in databases.iter().map(|it| &**it) {
            let is_root = keys.root == *position && keys.key(position)?.is_some();
            let Some(stored) = (if is_root { Some(database.totals.root) } else { keys.find(database, position)? })
            else {
                continue;
            };
            let game = self.features(position);
            return Ok(Some(match stored {
                _ if game.scores.is_some() => (stored, None),
                ..=0 if game.is_puzzle => (-1, None),
                _ => (stored.signum(), stored.unsigned_abs().checked_sub(1)),
            }));
        }
        Ok(None)
    }

    /// The fingerprint of the rules, and the position's own bytes.
    fn identity(&self, root: &Position) -> Result<(Hex, Hex)> {
        let mut bytes = Vec::new();
        put_position(&mut bytes, root, root)?;
        Ok((fingerprint(self, root)?, Hex(bytes)))
    }

    /// Gives the size of each layer.
    fn build(&self, cluster: &Cluster, root: &Position, task: Task, directory: Option<&Directory>) -> Result<Vec<u64>> {
        if memory::held() > memory::available() as u64 / 4 {
            self.forget();
        }
        let threads = self.options.threads.min(memory::available() / (4 * WORKER_BYTES)).clamp(1, MOST_WORKERS);
        let stored = directory.and_then(|directory| directory.plan().cloned());
        let (is_binding, (fingerprint, start)) = (stored.is_some(), self.identity(root)?);
        let plan = stored.unwrap_or_else(|| {
            let (shards, layout) = (threads * cluster.processes(), self.stored_layout(root, &[]));
            Plan { position: brief(root), fingerprint, root: start, shards, layout, outgrown: Vec::new() }
        });
        let mut plan = agree(cluster, Offer { release: env!("CARGO_PKG_VERSION").to_owned(), task, plan, is_binding })?;
        let threads = plan.shards / cluster.processes();
        directory.iter().try_for_each(|it| it.admit(cluster.own() * threads..(cluster.own() + 1) * threads))?;
        loop {
            let state = match self.run_workers(cluster, root, task, &plan, directory) {
                Ok(Ok(sizes)) => return Ok(sizes),
                Ok(Err(Outgrown(state))) => state,
                Err(error) if error == scoring_cycle() => {
                    return Err(self.at_once(|| self.ask(root, &Census {})).err().unwrap_or(error));
                }
                Err(error) if error.severity > Severity::Mistake => return Err(error),
                Err(error) => return Err(self.explained(root, Halt::Error(error))),
            };
            plan.outgrown.push(Hex(state));
            plan.layout = self.stored_layout(root, &plan.outgrown);
        }
    }

    fn run_workers(
        &self,
        cluster: &Cluster,
        root: &Position,
        task: Task,
        plan: &Plan,
        directory: Option<&Directory>,
    ) -> Result<Built> {
        let mut backend = self.options.backend;
        if let Some(part) = root.as_single().filter(|_| backend != Backend::Interpreter && !self.falls_apart(root)) {
            // Only this engine can say that the rules do not compile.
            self.ask(root, &Perft { depth: 1 })?;
            // The compiler takes only a layout of its own making, never one that a file or a peer could have forged.
            let obstacle = match &plan.layout {
                None => Some("the state has no fixed size to store it in"),
                layout if *layout != self.stored_layout(root, &plan.outgrown) => {
                    Some("this database was begun with keys of another layout")
                }
                Some(_) => None,
            };
            if let Some(obstacle) = obstacle {
                self.excuse(part, mistake!("{obstacle}").at(self.world.game(&part.variant).span))?;
                backend = Backend::Interpreter;
            }
        }
        let (depth, is_symmetric) = match task {
            Task::Tabulate => (usize::MAX, false),
            Task::Layers { depth, is_symmetric } => (depth, is_symmetric),
        };
        let threads = plan.shards / cluster.processes();
        memory::ensure(threads, WORKER_BYTES)?;
        if threads > self.options.threads.max(1) {
            let note = format!("this database was begun with {}, and goes on with as many", plural(threads, "thread"));
            self.console.note(&Diagnostic::new(Severity::Note, note));
        }
        let keys = StoredKeys::new(root, plan)?;
        let first = if is_symmetric { &keys.representative(self, root)? } else { root };
        let Some(first) = keys.key(first)? else { return outgrown(&first.parts[0].state) };
        let job = Job {
            plan,
            directory,
            root: (first, self.terminal_value(root)?),
            is_scoring: self.features(root).scores.is_some(),
            has_foreign_keys: cluster.processes() > 1 || directory.is_some_and(|it| it.plan().is_some()),
            depth,
            bytes: (memory::available() / threads)
                .saturating_sub(WORKER_BYTES)
                .max(WORKER_BYTES / 4)
                .min(self.options.tuning.worker_bytes),
        };
        let (heritage, options) = (self.world.heritage(), Options { threads: 1, backend, ..self.options });
        let mut built = cluster.work(threads, &|team| {
            let console = Mute::default();
            let engine = Engine::in_world(World::with(&heritage), &console, options);
            root.parts.iter().for_each(|part| engine.world.adopt(&part.variant.settings));
            // Only `symmetric = true` looks at symmetries here.
            engine.trusting(Trust::Everything, || engine.build_shard(root, &job, is_symmetric, team))
        })?;
        Ok(built.swap_remove(0))
    }
}

/// The plan that all follow: the latest that has files, or else the one with the fewest threads.
fn agree(cluster: &Cluster, own: Offer) -> Result<Plan> {
    let mut offers = Vec::new();
    for (process, said) in cluster.gather(serde_json::to_vec(&own).unwrap_or_default())?.iter().enumerate() {
        let (name, hint) = (cluster.name(process), "every process must run the same script with the same release");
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
