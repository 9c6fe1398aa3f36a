//! `prove`: turns what the solvers know into steps that the verifier can check without them.

use std::sync::Arc;

use hashbrown::{HashMap, HashSet};
use hissho_base::{Diagnostic, Result, Severity, Sources, memory, mistake, watch};
use hissho_language::check::tree::Features;
use hissho_language::interp::{Machine, Move};
use hissho_language::value::{Part, Position, Value};
use hissho_rules::{Trust, scoring_cycle};
use hissho_stored::proof::{Claim, Header, Proof, Rules, Step};
use hissho_stored::{Hex, fingerprint, proof, put_position};
use smallvec::SmallVec;

use crate::planner::{Worth, grundy, unknown};
use crate::positions::brief;
use crate::{Engine, hints, planner};

/// A win that takes longer may be going nowhere.
const LONGEST_UNHURRIED: usize = 2_000;

struct Prover<'a> {
    engine: &'a Engine,
    root: &'a Position,
    game: Features,
    /// By position. A step is `None` while its own support is being found.
    steps: HashMap<Box<[u8]>, Claims>,
    /// Whether wins follow the remoteness. That costs more search, and is sure to end.
    hurries: bool,
}

/// A claim whose support is being found.
struct Frame {
    key: Box<[u8]>,
    claim: Claim,
    step: Step,
    needs: Vec<(Position, Claim)>,
    /// For a Grundy value.
    options: Vec<Position>,
}

/// Hints only suggest the moves to try: every step is followed to the endings, so a false one gives no proof.
pub fn proof(engine: &Engine, root: &Position) -> Result<Proof> {
    engine.trusting(Trust::Everything, || find_proof(engine, root))
}

fn find_proof(engine: &Engine, root: &Position) -> Result<Proof> {
    let (rules, fingerprint) = standalone_rules(engine, root)?;
    let game = engine.features(root);
    let mut prover = Prover { engine, root, game, steps: HashMap::new(), hurries: false };
    let has_parts = engine.falls_apart(root) && grundy::obstacle_to_grundy(engine, root).is_none();
    let by_parts = has_parts && grundy::grundy(engine, root)?.is_ok() && prover.support(parts_of(root).collect())?;
    let value = if by_parts {
        if prover.grundy_value(root)? == 0 { -1 } else { 1 }
    } else {
        unknown::sure_value(engine, root)?
    };
    let claims = || [Claim::AtLeast(value), Claim::AtMost(value)].map(|claim| (root.clone(), claim)).into();
    if !by_parts && !prover.support(claims())? {
        prover.hurries = true;
        if !prover.support(claims())? {
            return Err(scoring_cycle());
        }
    }
    memory::ensure(prover.steps.len(), 100)?;
    let mut steps = Vec::new();
    for (position, filed) in prover.steps {
        steps.extend(filed.into_iter().filter_map(|(claim, step)| Some((claim.key(&position), step?))));
    }
    steps.sort_unstable_by(|a, b| a.0.cmp(&b.0));
    Proof::new(Header { value, by_parts, fingerprint, rules, theorem: None }, steps)
}

/// The rules as the verifier will see them, once they have been found to make the same position there.
fn standalone_rules(engine: &Engine, root: &Position) -> Result<(Rules, Hex)> {
    let encoded = |position| {
        let mut bytes = Vec::new();
        put_position(&mut bytes, position, position).map(|_| bytes)
    };
    let position = Value::from(root.clone());
    let rules = proof::excerpt(&engine.world.program, position.to_text()?, &[position]);
    let own = fingerprint(engine, root)?;
    let sources = Sources::default();
    let refusal = |cause: String| {
        mistake!("these rules cannot go into a proof, since they do not stand on their own").note(cause).hint(
            "the verifier runs no query and no script: write the values out, or pass them as the game's parameters",
        )
    };
    let rebuilt = rules
        .position(&sources)
        .and_then(|(sandbox, position)| Ok((fingerprint(&sandbox, &position)?, sandbox.0.has_drawn(), position)));
    match rebuilt {
        Ok((_, true, _)) => Err(refusal("a constant draws random numbers".to_owned())),
        Ok((other, _, position)) if other == own && encoded(&position)? == encoded(root)? => Ok((rules, own)),
        Ok(_) => Err(refusal("their text alone gives another position".to_owned())),
        Err(error) if error.severity > Severity::Mistake => Err(error),
        Err(error) => {
            let place = error.span.map(|span| format!(", in {}", Value::from(sources.text(span)).brief()));
            Err(refusal(error.message.clone() + &place.unwrap_or_default()))
        }
    }
}

