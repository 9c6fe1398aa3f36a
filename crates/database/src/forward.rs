//! Finds the next layer: the children of the last one, less those that earlier layers hold.

use hissho_base::Result;
use hissho_base::text::grouped;
use hissho_rules::GOES_ON;

use super::batch::Batch;
use super::blocks::{BlockFile, Column, Reader, Writer};
use super::key::{Key, part_of};
use super::manifest::{Layer, OPEN, Outline, TABLES, Table, table_for};
use super::shard::Shard;
use super::sorter::Sorter;
use super::{Outgrown, Worker};

/// What a worker tells the others in each round. The greatest prevails.
const DONE: u64 = 0;
const OUTGROWN: u64 = 1;
const BUSY: u64 = 2;

/// Of sixteen parts of a worker's memory, those for each table.
const SHARES: [usize; TABLES] = [8, 2, 1, 1];

impl<K: Key> Worker<'_, '_, K> {
    /// Finds the layers up to this depth, unless the keys are outgrown first.
    pub(super) fn explore(
        &mut self,
        shard: &mut Shard,
        root: (&K, Option<i64>),
        depth: usize,
    ) -> Result<Option<Outgrown>> {
        let mut sorters = [(); TABLES].map(|()| Sorter::new(self.folder));
        if shard.layers().is_empty() {
            let own = (part_of(root.0.hash(), self.team.size) == self.team.index).then(|| root.0.clone());
            sorters[table_for(root.1.unwrap_or(GOES_ON))].add(own.as_slice())?;
            self.store(shard, &mut sorters, 0)?;
        }
        let mut found: u64 = shard.layers().iter().rev().skip(1).map(|layer| layer.positions).sum();
        while let next = shard.layers().len()
            && let Some(last) = shard.layers().last().filter(|it| it.positions > 0 && next <= depth)
        {
            found += last.positions;
            self.progress.begin(format!("{} found, layer {next}", grouped(found)), last.count(OPEN));
            self.weigh_keys(shard, next - 1)?;
            sorters
                .iter_mut()
                .zip(SHARES)
                .for_each(|(it, share)| it.room = self.bytes / 16 * share / self.entry_bytes(0));
            if let Some(outgrown) = self.find_layer(shard, &mut sorters)? {
                return Ok(Some(outgrown));
            }
            shard.save_if_due()?;
        }
        Ok(None)
    }

    fn find_layer(&mut self, shard: &mut Shard, sorters: &mut [Sorter<K>]) -> Result<Option<Outgrown>> {
        let last = shard.layers().len() - 1;
        let own = self.team.index;
        let mut parents = Reader::new(&shard.keys, shard.table(last, OPEN));
        let mut batch = Batch::new(self.team.size, None);
        let mut mail = self.team.blank_mail();
        let mut keys = Vec::new();
        let mut moves = 0;
        // Each worker goes on to its own first misfit, so that the one that is chosen does not depend on the rounds.
        let mut status = BUSY;
        let mut misfit = Vec::new();
        let mut posted = None;
        loop {
            if status == BUSY {
                (status, misfit) = match self.try_round(&mut parents, &mut batch)? {
                    Ok(has_any) => (if has_any { BUSY } else { DONE }, misfit),
                    Err(Outgrown(state)) => (OUTGROWN, state),
                };
            }
            // The letters of the round before have had time to come.
            match posted.map_or(Ok(BUSY), |flag| self.team.collect(&mut mail, flag))? {
                BUSY => mail.iter_mut().try_for_each(|letter| unpack(letter, &mut keys, sorters))?,
                DONE => return self.store(shard, sorters, moves).map(|()| None),
                _ => {
                    let mut words = Vec::new();
                    misfit.put(&mut words);
                    return Ok(self.team.gather(&words)?.iter().map(|it| Vec::take(&mut &it[..])).max().map(Outgrown));
                }
            }
            if status == BUSY {
                moves += batch.len() as u64;
                mail.iter_mut()
                    .enumerate()
                    .filter(|it| it.0 != own)
                    .for_each(|(worker, letter)| pack(&batch, worker, letter));
                sorters
                    .iter_mut()
                    .enumerate()
                    .try_for_each(|(table, sorter)| sorter.add(batch.children(table, own)))?;
            }
            self.team.post(&mut mail, *posted.insert(status));
        }
    }

