//! Smith's values and loopy forms, from the whole graph of what a position reaches.

use foldhash::fast::FixedState;
use hissho_base::memory;
use hissho_rules::{Halt, Key, NO_PART, Rules, Step};
use hissho_theory::forms::{Form, LEFT, RIGHT, Refusal, with_forms};
use hissho_theory::smith::{self, Smith};
use hissho_theory::{Sum, components};
use indexmap::IndexSet;

use crate::Knowledge;

/// About what comparing two positions on a cycle costs, in moves of a search.
const NODES_PER_COMPARISON: u64 = 256;

/// Numbers positions as they are met, whoever is to move.
struct Explorer<'a, K> {
    rules: &'a mut dyn Rules<K>,
    has_players: bool,
    keys: IndexSet<K, FixedState>,
}

impl<'a, K: Key> Explorer<'a, K> {
    fn new(rules: &'a mut dyn Rules<K>, root: K, has_players: bool) -> Step<Self, K> {
        let mut explorer = Explorer { rules, has_players, keys: IndexSet::default() };
        explorer.number(root).map(|_| explorer)
    }

    fn with_turn(&mut self, key: K, side: usize) -> Step<K, K> {
        if self.has_players { self.rules.with_turn(key, side) } else { Ok(key) }
    }

    fn number(&mut self, key: K) -> Step<u32, K> {
        self.with_turn(key, LEFT).map(|key| self.keys.insert_full(key).0 as u32)
    }

    fn moves(&mut self, key: K, side: usize) -> Step<Vec<Sum>, K> {
        let key = self.with_turn(key, side)?;
        let mut edges = Vec::new();
        if self.rules.ending_or_moves(key, &mut edges)?.is_some_and(|value| value != -1) {
            return Err(Halt::NotLost(key).into());
        }
        let mut moves = Vec::new();
        let mut parts = Sum::new();
        for edge in edges {
            if edge.flags & NO_PART == 0 {
                parts.push(self.number(edge.to)?);
            }
            if edge.ends_move() {
                moves.push(std::mem::take(&mut parts));
            }
        }
        Ok(moves)
    }
}

pub fn smith<K: Key>(knowledge: &mut Knowledge<K>, rules: &mut dyn Rules<K>, root: K) -> Step<Smith, K> {
    let mut explorer = Explorer::new(rules, root, false)?;
    let mut graph = Vec::new();
    let mut known = Vec::new();
    while let Some(&key) = explorer.keys.get_index(graph.len()) {
        let value = knowledge.smith.get(&key).cloned();
        memory::push(&mut graph, if value.is_some() { Vec::new() } else { explorer.moves(key, LEFT)? })?;
        memory::push(&mut known, value)?;
    }
    let values = smith::values(&graph, known)?;
    let of_root = values[0].clone();
    explorer.keys.into_iter().zip(values).try_for_each(|(key, value)| knowledge.smith.insert(key, value).map(drop))?;
    Ok(of_root)
}

/// A refusal comes with the position that it is about.
pub fn form<K: Key>(
    knowledge: &mut Knowledge<K>,
    rules: &mut dyn Rules<K>,
    root: K,
    has_players: bool,
) -> Step<Result<Form, (K, Refusal)>, K> {
    let mut explorer = Explorer::new(rules, root, has_players)?;
    let mut graph = Vec::<[Vec<Sum>; 2]>::new();
    let mut known = Vec::new();
    while let Some(&key) = explorer.keys.get_index(graph.len()) {
        let value = knowledge.loopy_forms.get(&key).copied();
        let sides = match value {
            Some(_) => Default::default(),
            None => [explorer.moves(key, LEFT)?, explorer.moves(key, RIGHT)?],
        };
        memory::push(&mut graph, sides)?;
        memory::push(&mut known, value)?;
    }
    // The positions of one component may all be compared with each other.
    let parts = |at: usize| graph[at].iter().flatten().flatten().map(|&part: &u32| part as usize);
    let pairs: u64 = components::listed(graph.len(), parts)?.iter().map(|members| (members.len() as u64).pow(2)).sum();
    explorer.rules.charge(0, pairs.saturating_mul(NODES_PER_COMPARISON))?;
    let values = match with_forms(|forms| forms.values_of_positions(&graph, known))? {
        Ok(values) => values,
        Err((at, refusal)) => return Ok(Err((explorer.keys[at], refusal))),
    };
    explorer
        .keys
        .into_iter()
        .zip(&values)
        .try_for_each(|(key, &form)| knowledge.loopy_forms.insert(key, form).map(drop))?;
    Ok(Ok(values[0]))
}
