//! Shares numbered tasks among the threads that a question may use.
//!
//! The helpers run machine code alone. A task in which that gives up is done again by the main thread, so what a task
//! leaves behind when it is cut short must do no harm.

use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use hissho_base::threads;
use hissho_rules::{Fork, Halt, Key, Rules, Step};

const HELPER_STACK: usize = 8 << 20;

/// `S` is what each thread keeps from one task to the next.
pub struct Team<K, S> {
    main: Padded<S>,
    helpers: Vec<(Fork<K>, Padded<S>)>,
}

/// No two share a cache line.
#[repr(align(128))]
#[derive(Default)]
struct Padded<S>(S);

pub type Task<'a, K, S, T> = &'a (dyn Fn(&mut dyn Rules<K>, &mut S, usize) -> Step<T, K> + Sync);

impl<K: Key, S: Default + Send> Team<K, S> {
    pub fn hire(rules: &mut dyn Rules<K>) -> Step<Self, K> {
        let mut helpers = Vec::new();
        for _ in 1..rules.nature().threads {
            helpers.extend(rules.fork()?.map(|fork| (fork, Padded::default())));
        }
        Ok(Team { main: Padded::default(), helpers })
    }

    pub fn alone() -> Self {
        Team { main: Padded::default(), helpers: Vec::new() }
    }

    pub fn size(&self) -> usize {
        1 + self.helpers.len()
    }

    pub fn kept(&mut self) -> impl Iterator<Item = &mut S> {
        let of_helpers = self.helpers.iter_mut().map(|(_, kept)| &mut kept.0);
        std::iter::once(&mut self.main.0).chain(of_helpers)
    }

    /// The results of the tasks `0..count`. Each thread takes its tasks in rising order, but for those done again.
    pub fn share<T: Send>(&mut self, rules: &mut dyn Rules<K>, count: usize, task: Task<K, S, T>) -> Step<Vec<T>, K> {
        let next = AtomicUsize::new(0);
        let work = |rules: &mut dyn Rules<K>, kept: &mut S, is_helper: bool| {
            let mut done = Vec::new();
            loop {
                let number = next.fetch_add(1, Relaxed);
                if number >= count {
                    return Ok(done);
                }
                match task(rules, kept, number) {
                    Ok(result) => done.push((number, result)),
                    Err(halt) if is_helper && matches!(*halt, Halt::Outgrown) => {}
                    Err(halt) => {
                        next.store(count, Relaxed);
                        return Err(halt);
                    }
                }
            }
        };
        let shares = std::thread::scope(|scope| {
            let helpers = self.helpers.iter_mut().take(count.saturating_sub(1));
            let running: Vec<_> = helpers
                .filter_map(|(fork, kept)| threads::spawn(scope, HELPER_STACK, || work(&mut **fork, &mut kept.0, true)))
                .collect();
            let mut shares = vec![work(rules, &mut self.main.0, false)];
            for thread in running {
                shares.push(thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)));
            }
            shares
        });
        let mut results: Vec<_> = (0..count).map(|_| None).collect();
        for share in shares {
            for (number, result) in share? {
                results[number] = Some(result);
            }
        }
        let finished = |(number, result): (usize, Option<T>)| match result {
            Some(result) => Ok(result),
            None => task(rules, &mut self.main.0, number),
        };
        results.into_iter().enumerate().map(finished).collect()
    }
}
