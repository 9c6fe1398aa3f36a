//! Answers from a finished database, or from the shards of it that this process has.

use std::collections::BTreeMap;

use hissho_base::{Result, bail};

use super::Directory;
use super::key::{Key, part_of};
use super::manifest::{Plan, Totals};
use super::shard::Shard;

pub struct Database {
    pub plan: Plan,
    pub totals: Totals,
    shards: BTreeMap<usize, Shard>,
}

impl Database {
    /// Reads all of it once, so that nothing damaged ever answers.
    pub fn open(directory: Directory) -> Result<Database> {
        let first = directory.manifests.values().next().and_then(|it| Some((it.plan.clone(), it.totals?)));
        let is_alike = |plan: &Plan| {
            directory
                .manifests
                .values()
                .all(|it| it.totals.is_some() && (&it.plan.layout, &it.plan.outgrown) == (&plan.layout, &plan.outgrown))
        };
        let Some((plan, totals)) = first.filter(|(plan, _)| is_alike(plan)) else {
            bail!("the files in `{}` are not of one finished database", directory.path.display());
        };
        let open = |(index, manifest)| Ok((index, Shard::open_finished(&directory.path, manifest)?));
        Ok(Database { plan, totals, shards: directory.manifests.into_iter().map(open).collect::<Result<_>>()? })
    }

    /// The stored value of a position that no terminal rule ends.
    pub fn find<K: Key>(&self, key: &K) -> Result<Option<i64>> {
        self.shards.get(&part_of(key.hash(), self.plan.shards)).map_or(Ok(None), |shard| shard.find(key))
    }
}
