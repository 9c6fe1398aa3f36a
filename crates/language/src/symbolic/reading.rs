//! A statement's game, its sweep and its claim, as formulas.
//!
//! It starts with tracks for the swept names alone. Where a move changes another field, that gets tracks too, and the reading
//! starts again.

use hissho_automata::games::{Game, Measure, Solution, VALUE};
use hissho_automata::{Compiler, Formula, Linear};
use hissho_base::{Diagnostic, Result, bail, mistake};

use super::arithmetic::comparable;
use super::layout::Layout;
use super::reader::{Faults, Image, Mode, Reader, Setback, Start};
use super::statement::Statement;
use super::values::Symbolic;
use crate::interp::Host;
use crate::value::{Axis, Kind, Value};

/// A parameter with more values stays unknown.
const MOST_VARIANTS: usize = 64;

pub struct Reading {
    pub layout: Layout,
    pub game: Game,
    pub start: Start,
    modes: Vec<Mode>,
}

pub struct Claim {
    pub measure: Measure,
    pub formula: Formula,
    pub faults: Faults,
}

/// The positions that the terminal rules and the exact `known` rules call lost, and those that they call won.
pub struct Lemmas {
    pub claimed: [Formula; 2],
    pub faults: Formula,
}

impl Reading {
    /// An error says why nothing can be read.
    pub fn new(host: &dyn Host, statement: &Statement) -> Result<Reading> {
        let part = &statement.position.parts[0];
        let rules = host.world().game(&part.variant);
        if let Some(span) = rules.features.scores {
            bail!(span, "no theorem is proved of a game that keeps a score");
        } else if rules.features.is_puzzle || part.is_negated {
            bail!(rules.span, "no theorem is proved of a puzzle or of a negated position");
        }
        let mut layout = Layout::new(&statement.position);
        for (name, axis) in &statement.axes {
            let slot = layout.index_of(name)?;
            let has_few = matches!(axis, Axis::Values(values) if values.size()? <= MOST_VARIANTS);
            layout.widen(slot, &axis.first()?, has_few && slot < layout.first_field())?;
            if axis.first()?.kind().family() != layout.base_value(slot).kind().family() {
                bail!("`{name}` does not start with a value of the kind that is swept");
            }
        }
        loop {
            let mut reader = Reader { host, statement, layout: layout.clone(), modes: Vec::new() };
            match reader.read() {
                Ok((game, start)) => return Ok(Reading { layout: reader.layout, game, start, modes: reader.modes }),
                Err(Setback::Changes(slot)) => layout.widen(slot, &layout.base_value(slot), false)?,
                Err(Setback::Error(error)) => return Err(error.at(rules.span)),
            }
        }
    }

    fn reader<'a>(&self, host: &'a dyn Host, statement: &'a Statement) -> Reader<'a> {
        Reader { host, statement, layout: self.layout.clone(), modes: self.modes.clone() }
    }

    /// The statement gives the swept names.
    pub fn claim(&self, host: &dyn Host, statement: &Statement, claim: &Value) -> Result<Claim> {
        let is_by_name = host.world().takes_just(claim, &statement.names());
        let mut faults = Faults::new();
        let cases = self.reader(host, statement).cases(claim, is_by_name, &mut faults)?;
        let base =
            cases.iter().find_map(|case| if let Symbolic::Logarithm { base, .. } = case.1 { Some(base) } else { None });
        let measure = match (cases.first().map(|case| case.1.kind()), base) {
            (None | Some(Kind::Bool), _) => Measure::Outcome,
            (_, Some(base)) => Measure::PowerOfGrundy(base),
            (_, None) => Measure::Grundy,
        };
        let value = match base {
            Some(base) => Symbolic::Logarithm { base, power: Linear::variable(VALUE), offset: 0.into() },
            None => Linear::variable(VALUE).into(),
        };
        let mut formulas = Vec::new();
        for (condition, result) in cases {
            match (measure, result.as_known(), comparable(&value, &result)) {
                (Measure::Outcome, Some(&Value::Bool(is_lost)), _) => formulas.push(condition & is_lost.into()),
                (Measure::Grundy | Measure::PowerOfGrundy(_), _, Some([a, b])) => {
                    formulas.push(condition & Formula::equal(a, b))
                }
                _ => faults.push((condition, mistake!("the claim is no bool, and no Grundy value that can be read"))),
            }
        }
        Ok(Claim { measure, formula: Formula::any(formulas) & measure.is_value(VALUE), faults })
    }

    /// Why the solution does not show the claim for the whole sweep, if it does not.
    pub fn objection(
        &self,
        solution: &Solution,
        claim: Option<&Claim>,
        compiler: &mut Compiler,
    ) -> Result<Option<&str>> {
        if let Some(objection) = solution.objection(&self.game, compiler)? {
            return Ok(Some(objection));
        }
        let start = self.start.formula();
        let failures = self.failures(claim).map(|failure| failure.0);
        let disagreement = claim.map_or(Some(false.into()), |it| solution.disagreement(&it.formula, it.measure));
        Ok(if compiler.is_satisfiable(&Formula::any(failures))? {
            Some("its claim or its sweep fails, or cannot be read, at some point")
        } else if compiler.is_satisfiable(&(start.clone() & !Formula::of(&solution.domain)))? {
            Some("its domain lacks a point of the sweep")
        } else if compiler.is_satisfiable(&(start & disagreement.unwrap_or(true.into())))? {
            Some("its claim is not what its automaton says")
        } else {
            None
        })
    }

    /// The points of the sweep at which the first position, `only` or the claim has a fault.
    pub fn failures<'s>(&'s self, claim: Option<&'s Claim>) -> impl Iterator<Item = (Formula, &'s Diagnostic)> {
        let in_ranges = Formula::all(self.start.ranges.iter().map(|range| range.1.clone()));
        let start = self.start.formula();
        let of_start = self.start.faults.iter().map(move |(at, error)| (in_ranges.clone() & at.clone(), error));
        of_start.chain(
            claim.into_iter().flat_map(|it| &it.faults).map(move |(at, error)| (start.clone() & at.clone(), error)),
        )
    }

    pub fn lemmas(&self, host: &dyn Host, statement: &Statement) -> Result<Lemmas> {
        let reader = self.reader(host, statement);
        let rules = reader.rules();
        let mut cases = [Vec::new(), Vec::new()];
        let mut faults = Vec::new();
        for mode in &self.modes {
            let all = || rules.terminals.iter().chain(rules.exact_lemmas.iter().map(|hint| &hint.rule));
            for run in reader.evaluator(mode)?.runs(|this| this.first_result(all()))? {
                let condition = reader.is_in(mode) & run.is_taken();
                match run.result {
                    Ok(Some(is_won)) => cases[usize::from(is_won)].push(condition),
                    Ok(None) => {}
                    Err(_) => faults.push(condition),
                }
            }
        }
        Ok(Lemmas { claimed: cases.map(Formula::any), faults: Formula::any(faults) })
    }

    /// For each symmetry. Nothing if one changes what no move does.
    pub fn images(&self, host: &dyn Host, statement: &Statement) -> Result<Option<Vec<Image>>> {
        let mut reader = self.reader(host, statement);
        let symmetries = reader.rules().symmetries.iter();
        match symmetries.map(|hint| reader.image(&hint.rule, &self.modes)).collect() {
            Ok(images) => Ok((reader.modes.len() == self.modes.len()).then_some(images)),
            Err(Setback::Changes(_)) => Ok(None),
            Err(Setback::Error(error)) => Err(error),
        }
    }
}
