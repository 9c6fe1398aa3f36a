//! Changes of a state that may be symmetries: those that the rules declare, and every combination of the usual ones.

use std::collections::BTreeSet;

use hissho_base::memory::with_stack;
use hissho_language::builtins::boards;
use hissho_language::check::Builtin;
use hissho_language::value::{Board, Cell, FieldKind, Grid, Map, State, Value};

use crate::budget::Attempt;
use crate::samples::{Conduct, Player};

const MOST_FIELD_ORDERS: usize = 12;
/// Of a collection in the state. A range can have any number.
const MOST_ITEMS: usize = 4_096;
/// A candidate must keep the conduct of so many samples.
const TRIALS: usize = 6;

const ISOMETRIES: [&[Builtin]; 8] = {
    use Builtin::{Flip, Mirror, Rotate, Transpose};
    [&[], &[Mirror], &[Flip], &[Transpose], &[Mirror, Flip], &[Rotate], &[Rotate, Flip], &[Transpose, Flip]]
};

#[derive(Clone)]
pub enum Candidate {
    Declared(usize),
    Usual(Change),
}

#[derive(Clone)]
pub struct Change {
    isometry: &'static [Builtin],
    /// On which cells lie that have no board of their own: its top left corner and its size.
    frame: (Cell, Board),
    recolouring: Option<[Value; 2]>,
    reordering: Reordering,
    /// For each field, the one whose value it gets.
    sources: Vec<usize>,
    flips_turn: bool,
}

/// Of every outermost list.
#[derive(Clone, Copy, PartialEq)]
enum Reordering {
    Kept,
    Reversed,
    RotatedByOne,
    RotatedByHalf,
}

impl Candidate {
    pub fn image(&self, player: &Player, state: &State) -> Attempt<Option<State>> {
        match self {
            Candidate::Declared(index) => player.run(state, |machine| machine.image(*index).ok()),
            Candidate::Usual(change) => {
                let fields = change.sources.iter().map(|&source| change.apply(player, &state.fields[source], true));
                let turn = state.turn ^ usize::from(change.flips_turn);
                let image = fields.collect::<Option<_>>().map(|fields| State { fields, turn });
                player.budget.check().map(|()| image)
            }
        }
    }

    fn keeps(&self, player: &Player, state: &State, conduct: &Conduct) -> Attempt<bool> {
        let Some(image) = self.image(player, state)? else { return Ok(false) };
        Ok(match (conduct, player.conduct(&image)?) {
            (Conduct::Options(options), Some(Conduct::Options(others))) if options.len() == others.len() => {
                for (child, gain, again) in options.iter().step_by(options.len().div_ceil(16)) {
                    if !self.image(player, child)?.is_some_and(|child| others.contains(&(child, *gain, *again))) {
                        return Ok(false);
                    }
                }
                true
            }
            (_, other) => other.as_ref() == Some(conduct),
        })
    }
}

impl Change {
    fn apply(&self, player: &Player, value: &Value, is_outermost: bool) -> Option<Value> {
        player.budget.charge(1);
        if value.to_size().is_some_and(|size| size > MOST_ITEMS) {
            return None;
        }
        let inner =
            |item: &Value| with_stack(|| player.budget.check().ok().and_then(|()| self.apply(player, item, false)));
        let items = || value.items().ok()?.map(|item| inner(&item)).collect::<Option<Vec<_>>>();
        let reoriented = |value| self.isometry.iter().try_fold(value, |it, &step| boards::reorient(step, &it).ok());
        let image = match value {
            _ if let Some(cell) = value.to_pair() => self.moved(cell).into(),
            Value::Grid(grid) => {
                reoriented(Grid::new(grid.board, grid.values().iter().map(inner).collect::<Option<_>>()?).ok()?.into())?
            }
            Value::Cells(_) => reoriented(value.clone())?,
            Value::Set(_) => Value::set(items()?),
            Value::Tuple(_) => Value::tuple(items()?),
            Value::Map(map) => {
                map.iter().map(|(key, item)| inner(key).zip(inner(item))).collect::<Option<Map>>()?.into()
            }
            Value::List(_) if is_outermost => self.reordering.apply(items()?).into(),
            Value::List(_) => items()?.into(),
            _ => match &self.recolouring {
                Some([this, that]) | Some([that, this]) if value == this => that.clone(),
                _ => value.clone(),
            },
        };
        (FieldKind::of(&image).and_then(|it| it.board) == FieldKind::of(value).and_then(|it| it.board)).then_some(image)
    }

