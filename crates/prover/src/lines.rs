//! Proves that a game is [`Positional`]: each move claims one free place for good, and the first whole line wins.

use std::collections::BTreeSet;

use hissho_base::Result;
use hissho_language::interp::Host;
use hissho_language::value::{Part, State};
use hissho_rules::{Place, Positional};

use crate::budget::{Attempt, Budget, Failure};
use crate::circuit::{Bit, Circuit, Content, Point, Slot, Valuation};
use crate::model::{Model, Transition};
use crate::samples::Player;
use crate::shape::Shape;
use crate::study;

const STEPS: u64 = 60_000_000;

/// A slot with one of its values.
type Mark = (Slot, i64);

/// How a state holds one place. Each array has an item for each player.
struct Cell {
    /// What a move there writes, and what stood in that slot before.
    marks: [Mark; 2],
    blanks: [Mark; 2],
}

/// The places and the winning lines of one variant.
pub struct Lines {
    shape: Shape,
    cells: Vec<Cell>,
    /// For each player, as indices of cells.
    lines: [BTreeSet<Vec<usize>>; 2],
}

impl Lines {
    /// Nothing unless it is proved for all play from the root.
    pub fn read(host: &dyn Host, root: &Part) -> Result<Option<Lines>> {
        match Lines::prove(host, root) {
            Ok(lines) => Ok(Some(lines)),
            Err(Failure::Unreadable | Failure::Spent) => Ok(None),
            Err(Failure::Stopped(error)) => Err(error),
        }
    }

    fn prove(host: &dyn Host, root: &Part) -> Attempt<Lines> {
        let features = host.world().game(&root.variant).features;
        require(root.has_players() && features.scores.is_none() && features.split.is_none())?;
        let budget = Budget::default();
        budget.grant(STEPS);
        let shape = Shape::of(&Player { host, root, budget: &budget }.samples()?).ok_or(Failure::Unreadable)?;
        let (model, ()) = study::closed_model(host, root, shape, budget, |_, _| Ok(()))?;
        let cells = cells(&model)?;
        let mut blank = model.shape.point(&root.state).ok_or(Failure::Unreadable)?;
        cells.iter().flat_map(|cell| cell.blanks).for_each(|(slot, value)| blank[slot] = value);
        let lines = [guess_lines(&model, &cells, &blank, 0)?, guess_lines(&model, &cells, &blank, 1)?];
        require(only_lines_end_play(&model, &cells, &lines)?)?;
        Ok(Lines { shape: model.shape, cells, lines })
    }

    /// Whether the proof is about this position.
    pub fn covers(&self, state: &State) -> bool {
        self.shape.point(state).is_some()
    }

    /// What is left of the game, unless someone has a line already.
    pub fn at(&self, state: &State) -> Option<Positional> {
        let point = self.shape.point(state)?;
        let stands = |&(slot, value): &Mark| point[slot] == value;
        let free: Vec<usize> = (0..self.cells.len()).filter(|&at| self.cells[at].blanks.iter().all(stands)).collect();
        let lacking = |player: usize, line: &Vec<usize>| {
            let unowned = line.iter().filter(|&&at| !stands(&self.cells[at].marks[player]));
            unowned.map(|at| Some(free.binary_search(at).ok()? as Place)).collect::<Option<Vec<_>>>()
        };
        let live =
            |player: usize| self.lines[player].iter().filter_map(|line| lacking(player, line)).collect::<BTreeSet<_>>();
        let lines = [state.turn, 1 - state.turn].map(|player| Vec::from_iter(live(player)));
        lines.iter().flatten().all(|line| !line.is_empty()).then_some(Positional { places: free.len(), lines })
    }
}

fn require(holds: bool) -> Attempt<()> {
    if holds { Ok(()) } else { Err(Failure::Unreadable) }
}

fn has(circuit: &Circuit, (slot, value): Mark) -> Bit {
    circuit.is(slot, 1 << value)
}

impl Cell {
    fn is_free(&self, circuit: &Circuit) -> Bit {
        circuit.all(self.blanks.map(|blank| has(circuit, blank)))
    }
}

