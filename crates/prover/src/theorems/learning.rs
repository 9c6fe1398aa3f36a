//! Learns an automaton from all the words up to some length that it must accept (Trakhtenbrot and Barzdin, 1973).
//!
//! The words make a tree. From the root outward, a node is taken for the first earlier one whose subtree is the same, as far
//! down as its own is known.

use hissho_automata::{Order, System, Table, Track};
use hissho_base::{Result, memory, watch};

const MOST_STATES: usize = 600;
/// Shorter words fit almost any automaton.
const SHORTEST: usize = 3;
const MOST_LETTERS: usize = 4_096;
/// With more, the words are cut shorter.
const MOST_WORDS: usize = 1 << 18;

#[derive(Default)]
struct Node {
    is_accepting: bool,
    depth: usize,
    /// By letter, ascending.
    children: Vec<(u32, u32)>,
}

struct Tree(Vec<Node>);

impl Tree {
    fn child(&mut self, parent: usize, letter: u32) -> Result<usize> {
        let at = self.0[parent].children.partition_point(|child| child.0 < letter);
        if let Some(&(_, child)) = self.0[parent].children.get(at).filter(|child| child.0 == letter) {
            return Ok(child as usize);
        }
        let child = self.0.len();
        let depth = self.0[parent].depth + 1;
        memory::push(&mut self.0, Node { depth, ..Node::default() })?;
        self.0[parent].children.insert(at, (letter, child as u32));
        Ok(child)
    }

    /// Whether both accept the same words of up to this length. `None` accepts none.
    fn are_alike(&self, nodes: [Option<u32>; 2], length: usize) -> bool {
        let [a, b] = nodes.map(|node| node.map(|node| &self.0[node as usize]));
        if nodes[0] == nodes[1]
            || length == 0
            || a.is_some_and(|it| it.is_accepting) != b.is_some_and(|it| it.is_accepting)
        {
            return a.is_some_and(|it| it.is_accepting) == b.is_some_and(|it| it.is_accepting);
        }
        let [a, b] = [a, b].map(|node| node.map_or(&[][..], |node| &node.children));
        let by = |children: &[(u32, u32)], letter| children.iter().find(|child| child.0 == letter).map(|child| child.1);
        a.iter().all(|&(letter, child)| self.are_alike([Some(child), by(b, letter)], length - 1))
            && b.iter()
                .all(|&(letter, child)| by(a, letter).is_some() || self.are_alike([None, Some(child)], length - 1))
    }
}

/// `points` are all that it must accept of those whose numbers are below `side`. Those that need one of the `spare` highest
/// digits only test it.
pub fn learn(system: System, tracks: &[Track], points: &[Vec<u64>], side: u64, spare: usize) -> Result<Option<Table>> {
    let radix = system.numeration.radix();
    let Some(letters) = radix.checked_pow(tracks.len() as u32).filter(|&it| it <= MOST_LETTERS) else {
        return Ok(None);
    };
    let mut places: Vec<u64> =
        system.numeration.places().map_while(|it| it.try_into().ok()).take_while(|&it| it <= side).collect();
    let fitting = |bound: u64| points.iter().filter(move |point| point.iter().all(|&number| number < bound));
    let mut bound = places.pop().unwrap_or(1);
    while fitting(bound).count() > MOST_WORDS {
        bound = places.pop().unwrap_or(1);
    }
    let length = places.len();
    if length < spare + SHORTEST {
        return Ok(None);
    }
    let word = |point: &Vec<u64>| {
        let mut rests = point.clone();
        let letter = |place: &u64| {
            let digits = rests.iter_mut().map(|rest| std::mem::replace(rest, *rest % place) / place);
            digits.rfold(0, |high, digit| high * radix as u32 + digit as u32)
        };
        Vec::from_iter(places.iter().rev().map(letter))
    };
    let mut words: Vec<_> = fitting(bound).map(word).collect();
    let mut shorter: Vec<_> =
        words.iter().filter_map(|word| Some(word.strip_prefix(&vec![0; spare][..])?.to_vec())).collect();
    if system.order == Order::LowestFirst {
        words.iter_mut().chain(&mut shorter).for_each(|word| word.reverse());
    }
    let table = merged(&tree_of(&shorter, system.order)?, length - spare, letters)?;
    let table = table.map(|(is_accepting, next)| Table { system, tracks: tracks.to_vec(), is_accepting, next });
    Ok(table.filter(|table| accepts_just(table, &words, length)))
}

/// It has every word with any number of its zeros at the high end.
fn tree_of(words: &[Vec<u32>], order: Order) -> Result<Tree> {
    let mut tree = Tree(vec![Node::default()]);
    if order == Order::HighestFirst {
        tree.0[0].children.push((0, 0));
    }
    for word in words {
        watch::check()?;
        let shortest = word.iter().rposition(|&letter| letter != 0).map_or(0, |last| last + 1);
        let mut node = 0;
        for (read, &letter) in word.iter().enumerate() {
            tree.0[node].is_accepting |= order == Order::LowestFirst && read >= shortest;
            node = tree.child(node, letter)?;
        }
        tree.0[node].is_accepting = true;
    }
    Ok(tree)
}

/// Whether each state accepts, and the transitions. The last state accepts nothing.
fn merged(tree: &Tree, length: usize, letters: usize) -> Result<Option<(Vec<bool>, Vec<u32>)>> {
    let mut states = vec![0];
    let mut next = Vec::new();
    while let Some(&state) = states.get(next.len() / letters) {
        watch::check()?;
        let mut row = vec![u32::MAX; letters];
        for &(letter, child) in &tree.0[state as usize].children {
            let known = length - tree.0[child as usize].depth;
            let same = states.iter().position(|&state| tree.are_alike([Some(child), Some(state)], known));
            row[letter as usize] = same.unwrap_or(states.len()) as u32;
            // What lies below a new state must be told from something.
            if same.is_none() && (known < 2 || states.len() == MOST_STATES) {
                return Ok(None);
            }
            states.extend(same.is_none().then_some(child));
        }
        next.extend(row);
    }
    next.extend(vec![u32::MAX; letters]);
    next.iter_mut().for_each(|state| *state = (*state).min(states.len() as u32));
    Ok(Some((states.iter().map(|&node| tree.0[node as usize].is_accepting).chain([false]).collect(), next)))
}

fn accepts_just(table: &Table, words: &[Vec<u32>], length: usize) -> bool {
    let mut ways: Vec<u64> = table.is_accepting.iter().map(|&is| is.into()).collect();
    for _ in 0..length {
        let from = |state| table.row(state).iter().fold(0u64, |sum, &next| sum.saturating_add(ways[next as usize]));
        ways = (0..table.states()).map(from).collect();
    }
    let end = |word: &Vec<u32>| word.iter().fold(0, |state, &letter| table.row(state)[letter as usize] as usize);
    ways[0] == words.len() as u64 && words.iter().all(|word| table.is_accepting[end(word)])
}
