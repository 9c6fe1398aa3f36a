//! The order of stoppers: `a <= b` where Left, moving second in `b - a`, always has an answer.
//!
//! Every such claim is believed until one of Right's moves is found to have no answer that is still believed. Only the claims that
//! the answers lead to are ever made.

use hashbrown::HashMap;
use hissho_base::{Result, memory, watch};

use super::{Graph, Node, Nodes};
use crate::forms::{Forms, LEFT, RIGHT};

type Pair = [Node; 2];

struct Claim {
    pair: Pair,
    holds: bool,
    /// Those that it is the answer to.
    challenges: Vec<Challenge>,
}

/// A move against a claim.
struct Challenge {
    claim: usize,
    /// What it leaves, with Left to move.
    pair: Pair,
    answers_tried: usize,
}

pub struct Order<'a> {
    pub forms: &'a mut Forms,
    /// It is a stopper, as are its known nodes.
    graph: &'a Graph,
    places: HashMap<Pair, usize>,
    claims: Vec<Claim>,
    unanswered: Vec<Challenge>,
}

impl<'a> Order<'a> {
    pub fn new(forms: &'a mut Forms, graph: &'a Graph) -> Order<'a> {
        Order { forms, graph, places: HashMap::new(), claims: Vec::new(), unanswered: Vec::new() }
    }

    pub fn is_no_better(&mut self, side: usize, a: Node, b: Node) -> Result<bool> {
        if side == LEFT { self.is_at_most(a, b) } else { self.is_at_most(b, a) }
    }

    pub fn are_equal(&mut self, a: Node, b: Node) -> Result<bool> {
        Ok(self.is_at_most(a, b)? && self.is_at_most(b, a)?)
    }

    pub fn is_at_most(&mut self, a: Node, b: Node) -> Result<bool> {
        if let Some(holds) = self.plainly([a, b])? {
            return Ok(holds);
        }
        let first = self.claims.len();
        let root = self.claim([a, b])?;
        while let Some(challenge) = self.unanswered.pop() {
            if self.claims[challenge.claim].holds {
                self.answer(challenge)?;
            }
        }
        for claim in &mut self.claims[first..] {
            claim.challenges = Vec::new();
            if let [Node::Known(a), Node::Known(b)] = claim.pair {
                self.forms.comparisons.keep((a, b), claim.holds);
            }
        }
        Ok(self.claims[root].holds)
    }

    /// Where it needs no claim.
    fn plainly(&mut self, pair: Pair) -> Result<Option<bool>> {
        match pair {
            [a, b] if a == b => Ok(Some(true)),
            [Node::Known(a), Node::Known(b)] if self.forms.is_short(a) && self.forms.is_short(b) => {
                self.forms.is_at_most(a, b).map(Some)
            }
            [Node::Known(a), Node::Known(b)] => Ok(self.forms.comparisons.0.get(&(a, b)).copied()),
            _ => Ok(None),
        }
    }

    /// The pairs that come of Left's moves in one of the two, and Right's in the other.
    fn moves(&mut self, pair: Pair, left_s: usize) -> Result<Vec<Pair>> {
        let mut pairs = Vec::new();
        for (at, side) in [(left_s, LEFT), (1 - left_s, RIGHT)] {
            // A known stopper that is no number does not equal one, so nobody need move in a number beside it.
            let options = match (pair[at], pair[1 - at]) {
                (Node::Open(node), _) => self.graph[node][side].clone(),
                (Node::Known(form), Node::Known(other)) if !self.forms.is_short(other) => {
                    self.forms.useful_options(form, side)?.into_iter().map(Node::Known).collect()
                }
                (Node::Known(form), _) => {
                    self.forms.options_of(form, side)?.into_iter().map(Node::Known).collect::<Nodes>()
                }
            };
            pairs.extend(options.into_iter().map(|it| if at == 0 { [it, pair[1]] } else { [pair[0], it] }));
        }
        Ok(pairs)
    }

    fn claim(&mut self, pair: Pair) -> Result<usize> {
        if let Some(&known) = self.places.get(&pair) {
            return Ok(known);
        }
        watch::check()?;
        let claim = self.claims.len();
        memory::push(&mut self.claims, Claim { pair, holds: true, challenges: Vec::new() })?;
        self.places.insert(pair, claim);
        let before = self.unanswered.len();
        for pair in self.moves(pair, 0)? {
            // Where one of the two is short there are no draws, so Left has an answer just if the opposite claim fails.
            let ends = pair.iter().any(|node| matches!(*node, Node::Known(form) if self.forms.is_short(form)));
            match self.plainly([pair[1], pair[0]])?.filter(|_| ends) {
                Some(false) => {}
                Some(true) => {
                    self.claims[claim].holds = false;
                    self.unanswered.truncate(before);
                    break;
                }
                None => memory::push(&mut self.unanswered, Challenge { claim, pair, answers_tried: 0 })?,
            }
        }
        Ok(claim)
    }

    fn answer(&mut self, mut challenge: Challenge) -> Result<()> {
        let answers = self.moves(challenge.pair, 1)?;
        for &pair in answers.iter().filter(|_| challenge.answers_tried == 0) {
            if self.plainly(pair)? == Some(true) {
                return Ok(());
            }
        }
        for &pair in &answers[challenge.answers_tried..] {
            challenge.answers_tried += 1;
            match self.plainly(pair)? {
                Some(true) => return Ok(()),
                Some(false) => continue,
                None => {}
            }
            let answer = self.claim(pair)?;
            if self.claims[answer].holds {
                return memory::push(&mut self.claims[answer].challenges, challenge);
            }
        }
        let refuted = &mut self.claims[challenge.claim];
        refuted.holds = false;
        self.unanswered.append(&mut refuted.challenges);
        Ok(())
    }
}
