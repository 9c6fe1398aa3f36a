//! Moore's algorithm, which merges the states that no word tells apart.

use hashbrown::HashMap;
use hissho_base::Result;

use crate::{Automaton, Budget, Table};

impl Table {
    /// Every state must be reachable.
    pub(crate) fn minimal(self, budget: &Budget) -> Result<Automaton> {
        let letters = self.letters();
        let mut classes: Vec<u32> = self.is_accepting.iter().map(|&is| is.into()).collect();
        let mut count = 0;
        let mut signatures = Vec::with_capacity(self.next.len() + self.states());
        loop {
            budget.spend(self.next.len() / 8)?;
            signatures.clear();
            for (row, &class) in self.next.chunks(letters).zip(&classes) {
                signatures.push(class);
                signatures.extend(row.iter().map(|&next| classes[next as usize]));
            }
            // Classes are numbered as they first occur, so the start stays 0.
            let mut numbers = HashMap::with_capacity(self.states());
            let mut first_members = Vec::new();
            for (state, signature) in signatures.chunks(letters + 1).enumerate() {
                classes[state] = *numbers.entry(signature).or_insert_with(|| {
                    first_members.push(state);
                    first_members.len() as u32 - 1
                });
            }
            if first_members.len() == count || first_members.len() == self.states() {
                let rows = first_members.iter().flat_map(|&state| self.row(state));
                let next = rows.map(|&next| classes[next as usize]).collect();
                let is_accepting = first_members.iter().map(|&state| self.is_accepting[state]).collect();
                return Ok(Automaton(Table { is_accepting, next, ..self }));
            }
            count = first_members.len();
        }
    }
}
