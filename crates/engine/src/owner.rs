//! The one owner of a variant's layout, code and tables. Keys never leave it, so when a position outgrows them,
//! all three are dropped and the question is asked again.

use hissho_base::{Diagnostic, Result, Severity, limits, memory, mistake, watch};
use hissho_compiler::{Compiled, Survey};
use hissho_language::interp::{Host, Machine, fields};
use hissho_language::value::{Part, Position, State, Value};
use hissho_rules::{Halt, Key, Misere, Orbits, Step, Symmetric, Trust};
use hissho_solvers::{Knowledge, Tuning};

use super::backend::{Keys, Misfit, VariantRules};
use super::hints::HintKind;
use super::questions::{Question, Space};
use super::{Backend, Engine};

/// Each owner holds pages of code, which the memory limit does not see.
const MOST_OWNERS: usize = 512;

pub struct Owner {
    survey: Survey,
    keys: Keys,
    tables: AnyTables,
}

struct Tables<K> {
    /// For normal play and for misère play.
    knowledge: [Knowledge<K>; 2],
    orbits: Orbits<K>,
}

enum AnyTables {
    One(Tables<[u64; 1]>),
    Two(Tables<[u64; 2]>),
    Four(Tables<[u64; 4]>),
    Eight(Tables<[u64; 8]>),
    Sixteen(Tables<[u64; 16]>),
}

/// Evaluates `$body` with `$tables` bound to the tables, whatever the size of their keys.
macro_rules! with_tables {
    ($any:expr, |$tables:ident| $body:expr) => {
        match $any {
            AnyTables::One($tables) => $body,
            AnyTables::Two($tables) => $body,
            AnyTables::Four($tables) => $body,
            AnyTables::Eight($tables) => $body,
            AnyTables::Sixteen($tables) => $body,
        }
    };
}

impl<K: Key> Space<K> for Misere<Symmetric<'_, K, VariantRules<'_>>> {
    fn position(&self, key: K) -> Position {
        Position::single(self.rules.rules.part(key), self.is_on)
    }
}

impl<K: Key> Tables<K> {
    fn new(tuning: Tuning) -> Self {
        Tables { knowledge: [Knowledge::new(tuning), Knowledge::new(tuning)], orbits: Orbits::default() }
    }

    fn rests_on(&self, kind: HintKind) -> bool {
        match kind {
            HintKind::Symmetry => self.orbits.was_believed(),
            HintKind::Known => self.knowledge.iter().any(Knowledge::rests_on_known),
        }
    }

    fn ask<Q: Question>(
        &mut self,
        rules: VariantRules,
        root: &Part,
        is_misere: bool,
        question: &Q,
    ) -> Result<Step<Q::Answer, Position>, Misfit> {
        let mut space = Misere { rules: Symmetric::new(rules, &mut self.orbits), is_on: is_misere };
        let knowledge = &mut self.knowledge[usize::from(is_misere)];
        let answer =
            space.rules.rules.key(root.state.clone()).and_then(|root| question.ask(&mut space, knowledge, root));
        match space.rules.rules.misfit.take() {
            Some(misfit) => Err(misfit),
            None => Ok(answer.map_err(|halt| halt.map(|key| space.position(key)).into())),
        }
    }
}

/// The index of a field that has outgrown 64 bits.
pub fn vast_field(state: &State) -> Option<usize> {
    state.fields.iter().position(|field| matches!(field, Value::Big(_)))
}

/// Some of the states that play reaches from `part`, by a few random plays.
pub fn sample(host: &dyn Host, part: &Part) -> Vec<State> {
    const POSITIONS: usize = 40;
    const STEPS: u64 = 20_000;
    let (mut states, mut current, mut steps) = (vec![part.state.clone()], part.state.clone(), STEPS);
    let mut chance = fastrand::Rng::with_seed(0);
    for _ in 0..POSITIONS {
        let mut machine = Machine::at(host, part.with(current)).with_steps(steps);
        let moves = if machine.ending() == Ok(None) { machine.some_moves(12) } else { Vec::new() };
        let first = states.len();
        states
            .extend(moves.into_iter().flat_map(|played| played.to.into_states()).filter(|it| vast_field(it).is_none()));
        current = chance.choice(&states[first..]).unwrap_or(&part.state).clone();
        steps = machine.steps_left();
    }
    states
}

