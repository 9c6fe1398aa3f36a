//! The one interface between a game and a solver, and the wrappers over it.
//!
//! A solver sees a position as an opaque key. Keys are exact: two positions never share one.

pub mod lattice;
mod misere;
mod positional;
mod slanted;
mod slot_sum;
mod spot_checks;
mod sums;
mod symmetry;

use std::hash::Hash;

use hissho_base::{Cause, Diagnostic, limits, mistake, watch};

pub use misere::Misere;
pub use positional::{Place, Positional};
pub use slanted::{Slanted, SlantedKeys};
pub use slot_sum::SlotSum;
pub use spot_checks::CheckBudget;
pub use sums::{PartId, PartOption, Parts, SumKeys, WholeSum};
pub use symmetry::{Orbits, Symmetric};

/// A few machine words.
pub trait Key: Copy + Ord + Hash + AsRef<[u64]> + AsMut<[u64]> + Send + Sync + 'static {
    const ZERO: Self;
}

impl<const WORDS: usize> Key for [u64; WORDS] {
    const ZERO: Self = [0; WORDS];
}

/// One move, or one part of a move that splits. Compiled code writes these, so the layout is fixed.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Edge<K> {
    pub to: K,
    pub gain: i64,
    /// The child's value for its player to move if a terminal rule ends it, else [`GOES_ON`].
    pub ending: i64,
    pub flags: u64,
}

pub const GOES_ON: i64 = i64::MIN;

/// The same player moves next.
pub const AGAIN: u64 = 1;
/// One part of a `split`. Every such move ends with an edge that has [`LAST_PART`] too.
pub const PART: u64 = 2;
pub const LAST_PART: u64 = 4;
/// A `split` into no parts: the key means nothing, and the ending is a loss.
pub const NO_PART: u64 = 8;

/// Stands for a move's name and arguments, in any position. Different moves may share one, so it only guides.
pub type MoveId = u16;
/// Where [`Rules::list`] puts it in an edge's flags.
pub const ID_SHIFT: u32 = 16;
pub const TAGS: usize = 64;

/// Which moves a search needs to see. It is two plain words, so that it travels in registers to compiled code.
#[derive(Clone, Copy)]
pub struct Wanted {
    /// The id of the only moves that are wanted, or -1. With one, the list says nothing of whether there are others.
    pub id: i32,
    /// The bits of an id that must agree.
    pub mask: i32,
    /// The list ends with the first move that passes the turn and leaves the other player with this ending.
    pub decisive: i64,
}

impl Wanted {
    pub const ALL: Wanted = Wanted { id: -1, mask: -1, decisive: i64::MAX };

    /// All moves of a puzzle, where no child can be a goal. Their endings need not be looked at.
    pub const FAR_FROM_GOALS: Wanted = Wanted { decisive: i64::MAX - 1, ..Wanted::ALL };

    /// All, as far as the first that wins at once. A scoring game has no such move.
    #[inline(always)]
    pub fn until_won(is_scoring: bool) -> Wanted {
        if is_scoring { Wanted::ALL } else { Wanted { decisive: -1, ..Wanted::ALL } }
    }

    #[inline(always)]
    pub fn only(id: MoveId) -> Wanted {
        Wanted { id: id.into(), mask: -1, decisive: -1 }
    }

    /// Those with this [`Edge::tag`].
    #[inline(always)]
    pub fn tagged(tag: usize) -> Wanted {
        Wanted { id: tag as i32, mask: TAGS as i32 - 1, ..Wanted::ALL }
    }

    #[inline(always)]
    pub fn is_whole(self) -> bool {
        self.id < 0
    }

    /// Gives ids to the edges from `first` on, and drops those that are not wanted.
    pub fn apply<K>(self, edges: &mut Vec<Edge<K>>, first: usize, mut id_of: impl FnMut(usize) -> MoveId) {
        for (index, mut edge) in edges.split_off(first).into_iter().enumerate() {
            edge.flags |= u64::from(id_of(index)) << ID_SHIFT;
            if self.is_whole() || self.id == i32::from(edge.id()) & self.mask {
                let is_decisive = !edge.is_again() && self.decisive == edge.ending;
                edges.push(edge);
                if is_decisive {
                    break;
                }
            }
        }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Hints {
    pub estimate: i64,
    pub known: Option<Known>,
}

/// What the `known` rules claim together: the value lies between these two, ends included.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Known {
    pub lower: i64,
    pub upper: i64,
    /// Whether all of them are.
    pub is_assumed: bool,
}

impl Known {
    #[inline(always)]
    pub fn exact_value(self) -> Option<i64> {
        (self.lower == self.upper).then_some(self.lower)
    }

