//! Grundy values where play can repeat (Smith, 1966; Fraenkel and Perl, 1975).

use std::collections::VecDeque;

use hissho_base::{Result, memory, watch};

use crate::Sum;
use crate::nimbers::mex;

#[derive(Clone, Debug, PartialEq)]
pub enum Smith {
    Finite(u32),
    /// With the finite values among its options, ascending.
    Infinite(Vec<u32>),
}

impl Smith {
    pub fn plus(&self, other: &Smith) -> Smith {
        match (self, other) {
            (Smith::Finite(a), Smith::Finite(b)) => Smith::Finite(a ^ b),
            (Smith::Finite(heap), Smith::Infinite(exits)) | (Smith::Infinite(exits), Smith::Finite(heap)) => {
                Smith::infinite(exits.iter().map(|exit| exit ^ heap).collect())
            }
            _ => Smith::Infinite(Vec::new()),
        }
    }

    pub fn infinite(mut exits: Vec<u32>) -> Smith {
        exits.sort_unstable();
        exits.dedup();
        Smith::Infinite(exits)
    }

    /// 1, 0 or -1 for the player to move.
    pub fn outcome(&self) -> i64 {
        match self {
            Smith::Finite(0) => -1,
            Smith::Finite(_) => 1,
            Smith::Infinite(exits) => exits.contains(&0).into(),
        }
    }
}

/// The value that the options have shown so far. A position is worth the mex of the finite ones once each of the others can
/// be answered by a move back to that value.
fn appraised(moves: &[Sum], values: &[Smith]) -> Smith {
    let value_of = |sum: &Sum| sum.iter().fold(Smith::Finite(0), |total, &part| total.plus(&values[part as usize]));
    let options: Vec<_> = moves.iter().map(value_of).collect();
    let finite = || options.iter().filter_map(|option| if let Smith::Finite(it) = option { Some(*it) } else { None });
    let least = mex(finite());
    let is_answered = |option: &Smith| !matches!(option, Smith::Infinite(exits) if !exits.contains(&least));
    if options.iter().all(is_answered) { Smith::Finite(least) } else { Smith::infinite(finite().collect()) }
}

/// For each position, its moves. Those whose value is known need none.
pub fn values(graph: &[Vec<Sum>], known: Vec<Option<Smith>>) -> Result<Vec<Smith>> {
    memory::ensure(graph.iter().map(|moves| moves.len() + 16).sum(), size_of::<usize>())?;
    let mut parents = vec![Vec::new(); graph.len()];
    for (parent, moves) in graph.iter().enumerate() {
        moves.iter().flatten().for_each(|&part| parents[part as usize].push(parent as u32));
    }
    let mut is_waiting: Vec<_> = known.iter().map(Option::is_none).collect();
    let mut waiting: VecDeque<_> = (0..graph.len()).rev().filter(|&at| is_waiting[at]).collect();
    let mut values: Vec<_> = known.into_iter().map(|value| value.unwrap_or(Smith::Infinite(Vec::new()))).collect();
    while let Some(at) = waiting.pop_front() {
        watch::check()?;
        is_waiting[at] = false;
        let value = appraised(&graph[at], &values);
        if value == values[at] {
            continue;
        }
        values[at] = value;
        for parent in parents[at].iter().map(|&parent| parent as usize) {
            if !is_waiting[parent] && matches!(values[parent], Smith::Infinite(_)) {
                is_waiting[parent] = true;
                waiting.push_back(parent);
            }
        }
    }
    Ok(values)
}
