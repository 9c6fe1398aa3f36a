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
        assert_eq!(forms.outcome(total, seed as usize % 2)? == 1, wins(&mut whole, seed as usize % 2), "seed {seed}");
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

/// Its canonical form, as a plain tree.
fn tree_of(forms: &mut Forms, form: Form) -> Result<Tree> {
    let mut side = |side| forms.options_of(form, side)?.into_iter().map(|it| tree_of(forms, it)).collect::<Result<_>>();
    Ok(Tree([side(LEFT)?, side(RIGHT)?].into()))
}

fn height(tree: &Tree) -> usize {
    tree.0.iter().flatten().map(|option| height(option) + 1).max().unwrap_or(0)
}

fn stop(forms: &mut Forms, tree: &Tree, side: usize) -> Result<BigRational> {
    let form = form_of(forms, tree)?;
    if let Some(number) = forms.as_number(form) {
        return Ok(number.exact());
    }
    let stops = tree.0[side].iter().map(|option| stop(forms, option, 1 - side)).collect::<Result<BTreeSet<_>>>()?;
    Ok(if side == LEFT { stops.last() } else { stops.first() }.expect("it is no number").clone())
}

/// `{f(L) + bonus | f(R) - bonus}`, except where `base` has a word.
fn by_definition(
    forms: &mut Forms,
    tree: &Tree,
    bonus: Form,
    base: &dyn Fn(&mut Forms, Form) -> Result<Option<Form>>,
) -> Result<Form> {
    let form = form_of(forms, tree)?;
    if let Some(result) = base(forms, form)? {
        return Ok(result);
    }
    let mut sides = [Options::new(), Options::new()];
    for (side, signed) in [(LEFT, bonus), (RIGHT, forms.negative(bonus)?)] {
        for option in &tree.0[side] {
            let option = by_definition(forms, option, bonus, base)?;
            sides[side].push(forms.sum(option, signed)?);
        }
    }
    forms.simplified(sides)
}

fn ordinal_sum(base: &Tree, branch: &Tree) -> Tree {
    let side = |side: usize| base.0[side].iter().cloned().chain(branch.0[side].iter().map(|it| ordinal_sum(base, it)));
    Tree([side(LEFT).collect(), side(RIGHT).collect()].into())
}

fn some_form(forms: &mut Forms, chance: &mut Rng) -> Result<Form> {
    let extra =
        ["0", "0", "0", "*2", "-3/4^", "vv*", "^3*3", "+-3/2", "Tiny(1)", "{5|2||1}", "^<2>"][chance.usize(..11)];
    let parts = [form_of(forms, &random_tree(chance, 4, false))?, forms.read(extra)?];
    forms.sum(parts[0], parts[1])
}

#[test]
fn operators_follow_their_recursions_on_trees() -> Result<()> {
    for seed in 0..300 {
        let mut chance = Rng::with_seed(seed);
        let forms = &mut Forms::new();
        let form = some_form(forms, &mut chance)?;
        let tree = tree_of(forms, form)?;
        assert_eq!(forms.birthday(form)?, height(&tree).into(), "seed {seed}");
        assert_eq!(forms.stops(form)?, [stop(forms, &tree, LEFT)?, stop(forms, &tree, RIGHT)?]);

        let by = forms.read(["1", "*", "1*", "1/2", "^"][chance.usize(..5)])?;
        let heated = by_definition(forms, &tree, by, &|forms, form| Ok(forms.as_number(form).map(|_| form)))?;
        assert_eq!(forms.heated(form, by)?, heated);
        let unit = forms.read("1*")?;
        let copies = |forms: &mut Forms, form| {
            let count = forms.as_number(form).filter(|it| it.is_whole()).map(|it| it.exact().to_integer());
            count.map(|count| forms.read(&format!("{count}{}", if count.bit(0) { "*" } else { "" }))).transpose()
        };
        assert_eq!(forms.overheated(form, unit, by)?, by_definition(forms, &tree, by, &copies)?);
        let one = forms.read("1")?;
        assert_eq!(forms.norton_product(form, unit)?, by_definition(forms, &tree, one, &copies)?);

        let base = random_tree(&mut chance, 3, false);
        let mut options = |side: usize| base.0[side].iter().map(|it| form_of(forms, it)).collect::<Result<_>>();
        let of_base = [options(LEFT)?, options(RIGHT)?];
        let branch = random_tree(&mut chance, 3, false);
        let of_branch = form_of(forms, &branch)?;
        assert_eq!(forms.ordinal_sum(of_base, of_branch)?, form_of(forms, &ordinal_sum(&base, &branch))?);
    }
    Ok(())
}

