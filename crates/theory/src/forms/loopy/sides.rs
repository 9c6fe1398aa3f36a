//! The sides of a game that is no stopper.
//!
//! By the sidling theorem, the onside is the greatest way to give each position the value of its options. So it is approached from
//! `on`, and a value is given only once a round changes nothing. The offside comes likewise from `off`.

use hissho_base::Result;

use super::{Graph, Node, Nodes, explored, mapped, open};
use crate::components;
use crate::forms::{ENDLESS, Form, Forms, LEFT, NO_STOPS, RIGHT, Shape, StoredForm, hash};

/// For each leap, how many moves by turns it follows.
const LEAPS: [usize; 9] = [1, 2, 3, 4, 6, 8, 12, 16, 24];
const ROUNDS_BETWEEN_LEAPS: usize = 3;

/// The moves that lie on a cycle in which the players take turns.
struct Alternation(Vec<usize>);

impl Alternation {
    fn new(graph: &Graph) -> Result<Alternation> {
        let moves = |state: usize| open(&graph[state / 2][state % 2]).map(move |to| 2 * to + 1 - state % 2);
        components::numbered(2 * graph.len(), moves).map(Alternation)
    }

    fn has(&self, from: usize, side: usize, to: usize) -> bool {
        self.0[2 * from + side] == self.0[2 * to + 1 - side]
    }

    fn is_empty(&self) -> bool {
        self.0.iter().max().is_none_or(|last| last + 1 == self.0.len())
    }
}

impl Forms {
    /// Nothing unless all sides are found to be stoppers.
    pub(super) fn values(&mut self, graph: &Graph) -> Result<Option<Vec<Form>>> {
        let [for_left, for_right] = [LEFT, RIGHT].map(|favoured| {
            let side =
                |node| if let Node::Known(form) = node { Node::Known(self.side_of(form, favoured)) } else { node };
            graph.iter().map(|sides| mapped(sides, side)).collect::<Graph>()
        });
        if for_left == for_right && Alternation::new(graph)?.is_empty() {
            return self.simplest(graph).map(Some);
        }
        let Some(onsides) = self.sides(&for_left, LEFT)? else { return Ok(None) };
        let Some(offsides) = self.sides(&for_right, RIGHT)? else { return Ok(None) };
        onsides.into_iter().zip(offsides).map(|sides| self.of_sides(sides.into()).map(Some)).collect()
    }

    /// Two stoppers, of which the first is at least the second.
    pub(in crate::forms) fn of_sides(&mut self, sides: [Form; 2]) -> Result<Form> {
        if let Some(form) = (sides[LEFT] == sides[RIGHT]).then_some(sides[LEFT]).or(self.sided.get(&sides).copied()) {
            return Ok(form);
        }
        let fingerprint = hash(sides.map(|side| self.node(side).fingerprint)) as u32;
        let length = self.length(sides[LEFT]) + self.length(sides[RIGHT]);
        let form =
            self.add_node(StoredForm { shape: Shape::Sided(sides), fingerprint, depth: ENDLESS, length }, NO_STOPS)?;
        self.sided.insert(sides, form);
        Ok(form)
    }

    /// The graph's known nodes are stoppers.
    pub(super) fn sides(&mut self, graph: &Graph, favoured: usize) -> Result<Option<Vec<Form>>> {
        let mut are_found = true;
        let sides = self.by_components(graph, |forms, component| {
            let found = if are_found { forms.sides_of_component(component, favoured)? } else { None };
            are_found = found.is_some();
            Ok(found.unwrap_or_default())
        })?;
        Ok(are_found.then_some(sides))
    }

    fn sides_of_component(&mut self, graph: &Graph, favoured: usize) -> Result<Option<Vec<Form>>> {
        let alternation = Alternation::new(graph)?;
        if alternation.is_empty() {
            return self.simplest(graph).map(Some);
        }
        let mut endless = <[Nodes; 2]>::default();
        endless[favoured].push(Node::Open(0));
        let mut bounds = vec![self.simplest(&vec![endless])?[0]; graph.len()];
        for turns in LEAPS {
            for _ in 0..ROUNDS_BETWEEN_LEAPS {
                if !self.sidle(graph, &mut bounds)? {
                    return Ok(Some(bounds));
                }
            }
            bounds = self.simplest(&unrolled(graph, &alternation, turns, &bounds)?)?;
            bounds.truncate(graph.len());
        }
        Ok((!self.sidle(graph, &mut bounds)?).then_some(bounds))
    }

    /// One round. Says whether it has changed anything.
    fn sidle(&mut self, graph: &Graph, bounds: &mut [Form]) -> Result<bool> {
        let mut has_changed = false;
        for (at, sides) in graph.iter().enumerate().rev() {
            let bounded = mapped(sides, |node| if let Node::Open(to) = node { Node::Known(bounds[to]) } else { node });
            let closer = self.simplest(&vec![bounded])?[0];
            has_changed |= closer != bounds[at];
            bounds[at] = closer;
        }
        Ok(has_changed)
    }
}

/// A stopper that is played like the game, until the players have taken so many turns on a cycle and the bounds take over. It
/// reaches limits such as `over`, which rounds only approach.
fn unrolled(graph: &Graph, alternation: &Alternation, most: usize, bounds: &[Form]) -> Result<Graph> {
    // A state is a position, who has just moved, and for how many moves the players have taken turns.
    explored((0..graph.len()).map(|at| (at, LEFT, 0)), |(from, last, turns), side, node| {
        let turns = if side == last { 1 } else { turns + 1 };
        let option = |&option: &Node| match option {
            Node::Open(to) if !alternation.has(from, side, to) => node((to, LEFT, 0)),
            Node::Open(to) if turns <= most => node((to, side, turns)),
            Node::Open(to) => Node::Known(bounds[to]),
            known => known,
        };
        Ok(graph[from][side].iter().map(option).collect())
    })
}
