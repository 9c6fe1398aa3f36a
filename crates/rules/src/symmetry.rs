//! Finds each position's canonical key under the proved or the trusted symmetries, and spot-checks the declared ones.

use std::collections::{BTreeSet, HashMap, HashSet, VecDeque};

use foldhash::fast::FixedState;
use hissho_base::limits;

use super::{
    AGAIN, Census, CheckBudget, Edge, Fork, Halt, Hints, Key, KeyMap, NO_PART, Nature, PART, Rules, Standing, Step,
    Wanted,
};

/// Images that the check round one root may make.
const IMAGES_FOR_A_ROOT: u64 = 10_000;
/// What the expansions of one check count for, in images.
const IMAGES_FOR_EXPANDING: u64 = 16;

/// What [`Symmetric`] keeps from one question to the next.
pub struct Orbits<K> {
    images_made: u64,
    members: Members<K>,
    /// For each member and symmetry, the index of the image.
    images: Vec<usize>,
    budget: CheckBudget,
    checked_near_roots: HashSet<K, FixedState>,
    /// Whether the present question has not yet looked a position up.
    is_at_root: bool,
    was_believed: bool,
}

/// Of one orbit. Most are so small that looking through them is quicker than hashing.
struct Members<K> {
    keys: Vec<K>,
    /// Of those after the first few.
    indices: HashMap<K, usize, FixedState>,
}

impl<K: Key> Members<K> {
    const FEW: usize = 16;

    #[inline(always)]
    fn restart(&mut self, key: K) {
        if self.keys.len() > Self::FEW {
            self.indices.clear();
        }
        self.keys.clear();
        self.keys.push(key);
    }

    #[inline(always)]
    fn add(&mut self, key: K) -> usize {
        let next = self.keys.len();
        let index = match self.keys.iter().take(Self::FEW).position(|member| *member == key) {
            Some(index) => index,
            None if next < Self::FEW => next,
            None => *self.indices.entry(key).or_insert(next),
        };
        if index == next {
            self.keys.push(key);
        }
        index
    }
}

impl<K> Default for Orbits<K> {
    fn default() -> Self {
        Orbits {
            images_made: 0,
            members: Members { keys: Vec::new(), indices: HashMap::default() },
            images: Vec::new(),
            budget: CheckBudget::new(IMAGES_FOR_A_ROOT),
            checked_near_roots: HashSet::default(),
            is_at_root: true,
            was_believed: false,
        }
    }
}

pub struct Symmetric<'a, K, R> {
    pub rules: R,
    orbits: &'a mut Orbits<K>,
    key_map: Option<KeyMap<K>>,
}

/// All that a symmetry must keep: the ending, or the options with their gains and who moves next.
#[derive(PartialEq)]
enum Conduct<K> {
    Ended(i64),
    Options(BTreeSet<(Parts<K>, i64, u64)>),
    /// Play goes on, but the orbit of an option is too large to compare it with others.
    TooLarge,
}

/// Canonical keys, each with its ending.
type Parts<K> = Vec<(K, i64)>;

impl<K: Key> Orbits<K> {
    /// Whether some position has been taken for another.
    pub fn was_believed(&self) -> bool {
        self.was_believed
    }

    /// The canonical key under the first `count` symmetries, unchecked. Nothing if the orbit is past the limit.
    pub fn least_image(&mut self, rules: &mut (impl Rules<K> + ?Sized), key: K, count: usize) -> Step<Option<K>, K> {
        let Orbits { members, images, images_made, .. } = self;
        members.restart(key);
        images.clear();
        let mut next = 0;
        while let Some(&member) = members.keys.get(next) {
            if members.keys.len() > limits::SYMMETRY_IMAGES {
                return Ok(None);
            }
            for symmetry in 0..count {
                images.push(members.add(rules.image(member, symmetry)?));
            }
            *images_made += count as u64;
            next += 1;
        }
        if are_permutations(images, count) {
            return Ok(members.keys.iter().min().copied());
        }
        Ok(sink(images, count).into_iter().map(|index| members.keys[index]).min())
    }
}

