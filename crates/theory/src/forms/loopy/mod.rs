//! Partizan games in which play can repeat (Conway, 1978; Siegel, 2013, chapter VI).
//!
//! A *stopper* has no endless play in which the players take turns. It has a simplest form, whose options may lead back to it. Any
//! other game has two *sides*: what it is worth if Left wins endless play, and if Right does. Only sides that are stoppers are held.

mod order;
#[cfg(test)]
mod properties;
mod sides;
mod stoppers;

use hashbrown::HashMap;
use hissho_base::{Diagnostic, Result, memory, mistake, watch};
use smallvec::SmallVec;

use super::{Form, Forms, LEFT, Options, RIGHT, Shape};
use crate::{Sum, components};
use order::Order;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Node {
    /// Its place in a graph.
    Open(usize),
    Known(Form),
}

pub type Nodes = SmallVec<[Node; 4]>;

/// Left's and Right's options of each open node.
pub type Graph = Vec<[Nodes; 2]>;

/// Why a position has no value.
pub enum Refusal {
    NotStopperSided,
    /// A move leaves it a part from which play can come back, beside another.
    Multiplies,
}

fn not_stopper_sided() -> Diagnostic {
    mistake!("this game has no value: it is not stopper-sided, as far as Hissho can find")
}

fn open(options: &[Node]) -> impl Iterator<Item = usize> {
    options.iter().filter_map(|node| if let Node::Open(at) = node { Some(*at) } else { None })
}

/// Unless one is open.
pub fn known(sides: &[Nodes; 2]) -> Option<[Options; 2]> {
    let form = |node: &Node| if let Node::Known(form) = node { Some(*form) } else { None };
    let [lefts, rights] = sides.each_ref().map(|options| options.iter().map(form).collect::<Option<Options>>());
    Some([lefts?, rights?])
}

fn mapped(sides: &[Nodes; 2], mut change: impl FnMut(Node) -> Node) -> [Nodes; 2] {
    sides.each_ref().map(|options| options.iter().map(|&node| change(node)).collect())
}

/// Numbers states as they are met, and gives their graph. The roots come first.
fn explored<S: Copy + Eq + std::hash::Hash>(
    roots: impl IntoIterator<Item = S>,
    mut options: impl FnMut(S, usize, &mut dyn FnMut(S) -> Node) -> Result<Nodes>,
) -> Result<Graph> {
    let mut states = Vec::from_iter(roots);
    let mut places: HashMap<_, _> = states.iter().copied().zip(0..).collect();
    let mut graph = Graph::new();
    while let Some(&state) = states.get(graph.len()) {
        watch::check()?;
        let mut node = |state| {
            Node::Open(*places.entry(state).or_insert_with(|| {
                states.push(state);
                states.len() - 1
            }))
        };
        let sides = [options(state, LEFT, &mut node)?, options(state, RIGHT, &mut node)?];
        memory::push(&mut graph, sides)?;
    }
    Ok(graph)
}

impl Forms {
    /// The onside for Left, and the offside for Right. Both sides of a stopper are itself.
    pub fn side_of(&self, form: Form, favoured: usize) -> Form {
        if let Shape::Sided(sides) = self.node(form).shape { sides[favoured] } else { form }
    }

    pub fn is_stopper(&self, form: Form) -> bool {
        self.side_of(form, LEFT) == form
    }

    /// The game with these options, which may be of any kind.
    pub fn of_any_options(&mut self, sides: [Options; 2]) -> Result<Form> {
        if sides.iter().flatten().all(|&option| self.is_short(option)) {
            return self.simplified(sides);
        }
        self.of_graph(&vec![sides.map(|options| options.into_iter().map(Node::Known).collect())], Node::Open(0))
    }

    pub(super) fn of_graph(&mut self, graph: &Graph, root: Node) -> Result<Form> {
        match root {
            Node::Known(form) => Ok(form),
            Node::Open(at) => Ok(self.values(graph)?.ok_or_else(not_stopper_sided)?[at]),
        }
    }

