//! The cache of one variant: its layout, code and tables. Keys never leave it, so when a position outgrows them,
//! all three are dropped and the question is asked again.

use std::cell::OnceCell;
use std::sync::Arc;

use hissho_base::{Cause, Diagnostic, Result, Severity, activity, memory, mistake};
use hissho_compiler::{Compiled, Survey};
use hissho_language::interp::{Host, Machine, fields};
use hissho_language::value::{Part, Position, State, Value};
use hissho_prover::theorems::IntegerFacts;
use hissho_rules::{Halt, Key, KeyMap, Misere, Orbits, Proved, Step, Symmetric, Trust};
use hissho_solvers::{Knowledge, Tuning};

use super::key_maps::KeyMaps;
use super::proving::Proofs;
use super::rules::{Keys, Misfit, VariantRules};
use crate::cache::questions::{Question, Space};
use crate::hints::HintKind;
use crate::{Backend, Engine, hints};

/// Each holds pages of code, which the memory limit does not see.
const MOST_VARIANTS: usize = 512;

pub struct VariantCache {
    survey: Survey,
    keys: Keys,
    tables: AnyTables,
}

struct Tables<K> {
    /// For normal play and for misère play.
    knowledge: [Knowledge<K>; 2],
    orbits: Orbits<K>,
    /// What the searches that are kept count on, and the edition of the proofs that the maps are from.
    proved: Proved,
    edition: Option<(u32, usize)>,
    /// Of the proved symmetries that keep the turn, and of all.
    key_maps: [OnceCell<Option<KeyMap<K>>>; 2],
}

