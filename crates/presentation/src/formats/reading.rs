//! Reads JSON and b-files, as programs and people save them.

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use hissho_base::{Diagnostic, Result, bail, limits, memory, mistake, text, watch};
use hissho_language::value::{Map, Value};
use num_bigint::BigInt;
use serde::de::{Deserializer, MapAccess, Visitor};
use serde_json::value::RawValue;

/// Longer digits would be past the limit for an integer.
const MOST_DIGITS: usize = limits::INTEGER_BITS as usize / 4;

/// In whichever encoding the bytes suggest, with plain line ends.
pub fn text_of(bytes: &[u8]) -> Result<String> {
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    detector.feed(bytes, true);
    let (text, encoding, has_errors) = detector.guess(None, Utf8Detection::Allow).decode(bytes);
    if has_errors || text.contains('\0') {
        bail!("this is not {} text throughout", encoding.name(); hint: "save the file as UTF-8");
    }
    Ok(text.replace("\r\n", "\n").replace('\r', "\n"))
}

fn integer(digits: &str) -> Option<Value> {
    let is_plain =
        digits.len() <= MOST_DIGITS && digits.trim_start_matches(['-', '+']).bytes().all(|it| it.is_ascii_digit());
    digits
        .parse::<i64>()
        .ok()
        .map(Value::Int)
        .or_else(|| is_plain.then(|| digits.parse::<BigInt>().ok()).flatten().map(Value::from))
}

pub fn number(text: &str) -> Option<Value> {
    let is_decimal = text.bytes().all(|it| it.is_ascii_digit() || b"+-.eE".contains(&it));
    integer(text).or_else(|| text.parse().ok().filter(|it: &f64| is_decimal && it.is_finite()).map(Value::Float))
}

pub fn json(bytes: &[u8]) -> Result<Value> {
    let content = text_of(bytes)?;
    let mut values = serde_json::Deserializer::from_str(&content)
        .into_iter::<&RawValue>()
        .map(|raw| json_value(raw.map_err(not_json)?, 0));
    match (values.next(), values.collect::<Result<Vec<_>>>()) {
        (None, _) => bail!("the file is empty"),
        (Some(only), Ok(rest)) if rest.is_empty() => only,
        // As `--json` writes them, one on each line.
        (Some(first), rest) => Ok(Value::list([first?].into_iter().chain(rest?))),
    }
}

fn not_json(error: serde_json::Error) -> Diagnostic {
    mistake!("this is not JSON: {error}")
}

/// It sees every key, where a map would lose the first of two.
struct Members;

impl<'a> Visitor<'a> for Members {
    type Value = Vec<(String, &'a RawValue)>;

    fn expecting(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.write_str("an object")
    }

    fn visit_map<A: MapAccess<'a>>(self, mut members: A) -> Result<Self::Value, A::Error> {
        std::iter::from_fn(|| members.next_entry().transpose()).collect()
    }
}

/// From the raw text, so that an integer keeps all its digits.
fn json_value(raw: &RawValue, depth: usize) -> Result<Value> {
    watch::check()?;
    if depth > limits::NESTING {
        return Err(Diagnostic::limit(format!("this nests deeper than the limit of {}", limits::NESTING)));
    }
    let text = raw.get();
    let inner = |raw| memory::with_stack(|| json_value(raw, depth + 1));
    Ok(match text.as_bytes()[0] {
        b'n' => Value::None,
        b't' | b'f' => (text == "true").into(),
        b'"' => serde_json::from_str::<String>(text).map_err(not_json)?.into(),
        b'[' => serde_json::from_str::<Vec<&RawValue>>(text)
            .map_err(not_json)?
            .into_iter()
            .map(inner)
            .collect::<Result<Vec<_>>>()?
            .into(),
        b'{' => {
            let mut map = Map::new();
            for (key, raw) in serde_json::Deserializer::from_str(text).deserialize_map(Members).map_err(not_json)? {
                if map.insert(key.as_str().into(), inner(raw)?).is_some() {
                    bail!("the key {} stands twice in one object", Value::from(key).brief());
                }
            }
            map.into()
        }
        _ => number(text).ok_or_else(|| mistake!("the number {} is too large", Value::from(text).brief()))?,
    })
}

pub fn b_file(bytes: &[u8]) -> Result<Value> {
    let mut terms = Map::new();
    for (line, number) in text::decode(bytes).replace("\r\n", "\n").split(['\n', '\r']).zip(1..) {
        watch::check()?;
        let plain = text::plain(line);
        let words: Vec<_> = plain.split('#').next().unwrap_or("").split_whitespace().map(integer).collect();
        match &words[..] {
            [] => {}
            [Some(index), Some(term)] if terms.insert(index.clone(), term.clone()).is_none() => {}
            [Some(index), Some(_)] => bail!("line {number} gives the index {} again", index.brief()),
            _ => {
                bail!("line {number} is not an index and a term: {}", Value::from(line).brief(); hint: "a comment starts with `#`")
            }
        }
    }
    Ok(terms.into())
}
