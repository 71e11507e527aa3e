//! JSON: the report of `lint`, and the writer that every JSON-based format goes through.

use std::io::{self, Write};

use serde::Serialize;

use crate::intake::Problem;
use crate::lint::{Lint, Located, Summary};
use crate::sources::Sources;
use crate::suppress::Suppressor;
use crate::text::is_obeyed;

/// Writes a value for machines, in a form that is also safe to show in a terminal or a CI log.
pub fn write_value(out: &mut dyn Write, value: &impl Serialize) -> io::Result<()> {
    serde_json::to_writer_pretty(Escaping(out), value)?;
    writeln!(out)
}

/// Escapes what JSON allows raw but [`printable`](crate::text::printable) would not. All of that
/// can only stand inside a string, and serde writes the plain runs of a string whole.
struct Escaping<'a>(&'a mut dyn Write);

impl Write for Escaping<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let mut written = 0;
        if bytes.iter().any(|&byte| byte == b'#' || byte > b'~') {
            let text = str::from_utf8(bytes).map_err(io::Error::other)?;
            for (at, found) in text.char_indices() {
                if is_obeyed(found) || found == '[' && text[..at].ends_with("##") {
                    write!(self.0, "{}\\u{:04x}", &text[written..at], u32::from(found))?;
                    written = at + found.len_utf8();
                }
            }
        }
        self.0.write_all(&bytes[written..])?;
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        self.0.flush()
    }
}

#[derive(Serialize)]
struct Report<'a> {
    findings: Vec<Entry<'a>>,
    unused_suppressions: &'a [Suppressor],
    problems: &'a [Problem],
    notices: &'a [String],
    summary: &'a Summary,
}

#[derive(Serialize)]
struct Entry<'a> {
    #[serde(flatten)]
    located: &'a Located,
    source: String,
}

pub fn write(out: &mut dyn Write, lint: &Lint, sources: &mut Sources) -> io::Result<()> {
    let entry = |located| Entry {
        located,
        source: super::source_path(located, sources),
    };
    let report = Report {
        findings: lint.findings.iter().map(entry).collect(),
        unused_suppressions: &lint.unused_suppressions,
        problems: &lint.problems,
        notices: &lint.notices,
        summary: &lint.summary,
    };
    write_value(out, &report)
}