impl Engine<'_> {
    /// The rules of `part` as they are: a move that splits gives a run of edges. It halts after `budget` expansions.
    pub(super) fn ask_part<Q: Question>(
        &self,
        part: &Part,
        is_misere: bool,
        question: &Q,
        budget: u64,
    ) -> Step<Q::Answer, Position> {
        let nodes_left = if Q::USES_HINTS { self.nodes_until_reminder(part) } else { None };
        let Some(nodes_left) = nodes_left else { return self.ask_owner(part, is_misere, question, budget) };

        // A question that may never end is interrupted once, so that the note comes while it is still of use.
        let weight = if self.options.backend == Backend::Interpreter { limits::INTERPRETED_NODE as u64 } else { 1 };
        let until_note = nodes_left.div_ceil(weight);
        let began = watch::positions();
        let answer = self.ask_owner(part, is_misere, question, budget.min(until_note));
        let has_met_a_limit =
            answer.as_ref().is_err_and(|halt| matches!(&**halt, Halt::Error(error) if error.is_out_of_resources()));
        let is_interrupted = until_note < budget && answer.as_ref().is_err_and(|halt| matches!(**halt, Halt::Spent));
        let is_due = has_met_a_limit || is_interrupted;
        self.count_unaided_nodes(part, if is_due { u64::MAX } else { weight * (watch::positions() - began) });
        if is_interrupted { self.ask_owner(part, is_misere, question, budget) } else { answer }
    }

    fn ask_owner<Q: Question>(
        &self,
        part: &Part,
        is_misere: bool,
        question: &Q,
        budget: u64,
    ) -> Step<Q::Answer, Position> {
        self.check_given_kinds(part)?;
        let trust = self.trust_in(std::slice::from_ref(part));
        let kept = self.owners.borrow_mut().remove(&(part.variant.id, trust));
        let mut owner = kept.map_or_else(|| self.new_owner(part), Ok)?;
        loop {
            let rules = VariantRules::new(self, part, &mut owner.keys, budget);
            let asked = with_tables!(&mut owner.tables, |tables| tables.ask(rules, part, is_misere, question));
            for kind in [HintKind::Symmetry, HintKind::Known] {
                if trust == Trust::Assumptions && with_tables!(&owner.tables, |tables| tables.rests_on(kind)) {
                    self.hints.note_belief(part, kind);
                }
            }
            match asked {
                Err(misfit) => owner = self.regrown(owner, part, misfit)?,
                // What is known of other variants makes way, before the limit is reported.
                Ok(Err(halt)) if matches!(&*halt, Halt::Error(error) if *error == memory::exhausted()) => {
                    if !self.forget() {
                        return Err(halt);
                    }
                }
                // The tables may rest on it, and the next query must be checked from the start.
                Ok(Err(halt)) if matches!(*halt, Halt::FalseSymmetry(..) | Halt::FalseKnown { .. }) => {
                    return Err(halt);
                }
                Ok(answer) => {
                    self.owners.borrow_mut().insert((part.variant.id, trust), owner);
                    return answer;
                }
            }
        }
    }

    /// A field that starts as `none` can be given anything, since its kind shows only once the rules store something.
    fn check_given_kinds(&self, part: &Part) -> Result<()> {
        let names = &part.variant.game().fields;
        let has_owner = || self.owners.borrow().keys().any(|(variant, _)| *variant == part.variant.id);
        for ((value, kind), name) in part.state.fields.iter().zip(&part.variant.kinds).zip(names) {
            if kind.get().is_none() && *value != Value::None && !has_owner() {
                sample(self, part);
            }
            if let Some(&kind) = kind.get().filter(|kind| kind.kind.family() != value.kind().family()) {
                fields::conform(name, kind, value.clone())?;
            }
        }
        Ok(())
    }

    fn new_owner(&self, part: &Part) -> Result<Owner> {
        // A search fits its table to the memory that is free, so it must not find that taken by finished ones.
        if self.owners.borrow().len() >= MOST_OWNERS || memory::held() > memory::available() as u64 {
            self.owners.take();
        }
        let survey = Survey::new(part.state.fields.len());
        if self.options.backend == Backend::Interpreter {
            Ok(interpreted(survey, self.options.tuning))
        } else {
            self.laid_out(survey, part)
        }
    }

    fn regrown(&self, owner: Owner, root: &Part, misfit: Misfit) -> Result<Owner> {
        let Owner { mut survey, keys, tables } = owner;
        drop(tables);
        match (misfit, keys) {
            (Misfit::State(state), Keys::Packed(compiled)) => {
                survey.blame(compiled.layout(), &state);
                self.laid_out(survey, &root.with(state))
            }
            (Misfit::Refused(cause), _) => self.fall_back(survey, root, cause),
            (Misfit::State(_), Keys::Numbered(_)) => unreachable!("every state can be numbered"),
        }
    }

    /// An owner whose keys hold `part`, all that was seen before, and what play soon reaches from it.
    fn laid_out(&self, mut survey: Survey, part: &Part) -> Result<Owner> {
        let game = self.world.game(&part.variant);
        if let Some(index) = vast_field(&part.state) {
            let cause =
                mistake!("the field `{}` outgrows 64 bits", game.header.fields[index]).at(game.fields[index].span);
            return self.fall_back(survey, part, cause);
        }
        survey.observe(&sample(self, part));
        let (layout, tuning) = (survey.layout(&part.variant), self.options.tuning);
        let tables = match layout.words {
            1 => AnyTables::One(Tables::new(tuning)),
            2 => AnyTables::Two(Tables::new(tuning)),
            4 => AnyTables::Four(Tables::new(tuning)),
            8 => AnyTables::Eight(Tables::new(tuning)),
            16 => AnyTables::Sixteen(Tables::new(tuning)),
            _ => return self.fall_back(survey, part, mistake!("the state has too many large fields").at(game.span)),
        };
        Ok(Owner { survey, keys: Keys::Packed(Box::new(Compiled::new(part, layout))), tables })
    }

    fn fall_back(&self, survey: Survey, part: &Part, cause: Diagnostic) -> Result<Owner> {
        self.excuse(part, cause).map(|()| interpreted(survey, self.options.tuning))
    }

    /// Says once why a game runs in the interpreter, or fails if it may not.
    pub(super) fn excuse(&self, part: &Part, cause: Diagnostic) -> Result<()> {
        let game = part.variant.game();
        if self.options.backend == Backend::Native {
            return Err(cause.hint(format!("`{}` cannot run as machine code; leave out `--backend native`", game.name)));
        } else if self.excused.borrow_mut().insert(game.id) {
            let note = format!("`{}` runs in the interpreter, which is slower and gives the same answers", game.name);
            self.console.note(&cause.with_severity(Severity::Note).note(note));
        }
        Ok(())
    }
}

fn interpreted(survey: Survey, tuning: Tuning) -> Owner {
    Owner { survey, keys: Keys::Numbered(Default::default()), tables: AnyTables::One(Tables::new(tuning)) }
}
