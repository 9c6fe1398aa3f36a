//! What the page may ask, and the answers.

use std::path::{Path, PathBuf};
use std::sync::atomic::Ordering::Relaxed;

use hissho_base::text::decode;
use hissho_base::{Result, Sources, bail};
use hissho_engine::queries::sorts::trace_record;
use hissho_language::check::table::{CONSTANTS, TABLE};
use hissho_language::check::{Input, LIBRARY};
use hissho_language::syntax::{CONTEXTUAL, RESERVED, left_open};
use hissho_language::value::Position;
use hissho_presentation::formats;
use hissho_stored::proof::{self, Proof};
use hissho_workbench::{Completion, Next, Replay, Vocabulary, analysis};
use serde::Deserialize;
use serde_json::{Value as Json, json};

use crate::page::{Page, View};
use crate::{board, files, output};

/// Places in a text count in UTF-16, as JavaScript does.
#[derive(Deserialize)]
#[serde(tag = "kind", rename_all = "camelCase")]
pub enum Request {
    Language,
    Marks {
        name: String,
        text: String,
    },
    Hover {
        text: String,
        at: usize,
    },
    Suggestions {
        text: String,
        at: usize,
    },
    IsOpen {
        text: String,
    },
    Complete {
        line: String,
    },
    Run {
        name: String,
        text: String,
    },
    Enter {
        text: String,
    },
    Restore {
        name: Option<PathBuf>,
        text: String,
        replay: String,
    },
    Decode {
        data: String,
    },
    Shelve {
        name: PathBuf,
        data: String,
    },
    Verify {
        name: PathBuf,
        data: String,
    },
    Figure {
        view: View,
    },
    Point {
        id: u64,
        index: Option<usize>,
        at: [f64; 2],
    },
    Save {
        view: View,
        name: PathBuf,
    },
    Explore {
        view: View,
    },
    Board,
    Go {
        index: usize,
    },
    /// To the position after so many moves.
    Back {
        moves: usize,
    },
    Rate,
    Reply,
}

fn byte_of(text: &str, units: usize) -> usize {
    let mut seen = 0;
    let is_there = |(_, letter): &(usize, char)| {
        seen += letter.len_utf16();
        seen > units
    };
    text.char_indices().find(is_there).map_or(text.len(), |(byte, _)| byte)
}

fn units_before(text: &str, byte: usize) -> usize {
    text[..byte].encode_utf16().count()
}

