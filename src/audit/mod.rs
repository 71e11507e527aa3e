//! `audit`: what holds the memory of a heap dump, or else the inventory of what may: lint's findings
//! and the dead roots of unknown size, the frames' totals, and the depth of each recursion.

mod heap;
mod heap_report;
mod options;
mod results;
mod survey;
mod timeline;

pub use heap_report::{
    Cause, ClassTotal, Growth, Heap, HeapPart, Holder, HolderKind, Site, SiteRole, Suspect, Waste,
};
pub use options::Options;
pub use results::{Audit, Entry, Measure, RecursiveMethod};
pub use timeline::{Row, Timeline};

use std::cmp::Reverse;
use std::path::Path;

use rayon::prelude::*;

use crate::archive::Inputs;
use crate::config::Config;
use crate::heap::DumpError;
use crate::intake::{Intake, Problem, Remarks};
use crate::lint::{Linter, TREATMENT_OF_NEWER_CLASSES, number_fingerprints};
use crate::memory::{Demand, Sensitivity};
use crate::program::Fault;
use heap::Reading;

/// Audits class files, archives, and folders of either. With a heap dump there need be none.
///
/// # Errors
///
/// Only if the heap dump cannot be read. Other input that cannot is listed in [`Audit::problems`].
pub fn audit(
    paths: &[impl AsRef<Path>],
    config: &Config,
    options: &Options,
) -> Result<Audit, DumpError> {
    let inputs = Inputs::open(paths);
    let mut audit = Audit::new(config, options);
    let mut dead = Vec::new();
    if let Some(path) = &options.heap_dump {
        let classpath = Inputs::open(&config.classpath);
        // From outside the pool, each of the many short parallel steps would wait for a wake-up.
        let reading = rayon::scope(|_| Reading::new(path, [&inputs, &classpath], config, options))?;
        let mut remarks = Remarks::on_settings(&inputs, config);
        let unopened = Vec::from_iter(classpath.problems().iter().cloned().map(Fault::unreadable));
        remarks.add_reading(&inputs, config, &unopened, &[], "");
        audit.problems = [remarks.problems, reading.problems].concat();
        (audit.notices, audit.summary.classes) = (remarks.notices, inputs.class_count());
        (audit.heap, dead) = (Some(reading.heap), reading.dead);
    }
    // What a finding says of a rewrite takes the whole program.
    if audit.has_inventory || dead.iter().any(|it| it.retained.bytes >= config.threshold) {
        let intake = Intake::of(
            inputs,
            config,
            Demand::Everything,
            TREATMENT_OF_NEWER_CLASSES,
        );
        if audit.has_inventory {
            take_inventory(&mut audit, &intake, config, options);
        }
        heap::blame(dead, &intake, config, &mut audit.findings);
        number_fingerprints(audit.findings.iter_mut().map(|entry| &mut entry.located));
        rank(&mut audit.findings, config.threshold);
        if options.timelines {
            let add = |entry: &mut Entry| {
                entry.timeline = Timeline::of(&intake.inputs, &entry.located, options.any_path)
            };
            audit.findings.par_iter_mut().for_each(add);
        }
        intake.discard();
    }
    Problem::drop_repeats(&mut audit.problems);
    Ok(audit)
}

fn take_inventory(audit: &mut Audit, intake: &Intake, config: &Config, options: &Options) {
    let sensitivity = Sensitivity {
        unknown_sizes: true,
        any_path: options.any_path,
    };
    let lint = Linter::new(intake, config).run(sensitivity);
    audit.findings = lint.findings.into_iter().map(Entry::new).collect();
    audit.problems.splice(..0, lint.problems);
    (audit.notices, audit.summary) = (lint.notices, lint.summary);
    (audit.frames, audit.recursion) =
        survey::survey(intake, config, &mut audit.problems, &mut audit.notices);
}

fn rank(findings: &mut [Entry], threshold: u64) {
    findings.sort_by_key(|entry| {
        let finding = &entry.located.finding;
        let is_culprit = entry.measure.is_some() && finding.bytes >= Some(threshold);
        Reverse((
            is_culprit,
            finding.severity,
            finding.bytes,
            finding.rule.is_retention(),
        ))
    });
}