fn parts_of(position: &Position) -> impl Iterator<Item = (Position, Claim)> {
    position.parts.iter().map(|part| (Position::single(part.clone(), false), Claim::Grundy))
}

impl Prover<'_> {
    /// Finds steps for these claims afresh, depth first. Gives up where play that must end might not.
    fn support(&mut self, needs: Vec<(Position, Claim)>) -> Result<bool> {
        self.steps.clear();
        let all = Frame { key: [].into(), claim: Claim::AtMost(0), step: Step::default(), needs, options: Vec::new() };
        let mut path = vec![all];
        while let Some(mut frame) = path.pop() {
            watch::check()?;
            let Some((position, claim)) = frame.needs.pop() else {
                if let Some(parent) = path.last_mut() {
                    parent.step.rank = parent.step.rank.max(frame.step.rank + 1);
                    self.finish(frame)?;
                }
                continue;
            };
            let key = proof::encoded(&position, self.root)?;
            let must_end = claim.needs_an_end(self.game);
            let is_long = path.len() > LONGEST_UNHURRIED && !self.hurries && claim != Claim::Grundy;
            let next = match self.step_for(&key, claim) {
                Some(Some(step)) => {
                    frame.step.rank = frame.step.rank.max(step.rank + 1);
                    None
                }
                _ if must_end && is_long => return Ok(false),
                Some(None) if must_end => return Ok(false),
                Some(None) => None,
                None => self.begin(&position, claim, key.into())?,
            };
            memory::reserve(&mut path, 2)?;
            path.extend([frame].into_iter().chain(next));
        }
        Ok(true)
    }

    /// The one that the verifier will take for the claim.
    fn step_for(&self, key: &[u8], claim: Claim) -> Option<Option<Step>> {
        let filed = self.steps.get(key)?;
        Some(filed[claim.support_among(filed.iter().map(|filed| filed.0), self.game)?].1)
    }

    /// Gives nothing if the claim needs no step.
    fn begin(&mut self, position: &Position, mut claim: Claim, key: Box<[u8]>) -> Result<Option<Frame>> {
        if claim.is_empty(self.game) {
            return Ok(None);
        }
        let mut moves = self.engine.moves(position)?;
        if moves.is_empty() {
            let is_met = self.engine.ending(position)?.is_some_and(|value| claim.admits(value));
            return if is_met { Ok(None) } else { Err(self.contradiction(position, claim)) };
        }
        // A second bound on one score is made exact, or each way there could call for a step of its own.
        let has_bound = |filed: &(Claim, _)| filed.0.with_bound(0) == claim.with_bound(0);
        if self.game.scores.is_some() && self.steps.get(&key).is_some_and(|filed| filed.iter().any(has_bound)) {
            let (value, _) = planner::searched_value(self.engine, position)?;
            if !claim.admits(value) {
                return Err(self.contradiction(position, claim));
            }
            claim = claim.with_bound(value);
        }
        let mut frame = Frame { key, claim, step: Step::default(), needs: Vec::new(), options: Vec::new() };
        if let Claim::AtLeast(_) = claim {
            let choice = self.choose(position, claim, &moves)?;
            frame.step.choice = choice as u64;
            moves = vec![moves.swap_remove(choice)];
        }
        for played in moves {
            if claim == Claim::Grundy {
                frame.needs.extend(parts_of(&played.to));
                frame.options.push(Arc::unwrap_or_clone(played.to));
            } else {
                let claim = claim.after(&played)?;
                frame.needs.push((Arc::unwrap_or_clone(played.to), claim));
            }
        }
        if self.steps.len() == self.steps.capacity() {
            memory::ensure(self.steps.len(), 100)?;
        }
        self.steps.entry(frame.key.clone()).or_default().push((claim, None));
        Ok(Some(frame))
    }

    fn finish(&mut self, Frame { key, claim, mut step, options, .. }: Frame) -> Result<()> {
        if claim == Claim::Grundy {
            let values = options.iter().map(|option| self.grundy_value(option)).collect::<Result<HashSet<_>>>()?;
            step.choice = (0..).find(|value| !values.contains(value)).unwrap_or_default();
        }
        step.rank *= u64::from(claim.needs_an_end(self.game));
        let filed = self.steps.get_mut(&key).into_iter().flatten().find(|filed| filed.0 == claim);
        filed.expect("it was filed when it was begun").1 = Some(step);
        Ok(())
    }

    fn grundy_value(&self, position: &Position) -> Result<u64> {
        parts_of(position).try_fold(0, |sum, (part, claim)| {
            let step = self.step_for(&proof::encoded(&part, self.root)?, claim).flatten();
            Ok(sum ^ step.map_or(0, |step| step.choice))
        })
    }

    /// A move that meets the claim, and adds little to the proof: one into what is proved already, one that ends play,
    /// or the one that looks best.
    fn choose(&self, position: &Position, claim: Claim, moves: &[Move]) -> Result<usize> {
        let engine = self.engine;
        let must_end = claim.needs_an_end(self.game);
        for (at, played) in moves.iter().enumerate() {
            let key = proof::encoded(&played.to, self.root)?;
            if self.step_for(&key, claim.after(played)?).is_some_and(|step| step.is_some() || !must_end) {
                return Ok(at);
            }
        }
        let hurries = self.hurries && must_end && self.game.scores.is_none() || self.game.is_puzzle;
        let remoteness = if hurries { planner::remoteness(engine, position, usize::MAX)? } else { None };
        let mut order =
            moves.iter().enumerate().map(|(at, it)| Ok((self.promise(it)?, at))).collect::<Result<Vec<_>>>()?;
        order.sort_unstable();
        for (_, at) in order {
            let to = &moves[at].to;
            let is_nearer =
                |most: u64| planner::remoteness(engine, to, most as usize - 1).map(|it| it.is_some_and(|it| it < most));
            if self.holds(to, claim.after(&moves[at])?)? && remoteness.map_or(Ok(true), is_nearer)? {
                return Ok(at);
            }
        }
        Err(self.contradiction(position, claim))
    }

    /// Lower is tried sooner.
    fn promise(&self, played: &Move) -> Result<i64> {
        let Some(part) = played.to.as_single() else { return Ok(0) };
        let mut machine = Machine::at(self.engine, part.clone());
        if machine.ending()?.is_some() {
            return Ok(i64::MIN);
        }
        // A hint that fails changes only the size of the proof.
        let estimate = if played.to.is_misere { 0 } else { machine.estimate().unwrap_or(0) };
        Ok(if played.again { estimate.saturating_neg() } else { estimate })
    }

    fn holds(&self, position: &Position, claim: Claim) -> Result<bool> {
        if self.game.unknown.is_some() && !claim.needs_an_end(self.game) {
            return Ok(unknown::both_ways(self.engine, position, &Worth {})?.iter().all(|it| claim.admits(it.0)));
        }
        Ok(claim.admits(planner::searched_value(self.engine, position)?.0))
    }

    fn contradiction(&self, position: &Position, claim: Claim) -> Diagnostic {
        let error = mistake!("there is no proof, since a `known` rule or a `symmetry` is false")
            .note(format!("by those hints the player to move {} at {}", claim.text(self.game), brief(position)))
            .note("the moves there do not bear that out");
        let hint = |part: &Part| {
            let game = self.engine.world.game(&part.variant);
            let claims = Machine::at(self.engine, part.clone()).claims().unwrap_or_default();
            claims.first().map(|claim| claim.span).or_else(|| hints::first_hint(game))
        };
        match position.parts.iter().chain(&self.root.parts).find_map(hint) {
            Some(span) => error.at(span),
            None => error,
        }
    }
}

/// What is claimed of one position, each claim with its step once that is found.
type Claims = SmallVec<[(Claim, Option<Step>); 1]>;
