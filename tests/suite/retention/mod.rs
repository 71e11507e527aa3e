//! The rules, and what they mean to a real JVM.

mod advice;
mod corpus;
mod demand;
mod everyday;
mod knowledge;
mod own_keys;
mod rules;
mod tables;

use std::path::Path;
use std::process::Command;

use serde_json::Value;

use crate::support::*;

/// The findings of a lint that ran in full.
#[track_caller]
fn findings(command: &mut Command, path: impl AsRef<Path>) -> Vec<Value> {
    let outcome = command.args(["lint", "--format", "json", "--fail-on", "never"]);
    let report = outcome.arg(path.as_ref()).succeed().json();
    report["findings"].as_array().unwrap().clone()
}

/// Lints one class `T` with this body, under this configuration.
#[track_caller]
fn lint(body: &str, config: &str) -> Vec<Value> {
    let scratch = Scratch::new();
    let source = format!("import java.util.*;\nclass T {{\n{body}\n}}");
    let classes = scratch.compile(&[("T.java", &source)]);
    scratch.write("slotwise.toml", config);
    findings(&mut scratch.slotwise(), classes)
}

/// `method rule severity variable`, sorted.
fn outline(findings: &[Value]) -> Vec<String> {
    let words = |finding: &Value| {
        ["method", "rule", "severity", "variable"]
            .map(|key| finding[key].as_str().unwrap_or("-"))
            .join(" ")
    };
    let mut lines: Vec<_> = findings.iter().map(words).collect();
    lines.sort();
    lines
}