    pub fn admits(self, value: i64) -> bool {
        (self.lower..=self.upper).contains(&value)
    }

    pub fn and(self, other: Known) -> Known {
        Known {
            lower: self.lower.max(other.lower),
            upper: self.upper.min(other.upper),
            is_assumed: self.is_assumed && other.is_assumed,
        }
    }
}

/// Which symmetries and `known` rules a question may rest on. The others only order moves, and all are spot-checked.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Trust {
    Nothing,
    #[default]
    Assumptions,
    /// For counts that are defined by the declared symmetries, and for work whose result is checked afterwards.
    Everything,
}

impl Trust {
    #[inline(always)]
    pub fn believes(self, is_assumed: bool) -> bool {
        self == Trust::Everything || self == Trust::Assumptions && is_assumed
    }
}

/// The proved symmetries, on keys. Both methods give nothing where some image does not fit the keys.
pub trait Images<K>: Send + Sync {
    fn least(&self, key: K) -> Option<K>;

    /// Appends all, unless they are too many.
    fn list(&self, key: K, images: &mut Vec<K>) -> Option<()>;
}

pub type KeyMap<K> = std::sync::Arc<dyn Images<K>>;

/// Rules that another thread can take.
pub type Fork<K> = Box<dyn Rules<K> + Send>;

impl<K> Edge<K> {
    #[inline]
    pub fn id(&self) -> MoveId {
        (self.flags >> ID_SHIFT) as MoveId
    }

    /// So little of its id that a table has room for it.
    #[inline]
    pub fn tag(&self) -> usize {
        usize::from(self.id()) % TAGS
    }

    /// In a game without scores.
    #[inline]
    pub fn wins_at_once(&self) -> bool {
        self.ending == -1 && !self.is_again()
    }

    #[inline]
    pub fn ending(&self) -> Option<i64> {
        (self.ending != GOES_ON).then_some(self.ending)
    }

    #[inline]
    pub fn is_again(&self) -> bool {
        self.flags & AGAIN != 0
    }

    /// Whether the next edge belongs to another move.
    #[inline]
    pub fn ends_move(&self) -> bool {
        self.flags & (PART | LAST_PART) != PART
    }

    /// Without its gain, unless that is a score. A puzzle's gains decide no outcome.
    #[inline]
    pub fn scored(self, is_scoring: bool) -> Edge<K> {
        Edge { gain: if is_scoring { self.gain } else { 0 }, ..self }
    }

    /// What the move is worth to its player, if the child is worth `value` to the child's.
    #[inline]
    pub fn worth(&self, value: i64) -> i64 {
        if self.is_again() { self.gain + value } else { self.gain - value }
    }

    /// The child's values between which the move's worth lies between `alpha` and `beta`.
    #[inline]
    pub fn window(&self, alpha: i64, beta: i64) -> (i64, i64) {
        if self.is_again() { (alpha - self.gain, beta - self.gain) } else { (self.gain - beta, self.gain - alpha) }
    }
}

/// Why a solver stopped without an answer.
pub enum Halt<K> {
    /// A mistake in the rules, or a limit.
    Error(Diagnostic),
    /// A position does not fit the keys. The engine starts again with larger ones.
    Outgrown,
    /// The node budget is used up.
    Spent,
    /// Each position leads to the next, and the last to the first.
    Cycle(Vec<K>),
    /// The same, where a move gains in a scoring game, or all together do in a puzzle.
    GainingCycle(Vec<K>),
    /// An ending that the player to move does not lose, where Grundy values need that.
    NotLost(K),
    /// This symmetry turns the first position into the second, which plays differently.
    FalseSymmetry(usize, K, K),
    /// A `known` rule is wrong here. If no true value was found, it contradicts itself one move on.
    FalseKnown { position: K, found: Option<i64> },
    /// An `only` rule leaves out every best move here.
    FalseRelevance { position: K, best: i64, best_kept: i64 },
}

impl<K> Halt<K> {
    pub fn map<P>(self, mut convert: impl FnMut(K) -> P) -> Halt<P> {
        match self {
            Halt::Error(error) => Halt::Error(error),
            Halt::Outgrown => Halt::Outgrown,
            Halt::Spent => Halt::Spent,
            Halt::Cycle(keys) => Halt::Cycle(keys.into_iter().map(convert).collect()),
            Halt::GainingCycle(keys) => Halt::GainingCycle(keys.into_iter().map(convert).collect()),
            Halt::FalseKnown { position, found } => Halt::FalseKnown { position: convert(position), found },
            Halt::FalseRelevance { position, best, best_kept } => {
                Halt::FalseRelevance { position: convert(position), best, best_kept }
            }
            Halt::NotLost(key) => Halt::NotLost(convert(key)),
            Halt::FalseSymmetry(symmetry, key, image) => Halt::FalseSymmetry(symmetry, convert(key), convert(image)),
        }
    }
}

