//! Arithmetic on nimbers.

/// The least natural number that is not among them.
pub fn mex(values: impl IntoIterator<Item = u32>) -> u32 {
    let mut values: Vec<_> = values.into_iter().collect();
    values.sort_unstable();
    values.dedup();
    (0..).zip(&values).take_while(|(least, value)| least == *value).count() as u32
}

/// Conway's product, which makes the nimbers a field.
pub fn product(a: u64, b: u64) -> u64 {
    if a.min(b) < 2 {
        return a * b;
    }
    // Both are halved at a Fermat power F, whose square is F + F / 2.
    let half = (a.max(b).ilog2() + 1).next_power_of_two() / 2;
    let [(a_high, a_low), (b_high, b_low)] = [a, b].map(|it| (it >> half, it & ((1 << half) - 1)));
    let lows = product(a_low, b_low);
    let sums = product(a_high ^ a_low, b_high ^ b_low);
    let highs = product(a_high, b_high);
    ((sums ^ lows) << half) ^ lows ^ product(highs, 1 << (half - 1))
}

#[test]
fn products_follow_conway_s_recursion_and_large_ones_the_laws_of_a_field() {
    let mut table = [[0; 40]; 40];
    for (a, b) in (0..40).flat_map(|a| (0..40).map(move |b| (a, b))) {
        let earlier = (0..a).flat_map(|x| (0..b).map(move |y| (x, y)));
        table[a][b] = mex(earlier.map(|(x, y)| table[x][b] ^ table[a][y] ^ table[x][y]));
        assert_eq!(product(a as u64, b as u64), table[a][b].into());
    }
    let mut chance = fastrand::Rng::with_seed(1);
    for _ in 0..50 {
        let [a, b, c] = [(); 3].map(|()| chance.u64(..));
        assert_eq!(product(product(a, b), c), product(a, product(b, c)));
        assert_eq!(product(a, b ^ c), product(a, b) ^ product(a, c));
    }
    assert_eq!(product(1 << 32, 1 << 32), 3 << 31);
}
