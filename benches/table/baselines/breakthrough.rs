//! Breakthrough by depth-first search with a table. A board is turned round after each move, so that the player to move
//! always goes towards bit 0. Captures come first, the most advanced first, and a runner who is about to arrive must be taken.

use hissho_base::memory::Zeroed;

use super::Cpu;

const SLOT_BITS: u32 = 22;

/// 1 if the first player wins, and otherwise 0.
pub fn first_player_wins<const ROWS: u32, const COLS: u32>(cpu: Cpu) -> u64 {
    let far_rows = (1 << (2 * COLS)) - 1;
    let mut table = Zeroed::new(8 << SLOT_BITS);
    let mut search = Search::<ROWS, COLS> { cpu, slots: table.as_chunks_mut().0 };
    search.wins(Search::<ROWS, COLS>::turned(far_rows), far_rows).into()
}

struct Search<'a, const ROWS: u32, const COLS: u32> {
    cpu: Cpu,
    /// Both sides' men, with the top bit set for a win.
    slots: &'a mut [[u8; 8]],
}

impl<const ROWS: u32, const COLS: u32> Search<'_, ROWS, COLS> {
    const ALL: u32 = (1 << (ROWS * COLS)) - 1;
    const FIRST_COLUMN: u32 = Self::ALL / ((1 << COLS) - 1);
    const LAST_COLUMN: u32 = Self::FIRST_COLUMN << (COLS - 1);
    const ONE_FROM_THE_GOAL: u32 = ((1 << COLS) - 1) << COLS;
    const WON: u64 = 1 << 63;

    #[inline(always)]
    fn turned(men: u32) -> u32 {
        men.reverse_bits() >> (u32::BITS - ROWS * COLS)
    }

    /// The player to move has no man one step from the goal.
    fn wins(&mut self, own: u32, others: u32) -> bool {
        self.cpu.run(
            #[inline(always)]
            || {
                let key = u64::from(own) << 31 | u64::from(others);
                let slot = (key.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> (64 - SLOT_BITS)) as usize;
                let entry = u64::from_ne_bytes(self.slots[slot]);
                if entry & !Self::WON == key {
                    return entry & Self::WON != 0;
                }
                let wins = self.has_winning_move(own, others);
                self.slots[slot] = (key | if wins { Self::WON } else { 0 }).to_ne_bytes();
                wins
            },
        )
    }

    #[inline(always)]
    fn has_winning_move(&mut self, own: u32, others: u32) -> bool {
        let runners = others & Self::turned(Self::ONE_FROM_THE_GOAL);
        let [captures, quiet] = match runners.count_ones() {
            0 => [others, Self::ALL & !own & !others],
            1 => [runners, 0],
            _ => return false,
        };
        let steps = [(own & !Self::FIRST_COLUMN, COLS + 1), (own & !Self::LAST_COLUMN, COLS - 1), (own, COLS)];
        for (targets, steps) in [(captures, &steps[..2]), (quiet, &steps[..])] {
            let mut reached = targets & steps.iter().fold(0, |all, (men, length)| all | men >> length);
            while reached != 0 {
                let to = reached & reached.wrapping_neg();
                reached ^= to;
                for (_, length) in steps.iter().filter(|(men, length)| men >> length & to != 0) {
                    if !self.wins(Self::turned(others & !to), Self::turned(own ^ to ^ to << length)) {
                        return true;
                    }
                }
            }
        }
        false
    }
}