/// All about a question but what it asks.
#[derive(Clone, Copy)]
pub struct Asking<'a> {
    pub part: &'a Part,
    pub is_misere: bool,
    /// Expansions after which it halts. Work on a budget takes the same course each time, and so has one thread.
    pub budget: u64,
    /// The same, with no such promise.
    pub pause: u64,
    pub proofs: Option<Proofs<'a>>,
    pub integer_facts: IntegerFacts,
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
        Tables {
            knowledge: [Knowledge::new(tuning), Knowledge::new(tuning)],
            orbits: Orbits::default(),
            proved: Proved::default(),
            edition: None,
            key_maps: Default::default(),
        }
    }

    fn rests_on(&self, kind: HintKind) -> bool {
        match kind {
            HintKind::Symmetry => self.orbits.was_believed(),
            HintKind::Known => self.knowledge.iter().any(Knowledge::rests_on_known),
            HintKind::Estimate => self.knowledge.iter().any(|knowledge| knowledge.puzzle.has_used_estimate),
        }
    }

    fn ask<'a, Q: Question>(
        &mut self,
        mut rules: VariantRules<'a>,
        asking: Asking<'a>,
        question: &Q,
    ) -> Result<Step<Q::Answer, Position>, Misfit> {
        let root = rules.key(asking.part.state.clone());
        let key_map =
            if Q::USES_HINTS && root.is_ok() { self.take_up(&mut rules, asking, !Q::TELLS_SIDES_APART) } else { None };
        let mut space = Misere { rules: Symmetric::new(rules, &mut self.orbits, key_map), is_on: asking.is_misere };
        let knowledge = &mut self.knowledge[usize::from(asking.is_misere)];
        let answer = root.and_then(|root| question.ask(&mut space, knowledge, root));
        match space.rules.rules.misfit.take() {
            Some(misfit) => Err(misfit),
            None => Ok(answer.map_err(|halt| halt.map(|key| space.position(key)).into())),
        }
    }

    /// Tells the rules what is proved, and gives the symmetries on their keys.
    fn take_up<'a>(
        &mut self,
        rules: &mut VariantRules<'a>,
        asking: Asking<'a>,
        may_flip_turn: bool,
    ) -> Option<KeyMap<K>> {
        let edition = asking.proofs.map(|proofs| proofs.edition);
        let has_changed = std::mem::replace(&mut self.edition, edition) != edition;
        if has_changed {
            self.key_maps = Default::default();
        }
        let key_map = asking.proofs.filter(|proofs| !proofs.group.is_trivial()).and_then(|proofs| {
            let tables =
                || KeyMaps::<K>::new(rules.layout()?, proofs.shape, proofs.group, &asking.part.state, may_flip_turn);
            let key_map = || tables().map(|tables| Arc::new(tables) as KeyMap<K>);
            self.key_maps[usize::from(may_flip_turn)].get_or_init(key_map).clone()
        });
        rules.rely_on_integers(asking.integer_facts);
        if let Some(proofs) = asking.proofs {
            rules.rely_on(proofs, may_flip_turn, key_map.is_some());
        }
        let proved = rules.proved();
        if has_changed && self.proved.symmetries > 0 || may_flip_turn && self.proved != proved {
            self.knowledge.iter_mut().for_each(Knowledge::end_searches);
        }
        // A question that tells the sides apart keeps no search.
        if may_flip_turn {
            self.proved = proved;
        }
        key_map.filter(|_| proved.symmetries > 0)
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
    let mut states = vec![part.state.clone()];
    let mut current = part.state.clone();
    let mut steps = STEPS;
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

pub fn ask_variant<Q: Question>(engine: &Engine, asking: Asking, question: &Q) -> Step<Q::Answer, Position> {
    let part = asking.part;
    check_given_kinds(engine, part)?;
    if let Some(method) = Q::METHOD {
        activity::note_choice(|| method.to_owned());
    }
    let trust = hints::trust_in(engine, std::slice::from_ref(part));
    let kept = engine.cache.variants.borrow_mut().remove(&(part.variant.id, trust));
    let mut cached = kept.map_or_else(|| new_cache(engine, part), Ok)?;
    let mut has_made_room = false;
    loop {
        let rules = VariantRules::new(engine, part, &mut cached.keys, asking.budget).pausing_after(asking.pause);
        let asked = with_tables!(&mut cached.tables, |tables| tables.ask(rules, asking, question));
        for kind in HintKind::ALL {
            if trust == Trust::Assumptions && with_tables!(&cached.tables, |tables| tables.rests_on(kind)) {
                engine.hints.note_belief(part, kind);
            }
        }
        match asked {
            Err(misfit) => cached = regrown(engine, cached, part, misfit)?,
            // What is known of other variants makes way, before the limit is reported.
            Ok(Err(halt)) if matches!(&*halt, Halt::Error(error) if error.cause == Cause::Memory) => {
                if has_made_room || !engine.cache.forget() {
                    return Err(halt);
                }
                has_made_room = true;
            }
            // The tables may rest on it, and the next query must be checked from the start.
            Ok(Err(halt))
                if matches!(*halt, Halt::FalseSymmetry(..) | Halt::FalseKnown { .. } | Halt::FalseRelevance { .. }) =>
            {
                return Err(halt);
            }
            Ok(answer) => {
                engine.cache.variants.borrow_mut().insert((part.variant.id, trust), cached);
                return answer;
            }
        }
    }
}

/// A field that starts as `none` can be given anything, since its kind shows only once the rules store something.
fn check_given_kinds(engine: &Engine, part: &Part) -> Result<()> {
    let names = &part.variant.game().fields;
    let is_cached = || engine.cache.variants.borrow().keys().any(|(variant, _)| *variant == part.variant.id);
    for ((value, kind), name) in part.state.fields.iter().zip(&part.variant.kinds).zip(names) {
        if kind.get().is_none() && *value != Value::None && !is_cached() {
            sample(engine, part);
        }
        if let Some(&kind) = kind.get().filter(|kind| kind.kind.family() != value.kind().family()) {
            fields::conform(name, kind, value.clone())?;
        }
    }
    Ok(())
}

fn new_cache(engine: &Engine, part: &Part) -> Result<VariantCache> {
    // A search fits its table to the memory that is free, so it must not find that taken by finished ones.
    if engine.cache.variants.borrow().len() >= MOST_VARIANTS || memory::held() > memory::available() as u64 {
        engine.cache.variants.take();
        engine.cache.proving.take();
    }
    let survey = Survey::new(part.state.fields.len());
    if engine.options.backend == Backend::Interpreter {
        Ok(interpreted(survey, engine.options.tuning))
    } else {
        laid_out(engine, survey, part)
    }
}

fn regrown(engine: &Engine, cached: VariantCache, root: &Part, misfit: Misfit) -> Result<VariantCache> {
    let VariantCache { mut survey, keys, tables } = cached;
    drop(tables);
    match (misfit, keys) {
        (Misfit::State(state), Keys::Packed(compiled)) => {
            survey.blame(compiled.layout(), &state);
            laid_out(engine, survey, &root.with(state))
        }
        (Misfit::Refused(cause), _) => fall_back(engine, survey, root, cause),
        (Misfit::State(_), Keys::Numbered(_)) => unreachable!("every state can be numbered"),
    }
}

/// A cache whose keys hold `part`, all that was seen before, and what play soon reaches from it.
fn laid_out(engine: &Engine, mut survey: Survey, part: &Part) -> Result<VariantCache> {
    let game = engine.world.game(&part.variant);
    if let Some(index) = vast_field(&part.state) {
        let cause = mistake!("the field `{}` outgrows 64 bits", game.header.fields[index]).at(game.fields[index].span);
        return fall_back(engine, survey, part, cause);
    }
    survey.observe(&sample(engine, part));
    let layout = survey.layout(&part.variant);
    activity::note_choice(|| {
        format!(
            "`{}` has keys of {} bytes{}",
            game.header.name,
            layout.words.saturating_mul(8),
            layout.remarks(&game.header.fields)
        )
    });
    let tuning = engine.options.tuning;
    let tables = match layout.words {
        1 => AnyTables::One(Tables::new(tuning)),
        2 => AnyTables::Two(Tables::new(tuning)),
        4 => AnyTables::Four(Tables::new(tuning)),
        8 => AnyTables::Eight(Tables::new(tuning)),
        16 => AnyTables::Sixteen(Tables::new(tuning)),
        _ => return fall_back(engine, survey, part, mistake!("the state has too many large fields").at(game.span)),
    };
    Ok(VariantCache { survey, keys: Keys::Packed(Box::new(Compiled::new(part, layout))), tables })
}

fn fall_back(engine: &Engine, survey: Survey, part: &Part, cause: Diagnostic) -> Result<VariantCache> {
    excuse(engine, part, cause).map(|()| interpreted(survey, engine.options.tuning))
}

/// Says once why a game runs in the interpreter, or fails if it may not.
pub fn excuse(engine: &Engine, part: &Part, cause: Diagnostic) -> Result<()> {
    let game = part.variant.game();
    if engine.options.backend == Backend::Native {
        return Err(cause.hint(format!("`{}` cannot run as machine code; leave out `--backend native`", game.name)));
    } else if engine.cache.excused.borrow_mut().insert(game.id) {
        let note = format!("`{}` runs in the interpreter, which is slower and gives the same answers", game.name);
        engine.console.note(&cause.with_severity(Severity::Note).note(note));
    }
    Ok(())
}

fn interpreted(survey: Survey, tuning: Tuning) -> VariantCache {
    VariantCache { survey, keys: Keys::Numbered(Default::default()), tables: AnyTables::One(Tables::new(tuning)) }
}
