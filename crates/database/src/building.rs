//! One worker's whole job: to agree with the others on where to go on from, and then to see its shard through.

use std::path::Path;

use hissho_base::{Diagnostic, Result, bail, mistake};

use super::batch::Batch;
use super::blocks::Reader;
use super::directory::file_of;
use super::key::Key;
use super::manifest::{Manifest, OPEN, Plan, Totals};
use super::progress::Progress;
use super::scale::Scale;
use super::shard::Shard;
use super::{Directory, Moves, Outgrown};
use crate::cluster::Team;

/// What all workers of a process are to do.
pub struct Job<'a> {
    pub plan: &'a Plan,
    /// Where it is kept. Without one, the layers are only counted, in the system's folder for temporary files.
    pub directory: Option<&'a Directory>,
    /// The root's key, and its value if a terminal rule ends it.
    pub root: (Vec<u8>, Option<i64>),
    pub is_scoring: bool,
    /// Whether some keys come from files that were there before, or from other processes.
    pub has_foreign_keys: bool,
    /// The last layer to find.
    pub depth: usize,
    /// The memory for each worker.
    pub bytes: usize,
}

/// What a worker goes by. It is apart from the shard, which its readers borrow.
pub struct Worker<'a, 'b, K> {
    pub(super) team: &'a mut Team<'b>,
    pub(super) moves: &'a mut dyn Moves<K>,
    pub(super) scale: Scale,
    /// For its files, those without a name too.
    pub(super) folder: &'a Path,
    /// The least that any worker has, so that all make the same choices.
    pub(super) bytes: usize,
    /// What a key holds outside itself.
    key_bytes: usize,
    pub(super) progress: Progress,
}

impl<K: Key> Worker<'_, '_, K> {
    /// Gives the size of each layer.
    pub fn run(job: &Job, team: &mut Team, moves: &mut dyn Moves<K>) -> Result<Result<Vec<u64>, Outgrown>> {
        let folder = &job.directory.map_or_else(std::env::temp_dir, |directory| directory.path.clone());
        let mut shard = match job.directory {
            Some(directory) => resume(job.plan, directory, team)?,
            None => Shard::scratch(folder, Manifest::new(job.plan.clone(), team.index))?,
        };
        let Some(root) = K::from_bytes(&job.root.0) else { bail!("the position does not fit its database") };
        let bytes = team.min(job.bytes as u64)? as usize;
        let progress = Progress::new(team.is_spokesman);
        let mut worker =
            Worker { team, moves, folder, scale: Scale { is_scoring: job.is_scoring }, bytes, key_bytes: 0, progress };
        if let Some(outgrown) = worker.explore(&mut shard, (&root, job.root.1), job.depth)? {
            return Ok(Err(outgrown));
        }
        if job.directory.is_some() {
            worker.solve(&mut shard)?;
            worker.sum_up(&mut shard, &root, job.root.1)?;
        }
        Ok(Ok(shard.layers().iter().map(|layer| layer.positions).filter(|&size| size > 0).collect()))
    }

    /// Guesses how long the keys in and near a layer are.
    pub(super) fn weigh_keys(&mut self, shard: &Shard, layer: usize) -> Result<()> {
        if std::mem::needs_drop::<K>() {
            let outlines = shard.layers()[layer].tables.iter().flatten().map(|table| &table.outline);
            let longest = outlines.map(|it| it.first.0.len().max(it.last.0.len())).max().unwrap_or(0);
            self.key_bytes = self.key_bytes.max(self.team.max(longest as u64 * 3 / 2 + 32)? as usize);
        }
        Ok(())
    }

    /// What a key takes in memory, with so many bytes beside it.
    pub(super) fn entry_bytes(&self, beside: usize) -> usize {
        (size_of::<K>() + beside).next_multiple_of(align_of::<K>()) + self.key_bytes
    }

    /// How many moves to make between two exchanges. They and their letters take a small share of the memory.
    pub(super) fn round_size(&self) -> usize {
        const USUAL: usize = 1 << 15;
        (self.bytes / 8 / (80 + 6 * self.entry_bytes(0))).clamp(1, USUAL.max(self.team.size << 11))
    }

    /// Makes the batch of the next round, and says whether it has any edge.
    pub(super) fn try_round(
        &mut self,
        parents: &mut Reader<K>,
        batch: &mut Batch<K>,
    ) -> Result<Result<bool, Outgrown>> {
        /// Few enough to stay in the nearest cache.
        const EDGES_AT_ONCE: usize = 512;
        let most = self.round_size();
        let mut edges = Vec::new();
        let mut count = 0;
        batch.clear();
        while batch.len() < most
            && let block @ [_, ..] = parents.peek()?
        {
            let taken = match self.moves.expand(block, EDGES_AT_ONCE.min(most), &mut edges)? {
                Ok(taken) => parents.take(taken)?,
                Err(outgrown) => return Ok(Err(outgrown)),
            };
            batch.add(taken, &mut edges);
            count += taken.len();
        }
        batch.deal();
        self.progress.advance(count);
        Ok(Ok(count > 0))
    }

    fn sum_up(&mut self, shard: &mut Shard, root: &K, ending: Option<i64>) -> Result<()> {
        let own = |result: usize| {
            let ended = shard.layers().iter().map(|layer| layer.count(OPEN + 1 + result));
            ended.chain(shard.manifest.solved.iter().map(|tally| tally[result])).sum()
        };
        let [losses, draws, wins, value] =
            self.team.sum([own(0), own(1), own(2), shard.find(root)?.unwrap_or(0) as u64])?;
        shard.manifest.totals = Some(Totals { losses, draws, wins, root: ending.unwrap_or(value as i64) });
        shard.save()
    }
}

/// Goes back to what every shard had saved.
fn resume(plan: &Plan, directory: &Directory, team: &mut Team) -> Result<Shard> {
    let stored = directory.manifests.get(&team.index);
    let current = stored.filter(|it| it.plan.outgrown == plan.outgrown && it.plan.layout == plan.layout);
    let mut manifest = current.cloned().unwrap_or_else(|| Manifest::new(plan.clone(), team.index));
    let has_begun = team.max(manifest.layers.len() as u64)? > 0;
    if stored.is_none() && has_begun {
        return Err(missing(&directory.path, team.index));
    }
    // Nobody gets past these unless every shard is there.
    manifest.layers.truncate(team.min(manifest.layers.len() as u64)? as usize);
    let solved = team.min(manifest.solved.len() as u64)? as usize;
    manifest.solved.truncate(solved);
    manifest.totals.take_if(|_| solved < manifest.layers.len() || solved == 0);
    Shard::resume(&directory.path, manifest, || team.max(0).map(drop))
}

fn missing(folder: &Path, shard: usize) -> Diagnostic {
    mistake!("`{}` is missing", file_of(folder, shard, "manifest").display()).hint(
        "a cluster goes on with each process in its own directory; for one machine, copy all their files into one",
    )
}
