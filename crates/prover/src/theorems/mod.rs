//! Looks for the solution of a game on integers, or for a point at which a claim is wrong.
//!
//! All of this only searches. A solution counts once [`Reading::objection`] finds none, as `hissho verify` asks again. An
//! error from here is the reason why there is no verdict.

mod candidates;
mod ground;
mod hints;
mod learning;
mod lemmas;
mod ranks;
mod sieve;
mod witnesses;

use std::collections::{BTreeSet, HashMap};

use hissho_automata::games::{Measure, Solution};
use hissho_automata::{Automaton, Budget, Compiler, Formula, Linear, Numeration, System, is_outgrown};
use hissho_base::{Result, bail, mistake};
use hissho_language::interp::Host;
use hissho_language::symbolic::{Claim, Reading, Recogniser, Statement};
use num_bigint::BigInt;

use ground::Ground;
pub use hints::{IntegerFacts, IntegerProofs};
pub use lemmas::Settled;

/// A number for each track of a position.
pub type Point = Vec<BigInt>;

const FIRST_BUDGET: u64 = 1 << 20;
/// How often a candidate is mended.
const MOST_PATCHES: usize = 12;

#[derive(Clone, Copy)]
pub struct Effort {
    /// In the last turn of each system.
    transitions: u64,
    /// About how many moves the largest table may take, as a power of 2.
    table_bits: u32,
}

impl Effort {
    /// For a question that can do without a theorem.
    pub const SLIGHT: Effort = Effort { transitions: 1 << 23, table_bits: 22 };
    pub const FULL: Effort = Effort { transitions: 1 << 29, table_bits: 34 };
}

/// What the solvers find for small positions.
pub trait Tables {
    /// Of the domain's points whose integers are below `side`: those that are lost, or else all with their Grundy values as
    /// one more number. `None` if that is too costly.
    fn accepted(&self, domain: &Automaton, side: usize, is_of_outcomes: bool) -> Result<Option<Vec<Vec<u64>>>>;
}

pub enum Verdict {
    Proved(Solution),
    /// Along one integer that every move lowers, it is the least such point.
    Refuted(Point),
}

pub struct TheoremProver<'a> {
    reading: &'a Reading,
    tables: &'a dyn Tables,
    ground: Ground,
    turns: Turns,
}

/// The systems take turns with growing budgets, and each keeps its automata.
struct Turns {
    effort: Effort,
    compilers: HashMap<System, Compiler>,
}

enum Repair {
    Solved(Solution),
    /// At a point that must keep its value.
    Wrong(Point),
    Hopeless,
}

impl Turns {
    fn take<T>(
        &mut self,
        systems: &[System],
        most: u64,
        mut work: impl FnMut(&mut Compiler) -> Result<T>,
    ) -> Result<T> {
        let mut transitions = FIRST_BUDGET;
        loop {
            for (at, &system) in systems.iter().enumerate() {
                let compiler = self.compilers.entry(system).or_insert_with(|| Compiler::new(system, Budget::new(0)));
                compiler.budget = Budget::new(transitions);
                match work(compiler) {
                    Err(error) if is_outgrown(&error) && (transitions < most || at + 1 < systems.len()) => {}
                    result => return result,
                }
            }
            transitions *= 8;
        }
    }
}

/// The one numeration whose digits matter, if any do.
fn needed(numerations: BTreeSet<Numeration>) -> Result<Option<Numeration>> {
    if let [first, second, ..] = Vec::from_iter(&numerations)[..] {
        bail!("no automaton reads both {first} and {second}");
    }
    Ok(numerations.first().copied())
}