/// For proofs and databases, whose formats give endless play no score.
pub fn scoring_cycle() -> Diagnostic {
    mistake!("positions of a scoring game must not repeat in a proof or a database").because(Cause::ScoringCycle)
}

/// Boxed, so that the results of the hottest calls come back in registers.
pub type Step<T, K> = Result<T, Box<Halt<K>>>;

impl<K> From<Diagnostic> for Box<Halt<K>> {
    #[cold]
    fn from(error: Diagnostic) -> Box<Halt<K>> {
        Box::new(Halt::Error(error))
    }
}

#[derive(Clone, Copy, Default)]
pub struct Nature {
    pub is_puzzle: bool,
    pub is_scoring: bool,
    /// Whether it is a puzzle with `gain`.
    pub has_costs: bool,
    pub has_estimate: bool,
    /// Whether it may be taken for a bound on the author's word.
    pub estimate_is_assumed: bool,
    /// Whether hints give an estimate, be it one that the compiler made up.
    pub has_guide: bool,
    /// Whether `known` rules speak of values, and whether some say which moves matter.
    pub has_known: bool,
    pub has_relevance: bool,
    /// Whether all of the latter are assumed.
    pub relevance_is_assumed: bool,
    pub trust: Trust,
    pub symmetries: usize,
    /// How many of those, counted from the first, may be believed.
    pub trusted_symmetries: usize,
    /// Whether the turn always passes, and no ending is a win for the player to move.
    pub only_movers_win: bool,
    pub stuck_is_a_draw: bool,
    /// Whether play can end other than for lack of a move.
    pub has_terminals: bool,
    /// How many may work on this question.
    pub threads: usize,
    pub proved: Proved,
}

impl Nature {
    #[inline(always)]
    pub fn believes(&self, known: Known) -> bool {
        self.proved.lemmas_are_true || self.trust.believes(known.is_assumed)
    }

    /// Whether it is believed without a proof.
    #[inline(always)]
    pub fn assumes(&self, known: Known) -> bool {
        !self.proved.lemmas_are_true && self.trust.believes(known.is_assumed)
    }

    /// Whether a search for a value may leave out the moves that do not matter.
    #[inline(always)]
    pub fn narrows(&self) -> bool {
        self.has_relevance && (self.proved.relevance_is_true || self.trust.believes(self.relevance_is_assumed))
    }

    pub fn has_unproved_lemmas(&self) -> bool {
        self.has_known && !self.proved.lemmas_are_true || self.has_relevance && !self.proved.relevance_is_true
    }

    /// What a canonical key costs, as a power of 2, if there is any symmetry to use.
    #[inline(always)]
    pub fn cost_of_symmetry(&self) -> Option<u32> {
        match self.trusted_symmetries {
            0 => self.proved.symmetries.checked_ilog2().map(|doublings| doublings / 2),
            assumed => Some(assumed.min(4) as u32),
        }
    }
}

/// What has been shown from the rules, for all that play can reach.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Proved {
    /// How many images a canonical key takes. With any, no declared symmetry is trusted.
    pub symmetries: usize,
    /// Then they are all trusted, as if they were assumed.
    pub declared_symmetries_are_true: bool,
    pub lemmas_are_true: bool,
    pub relevance_is_true: bool,
    /// In a puzzle: at least minus the estimate remains, in cost if it has costs and otherwise in moves.
    pub estimate_is_bound: bool,
    pub no_move_gains: bool,
    /// From any one position to a goal.
    pub routes_are_equally_long: bool,
}

/// Nodes, and the leaves that are lost, drawn and won.
#[derive(Clone, Default)]
pub struct Census<N> {
    pub nodes: N,
    pub leaves: [N; 3],
}

/// What decides how a position's leaves count, both for the root's player: 1 or -1 for whose move it is, and the score.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Standing {
    pub side: i64,
    pub lead: i64,
}

impl Standing {
    /// The index among [`Census::leaves`] of an ending with this value.
    #[inline(always)]
    pub fn leaf(self, value: i64) -> usize {
        ((self.lead + self.side * value).signum() + 1) as usize
    }
    #[inline(always)]
    pub fn after<K>(self, edge: &Edge<K>) -> Result<Standing, Diagnostic> {
        let lead = self.lead + self.side * edge.gain;
        if lead.abs() > limits::SCORE {
            return Err(limits::score_exceeded());
        }
        Ok(Standing { side: if edge.is_again() { self.side } else { -self.side }, lead })
    }
}

