//! Looks up the values of positions, whichever worker has them.

use hissho_base::Result;

use super::blocks::{BlockFile, Column, Reader, Writer};
use super::key::{Key, mixed, part_of};
use super::lookup::{Lookup, Source};
use crate::cluster::{Mail, Team};

pub struct Oracle<K> {
    own: Lookup<K, i64>,
    mail: Mail,
    keys: Vec<K>,
}

impl<K: Key> Oracle<K> {
    /// `sources` have `count` positions, all of this worker.
    pub fn new(team: &Team, sources: &[Source], count: usize) -> Result<Self> {
        Ok(Oracle { own: Lookup::of(sources, count)?, mail: team.blank_mail(), keys: Vec::new() })
    }

    /// A round, which every worker must join and then end with [`Oracle::answers`]. `questions` gives those for each
    /// worker. Says whether anyone `has_more`.
    pub fn ask<'k>(&mut self, team: &mut Team, questions: impl Fn(usize) -> &'k [K], has_more: bool) -> Result<bool> {
        for (worker, letter) in self.mail.iter_mut().enumerate() {
            letter.clear();
            K::put_all(if worker == team.index { &[] } else { questions(worker) }, letter);
        }
        let own = team.index;
        let flag = has_more.into();
        team.post(&mut self.mail, flag);
        let letter = &mut self.mail[own];
        self.own.find(questions(own), |value| letter.push(value as u64))?;
        let any_has_more = team.collect(&mut self.mail, flag)? > 0;
        for (_, letter) in self.mail.iter_mut().enumerate().filter(|(worker, _)| *worker != own) {
            K::take_all(letter, &mut self.keys);
            letter.clear();
            self.own.find(&self.keys, |value| letter.push(value as u64))?;
        }
        team.post(&mut self.mail, 0);
        Ok(any_has_more)
    }

    /// In the order of the questions.
    pub fn answers(&mut self, team: &mut Team, answers: &mut Vec<i64>) -> Result<()> {
        team.collect(&mut self.mail, 0)?;
        answers.clear();
        self.mail.iter().for_each(|letter| answers.extend(letter.iter().map(|&value| value as i64)));
        Ok(())
    }

    /// Both of those, for questions in any order.
    fn ask_any(&mut self, team: &mut Team, keys: &[K], answers: &mut Vec<i64>) -> Result<bool> {
        let workers = team.size;
        let mut found = Vec::new();
        let mut questions = vec![Vec::new(); workers];
        keys.iter().for_each(|key| questions[part_of(key.hash(), workers)].push(key.clone()));
        let any_had_questions = self.ask(team, |worker| &questions[worker], !keys.is_empty())?;
        self.answers(team, &mut found)?;
        let mut rest = &found[..];
        let mut replies: Vec<_> =
            questions.iter().map(|it| rest.split_off(..it.len()).unwrap_or_default().iter()).collect();
        answers.clear();
        answers.extend(keys.iter().filter_map(|key| replies[part_of(key.hash(), workers)].next()));
        Ok(any_had_questions)
    }
}

/// For positions that do not fit in memory together: they and the questions are dealt by hash into slices on disk, and
/// one slice is answered after another.
pub struct Slices<'a, K> {
    file: &'a BlockFile,
    questions: Vec<Writer<'a, K>>,
}

/// It must say nothing of the shard.
pub fn slice_of<K: Key>(key: &K, slices: usize) -> usize {
    part_of(mixed([key.hash(), 0]), slices)
}

impl<'a, K: Key> Slices<'a, K> {
    pub fn new(file: &'a BlockFile, count: usize) -> Self {
        Slices { file, questions: (0..count).map(|_| Writer::small(file)).collect() }
    }

    pub fn ask(&mut self, keys: &[K]) -> Result<()> {
        let count = self.questions.len();
        keys.iter().try_for_each(|key| self.questions[slice_of(key, count)].push(key.clone()))
    }

    /// For each slice, the answers in the order of its questions.
    pub fn answer(self, team: &mut Team, sources: &[Source], round_size: usize) -> Result<Vec<Column>> {
        let file = self.file;
        let count = self.questions.len();
        let questions = self.questions.into_iter().map(Writer::finish).collect::<Result<Vec<_>>>()?;
        let mut slices: Vec<_> = (0..count).map(|_| (Writer::small(file), Writer::small(file), 0)).collect();
        for source in sources {
            source.for_each(|keys: &[K], values| {
                keys.iter().zip(values).try_for_each(|(key, value)| {
                    let (keys, values, size) = &mut slices[slice_of(key, count)];
                    *size += 1;
                    keys.push(key.clone()).and_then(|()| values.push(*value))
                })
            })?;
        }
        let slices = slices.into_iter().map(|(keys, values, size)| Ok((keys.finish()?, values.finish()?, size)));
        let answer = |((keys, values, size), questions): ((Column, Column, usize), Column)| {
            let mut oracle = Oracle::<K>::new(team, &[Source { keys: (file, &keys), values: (file, &values) }], size)?;
            let mut questions = Reader::<K>::new(file, &questions);
            let mut writer = Writer::small(file);
            let mut keys = Vec::new();
            let mut answers = Vec::new();
            loop {
                keys.clear();
                while let some @ [_, ..] = questions.take(round_size - keys.len())? {
                    keys.extend_from_slice(some);
                }
                if !oracle.ask_any(team, &keys, &mut answers)? {
                    return writer.finish();
                }
                writer.extend(&answers)?;
            }
        };
        slices.collect::<Result<Vec<_>>>()?.into_iter().zip(questions).map(answer).collect()
    }
}
