//! Best-first search for the quiet moves that lead to sequences of threats.
//!
//! Each node has a *cost*: a guess at the work that its proof still needs, as a proof number is. The attacker follows the
//! cheapest of a few likely moves, and the defender the dearest reply, which shows soonest that a move is bad.

use std::cmp::Reverse;
use std::sync::Mutex;

use hissho_base::{threads, watch};
use hissho_rules::Place;

use super::board::{Board, Places, Side};
use super::tactics::Tactics;
use super::zones::{Cover, Zone};

pub const HOPELESS: u64 = 1 << 40;
const FIRST_COST: u64 = 16;
/// Of each move, so that a long run of forcing moves does not look free.
const COST_OF_A_MOVE: u64 = 4;
/// How many proofs like the one against a pass the replies will need.
const PROOFS_FOR_A_PASS: u64 = 30;

/// For a sequence of threats. A node that is often visited gets a longer search.
const FIRST_POSITIONS: u64 = 300;
const POSITIONS_FOR_A_VISIT: u64 = 20;
const MOST_POSITIONS: u64 = 200_000;

/// Those that are looked at, and those of them that are tried.
const CANDIDATES: usize = 30;
const LIKELY_MOVES: usize = 12;

/// The positions for which threads work on different replies before they meet again.
const SHIFT: u64 = 8_000;
const HELPER_STACK: usize = 8 << 20;

/// A position with the attacker to move, and no sequence of threats that was quickly found.
pub struct Attack {
    /// Empty until its first visit.
    moves: Vec<Move>,
    /// Of the last search for a sequence.
    positions: u64,
    visits: u64,
    pub cost: u64,
}

struct Move {
    place: Place,
    /// Among the likely moves.
    rank: u64,
    defence: Defence,
}

/// A position with the defender to move.
pub enum Defence {
    New,
    /// It is not yet known how the attacker wins against a pass.
    Pass(Box<Attack>),
    Replies(Box<Replies>),
}

pub struct Replies {
    cover: Cover,
    /// Those that have been tried, and have no answer yet.
    open: Vec<(Place, Attack)>,
    tried: u64,
    cost: u64,
}

impl Attack {
    /// The zone instead, if a sequence of threats wins at once.
    pub fn new(tactics: &mut Tactics) -> Result<Zone, Attack> {
        let is_lost = tactics.board.prospects(Side::Defender, 0).has_won;
        let cost = if is_lost { HOPELESS } else { FIRST_COST };
        tactics.prove(FIRST_POSITIONS).ok_or(Attack { moves: Vec::new(), positions: FIRST_POSITIONS, visits: 0, cost })
    }

    /// Does a little more work, and gives the zone if that ends the proof.
    pub fn develop(&mut self, tactics: &mut Tactics, helpers: &mut [Tactics]) -> Option<Zone> {
        self.visits += 1;
        if self.positions <= MOST_POSITIONS.min(self.visits * POSITIONS_FOR_A_VISIT) {
            self.positions *= 4;
            if let Some(zone) = tactics.prove(self.positions) {
                return Some(zone);
            }
        }
        if self.visits == 1 {
            let new = |(place, rank)| Move { place, rank, defence: Defence::New };
            self.moves = likely_moves(tactics).into_iter().zip(0..).map(new).collect();
        }
        if let Some(Move { place, defence, .. }) = self.moves.iter_mut().min_by_key(|it| it.cost())
            && let Some(zone) = tactics.after(Side::Attacker, *place, |tactics| defence.develop(tactics, helpers))
        {
            tactics.sequences.habits.insert(tactics.board.hash_of(Side::Attacker), *place);
            return Some(zone.before_attack(*place));
        }
        self.moves.retain(|it| it.defence.cost() < HOPELESS);
        self.cost = self.moves.iter().map(Move::cost).min().unwrap_or(HOPELESS);
        None
    }
}

impl Move {
    fn cost(&self) -> u64 {
        let cost = self.defence.cost();
        (COST_OF_A_MOVE + cost + cost * self.rank / 4).min(HOPELESS - 1)
    }
}

/// The likeliest comes first.
fn likely_moves(tactics: &mut Tactics) -> Places {
    /// Against [`Board::urgency`].
    const WORTH_OF_A_THREAT: u32 = 20;
    let board = &tactics.board;
    let theirs = board.prospects(Side::Defender, 2);
    let forcing = board.prospects(Side::Attacker, 2).forcing_places();
    let mut places: Places = board.free_places().collect();
    if !theirs.wins.is_empty() {
        places.retain(|&mut place| theirs.wins[..] == [place]);
    } else if theirs.fork().is_some() {
        places.retain(|&mut place| forcing.contains(&place) || theirs.fork_without(Some(place)).is_none());
    }
    let habit = tactics.sequences.habits.get(&board.hash_of(Side::Attacker)).copied();
    places.sort_by_cached_key(|&place| Reverse((Some(place) == habit, board.urgency(place))));
    places.truncate(CANDIDATES);
    places.sort_by_cached_key(|&place| {
        let threats = tactics.after(Side::Attacker, place, |it| it.sequences.count_threats(&it.board));
        let merit = tactics.board.urgency(place) + threats as u32 * WORTH_OF_A_THREAT;
        // Forcing moves lead to no quick win here, and are mostly better kept.
        Reverse((Some(place) == habit, if forcing.contains(&place) { merit / 4 } else { merit }))
    });
    places.truncate(LIKELY_MOVES);
    places
}