pub trait Rules<K: Key> {
    fn nature(&self) -> Nature;

    /// The value for the player to move, if a terminal rule ends the game.
    fn ending(&mut self, key: K) -> Step<Option<i64>, K>;

    /// Appends the moves of a position that no terminal rule ends. If there are none, gives its value.
    fn expand(&mut self, key: K, edges: &mut Vec<Edge<K>>) -> Step<Option<i64>, K>;

    /// As [`Rules::expand`], for any position.
    fn ending_or_moves(&mut self, key: K, edges: &mut Vec<Edge<K>>) -> Step<Option<i64>, K> {
        self.ending(key)?.map_or_else(|| self.expand(key, edges), |value| Ok(Some(value)))
    }

    /// As [`Rules::expand`], with ids. It counts no work: whoever calls it owes a [`Rules::charge`].
    fn list(&mut self, key: K, wanted: Wanted, edges: &mut Vec<Edge<K>>) -> Step<Option<i64>, K> {
        let first = edges.len();
        let stuck = self.expand(key, edges)?;
        wanted.apply(edges, first, |index| index as MoveId);
        Ok(stuck.filter(|_| wanted.is_whole()))
    }

    /// As [`Rules::list`], but only the moves that matter. Where no `only` rule leaves any, it appends nothing.
    fn list_relevant(&mut self, _key: K, _wanted: Wanted, _edges: &mut Vec<Edge<K>>) -> Step<(), K> {
        Ok(())
    }

    /// Of a position where play has ended with the value 0: whether that stands for `unknown`.
    fn is_cut_off(&mut self, _key: K) -> Step<bool, K> {
        Ok(false)
    }

    /// The same position with this player to move, in a game with players.
    fn with_turn(&mut self, key: K, _turn: usize) -> Step<K, K> {
        Ok(key)
    }

    /// Counts work that was done, and halts if no more is allowed.
    fn charge(&mut self, _positions: u64, _nodes: u64) -> Step<(), K> {
        Ok(watch::check()?)
    }

    fn hints(&mut self, _key: K) -> Step<Hints, K> {
        Ok(Hints::default())
    }

    /// The estimate but for a constant, where it is a proved bound of that form, for all play from this position.
    fn estimate_by_slots(&self, _key: K) -> Option<SlotSum<K>> {
        None
    }

    /// The same rules as machine code alone, if they can be had so. They may halt at any position.
    fn fork(&mut self) -> Step<Option<Fork<K>>, K> {
        Ok(None)
    }

    /// What is left of the game, if it is proved to be of that kind. The first call for a variant takes long.
    fn as_positional(&mut self, _key: K) -> Step<Option<Positional>, K> {
        Ok(None)
    }

    /// The position with the other player to move. Play may never reach it, so only a fork offers this.
    fn pass(&self, _key: K) -> Option<K> {
        None
    }

    /// A short cut, for rules that have one: the tree below a position, if it takes about `most` expansions or fewer.
    fn count_below(&mut self, _key: K, _standing: Standing, _most: u64) -> Step<Option<Census<u64>>, K> {
        Ok(None)
    }

    /// The same for the number of sequences of `depth` moves, which is at least 1, from a position where play goes on.
    fn count_sequences(&mut self, _key: K, _depth: usize, _most: u64) -> Step<Option<u64>, K> {
        Ok(None)
    }

    /// A short cut that a fork of a scoring game may have, for a position where play goes on: a bound on its value that is
    /// on the same side of `threshold`, if that takes at most `most` positions. Also gives how many it took.
    fn test_below(&mut self, _key: K, _threshold: i64, _most: u64) -> (Option<i64>, u64) {
        (None, 0)
    }

    /// What one of the declared symmetries makes of a position.
    fn image(&mut self, key: K, _symmetry: usize) -> Step<K, K> {
        Ok(key)
    }

    /// Appends all keys that have the same canonical key, if the rules can list them.
    fn list_images(&self, _key: K, _images: &mut Vec<K>) -> Option<()> {
        None
    }

    /// Gives a fork the proved symmetries.
    fn adopt(&mut self, _key_map: KeyMap<K>) {}

    /// A position that plays like this one by the proved or the trusted symmetries, and stands for all that do.
    fn canonical_key(&mut self, key: K) -> Step<K, K> {
        Ok(key)
    }
}