    /// From Left's and Right's moves in each position. Those whose value is known need none. A refusal comes with its position.
    pub fn values_of_positions(
        &mut self,
        positions: &[[Vec<Sum>; 2]],
        mut values: Vec<Option<Form>>,
    ) -> Result<Result<Vec<Form>, (usize, Refusal)>> {
        let parts = |at: usize| positions[at].iter().flatten().flatten().map(|&part| part as usize);
        for members in components::listed(positions.len(), parts)? {
            if values[members[0]].is_some() {
                continue;
            }
            let mut graph = vec![<[Nodes; 2]>::default(); members.len()];
            for (&member, sides) in members.iter().zip(&mut graph) {
                for (moves, options) in positions[member].iter().zip(sides) {
                    for sum in moves {
                        let Some(option) = self.node_of_sum(sum, &members, &values)? else {
                            return Ok(Err((member, Refusal::Multiplies)));
                        };
                        options.push(option);
                    }
                }
            }
            let Some(found) = self.values(&graph)? else { return Ok(Err((members[0], Refusal::NotStopperSided))) };
            members.iter().zip(found).for_each(|(&member, value)| values[member] = Some(value));
        }
        Ok(Ok(values.into_iter().flatten().collect()))
    }

    fn node_of_sum(&mut self, sum: &Sum, members: &[usize], values: &[Option<Form>]) -> Result<Option<Node>> {
        let mut solved = sum.iter().filter_map(|&part| values[part as usize]);
        let total = solved.try_fold(Form::ZERO, |total, part| self.sum(total, part))?;
        let mut unsolved = sum.iter().filter_map(|&part| members.binary_search(&(part as usize)).ok());
        Ok(match (unsolved.next(), unsolved.next(), total) {
            (None, ..) => Some(Node::Known(total)),
            (Some(at), None, Form::ZERO) => Some(Node::Open(at)),
            _ => None,
        })
    }

    pub(super) fn is_loopy_at_most(&mut self, a: Form, b: Form) -> Result<bool> {
        for favoured in [LEFT, RIGHT] {
            let [low, high] = [a, b].map(|form| Node::Known(self.side_of(form, favoured)));
            if !Order::new(self, &Graph::new()).is_at_most(low, high)? {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// Each side of a sum is that side of the sum of the parts' sides.
    pub(super) fn loopy_sum(&mut self, a: Form, b: Form) -> Result<Form> {
        let mut side = |favoured| {
            let [a, b] = [a, b].map(|form| self.side_of(form, favoured));
            if self.is_short(a) && self.is_short(b) {
                return self.sum(a, b);
            }
            let graph = self.graph_of_sum([a, b])?;
            Ok::<_, Diagnostic>(self.sides(&graph, favoured)?.ok_or_else(not_stopper_sided)?[0])
        };
        let sides = [side(LEFT)?, side(RIGHT)?];
        self.of_sides(sides)
    }

    fn graph_of_sum(&mut self, stoppers: [Form; 2]) -> Result<Graph> {
        explored([stoppers], |pair, side, node| {
            let mut options = Nodes::new();
            for (moved, other) in [pair, [pair[1], pair[0]]].map(<(Form, Form)>::from) {
                for option in self.useful_options(moved, side)? {
                    let is_known = option == Form::ZERO || self.is_short(option) && self.is_short(other);
                    let pair = [option.min(other), option.max(other)];
                    options.push(if is_known { Node::Known(self.sum(option, other)?) } else { node(pair) });
                }
            }
            Ok(options)
        })
    }

    pub(super) fn loopy_negative(&mut self, form: Form) -> Result<Form> {
        if let Shape::Sided([onside, offside]) = self.node(form).shape {
            let sides = [self.negative(offside)?, self.negative(onside)?];
            return self.of_sides(sides);
        }
        let graph = explored([form], |form, side, node| {
            let options = self.options_of(form, 1 - side)?.into_iter();
            options
                .map(|it| if self.is_short(it) { self.negative(it).map(Node::Known) } else { Ok(node(it)) })
                .collect()
        })?;
        Ok(self.by_components(&graph, Forms::held)?[0])
    }

    /// 1, 0 or -1 for the player of that side, moving first.
    pub fn outcome(&mut self, form: Form, side: usize) -> Result<i64> {
        let mut is_won = |favoured| self.is_no_better(side, self.side_of(form, favoured), Form::ZERO).map(|it| !it);
        Ok(i64::from(is_won(LEFT)?) + i64::from(is_won(RIGHT)?) - 1)
    }
}
