//! CSV as spreadsheets save and open it. Where a file leaves a number open, it is refused and never guessed.

mod cell;
mod numbers;

use hissho_base::{Diagnostic, Result, bail, memory, mistake, watch};
use hissho_language::value::Value;

use super::reading::text_of;
use super::sheet::Rows;
use numbers::DecimalMark;

/// What the caller of `load` has settled.
#[derive(Clone, Copy, Default)]
pub struct Dialect {
    decimal: Option<DecimalMark>,
    separator: Option<u8>,
}

impl Dialect {
    pub fn new(decimal: Option<&Value>, separator: Option<&Value>) -> Result<Dialect> {
        let decimal = decimal.map(|given| match given.as_str()? {
            "." => Ok(DecimalMark::Point),
            "," => Ok(DecimalMark::Comma),
            _ => Err(given.mismatch("\".\" or \",\" for `decimal`")),
        });
        let separator = separator.map(|given| match given.as_str()?.as_bytes() {
            &[byte] if !b"\"\n".contains(&byte) => Ok(byte),
            _ => Err(given.mismatch("one character, such as \";\", for `separator`")),
        });
        Ok(Dialect { decimal: decimal.transpose()?, separator: separator.transpose()? })
    }

    pub fn is_given(self) -> bool {
        self.decimal.is_some() || self.separator.is_some()
    }
}

pub fn write(rows: &Rows) -> String {
    let mut text = String::new();
    for row in rows.all() {
        let mut cells = cell::texts_of(row);
        // A lone heading over pairs of digits would look like one column with decimal commas.
        let is_title = text.is_empty() && row.len() == 1 && rows.all().any(|row| row.len() > 1);
        // A reader may take any of these for the separator.
        for cell in cells.iter_mut().filter(|cell| is_title || cell.contains([',', ';', '\t', '"', '\n', '\r'])) {
            *cell = format!("\"{}\"", cell.replace('"', "\"\""));
        }
        text += &cells.join(",");
        text.push('\n');
    }
    // Without the byte-order mark, a spreadsheet takes the file to be in the machine's old encoding.
    if text.is_ascii() { text } else { format!("\u{feff}{text}") }
}

pub fn read(bytes: &[u8], given: Dialect) -> Result<Value> {
    let whole = text_of(bytes)?;
    let (declared, text) = declared_separator(&whole);
    let separator = match given.separator.or(declared) {
        Some(separator) => separator,
        None => separator_of(text, given.decimal)?,
    };
    let records = records(text, separator)?;
    let has_commas_between = separator == b',' && records.iter().any(|record| record.len() > 1);
    let mark = match given.decimal {
        Some(mark) => Some(mark),
        None => numbers::decimal_mark(&records, has_commas_between)?,
    };

    let mut rows = Vec::new();
    for record in &records {
        watch::check()?;
        memory::push(&mut rows, cell::values_of(record, mark))?;
    }
    Ok(rows.into())
}

/// From a first line such as `sep=;`, and the rest of the text.
fn declared_separator(text: &str) -> (Option<u8>, &str) {
    let (first, rest) = text.split_once('\n').unwrap_or((text, ""));
    match first.trim_matches('"').strip_prefix("sep=").map(str::as_bytes) {
        Some(&[separator]) => (Some(separator), rest),
        _ => (None, text),
    }
}

/// A comma, a semicolon or a tab.
fn separator_of(text: &str, decimal: Option<DecimalMark>) -> Result<u8> {
    let sample = &text[..text.floor_char_boundary(1 << 16)];
    let sniffed = |sample: &str| {
        let dialect =
            csv_nose::Sniffer::new().quote(csv_nose::Quote::Some(b'"')).sniff_bytes(sample.as_bytes()).ok()?.dialect;
        b";\t".contains(&dialect.delimiter).then_some(dialect)
    };
    // The sniffer knows no decimal commas, and would split `1,5;2,5` at them.
    let despite_commas = || sniffed(&sample.replace(',', ".")).filter(|dialect| !dialect.flexible);
    let mut outside_quotes = sample.split('"').step_by(2);
    if outside_quotes.any(|text| text.contains([';', '\t']))
        && let Some(dialect) = sniffed(sample).or_else(despite_commas)
        && records(text, dialect.delimiter).is_ok_and(|records| records.iter().any(|record| record.len() > 1))
    {
        return Ok(dialect.delimiter);
    }

    if let Some(cell) = records(text, b',')?.iter().flatten().find(|cell| numbers::are_run_together(cell)) {
        return Err(unclear_separator(cell));
    }
    let is_number = |line: &str| numbers::read(line, DecimalMark::Comma).is_some();
    let may_be_one_column = !text.contains('"') && text.lines().filter(|line| line.contains(',')).all(is_number);
    let has_lone_heading = text.lines().next().is_some_and(|line| !line.contains(',') && !is_number(line));
    match (decimal, text.lines().find(|line| line.contains(','))) {
        (Some(DecimalMark::Comma), _) if may_be_one_column => Ok(b';'),
        (None, Some(line)) if may_be_one_column && has_lone_heading => {
            Err(numbers::ambiguous(line, "one number or two"))
        }
        _ => Ok(b','),
    }
}

fn unclear_separator(cell: &str) -> Diagnostic {
    mistake!("it is not clear what separates the cells at {}", Value::from(cell).brief())
        .hint("say which, as in `load(path, separator = \";\")`")
}

/// Without the blank ones.
fn records(text: &str, separator: u8) -> Result<Vec<csv::StringRecord>> {
    // The reader takes all that follows an open quote for one cell, and so would take this row too.
    const LAST_ROW: &str = "\0";
    let text = format!("{text}\n{LAST_ROW}");
    let reader =
        csv::ReaderBuilder::new().has_headers(false).flexible(true).delimiter(separator).from_reader(text.as_bytes());

    let mut records = Vec::new();
    for record in reader.into_records().map_while(Result::ok) {
        watch::check()?;
        if record.iter().eq([LAST_ROW]) {
            return Ok(records);
        } else if record.iter().any(|cell| !cell.trim().is_empty()) {
            memory::push(&mut records, record)?;
        }
    }
    bail!("a quote in row {} is never closed", records.len())
}
