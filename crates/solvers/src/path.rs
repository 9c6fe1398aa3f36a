//! The explicit stack of every depth-first method.
//!
//! It notices cycles at almost no cost: play that goes round one makes the path ever longer, so the path is
//! searched for a repeated position only each time that its length has doubled.

use hissho_base::memory;
use hissho_rules::{Edge, Halt, Key, Rules, Step, Wanted};

use super::table::Table;

pub struct Path<K, T> {
    /// The moves of each frame in turn. Those of the last frame run to the end.
    edges: Vec<Edge<K>>,
    frames: Vec<Frame<K, T>>,
    check_at: usize,
}

pub struct Frame<K, T> {
    pub key: K,
    first: usize,
    next: usize,
    pub data: T,
}

impl<K: Key, T> Path<K, T> {
    pub fn new() -> Self {
        Path { edges: Vec::new(), frames: Vec::new(), check_at: 32 }
    }

    /// For a walk that may go round cycles, or that avoids them itself.
    pub fn unchecked() -> Self {
        Path { check_at: usize::MAX, ..Path::new() }
    }

    /// Steps to a position that no terminal rule ends. If it has no move, gives its value and stays.
    #[inline(always)]
    pub fn enter(&mut self, rules: &mut dyn Rules<K>, key: K, data: impl FnOnce() -> T) -> Step<Option<i64>, K> {
        let first = self.edges.len();
        let stuck = rules.expand(key, &mut self.edges)?;
        if stuck.is_none() {
            self.push(Frame { key, first, next: first, data: data() })?;
        }
        Ok(stuck)
    }

    /// The same with [`Rules::list`]. The caller owes the charge.
    #[inline(always)]
    pub fn enter_listed(&mut self, rules: &mut dyn Rules<K>, key: K, wanted: Wanted, data: T) -> Step<(), K> {
        let first = self.edges.len();
        match rules.list(key, wanted, &mut self.edges)? {
            Some(_) => Ok(()),
            None => self.push(Frame { key, first, next: first, data }),
        }
    }

    /// The same with only the moves that matter, if a rule says which. Says whether it has stepped.
    pub fn enter_narrowed(&mut self, rules: &mut dyn Rules<K>, key: K, data: impl FnOnce() -> T) -> Step<bool, K> {
        let first = self.edges.len();
        rules.list_relevant(key, Wanted::ALL, &mut self.edges)?;
        let moves = self.edges.len() - first;
        if moves > 0 {
            rules.charge(1, moves as u64)?;
            self.push(Frame { key, first, next: first, data: data() })?;
        }
        Ok(moves > 0)
    }

    #[inline(always)]
    fn push(&mut self, frame: Frame<K, T>) -> Step<(), K> {
        memory::push(&mut self.frames, frame)?;
        if self.frames.len() == self.check_at { self.look_for_cycle() } else { Ok(()) }
    }

    #[cold]
    fn look_for_cycle(&mut self) -> Step<(), K> {
        /// A longer path is compared only with a sample of itself, to save memory. Any cycle still shows.
        const SAMPLE: usize = 1 << 16;
        let mut depths = Table::default();
        let spacing = self.frames.len().div_ceil(SAMPLE);
        for (depth, frame) in self.frames.iter().enumerate() {
            if let Some(&earlier) = depths.get(&frame.key) {
                return Err(Halt::Cycle(self.frames[earlier..depth].iter().map(|frame| frame.key).collect()).into());
            } else if depth % spacing == 0 {
                depths.insert(frame.key, depth)?;
            }
        }
        self.check_at *= 2;
        Ok(())
    }

    #[inline(always)]
    pub fn depth(&self) -> usize {
        self.frames.len()
    }

    #[inline(always)]
    pub fn top(&mut self) -> Option<&mut Frame<K, T>> {
        self.frames.last_mut()
    }

    /// The last frame's next move, with the frame's data.
    #[inline(always)]
    pub fn advance(&mut self) -> Option<(Edge<K>, &mut T)> {
        let frame = self.frames.last_mut()?;
        let edge = *self.edges.get(frame.next)?;
        frame.next += 1;
        Some((edge, &mut frame.data))
    }

    /// The move that the last frame took last, with the frame's data.
    #[inline(always)]
    pub fn current(&mut self) -> Option<(Edge<K>, &mut T)> {
        let frame = self.frames.last_mut()?;
        Some((self.edges[frame.next - 1], &mut frame.data))
    }

    /// The last frame's moves that are still to be taken.
    #[inline(always)]
    pub fn untried(&mut self) -> &mut [Edge<K>] {
        let next = self.frames.last().map_or(0, |frame| frame.next);
        &mut self.edges[next..]
    }

    #[inline(always)]
    pub fn leave(&mut self) -> Option<Frame<K, T>> {
        let frame = self.frames.pop()?;
        self.edges.truncate(frame.first);
        Some(frame)
    }

    #[inline(always)]
    pub fn moves_held(&self) -> usize {
        self.edges.len()
    }

    pub fn keys(&self) -> impl Iterator<Item = K> {
        self.frames.iter().map(|frame| frame.key)
    }

    /// The index of the move that each frame took.
    pub fn choices(&self) -> impl Iterator<Item = usize> {
        self.frames.iter().map(|frame| frame.next - frame.first - 1)
    }
}
