//! The genus, and with it the misère Grundy value, depth first with a table. The rules are those of normal play.

use foldhash::fast::FixedState;
use hissho_base::memory;
use hissho_rules::{Halt, Key, Rules, Step};
use hissho_theory::misere::Genus;
use indexmap::IndexSet;

use crate::Knowledge;
use crate::path::Path;
use crate::table::Table;

/// Few genera differ, so each has a number.
pub(crate) struct Genera<K> {
    numbers: Table<K, usize>,
    distinct: IndexSet<Genus, FixedState>,
}

impl<K> Default for Genera<K> {
    fn default() -> Self {
        Genera { numbers: Table::default(), distinct: IndexSet::default() }
    }
}

impl<K: Key> Genera<K> {
    fn settle(&mut self, key: K, mut options: Vec<usize>) -> Step<usize, K> {
        options.sort_unstable();
        options.dedup();
        let genus = Genus::of_options(&options.iter().map(|&option| &self.distinct[option]).collect::<Vec<_>>());
        let number = self.distinct.insert_full(genus).0;
        self.numbers.insert(key, number)?;
        Ok(number)
    }

    /// Gives the number if it needs no search. Each frame gathers those of its options.
    fn enter(&mut self, path: &mut Path<K, Vec<usize>>, rules: &mut dyn Rules<K>, key: K) -> Step<Option<usize>, K> {
        if let Some(&known) = self.numbers.get(&key) {
            return Ok(Some(known));
        }
        match rules.ending(key)?.map_or_else(|| path.enter(rules, key, Vec::new), |value| Ok(Some(value)))? {
            None => Ok(None),
            Some(-1) => self.settle(key, Vec::new()).map(Some),
            Some(_) => Err(Halt::NotLost(key).into()),
        }
    }
}

/// No move splits.
pub fn solve<K: Key>(knowledge: &mut Knowledge<K>, rules: &mut dyn Rules<K>, root: K) -> Step<Genus, K> {
    let genera = &mut knowledge.genera;
    let mut path = Path::new();
    let mut returned = genera.enter(&mut path, rules, root)?;
    loop {
        if let Some(number) = returned {
            let Some(frame) = path.top() else { return Ok(genera.distinct[number].clone()) };
            memory::push(&mut frame.data, number)?;
        }
        returned = match path.advance() {
            Some((edge, _)) => genera.enter(&mut path, rules, edge.to)?,
            None => path.leave().map(|frame| genera.settle(frame.key, frame.data)).transpose()?,
        };
    }
}
