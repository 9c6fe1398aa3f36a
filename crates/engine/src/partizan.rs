//! Canonical forms of positions, the questions about forms, and outcomes that come from them.

use hissho_base::{Diagnostic, Result, Severity, Span, bail, memory, mistake};
use hissho_language::check::tree::Ending;
use hissho_language::check::{Bound, Builtin};
use hissho_language::interp::Machine;
use hissho_language::value::{Part, Position, Record, Value};
use hissho_presentation::render::Plot;
use hissho_rules::Halt;
use hissho_rules::lattice::Measure;
use hissho_solvers::Method;
use hissho_theory::forms::{Form, LEFT, RIGHT, forms};

use super::Engine;
use super::hints::HintKind;
use super::questions::{Canonical, Worth};
use super::sweep::{Quantity, Sweep};
use super::values::{brief, with_cycle};

/// What each of two rival methods gets at first, in small parts.
const FIRST_BUDGET: u64 = 8;

impl Engine<'_> {
    pub(super) fn study_form(&self, builtin: Builtin, arguments: &Bound<Value>) -> Result<Value> {
        let subject = &arguments[0];
        let form = match (builtin, subject) {
            (Builtin::Canonical, Value::Position(position)) => {
                return Sweep::new(self, position, &arguments.sweep, None)?.values(Quantity::Form);
            }
            (Builtin::Canonical, _) if !arguments.sweep.is_empty() => return Err(subject.mismatch("a position")),
            (Builtin::OutcomeClass, Value::Position(position)) => return self.class_of(position),
            (_, Value::Position(position)) => self.form(position)?,
            _ => subject.as_form()?,
        };
        match builtin {
            Builtin::Canonical => Ok(form.into()),
            Builtin::OutcomeClass => {
                let forms = &mut *forms();
                Ok(class([forms.is_won(form, LEFT)?, forms.is_won(form, RIGHT)?]))
            }
            Builtin::AtomicWeight => {
                let weight = forms().atomic_weight(form)?;
                weight.map(Value::from).ok_or_else(|| {
                    mistake!("{} has no atomic weight, since it is not all small", Value::from(form).brief())
                        .hint("in an all-small game, both players can move wherever one can")
                })
            }
            _ => {
                let heat = forms().thermograph(form)?;
                let (temperature, mean) = (Value::from(heat.temperature.clone()), Value::from(heat.mean.clone()));
                if builtin != Builtin::Thermograph {
                    return Ok(if builtin == Builtin::Mean { mean } else { temperature });
                }
                let plot = Plot::of_thermograph(&heat, &form.into())?;
                let fields = vec![("points", plot.points.len().into()), ("temperature", temperature), ("mean", mean)];
                Ok(Record { kind: "plot", fields, view: Some(Box::new(plot)) }.into())
            }
        }
    }

    /// Two outcomes are far cheaper than the form, and serve misère play too.
    fn class_of(&self, position: &Position) -> Result<Value> {
        position.parts.iter().try_for_each(|part| self.require_summable(part, "outcome class"))?;
        let passed = Position::sum(position.parts.iter().map(Part::passed), position.is_misere);
        let is_won = |position: &Position| match self.sure_value(position)? {
            0 => bail!("{} is a draw, so it has no outcome class", brief(position)),
            value => Ok::<_, Diagnostic>(value > 0),
        };
        let (mover, waiter) = (is_won(position)?, is_won(&passed)?);
        Ok(class(if position.side() == Some(RIGHT) { [waiter, mover] } else { [mover, waiter] }))
    }

    fn require_summable(&self, part: &Part, wanted: &str) -> Result<()> {
        let game = self.world.game(&part.variant);
        match game.features.obstacle_to_sums(game.span) {
            Some((span, what)) => bail!(span, "`{}` {what}, so it has no {wanted}", game.header.name),
            None => Ok(()),
        }
    }

    pub(super) fn form(&self, position: &Position) -> Result<Form> {
        if position.is_misere {
            bail!("a misère position has no canonical form"; hint: "`outcome_class` works for it");
        }
        let sum = position.parts.iter().try_fold(Form::ZERO, |sum, part| {
            let form = self.form_of_part(part)?;
            forms().sum(sum, form)
        })?;
        self.disclose(position, &[HintKind::Symmetry]);
        Ok(sum)
    }

    fn form_of_part(&self, part: &Part) -> Result<Form> {
        self.require_summable(part, "canonical form")?;
        let is_symmetric = self.world.game(&part.variant).features.turn_in_symmetry.is_none();
        let found = match part.has_players() {
            true => self.ask_part(part, false, &Canonical { is_symmetric }, u64::MAX),
            false => self.measure(part, Measure::Grundy).and_then(|(value, _)| Ok(forms().nimber(value as u32)?)),
        };
        let none =
            |why: &str| mistake!("{} has no canonical form: {why}", brief(&Position::single(part.clone(), false)));
        match found.map_err(|halt| *halt) {
            Ok(form) if part.is_negated => forms().negative(form),
            Ok(form) => Ok(form),
            Err(Halt::Cycle(cycle)) => {
                Err(with_cycle(none("this move can lead round a cycle"), &cycle).at(self.move_in(&cycle)))
            }
            Err(Halt::NotLost(end)) => {
                let error = none(&format!("the player to move does not lose at the ending {}", brief(&end)));
                Err(error.at(self.ending_rule(&end.parts[0])).hint("in a sum, whoever cannot move loses"))
            }
            Err(halt) => Err(self.worded(halt)),
        }
    }

    /// A rule that leads from one position of the cycle to another, or failing that the game.
    fn move_in(&self, cycle: &[Position]) -> Span {
        let (start, game) = (&cycle[0].parts[0], self.world.game(&cycle[0].parts[0].variant));
        let moves = [start.clone(), start.passed()]
            .into_iter()
            .flat_map(|part| Machine::at(self, part).legal_moves(usize::MAX).unwrap_or_default());
        let mut ends =
            moves.flat_map(|played| played.to.into_states().into_iter().map(move |state| (played.rule, state)));
        let found = ends.find(|(_, state)| cycle.iter().any(|position| position.parts[0].state.fields == state.fields));
        found.map_or(game.span, |(rule, _)| game.moves[rule].span)
    }

    fn ending_rule(&self, part: &Part) -> Span {
        let game = self.world.game(&part.variant);
        match (Machine::at(self, part.clone()).terminal_rule(), &game.stuck) {
            (Ok(Some(index)), _) => game.terminals[index].condition.body.span,
            (_, Ending::For(winner, _)) => winner.body.span,
            _ => game.span,
        }
    }

    /// Forms and a search take turns, with growing budgets. Many small parts favour the first, and a large one the second.
    /// Both look at positions that play cannot reach, so where they fail, a search of the whole sum has the last word.
    pub(super) fn value_with_sides(&self, position: &Position, side: usize) -> Result<(i64, Method)> {
        let by_forms = || {
            let form = self.form(position)?;
            Ok((if forms().is_won(form, side)? { 1 } else { -1 }, Method::Forms))
        };
        // What is learned of one sum serves the next, as where `best` asks about each move.
        let trust = self.trust_in(&position.parts);
        let mut kept = self.reduction.borrow_mut().remove(&trust).unwrap_or_default();
        let mut budget = FIRST_BUDGET * self.options.tuning.small_part;
        let found = loop {
            let (reduction, knowledge) = &mut kept;
            let by_search = || Ok((reduction.value(self, knowledge, position, side)?, Method::SmallForms));
            match self
                .unless_spent(budget, by_forms)
                .transpose()
                .or_else(|| self.unless_spent(budget, by_search).transpose())
            {
                Some(found) => break found,
                None => budget = budget.saturating_mul(4),
            }
        };
        match found {
            Err(error) if error.severity == Severity::Mistake => {
                self.ask_whole(position, &Worth {}).map_err(|halt| self.explained(position, *halt))
            }
            Err(error) if error.message == memory::exhausted().message => Err(error),
            found => {
                self.reduction.borrow_mut().insert(trust, kept);
                found
            }
        }
    }
}

/// From whether Left, and Right, wins moving first.
fn class(wins: [bool; 2]) -> Value {
    [["P", "R"], ["L", "N"]][usize::from(wins[LEFT])][usize::from(wins[RIGHT])].into()
}
