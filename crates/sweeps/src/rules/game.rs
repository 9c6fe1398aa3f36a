//! Translates the symbolic reading of a variant, and finds a box that play does not leave.

use hissho_automata::{self as automata, Formula, Linear, Track};
use hissho_base::{Diagnostic, Severity, watch};
use hissho_language::interp::Host;
use hissho_language::symbolic::{self, FIRST_OPAQUE, PointRules, Run};
use hissho_language::value::{Kind, Part};
use hissho_rules::lattice::{Axis, Measure, Region};
use num_bigint::BigInt;

use super::cases::Case;
use super::polyhedron;
use super::sum::{ARGUMENT, LARGEST_FACTOR, Sum, Term, VARIABLES};
use super::{Attempt, Setback};

const ROUNDS_OF_GROWTH: usize = 6;
const INTRICATE: &str = "its conditions are too intricate, or its numbers too large";

/// No sum of it is negative.
pub type Conjunction = Vec<Sum>;

/// Variable `i` is field `i`.
pub struct Game {
    pub turns: Vec<Turn>,
    is_bool: Vec<bool>,
}

#[derive(Default)]
pub struct Turn {
    /// With whether the player to move has lost, in the play that is measured.
    pub endings: Vec<(Conjunction, bool)>,
    pub goes_on: Vec<Conjunction>,
    pub stuck_is_lost: bool,
    /// Where the endings fail or cannot be read, and why.
    pub faults: Vec<(Conjunction, String)>,
    /// For each declaration.
    pub moves: Vec<Moves>,
}

#[derive(Default)]
pub struct Moves {
    pub cases: Vec<Case>,
    pub faults: Vec<(Conjunction, String)>,
}

struct Translator<'r> {
    rules: &'r PointRules,
    arguments: &'r [Track],
}

/// A constant may still have the bias of its tracks.
struct Biased(Sum, BigInt);

impl Translator<'_> {
    fn sum(&self, linear: &Linear) -> Option<Sum> {
        let Biased(sum, constant) = self.biased(linear)?;
        Some(sum + Sum::number(i128::try_from(constant).ok().filter(|it| it.unsigned_abs() < 1 << 66)?))
    }

    fn biased(&self, linear: &Linear) -> Option<Biased> {
        let mut total = Biased(Sum::default(), linear.constant.clone());
        for (term, factor) in linear.terms() {
            let Biased(sum, constant) = self.term(term)?;
            total.0 = total.0 + sum * i128::try_from(factor).ok().filter(|it| it.abs() <= LARGEST_FACTOR)?;
            total.1 += constant * factor;
        }
        total.0.terms.iter().all(|it| it.1.abs() <= LARGEST_FACTOR).then_some(total)
    }

    fn term(&self, term: &automata::Term) -> Option<Biased> {
        let (of, by) = match term {
            &automata::Term::Variable(track) => return self.variable(track),
            automata::Term::Quotient(of, by) | automata::Term::Remainder(of, by) => (self.biased(of)?, by),
            automata::Term::Image(..) => return None,
        };
        let (whole, rest) = num_integer::Integer::div_mod_floor(&of.1, by);
        let by = i128::try_from(by).ok().filter(|&it| it <= LARGEST_FACTOR)?;
        let of = of.0 + Sum::number(i128::try_from(rest).ok()?);
        Some(match term {
            automata::Term::Quotient(..) => Biased(of.quotient(by), whole),
            _ => Biased(of.clone() - of.quotient(by) * by, BigInt::ZERO),
        })
    }

    fn variable(&self, track: Track) -> Option<Biased> {
        if let Some(index) = track.checked_sub(FIRST_OPAQUE) {
            let opaque = &self.rules.opaques[index as usize];
            let inputs = opaque.inputs().into_iter().map(|input| self.sum(input)).collect::<Option<_>>()?;
            return Some(Biased(Term::Opaque(opaque.clone(), inputs).into(), symbolic::bias()));
        } else if (track as usize) < ARGUMENT {
            return Some(Biased(Sum::variable(track as usize), symbolic::bias()));
        }
        let variable = ARGUMENT + self.arguments.iter().position(|&it| it == track)?;
        (variable < VARIABLES).then(|| Biased(Sum::variable(variable), BigInt::ZERO))
    }
}

/// The ways in which a run is taken, with its result as `translate` makes it.
fn cases_of<T, U>(
    rules: &PointRules,
    run: &Run<T>,
    translate: impl Fn(&Translator, &T) -> Option<U>,
) -> (Vec<Conjunction>, Result<U, String>) {
    let translator = Translator { rules, arguments: &run.arguments };
    let arguments = || (ARGUMENT..VARIABLES).take(run.arguments.len()).map(Sum::variable);
    let conjunction =
        |case: &Vec<Linear>| arguments().map(Some).chain(case.iter().map(|it| translator.sum(it))).collect();
    let cases = Formula::all(run.conditions.iter().cloned()).cases();
    let Some(cases) = cases.and_then(|cases| cases.iter().map(conjunction).collect()) else {
        return (vec![Vec::new()], Err(INTRICATE.to_owned()));
    };
    let result = run.result.as_ref().map_err(reason);
    (cases, result.and_then(|result| translate(&translator, result).ok_or_else(|| INTRICATE.to_owned())))
}

fn reason(error: &Diagnostic) -> String {
    error.message.replace(" for all numbers at once", "")
}

