//! Lets Ctrl-C stop a call. Python's own handler only sets a flag, which nobody reads until the call returns.
#![allow(unsafe_code)]

#[cfg(unix)]
pub use unix::obeying;

#[cfg(not(unix))]
pub fn obeying<T>(_: &hissho_base::Session, work: impl FnOnce() -> T) -> T {
    work()
}

#[cfg(unix)]
mod unix {
    use std::ffi::c_int;
    use std::ptr::null_mut;
    use std::sync::atomic::Ordering::SeqCst;
    use std::sync::atomic::{AtomicPtr, AtomicUsize};

    use hissho_base::Session;
    use hissho_base::watch::Reason;

    static LISTENER: AtomicPtr<Session> = AtomicPtr::new(null_mut());
    static PYTHON_S_HANDLER: AtomicUsize = AtomicUsize::new(0);
    /// How many handlers are looking at the listener.
    static LOOKING: AtomicUsize = AtomicUsize::new(0);

    extern "C" fn hear(signal: c_int) {
        LOOKING.fetch_add(1, SeqCst);
        // SAFETY: a listener lives until it has been taken away and nobody is looking.
        if let Some(session) = unsafe { LISTENER.load(SeqCst).as_ref() } {
            session.watch.stop(Reason::Interrupt);
        }
        LOOKING.fetch_sub(1, SeqCst);
        // SAFETY: only a plain handler is stored, and that before this one is set.
        let previous = unsafe { std::mem::transmute::<usize, extern "C" fn(c_int)>(PYTHON_S_HANDLER.load(SeqCst)) };
        previous(signal);
    }

    struct Restore(libc::sigaction);

    impl Drop for Restore {
        fn drop(&mut self) {
            // SAFETY: the action is the one that the system gave.
            unsafe { libc::sigaction(libc::SIGINT, &self.0, null_mut()) };
            LISTENER.store(null_mut(), SeqCst);
            while LOOKING.load(SeqCst) > 0 {
                std::hint::spin_loop();
            }
        }
    }

    /// For Python's main thread alone, which is the one that Ctrl-C is meant for.
    pub fn obeying<T>(session: &Session, work: impl FnOnce() -> T) -> T {
        // SAFETY: all zeros are a valid action, and with no new one the call only reads.
        let previous = unsafe {
            let mut previous = std::mem::zeroed();
            libc::sigaction(libc::SIGINT, std::ptr::null(), &mut previous);
            previous
        };
        if [libc::SIG_DFL, libc::SIG_IGN].contains(&previous.sa_sigaction) || previous.sa_flags & libc::SA_SIGINFO != 0
        {
            return work();
        }
        PYTHON_S_HANDLER.store(previous.sa_sigaction, SeqCst);
        LISTENER.store(std::ptr::from_ref(session).cast_mut(), SeqCst);
        let _restore = Restore(previous);
        let own = libc::sigaction { sa_sigaction: hear as extern "C" fn(c_int) as usize, ..previous };
        // SAFETY: the handler only touches atomics, and calls one that was a handler already.
        unsafe { libc::sigaction(libc::SIGINT, &own, null_mut()) };
        work()
    }
}
