//! The analysis of a text, in the protocol's shapes.

use hissho_base::Severity;
use hissho_language::check::{Input, Reader};
use hissho_workbench::analysis::{self, Declaration, Document, Mark, Suggestion};
use serde_json::{Value as Json, json};

use super::places::{Lines, normalised, uri_of};

pub fn capabilities() -> Json {
    json!({
        "textDocumentSync": { "openClose": true, "change": 1, "save": true },
        "hoverProvider": true,
        "completionProvider": { "triggerCharacters": ["."] },
        "signatureHelpProvider": { "triggerCharacters": ["(", ","] },
        "definitionProvider": true,
        "documentSymbolProvider": true,
    })
}

pub fn diagnostics(script: &Input, read: &Reader) -> Vec<Json> {
    let lines = Lines::new(&script.text);
    let of_mark = |Mark { range, diagnostic }| {
        let said = [&diagnostic.message].into_iter().chain(&diagnostic.notes).chain(&diagnostic.hint);
        json!({
            "range": lines.range(&range),
            "severity": if diagnostic.severity == Severity::Warning { 2 } else { 1 },
            "source": "hissho",
            "message": said.cloned().collect::<Vec<_>>().join("\n"),
        })
    };
    analysis::marks(script, read).into_iter().map(of_mark).collect()
}

/// The numbers of its kind as a symbol and as a completion.
fn kinds(kind: &str) -> [u8; 2] {
    match kind {
        "game" | "puzzle" => [5, 7],
        "fn" => [12, 3],
        "move" => [6, 2],
        "state" => [8, 5],
        "let" => [14, 21],
        "players" | "symbols" => [22, 20],
        "keyword" => [20, 14],
        "file" => [1, 9],
        _ => [13, 6],
    }
}

fn outline(declarations: &[Declaration], lines: &Lines) -> Json {
    let symbol = |it: &Declaration| {
        json!({
            "name": it.name,
            "detail": it.kind,
            "kind": kinds(it.kind)[0],
            "range": lines.range(&it.range),
            "selectionRange": lines.range(&it.name_range),
        })
    };
    let with_members = |(index, owner): (usize, &Declaration)| {
        let within = declarations[index + 1..].iter().take_while(|it| it.parent.is_some());
        let members = within.filter(|it| it.parent == Some(index) && matches!(owner.kind, "game" | "puzzle"));
        let mut whole = symbol(owner);
        whole["children"] = members.filter(|it| it.kind != "for").map(symbol).collect();
        whole
    };
    declarations
        .iter()
        .enumerate()
        .filter(|(_, it)| it.parent.is_none() && it.kind != "for")
        .map(with_members)
        .collect()
}

/// Nothing for a method that is not served.
pub fn answer(method: &str, parameters: &Json, script: &Input, read: &Reader) -> Option<Json> {
    let document = Document::new(script, read);
    let lines = Lines::new(&script.text);
    let offset = lines.offset(&parameters["position"]).unwrap_or(0);
    Some(match method {
        "textDocument/hover" => json!(document.hover(offset).map(|(range, help)| {
            json!({ "range": lines.range(&range), "contents": { "kind": "plaintext", "value": help } })
        })),
        "textDocument/completion" => {
            let item = |it: Suggestion| {
                json!({
                    "sortText": format!("{}{}", u8::from(!it.is_likely), it.word),
                    "label": it.word,
                    "kind": kinds(it.kind)[1],
                    "detail": if it.detail.is_empty() { it.kind } else { it.detail },
                    "documentation": it.help,
                })
            };
            document.suggestions(offset).1.into_iter().map(item).collect()
        }
        "textDocument/signatureHelp" => json!(document.signature(offset).map(|it| {
            let mut start = it.name.encode_utf16().count() + 1;
            let mut place = |name: &String| {
                let end = start + name.encode_utf16().count();
                json!({ "label": [std::mem::replace(&mut start, end + 2), end] })
            };
            let signature = json!({
                "label": format!("{}({})", it.name, it.parameters.join(", ")),
                "documentation": it.help,
                "parameters": it.parameters.iter().map(&mut place).collect::<Json>(),
            });
            json!({ "signatures": [signature], "activeSignature": 0, "activeParameter": it.active })
        })),
        "textDocument/definition" => json!(document.definition(offset).and_then(|(file, name)| {
            let uri = if file == 0 {
                parameters["textDocument"]["uri"].clone()
            } else {
                uri_of(document.0[file].path.as_ref()?).into()
            };
            Some(json!({ "uri": uri, "range": Lines::new(&document.0[file].text).range(&name) }))
        })),
        "textDocument/documentSymbol" => outline(&document.0[0].declarations, &lines),
        _ => return None,
    })
}

/// Reads the editor's own texts first, and otherwise only plain files: a pipe or a device would never end.
pub fn reader(open: Vec<Input>, from_disk: Reader) -> Reader {
    std::sync::Arc::new(move |path| {
        let identity = path.canonicalize().ok();
        if let Some(input) = open.iter().find(|it| it.path.is_some() && it.path == identity) {
            return Ok(input.clone());
        } else if identity.is_some_and(|path| !path.is_file()) {
            hissho_base::bail!("`{}` is no plain file", path.display());
        }
        from_disk(path).map(|input| Input { text: normalised(&input.text), ..input })
    })
}