impl Game {
    pub fn read(host: &dyn Host, part: &Part, measure: Measure) -> Attempt<Game> {
        let has_fallback = host.world().game(&part.variant).moves.iter().any(|rule| rule.is_fallback);
        if has_fallback || part.state.fields.len() > ARGUMENT {
            return Err("it has a fallback move, or many fields".into());
        }
        let rules = symbolic::point_rules(host, part).map_err(|error| match error.severity {
            Severity::Interrupted => Setback::Stopped(error),
            _ => Setback::Unsuited(reason(&error)),
        });
        watch::check()?;
        let rules = rules?;
        let is_misere = measure == Measure::Outcome { is_misere: true };
        let mut turns = Vec::new();
        for own in &rules.turns {
            let stuck_is_won = match &own.stuck[..] {
                [first, rest @ ..] if rest.iter().all(|run| run.result == first.result) => first.result.clone().ok(),
                _ => None,
            };
            let stuck_is_won = stuck_is_won.filter(|is_won| !is_won || measure != Measure::Grundy);
            let stuck_is_lost = stuck_is_won.ok_or("being stuck is not simply won or lost")? == is_misere;
            let mut turn = Turn { stuck_is_lost, ..Turn::default() };
            for run in &own.endings {
                let (cases, result) = cases_of(&rules, run, |_, &ending| Some(ending));
                match result {
                    Ok(None) => turn.goes_on.extend(cases),
                    Ok(Some(is_won)) => turn.endings.extend(cases.into_iter().map(|it| (it, is_won == is_misere))),
                    Err(why) => turn.faults.extend(cases.into_iter().map(|it| (it, why.clone()))),
                }
            }
            turn.moves = own.moves.iter().map(|runs| Moves::of(&rules, runs)).collect();
            turns.push(turn);
        }
        Ok(Game { turns, is_bool: part.state.fields.iter().map(|field| field.kind() == Kind::Bool).collect() })
    }

    /// As far as can be told. A kernel still looks at where each move leads.
    pub fn closed(&self, mut region: Region) -> Region {
        for round in 0..ROUNDS_OF_GROWTH {
            let before = region.clone();
            for turn in &self.turns {
                for case in turn.moves.iter().flat_map(|moves| &moves.cases) {
                    turn.goes_on.iter().for_each(|goes_on| self.make_room(&mut region, case, goes_on, round));
                }
            }
            if region == before {
                break;
            }
        }
        region
    }

    fn make_room(&self, region: &mut Region, case: &Case, goes_on: &[Sum], round: usize) {
        let is_opaque = |sum: &Sum| sum.find(&|term| matches!(term, Term::Opaque(..))).is_some();
        let knows_little = case.sums().any(is_opaque);
        for (part, at) in case.parts.iter().flat_map(|part| (0..part.len()).map(move |at| (part, at))) {
            let Axis { field, low, high, fills_down } = region.axes[at];
            if part[field] == Sum::variable(field) {
                continue;
            }
            // With one wall taken away, it shows how far the move can go at all.
            let reach = |open: Option<usize>| {
                let walls = walls(region);
                let walls = (0..walls.len()).filter(|&wall| Some(wall) != open).map(|wall| &walls[wall]);
                let bounds = polyhedron::range(walls.chain(goes_on).chain(&case.conditions), &part[field]);
                bounds.map(|bounds| bounds.map(|end| end.and_then(|end| i64::try_from(end).ok())))
            };
            let Some([least, most]) = reach(None) else { continue };
            let [new_low, new_high] = if self.is_bool[field] {
                [least.unwrap_or(0).max(0), most.unwrap_or(1).min(1)]
            } else if knows_little {
                [if !fills_down && least.is_none_or(|least| least < low) { 0 } else { low }, high]
            } else {
                let furthest = |end: usize| reach(Some(2 * at + end)).and_then(|bounds| bounds[end]);
                let lower = |least: i64| furthest(0).unwrap_or(if round > 0 { least.min(1) } else { least });
                let higher = |most: i64| furthest(1).unwrap_or(most);
                [least.filter(|&it| it < low).map_or(low, lower), most.filter(|&it| it > high).map_or(high, higher)]
            };
            region.axes[at].low = low.min(new_low);
            region.axes[at].high = high.max(new_high);
        }
    }
}

/// The two of each axis.
fn walls(region: &Region) -> Vec<Sum> {
    let of_axis = |axis: &Axis| {
        [Sum::variable(axis.field) - Sum::number(axis.low), Sum::number(axis.high) - Sum::variable(axis.field)]
    };
    region.axes.iter().flat_map(of_axis).collect()
}

impl Moves {
    fn of(rules: &PointRules, runs: &hissho_base::Result<Vec<Run<symbolic::Parts>>>) -> Moves {
        let mut moves = Moves::default();
        let runs = runs.as_ref().inspect_err(|error| moves.faults.push((Vec::new(), reason(error))));
        for run in runs.into_iter().flatten() {
            let translate = |translator: &Translator, parts: &symbolic::Parts| {
                parts.iter().map(|part| part.iter().map(|it| translator.sum(it)).collect()).collect::<Option<Vec<_>>>()
            };
            match cases_of(rules, run, translate) {
                (cases, Ok(parts)) => {
                    moves.cases.extend(cases.into_iter().map(|conditions| Case { conditions, parts: parts.clone() }))
                }
                (cases, Err(why)) => moves.faults.extend(cases.into_iter().map(|it| (it, why.clone()))),
            }
        }
        moves
    }
}
