//! Each automaton against plain arithmetic.

use fastrand::Rng;
use num_bigint::BigInt;

use crate::{Budget, Compiler, Formula, Function, Linear, Numeration, System, Table, Track};

type Plain<T> = Box<dyn Fn([i128; 3]) -> T>;

const NUMERATIONS: [Numeration; 5] =
    [Numeration::BINARY, Numeration::Base(3), Numeration::ZECKENDORF, Numeration::Ostrowski(2), Numeration::Base(5)];

/// Pairs of a place and its digit, from the highest.
fn written(numeration: Numeration, mut number: i128) -> Vec<(i128, i128)> {
    let mut places = vec![1];
    while places[places.len() - 1] <= number {
        let last = places[places.len() - 1];
        places.push(match numeration {
            Numeration::Base(base) => last * i128::from(base),
            Numeration::Ostrowski(a) => last * i128::from(a) + places.iter().nth_back(1).unwrap_or(&0),
        });
    }
    let mut take = |place: i128| {
        let digit = number / place;
        number %= place;
        (place, digit)
    };
    places.into_iter().rev().map(&mut take).collect()
}

fn plainly(function: Function, numeration: Numeration, [x, y]: [i128; 2]) -> i128 {
    let digits = written(numeration, x);
    let mut used = digits.iter().filter(|it| it.1 > 0);
    match function {
        Function::Xor => x ^ y,
        Function::And => x & y,
        Function::Or => x | y,
        Function::LowestPlace => used.next_back().map_or(0, |it| it.0),
        Function::HighestPlace => used.next().map_or(0, |it| it.0),
        Function::LeadingDigit => used.next().map_or(0, |it| it.1),
        Function::Shift => digits.windows(2).map(|pair| pair[0].0 * pair[1].1).sum(),
        Function::DigitSumModulo(size) => used.map(|it| it.1).sum::<i128>() % i128::from(size),
        Function::DigitSumUpTo(most) => used.map(|it| it.1).sum::<i128>().min(most.into()),
    }
}

fn variable(chance: &mut Rng) -> (Linear, Plain<i128>) {
    let track = chance.usize(..3);
    (Linear::variable(track as Track), Box::new(move |point| point[track]))
}

fn term(chance: &mut Rng, numeration: Numeration) -> (Linear, Plain<i128>) {
    use Function::*;
    let (x, of_x) = variable(chance);
    let (y, of_y) = variable(chance);
    let by = chance.i128(2..4);
    match chance.u8(..6) {
        0 => ((x - y).quotient(&by.into()), Box::new(move |at| (of_x(at) - of_y(at)).div_euclid(by))),
        1 => ((x - y).remainder(&by.into()), Box::new(move |at| (of_x(at) - of_y(at)).rem_euclid(by))),
        2 => {
            let all =
                [LowestPlace, HighestPlace, LeadingDigit, Shift, DigitSumModulo(3), DigitSumUpTo(2), Xor, And, Or];
            let at = chance.usize(..if numeration == Numeration::BINARY { 9 } else { 6 });
            let image = Linear::image(all[at], numeration, &[x + 1, y][..if at < 6 { 1 } else { 2 }]);
            (image, Box::new(move |point| plainly(all[at], numeration, [of_x(point) + 1, of_y(point)])))
        }
        _ => (x, of_x),
    }
}

fn formula(chance: &mut Rng, numeration: Numeration, depth: u8) -> (Formula, Plain<bool>) {
    if depth == 0 {
        let (a, of_a) = term(chance, numeration);
        let (b, of_b) = term(chance, numeration);
        let factor = chance.i128(-2..3);
        let reach = if chance.u8(..4) == 0 { 40 } else { 4 };
        let constant = chance.i128(-reach..reach);
        let right = b * &factor.into() + Linear::number(constant);
        let gap = move |at| of_b(at) * factor + constant - of_a(at);
        return match chance.bool() {
            true => (Formula::equal(a, right), Box::new(move |at| gap(at) == 0)),
            false => (Formula::at_most(a, right), Box::new(move |at| gap(at) >= 0)),
        };
    }
    let (a, of_a) = formula(chance, numeration, depth - 1);
    let (b, of_b) = formula(chance, numeration, 0);
    match chance.u8(..3) {
        0 => (a & !b, Box::new(move |at| of_a(at) && !of_b(at))),
        1 => (a | b, Box::new(move |at| of_a(at) || of_b(at))),
        _ => {
            // The bound lets the number have more digits than the others.
            let is_bounded = Formula::at_most(Linear::variable(2), Linear::number(30));
            let holds = move |at: [i128; 3]| (0..=30).any(|z| of_a([at[0], at[1], z]) && of_b([at[0], at[1], z]));
            (Formula::exists(&[2], vec![a, b, is_bounded]), Box::new(holds))
        }
    }
}

#[test]
fn an_automaton_accepts_where_its_formula_is_true() {
    let mut truths = [0; 2];
    for seed in 0..300 {
        let mut chance = Rng::with_seed(seed);
        let system = NUMERATIONS[seed as usize % 5].systems()[seed as usize / 5 % 2];
        let (formula, plain) = formula(&mut chance, system.numeration, (seed / 10 % 3) as u8);
        let Ok(automaton) = Compiler::new(system, Budget::new(3_000_000)).automaton(&formula) else { continue };
        let mut least = None;
        for round in 0..300 {
            let offset = if round % 3 == 0 { chance.i128(..1 << 70).abs() % (1 << 70) } else { 0 };
            let point = [(); 3].map(|()| offset + chance.i128(0..4 + round / 4));
            let is_accepted = automaton.accepts(|track| point[track as usize].into());
            assert_eq!(is_accepted, plain(point), "seed {seed} at {point:?}: {formula:?}");
            truths[usize::from(is_accepted)] += 1;
            least = least.into_iter().chain(is_accepted.then_some(point[0])).min();
        }
        let found = automaton.least(0);
        assert!(least.is_none_or(|least| found.as_ref().is_some_and(|it| *it <= least.into())), "seed {seed}");
        let is_met = Formula::of(&automaton) & Formula::holds(0, found.clone().unwrap_or_default());
        assert_eq!(Compiler::new(system, Budget::new(u64::MAX)).is_satisfiable(&is_met), Ok(found.is_some()));
    }
    assert!(truths.iter().all(|&count| count > 10_000), "{truths:?}");
}

#[test]
fn a_vast_constant_costs_only_its_digits() {
    let vast = BigInt::from(10).pow(30);
    for system in NUMERATIONS.into_iter().flat_map(Numeration::systems) {
        let formula = Formula::less(Linear::variable(1) + Linear::number(vast.clone()), Linear::variable(0));
        let automaton = Compiler::new(system, Budget::new(100_000_000)).automaton(&formula).unwrap();
        assert_eq!(automaton.least(0), Some(&vast + 1));
    }
}

#[test]
fn a_table_that_counts_the_zeros_above_a_number_is_refused() {
    let admitted = |system: System, next| {
        Table { system, tracks: vec![0], is_accepting: vec![true, false], next }.admitted(&Budget::new(1_000))
    };
    for system in Numeration::BINARY.systems() {
        assert!(admitted(system, vec![0, 1, 1, 0]).is_ok());
        assert!(admitted(system, vec![1, 1, 0, 0]).is_err());
        assert!(admitted(system, vec![0, 1, 1, 2]).is_err() && admitted(system, vec![0, 1, 1]).is_err());
    }
}
