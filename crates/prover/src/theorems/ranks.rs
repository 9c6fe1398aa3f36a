//! Shows that play ends, by sums that are compared in dictionary order. Each next one must not rise at the moves that are
//! left, and those at which it falls are left no longer.

use std::sync::Arc;

use hissho_automata::games::{VALUE, WIDEST};
use hissho_automata::{Automaton, Compiler, Formula, Linear, Term, Track};
use hissho_base::{Result, mistake};
use hissho_language::interp::Host;
use hissho_language::symbolic::Reading;
use indexmap::IndexSet;

use super::{ground, witnesses};

const MOST_CANDIDATES: usize = 80;

fn candidates(reading: &Reading) -> IndexSet<Linear> {
    let integers = reading.layout.integer_tracks();
    let weighted = |weight: &dyn Fn(usize) -> usize| {
        let terms = integers.iter().enumerate().map(|(at, &track)| Linear::variable(track) * &weight(at).into());
        terms.fold(Linear::default(), |sum, term| sum + term)
    };
    let mut found = IndexSet::new();
    if let [(tracks, _)] = &reading.start.ranges[..] {
        found.extend(tracks.first().filter(|_| tracks.len() == 1).copied().map(Linear::variable));
    }
    found.insert(weighted(&|_| 1));
    found.extend((0..reading.layout.width as Track).map(Linear::variable));
    found.extend([weighted(&|at| at + 1), weighted(&|at| integers.len() - at)]);
    for &(track, _) in reading.layout.modes.first().into_iter().flatten() {
        found.insert(Linear::number(reading.layout.modes.len()) - Linear::variable(track));
    }
    // What rises has a bound that some rule tests.
    ground::all_of(reading).visit(&mut |tested| {
        if tested.terms().all(|(term, _)| matches!(term, Term::Variable(track) if *track < VALUE)) {
            let of_position = tested.substituted(&|track| Linear::variable(track % WIDEST as Track));
            found.extend([of_position.clone(), -of_position]);
        }
    });
    found.retain(|sum| sum.as_number().is_none());
    found.truncate(MOST_CANDIDATES);
    found
}

pub fn find(
    host: &dyn Host,
    reading: &Reading,
    domain: &Arc<Automaton>,
    compiler: &mut Compiler,
) -> Result<Vec<Linear>> {
    let mut left = Vec::new();
    for played in &reading.game.moves {
        left.extend(played.parts.iter().map(|part| (played.relation.clone() & Formula::of(domain), part)));
    }
    let exceeds = |a: Linear, b: Linear| Formula::less(b, a.clone()) & Formula::at_most(Linear::default(), a);
    let after = |sum: &Linear, part: &[Track]| sum.substituted(&|track| Linear::variable(part[track as usize]));
    let candidates = candidates(reading);
    let mut rank = Vec::new();
    'extending: while compiler.is_satisfiable(&Formula::any(left.iter().map(|it| it.0.clone())))? {
        for sum in &candidates {
            let rises = left.iter().map(|(moves, part)| moves.clone() & exceeds(after(sum, part), sum.clone()));
            let falls = left.iter().map(|(moves, part)| moves.clone() & exceeds(sum.clone(), after(sum, part)));
            if !compiler.is_satisfiable(&Formula::any(rises))? && compiler.is_satisfiable(&Formula::any(falls))? {
                for (moves, part) in &mut left {
                    *moves = moves.clone() & !exceeds(sum.clone(), after(sum, part));
                }
                rank.push(sum.clone());
                continue 'extending;
            }
        }
        let error = mistake!("play might never end, since nothing was found that falls with every move");
        let total =
            reading.layout.integer_tracks().into_iter().map(Linear::variable).fold(Linear::default(), |a, b| a + b);
        let keeps_total = |(moves, part): &(Formula, &Vec<Track>)| {
            moves.clone() & Formula::at_most(total.clone(), after(&total, part))
        };
        witnesses::refuse_any(host, reading, left.iter().map(|it| (keeps_total(it), &error)), compiler)?;
        return Err(error);
    }
    Ok(rank)
}
