//! Which hints an answer may rest on, which it did rest on, and the notes that say so.
//!
//! What is learned under one [`Trust`] is kept apart from what is learned under another, so an assumption cannot
//! reach `refute` by way of a table.

use std::cell::{Cell, RefCell};
use std::collections::{BTreeSet, HashMap, HashSet};

use hissho_base::{Diagnostic, Severity, Span};
use hissho_language::check::tree::{Code, Game, Hint};
use hissho_language::value::{GameId, Part, Position};
use hissho_prover::Facts;
use hissho_rules::Trust;

use crate::Engine;

/// Nodes that a game may take, while it does without its hints, before a note says so.
const NODES_BEFORE_A_REMINDER: u64 = 1_000_000;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum HintKind {
    Symmetry,
    Known,
    Estimate,
}

impl HintKind {
    pub const ALL: [HintKind; 3] = [HintKind::Symmetry, HintKind::Known, HintKind::Estimate];

    fn keyword(self) -> &'static str {
        match self {
            HintKind::Symmetry => "symmetry",
            HintKind::Known => "known",
            HintKind::Estimate => "estimate",
        }
    }
}

#[derive(Default)]
pub struct Ledger {
    trust: Cell<Trust>,
    /// The variants whose tables rest on assumptions.
    believed: RefCell<HashSet<(usize, HintKind)>>,
    announced: RefCell<HashSet<(GameId, HintKind)>>,
    /// What each game has taken while it did without its hints.
    unaided_nodes: RefCell<HashMap<GameId, u64>>,
    /// A helper leaves it to the engine that it helps to announce assumptions.
    is_helper: bool,
}

impl Ledger {
    pub fn of_helper(trust: Trust) -> Ledger {
        Ledger { trust: trust.into(), is_helper: true, ..Ledger::default() }
    }

    pub fn trust(&self) -> Trust {
        self.trust.get()
    }

    pub fn note_belief(&self, part: &Part, kind: HintKind) {
        self.believed.borrow_mut().insert((part.variant.id, kind));
    }

    pub fn take_announced(&self) -> HashSet<(GameId, HintKind)> {
        self.announced.take()
    }
}

/// A hint that some method could use.
struct Usable {
    kind: HintKind,
    is_assumed: bool,
    number: usize,
    span: Span,
}

impl Usable {
    fn of<T>(kind: HintKind, hint: &Hint<T>) -> Usable {
        Usable { kind, is_assumed: hint.is_assumed, number: hint.number, span: hint.span }
    }
}

/// A claim could settle what the rules leave `unknown`, and no method for puzzles reads one.
pub fn uses_known(game: &Game) -> bool {
    game.features.unknown.is_none() && !game.features.is_puzzle
}

/// Only a puzzle's estimate can serve as a bound.
fn bound_of(game: &Game) -> Option<&Hint<Code>> {
    game.estimate.as_ref().filter(|_| game.features.is_puzzle)
}

pub fn assumes_estimate(game: &Game) -> bool {
    bound_of(game).is_some_and(|hint| hint.is_assumed)
}

fn usable_hints(game: &Game) -> impl Iterator<Item = Usable> {
    let symmetries = game.symmetries.iter().map(|hint| Usable::of(HintKind::Symmetry, hint));
    let known = (game.exact_lemmas.iter().map(|hint| Usable::of(HintKind::Known, hint)))
        .chain(game.limits.iter().map(|hint| Usable::of(HintKind::Known, hint)))
        .chain(game.relevance.iter().map(|hint| Usable::of(HintKind::Known, hint)))
        .filter(|_| uses_known(game));
    symmetries.chain(known).chain(bound_of(game).map(|hint| Usable::of(HintKind::Estimate, hint)))
}

/// An assumed symmetry does what a proved one would, so such a game waits for no proof unless it has more to gain.
pub fn could_use_proofs(game: &Game) -> bool {
    game.features.is_puzzle
        || assumptions(game, HintKind::Symmetry).next().is_none()
        || usable_hints(game).any(|hint| !hint.is_assumed)
}

pub fn first_hint(game: &Game) -> Option<Span> {
    usable_hints(game).next().map(|hint| hint.span)
}

fn assumptions(game: &Game, kind: HintKind) -> impl Iterator<Item = Usable> {
    usable_hints(game).filter(move |hint| hint.kind == kind && hint.is_assumed)
}

impl Engine {
    pub fn trusting<T>(&self, trust: Trust, work: impl FnOnce() -> T) -> T {
        let outer = self.hints.trust.replace(trust);
        let result = work();
        self.hints.trust.set(outer);
        result
    }
}

/// The least trust that believes the same hints of these parts, so that questions share tables where they can.
pub fn trust_in(engine: &Engine, parts: &[Part]) -> Trust {
    let trust = engine.hints.trust();
    let hints = parts.iter().flat_map(|part| usable_hints(engine.world.game(&part.variant)));
    let needed = |hint: Usable| match hint.is_assumed {
        is_assumed if !trust.believes(is_assumed) => Trust::Nothing,
        true => Trust::Assumptions,
        false => Trust::Everything,
    };
    hints.map(needed).max().unwrap_or(Trust::Nothing)
}

