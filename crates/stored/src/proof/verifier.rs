//! Checks a proof by playing it out with the interpreter.
//!
//! It starts from the proof's position, and makes every other one itself. Each claim that it comes to rely on must be
//! met by an ending, or have a step, which it checks once. A step that nothing relies on is never read.

use std::collections::HashMap;
use std::path::Path;

use hissho_base::text::{counted, visible};
use hissho_base::{Diagnostic, Result, Severity, Sources, bail, memory, watch};
use hissho_language::check::Power;
use hissho_language::check::tree::Features;
use hissho_language::interp::{Machine, Move, Sandbox};
use hissho_language::value::{Position, Value};
use smallvec::SmallVec;

use super::{Claim, Proof, Step, encoded, theorem};
use crate::fingerprint;

/// What a proof has been found to show.
pub struct Verdict {
    pub position: Position,
    /// An outcome or a score, or `true` for a theorem.
    pub result: Value,
    pub steps: u64,
    /// As a sentence.
    pub claim: String,
    /// Such as `200 steps`.
    pub checked: String,
}

pub fn verify(proof: &Proof, path: &Path, sources: &Sources) -> Result<Verdict> {
    let require_own_rules = |sandbox: &Sandbox, root: &Position| {
        if fingerprint(sandbox, root)? != proof.header.fingerprint {
            bail!("`{}` holds other rules than those that it was made for", path.display());
        }
        Ok(())
    };
    let (verdict, sandbox) = if let Some(evidence) = &proof.header.theorem {
        let sandbox = proof.header.rules.sandbox(sources)?;
        let statement = theorem::statement(&sandbox)?;
        require_own_rules(&sandbox, &statement.position)?;
        let [claim, checked] = theorem::check(&sandbox, &statement, evidence)?;
        (Verdict { position: statement.position, result: true.into(), steps: 0, claim, checked }, sandbox)
    } else {
        let (sandbox, root) = proof.header.rules.position(sources)?;
        require_own_rules(&sandbox, &root)?;
        (check_steps(proof, &sandbox, root)?, sandbox)
    };
    if sandbox.0.has_drawn() {
        bail!("the rules in `{}` draw random numbers, so they are not one game", path.display());
    }
    Ok(Verdict { claim: visible(&verdict.claim).to_string(), ..verdict })
}

fn check_steps(proof: &Proof, sandbox: &Sandbox, root: Position) -> Result<Verdict> {
    let count = proof.steps().count();
    memory::ensure(count, 160)?;
    let mut steps = HashMap::<_, SmallVec<_>>::with_capacity(count);
    for (key, step) in proof.steps() {
        watch::check()?;
        if let Some((claim, position)) = Claim::of_key(key) {
            steps.entry(position).or_default().push(Filed { claim, step, is_relied_on: false });
        }
    }
    let game = sandbox.0.features(&root);
    let value = proof.header.value;
    let mut verifier = Verifier { sandbox, root: &root, game, steps, waiting: Vec::new() };
    if proof.header.by_parts {
        verifier.rely_on_parts(value)?;
    } else {
        verifier.rely_on(&root, Claim::AtLeast(value), None)?;
        verifier.rely_on(&root, Claim::AtMost(value), None)?;
    }
    let mut checked = 0;
    while let Some((position, claim, step)) = verifier.waiting.pop() {
        watch::count_position()?;
        verifier.check(&position, claim, step)?;
        checked += 1;
    }
    let result = game.result(value);
    let verb = if result.is_number() { "has the value" } else { "is a" };
    let claim = format!("{} {verb} {result} for the player to move", Value::from(root.clone()).brief());
    Ok(Verdict { result, position: root, steps: checked, claim, checked: counted(checked, "step") })
}

struct Filed {
    claim: Claim,
    step: Step,
    is_relied_on: bool,
}

struct Verifier<'a> {
    sandbox: &'a Sandbox,
    root: &'a Position,
    game: Features,
    /// By position.
    steps: HashMap<&'a [u8], SmallVec<[Filed; 1]>>,
    /// Relied on, and still to be checked.
    waiting: Vec<(Position, Claim, Step)>,
}

fn wrong(position: &Position, why: String) -> Diagnostic {
    Diagnostic::new(Severity::FailedAssertion, "the proof is wrong")
        .note(format!("at the position {}", Value::from(position.clone()).brief()))
        .note(why)
}