    fn store(&mut self, shard: &mut Shard, sorters: &mut [Sorter<K>], moves: u64) -> Result<()> {
        let mut layer = Layer::default();
        let mut columns = <[Column; TABLES]>::default();
        let mut earliest = [0; TABLES];
        for (table, sorter) in sorters.iter_mut().enumerate() {
            (layer.tables[table], columns[table], earliest[table]) = write_new(shard, table, sorter)?;
        }
        let positions = (0..TABLES).map(|table| layer.count(table)).sum();
        [layer.positions, layer.open, layer.moves] = self.team.sum([positions, layer.count(OPEN), moves])?;
        layer.earliest = self.team.min(earliest[OPEN] as u64)? as usize;
        shard.add_layer(layer, columns);
        Ok(())
    }
}

/// A letter has the keys of each table, and then where each of those ends.
fn pack<K: Key>(batch: &Batch<K>, worker: usize, letter: &mut Vec<u64>) {
    let ends: [u64; TABLES] = std::array::from_fn(|table| {
        K::put_all(batch.children(table, worker), letter);
        letter.len() as u64
    });
    letter.extend(ends);
}

fn unpack<K: Key>(letter: &mut Vec<u64>, keys: &mut Vec<K>, sorters: &mut [Sorter<K>]) -> Result<()> {
    let mut start = 0;
    for (sorter, &end) in sorters.iter_mut().zip(&letter[letter.len().saturating_sub(TABLES)..]) {
        K::take_all(&letter[std::mem::replace(&mut start, end as usize)..end as usize], keys);
        sorter.add(keys)?;
    }
    letter.clear();
    Ok(())
}

/// Writes the keys that no earlier layer has in the same table. Also gives the first layer that had any of the others.
fn write_new<K: Key>(shard: &Shard, table: usize, sorter: &mut Sorter<K>) -> Result<(Option<Table>, Column, usize)> {
    let mut older: Vec<_> = shard.suspects(table, &sorter.outline).map(|at| (at, shard.table(at, table))).collect();
    let mut writer = Writer::new(&shard.keys);
    let mut earliest = shard.layers().len();
    let mut count = 0;
    let mut outline = if older.is_empty() { sorter.outline.clone() } else { Outline::default() };
    sorter.drain(&mut |keys| {
        let mut fresh = std::borrow::Cow::Borrowed(keys);
        for (at, column) in &mut older {
            if remove_held(fresh.to_mut(), &shard.keys, column)? {
                earliest = earliest.min(*at);
            }
        }
        if !older.is_empty() {
            outline.include(&fresh);
        }
        count += fresh.len() as u64;
        writer.extend(&fresh)
    })?;
    Ok(((count > 0).then_some(Table { count, outline }), writer.finish()?, earliest))
}

/// Drops the keys that a column holds, and says whether there were any. Both are sorted, and the column loses the
/// blocks that later keys cannot be in.
pub(super) fn remove_held<K: Key>(keys: &mut Vec<K>, file: &BlockFile, column: &mut &[u64]) -> Result<bool> {
    let mut block = Vec::<K>::new();
    let mut kept = 0;
    let mut next = 0;
    while next < keys.len() {
        *column = &column[file.seek(column, &keys[next].to_bytes())?..];
        let Some(&offset) = column.first() else { break };
        file.read(offset, &mut block)?;
        let mut held = block.partition_point(|it| *it < keys[next]);
        while next < keys.len() && held < block.len() {
            let is_behind = block[held] < keys[next];
            let is_ahead = block[held] > keys[next];
            if is_ahead {
                keys.swap(kept, next);
            }
            (kept, next, held) =
                (kept + usize::from(is_ahead), next + usize::from(!is_behind), held + usize::from(!is_ahead));
        }
        *column = &column[usize::from(held == block.len())..];
    }
    keys.drain(kept..next);
    Ok(kept < next)
}
