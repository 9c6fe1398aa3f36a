//! Reads the rules of one variant, and works on one thing to prove at a time.

use hissho_language::interp::Host;
use hissho_language::value::Part;

use crate::budget::{Attempt, Budget, Failure};
use crate::circuit::{Bit, Circuit, Point};
use crate::claims::{self, Claims};
use crate::lemmas::{self, Induction};
use crate::model::Model;
use crate::reader::needed;
use crate::samples::Player;
use crate::shape::Shape;
use crate::symmetry::{self, Candidate, Group, Probed, SlotMap, Trials};
use crate::{bounds, invariants, score_lemmas};

/// How often a shape may be widened.
const MOST_SHAPES: usize = 8;

/// What has been proved, for all play from a position that was asked about.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Facts {
    /// Whether each declared symmetry seems to add nothing to the group. It only decides that they are not needed.
    pub covers_declared_symmetries: bool,
    /// Of the `known` rules that speak of values, and of those that say which moves matter.
    pub lemmas_are_true: bool,
    pub relevance_is_true: bool,
    pub estimate_is_bound: bool,
    pub no_move_gains: bool,
    pub routes_are_equally_long: bool,
}

#[derive(Clone, Copy)]
pub enum Task {
    Gains,
    RouteLengths,
    Symmetries,
    Estimate,
    Lemmas,
    Relevance,
}

/// The rules as they were read, and what rests on that.
pub struct Study {
    pub model: Model,
    samples: Vec<(Point, usize)>,
    pub candidates: Vec<SlotMap>,
    pub group: Group,
    /// For each turn, what a root must meet. There are none unless some fact rests on them.
    pub invariants: Vec<Bit>,
    pub estimate_by_slots: Option<Vec<Vec<i64>>>,
    /// Those that were mined, once a proof has failed without.
    mined: Option<Vec<Bit>>,
    induction: lemmas::Progress,
    /// Apart from that, which cites claims before they are proved.
    narrowing: lemmas::Progress,
}

/// Widens the shape until neither a move nor a likely symmetry leads out of it.
pub fn read(host: &dyn Host, root: &Part, steps: u64) -> Attempt<Study> {
    let budget = Budget::default();
    budget.grant(steps);
    let player = Player { host, root, budget: &budget };
    let samples = player.samples()?;
    let shape = Shape::of(&samples).ok_or(Failure::Unreadable)?;
    let likely = Trials::new(&player, &samples)?.likely(&player, &samples)?;
    let (model, candidates) =
        closed_model(host, root, shape, budget, |player, shape| slot_maps(player, shape, &likely))?;
    Ok(Study {
        samples: samples.iter().filter_map(|state| Some((model.shape.point(state)?, state.turn))).collect(),
        group: Group::trivial(model.circuit.sizes()),
        model,
        candidates,
        invariants: Vec::new(),
        estimate_by_slots: None,
        mined: None,
        induction: Default::default(),
        narrowing: Default::default(),
    })
}

/// Widens the shape until no move leads out of it. `prepare` may widen it too, and its last result is given back.
pub fn closed_model<T>(
    host: &dyn Host,
    root: &Part,
    mut shape: Shape,
    mut budget: Budget,
    prepare: impl Fn(&Player, &mut Shape) -> Attempt<T>,
) -> Attempt<(Model, T)> {
    for _ in 0..MOST_SHAPES {
        let prepared = prepare(&Player { host, root, budget: &budget }, &mut shape)?;
        let mut model = Model { circuit: Circuit::new(shape.sizes(), budget), shape, plies: Vec::new() };
        let strays = model.read(host, root)?;
        if strays.is_empty() {
            return Ok((model, prepared));
        }
        (shape, budget) = (model.shape, model.circuit.budget);
        shape.widen(&strays).ok_or(Failure::Unreadable)?;
    }
    Err(Failure::Unreadable)
}

/// Of those candidates that are maps of slots, once the shape has room for their images.
fn slot_maps(player: &Player, shape: &mut Shape, candidates: &[Candidate]) -> Attempt<Vec<SlotMap>> {
    let mut maps = Vec::new();
    let mut next = 0;
    while let Some(candidate) = candidates.get(next) {
        next += 1;
        match SlotMap::probe(player, shape, candidate)? {
            Probed::Map(map) => maps.push(map),
            Probed::Tangled => {}
            Probed::Outside(image) => {
                let mut wider = shape.clone();
                if wider.admit(&image).is_some() {
                    *shape = wider;
                    maps.clear();
                    next = 0;
                }
            }
        }
    }
    Ok(maps)
}

