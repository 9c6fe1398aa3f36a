//! What each piece of code does, through the functions that it calls too, and whether it may.

use std::collections::{BTreeMap, HashMap};

use hissho_base::{Result, Span, bail, memory};

use super::tree::{Features, FunctionId, Game, Program};
use super::{Builtin, Checker, DeclaredFunction, Power};
use crate::value::GameId;

#[derive(Clone, Copy)]
pub enum Effect {
    ReadsField,
    /// Asks a field for the size of its board alone.
    ReadsBoard,
    ReadsTurn,
    UsesPrevious,
    WritesField,
    Requires,
    Again,
    Gains,
    Splits,
}

const ACTS: [Effect; 4] = [Effect::WritesField, Effect::Requires, Effect::Again, Effect::Gains];
const READS: [Effect; 3] = [Effect::ReadsField, Effect::ReadsTurn, Effect::ReadsBoard];

#[derive(Clone, Default)]
pub struct Effects {
    places: [Option<Span>; Effect::Splits as usize + 1],
    /// The call that needs the most power.
    strongest: Option<(Power, Builtin, Span)>,
    pub calls: Vec<(FunctionId, Span)>,
}

/// What a piece of code is for.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum Role {
    #[default]
    Script,
    Function,
    GameFunction,
    Lambda,
    /// A function that is passed around, and not called where it is named.
    FunctionValue,
    Default,
    Constant,
    Field(usize),
    Move,
    Symmetry,
    Terminal,
    /// The player in `P wins`.
    Winner,
    /// Any other expression of the rules.
    Rule,
}

pub struct Usage {
    pub role: Role,
    pub effects: Effects,
    pub game: Option<GameId>,
}

impl Effects {
    pub fn note(&mut self, effect: Effect, span: Span) {
        self.places[effect as usize].get_or_insert(span);
    }

    pub fn note_builtin(&mut self, builtin: Builtin, span: Span) {
        self.need(builtin.power().map(|power| (power, builtin, span)));
    }

    fn need(&mut self, call: Option<(Power, Builtin, Span)>) -> bool {
        let is_stronger = call.map(|call| call.0) > self.strongest.map(|call| call.0);
        if is_stronger {
            self.strongest = call;
        }
        is_stronger
    }

    fn any(&self, effects: &[Effect]) -> Option<Span> {
        effects.iter().find_map(|&effect| self.places[effect as usize])
    }

    /// Takes on what a callee does. A change of state is placed at the call, since that is what may be wrong.
    fn absorb(&mut self, callee: &Effects, call: Span) -> bool {
        let mut has_grown = self.need(callee.strongest);
        for (effect, (own, called)) in self.places.iter_mut().zip(callee.places).enumerate() {
            if own.is_none() && called.is_some() {
                *own = if effect == Effect::WritesField as usize { Some(call) } else { called };
                has_grown = true;
            }
        }
        has_grown
    }
}

impl Checker {
    pub(super) fn note_function_value(&mut self, id: FunctionId, span: Span) {
        let effects = Effects { calls: vec![(id, span)], ..Effects::default() };
        self.usages.push(Usage { role: Role::FunctionValue, effects, game: None });
    }
}

/// Fills in what the games and the functions from `first` on do, and refuses what they may not. No earlier function calls
/// one of those.
pub(super) fn review(
    program: &mut Program,
    functions: &mut [DeclaredFunction],
    first: FunctionId,
    usages: Vec<Usage>,
) -> Result<()> {
    spread_to_callers(functions, first);
    let mut marks = HashMap::new();
    (first..functions.len()).for_each(|id| mark_recursion(id, functions, first, &mut marks, program));
    for (function, DeclaredFunction { effects, .. }) in program.functions[first..].iter_mut().zip(&functions[first..]) {
        function.reads_state = effects.any(&READS).is_some();
        function.acts = effects.any(&ACTS).is_some();
    }
    let mut previous = vec![None; program.games.len()];
    for Usage { role, mut effects, game } in usages {
        for (callee, span) in std::mem::take(&mut effects.calls) {
            effects.absorb(&functions[callee].effects, span);
        }
        admit(role, &effects)?;
        let Some(id) = game else { continue };
        let game = &mut program.games[id];
        previous[id] = previous[id].or(effects.any(&[Effect::UsesPrevious]));
        let features = &mut game.features;
        features.again = features.again.or(effects.any(&[Effect::Again]));
        let gains = if features.is_puzzle { &mut features.costs } else { &mut features.scores };
        *gains = gains.or(effects.any(&[Effect::Gains]));
        features.split = features.split.or(effects.any(&[Effect::Splits]));
        match role {
            Role::Terminal => {
                features.turn_in_terminal = features.turn_in_terminal.or(effects.any(&[Effect::ReadsTurn]))
            }
            Role::Symmetry => {
                features.turn_in_symmetry = features.turn_in_symmetry.or(effects.any(&[Effect::ReadsTurn]))
            }
            Role::Field(index) => game.fields[index].reads_state = effects.any(&READS).is_some(),
            _ => {}
        }
    }
    program.games.iter_mut().zip(previous).try_for_each(|(game, previous)| super::games::review(game, previous))
}

