//! What a proof may say of a position, and what that asks of the positions one move later.

use hissho_base::{Result, limits};
use hissho_language::check::tree::Features;
use hissho_language::interp::Move;
use hissho_language::value::Position;

use crate::{Bytes, put_position, put_signed};

/// Of the value for the player to move. Without scores, a win is 1, a draw 0 and a loss -1.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Claim {
    /// Some move secures this much.
    AtLeast(i64),
    /// No move secures more.
    AtMost(i64),
    /// The Grundy value of one part is what its step says.
    Grundy,
}

/// The support for one claim.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Step {
    /// Where play must end, each step ranks above those that it relies on.
    pub rank: u64,
    /// For `AtLeast`, the move's place in the list of moves, from 0. For `Grundy`, the value.
    pub choice: u64,
}

impl Claim {
    pub fn admits(self, value: i64) -> bool {
        match self {
            Claim::AtLeast(bound) => value >= bound,
            Claim::AtMost(bound) => value <= bound,
            // A part without a move has the value 0 only if that is a loss.
            Claim::Grundy => value == -1,
        }
    }

    /// Whether every result meets it.
    pub fn is_empty(self, game: Features) -> bool {
        game.scores.is_none() && self.admits(-1) && self.admits(1)
    }

    /// Endless play is a draw, or in a puzzle a loss. It has no score and no Grundy value.
    pub fn needs_an_end(self, game: Features) -> bool {
        self == Claim::Grundy || game.scores.is_some() || !self.admits(if game.is_puzzle { -1 } else { 0 })
    }

    /// What must hold after the move, for the move to meet this claim.
    pub fn after(self, played: &Move) -> Result<Claim> {
        let rest = |bound: i64| {
            bound.checked_sub(played.score).filter(|&rest| rest != i64::MIN).ok_or_else(limits::score_exceeded)
        };
        Ok(match (self, played.again) {
            (Claim::AtLeast(bound), true) => Claim::AtLeast(rest(bound)?),
            (Claim::AtLeast(bound), false) => Claim::AtMost(-rest(bound)?),
            (Claim::AtMost(bound), true) => Claim::AtMost(rest(bound)?),
            (Claim::AtMost(bound), false) => Claim::AtLeast(-rest(bound)?),
            (Claim::Grundy, _) => Claim::Grundy,
        })
    }

    /// The claim of the same kind about a value.
    pub fn with_bound(self, bound: i64) -> Claim {
        match self {
            Claim::AtLeast(_) => Claim::AtLeast(bound),
            Claim::AtMost(_) => Claim::AtMost(bound),
            Claim::Grundy => Claim::Grundy,
        }
    }

    /// Of the claims about one position: the claim itself, or in a scoring game the nearest that implies it.
    pub fn support_among(self, claims: impl Iterator<Item = Claim>, game: Features) -> Option<usize> {
        let slack = |other: Claim| match (self, other) {
            _ if game.scores.is_none() => (self == other).then_some(0),
            (Claim::AtLeast(wanted), Claim::AtLeast(bound)) => (bound >= wanted).then(|| bound.abs_diff(wanted)),
            (Claim::AtMost(wanted), Claim::AtMost(bound)) => (bound <= wanted).then(|| bound.abs_diff(wanted)),
            _ => None,
        };
        claims.enumerate().filter_map(|(at, other)| Some((slack(other)?, at))).min().map(|(_, at)| at)
    }

    /// The claim of a step, and the bytes of its position.
    pub fn of_key(key: &[u8]) -> Option<(Claim, &[u8])> {
        let (kind, rest) = key.split_first()?;
        let mut rest = Bytes(rest);
        let claim = match (kind, rest.signed()?) {
            (0, bound) => Claim::AtLeast(bound),
            (1, bound) => Claim::AtMost(bound),
            (2, 0) => Claim::Grundy,
            _ => return None,
        };
        Some((claim, rest.0))
    }

    /// What its step is written under.
    pub fn key(self, position: &[u8]) -> Vec<u8> {
        let (kind, bound) = match self {
            Claim::AtLeast(bound) => (0, bound),
            Claim::AtMost(bound) => (1, bound),
            Claim::Grundy => (2, 0),
        };
        let mut key = vec![kind];
        put_signed(&mut key, bound);
        key.extend(position);
        key
    }

    /// As what "the player to move" does.
    pub fn text(self, game: Features) -> String {
        match (self, game.scores.is_some()) {
            (Claim::AtLeast(bound), true) => format!("scores at least {bound}"),
            (Claim::AtMost(bound), true) => format!("scores at most {bound}"),
            (Claim::AtLeast(1..), _) => "wins".to_owned(),
            (Claim::AtLeast(_), _) => "does not lose".to_owned(),
            (Claim::AtMost(..0), _) => "loses".to_owned(),
            (Claim::AtMost(_), _) => "does not win".to_owned(),
            (Claim::Grundy, _) => "has a Grundy value".to_owned(),
        }
    }
}

/// What the steps about a position are filed under.
pub fn encoded(position: &Position, root: &Position) -> Result<Vec<u8>> {
    let mut bytes = Vec::with_capacity(64);
    let is_from_root = put_position(&mut bytes, position, root)?;
    assert!(is_from_root, "no move brings in other rules");
    Ok(bytes)
}
