//! The places that each side has claimed, and what their lines still lack.

use hissho_rules::{Place, Positional};
use smallvec::SmallVec;

pub type Places = SmallVec<[Place; 16]>;
type Line = SmallVec<[Place; Positional::LONGEST_LINE]>;

/// What a stone of the other side adds to the count of a line.
const BLOCKED: u8 = 16;

#[derive(Clone, Copy, PartialEq)]
pub enum Side {
    Attacker,
    Defender,
}

impl Side {
    pub fn other(self) -> Side {
        if self == Side::Attacker { Side::Defender } else { Side::Attacker }
    }
}

/// One side's lines.
#[derive(Clone)]
pub struct Chances {
    pub lines: Vec<Line>,
    /// By place, the lines through it.
    pub through: Vec<Vec<u32>>,
    /// For each line, the places that are still to claim, plus [`BLOCKED`] for each that the other side has. It is
    /// padded to whole words.
    pub missing: Vec<u8>,
}

impl Chances {
    fn new(places: usize, lines: &[Vec<Place>]) -> Chances {
        let mut through = vec![Vec::new(); places];
        for (line, number) in lines.iter().zip(0..) {
            line.iter().for_each(|&place| through[usize::from(place)].push(number));
        }
        let mut missing: Vec<u8> = lines.iter().map(|line| line.len() as u8).collect();
        missing.resize(lines.len().next_multiple_of(8), u8::MAX);
        Chances { lines: lines.iter().map(|line| Line::from_slice(line)).collect(), through, missing }
    }

    fn add(&mut self, place: Place, change: i8) {
        let missing = &mut self.missing[..];
        for &line in &self.through[usize::from(place)] {
            missing[line as usize] = missing[line as usize].wrapping_add_signed(change);
        }
    }

    /// How much a stone at this place would bring the lines on. Each stone that a line has makes it count fourfold.
    pub fn promise(&self, place: Place) -> u32 {
        let counts = self.through[usize::from(place)].iter().map(|&line| self.missing[line as usize]);
        counts.filter(|&missing| missing < BLOCKED).map(|missing| 1 << (2 * (5 - missing.min(5)))).sum()
    }
}

/// The free places of one side's lines that lack three or fewer.
#[derive(Default)]
pub struct Prospects {
    pub has_won: bool,
    /// Each once.
    pub wins: Places,
    pub pairs: SmallVec<[[Place; 2]; 32]>,
    pub triples: SmallVec<[[Place; 3]; 64]>,
}

impl Prospects {
    /// A place that would make two threats to win at once, even if the other side had the one that is `lost`.
    pub fn fork_without(&self, lost: Option<Place>) -> Option<Place> {
        let is_kept = |pair: &&[Place; 2]| lost.is_none_or(|lost| !pair.contains(&lost));
        for (at, first) in self.pairs.iter().enumerate().filter(|(_, pair)| is_kept(pair)) {
            for second in self.pairs[..at].iter().filter(is_kept).filter(|&second| second != first) {
                if let Some(&shared) = first.iter().find(|place| second.contains(place)) {
                    return Some(shared);
                }
            }
        }
        None
    }

    pub fn fork(&self) -> Option<Place> {
        self.fork_without(None)
    }

    /// Those that would threaten to win at once, each once.
    pub fn forcing_places(&self) -> Places {
        let mut places = Places::from_slice(self.pairs.as_flattened());
        places.sort_unstable();
        places.dedup();
        places
    }
}

#[derive(Clone)]
pub struct Board {
    chances: [Chances; 2],
    owners: Vec<Option<Side>>,
    claims: Vec<(Side, Place)>,
    /// Zobrist's, for each side.
    codes: Vec<[u64; 2]>,
    hashes: [u64; 2],
}

impl Board {
    /// The attacker is 0 for the player to move, or 1.
    pub fn new(game: &Positional, attacker: usize) -> Board {
        let mut chance = fastrand::Rng::with_seed(0);
        Board {
            chances: [attacker, 1 - attacker].map(|player| Chances::new(game.places, &game.lines[player])),
            owners: vec![None; game.places],
            claims: Vec::new(),
            codes: (0..game.places).map(|_| [chance.u64(..), chance.u64(..)]).collect(),
            hashes: [0; 2],
        }
    }

    pub fn places(&self) -> usize {
        self.owners.len()
    }

    pub fn is_free(&self, place: Place) -> bool {
        self.owners[usize::from(place)].is_none()
    }

    pub fn free_places(&self) -> impl Iterator<Item = Place> {
        (0..self.places() as Place).filter(|&place| self.is_free(place))
    }

    pub fn chances(&self, side: Side) -> &Chances {
        &self.chances[side as usize]
    }

    pub fn hash(&self) -> u64 {
        self.hashes[0] ^ self.hashes[1]
    }

    pub fn hash_of(&self, side: Side) -> u64 {
        self.hashes[side as usize]
    }

    /// Two positions never share one.
    pub fn key(&self) -> Box<[Place]> {
        let mut key: Box<[Place]> = self.claims.iter().map(|&(side, place)| 2 * place + side as Place).collect();
        key.sort_unstable();
        key
    }

    fn change(&mut self, side: Side, place: Place, sign: i8) {
        self.chances[side as usize].add(place, -sign);
        self.chances[1 - side as usize].add(place, BLOCKED as i8 * sign);
        self.owners[usize::from(place)] = (sign > 0).then_some(side);
        self.hashes[side as usize] ^= self.codes[usize::from(place)][side as usize];
    }

    pub fn claim(&mut self, side: Side, place: Place) {
        self.claims.push((side, place));
        self.change(side, place, 1);
    }

    pub fn take_back(&mut self) {
        if let Some((side, place)) = self.claims.pop() {
            self.change(side, place, -1);
        }
    }

    /// Takes on the position of another board of the same game.
    pub fn follow(&mut self, other: &Board) {
        while !other.claims.starts_with(&self.claims) {
            self.take_back();
        }
        for &(side, place) in &other.claims[self.claims.len()..] {
            self.claim(side, place);
        }
    }

    /// How much a place matters to either side.
    pub fn urgency(&self, place: Place) -> u32 {
        2 * self.chances(Side::Attacker).promise(place) + self.chances(Side::Defender).promise(place)
    }

    /// Of the lines that lack `most` or fewer, which is at most 3.
    pub fn prospects(&self, side: Side, most: u8) -> Prospects {
        const ONES: u64 = u64::MAX / 255;
        let chances = self.chances(side);
        let mut prospects = Prospects::default();
        for (word, counts) in chances.missing.as_chunks::<8>().0.iter().enumerate() {
            let counts = u64::from_le_bytes(*counts);
            // The top bit of each byte whose count is at most `most`.
            let mut near = !(((counts | ONES << 7) - ONES * u64::from(most + 1)) | counts) & ONES << 7;
            while near != 0 {
                let line = &chances.lines[8 * word + near.trailing_zeros() as usize / 8];
                near &= near - 1;
                let mut free = [0; Positional::LONGEST_LINE + 1];
                let mut count = 0;
                for &place in line {
                    free[count] = place;
                    count += usize::from(self.is_free(place));
                }
                match free[..count] {
                    [] => prospects.has_won = true,
                    [only] if prospects.wins.contains(&only) => {}
                    [only] => prospects.wins.push(only),
                    [first, second] => prospects.pairs.push([first, second]),
                    _ => prospects.triples.push([free[0], free[1], free[2]]),
                }
            }
        }
        prospects
    }
}
