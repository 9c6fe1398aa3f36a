//! Games in which the players claim free places in turn, and the first to own a whole line wins.

pub type Place = u16;

/// What is left of such a game at some position: the free places, numbered from 0, and what each line still lacks.
///
/// Nothing but a whole line ends it while a place is free.
#[derive(Clone, Debug)]
pub struct Positional {
    pub places: usize,
    /// Of the player to move, and of the other. None is empty.
    pub lines: [Vec<Vec<Place>>; 2],
}

impl Positional {
    pub const MOST_PLACES: usize = 1_024;
    pub const LONGEST_LINE: usize = 8;
}
