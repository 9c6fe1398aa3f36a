//! The processes of a cluster, and their workers.

use std::mem::ManuallyDrop;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::{Mutex, MutexGuard, OnceLock, PoisonError};
use std::time::Duration;

use hissho_base::{Diagnostic, Result, bail, mistake, threads, watch};
use timely::communication::allocator::ProcessBuilder;
use timely::communication::allocator::zero_copy::initialize::initialize_networking_from_sockets;
use timely::communication::{AllocatorBuilder, Hooks};

use super::connecting::connect;
use super::link::Link;
use super::{Hosts, Secret, Team};

/// With less, a worker would at once take a further segment, which counts against `--memory`.
const STACK: usize = 4 << 20;
const PAUSE: Duration = Duration::from_millis(1);

/// The default is this process alone.
#[derive(Default)]
pub struct Cluster {
    hosts: Option<Hosts>,
    secret: Option<Secret>,
    /// By process, with none for this one. They are made when first needed, and kept until something fails.
    links: Mutex<Vec<Option<Link>>>,
}

impl Cluster {
    pub fn new(hosts: Hosts, secret: Option<Secret>) -> Result<Cluster> {
        if secret.is_none() && !hosts.are_on_loopback() {
            bail!("a cluster that is not on loopback alone needs a secret";
                hint: "make one with `openssl rand -hex 32 > secret.txt`, and give each process `--secret secret.txt`");
        }
        Ok(Cluster { hosts: Some(hosts), secret, links: Mutex::default() })
    }

    fn links(&self) -> MutexGuard<'_, Vec<Option<Link>>> {
        self.links.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn processes(&self) -> usize {
        self.hosts.as_ref().map_or(1, |hosts| hosts.addresses.len())
    }

    pub fn own(&self) -> usize {
        self.hosts.as_ref().map_or(0, |hosts| hosts.own)
    }

    pub fn name(&self, process: usize) -> String {
        self.hosts.as_ref().map_or("this process".to_owned(), |hosts| hosts.name(process))
    }

    /// Runs what all processes do together. If it fails here, the others hear why.
    pub fn together<T>(&self, work: impl FnOnce() -> Result<T>) -> Result<T> {
        if let Some(hosts) = self.hosts.as_ref().filter(|hosts| hosts.addresses.len() > 1 && self.links().is_empty()) {
            *self.links() = connect(hosts, self.secret.as_ref())?;
        }
        work().inspect_err(|error| self.part(&error.message))
    }

    fn part(&self, why: &str) {
        let links = std::mem::take(&mut *self.links());
        for link in links.iter().flatten() {
            link.close(why);
            link.give_up();
        }
    }

    /// What each process says, in their order.
    pub fn gather(&self, own: Vec<u8>) -> Result<Vec<Vec<u8>>> {
        let links = self.links().clone();
        // After a long time apart, unread heartbeats fill the way in both directions. So nobody may send before listening.
        let send = |link: Link, own: Vec<u8>| std::thread::spawn(move || link.send(&own));
        let senders: Vec<_> = links.iter().flatten().map(|link| send(link.clone(), own.clone())).collect();
        let heard = |process| links.get(process).and_then(Option::as_ref).map_or(Ok(own.clone()), Link::receive);
        let all = (0..self.processes()).map(heard).collect::<Result<_>>()?;
        senders.into_iter().for_each(|sender| _ = sender.join());
        Ok(all)
    }

    /// Runs `job` on this many threads, as every process must. Gives their results, or the first error of any.
    pub fn work<T: Send>(&self, threads: usize, job: &(dyn Fn(&mut Team) -> Result<T> + Sync)) -> Result<Vec<T>> {
        let links = self.links().clone();
        let hooks = Hooks::default();
        let local = ProcessBuilder::new_typed_vector(threads, hooks.refill.clone(), None);
        // Dropping it joins the threads of the network, which fails if a link has.
        let mut network = None;
        let builders: Vec<_> = if links.is_empty() {
            local.into_iter().map(AllocatorBuilder::Process).collect()
        } else {
            let lent = links.iter().map(|link| link.as_ref().map(Link::lend)).collect();
            let (builders, guard) = initialize_networking_from_sockets(local, lent, self.own(), threads, hooks)
                .map_err(|error| Diagnostic::limit(format!("cannot start the workers: {error}")))?;
            network = Some(ManuallyDrop::new(guard));
            builders.into_iter().map(AllocatorBuilder::Tcp).collect()
        };
        let failure = OnceLock::new();
        let check = || {
            let broken = || links.iter().flatten().find_map(Link::failure);
            failure.get().cloned().or_else(broken).map_or_else(watch::check, Err)
        };
        let serve = |builder: AllocatorBuilder| {
            let mut team = Team::new(builder, threads, &check);
            // Even a bug in one worker must not leave the others waiting.
            let result = catch_unwind(AssertUnwindSafe(|| job(&mut team)));
            let result = result.unwrap_or_else(|_| Err(mistake!("a worker has failed")));
            let result = result.and_then(|it| team.disband().map(|()| it));

            // Before the team is dropped, which timely would pass on as a good end.
            if let Err(error) = &result
                && failure.set(error.clone()).is_ok()
            {
                links.iter().flatten().for_each(|link| link.close(&error.message));
            }
            result.ok()
        };
        let results: Vec<T> = std::thread::scope(|scope| {
            let mut workers = Vec::new();
            for builder in builders {
                match threads::spawn(scope, STACK, || serve(builder)) {
                    Some(worker) => workers.push(worker),
                    None => _ = failure.set(Diagnostic::limit("the system has no room for another worker")),
                }
            }
            workers
                .into_iter()
                .filter_map(|worker| worker.join().unwrap_or_else(|panic| resume_unwind(panic)))
                .collect()
        });
        watch::set_stage(String::new());
        failure.get().cloned().map_or(Ok(()), Err)?;
        // The work is done here, whatever becomes of the others.
        while links.iter().flatten().any(Link::is_lent) {
            match check() {
                Ok(()) => std::thread::sleep(PAUSE),
                Err(error) => {
                    self.part(&error.message);
                    return Ok(results);
                }
            }
        }
        drop(network.map(ManuallyDrop::into_inner));
        Ok(results)
    }
}
