//! SARIF 2.1.0, with what GitHub's code scanning wants: relative paths, fingerprints, rule help.

mod line_hash;

use std::io::{self, Write};

use rustc_hash::{FxHashMap, FxHashSet};
use serde_json::{Value, json};

use super::json::write_value;
use super::{details, headline, source_path};
use crate::finding::{Mark, Rule};
use crate::lint::{Lint, Located};
use crate::rules;
use crate::sources::Sources;
use line_hash::LineHashes;

const SCHEMA: &str =
    "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json";

pub fn write(out: &mut dyn Write, lint: &Lint, sources: &mut Sources) -> io::Result<()> {
    let mut alerts = Alerts::default();
    let results = lint.findings.iter().map(|located| {
        let uri = uri(&source_path(located, sources));
        let line_hash = alerts.line_hash(located, sources);
        result(
            located,
            &uri,
            line_hash.as_ref().unwrap_or(&located.fingerprint),
        )
    });
    let problems = lint.problems.iter().map(|it| notification("error", it));
    let unused =
        (lint.unused_suppressions.iter()).map(|it| notification("warning", &super::unused(it)));
    let notices = lint.notices.iter().map(|it| notification("note", it));
    let log = json!({
        "$schema": SCHEMA,
        "version": "2.1.0",
        "runs": [{
            "tool": { "driver": {
                "name": "slotwise",
                "version": env!("CARGO_PKG_VERSION"),
                "rules": Rule::ALL.map(descriptor),
            }},
            "invocations": [{
                "executionSuccessful": lint.problems.is_empty(),
                "toolExecutionNotifications": Value::from_iter(problems.chain(unused).chain(notices)),
            }],
            "results": Value::from_iter(results),
        }],
    });
    write_value(out, &log)
}

/// GitHub makes one alert of the results that have the same rule, file and line hash.
#[derive(Default)]
struct Alerts {
    /// By the path in the repository.
    files: FxHashMap<String, LineHashes>,
    taken: FxHashSet<(Rule, String, String)>,
}

impl Alerts {
    /// None if the finding has no line in the repository, or would vanish in an earlier one's alert.
    fn line_hash(&mut self, located: &Located, sources: &mut Sources) -> Option<String> {
        let line = located.finding.line?;
        let source = sources.find(&located.file, &located.source_name)?;
        let path = source.repository_path.clone()?;
        let file = self.files.entry(path.clone());
        let hash = file
            .or_insert_with(|| LineHashes::of(&source.text))
            .line(line)?;
        let is_new = self
            .taken
            .insert((located.finding.rule, path, hash.clone()));
        is_new.then_some(hash)
    }
}

fn descriptor(rule: Rule) -> Value {
    let (summary, page) = (super::rule_summary(rule), rules::page(rule));
    json!({
        "id": rule,
        "shortDescription": { "text": summary },
        "fullDescription": { "text": summary },
        "help": { "text": page, "markdown": page },
        "defaultConfiguration": {
            "enabled": rule.is_on_by_default(),
            "level": if rule.is_retention() { "warning" } else { "note" },
        },
        "properties": { "tags": ["performance"] },
    })
}

fn result(located: &Located, uri: &str, line_hash: &str) -> Value {
    let finding = &located.finding;
    let related = |(id, mark): (usize, &Mark)| {
        json!({
            "id": id,
            "physicalLocation": physical_location(uri, mark.line),
            "message": message(&mark.label),
        })
    };
    let method = format!("{}.{}", finding.class, finding.method);
    json!({
        "ruleId": finding.rule,
        "ruleIndex": Rule::ALL.iter().position(|&rule| rule == finding.rule),
        "level": finding.severity,
        "message": message(&format!("{}.\n{}", headline(finding), details(finding).join("\n"))),
        "locations": [{
            "physicalLocation": physical_location(uri, finding.line),
            "logicalLocations": [{
                "kind": "function",
                "name": finding.method,
                "fullyQualifiedName": method,
                "decoratedName": format!("{method}{}", finding.descriptor),
            }],
        }],
        "relatedLocations": Value::from_iter(finding.marks.iter().enumerate().map(related)),
        "partialFingerprints": {
            "primaryLocationLineHash": line_hash,
            "slotwise/v1": located.fingerprint,
        },
        "properties": {
            "slot": finding.slot,
            "variable": finding.variable,
            "bytes": finding.bytes,
            "fixedByRewrite": finding.fix.by_rewrite,
            "rewriteFlags": finding.fix.flags,
        },
    })
}

/// GitHub requires a line, which a class without debug information does not have.
fn physical_location(uri: &str, line: Option<u32>) -> Value {
    json!({
        "artifactLocation": { "uri": uri, "uriBaseId": "%SRCROOT%" },
        "region": { "startLine": line.unwrap_or(1).max(1) },
    })
}

fn notification(level: &str, text: &dyn ToString) -> Value {
    json!({ "level": level, "message": message(&text.to_string()) })
}

/// In a message, braces mark a placeholder and `[text](target)` is a link.
fn message(text: &str) -> Value {
    let literal = text.replace('{', "{{").replace('}', "}}");
    json!({ "text": literal.replace("](", "] (") })
}

fn uri(path: &str) -> String {
    let encode = |byte: u8| {
        if byte.is_ascii_alphanumeric() || b"/-._~$".contains(&byte) {
            char::from(byte).to_string()
        } else {
            format!("%{byte:02X}")
        }
    };
    path.bytes().map(encode).collect()
}