impl<'a, K: Key, R: Rules<K>> Symmetric<'a, K, R> {
    /// For one question, whose first lookup is taken for its root.
    pub fn new(rules: R, orbits: &'a mut Orbits<K>, key_map: Option<KeyMap<K>>) -> Self {
        orbits.is_at_root = true;
        Symmetric { rules, orbits, key_map }
    }

    #[inline(always)]
    fn by_proved_symmetries(&mut self, key: K) -> Step<K, K> {
        self.key_map.as_ref().and_then(|images| images.least(key)).map_or_else(|| self.rules.canonical_key(key), Ok)
    }

    fn conduct(&mut self, key: K) -> Step<Conduct<K>, K> {
        let mut edges = Vec::new();
        if let Some(value) = self.ending_or_moves(key, &mut edges)? {
            return Ok(Conduct::Ended(value));
        }
        let declared = self.rules.nature().symmetries;
        let mut options = BTreeSet::new();
        let mut parts = Vec::new();
        for edge in edges {
            let is_dropped = edge.flags & NO_PART != 0
                || edge.flags & PART != 0 && self.ending_or_moves(edge.to, &mut Vec::new())?.is_some();
            if !is_dropped {
                let Some(child) = self.orbits.least_image(&mut self.rules, edge.to, declared)? else {
                    return Ok(Conduct::TooLarge);
                };
                parts.push((child, edge.ending));
            }
            if edge.ends_move() {
                parts.sort();
                options.insert((std::mem::take(&mut parts), edge.gain, edge.flags & AGAIN));
            }
        }
        Ok(Conduct::Options(options))
    }

    /// A search that trusts a false symmetry may never come to where it fails, so this walk does not trust it.
    fn check_around(&mut self, root: K) -> Step<(), K> {
        let Some(granted) = self.orbits.budget.grant_for_root() else { return Ok(()) };
        let mut waiting = VecDeque::from([root]);
        let mut edges = Vec::new();
        let mut spent = 0;
        while let Some(key) = waiting.pop_front().filter(|_| spent < granted) {
            if self.orbits.checked_near_roots.contains(&key) {
                continue;
            }
            spent += self.check(key)?;
            self.orbits.checked_near_roots.insert(key);
            self.ending_or_moves(key, &mut edges)?;
            waiting.extend(edges.drain(..).filter(|edge| edge.flags & NO_PART == 0).map(|edge| edge.to));
        }
        self.orbits.budget.spend_on_root(spent);
        Ok(())
    }

    /// Gives the work that it took, in images.
    fn check(&mut self, key: K) -> Step<u64, K> {
        let made_before = self.orbits.images_made;
        let conduct = self.conduct(key)?;
        for symmetry in 0..self.rules.nature().symmetries {
            let image = self.rules.image(key, symmetry)?;
            if conduct.contradicts(&self.conduct(image)?) {
                return Err(Halt::FalseSymmetry(symmetry, key, image).into());
            }
        }
        Ok(self.orbits.images_made - made_before + IMAGES_FOR_EXPANDING)
    }
}

impl<K: Key> Conduct<K> {
    fn contradicts(&self, other: &Conduct<K>) -> bool {
        match (self, other) {
            (Conduct::TooLarge, Conduct::Options(_)) | (Conduct::Options(_), Conduct::TooLarge) => false,
            _ => self != other,
        }
    }
}

/// The members that all further images stay among. That is the whole orbit if the symmetries can be undone;
/// where they cannot, as with sorting, only these are reached from every position of the class.
fn sink(images: &[usize], count: usize) -> Vec<usize> {
    let size = images.len() / count;
    let reached_from = |start: usize| {
        let mut reached = vec![start];
        let mut is_reached = vec![false; size];
        is_reached[start] = true;
        let mut next = 0;
        while let Some(&member) = reached.get(next) {
            let fresh =
                images[member * count..][..count].iter().filter(|&&it| !std::mem::replace(&mut is_reached[it], true));
            reached.extend(fresh);
            next += 1;
        }
        reached
    };
    let mut sink: Vec<usize> = (0..size).collect();
    while let Some(smaller) = sink.iter().rev().map(|&it| reached_from(it)).find(|it| it.len() < sink.len()) {
        sink = smaller;
    }
    sink
}

