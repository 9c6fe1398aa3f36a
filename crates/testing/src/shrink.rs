//! Cuts a failing script down, for as long as the test fails in the same place.

use std::cell::{Cell, RefCell};
use std::ops::Range;
use std::panic::{self, AssertUnwindSafe};
use std::sync::{Once, mpsc};
use std::time::{Duration, Instant};

use hissho_base::Session;
use hissho_base::watch::Reason;

/// A cut can make a game endless.
const LONGEST_TRY: Duration = Duration::from_secs(2);
const LONGEST_SHRINKING: Duration = Duration::from_secs(60);

thread_local! {
    static LAST_PANIC: RefCell<Option<String>> = const { RefCell::new(None) };
    static IS_QUIET: Cell<bool> = const { Cell::new(false) };
}

/// Runs the test on the text. If it panics, this prints the smallest text that does the same, and panics too.
pub fn shrinking<T>(text: &str, mut test: impl FnMut(&str) -> T) -> T {
    note_where_panics_happen();
    panic::catch_unwind(AssertUnwindSafe(|| test(text))).unwrap_or_else(|failure| {
        let place = LAST_PANIC.take();
        let smallest = smallest(text, |shorter| place.is_some() && place_of_panic(|| test(shorter)) == place);
        eprintln!("the text that failed:\n{text}\n\nthe smallest that fails there too:\n{smallest}\n");
        panic::resume_unwind(failure)
    })
}

fn note_where_panics_happen() {
    static HOOK: Once = Once::new();
    HOOK.call_once(|| {
        let usual = panic::take_hook();
        panic::set_hook(Box::new(move |panic| {
            LAST_PANIC.set(panic.location().map(ToString::to_string));
            if !IS_QUIET.get() {
                usual(panic);
            }
        }));
    });
}

/// Nothing if the test passes, or takes too long.
fn place_of_panic<T>(test: impl FnOnce() -> T) -> Option<String> {
    let session = Session::new(None);
    let (done, waiting) = mpsc::channel::<()>();
    std::thread::scope(|scope| {
        let watch = &session.watch;
        scope.spawn(move || {
            if waiting.recv_timeout(LONGEST_TRY) == Err(mpsc::RecvTimeoutError::Timeout) {
                watch.stop(Reason::Timeout);
            }
        });
        IS_QUIET.set(true);
        _ = panic::catch_unwind(AssertUnwindSafe(|| session.enter(test)));
        IS_QUIET.set(false);
        drop(done);
    });
    LAST_PANIC.take().filter(|_| session.watch.reason().is_none())
}

fn smallest(text: &str, mut fails: impl FnMut(&str) -> bool) -> String {
    let deadline = Instant::now() + LONGEST_SHRINKING;
    let mut text = text.to_owned();
    loop {
        let length = text.len();
        let mut at = 0;
        while let Some(piece) = pieces(&text).get(at).filter(|_| Instant::now() < deadline) {
            let shorter = [&text[..piece.start], &text[piece.end..]].concat();
            if fails(&shorter) { text = shorter } else { at += 1 }
        }
        if text.len() == length {
            return text;
        }
    }
}

/// Each line, statement and item of a list, with the separator after it. The longest come first.
fn pieces(text: &str) -> Vec<Range<usize>> {
    let mut pieces = Vec::new();
    let mut start = 0;
    let mut outer_starts = Vec::new();
    for (at, character) in text.char_indices() {
        match character {
            '(' | '[' | '{' => {
                outer_starts.push(start);
                start = at + 1;
            }
            ')' | ']' | '}' => {
                pieces.push(start..at);
                start = outer_starts.pop().unwrap_or(at);
            }
            '\n' | ';' | ',' => {
                pieces.push(start..at + 1);
                start = at + 1;
            }
            _ => {}
        }
    }
    pieces.push(start..text.len());
    pieces.retain(|piece| !piece.is_empty());
    pieces.sort_by_key(|piece| std::cmp::Reverse(piece.len()));
    pieces
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_what_makes_the_same_panic_is_left() {
        let test = |text: &str| {
            assert!(text.contains("state n"), "another failure");
            assert!(!text.contains('7'));
        };
        let text = "let a = 1\ngame g {\n state n = 2\n move m { f(x); g([5, 7, 9]) }\n}\nprint(a)";
        note_where_panics_happen();
        let place = place_of_panic(|| test(text));
        let smallest = smallest(text, |shorter| place_of_panic(|| test(shorter)) == place);
        assert_eq!(smallest, "game g { state n = 2\n move m { g([ 7,]) }\n}\n");
    }
}
