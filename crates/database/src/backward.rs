//! Solves the layers, from the last to the first.
//!
//! Where every move leads to the next layer, one pass solves a layer. Where moves lead back or stay in their layer, the
//! layers that they tie together are one *group*. A group whose graph fits in memory is solved by `retrograde`, and
//! any other by pass after pass until nothing changes.

use std::ops::Range;

use hissho_base::Result;

use super::Worker;
use super::blocks::{Access, BlockFile, Column, Reader, Writer};
use super::directory::{file_of, put_in_place};
use super::key::Key;
use super::lookup::Source;
use super::manifest::OPEN;
use super::pass::Children;
use super::shard::Shard;

impl<K: Key> Worker<'_, '_, K> {
    pub(super) fn solve(&mut self, shard: &mut Shard) -> Result<()> {
        self.begin_solving(shard);
        while let end @ 1.. = shard.unsolved() {
            let earliest = |layer: usize| shard.layers().get(layer + 1).map_or(end, |next| next.earliest);
            let mut first = end - 1;
            let mut checked = end;
            while checked > first {
                checked -= 1;
                first = first.min(earliest(checked));
            }
            (first..end).try_for_each(|layer| self.weigh_keys(shard, layer))?;
            if end == shard.layers().len() {
                shard.add_values(|_, _| Ok(()))?;
            } else if earliest(end - 1) >= end {
                self.solve_layer(shard, end - 1)?;
            } else if self.graph_fits(shard, first..end) {
                self.solve_in_memory(shard, first..end)?;
            } else {
                self.solve_by_passes(shard, first..end)?;
                self.begin_solving(shard);
            }
            shard.save_if_due()?;
        }
        shard.save()?;
        for kind in ["draft", "draft.new"] {
            _ = std::fs::remove_file(file_of(self.folder, self.team.index, kind));
        }
        Ok(())
    }

    fn begin_solving(&mut self, shard: &Shard) {
        self.progress.begin("solving".to_owned(), shard.open_in(0..shard.unsolved()).0);
    }

    fn solve_layer(&mut self, shard: &mut Shard, layer: usize) -> Result<()> {
        shard.add_values(|shard, write| {
            let (own, all) = shard.open_in(layer + 1..layer + 2);
            self.pass(
                (&shard.keys, shard.table(layer, OPEN)),
                Children { sources: &[shard.solved(layer + 1)], own, all },
                write,
            )
        })
    }

    /// The *draft* has the group's values so far. It never has a wrong result, only too few or too remote. So each shard
    /// may go on from whichever draft it saved last, and from none if that is damaged.
    fn solve_by_passes(&mut self, shard: &mut Shard, group: Range<usize>) -> Result<()> {
        let [path, new] = ["draft", "draft.new"].map(|kind| file_of(self.folder, self.team.index, kind));
        let seed = shard.manifest.seed(&format!("draft {}", group.start));
        let keys = shard.open_column(group.clone());
        let count = shard.open_in(group.clone()).0;
        let saved =
            BlockFile::open(path.clone(), &seed, Access::Read).and_then(|file| Ok((file.scan(&mut 0, count)?, file)));
        let (mut values, mut file) = saved.or_else(|_| {
            let file = BlockFile::scratch(self.folder)?;
            let mut writer = Writer::new(&file);
            (0..count).try_for_each(|_| writer.push(self.scale.blank()))?;
            Result::Ok((writer.finish()?, file))
        })?;
        for passes in 0.. {
            let next = BlockFile::open(new.clone(), &seed, Access::Create)?;
            next.cut(0)?;
            let draft = Source { keys: (&shard.keys, &keys), values: (&file, &values) };
            let (column, has_changed) = self.improve(shard, group.clone(), draft, passes, Writer::new(&next))?;
            next.sync().and_then(|()| put_in_place(&new, &path))?;
            values = column;
            file = next;
            if self.team.max(has_changed.into())? == 0 {
                break;
            }
        }
        let mut values = Reader::new(&file, &values);
        group.rev().try_for_each(|layer| {
            shard.add_values(|shard, write| {
                (0..shard.layers()[layer].count(OPEN)).try_for_each(|_| write(std::slice::from_ref(values.next()?)))
            })
        })
    }

    /// One pass over the positions whose values can still change. Says whether any did.
    fn improve(
        &mut self,
        shard: &Shard,
        group: Range<usize>,
        draft: Source,
        passes: u64,
        mut next: Writer<i64>,
    ) -> Result<(Column, bool)> {
        let scale = self.scale;
        let scratch = BlockFile::scratch(self.folder)?;
        let mut count = 0;
        let mut parents = Writer::new(&scratch);
        draft.for_each(|keys: &[K], values| {
            let open = keys.iter().zip(values).filter(|(_, value)| !scale.is_final(**value, passes));
            for (key, _) in open {
                count += 1;
                parents.push(key.clone())?;
            }
            Ok(())
        })?;
        self.progress.begin(format!("solving, pass {} over a cycle", passes + 1), count);
        let (own, all) = shard.open_in(group.start..group.end + 1);
        let children = Children { sources: &[draft, shard.solved(group.end)], own, all };
        let mut earlier = Reader::<i64>::new(draft.values.0, draft.values.1);
        let mut has_changed = false;
        self.pass((&scratch, &parents.finish()?), children, &mut |found| {
            found.iter().try_for_each(|&value| {
                let mut old = *earlier.next()?;
                while scale.is_final(old, passes) {
                    next.push(old)?;
                    old = *earlier.next()?;
                }
                has_changed |= old != value;
                next.push(value)
            })
        })?;
        while let rest @ [_, ..] = earlier.take(usize::MAX)? {
            next.extend(rest)?;
        }
        Ok((next.finish()?, has_changed))
    }
}
