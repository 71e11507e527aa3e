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
    // What is replaced here can only stand inside a string, where an escape means the same.
    let mut text = serde_json::to_string_pretty(value)?;
    if text.contains("##[") {
        text = text.replace("##[", r"##\u005b");
    }
    let mut written = 0;
    for (at, found) in text.char_indices() {
        if found > '~' && is_obeyed(found) {
            write!(out, "{}\\u{:04x}", &text[written..at], u32::from(found))?;
            written = at + found.len_utf8();
        }
    }
    writeln!(out, "{}", &text[written..])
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
