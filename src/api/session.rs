//! Limits, cancellation and progress.

use std::sync::{Arc, Mutex, PoisonError, mpsc};
use std::thread::JoinHandle;
use std::time::Duration;

use hissho_base::watch::Reason;
use hissho_base::{Files, memory, threads};
use hissho_engine::{Backend, Options};
use hissho_language::check::{self, Reader};

/// What a [`Session`] may use. By default that is every core, the machine's disk, and any time and memory.
#[derive(Clone)]
pub struct Settings {
    /// The most bytes that the session may hold. This needs [`crate::CountingAllocator`] as the global allocator.
    pub memory: Option<u64>,
    /// The longest that one call may take. A thread watches it, so it cannot be set in WebAssembly.
    pub time: Option<Duration>,
    /// The most threads to solve on.
    pub threads: usize,
    /// What runs the rules.
    pub backend: Backend,
    /// Makes random draws repeatable.
    pub seed: Option<u64>,
    /// With none, scripts can neither read nor write a file.
    pub files: Option<Arc<dyn Files>>,
    /// The time since any fixed moment, for the `seconds` that `solve` reports.
    pub clock: fn() -> Duration,
}

impl Default for Settings {
    fn default() -> Settings {
        let (files, clock) = of_the_machine();
        Settings {
            memory: None,
            time: None,
            threads: threads::cores(),
            backend: Backend::Auto,
            seed: None,
            files,
            clock,
        }
    }
}

type FilesAndClock = (Option<Arc<dyn Files>>, fn() -> Duration);

#[cfg(not(target_family = "wasm"))]
fn of_the_machine() -> FilesAndClock {
    use std::sync::LazyLock;
    use std::time::Instant;

    static START: LazyLock<Instant> = LazyLock::new(Instant::now);
    (Some(Arc::new(super::local_files::LocalFiles)), || START.elapsed())
}

#[cfg(target_family = "wasm")]
fn of_the_machine() -> FilesAndClock {
    (None, || Duration::ZERO)
}

/// One user's share of the process. Sessions do not touch each other, and may move between threads.
///
/// A clone is a handle to the same session, with which another thread can watch or cancel it. Its calls run one at a time.
/// All its memory is freed once its handles, [`crate::Rules`] and [`crate::Position`]s are dropped.
#[derive(Clone)]
pub struct Session(Arc<Shared>);

struct Shared {
    state: Arc<hissho_base::Session>,
    settings: Settings,
    /// Held by the call that is running.
    turn: Mutex<()>,
}

/// How far a [`Session`] has come.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Progress {
    /// How many its solvers have expanded since it began.
    pub positions: u64,
    /// What it holds, as far as [`crate::CountingAllocator`] has seen.
    pub bytes: u64,
    /// In words, from work that knows more than the count of positions tells.
    pub stage: Option<String>,
}

impl Default for Session {
    fn default() -> Session {
        Session::new(Settings::default())
    }
}

impl Session {
    /// A session that holds nothing yet.
    pub fn new(settings: Settings) -> Session {
        let state = hissho_base::Session::new(settings.memory);
        Session(Arc::new(Shared { state, settings, turn: Mutex::new(()) }))
    }

    /// Ends the call that is running with [`crate::Kind::Cancelled`], or the next one if none is. The session goes on.
    pub fn cancel(&self) {
        self.0.state.watch.stop(Reason::Interrupt);
    }

    /// It does not wait for the call that is running.
    pub fn progress(&self) -> Progress {
        let state = &self.0.state;
        Progress { positions: state.watch.positions(), bytes: state.memory.held(), stage: state.watch.stage() }
    }

    #[doc(hidden)]
    pub fn state(&self) -> &Arc<hissho_base::Session> {
        &self.0.state
    }

    #[doc(hidden)]
    pub fn settings(&self) -> &Settings {
        &self.0.settings
    }

    #[doc(hidden)]
    pub fn options(&self) -> Options {
        /// More threads than cores only get in each other's way, and each takes memory.
        const MOST_PER_CORE: usize = 4;
        let Settings { backend, seed, threads: wanted, .. } = self.0.settings;
        // Counting the cores reads several files, which a small query would notice.
        let most = if wanted <= MOST_PER_CORE { MOST_PER_CORE } else { MOST_PER_CORE * threads::cores() };
        Options { backend, seed, threads: wanted.clamp(1, most), ..Options::default() }
    }

    #[doc(hidden)]
    pub fn reader(&self) -> Reader {
        self.0.settings.files.clone().map_or_else(check::no_files, check::reader_of)
    }

    /// Does one call of the API, under the limits.
    #[doc(hidden)]
    pub fn call<T>(&self, work: impl FnOnce() -> T) -> T {
        let _turn = self.0.turn.lock().unwrap_or_else(PoisonError::into_inner);
        let timer = self.start_timer();
        let result = self.0.state.enter(|| memory::with_ample_stack(work));
        drop(timer);
        self.0.state.watch.reset();
        result
    }

    /// Stops the session when its time is up, unless this has been dropped by then.
    pub(crate) fn start_timer(&self) -> Option<Timer> {
        let time = self.0.settings.time?;
        let (done, waiting) = mpsc::channel::<()>();
        let state = self.0.state.clone();
        let wait = move || {
            if waiting.recv_timeout(time) == Err(mpsc::RecvTimeoutError::Timeout) {
                state.watch.stop(Reason::Timeout);
            }
        };
        let thread = std::thread::Builder::new().spawn(wait).ok();
        if thread.is_none() {
            // A limit that nobody can watch counts as reached.
            self.0.state.watch.stop(Reason::Timeout);
        }
        Some(Timer { done: Some(done), thread })
    }
}

pub(crate) struct Timer {
    done: Option<mpsc::Sender<()>>,
    thread: Option<JoinHandle<()>>,
}

impl Drop for Timer {
    fn drop(&mut self) {
        self.done = None;
        if let Some(thread) = self.thread.take() {
            _ = thread.join();
        }
    }
}
