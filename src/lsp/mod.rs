//! `hissho lsp`: a language server over the workbench's analysis. It keeps nothing but the texts that are open.

mod answers;
mod places;

use std::collections::{BTreeMap, BTreeSet};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::time::Duration;

use hissho_base::{Result, mistake};
use hissho_language::check::{Input, Reader};
use lsp_server::{Connection, ErrorCode, Message, Notification, Request, Response};
use serde_json::{Value as Json, json};

use crate::{Session, Settings};

/// For one look at one text, unless the flags give less.
const MOST_BYTES: u64 = 1 << 30;
const LONGEST_WAIT: Duration = Duration::from_secs(5);

struct Server {
    connection: Connection,
    settings: Settings,
    /// By URI.
    texts: BTreeMap<String, Input>,
    /// Those whose diagnostics are out of date.
    stale: BTreeSet<String>,
}

pub fn serve(settings: &Settings) -> Result<()> {
    let (connection, threads) = Connection::stdio();
    let settings = Settings {
        memory: settings.memory.map(|bytes| bytes.min(MOST_BYTES)),
        time: settings.time.or(Some(LONGEST_WAIT)),
        ..settings.clone()
    };
    let broken = |cause: &dyn std::fmt::Display| mistake!("the editor's connection failed: {cause}");
    connection.initialize(answers::capabilities()).map_err(|error| broken(&error))?;
    Server { connection, settings, texts: BTreeMap::new(), stale: BTreeSet::new() }.run();
    threads.join().map_err(|error| broken(&error))
}

impl Server {
    fn run(mut self) {
        while let Ok(message) = self.connection.receiver.recv() {
            match message {
                Message::Request(request) if self.connection.handle_shutdown(&request).unwrap_or(true) => return,
                Message::Request(request) => self.send(self.respond(request)),
                Message::Notification(it) if it.method == "exit" => return,
                Message::Notification(notification) => self.hear(&notification),
                Message::Response(_) => {}
            }
            // Of many edits in a row, only the last needs a look.
            while self.connection.receiver.is_empty()
                && let Some(uri) = self.stale.pop_first()
            {
                let found = self.analyse(&uri, answers::diagnostics).unwrap_or_default();
                let parameters = json!({ "uri": uri, "diagnostics": found });
                self.send(Notification::new("textDocument/publishDiagnostics".to_owned(), parameters));
            }
        }
    }

    /// If the editor has gone, the next read says so.
    fn send(&self, message: impl Into<Message>) {
        _ = self.connection.sender.send(message.into());
    }

    fn hear(&mut self, Notification { method, params }: &Notification) {
        let Some(uri) = params["textDocument"]["uri"].as_str() else { return };
        let changed = params["contentChanges"].as_array().and_then(|changes| changes.last());
        match (method.as_str(), changed.unwrap_or(&params["textDocument"])["text"].as_str()) {
            ("textDocument/didOpen" | "textDocument/didChange", Some(text)) => {
                let path = places::path_of(uri);
                let name = path.as_ref().map_or_else(|| uri.to_owned(), |path| path.display().to_string());
                let path = path.and_then(|path| path.canonicalize().ok());
                self.texts.insert(uri.to_owned(), Input { name, path, text: places::normalised(text) });
            }
            ("textDocument/didClose", _) => drop(self.texts.remove(uri)),
            // Other texts may use this one.
            ("textDocument/didSave", _) => self.stale.extend(self.texts.keys().cloned()),
            _ => return,
        }
        self.stale.insert(uri.to_owned());
    }

    fn respond(&self, Request { id, method, params }: Request) -> Response {
        let uri = params["textDocument"]["uri"].as_str();
        match uri.map(|uri| self.analyse(uri, |script, read| answers::answer(&method, &params, script, read))) {
            Some(Some(Some(answer))) => Response::new_ok(id, answer),
            Some(None) => Response::new_ok(id, Json::Null),
            _ => Response::new_err(id, ErrorCode::MethodNotFound as i32, format!("`{method}` is not served")),
        }
    }

    /// Nothing if the text is not open, or at a fault of Hissho's own.
    fn analyse<T>(&self, uri: &str, work: impl FnOnce(&Input, &Reader) -> T) -> Option<T> {
        let script = self.texts.get(uri)?;
        let session = Session::new(self.settings.clone());
        let read = answers::reader(self.texts.values().cloned().collect(), session.reader());
        catch_unwind(AssertUnwindSafe(|| session.call(|| work(script, &read)))).ok()
    }
}
