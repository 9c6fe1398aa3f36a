//! The lost positions of a cube, by sieving: each marks all that have a move to it, which the moves' automata list.
//!
//! Few positions are lost, so this takes far less than trying every move, and automata need large tables to be learned from.

use std::sync::Arc;

use hissho_automata::games::{Game, WIDEST};
use hissho_automata::{Automaton, Compiler, Formula, Linear, Track};
use hissho_base::{Result, memory, watch};

/// An automaton in base 2 that reads from the highest digit, with some tracks *free* and the others given by a point.
struct Matcher {
    automaton: Arc<Automaton>,
    dead: Option<u32>,
    /// For each track of the automaton, the coordinate that gives it.
    given: Vec<Option<usize>>,
    free: Vec<usize>,
}

pub struct Sieve {
    width: usize,
    /// The positions that are lost unless some move leads to another such.
    open: Matcher,
    moves: Vec<Matcher>,
}

/// A point's index has `digits` bits of each coordinate, the first highest.
struct Cube {
    width: usize,
    digits: usize,
    is_won: Vec<u64>,
    steps_left: u64,
}

/// A matcher at one point.
struct Walk<'a> {
    next: &'a [u32],
    letters: usize,
    is_accepting: &'a [bool],
    dead: Option<u32>,
    /// At each place, what the given tracks add to the letter.
    given: Vec<usize>,
    /// For each choice of free digits, what it adds to the letter, and at the lowest place to the index.
    choices: Vec<(usize, usize)>,
    first_index: usize,
}

impl Matcher {
    fn new(automaton: Arc<Automaton>, free: Vec<usize>) -> Matcher {
        let coordinate = |&track: &Track| (!free.contains(&(track as usize))).then_some(track as usize % WIDEST);
        Matcher {
            dead: automaton.table().dead_state(),
            given: automaton.tracks().iter().map(coordinate).collect(),
            free,
            automaton,
        }
    }

    fn at(&self, cube: &Cube, index: usize) -> Walk<'_> {
        let shift = |coordinate: usize| (cube.width - 1 - coordinate) * cube.digits;
        let given_at = |place: usize| {
            let digits =
                self.given.iter().map(|it| it.map_or(0, |coordinate| index >> (shift(coordinate) + place) & 1));
            digits.rfold(0, |high, digit| 2 * high + digit)
        };
        let mut choices = vec![(0, 0)];
        for &coordinate in &self.free {
            let letter =
                self.automaton.tracks().iter().position(|&it| it as usize == coordinate).map_or(0, |at| 1 << at);
            choices.extend(choices.clone().iter().map(|(low, step)| (low + letter, step + (1 << shift(coordinate)))));
        }
        let first_index = self.free.iter().fold(index, |index, &it| index & !(((1 << cube.digits) - 1) << shift(it)));
        let table = self.automaton.table();
        let given = (0..cube.digits).map(given_at).collect();
        Walk {
            next: &table.next,
            letters: table.letters(),
            is_accepting: &table.is_accepting,
            dead: self.dead,
            given,
            choices,
            first_index,
        }
    }
}

impl Walk<'_> {
    /// The states and the indices that one more digit leads to.
    fn below(&self, state: u32, index: usize, place: usize) -> impl Iterator<Item = (u32, usize)> {
        let row = &self.next[state as usize * self.letters + self.given[place]..];
        let all = self.choices.iter().map(move |&(letter, step)| (row[letter], index + (step << place)));
        all.filter(|(state, _)| Some(*state) != self.dead)
    }
}

impl Cube {
    fn mark(&mut self, walk: &Walk, state: u32, index: usize, place: usize) {
        self.steps_left = self.steps_left.saturating_sub(1);
        for (state, index) in walk.below(state, index, place) {
            if place == 0 {
                self.is_won[index / 64] |= u64::from(walk.is_accepting[state as usize]) << (index % 64);
            } else if self.steps_left > 0 {
                self.mark(walk, state, index, place - 1);
            }
        }
    }

    /// Of the `2 ** place` points from that index on, as far as one word shows.
    fn are_all_won(&self, index: usize, place: usize) -> bool {
        place <= 6 && (self.is_won[index / 64] >> (index % 64)).trailing_ones() >= 1 << place
    }
}

impl Sieve {
    /// If the players take turns, and every move lowers the position in dictionary order and stays within any cube. The
    /// compiler reads base 2 from the highest digit.
    pub fn new(game: &Game, domain: &Formula, compiler: &mut Compiler) -> Result<Option<Sieve>> {
        let coordinates: Vec<_> = (0..game.width as Track).map(Linear::variable).collect();
        let within = compiler.automaton(domain)?;
        if game.moves.iter().any(|it| it.again || it.parts.len() != 1)
            || compiler.is_satisfiable(&game.rises(&within, &coordinates, false))?
        {
            return Ok(None);
        }
        let mut moves = Vec::new();
        for played in &game.moves {
            let relation = played.relation.clone() & domain.clone();
            let changed: Vec<_> = (0..game.width).filter(|&at| played.parts[0][at] as usize != at).collect();
            let exceeds_all = |&at: &usize| {
                let after = Linear::variable(played.parts[0][at]);
                relation.clone() & Formula::all(coordinates.iter().map(|it| Formula::less(it.clone(), after.clone())))
            };
            if compiler.is_satisfiable(&Formula::any(changed.iter().map(exceeds_all)))? {
                return Ok(None);
            }
            moves.push(Matcher::new(compiler.automaton(&relation)?, changed));
        }
        let open = Formula::all([domain.clone(), !game.has_won.clone(), !game.wins_at_once.clone()]);
        Ok(Some(Sieve {
            width: game.width,
            open: Matcher::new(compiler.automaton(&open)?, vec![game.width - 1]),
            moves,
        }))
    }

    /// Those with at most so many binary digits in each number. Nothing if that takes more steps or memory than there are.
    pub fn lost(&self, digits: usize, steps: u64) -> Result<Option<Vec<Vec<u64>>>> {
        let words = (1usize << (digits * self.width)).div_ceil(64);
        if words > memory::available() / 32 {
            return Ok(None);
        }
        let mut cube = Cube { width: self.width, digits, is_won: vec![0; words], steps_left: steps };
        let mut lost = Vec::new();
        for row in 0..1 << (digits * (self.width - 1)) {
            watch::check()?;
            let walk = self.open.at(&cube, row << digits);
            self.scan(&mut cube, &walk, 0, row << digits, digits - 1, &mut lost);
            if cube.steps_left == 0 || lost.len() > memory::available() / 1_024 {
                return Ok(None);
            }
        }
        let point =
            |index: usize| (0..self.width).rev().map(|at| (index >> (at * digits)) as u64 % (1 << digits)).collect();
        Ok(Some(lost.into_iter().map(point).collect()))
    }

    /// Along one row, upward.
    fn scan(&self, cube: &mut Cube, walk: &Walk, state: u32, index: usize, place: usize, lost: &mut Vec<usize>) {
        for (state, index) in walk.below(state, index, place) {
            if cube.are_all_won(index, place) {
                continue;
            } else if place > 0 {
                self.scan(cube, walk, state, index, place - 1, lost);
            } else if walk.is_accepting[state as usize] {
                lost.push(index);
                for backward in self.moves.iter().map(|it| it.at(cube, index)).collect::<Vec<_>>() {
                    cube.mark(&backward, 0, backward.first_index, cube.digits - 1);
                }
            }
        }
    }
}
