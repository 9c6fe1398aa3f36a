//! Turns a sequence of threats into a proof.

use std::collections::HashMap;

use foldhash::fast::FixedState;
use hissho_base::{memory, watch};
use hissho_rules::Place;

use super::board::{Board, Side};
use super::sequences::Sequences;
use super::zones::{Cover, Zone};

/// For each that the search for the sequence may take.
const POSITIONS_FOR_A_PROOF: u64 = 5;

/// What one thread works with.
pub struct Tactics {
    pub board: Board,
    pub sequences: Sequences,
    /// By their keys, the positions of the present proof that the attacker wins with the move.
    proved: HashMap<Box<[Place]>, Zone, FixedState>,
    deadline: u64,
}

impl Tactics {
    pub fn new(board: Board) -> Tactics {
        Tactics { board, sequences: Sequences::default(), proved: HashMap::default(), deadline: 0 }
    }

    /// With the attacker to move. The search for the sequence may take so many positions.
    pub fn prove(&mut self, positions: u64) -> Option<Zone> {
        self.sequences.winning_move(&mut self.board, positions)?;
        self.deadline = self.sequences.positions + positions * POSITIONS_FOR_A_PROOF;
        self.proved.clear();
        self.attack()
    }

    /// Does something with one more stone on the board.
    pub fn after<T>(&mut self, side: Side, place: Place, work: impl FnOnce(&mut Tactics) -> T) -> T {
        self.board.claim(side, place);
        let result = work(self);
        self.board.take_back();
        result
    }

    fn attack(&mut self) -> Option<Zone> {
        let key = self.board.key();
        if let Some(zone) = self.proved.get(&key) {
            return Some(zone.clone());
        }
        self.sequences.positions += 1;
        let left =
            self.deadline.checked_sub(self.sequences.positions).filter(|_| watch::is_calm() && !memory::is_tight())?;
        let place = self.sequences.winning_move(&mut self.board, left).filter(|&place| self.board.is_free(place))?;
        let zone = self.after(Side::Attacker, place, |this| Zone::of_a_win(&this.board).or_else(|| this.defend()))?;
        let zone = zone.before_attack(place);
        self.proved.insert(key, zone.clone());
        Some(zone)
    }

    fn defend(&mut self) -> Option<Zone> {
        let after_a_pass = self.attack()?;
        let mut cover = Cover::new(&self.board, after_a_pass);
        while let Some(&reply) = cover.unanswered.first() {
            let zone = self.after(Side::Defender, reply, Tactics::attack)?;
            cover.answer(&self.board, reply, &zone);
        }
        cover.zone()
    }
}
