//! Loopy values against retrograde analysis of whole sums.

use fastrand::Rng;
use hissho_base::Result;

use crate::Sum;
use crate::forms::{Form, Forms, LEFT, RIGHT};

type Game = Vec<[Vec<Sum>; 2]>;

fn random_game(chance: &mut Rng) -> Game {
    let count = chance.u32(2..7);
    let loops = chance.u8(1..6);
    let mut moves = |from: u32| {
        let options = 0..chance.usize(..3).max(chance.usize(..3)) * usize::from(from > 0);
        options
            .map(|_| if chance.u8(..8) < loops { chance.u32(..count) } else { chance.u32(..from) })
            .collect::<Vec<_>>()
    };
    (0..count)
        .map(|from| [(); 2].map(|()| moves(from).into_iter().map(|to| Sum::from_slice(&[to])).collect()))
        .collect()
}

/// For each position of the sum, in mixed radix, and each side to move: 1, 0 or -1.
fn outcomes(games: &[Game]) -> Vec<[i64; 2]> {
    let mut outcomes = vec![[0; 2]; games.iter().map(Vec::len).product()];
    loop {
        let before = outcomes.clone();
        for (position, side) in (0..before.len()).flat_map(|at| [(at, LEFT), (at, RIGHT)]) {
            let mut place = 1;
            let mut best = -1;
            for game in games {
                let at = position / place % game.len();
                for sum in &game[at][side] {
                    best = best.max(-outcomes[position - at * place + sum[0] as usize * place][1 - side]);
                }
                place *= game.len();
            }
            outcomes[position][side] = best;
        }
        if outcomes == before {
            return outcomes;
        }
    }
}

fn values(forms: &mut Forms, game: &Game) -> Result<Option<Vec<Form>>> {
    Ok(forms.values_of_positions(game, vec![None; game.len()])?.ok())
}

#[test]
fn sums_of_values_have_the_outcomes_of_whole_sums() -> Result<()> {
    const SEEDS: u64 = 400;
    let mut refused = 0;
    let mut kinds = [0; 3];
    for seed in 0..SEEDS {
        let mut chance = Rng::with_seed(seed);
        let forms = &mut Forms::new();
        let games = [(); 3].map(|()| random_game(&mut chance));
        let [Some(a), Some(b), Some(c)] =
            [values(forms, &games[0])?, values(forms, &games[1])?, values(forms, &games[2])?]
        else {
            refused += 1;
            continue;
        };
        for (at, expected) in outcomes(&games).into_iter().enumerate().filter(|_| chance.u8(..4) == 0) {
            let parts = [a[at % a.len()], b[at / a.len() % b.len()], c[at / a.len() / b.len()]];
            let sum = parts.into_iter().try_fold(Form::ZERO, |sum, part| forms.sum(sum, part))?;
            assert_eq!([forms.outcome(sum, LEFT)?, forms.outcome(sum, RIGHT)?], expected, "seed {seed}");
            kinds[usize::from(!forms.is_short(sum)) + usize::from(!forms.is_stopper(sum))] += 1;
        }
    }
    assert!(refused < SEEDS / 50 && kinds.iter().all(|&count| count > 200), "{refused} {kinds:?}");
    Ok(())
}

#[test]
fn equal_values_are_one_form_and_read_back() -> Result<()> {
    let forms = &mut Forms::new();
    let mut all = std::collections::BTreeSet::new();
    for seed in 0..1_500 {
        let found = values(forms, &random_game(&mut Rng::with_seed(seed)))?.unwrap_or_default();
        let extra = forms.read(["0", "0", "*", "-3/2", "^", "+-1"][seed as usize % 6])?;
        for form in found {
            all.insert(forms.sum(form, extra)?);
        }
    }
    for &form in &all {
        let mut text = String::new();
        forms.write(&mut text, form).expect("there is room");
        assert_eq!(forms.read(&text)?, form, "{text}");
        let negative = forms.negative(form)?;
        assert_eq!(forms.read(&format!("-({text})"))?, negative);
        assert_eq!(forms.negative(negative)?, form, "{text}");
        for &other in all.range(..form) {
            assert!(!forms.is_at_most(form, other)? || !forms.is_at_most(other, form)?, "{text}");
        }
    }
    Ok(())
}