impl Defence {
    pub fn cost(&self) -> u64 {
        let cost = match self {
            Defence::New => FIRST_COST,
            Defence::Pass(attack) => attack.cost * PROOFS_FOR_A_PASS,
            Defence::Replies(replies) => replies.cost,
        };
        cost.min(HOPELESS)
    }

    /// As [`Attack::develop`].
    pub fn develop(&mut self, tactics: &mut Tactics, helpers: &mut [Tactics]) -> Option<Zone> {
        match self {
            Defence::New => match Attack::new(tactics) {
                Ok(after_a_pass) => *self = Defence::with_replies(&tactics.board, after_a_pass),
                Err(attack) => *self = Defence::Pass(Box::new(attack)),
            },
            Defence::Pass(attack) => {
                let after_a_pass = attack.develop(tactics, helpers)?;
                *self = Defence::with_replies(&tactics.board, after_a_pass);
            }
            Defence::Replies(replies) => replies.develop(tactics, helpers),
        }
        let Defence::Replies(replies) = self else { return None };
        replies.guess_cost();
        replies.cover.zone()
    }

    fn with_replies(board: &Board, after_a_pass: Zone) -> Defence {
        let cover = Cover::new(board, after_a_pass);
        Defence::Replies(Box::new(Replies { cover, open: Vec::new(), tried: 0, cost: 0 }))
    }
}

impl Replies {
    fn guess_cost(&mut self) {
        let of_open: u64 = self.open.iter().map(|(_, attack)| attack.cost).sum();
        let open = self.open.len() as u64;
        let untried = self.cover.unanswered.len() as u64 - open;
        // The untried ones will hold out about as often as the others have.
        self.cost = 1 + of_open + untried * (FIRST_COST * open + FIRST_COST / 4) / (self.tried + 16);
    }

    fn develop(&mut self, tactics: &mut Tactics, helpers: &mut [Tactics]) {
        if self.open.len() < self.cover.unanswered.len() {
            return self.try_until_one_holds(tactics);
        }
        self.open.sort_by_key(|(_, attack)| Reverse(attack.cost));
        let answers = match &mut self.open[..] {
            [] => Vec::new(),
            several @ [_, _, ..] if !helpers.is_empty() => work_a_shift(several, tactics, helpers),
            [(reply, dearest), ..] => {
                let zone = tactics.after(Side::Defender, *reply, |tactics| dearest.develop(tactics, helpers));
                zone.map(|zone| (*reply, zone)).into_iter().collect()
            }
        };
        for (reply, zone) in answers {
            self.answer(&tactics.board, reply, &zone);
        }
    }

    fn try_until_one_holds(&mut self, tactics: &mut Tactics) {
        let mut untried = self.cover.unanswered.clone();
        untried.retain(|place| self.open.iter().all(|open| open.0 != *place));
        untried.sort_by_cached_key(|&place| Reverse(tactics.board.urgency(place)));
        for reply in untried {
            if !self.cover.unanswered.contains(&reply) {
                continue;
            }
            self.tried += 1;
            match tactics.after(Side::Defender, reply, Attack::new) {
                Ok(zone) => self.answer(&tactics.board, reply, &zone),
                Err(attack) => return self.open.push((reply, attack)),
            }
        }
    }

    fn answer(&mut self, board: &Board, reply: Place, zone: &Zone) {
        self.cover.answer(board, reply, zone);
        self.open.retain(|(place, _)| self.cover.unanswered.contains(place));
    }
}

/// Each thread takes the next of these replies whenever it has answered one. Gives the answers.
fn work_a_shift(open: &mut [(Place, Attack)], tactics: &mut Tactics, helpers: &mut [Tactics]) -> Vec<(Place, Zone)> {
    let waiting = Mutex::new(open.iter_mut());
    let next = || waiting.lock().ok()?.next();
    let work = |tactics: &mut Tactics| {
        let end = tactics.sequences.positions + SHIFT;
        let goes_on = |tactics: &Tactics| tactics.sequences.positions < end && watch::is_calm();
        let mut answers = Vec::new();
        while goes_on(tactics)
            && let Some((reply, attack)) = next()
        {
            let mut zone = None;
            while zone.is_none() && attack.cost < HOPELESS && goes_on(tactics) {
                zone = tactics.after(Side::Defender, *reply, |tactics| attack.develop(tactics, &mut []));
            }
            answers.extend(zone.map(|zone| (*reply, zone)));
        }
        answers
    };
    helpers.iter_mut().for_each(|helper| helper.board.follow(&tactics.board));
    std::thread::scope(|scope| {
        let start = |helper| threads::spawn(scope, HELPER_STACK, || work(helper));
        let running: Vec<_> = helpers.iter_mut().filter_map(start).collect();
        let mut answers = work(tactics);
        for thread in running {
            answers.extend(thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)));
        }
        answers
    })
}
