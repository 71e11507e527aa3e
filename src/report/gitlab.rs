//! GitLab's Code Quality report, a subset of the Code Climate format.

use std::io::{self, Write};

use serde_json::json;

use super::json::write_value;
use super::{advice, details, headline, source_path};
use crate::finding::Severity;
use crate::lint::{Lint, Located};
use crate::sources::Sources;

pub fn write(out: &mut dyn Write, lint: &Lint, sources: &mut Sources) -> io::Result<()> {
    let issue = |located: &Located| {
        let finding = &located.finding;
        json!({
            "type": "issue",
            "check_name": finding.rule,
            // Most of GitLab's views show the description alone.
            "description": format!("{}. {}", headline(finding), advice(finding)),
            "content": { "body": details(finding).join("\n\n") },
            "categories": ["Performance"],
            "severity": match finding.severity {
                Severity::Error => "critical",
                Severity::Warning => "major",
                Severity::Note => "info",
            },
            "fingerprint": located.fingerprint,
            "location": {
                "path": source_path(located, sources),
                // GitLab drops an issue that has no line.
                "lines": { "begin": finding.line.unwrap_or(1).max(1) },
            },
        })
    };
    write_value(out, &lint.findings.iter().map(issue).collect::<Vec<_>>())
}
