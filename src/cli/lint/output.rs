//! Shows the result of one lint in any format, on the console and in report files.

use std::cmp::Reverse;
use std::ffi::OsString;
use std::io::{self, Write};
use std::path::PathBuf;

use clap::ValueEnum;
use clap_lex::OsStrExt;

use crate::config::Config;
use crate::finding::Severity;
use crate::intake::Problem;
use crate::lint::Lint;
use crate::replace::replace_file;
use crate::report;
use crate::sources::Sources;
use crate::text::printable;

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum Format {
    /// Source excerpts, for people
    Human,
    /// An object with a `findings` array
    Json,
    /// SARIF 2.1.0, for code scanning
    Sarif,
    /// Annotations for GitHub Actions
    Github,
    /// A GitLab Code Quality report
    Gitlab,
}

impl Format {
    /// Such a format has the worst findings first, and the notes only on request.
    pub fn is_for_people(self) -> bool {
        matches!(self, Self::Human | Self::Github | Self::Gitlab)
    }
}

/// The value of `--report`.
#[derive(Clone)]
pub struct ReportFile {
    pub format: Format,
    pub path: PathBuf,
}

impl ReportFile {
    pub fn parse(value: OsString) -> Result<Self, &'static str> {
        let usage = "write FORMAT=FILE, where FORMAT is human, json, sarif, github or gitlab";
        let parts = value.split_once("=").filter(|(_, path)| !path.is_empty());
        let (format, path) = parts.ok_or(usage)?;
        Ok(Self {
            format: Format::from_str(&format.to_string_lossy(), true).map_err(|_| usage)?,
            path: path.into(),
        })
    }
}

pub struct Output<'a> {
    lint: &'a Lint,
    /// Only the findings that the formats for people show, in their order.
    shown: Lint,
    sources: Sources,
}

impl<'a> Output<'a> {
    pub fn new(lint: &'a Lint, config: &Config, shows_notes: bool) -> Self {
        let mut shown = Lint::default();
        let findings = lint.findings.iter();
        let findings = findings.filter(|it| shows_notes || it.finding.severity > Severity::Note);
        shown.findings.extend(findings.cloned());
        (shown.findings).sort_by_key(|it| Reverse((it.finding.severity, it.finding.bytes)));
        let sources = Sources::new(config);
        Self {
            lint,
            shown,
            sources,
        }
    }

    pub fn write(&mut self, out: &mut dyn Write, format: Format, color: bool) -> io::Result<()> {
        let Self {
            lint,
            shown,
            sources,
        } = self;
        match format {
            Format::Human => report::human::write(out, &shown.findings, sources, color),
            Format::Json => report::json::write(out, lint, sources),
            Format::Sarif => report::sarif::write(out, lint, sources),
            Format::Github => report::github::write(out, shown, sources),
            Format::Gitlab => report::gitlab::write(out, shown, sources),
        }
    }

    /// The last line under a report in this format.
    pub fn summary(&self, format: Format) -> String {
        let Self { lint, shown, .. } = self;
        let mut summary = report::summary(lint.findings.iter(), lint.summary, &lint.problems);
        if format.is_for_people() && shown.findings.len() < lint.findings.len() {
            summary += " Add --show-notes to see the notes.";
        }
        summary
    }

    pub fn save(&mut self, ReportFile { format, path }: &ReportFile) -> Result<(), Problem> {
        let mut save = || {
            let mut content = Vec::new();
            self.write(&mut content, *format, false)?;
            if *format == Format::Human {
                self.write_remarks(&mut content)?;
            }
            replace_file(path, &content)
        };
        save().map_err(|error| {
            Problem::new(path.display(), format!("cannot write the report: {error}"))
        })
    }

    /// What the console gets on standard error. Without it, a failed run's file would look clean.
    fn write_remarks(&self, out: &mut dyn Write) -> io::Result<()> {
        let unused = self.lint.unused_suppressions.iter();
        let remarks = (unused.map(|it| format!("warning: {}", report::unused(it))))
            .chain(self.lint.notices.iter().map(|it| format!("note: {it}")))
            .chain(self.lint.problems.iter().map(|it| format!("error: {it}")));
        for line in remarks.chain([self.summary(Format::Human)]) {
            writeln!(out, "{}", printable(&line))?;
        }
        Ok(())
    }
}
