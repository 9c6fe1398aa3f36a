//! Wins and their zones against minimax, on random sets of lines.

use std::collections::HashMap;

use fastrand::Rng;
use hissho_rules::{Place, Positional};

use super::Campaign;
use super::board::{Board, Side};
use super::strategy::{Attack, HOPELESS};
use super::tactics::Tactics;
use super::zones::Zone;

fn random_game(chance: &mut Rng) -> Positional {
    let places = chance.usize(6..12);
    let mut lines_of_one = || {
        let longest = chance.usize(3..6);
        let line = |_| {
            let length = if chance.u8(..12) == 0 { 2 } else { chance.usize(3..=longest) };
            let mut line = chance.choose_multiple(0..places as Place, length);
            line.sort_unstable();
            line
        };
        (0..4 * places / (7 - longest)).map(line).collect()
    };
    Positional { places, lines: [lines_of_one(), lines_of_one()] }
}

/// Stones are bits.
struct Minimax<'a> {
    game: &'a Positional,
    values: HashMap<([u32; 2], usize), i64>,
}

impl Minimax<'_> {
    fn value(&mut self, stones: [u32; 2], player: usize) -> i64 {
        let is_whole = |line: &Vec<Place>| line.iter().all(|place| stones[1 - player] >> place & 1 == 1);
        if let Some(&value) = self.values.get(&(stones, player)) {
            return value;
        } else if self.game.lines[1 - player].iter().any(is_whole) {
            return -1;
        }
        let free = (0..self.game.places).filter(|place| (stones[0] | stones[1]) >> place & 1 == 0);
        let worth = |place: usize| {
            let mut stones = stones;
            stones[player] |= 1 << place;
            -self.value(stones, 1 - player)
        };
        let value = free.map(worth).max().unwrap_or(0);
        self.values.insert((stones, player), value);
        value
    }
}

#[test]
fn every_outcome_is_true_and_most_wins_are_found() {
    let mut decided = 0;
    let mut found = 0;
    for seed in 0..400 {
        let game = random_game(&mut Rng::with_seed(seed));
        let value = Minimax { game: &game, values: HashMap::new() }.value([0, 0], 0);
        decided += value.abs();
        for is_for_mover in [true, false] {
            let mut campaign = Campaign::new(&game, is_for_mover, seed as usize % 3);
            let mut outcome = None;
            while outcome.is_none() && campaign.cost() < HOPELESS && campaign.positions() < 20_000 {
                outcome = campaign.develop();
            }
            assert!(outcome.is_none_or(|outcome| outcome == value), "seed {seed}");
            found += i64::from(outcome.is_some());
        }
    }
    assert!(decided > 200 && 10 * found > 8 * decided, "{found} of {decided}");
}

fn zone_of_a_win(tactics: &mut Tactics) -> Option<Zone> {
    let mut attack = match Attack::new(tactics) {
        Ok(zone) => return Some(zone),
        Err(attack) => attack,
    };
    (0..2_000).find_map(|_| attack.develop(tactics, &mut []))
}

#[test]
fn a_win_stands_against_all_the_stones_that_its_zone_has_room_for() {
    let mut compared = 0;
    for seed in 0..400 {
        let game = random_game(&mut Rng::with_seed(seed));
        let mut tactics = Tactics::new(Board::new(&game, 0));
        let Some(zone) = zone_of_a_win(&mut tactics) else { continue };
        let mut minimax = Minimax { game: &game, values: HashMap::new() };
        let singles = (0..game.places as Place).map(|place| vec![place]);
        let sets: Vec<_> =
            singles.chain(tactics.board.chances(Side::Defender).lines.iter().map(|it| it.to_vec())).collect();
        for stones in 1..1u32 << game.places {
            let taken = |set: &Vec<Place>| set.iter().filter(|&place| stones >> place & 1 == 1).count();
            if sets.iter().zip(&zone.room).all(|(set, &room)| taken(set) <= room.into()) {
                assert_eq!(minimax.value([0, stones], 0), 1, "seed {seed}, stones {stones:b}");
                compared += 1;
            }
        }
    }
    assert!(compared > 500, "{compared}");
}