#[test]
fn cooling_and_norton_products_are_linear_and_reduction_drops_just_the_infinitesimals() -> Result<()> {
    for seed in 0..400 {
        let mut chance = Rng::with_seed(seed);
        let forms = &mut Forms::new();
        let [a, b] = [some_form(forms, &mut chance)?, some_form(forms, &mut chance)?];
        let sum = forms.sum(a, b)?;
        let tax = Dyadic::new(chance.i64(-3..12), 2);
        let cooled = [forms.cooled(a, &tax)?, forms.cooled(b, &tax)?];
        assert_eq!(forms.cooled(sum, &tax)?, forms.sum(cooled[0], cooled[1])?, "seed {seed}");
        if tax >= Dyadic::default() {
            let walls = forms.thermograph(a)?.walls.each_ref().map(|wall| wall.at(&tax.exact()));
            assert_eq!(forms.stops(cooled[0])?, walls);
        }
        let unit = forms.read(["^", "1*", "1/2", "{2|1}"][chance.usize(..4)])?;
        let products = [forms.norton_product(a, unit)?, forms.norton_product(b, unit)?];
        assert_eq!(forms.norton_product(sum, unit)?, forms.sum(products[0], products[1])?, "seed {seed}");

        let reduced = forms.reduced(a)?;
        let dropped = forms.difference(a, reduced)?;
        assert_eq!(forms.stops(dropped)?, <[BigRational; 2]>::default(), "seed {seed}");
        let small = form_of(forms, &random_tree(&mut chance, 3, true))?;
        let tiny = forms.read(["0", "Tiny(1/2)", "Miny(2)"][chance.usize(..3)])?;
        let near = forms.sum(a, small).and_then(|near| forms.sum(near, tiny))?;
        assert_eq!(forms.reduced(near)?, reduced, "seed {seed}");
        assert!(forms.birthday(reduced)? <= forms.birthday(a)?);
    }
    Ok(())
}

#[test]
fn an_atomic_weight_is_kept_by_a_tiny_and_given_to_no_hot_game() -> Result<()> {
    for seed in 0..500 {
        let mut chance = Rng::with_seed(seed);
        let forms = &mut Forms::new();
        let small = form_of(forms, &random_tree(&mut chance, 4, true))?;
        let tiny = forms.read(["Tiny(1/2)", "Miny(2)", "Tiny(1)+Tiny(1)", "Miny({3|1})"][chance.usize(..4)])?;
        let sum = forms.sum(small, tiny)?;
        assert_eq!(forms.atomic_weight(sum)?, forms.atomic_weight(small)?, "seed {seed}");
        let any = some_form(forms, &mut chance)?;
        assert!(forms.atomic_weight(any)?.is_none() || forms.stops(any)? == <[BigRational; 2]>::default());
    }
    Ok(())
}

#[test]
fn uptimals_print_by_their_names() -> Result<()> {
    let forms = &mut Forms::new();
    // Each power is what the next sum adds, and the sums are ordinal sums of star and an integer, less star.
    for power in 2..7 {
        let star = [LEFT, RIGHT].map(|_| [Form::ZERO].into_iter().collect());
        let sum = forms.read(&power.to_string()).and_then(|count| forms.ordinal_sum(star, count))?;
        assert_eq!(forms.read(&format!("^[{power}]*"))?, sum);
        assert_eq!(forms.read(&format!("^[{}]+^<{power}>+*", power - 1))?, sum);
        for (number, nimber) in [("", ""), ("", "*"), ("-3/2", "*2"), ("7", "*5")] {
            for name in [format!("^[{power}]"), format!("v[{power}]"), format!("^<{power}>"), format!("v<{power}>")] {
                let written = format!("{number}{name}{nimber}");
                let form = forms.read(&written)?;
                assert_eq!(text(forms, form), written);
            }
        }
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