fn for_each_turn<T>(model: &Model, read: impl Fn(usize) -> Attempt<T>) -> Attempt<Vec<T>> {
    (0..model.plies.len()).map(read).collect()
}

impl Study {
    pub fn work_on(&mut self, task: Task, host: &dyn Host, root: &Part, facts: &mut Facts) -> Attempt<()> {
        let game = host.world().game(&root.variant);
        let model = &self.model;
        match task {
            Task::Gains => facts.no_move_gains = bounds::no_move_gains(model)?,
            Task::RouteLengths => facts.routes_are_equally_long = bounds::are_routes_equally_long(model)?,
            Task::Estimate => {
                let mut reader = model.reader(host, root, 0);
                let estimate = needed(reader.run(&game.estimate.as_ref().ok_or(Failure::Unreadable)?.rule))?;
                let estimate = needed(reader.sum(&estimate))?;
                let has_costs = game.features.costs.is_some();
                facts.estimate_is_bound = self.with_invariants_if_needed(|study, invariants| {
                    bounds::is_bound(&study.model, &estimate, has_costs, invariants[0])
                })?;
                self.estimate_by_slots = self.model.circuit.by_slots(&estimate).filter(|_| facts.estimate_is_bound);
            }
            Task::Symmetries => {
                symmetry::extend(&mut self.group, model, &self.candidates, &self.samples)?;
                let player = Player { host, root, budget: &model.circuit.budget };
                facts.covers_declared_symmetries = self.covers(&player, game.symmetries.len())?;
            }
            Task::Lemmas => {
                let claims = for_each_turn(model, |turn| Claims::read(model, host, root, turn))?;
                let has_rank = bounds::has_rank(model)?;
                let is_scoring = game.features.scores.is_some();
                facts.lemmas_are_true = (has_rank || !is_scoring)
                    && self.with_invariants_if_needed(|study, invariants| match is_scoring {
                        true => score_lemmas::follow_by_induction(&study.model, &claims, invariants),
                        false => {
                            Induction::new(&study.model, &claims, has_rank, &mut study.induction).proves(invariants)
                        }
                    })?;
            }
            Task::Relevance => {
                let cited = |turn| match facts.lemmas_are_true {
                    true => Claims::read(model, host, root, turn),
                    false => Ok(Claims::default()),
                };
                let cited = for_each_turn(model, cited)?;
                let relevant = for_each_turn(model, |turn| claims::relevant_moves(model, host, root, turn))?;
                facts.relevance_is_true = self.with_invariants_if_needed(|study, invariants| {
                    Induction::new(&study.model, &cited, true, &mut study.narrowing)
                        .keeps_a_best_move(&relevant, invariants)
                })?;
            }
        }
        Ok(())
    }

    /// Whether the group has what the declared symmetries make of some samples.
    fn covers(&self, player: &Player, declared: usize) -> Attempt<bool> {
        let shape = &self.model.shape;
        let least = |point: &[i64], turn| self.group.images(point, turn, true).min();
        for ((point, turn), index) in
            self.samples.iter().step_by(8).flat_map(|it| (0..declared).map(move |at| (it, at)))
        {
            let state = shape.state(point, *turn).ok_or(Failure::Unreadable)?;
            let image = Candidate::Declared(index).image(player, &state)?;
            if image.and_then(|image| least(&shape.point(&image)?, image.turn)) != least(point, *turn) {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// `prove` gets the invariant of each turn. At first those say nothing.
    fn with_invariants_if_needed(&mut self, prove: impl Fn(&mut Study, &[Bit]) -> Attempt<bool>) -> Attempt<bool> {
        let anywhere = vec![Bit::TRUE; self.model.plies.len()];
        let was_mined = self.mined.is_some();
        let invariants = match self.mined.clone() {
            Some(mined) => mined,
            None if prove(self, &anywhere)? => return Ok(true),
            None => self.mined.insert(invariants::mine(&self.model, &self.group, &self.samples)?).clone(),
        };
        let is_proved = (invariants != anywhere || was_mined) && prove(self, &invariants)?;
        if is_proved {
            self.invariants = invariants;
        }
        Ok(is_proved)
    }
}
