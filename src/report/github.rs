//! GitHub Actions' workflow commands, which the runner turns into annotations on a diff.
//!
//! Each finding is exactly one line, whatever its names hold.

use std::io::{self, Write};

use super::{details, headline, source_path};
use crate::finding::Severity;
use crate::lint::Lint;
use crate::sources::Sources;
use crate::text::printable;

pub fn write(out: &mut dyn Write, lint: &Lint, sources: &mut Sources) -> io::Result<()> {
    for located in &lint.findings {
        let finding = &located.finding;
        let command = match finding.severity {
            Severity::Error => "error",
            Severity::Warning => "warning",
            Severity::Note => "notice",
        };
        let file = property(&source_path(located, sources));
        write!(out, "::{command} file={file}")?;
        if let Some(line) = finding.line {
            write!(out, ",line={line}")?;
        }
        let title = format!("slotwise {}", finding.rule);
        write!(out, ",title={title}::{}", data(&headline(finding)))?;
        for detail in details(finding) {
            write!(out, "%0A{}", data(&detail))?;
        }
        writeln!(out)?;
    }
    Ok(())
}

fn data(text: &str) -> String {
    printable(text).replace('%', "%25")
}

fn property(text: &str) -> String {
    data(text).replace(':', "%3A").replace(',', "%2C")
}
