//! Turns measured dead roots into findings.

use rayon::prelude::*;

use super::matching::Suspect;
use crate::archive::Buffers;
use crate::audit::{Entry, Measure};
use crate::classfile::ClassFile;
use crate::config::Config;
use crate::finding::Finding;
use crate::flow::Flow;
use crate::heapdump::Retained;
use crate::intake::Intake;
use crate::lint::Linter;
use crate::retention::Scope;
use crate::rules::Checker;
use crate::text::{count, size};

/// Leaves out those that the configuration suppresses.
pub fn entries(
    dead: Vec<(&Suspect, Vec<String>, Retained)>,
    intake: &Intake,
    config: &Config,
) -> Vec<Entry> {
    let entry = |buffers: &mut Buffers,
                 (suspect, threads, retained): (&Suspect, Vec<String>, Retained)| {
        let &Suspect {
            class: id,
            method,
            ref candidates,
        } = suspect;
        let class = ClassFile::parse(intake.inputs.read(id, buffers).ok()?).ok()?;
        let flow = Flow::new(&class, &class.methods[method]).ok()??;
        let mut checker = Checker::new(&intake.program, config, Scope::default(), id, &class);
        let findings = (candidates.iter()).map(|&(variable, at, _)| {
            checker.dead_root(method, &flow, (variable, at), retained.bytes)
        });
        let mut finding = findings.reduce(either)?;

        let mut names = Vec::new();
        if candidates.len() > 1 {
            names.extend(candidates.iter().map(|(.., name)| name.clone()));
            finding.message = format!(
                "{} holds {}: it is ambiguous which, but none of them is read again",
                names.join(" or "),
                size(retained.bytes)
            );
        }
        finding.evidence = Some(evidence(&threads, retained));
        let located = Linter::new(intake, config).locate(id, &class, method, finding)?;
        let candidates = names
            .iter()
            .map(|name| name.trim_matches('`').to_owned())
            .collect();
        let measure = Some(Measure {
            threads,
            shared_bytes: retained.shared,
            candidates,
        });
        Some(Entry {
            measure,
            ..Entry::new(located)
        })
    };
    dead.into_par_iter()
        .map_init(Buffers::default, entry)
        .flatten_iter()
        .collect()
}

/// One finding for a root that is in one of two variables.
fn either(mut first: Finding, second: Finding) -> Finding {
    first.variable = None;
    first.slot = first.slot.filter(|_| first.slot == second.slot);
    first.fix.advice = format!("{} {}", first.fix.advice, second.fix.advice);
    first.fix.by_rewrite &= second.fix.by_rewrite;
    for mark in second.marks {
        if !first.marks.contains(&mark) {
            first.marks.push(mark);
        }
    }
    first
}

fn evidence(threads: &[String], retained: Retained) -> String {
    let mut evidence = format!("measured in the heap dump, in thread \"{}\"", threads[0]);
    if threads.len() > 1 {
        evidence += &format!(" and {}", count(threads.len() - 1, "other"));
    }
    if retained.bytes == 0 {
        evidence += "; something else holds its value too, so clearing it would free nothing";
    }
    // The same object in an alias or a callee's parameter, most often.
    if retained.shared * 100 > retained.bytes {
        let shared = size(retained.shared);
        evidence +=
            &format!("; other dead variables hold {shared} of it too, and must also be cleared");
    }
    evidence
}