impl Verifier<'_> {
    fn machine(&self) -> Machine<'_> {
        Machine::new(self.sandbox, Power::Pure)
    }

    /// Gives the claim's step, or a blank one if it needs none. With `below`, that step must rank lower.
    fn rely_on(&mut self, position: &Position, claim: Claim, below: Option<u64>) -> Result<Step> {
        if claim.is_empty(self.game) {
            return Ok(Step::default());
        }
        let filed = self.steps.get_mut(&encoded(position, self.root)?[..]).map_or(&mut [][..], |filed| filed);
        let Some(at) = claim.support_among(filed.iter().map(|filed| filed.claim), self.game) else {
            return self.check_ending(position, claim).map(|()| Step::default());
        };
        let Filed { claim, step, is_relied_on } = &mut filed[at];
        if below.is_some_and(|rank| step.rank >= rank) {
            return Err(wrong(position, "its rank does not fall here, so play might never end".to_owned()));
        }
        if !*is_relied_on {
            *is_relied_on = true;
            memory::push(&mut self.waiting, (position.clone(), *claim, *step))?;
        }
        Ok(*step)
    }

    fn check_ending(&self, position: &Position, claim: Claim) -> Result<()> {
        let is_cut_off =
            || position.as_single().map_or(Ok(false), |it| Machine::at(self.sandbox, it.clone()).is_cut_off());
        let objection = match self.machine().ending_of(position)? {
            None => "nothing in it shows that".to_owned(),
            Some(_) if self.game.unknown.is_some() && is_cut_off()? => "play is cut off there as unknown".to_owned(),
            Some(value) if claim.admits(value) => return Ok(()),
            Some(value) => format!("play has ended there, with the result {}", self.game.result(value)),
        };
        Err(wrong(position, format!("it claims that the player to move {}, but {objection}", claim.text(self.game))))
    }

    fn check(&mut self, position: &Position, claim: Claim, step: Step) -> Result<()> {
        let moves = self.machine().moves_of(position)?;
        if moves.is_empty() {
            self.check_ending(position, claim)?;
        }
        let below = claim.needs_an_end(self.game).then_some(step.rank);
        match claim {
            Claim::AtLeast(_) if !moves.is_empty() => {
                match usize::try_from(step.choice).ok().and_then(|at| moves.get(at)) {
                    Some(played) => self.follow(position, played, claim, below),
                    None => Err(wrong(position, format!("its move is not among the {} that are legal", moves.len()))),
                }
            }
            Claim::AtLeast(_) | Claim::AtMost(_) => {
                moves.iter().try_for_each(|played| self.follow(position, played, claim, below))
            }
            Claim::Grundy => {
                let options = moves.iter().map(|played| self.grundy_value(&played.to, below));
                let options = options.collect::<Result<std::collections::HashSet<_>>>()?;
                match (0..).find(|value| !options.contains(value)).filter(|&least| least != step.choice) {
                    Some(least) => Err(wrong(
                        position,
                        format!("it claims the Grundy value {}, but its options give {least}", step.choice),
                    )),
                    None => Ok(()),
                }
            }
        }
    }

    fn follow(&mut self, from: &Position, played: &Move, claim: Claim, below: Option<u64>) -> Result<()> {
        let context = || format!("play gets there from {} by {}", Value::from(from.clone()).brief(), played.text());
        self.rely_on(&played.to, claim.after(played)?, below).map(drop).map_err(|error| error.note(context()))
    }

    /// By the theorem of Sprague and Grundy: the `xor` of the parts' values.
    fn grundy_value(&mut self, position: &Position, below: Option<u64>) -> Result<u64> {
        position.parts.iter().try_fold(0, |sum, part| {
            Ok(sum ^ self.rely_on(&Position::single(part.clone(), false), Claim::Grundy, below)?.choice)
        })
    }

    /// The theorem needs normal play, in which the players take turns and have the same moves.
    fn rely_on_parts(&mut self, value: i64) -> Result<()> {
        let root = self.root;
        let world = &self.sandbox.0;
        if root.is_misere
            || root.parts.iter().any(|it| it.has_players() || world.game(&it.variant).admit_to_sum().is_err())
        {
            return Err(wrong(root, "it uses Grundy values, which this game does not have".to_owned()));
        }
        match self.grundy_value(root, None)? {
            sum if value == if sum == 0 { -1 } else { 1 } => Ok(()),
            sum => Err(wrong(root, format!("it claims a {}, but the Grundy value {sum}", self.game.result(value)))),
        }
    }
}
