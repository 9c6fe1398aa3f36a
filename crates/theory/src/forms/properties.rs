//! Forms against the definitions, on plain trees of options.

use std::collections::BTreeSet;
use std::rc::Rc;

use fastrand::Rng;
use hissho_base::{Diagnostic, Result};
use num_rational::BigRational;

use super::{Dyadic, Form, Forms, LEFT, Options, RIGHT};

#[derive(Clone, Default)]
struct Tree(Rc<[Vec<Tree>; 2]>);

fn random_tree(chance: &mut Rng, depth: usize, is_all_small: bool) -> Tree {
    let fewest = usize::from(is_all_small);
    let mut side = || {
        (0..chance.usize(fewest..4))
            .map(|_| {
                let depth = chance.usize(..depth).max(chance.usize(..depth));
                random_tree(chance, depth, is_all_small)
            })
            .collect()
    };
    if depth == 0 { Tree::default() } else { Tree([side(), side()].into()) }
}

/// Plain minimax on the whole sum. With a part's flag, its players are exchanged.
fn wins(parts: &mut [(Tree, bool)], side: usize) -> bool {
    (0..parts.len()).any(|at| {
        let whole = parts[at].0.clone();
        whole.0[side ^ usize::from(parts[at].1)].iter().any(|option| {
            parts[at].0 = option.clone();
            let is_answered = wins(parts, 1 - side);
            parts[at].0 = whole.clone();
            !is_answered
        })
    })
}

fn form_of(forms: &mut Forms, tree: &Tree) -> Result<Form> {
    let mut side = |side: usize| tree.0[side].iter().map(|option| form_of(forms, option)).collect::<Result<Options>>();
    let sides = [side(LEFT)?, side(RIGHT)?];
    forms.simplified(sides)
}

fn text(forms: &mut Forms, form: Form) -> String {
    let mut text = String::new();
    forms.write(&mut text, form).expect("there is room");
    text
}

#[test]
fn order_equality_and_sums_agree_with_minimax() -> Result<()> {
    for seed in 0..4_000 {
        let mut chance = Rng::with_seed(seed);
        let forms = &mut Forms::new();
        let trees = [(); 3].map(|()| random_tree(&mut chance, 3, seed % 3 == 0));
        let [a, b, c] = [form_of(forms, &trees[0])?, form_of(forms, &trees[1])?, form_of(forms, &trees[2])?];
        let [won_by_left, won_by_right] =
            [LEFT, RIGHT].map(|side| wins(&mut [(trees[0].clone(), false), (trees[1].clone(), true)], side));
        assert_eq!((forms.is_at_most(a, b)?, a == b), (!won_by_left, !won_by_left && !won_by_right), "seed {seed}");
        let total = forms.sum(a, b).and_then(|sum| forms.difference(sum, c))?;
        let mut whole = [(trees[0].clone(), false), (trees[1].clone(), false), (trees[2].clone(), true)];
        assert_eq!(forms.is_won(total, seed as usize % 2)?, wins(&mut whole, seed as usize % 2), "seed {seed}");
    }
    Ok(())
}

#[test]
fn forms_are_an_ordered_group_and_read_back() -> Result<()> {
    for seed in 0..1_500 {
        let mut chance = Rng::with_seed(seed);
        let forms = &mut Forms::new();
        let mut any = || {
            let extra =
                ["0", "0", "5/8*3", "-2^3", "vv*", "+-3/2", "Tiny(1)", "{7|2}", "1Miny(1/4)"][chance.usize(..9)];
            let tree = form_of(forms, &random_tree(&mut chance, 4, seed % 3 == 0))?;
            let extra = forms.read(extra)?;
            forms.sum(tree, extra)
        };
        let [a, b, c] = [any()?, any()?, any()?];
        let ab = forms.sum(a, b)?;
        let bc = forms.sum(b, c)?;
        let ac = forms.sum(a, c)?;
        assert_eq!(
            (forms.sum(ab, c)?, forms.difference(ab, b)?, forms.difference(a, a)?),
            (forms.sum(a, bc)?, a, Form::ZERO)
        );
        assert_eq!(forms.is_at_most(a, b)?, forms.is_at_most(ac, bc)?);
        assert_eq!(forms.is_at_most(a, b)? && forms.is_at_most(b, a)?, a == b);
        assert!(!forms.is_at_most(a, b)? || !forms.is_at_most(b, c)? || forms.is_at_most(a, c)?);
        let printed = text(forms, ab);
        let options = [forms.options_of(ab, LEFT)?, forms.options_of(ab, RIGHT)?];
        assert_eq!((forms.read(&printed)?, forms.simplified(options)?), (ab, ab), "{printed}");

        // Means add, no sum is hotter than its parts, and a game lies within its temperature of its mean.
        let [of_a, of_b, of_sum] = [forms.thermograph(a)?, forms.thermograph(b)?, forms.thermograph(ab)?];
        assert!(
            of_sum.mean == &of_a.mean + &of_b.mean
                && of_sum.temperature <= of_a.temperature.clone().max(of_b.temperature.clone())
        );
        let margin = of_a.temperature.clone().max(BigRational::default()) + BigRational::new(1.into(), 1024.into());
        let ceiling = forms.number(Dyadic::of(&(&of_a.mean + margin)).expect("means are dyadic"))?;
        assert!(forms.is_at_most(a, ceiling)?);
    }
    Ok(())
}

#[test]
fn atomic_weights_add_and_two_ahead_wins() -> Result<()> {
    for seed in 0..1_000 {
        let mut chance = Rng::with_seed(seed);
        let forms = &mut Forms::new();
        let [a, b] = [(); 2].map(|()| random_tree(&mut chance, 5, true));
        let a = form_of(forms, &a)?;
        let b = form_of(forms, &b)?;
        let two = forms.read("2")?;
        let sum = forms.sum(a, b)?;
        let [of_a, of_b, of_sum] =
            [a, b, sum].map(|form| forms.atomic_weight(form).ok().flatten().expect("it is all small"));
        assert_eq!(forms.sum(of_a, of_b)?, of_sum, "seed {seed}");
        assert!(!forms.is_at_most(two, of_sum)? || forms.is_at_most(Form::ZERO, sum)?);
    }
    Ok(())
}

/// Every set of them in which none is at most another.
fn antichains(forms: &mut Forms, all: &[Form]) -> Result<Vec<Options>> {
    let mut chains = vec![Options::new()];
    for &form in all {
        for mut chain in chains.clone() {
            if !chain.iter().try_fold(false, |so_far, &it| {
                Ok::<_, Diagnostic>(so_far || forms.is_at_most(it, form)? || forms.is_at_most(form, it)?)
            })? {
                chain.push(form);
                chains.push(chain);
            }
        }
    }
    Ok(chains)
}

/// Hickerson and Li, 1974.
#[test]
fn so_many_forms_are_born_by_each_day() -> Result<()> {
    let forms = &mut Forms::new();
    let mut born = vec![Form::ZERO];
    for expected in [4, 22, 1_474] {
        let chains = antichains(forms, &born)?;
        let pairs = chains.iter().flat_map(|lefts| chains.iter().map(move |rights| [lefts.clone(), rights.clone()]));
        born = pairs.map(|sides| forms.simplified(sides)).collect::<Result<BTreeSet<_>>>()?.into_iter().collect();
        assert_eq!(born.len(), expected);
    }
    for form in born {
        let printed = text(forms, form);
        assert_eq!(forms.read(&printed)?, form, "{printed}");
    }
    Ok(())
}
