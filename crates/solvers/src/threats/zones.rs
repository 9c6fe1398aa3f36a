//! Zones of relevance (after Wu and Lin, 2010): one proof answers all the replies that it has room for.
//!
//! This file is what a result rests on. It takes moves from anywhere, and makes a [`Zone`] only from a proof. The
//! defender may pass, which can only help them, so a win stays a win when one of their stones is taken away.

use hissho_rules::Place;

use super::board::{Board, Places, Side};

/// Says that the attacker wins a position, and still wins if the defender is given more stones, so long as no place
/// and no line of the defender gets more of them than its room.
#[derive(Clone)]
pub struct Zone {
    /// For each place, and then for each line.
    pub(super) room: Box<[u8]>,
}

impl Zone {
    /// Of a position in which the attacker has a whole line. There is none if the defender has one too.
    pub fn of_a_win(board: &Board) -> Option<Zone> {
        let missing = &board.chances(Side::Defender).missing;
        let is_won = board.chances(Side::Attacker).missing.contains(&0) && !missing.contains(&0);
        let room =
            std::iter::repeat_n(u8::MAX, board.places()).chain(missing.iter().map(|count| count.wrapping_sub(1)));
        is_won.then(|| Zone { room: room.collect() })
    }

    /// Of the position before the attacker claimed this place.
    pub fn before_attack(mut self, place: Place) -> Zone {
        self.room[usize::from(place)] = 0;
        self
    }

    fn has_room_for(&self, board: &Board, place: Place) -> bool {
        let (of_places, of_lines) = self.room.split_at(board.places());
        let lines = &board.chances(Side::Defender).through[usize::from(place)];
        of_places[usize::from(place)] > 0 && lines.iter().all(|&line| of_lines[line as usize] > 0)
    }

    /// The free places that it has no room for.
    fn relevant_places(&self, board: &Board) -> Places {
        let (of_places, of_lines) = self.room.split_at(board.places());
        let mut places: Places = (0..).zip(of_places).filter(|(_, room)| **room == 0).map(|(place, _)| place).collect();
        for (line, _) in board.chances(Side::Defender).lines.iter().zip(of_lines).filter(|(_, room)| **room == 0) {
            places.extend_from_slice(line);
        }
        places.retain(|&mut place| board.is_free(place));
        places.sort_unstable();
        places.dedup();
        places
    }
}

/// The proof of a position with the defender to move, as far as it has come.
pub struct Cover {
    zone: Zone,
    /// The replies that have no answer yet.
    pub unanswered: Places,
}

impl Cover {
    /// From the zone that the position has after a pass.
    pub fn new(board: &Board, mut zone: Zone) -> Cover {
        let unanswered = zone.relevant_places(board);
        // Any other reply takes some of the room.
        zone.room.iter_mut().for_each(|room| *room = room.saturating_sub(1));
        Cover { zone, unanswered }
    }

    /// Takes the zone that the position has after a reply. That answers the reply, and all others that it has room for.
    pub fn answer(&mut self, board: &Board, reply: Place, zone: &Zone) {
        self.zone.room.iter_mut().zip(&zone.room).for_each(|(room, &other)| *room = other.min(*room));
        self.unanswered.retain(|&mut place| {
            let is_answered_too = place != reply && zone.has_room_for(board, place);
            if is_answered_too {
                for &line in &board.chances(Side::Defender).through[usize::from(place)] {
                    let at = board.places() + line as usize;
                    self.zone.room[at] = self.zone.room[at].min(zone.room[at] - 1);
                }
            }
            place != reply && !is_answered_too
        });
    }

    /// Once every reply has an answer.
    pub fn zone(&self) -> Option<Zone> {
        self.unanswered.is_empty().then(|| self.zone.clone())
    }
}