    fn moved(&self, cell: Cell) -> Cell {
        let ((top, left), mut board) = self.frame;
        let mut within = (cell.0.wrapping_sub(top - 1), cell.1.wrapping_sub(left - 1));
        if board.index(within).is_none() {
            return cell;
        }
        for &step in self.isometry {
            let (turned, image) = boards::reorientation(step, board);
            within = image(within);
            board = turned;
        }
        (within.0 + top - 1, within.1 + left - 1)
    }
}

impl Reordering {
    fn apply(self, mut items: Vec<Value>) -> Vec<Value> {
        let length = items.len();
        match self {
            Reordering::Kept => {}
            Reordering::Reversed => items.reverse(),
            Reordering::RotatedByOne => items.rotate_left(length.min(1)),
            Reordering::RotatedByHalf => items.rotate_left(length / 2),
        }
        items
    }
}

/// The trials of a candidate: some samples, with their conduct.
pub struct Trials(Vec<(State, Conduct)>);

impl Trials {
    pub fn new(player: &Player, samples: &[State]) -> Attempt<Trials> {
        let mut trials = Vec::new();
        let mut chance = fastrand::Rng::with_seed(0);
        for state in chance.choose_multiple(samples, TRIALS) {
            trials.extend(player.conduct(state)?.map(|conduct| (state.clone(), conduct)));
        }
        Ok(Trials(trials))
    }

    /// Those candidates that keep the conduct of all trials, and do not treat them as an earlier one does.
    pub fn likely(&self, player: &Player, samples: &[State]) -> Attempt<Vec<Candidate>> {
        let declared = (0..player.host.world().game(&player.root.variant).symmetries.len()).map(Candidate::Declared);
        let mut seen = BTreeSet::from([self.0.iter().map(|trial| Some(trial.0.clone())).collect::<Vec<_>>()]);
        let mut likely = Vec::new();
        for candidate in declared.chain(changes(player, samples).into_iter().map(Candidate::Usual)) {
            let images = self.0.iter().map(|trial| candidate.image(player, &trial.0)).collect::<Attempt<Vec<_>>>()?;
            if seen.insert(images) && self.are_passed_by(player, &candidate)? {
                likely.push(candidate);
            }
        }
        Ok(likely)
    }

    fn are_passed_by(&self, player: &Player, candidate: &Candidate) -> Attempt<bool> {
        for (state, conduct) in &self.0 {
            if !candidate.keeps(player, state, conduct)? {
                return Ok(false);
            }
        }
        Ok(true)
    }
}

fn changes(player: &Player, samples: &[State]) -> Vec<Change> {
    let fields = &samples[0].fields;
    let frame = frame_of(samples);
    let identity = Change {
        isometry: &[],
        frame: frame.unwrap_or(((1, 1), Board { rows: 0, cols: 0 })),
        recolouring: None,
        reordering: Reordering::Kept,
        sources: Vec::new(),
        flips_turn: false,
    };
    let mut changes: Vec<_> =
        field_orders(fields).into_iter().map(|sources| Change { sources, ..identity.clone() }).collect();
    if frame.is_some() {
        vary(&mut changes, &ISOMETRIES[1..], |change, isometry| change.isometry = isometry);
    }
    if fields.iter().any(|field| matches!(field, Value::List(_))) {
        let reorderings = [Reordering::RotatedByOne, Reordering::Reversed, Reordering::RotatedByHalf];
        vary(&mut changes, &reorderings, |change, reordering| change.reordering = reordering);
    }
    vary(&mut changes, &Vec::from_iter(colour_pairs(player, samples)), |change, pair| change.recolouring = Some(pair));
    if player.root.has_players() {
        vary(&mut changes, &[true], |change, flips_turn| change.flips_turn = flips_turn);
    }
    changes
}