/// The players' moves must pair off, each pair with slots of its own, and legal just where those are blank.
fn cells(model: &Model) -> Attempt<Vec<Cell>> {
    let circuit = &model.circuit;
    let [firsts, seconds] = [0, 1].map(|player| &model.plies[player].moves);
    require(firsts.len() == seconds.len() && firsts.len() <= Positional::MOST_PLACES)?;
    let unchanged: Vec<_> = (0..circuit.sizes().len()).map(|slot| Content::of(circuit, slot)).collect();
    let mut taken = BTreeSet::new();
    let mut cells = Vec::new();
    for (first, second) in firsts.iter().zip(seconds) {
        let marks = [mark_of(first, &unchanged)?, mark_of(second, &unchanged)?];
        let example = circuit.example([first.is_legal])?.ok_or(Failure::Unreadable)?;
        let cell = Cell { marks, blanks: marks.map(|(slot, _)| (slot, example.point[slot])) };
        require(marks[0] != marks[1] && marks.iter().all(|mark| !cell.blanks.contains(mark)))?;
        require(BTreeSet::from(marks.map(|mark| mark.0)).into_iter().all(|slot| taken.insert(slot)))?;
        for transition in [first, second] {
            require(circuit.entails(&[], circuit.same(transition.is_legal, cell.is_free(circuit)))?)?;
        }
        cells.push(cell);
    }
    Ok(cells)
}

/// The move must pass the turn, and write one constant and nothing else.
fn mark_of(transition: &Transition, unchanged: &[Content]) -> Attempt<Mark> {
    let mut changes = transition.child.iter().enumerate().filter(|&(slot, content)| *content != unchanged[slot]);
    let (Some((slot, Content::OneOf(bits))), None) = (changes.next(), changes.next()) else {
        return Err(Failure::Unreadable);
    };
    require(!transition.again)?;
    let value = bits.iter().position(|&bit| bit == Bit::TRUE).ok_or(Failure::Unreadable)?;
    Ok((slot, value as i64))
}

/// The smallest sets of one player's stones that make some small part of the terminal rules hold.
fn guess_lines(model: &Model, cells: &[Cell], blank: &Point, player: usize) -> Attempt<BTreeSet<Vec<usize>>> {
    let circuit = &model.circuit;
    let mut lines = BTreeSet::new();
    for reason in circuit.alternatives(model.plies[1 - player].ending.holds) {
        let Some(slots) = circuit.support(reason, 2 * Positional::LONGEST_LINE) else { continue };
        let near: Vec<_> = (0..cells.len()).filter(|&at| slots.contains(&cells[at].marks[player].0)).collect();
        if near.len() > Positional::LONGEST_LINE {
            continue;
        }
        let mut smallest: Vec<usize> = Vec::new();
        for subset in 1..1usize << near.len() {
            circuit.budget.spend(near.len())?;
            let line: Vec<_> = (0..near.len()).filter(|bit| subset >> bit & 1 == 1).map(|bit| near[bit]).collect();
            let mut point = blank.clone();
            line.iter().map(|&at| cells[at].marks[player]).for_each(|(slot, value)| point[slot] = value);
            if smallest.iter().all(|other| other & !subset != 0) && Valuation::new(circuit, point).holds(reason) {
                smallest.push(subset);
                lines.insert(line);
            }
        }
    }
    Ok(lines)
}

/// Whether a line wins for the player who has just made it, and play otherwise goes on while a place is free.
fn only_lines_end_play(model: &Model, cells: &[Cell], lines: &[BTreeSet<Vec<usize>>; 2]) -> Attempt<bool> {
    let circuit = &model.circuit;
    let has_a_line = [0, 1].map(|player| {
        let is_whole = |line: &Vec<usize>| circuit.all(line.iter().map(|&at| has(circuit, cells[at].marks[player])));
        circuit.any(lines[player].iter().map(is_whole))
    });
    let has_room = circuit.any(cells.iter().map(|cell| cell.is_free(circuit)));
    for (turn, ply) in model.plies.iter().enumerate() {
        let is_lost = circuit.and(ply.ending.holds, circuit.exactly(&ply.ending.value, -1));
        if !circuit.entails(&[!has_a_line[turn], has_a_line[1 - turn]], is_lost)?
            || !circuit.entails(&[!has_a_line[turn], !has_a_line[1 - turn], has_room], !ply.ending.holds)?
        {
            return Ok(false);
        }
    }
    Ok(true)
}
