//! The sorter and the lookup against a plain set, for each kind of key, at sizes that fill many blocks.

use std::collections::BTreeSet;

use fastrand::Rng;

use super::blocks::{BlockFile, Reader, Writer};
use super::forward::remove_held;
use super::key::Key;
use super::lookup::Lookup;
use super::sorter::Sorter;

/// Runs of any length, with steps of any size.
fn runs<K: Key>(chance: &mut Rng) -> Vec<K> {
    let mut keys = Vec::new();
    let shift = chance.u32(..110);
    while keys.len() < 60_000 {
        let first = chance.u128(..50_000);
        let step = chance.u128(..4);
        let length = 1 << chance.u32(..13);
        let words = (0..length).map(|at| (first + at * step).rotate_left(shift));
        keys.extend(words.map(|it| K::from_words(&[it as u64, (it >> 64) as u64])));
    }
    keys
}

fn check<K: Key>(seed: u64) -> hissho_base::Result<()> {
    let mut chance = Rng::with_seed(seed);
    let folder = std::env::temp_dir();
    let keys = runs::<K>(&mut chance);
    let file = BlockFile::scratch(&folder)?;
    let mut sorter = Sorter::new(&folder);
    sorter.room = [3_000, 30_000, 1_000_000][chance.usize(..3)];
    keys.chunks(chance.usize(500..5_000)).try_for_each(|keys| sorter.add(keys))?;
    let mut sorted = Vec::new();
    sorter.drain(&mut |keys| {
        sorted.extend_from_slice(keys);
        Ok(())
    })?;
    assert!(sorted.iter().eq(keys.iter().collect::<BTreeSet<_>>()), "seed {seed}");

    let mut found = Vec::new();
    Lookup::new(sorted.iter().cloned().zip(0..).collect()).find(&keys, |at: usize| found.push(sorted[at].clone()))?;
    assert!(found == keys, "seed {seed}");

    let (held, rest): (Vec<_>, Vec<_>) = sorted.iter().cloned().partition(|_| chance.u8(..8) < 1 + seed as u8 % 7);
    let mut writer = Writer::new(&file);
    writer.extend(&held)?;
    let column = writer.finish()?;
    let mut reader = Reader::<K>::new(&file, &column);
    assert!(held.iter().all(|key| reader.next().is_ok_and(|read| read == key)), "seed {seed}");
    let mut column = &column[..];
    let mut kept = Vec::new();
    for mut keys in sorted.chunks(chance.usize(1_000..30_000)).map(<[K]>::to_vec) {
        remove_held(&mut keys, &file, &mut column)?;
        kept.append(&mut keys);
    }
    assert!(kept == rest, "seed {seed}");
    Ok(())
}

#[test]
fn sorting_looking_up_and_subtracting_agree_with_a_set() {
    for seed in 0..12 {
        check::<[u64; 1]>(seed).and(check::<u128>(seed)).and(check::<Vec<u8>>(seed)).unwrap();
    }
}