impl<'a> TheoremProver<'a> {
    pub fn new(
        host: &dyn Host,
        reading: &'a Reading,
        tables: &'a dyn Tables,
        effort: Effort,
    ) -> Result<TheoremProver<'a>> {
        let mut turns = Turns { effort, compilers: HashMap::new() };
        let systems = needed(ground::all_of(reading).numerations())?.unwrap_or(Numeration::BINARY).systems();
        let ground = turns.take(&systems, effort.transitions, |compiler| Ground::find(host, reading, compiler))?;
        Ok(TheoremProver { reading, tables, ground, turns })
    }

    fn has_sums(&self) -> bool {
        self.reading.game.moves.iter().any(|it| it.parts.len() > 1)
    }

    fn numeration_for(&self, candidate: &Formula) -> Result<Option<Numeration>> {
        let mut numerations = ground::all_of(self.reading).numerations();
        numerations.extend(candidate.numerations());
        numerations.extend(self.has_sums().then_some(Numeration::BINARY));
        needed(numerations)
    }

    pub fn decide(&mut self, host: &dyn Host, claim: &Claim) -> Result<Verdict> {
        let reading = self.reading;
        let most = self.turns.effort.transitions;
        let start = reading.start.formula();
        let all = Formula::any(reading.failures(Some(claim)).map(|it| it.0)) | claim.formula.clone();
        let systems = self.numeration_for(&all)?.unwrap_or(Numeration::BINARY).systems();
        self.turns
            .take(&systems, most, |it| witnesses::refuse_any(host, reading, reading.failures(Some(claim)), it))?;
        let repair = match claim.measure {
            Measure::Outcome if self.has_sums() => Repair::Hopeless,
            measure => match self.repaired(&claim.formula, measure, &start, &systems, most) {
                Err(error) if is_outgrown(&error) && self.ground.domain != start => Repair::Hopeless,
                repair => repair?,
            },
        };
        let solution = match repair {
            Repair::Solved(solution) => solution,
            Repair::Wrong(point) if self.finds_the_least() => return Ok(Verdict::Refuted(point)),
            Repair::Wrong(point) => {
                let mended = self.try_candidate(&claim.formula, claim.measure, &systems)?;
                match mended.map_or_else(|| self.solve_from_tables(claim.measure, &all), |it| Ok(Some(it)))? {
                    Some(solution) => solution,
                    None => return Ok(Verdict::Refuted(point)),
                }
            }
            Repair::Hopeless if let Some(solution) = self.solve_by_generalising(claim, &systems)? => solution,
            Repair::Hopeless => self.solve_from_tables(claim.measure, &all)?.ok_or_else(|| {
                mistake!(
                    "play reaches positions of which the claim says too little, and no automaton was found for those"
                )
            })?,
        };
        let disagreement = solution.disagreement(&claim.formula, claim.measure);
        let wrong = start & disagreement.ok_or_else(|| mistake!("the claim's values have no automaton"))?;
        self.turns.take(&[solution.values.table().system], most, |compiler| {
            match witnesses::first_point(reading, &wrong, compiler)? {
                Some(point) => Ok(Verdict::Refuted(point)),
                None => checked(reading, &solution, Some(claim), compiler).map(Verdict::Proved),
            }
        })
    }

    /// Whether a point that is least by the rank is least along the sweep, where that has one integer.
    fn finds_the_least(&self) -> bool {
        match &self.reading.start.ranges[..] {
            [(tracks, _)] if let [track] = tracks[..] => self.ground.rank.first() == Some(&Linear::variable(track)),
            _ => true,
        }
    }

    pub fn solve(&mut self, measure: Measure) -> Result<Option<Solution>> {
        let Some(solution) = self.solve_from_tables(measure, &true.into())? else { return Ok(None) };
        let most = self.turns.effort.transitions;
        self.turns
            .take(&[solution.values.table().system], most, |it| checked(self.reading, &solution, None, it))
            .map(Some)
    }

    /// A wrong candidate tends to outgrow any budget, so it gets a smaller one.
    fn try_candidate(&mut self, candidate: &Formula, measure: Measure, systems: &[System]) -> Result<Option<Solution>> {
        match self.repaired(candidate, measure, &false.into(), systems, self.turns.effort.transitions / 8) {
            Ok(Repair::Solved(solution)) => Ok(Some(solution)),
            Err(error) if !is_outgrown(&error) => Err(error),
            _ => Ok(None),
        }
    }

    /// Mends the candidate at its least flaws, where it is truly wrong, again and again. The points of `fixed` may not change.
    fn repaired(
        &mut self,
        candidate: &Formula,
        measure: Measure,
        fixed: &Formula,
        systems: &[System],
        most: u64,
    ) -> Result<Repair> {
        let reading = self.reading;
        let ground = &self.ground;
        self.turns.take(systems, most, |compiler| {
            let domain = compiler.automaton(&ground.domain)?;
            if !reading.game.suits(measure, &domain, compiler)? {
                bail!("some positions have no Grundy value of normal play");
            }
            let values = compiler.automaton(&(candidate.clone() & Formula::of(&domain)))?;
            let mut solution = Solution { domain, rank: ground.rank.clone(), measure, values };
            for _ in 0..=MOST_PATCHES {
                let Some(flaws) = witnesses::least_flaws(reading, &solution, compiler)? else {
                    return Ok(Repair::Solved(solution));
                };
                if let Some(point) = witnesses::first_point(reading, &(flaws.clone() & fixed.clone()), compiler)? {
                    return Ok(Repair::Wrong(point));
                }
                solution.values = witnesses::mended(reading, &solution, flaws, compiler)?;
            }
            Ok(Repair::Hopeless)
        })
    }

    pub fn recogniser(&mut self, statement: &Statement, solution: &Solution) -> Result<Recogniser> {
        let most = self.turns.effort.transitions;
        self.turns
            .take(&[solution.values.table().system], most, |it| Recogniser::new(statement, self.reading, solution, it))
    }
}

fn checked(reading: &Reading, solution: &Solution, claim: Option<&Claim>, compiler: &mut Compiler) -> Result<Solution> {
    match reading.objection(solution, claim, compiler)? {
        Some(objection) => bail!("a proof was found, but {objection}"),
        None => Ok(solution.clone()),
    }
}