fn spread_to_callers(functions: &mut [DeclaredFunction], first: FunctionId) {
    let mut callers = BTreeMap::<_, Vec<_>>::new();
    for (caller, function) in functions.iter().enumerate().skip(first) {
        for &(callee, span) in &function.effects.calls {
            callers.entry(callee).or_default().push((caller, span));
        }
    }
    let mut changed: Vec<_> = callers.keys().copied().collect();
    while let Some(callee) = changed.pop() {
        let effects = Effects { calls: Vec::new(), ..functions[callee].effects };
        for &(caller, span) in callers.get(&callee).into_iter().flatten() {
            if functions[caller].effects.absorb(&effects, span) {
                changed.push(caller);
            }
        }
    }
}

#[derive(Clone, Copy)]
enum Visit {
    Open,
    Done,
}

/// Marks at least one function on every cycle of calls.
fn mark_recursion(
    id: FunctionId,
    functions: &[DeclaredFunction],
    first: FunctionId,
    visits: &mut HashMap<FunctionId, Visit>,
    program: &mut Program,
) {
    match visits.get(&id) {
        Some(Visit::Open) => program.functions[id].is_recursive = true,
        None if id >= first => {
            visits.insert(id, Visit::Open);
            for &(callee, _) in &functions[id].effects.calls {
                memory::with_stack(|| mark_recursion(callee, functions, first, visits, program));
            }
            visits.insert(id, Visit::Done);
        }
        Some(Visit::Done) | None => {}
    }
}

fn admit(role: Role, effects: &Effects) -> Result<()> {
    let power = match role {
        Role::FunctionValue => Power::Print,
        Role::Default => Power::Draw,
        Role::Constant | Role::Field(_) => Power::Query,
        _ => Power::Pure,
    };
    if let Some((needed, builtin, span)) = effects.strongest.filter(|call| call.0 > power) {
        return Err(needed.refusal(builtin).at(span));
    }
    let forbidden = match role {
        Role::Move => &[][..],
        Role::Symmetry => &ACTS[1..],
        _ => &ACTS,
    };
    match (role, effects.any(forbidden), effects.any(&[Effect::ReadsField, Effect::ReadsTurn])) {
        (Role::FunctionValue, Some(span), _) => {
            bail!(span, "a function that changes the state must be called straight from a block";
                hint: "it cannot be passed as a value, or be called within `fn(...)`")
        }
        (Role::Symmetry, Some(span), _) => bail!(span, "a symmetry is not a move: it can only change fields"),
        (_, Some(span), _) => bail!(span, "only a move's or a symmetry's block can change the state"),
        (Role::Constant, _, Some(span)) => {
            bail!(span, "a constant cannot read the state"; hint: "make it a function: `fn name() = ...`")
        }
        _ => Ok(()),
    }
}

impl Features {
    /// What keeps a game from being a part of a sum, and where. `game` is the place of its name.
    pub fn obstacle_to_sums(&self, game: Span) -> Option<(Span, &'static str)> {
        let obstacles = [
            (self.is_puzzle.then_some(game), "is a puzzle"),
            (self.again, "uses `again`"),
            (self.scores, "keeps a score"),
            (self.turn_in_terminal, "asks whose turn it is in a terminal condition"),
        ];
        obstacles.into_iter().find_map(|(span, what)| Some((span?, what)))
    }
}

impl Game {
    pub fn admit_to_sum(&self) -> Result<()> {
        self.admit_despite(self.features)
    }

    /// A sum of scoring games is played as one game, so it can do with `again` too.
    pub fn admit_to_scoring_sum(&self) -> Result<()> {
        self.admit_despite(Features { scores: None, again: None, ..self.features })
    }

    fn admit_despite(&self, features: Features) -> Result<()> {
        match features.obstacle_to_sums(self.span) {
            Some((_, what)) => bail!("`{}` {what}, so it cannot be part of a sum", self.header.name),
            None => Ok(()),
        }
    }
}