pub fn answer(page: &mut Page, request: Request) -> Result<Json> {
    page.output.begin_request();
    let bench = &mut page.bench;
    Ok(match request {
        Request::Language => json!({
            "keywords": RESERVED.iter().chain(&CONTEXTUAL).collect::<Vec<_>>(),
            "builtins": TABLE.iter().map(|entry| entry.name()).collect::<Vec<_>>(),
            "constants": CONSTANTS[..],
            "library": LIBRARY,
        }),
        Request::Marks { name, text } => marks(page, name, &text),
        Request::Hover { text, at } => json!(document(page, &text).hover(byte_of(&text, at)).map(|(range, help)| {
            json!({ "from": units_before(&text, range.start), "to": units_before(&text, range.end), "help": help })
        })),
        Request::Suggestions { text, at } => {
            let (start, found) = document(page, &text).suggestions(byte_of(&text, at));
            let option = |it: &analysis::Suggestion| json!({ "word": it.word, "kind": it.kind, "detail": it.detail, "help": it.help });
            json!({ "from": units_before(&text, start), "options": found.iter().map(option).collect::<Vec<_>>() })
        }
        Request::IsOpen { text } => left_open(&text).is_some().into(),
        Request::Complete { line } => match Vocabulary::of(bench).complete(&line) {
            Completion::Words(start, words) => json!({ "from": units_before(&line, start), "words": words }),
            Completion::Paths => Json::Null,
        },

        Request::Run { name, text } => {
            bench.load(Path::new(&name), Input { name: name.clone(), path: None, text })?;
            json!({ "asserts": page.output.asserts.load(Relaxed) })
        }
        Request::Enter { text } => enter(page, &text)?,
        Request::Restore { name, text, replay } => {
            let replay = match replay.as_str() {
                "whole" => Replay::Whole,
                "bindings" => Replay::Bindings,
                _ => Replay::Nothing,
            };
            page.output.mute();
            bench.restore(&text, name.as_deref(), replay).map(|()| Json::Null)?
        }
        Request::Decode { data } => decode(&files::decoded(&data)?).into(),
        Request::Shelve { name, data } => {
            page.output.shelf.put(&name, files::decoded(&data)?);
            Json::Null
        }
        Request::Verify { name, data } => verify(&name, &files::decoded(&data)?)?,

        Request::Figure { view } => {
            let (figure, parents) = page.figure(&view)?;
            json!({ "svg": figure.svg(), "width": figure.width.ceil(), "height": figure.height.ceil(), "parents": parents })
        }
        Request::Point { id, index, at } => page.point(id, index, at)?,
        Request::Save { view, name } => {
            files::download(&name, &formats::save(&page.value(&view)?, &name, view.style(), &page.bench.engine)?)
        }

        Request::Explore { view } => {
            page.bench.trail = vec![page.value(&view)?.as_position()?.clone()];
            Json::Null
        }
        Request::Board => board::describe(&bench.engine, &bench.trail)?,
        Request::Go { index } => {
            let Some(played) = bench.engine.moves(bench.here()?)?.into_iter().nth(index) else {
                bail!("there is no such move")
            };
            bench.trail.push(Position::clone(&played.to));
            Json::Null
        }
        Request::Back { moves } => {
            bench.trail.truncate(moves + 1);
            Json::Null
        }
        Request::Rate => board::ratings(&bench.engine, bench.here()?)?,
        Request::Reply => json!(board::reply(&bench.engine, &bench.trail)?.map(|(played, is_guess)| {
            bench.trail.push(Position::clone(&played.to));
            json!({ "text": played.text(), "isGuess": is_guess })
        })),
    })
}

fn document(page: &Page, text: &str) -> analysis::Document {
    analysis::Document::new(&Input { name: String::new(), path: None, text: text.to_owned() }, &page.reader())
}

fn marks(page: &Page, name: String, text: &str) -> Json {
    let mark = |analysis::Mark { range, diagnostic }| {
        let lines = [&diagnostic.message].into_iter().chain(&diagnostic.notes).chain(&diagnostic.hint);
        json!({
            "from": units_before(text, range.start),
            "to": units_before(text, range.end),
            "isWarning": diagnostic.severity == hissho_base::Severity::Warning,
            "message": lines.cloned().collect::<Vec<_>>().join("\n"),
        })
    };
    analysis::marks(&Input { name, path: None, text: text.to_owned() }, &page.reader()).into_iter().map(mark).collect()
}

/// Says whether the user wants to play.
fn enter(page: &mut Page, text: &str) -> Result<Json> {
    let next = page.bench.enter(text)?;
    let plays = matches!(next, Next::Play);
    match next {
        Next::Step(view) => page.output.show_value(&page.bench.engine, &trace_record(view))?,
        Next::Quit => {
            bail!("there is nothing to quit here"; hint: "close the page when you are done; your work is kept")
        }
        Next::Prompt | Next::Play => {}
    }
    Ok(json!({ "plays": plays }))
}

fn verify(name: &Path, bytes: &[u8]) -> Result<Json> {
    let proof = Proof::read(name, bytes)?;
    let sources = Sources::default();
    let verdict = match proof::verify(&proof, name, &sources) {
        Ok(verdict) => verdict,
        Err(error) => return Ok(json!({ "failure": output::of_diagnostic(&error, &sources) })),
    };
    Ok(json!({
        "claim": verdict.claim,
        "steps": verdict.checked,
        "fingerprint": String::from(proof.header.fingerprint.clone()),
        "rules": proof.header.rules.0,
    }))
}
