//! All layers of the pocket cube, breadth first with a hash set. A corner is a byte: its number, and its twist times 8.

use super::Cpu;

const SOLVED: u64 = u64::from_le_bytes([0, 1, 2, 3, 4, 5, 6, 7]);
/// For each face, where each corner comes from and how it is twisted on the way.
const FACES: [([u32; 8], [u8; 8]); 3] = [
    ([3, 0, 1, 2, 4, 5, 6, 7], [0; 8]),
    ([4, 1, 2, 0, 7, 5, 6, 3], [16, 0, 0, 8, 8, 0, 0, 16]),
    ([1, 5, 2, 3, 0, 4, 6, 7], [8, 16, 0, 0, 16, 8, 0, 0]),
];
const SLOT_BITS: u32 = 23;
/// Parents whose children are fetched together.
const BATCH: usize = 8;

pub fn count_positions(cpu: Cpu) -> u64 {
    cpu.run(
        #[inline(always)]
        || {
            let mut memory = hissho_base::memory::Zeroed::new(8 << SLOT_BITS);
            let slots = memory.as_chunks_mut::<8>().0;
            let mut queue = vec![SOLVED];
            insert(slots, SOLVED);
            let mut children = Vec::new();
            let mut next = 0;
            while next < queue.len() {
                let end = queue.len().min(next + BATCH);
                for &parent in &queue[next..end] {
                    children.extend([turns::<0>(parent), turns::<1>(parent), turns::<2>(parent)].as_flattened());
                }
                children.iter().for_each(|&child| hissho_base::memory::prefetch(&slots[home(child)]));
                queue.extend(children.drain(..).filter(|&child| insert(slots, child)));
                next = end;
            }
            queue.len() as u64
        },
    )
}

#[inline(always)]
fn turns<const FACE: usize>(cube: u64) -> [u64; 3] {
    const ONES: u64 = u64::MAX / 255;
    let turned = |cube: u64| {
        let (from, twists) = FACES[FACE];
        let moved = (0..8).fold(0, |moved, at| moved | (cube >> (8 * from[at]) & 255) << (8 * at));
        let twisted = moved + u64::from_le_bytes(twists);
        twisted - 24 * ((twisted + 8 * ONES) >> 5 & ONES)
    };
    let once = turned(cube);
    let twice = turned(once);
    [once, twice, turned(twice)]
}

#[inline(always)]
fn home(cube: u64) -> usize {
    ((cube ^ cube >> 29).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> (64 - SLOT_BITS)) as usize
}

/// Says whether it is new.
#[inline(always)]
fn insert(slots: &mut [[u8; 8]], cube: u64) -> bool {
    let mut at = home(cube);
    while slots[at] != [0; 8] {
        if slots[at] == cube.to_ne_bytes() {
            return false;
        }
        at = (at + 1) % (1 << SLOT_BITS);
    }
    slots[at] = cube.to_ne_bytes();
    true
}
