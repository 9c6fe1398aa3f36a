//! The Rust API.

use std::collections::HashMap;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use hissho::{Files, Kind, Outcome, Place, Rules, Session, Settings, Value};

#[test]
fn a_file_gives_positions_that_answer() {
    let rules = Rules::from_file("examples/multiply.game").unwrap();
    let position = rules.position("multiply(n = 56)").unwrap();
    assert_eq!((position.outcome().unwrap(), position.value().unwrap()), (Outcome::Loss, -1));
    let (text, after) = &position.moves().unwrap()[0];
    assert_eq!((text.as_str(), after.to_string().as_str()), ("times(2)", "multiply(n = 112)"));
    assert_eq!(after.query("[remoteness(here), here.n]").unwrap(), "[1,112]");
}

#[test]
fn the_library_needs_no_loading() {
    assert_eq!(Rules::library().position("tictactoe").unwrap().outcome().unwrap(), Outcome::Draw);
}

#[test]
fn an_error_shows_its_place_and_loses_nothing() {
    let error = Rules::from_text("game g { state n = 1; move up { m += 1 } }").err().unwrap();
    assert!(error.to_string().contains("unknown name `m`"), "{error}");
    let rules = Rules::from_text("game g { state n = 1; move up { n += 1 }; terminal n > 3 => unknown }").unwrap();
    assert!(rules.position("7").unwrap_err().to_string().contains("expected a position"));
    let position = rules.position("g").unwrap();
    assert!(position.query("1 / 0").is_err() && position.value().is_err());
    assert_eq!(position.outcome().unwrap(), Outcome::Unknown);
}

#[test]
fn values_and_diagnostics_come_apart() {
    let rules = Rules::library();
    let Value::Tuple(items) = rules.evaluate("({1: 'a'}, 1 / 3, form('{1|-1}'), nim(heaps = [1, 2]))").unwrap() else {
        panic!("it is a tuple")
    };
    assert_eq!(items[0], Value::Map(vec![(Value::Integer(1), Value::Text("a".to_owned()))]));
    assert!(matches!(&items[1], Value::Fraction(third) if third.to_string() == "1/3"));
    assert_eq!(items[2], Value::Form("+-1".to_owned()));
    let Value::Position(nim) = &items[3] else { panic!("it is a position") };
    assert_eq!(nim.outcome().unwrap(), Outcome::Win);
    assert!(rules.take_notes().is_empty());
    rules.evaluate("outcome(domineering)").unwrap();
    assert!(matches!(&rules.take_notes()[..], [note] if note.kind == Kind::Note && note.message.contains("assume")));

    let error = rules.evaluate("1 +\n  lenn([1])").unwrap_err();
    assert_eq!(error.kind(), Kind::Mistake);
    assert_eq!(error.diagnostic().place, Some(Place { file: "<text>".to_owned(), line: 2, column: 3 }));
    assert_eq!(error.diagnostic().hint.as_deref(), Some("did you mean `len`?"));
    assert_eq!(rules.evaluate("var x = []; for _ in 1..9_999 { x = [x] }; x").unwrap_err().kind(), Kind::Limit);
}

#[test]
fn a_session_keeps_its_symbols_and_forms_when_it_moves_between_threads() {
    let game = |names: &str, form: &str| {
        let text =
            format!("game g {{ players {names}; state n = 2; move m if n > 0 {{ n -= 1 }} }}; let x = form('{form}')");
        Rules::from_text(&text).unwrap().position("g").unwrap()
    };
    let first = game("Horizontally, Vertically", "{3|1}");
    let second = game("Vertically, Horizontally", "{2|1}");
    assert_eq!(first.outcome().unwrap(), Outcome::Loss);
    let ask = |position: hissho::Position| std::thread::spawn(move || position.query("[here.turn, x, outcome(here)]"));
    let answers = [first, second].map(ask).map(|thread| thread.join().unwrap().unwrap());
    assert_eq!(answers, [r#"["Horizontally","{3|1}","loss"]"#, r#"["Vertically","{2|1}","loss"]"#]);
}

#[test]
fn the_time_limit_holds_for_each_call() {
    let rules = Rules::new(&Session::new(Settings { time: Some(Duration::from_secs(1)), ..Settings::default() }));
    assert_eq!(rules.evaluate("while true { }").unwrap_err().kind(), Kind::Timeout);
    assert_eq!(rules.evaluate("1 + 1").unwrap(), Value::Integer(2));
}

#[test]
fn a_memory_limit_that_could_not_hold_is_refused() {
    let rules = Rules::new(&Session::new(Settings { memory: Some(1 << 30), ..Settings::default() }));
    assert!(rules.evaluate("1").unwrap_err().to_string().contains("CountingAllocator"));
}

#[derive(Default)]
struct InMemory(Mutex<HashMap<PathBuf, Vec<u8>>>);

impl Files for InMemory {
    fn read(&self, path: &Path, most: u64) -> io::Result<Vec<u8>> {
        let files = self.0.lock().map_err(|_| io::ErrorKind::Other)?;
        Ok(files.get(path).ok_or(io::ErrorKind::NotFound)?.iter().copied().take(most as usize).collect())
    }

    fn write(&self, path: &Path, bytes: &[u8]) -> io::Result<()> {
        self.0.lock().map_err(|_| io::ErrorKind::Other)?.insert(path.to_owned(), bytes.to_vec());
        Ok(())
    }
}

#[test]
fn scripts_reach_only_the_files_of_their_session() {
    let files = Arc::new(InMemory::default());
    files.write(Path::new("three.game"), b"let three = 3").unwrap();
    let rules = Rules::new(&Session::new(Settings { files: Some(files.clone()), ..Settings::default() }));
    rules.load_text("use 'three.game'; save([three], 'out.json')").unwrap();
    assert_eq!(files.read(Path::new("out.json"), 100).unwrap(), b"[3]\n");

    let without = Rules::new(&Session::new(Settings { files: None, ..Settings::default() }));
    for script in
        ["use 'examples/nim.game'", "tabulate(tictactoe, 'target/never')", "load('editors/hissho.tmLanguage.json')"]
    {
        assert!(rules.load_text(script).is_err() && without.load_text(script).is_err(), "{script}");
        assert!(!Path::new("target/never").exists());
    }
}

#[test]
fn a_cancellation_waits_for_the_next_call_and_spoils_no_printing() {
    let session = Session::default();
    let rules = Rules::new(&session);
    rules.load_text("game g { state x = form('{{5|3}|-1}') + form('{1|-1}'); move m if false { x = -x } }").unwrap();
    let position = rules.position("g(x = g.x + form('{7|-7}'))").unwrap();
    session.cancel();
    let printed = position.to_string();
    assert_eq!(position.outcome().unwrap_err().kind(), Kind::Cancelled);
    assert_eq!(position.evaluate("str(here)").unwrap(), Value::Text(printed));
}

#[test]
fn a_game_that_a_new_definition_breaks_is_reported() {
    let rules = Rules::from_text("fn most(n) = n; game g { state n = 3; move m(k in 1..most(n)) { n -= k } }").unwrap();
    rules.load_text("fn most(n, m) = min(n, m)").unwrap();
    assert!(
        matches!(&rules.take_notes()[..], [note] if note.kind == Kind::Warning && note.to_string().contains("`g`"))
    );
}