/// Adds a copy of all changes for each setting.
fn vary<T: Clone>(changes: &mut Vec<Change>, settings: &[T], set: fn(&mut Change, T)) {
    let plain = changes.clone();
    for (setting, change) in settings.iter().flat_map(|setting| plain.iter().map(move |change| (setting, change))) {
        let mut varied = change.clone();
        set(&mut varied, setting.clone());
        changes.push(varied);
    }
}

/// Every way to swap some pairs of like fields, the fewest swaps first.
fn field_orders(fields: &[Value]) -> Vec<Vec<usize>> {
    let mut orders = vec![Vec::from_iter(0..fields.len())];
    let mut next = 0;
    while let Some(order) = orders.get(next).cloned() {
        let unmoved = || (0..fields.len()).filter(|&field| order[field] == field);
        for (first, second) in
            unmoved().flat_map(|first| unmoved().take_while(move |&it| it < first).map(move |it| (first, it)))
        {
            let mut swapped = order.clone();
            swapped.swap(first, second);
            let are_alike = FieldKind::of(&fields[first]) == FieldKind::of(&fields[second]);
            if are_alike && orders.len() < MOST_FIELD_ORDERS && !orders.contains(&swapped) {
                orders.push(swapped);
            }
        }
        next += 1;
    }
    orders
}

/// The players, and the two values of any field that holds just two besides `empty`.
fn colour_pairs(player: &Player, samples: &[State]) -> BTreeSet<[Value; 2]> {
    let pair_in = |field: usize| {
        let mut colours = BTreeSet::new();
        for state in samples.iter().step_by(8) {
            collect_colours(&state.fields[field], &mut colours);
        }
        colours.remove(&Value::EMPTY);
        <[Value; 2]>::try_from(Vec::from_iter(colours)).ok()
    };
    let players = player.root.variant.game().players.map(|mut players| {
        players.sort();
        players.map(Value::from)
    });
    (0..samples[0].fields.len()).filter_map(pair_in).chain(players).collect()
}

fn collect_colours(field: &Value, colours: &mut BTreeSet<Value>) {
    let mut values = vec![field.clone()];
    let mut next = 0;
    while let Some(value) = values.get(next).filter(|_| next < MOST_ITEMS).cloned() {
        match &value {
            Value::Grid(grid) => colours.extend(grid.values().iter().cloned()),
            Value::List(list) => values.extend(list.iter().take(MOST_ITEMS.saturating_sub(values.len()))),
            Value::Map(map) => values.extend(map.values().take(MOST_ITEMS.saturating_sub(values.len())).cloned()),
            Value::Symbol(_) | Value::Bool(_) | Value::Int(_) => drop(colours.insert(value)),
            _ => {}
        }
        next += 1;
    }
}

/// The first board in the state, or else the least that holds all cells of the samples.
fn frame_of(samples: &[State]) -> Option<(Cell, Board)> {
    const FAR: u64 = 1 << 20;
    let within = |state: &State, test: fn(&Value) -> bool| {
        Vec::from_iter(state.fields.iter().flat_map(|it| it.all_within(test)))
    };
    if let Some(holder) = within(&samples[0], |value| matches!(value, Value::Grid(_) | Value::Cells(_))).first() {
        return Some(((1, 1), boards::board_of(holder).ok()?));
    }
    let pairs = samples.iter().flat_map(|state| within(state, |value| value.to_pair().is_some()));
    let (rows, cols): (BTreeSet<i64>, BTreeSet<i64>) = pairs.filter_map(|pair| pair.to_pair()).unzip();
    let span = |line: &BTreeSet<i64>| {
        let (&first, &last) = line.first().zip(line.last())?;
        (first.unsigned_abs() < FAR && last.unsigned_abs() < FAR).then(|| (first, last - first + 1))
    };
    let ((top, rows), (left, cols)) = span(&rows).zip(span(&cols))?;
    Some(((top, left), Board { rows, cols }))
}