/// The kinds of assumption that what is known of the position may rest on.
fn beliefs<'p>(engine: &Engine, position: &'p Position) -> impl Iterator<Item = (&'p Part, HintKind)> {
    let uses_known = !position.is_misere && !engine.falls_apart(position);
    let kinds = if uses_known { &HintKind::ALL[..] } else { &[HintKind::Symmetry] };
    let pairs = position.parts.iter().flat_map(move |part| kinds.iter().map(move |&kind| (part, kind)));
    pairs.filter(|(part, kind)| {
        engine.hints.trust() == Trust::Assumptions && engine.hints.believed.borrow().contains(&(part.variant.id, *kind))
    })
}

/// Such as `known 1 of pile`.
pub fn claims(engine: &Engine, position: &Position) -> BTreeSet<String> {
    let named = |(part, kind): (&Part, HintKind)| {
        let game = engine.world.game(&part.variant);
        assumptions(game, kind).map(move |hint| format!("{} {} of {}", kind.keyword(), hint.number, game.header.name))
    };
    self::beliefs(engine, position).flat_map(named).collect()
}

pub fn rests_on(engine: &Engine, position: &Position, kind: HintKind) -> bool {
    self::beliefs(engine, position).any(|belief| belief.1 == kind)
}

/// For when a search has answered: says what the answer assumes of these kinds, once for each game.
pub fn disclose(engine: &Engine, position: &Position, kinds: &[HintKind]) {
    if engine.hints.believed.borrow().is_empty() {
        return;
    }
    let beliefs = self::beliefs(engine, position).filter(|(_, kind)| kinds.contains(kind));
    announce(engine, beliefs.map(|(part, kind)| (part.variant.game().id, kind)).collect());
}

pub fn announce(engine: &Engine, mut beliefs: Vec<(GameId, HintKind)>) {
    beliefs.retain(|&belief| engine.hints.announced.borrow_mut().insert(belief));
    if engine.hints.is_helper {
        return;
    }
    for id in beliefs.iter().map(|belief| belief.0).collect::<BTreeSet<_>>() {
        let game = &engine.world.program.games[id];
        let kinds = HintKind::ALL.into_iter().filter(|&kind| beliefs.contains(&(id, kind)));
        let what = kinds.map(|kind| format!("`assume {}`", kind.keyword())).collect::<Vec<_>>().join(" and ");
        let note = format!("this rests on {what} in `{}`", game.header.name);
        engine.console.note(&Diagnostic::new(Severity::Note, note));
    }
}

/// How many more nodes the part's game may take before a note is due on a hint that it does without.
pub fn nodes_until_reminder(engine: &Engine, part: &Part, facts: Facts) -> Option<u64> {
    let game = engine.world.game(&part.variant);
    unused_hint(engine, game, facts)?;
    let taken = engine.hints.unaided_nodes.borrow().get(&game.header.id).copied().unwrap_or(0);
    NODES_BEFORE_A_REMINDER.checked_sub(taken).filter(|&left| left > 0)
}

/// Only while [`nodes_until_reminder`] gives some.
pub fn count_unaided_nodes(engine: &Engine, part: &Part, facts: Facts, nodes: u64) {
    let game = engine.world.game(&part.variant);
    let mut all = engine.hints.unaided_nodes.borrow_mut();
    let taken = all.entry(game.header.id).or_default();
    *taken = taken.saturating_add(nodes);
    if let Some(hint) = unused_hint(engine, game, facts).filter(|_| *taken >= NODES_BEFORE_A_REMINDER) {
        engine.console.note(&reminder(&hint));
    }
}

fn unused_hint(engine: &Engine, game: &Game, facts: Facts) -> Option<Usable> {
    let is_proved = |hint: &Usable| match hint.kind {
        HintKind::Symmetry => facts.covers_declared_symmetries,
        HintKind::Known if game.relevance.iter().any(|it| it.number == hint.number) => facts.relevance_is_true,
        HintKind::Known => facts.lemmas_are_true,
        HintKind::Estimate => facts.estimate_is_bound,
    };
    usable_hints(game).find(|hint| !engine.hints.trust().believes(hint.is_assumed) && !is_proved(hint))
}

fn reminder(hint: &Usable) -> Diagnostic {
    let keyword = hint.kind.keyword();
    let note = |message: &str| Diagnostic::new(Severity::Note, message).at(hint.span);
    if hint.is_assumed {
        return note("this query rests on no `assume`, so it may take longer than others");
    }
    note("this hint is not proved, so no answer rests on it, which costs time")
        .hint(format!("if you vouch for it, write `assume {keyword}`"))
}
