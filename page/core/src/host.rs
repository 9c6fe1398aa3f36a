//! The calls between the core and `page/src/core.ts`.
#![allow(unsafe_code)]

use std::cell::{Cell, RefCell};
use std::time::Duration;

use hissho_base::embedder::{self, Embedder};
use hissho_base::watch::Reason;
use hissho_base::{CountingAllocator, Session, memory, watch};
use serde_json::{Value as Json, json};

use crate::output;
use crate::page::Page;
use crate::requests;

const BETWEEN_POLLS: Duration = Duration::from_millis(150);

#[global_allocator]
static ALLOCATOR: CountingAllocator = CountingAllocator;

#[link(wasm_import_module = "hissho")]
unsafe extern "C" {
    /// Copies the waiting request there.
    fn take_request(bytes: *mut u8);
    fn emit_event(bytes: *const u8, length: usize);
    safe fn milliseconds() -> f64;
    safe fn is_stop_wanted() -> bool;
    /// Calls [`resume`] with this, on a new stack if the browser has any.
    fn on_new_stack(work: usize);
}

thread_local! {
    static PAGE: RefCell<Option<Page>> = const { RefCell::new(None) };
    static LAST_POLL: Cell<Duration> = const { Cell::new(Duration::ZERO) };
    static POSITIONS_BEFORE: Cell<u64> = const { Cell::new(0) };
}

pub fn emit(event: &Json) {
    let text = event.to_string();
    // SAFETY: the host only reads the bytes.
    unsafe { emit_event(text.as_ptr(), text.len()) }
}

pub fn now() -> Duration {
    Duration::from_secs_f64(milliseconds() / 1_000.0)
}

fn poll() {
    if now() < LAST_POLL.get() + BETWEEN_POLLS {
        return;
    }
    let Some(session) = Session::current() else { return };
    let positions = watch::all_positions() - POSITIONS_BEFORE.get();
    emit(
        &json!({ "kind": "progress", "positions": positions, "bytes": memory::held(), "stage": session.watch.stage() }),
    );
    if is_stop_wanted() {
        session.watch.stop(Reason::Interrupt);
    }
    LAST_POLL.set(now());
}

/// The worker is replaced after this.
fn give_up(message: &str) -> ! {
    emit(&json!({ "kind": "lost", "message": message }));
    std::process::abort()
}

fn switch_stacks(mut work: &mut dyn FnMut()) {
    // SAFETY: the host hands the address to `resume` before it returns.
    unsafe { on_new_stack((&raw mut work).expose_provenance()) }
}

/// # Safety
/// Only for the address that `on_new_stack` was given, during that call.
#[unsafe(no_mangle)]
unsafe extern "C" fn resume(work: usize) {
    // SAFETY: by the caller's promise.
    unsafe { (*std::ptr::with_exposed_provenance_mut::<&mut dyn FnMut()>(work))() }
}

#[unsafe(no_mangle)]
extern "C" fn start(megabytes: u32, seed: u32, first_id: u32) {
    std::panic::set_hook(Box::new(|panic| give_up(&format!("Hissho has a fault: {panic}"))));
    embedder::install(Embedder { poll, on_new_stack: switch_stacks });
    let session = Session::new(Some(u64::from(megabytes) << 20));
    memory::govern_process(session.clone(), |error| give_up(&error.message));
    PAGE.set(Some(session.enter(|| Page::new(session.clone(), seed.into(), first_id.into()))));
}

/// Its last event is the answer.
#[unsafe(no_mangle)]
extern "C" fn answer(length: usize) {
    let mut bytes = vec![0; length];
    // SAFETY: there is room for the request, whose length the host has given.
    unsafe { take_request(bytes.as_mut_ptr()) };
    PAGE.with_borrow_mut(|page| {
        let page = page.as_mut().expect("the host starts the core first");
        page.session.clone().enter(|| {
            watch::reset();
            LAST_POLL.set(now());
            POSITIONS_BEFORE.set(watch::all_positions());
            let request = serde_json::from_slice(&bytes).expect("the page makes only known requests");
            emit(&match requests::answer(page, request) {
                Ok(answer) => json!({ "kind": "answer", "answer": answer }),
                Err(error) => json!({ "kind": "refusal", "diagnostic": output::of_diagnostic(&error, &page.sources) }),
            });
        });
    });
}
