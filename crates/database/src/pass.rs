//! One pass: each position gets the value of its best move, by what is known of its children.

use std::hint::select_unpredictable;

use hissho_base::Result;

use super::Worker;
use super::batch::Batch;
use super::blocks::{BlockFile, Reader};
use super::key::Key;
use super::lookup::{Source, inconsistent};
use super::manifest::OPEN;
use super::oracle::{Oracle, Slices, slice_of};
use super::scale::Scale;

/// The positions to look up.
pub struct Children<'a> {
    pub sources: &'a [Source<'a>],
    /// How many there are in this shard, and in all.
    pub own: u64,
    pub all: u64,
}

impl<K: Key> Worker<'_, '_, K> {
    /// `take` gets the values in the order of the parents.
    pub(super) fn pass(
        &mut self,
        (file, parents): (&BlockFile, &[u64]),
        children: Children,
        take: &mut dyn FnMut(&[i64]) -> Result<()>,
    ) -> Result<()> {
        let bytes = children.all.div_ceil(self.team.size as u64) as usize * self.entry_bytes(size_of::<i64>());
        let slices = bytes.div_ceil(self.bytes * 3 / 4 + 1);
        let mut batch = Batch::new(self.team.size, Some(self.scale));
        let mut answers = Vec::new();
        let mut values = Vec::new();
        let mut keys = Reader::new(file, parents);
        if slices <= 1 {
            let mut oracle = Oracle::new(self.team, children.sources, children.own as usize)?;
            // The next moves are made while the answers are on their way.
            let mut next = Batch::new(self.team.size, Some(self.scale));
            let mut has_any = self.expand_round(&mut keys, &mut batch)?;
            loop {
                let any_has_more = oracle.ask(self.team, |worker| batch.children(OPEN, worker), has_any)?;
                has_any = self.expand_round(&mut keys, &mut next)?;
                oracle.answers(self.team, &mut answers)?;
                if !any_has_more {
                    return Ok(());
                }
                take(best_values(self.scale, &batch, &mut answers, &mut values)?)?;
                std::mem::swap(&mut batch, &mut next);
            }
        }
        // The moves are made twice, once to ask and once to use the answers, which spares storing who asked.
        let scratch = BlockFile::scratch(self.folder)?;
        let progress = self.progress.clone();
        let mut questions = Slices::new(&scratch, slices);
        self.progress.is_shown = false;
        while self.expand_round(&mut keys, &mut batch)? {
            questions.ask(batch.open_children())?;
        }
        self.progress = progress;
        let replies = questions.answer(self.team, children.sources, self.round_size())?;
        let mut replies: Vec<_> = replies.iter().map(|column| Reader::<i64>::new(&scratch, column)).collect();
        let mut keys = Reader::new(file, parents);
        while self.expand_round(&mut keys, &mut batch)? {
            answers.clear();
            for key in batch.open_children() {
                answers.push(*replies[slice_of(key, slices)].next()?);
            }
            take(best_values(self.scale, &batch, &mut answers, &mut values)?)?;
        }
        Ok(())
    }

    /// For positions whose children have all been found. Says whether there were any more.
    pub(super) fn expand_round(&mut self, parents: &mut Reader<K>, batch: &mut Batch<K>) -> Result<bool> {
        self.try_round(parents, batch)?.map_err(|_| inconsistent())
    }
}

/// Without branches, since nothing tells which moves end the game or how many a position has.
fn best_values<'v, K: Key>(
    scale: Scale,
    batch: &Batch<K>,
    answers: &mut Vec<i64>,
    values: &'v mut Vec<i64>,
) -> Result<&'v [i64]> {
    values.resize(values.len().max(batch.len()), 0);
    answers.resize(batch.len(), 0);
    let answers = &answers[..];
    let values = &mut values[..];
    let mut best = i64::MIN;
    let mut count = 0;
    for (link, place) in batch.placed_links() {
        let worth =
            select_unpredictable(link.is_open, scale.worth(link.amount, link.is_again, answers[place]), link.amount)
                .max(best);
        values[count] = worth;
        best = select_unpredictable(link.is_last, i64::MIN, worth);
        count += usize::from(link.is_last);
    }
    values[..count].iter_mut().try_for_each(|value| scale.stored(*value).map(|stored| *value = stored))?;
    Ok(&values[..count])
}
