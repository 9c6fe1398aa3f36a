//! Narrow wins in wide games where stones are placed and stay, and a line wins.
//!
//! The prover shows that the rules are such a [`Positional`] game, and all else happens in that game. `strategy` picks
//! quiet moves, and `sequences` the threats that follow them. Both only guess. `tactics` plays the threats out, and `zones`
//! makes sure that every reply is answered: that is the step that is trusted.

mod board;
#[cfg(test)]
mod properties;
mod sequences;
mod strategy;
mod tactics;
mod zones;

use hissho_base::memory;
use hissho_rules::{Key, Positional, Rules, Step, Wanted};

use board::Board;
use strategy::{Attack, Defence, HOPELESS};
use tactics::Tactics;

/// The search at one root, which goes on from one turn to the next.
pub(crate) struct Threats<K> {
    root: Option<K>,
    /// Nothing until the rules have been read. Those that fail are dropped.
    campaigns: Option<Vec<Campaign>>,
}

impl<K> Default for Threats<K> {
    fn default() -> Self {
        Threats { root: None, campaigns: None }
    }
}

impl<K: Key> Threats<K> {
    /// Says whether a turn at this root might decide it.
    pub fn begin(&mut self, rules: &mut dyn Rules<K>, root: K, wide: usize) -> Step<bool, K> {
        if self.root != Some(root) {
            let campaigns = (!looks_positional(rules, root, wide)?).then(Vec::new);
            *self = Threats { root: Some(root), campaigns };
        }
        Ok(self.campaigns.as_ref().is_none_or(|campaigns| !campaigns.is_empty()))
    }

    /// The outcome, 1 or -1, if it is found within so many positions.
    pub fn take_turn(&mut self, rules: &mut dyn Rules<K>, mut positions: u64) -> Step<Option<i64>, K> {
        if let (None, Some(root)) = (&self.campaigns, self.root) {
            let helpers = rules.nature().threads.saturating_sub(1);
            let both = |game| [true, false].map(|is_for_mover| Campaign::new(&game, is_for_mover, helpers));
            self.campaigns = Some(rules.as_positional(root)?.into_iter().flat_map(both).collect());
        }
        let campaigns = self.campaigns.get_or_insert_default();
        while let Some(campaign) = campaigns.iter_mut().min_by_key(|it| it.gloom()).filter(|_| positions > 0) {
            let before = campaign.positions();
            if let Some(value) = memory::with_ample_stack(|| campaign.develop()) {
                *self = Threats::default();
                return Ok(Some(value));
            }
            let taken = 1 + campaign.positions() - before;
            campaigns.retain(|it| it.cost() < HOPELESS);
            positions = positions.saturating_sub(taken);
            rules.charge(taken, taken)?;
        }
        Ok(None)
    }
}

/// Whether the root has so many moves, and the first moves each leave one fewer. It spares most games a reading.
fn looks_positional<K: Key>(rules: &mut dyn Rules<K>, root: K, wide: usize) -> Step<bool, K> {
    let mut edges = Vec::new();
    rules.list(root, Wanted::ALL, &mut edges)?;
    if edges.len() < wide {
        return Ok(false);
    }
    for _ in 0..2 {
        let moves = edges.len();
        let Some(child) = edges.iter().find(|edge| edge.ending().is_none()).map(|edge| edge.to) else { break };
        edges.clear();
        rules.list(child, Wanted::ALL, &mut edges)?;
        if edges.len() + 1 != moves {
            return Ok(false);
        }
    }
    Ok(true)
}

/// The attempt to show that one of the players wins.
struct Campaign {
    root: Root,
    tactics: Tactics,
    helpers: Vec<Tactics>,
}

enum Root {
    /// Nothing until the first look for a sequence of threats.
    Attack(Option<Attack>),
    Defence(Defence),
}

impl Campaign {
    fn new(game: &Positional, is_for_mover: bool, helpers: usize) -> Campaign {
        let board = Board::new(game, usize::from(!is_for_mover));
        Campaign {
            root: if is_for_mover { Root::Attack(None) } else { Root::Defence(Defence::New) },
            helpers: (0..helpers).map(|_| Tactics::new(board.clone())).collect(),
            tactics: Tactics::new(board),
        }
    }

    fn positions(&self) -> u64 {
        self.helpers.iter().chain([&self.tactics]).map(|tactics| tactics.sequences.positions).sum()
    }

    fn cost(&self) -> u64 {
        match &self.root {
            Root::Attack(attack) => attack.as_ref().map_or(0, |attack| attack.cost),
            Root::Defence(defence) => defence.cost(),
        }
    }

    /// The less gloomy one goes on, so each gets work in inverse proportion to its cost.
    fn gloom(&self) -> u128 {
        u128::from(self.cost()) * u128::from(self.positions())
    }

    /// Does a little more work, and gives the outcome if that ends the proof.
    fn develop(&mut self) -> Option<i64> {
        match &mut self.root {
            Root::Attack(Some(attack)) => attack.develop(&mut self.tactics, &mut self.helpers).map(|_| 1),
            Root::Attack(root) => {
                *root = Attack::new(&mut self.tactics).err();
                root.is_none().then_some(1)
            }
            Root::Defence(defence) => defence.develop(&mut self.tactics, &mut self.helpers).map(|_| -1),
        }
    }
}