/// Whether each symmetry can be undone on this orbit.
#[inline(always)]
fn are_permutations(images: &[usize], count: usize) -> bool {
    (0..count).all(|symmetry| {
        let mut is_hit = smallvec::SmallVec::<[bool; 64]>::from_elem(false, images.len() / count);
        images.iter().skip(symmetry).step_by(count).all(|&image| !std::mem::replace(&mut is_hit[image], true))
    })
}

impl<K: Key, R: Rules<K>> Rules<K> for Symmetric<'_, K, R> {
    fn nature(&self) -> Nature {
        self.rules.nature()
    }

    fn ending(&mut self, key: K) -> Step<Option<i64>, K> {
        self.rules.ending(key)
    }

    #[inline(always)]
    fn expand(&mut self, key: K, edges: &mut Vec<Edge<K>>) -> Step<Option<i64>, K> {
        self.rules.expand(key, edges)
    }

    fn list(&mut self, key: K, wanted: Wanted, edges: &mut Vec<Edge<K>>) -> Step<Option<i64>, K> {
        self.rules.list(key, wanted, edges)
    }

    fn list_relevant(&mut self, key: K, wanted: Wanted, edges: &mut Vec<Edge<K>>) -> Step<(), K> {
        self.rules.list_relevant(key, wanted, edges)
    }

    fn is_cut_off(&mut self, key: K) -> Step<bool, K> {
        self.rules.is_cut_off(key)
    }

    #[inline]
    fn with_turn(&mut self, key: K, turn: usize) -> Step<K, K> {
        self.rules.with_turn(key, turn)
    }

    fn charge(&mut self, positions: u64, nodes: u64) -> Step<(), K> {
        self.rules.charge(positions, nodes)
    }

    fn hints(&mut self, key: K) -> Step<Hints, K> {
        self.rules.hints(key)
    }

    fn fork(&mut self) -> Step<Option<Fork<K>>, K> {
        // A fork looks positions up by itself.
        self.orbits.was_believed |= self.rules.nature().trusted_symmetries > 0;
        let mut fork = self.rules.fork()?;
        if let (Some(fork), Some(key_map)) = (&mut fork, &self.key_map) {
            fork.adopt(key_map.clone());
        }
        Ok(fork)
    }

    fn estimate_by_slots(&self, key: K) -> Option<super::SlotSum<K>> {
        self.rules.estimate_by_slots(key)
    }

    fn as_positional(&mut self, key: K) -> Step<Option<super::Positional>, K> {
        self.rules.as_positional(key)
    }

    fn count_below(&mut self, key: K, standing: Standing, most: u64) -> Step<Option<Census<u64>>, K> {
        self.rules.count_below(key, standing, most)
    }

    fn count_sequences(&mut self, key: K, depth: usize, most: u64) -> Step<Option<u64>, K> {
        self.rules.count_sequences(key, depth, most)
    }

    fn list_images(&self, key: K, images: &mut Vec<K>) -> Option<()> {
        match &self.key_map {
            Some(key_map) => key_map.list(key, images),
            None => self.nature().cost_of_symmetry().is_none().then(|| images.push(key)),
        }
    }

    fn canonical_key(&mut self, key: K) -> Step<K, K> {
        let Nature { symmetries, trusted_symmetries, .. } = self.rules.nature();
        if symmetries == 0 {
            return self.by_proved_symmetries(key);
        }
        if std::mem::take(&mut self.orbits.is_at_root) {
            self.check_around(key)?;
        } else if self.orbits.budget.allows_check_in_search() {
            let work = self.check(key)?;
            self.orbits.budget.spend_in_search(work);
        }
        if trusted_symmetries == 0 {
            self.orbits.budget.earn(1);
            return self.by_proved_symmetries(key);
        }
        let made_before = self.orbits.images_made;
        let least = self.orbits.least_image(&mut self.rules, key, trusted_symmetries)?.unwrap_or(key);
        self.orbits.budget.earn(self.orbits.images_made - made_before);
        self.orbits.was_believed |= least != key;
        Ok(least)
    }
}
