//! Where a sort's random numbers come from: chance, or each possible sequence in turn.

use num_bigint::BigInt;

pub enum Draws {
    /// The host's, which follow `--seed`.
    Chance,
    /// A fixed sequence, for a look ahead that must not disturb the host's. It multiplies up the choices that it meets.
    Probe {
        chance: fastrand::Rng,
        choices: f64,
    },
    Every(Sequences),
}

/// Goes through the tree of draws depth first, by running the sort again for each leaf.
pub struct Sequences {
    /// What was chosen at each draw, and from how many.
    path: Vec<(u64, u64)>,
    taken: usize,
    /// The run has a chance of one in this.
    pub odds: u64,
    /// Set once a run's odds no longer fit. It is then finished with these draws.
    pub overflow: Option<fastrand::Rng>,
}

impl Draws {
    pub fn probe() -> Draws {
        Draws::Probe { chance: fastrand::Rng::with_seed(0), choices: 1.0 }
    }

    pub fn every() -> Draws {
        Draws::Every(Sequences { path: Vec::new(), taken: 0, odds: 1, overflow: None })
    }

    pub fn restart(&mut self) {
        match self {
            Draws::Chance => {}
            Draws::Probe { choices, .. } => *choices = 1.0,
            Draws::Every(sequences) => (sequences.taken, sequences.odds, sequences.overflow) = (0, 1, None),
        }
    }

    pub fn draw(&mut self, count: &BigInt) -> Option<u64> {
        let count = u64::try_from(count).unwrap_or(u64::MAX);
        match self {
            Draws::Chance => None,
            Draws::Probe { chance, choices } => {
                *choices *= count as f64;
                Some(chance.u64(..count))
            }
            Draws::Every(sequences) => Some(sequences.draw(count)),
        }
    }

    /// One in how many runs goes as the last one did, or `None` if that is past counting.
    pub fn odds(&self) -> Option<u64> {
        match self {
            Draws::Every(sequences) => sequences.overflow.is_none().then_some(sequences.odds),
            _ => Some(1),
        }
    }

    /// Moves on to the next sequence, if there is one.
    pub fn advance(&mut self) -> bool {
        let Draws::Every(Sequences { path, .. }) = self else { return false };
        while let Some((chosen, count)) = path.pop() {
            if chosen + 1 < count {
                path.push((chosen + 1, count));
                return true;
            }
        }
        false
    }
}

impl Sequences {
    fn draw(&mut self, count: u64) -> u64 {
        match self.odds.checked_mul(count).filter(|&odds| odds < u64::MAX && self.overflow.is_none()) {
            Some(odds) => self.odds = odds,
            None => return self.overflow.get_or_insert_with(|| fastrand::Rng::with_seed(0)).u64(..count),
        }
        if self.taken == self.path.len() {
            self.path.push((0, count));
        }
        self.taken += 1;
        self.path[self.taken - 1].0
    }
}
