//! `slotwise lint`: the quiet gate for a build.

mod output;

use std::path::{Path, PathBuf};

use clap::builder::{OsStringValueParser, TypedValueParser};

use super::options::{Analysis, Reporting};
use super::{Console, Outcome, Status};
use crate::baseline::{Baseline, Coverage};
use crate::config::{Config, FailOn};
use crate::intake::{Intake, Problem};
use crate::lint::{Lint, Linter, TREATMENT_OF_NEWER_CLASSES, lint};
use crate::memory::Sensitivity;
use crate::replace::place_of;
use crate::report;
use crate::text::count;
use output::{Format, Output, ReportFile};

#[derive(clap::Args)]
pub(super) struct Args {
    #[command(flatten)]
    job: Job,

    #[command(flatten)]
    analysis: Analysis,

    #[command(flatten)]
    reporting: Reporting,
}

/// The arguments that only `lint` has.
#[derive(clap::Args)]
struct Job {
    /// Class files, archives, or folders of either
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,

    /// The form of the report on standard output
    #[arg(long, default_value = "human")]
    format: Format,

    /// Also write a report to a file, such as sarif=build/slotwise.sarif
    #[arg(long = "report", value_name = "FORMAT=FILE")]
    #[arg(value_parser = OsStringValueParser::new().try_map(ReportFile::parse))]
    reports: Vec<ReportFile>,

    /// Do not report the findings listed in this file
    #[arg(long, value_name = "FILE")]
    baseline: Option<PathBuf>,

    /// Accept all current findings, and list them in this file; entries for other classes stay
    #[arg(long, value_name = "FILE")]
    write_baseline: Option<PathBuf>,

    /// With --write-baseline, drop every entry that this run did not find
    #[arg(long, requires = "write_baseline")]
    prune_baseline: bool,

    /// Show the notes too, which are otherwise only counted
    #[arg(long)]
    show_notes: bool,

    /// Warn of suppressions that hide nothing
    #[arg(long)]
    report_unused_suppressions: bool,
}

pub(super) fn run(args: Args, console: &Console) -> Outcome {
    let Args {
        job,
        analysis,
        reporting,
    } = args;
    let loaded = analysis.load(console);
    job.check_report_paths(loaded.as_ref().ok())?;
    let linted = loaded.and_then(|mut config| {
        reporting.apply(&mut config, console);
        job.apply(&mut config);
        let lint = match &job.write_baseline {
            Some(path) => job.accept_findings(path, &config, console)?,
            None => lint(&job.paths, &config)?,
        };
        Ok((lint, config))
    });
    match linted {
        Ok((lint, config)) => job.show(&lint, &config, console),
        Err(problem) => {
            // The reports of an earlier run must not pass for this one's.
            let mut failed = Lint::default();
            failed.problems.push(problem.clone());
            job.save_reports(
                &mut Output::new(&failed, &Config::default(), false),
                console,
            );
            Err(problem.into())
        }
    }
}

impl Job {
    /// A report replaces what is there, which must be nothing else that the run reads or writes.
    fn check_report_paths(&self, config: Option<&Config>) -> Result<(), Problem> {
        if self.reports.is_empty() {
            return Ok(());
        }
        let place = |path: &Path| place_of(path).ok();
        let configured = config.and_then(|config| config.baseline.as_ref());
        let baselines = self
            .baseline
            .iter()
            .chain(&self.write_baseline)
            .chain(configured);
        let mut taken = Vec::from_iter(self.paths.iter().chain(baselines).map(|it| place(it)));
        for ReportFile { path, .. } in &self.reports {
            if taken.contains(&place(path)) {
                let cause = "it is also an input, the baseline or another report; give --report a file of its own";
                return Err(Problem::new(path.display(), cause));
            }
            taken.push(place(path));
        }
        Ok(())
    }

    fn apply(&self, config: &mut Config) {
        config.report_unused_suppressions |= self.report_unused_suppressions;
        config.baseline = self.baseline.clone().or(config.baseline.take());
        let mut formats = self.reports.iter().map(|it| it.format).chain([self.format]);
        config.only_counts_notes = !self.shows_notes(config) && formats.all(Format::is_for_people);
    }

    fn shows_notes(&self, config: &Config) -> bool {
        self.show_notes || config.fail_on == FailOn::Note
    }

    /// Lints, and moves the findings into the baseline at `path`.
    fn accept_findings(
        &self,
        path: &Path,
        config: &Config,
        console: &Console,
    ) -> Result<Lint, Problem> {
        let intake = Intake::read(&self.paths, config, TREATMENT_OF_NEWER_CLASSES);
        let mut lint = Linter::new(&intake, config).run(Sensitivity::default());
        // What could not be linted would lose its entries.
        if lint.problems.is_empty() {
            let found = lint.to_baseline();
            // Without classes, the project is more likely unbuilt than clean.
            let prunes = self.prune_baseline && lint.summary.classes > 0;
            let written = Baseline::update(path, |old| match prunes {
                true => found.clone(),
                false => old.renewed(&found, &Coverage::new(&intake, config)),
            })?;
            let kept = match written.total() - found.total() {
                0 => String::new(),
                kept => format!(", and kept {kept} that this run did not look for"),
            };
            let accepted = count(found.total(), "finding");
            console.summary(&format!("Wrote {accepted} to {}{kept}.", path.display()));
            lint.subtract(&found);
        }
        intake.discard();
        Ok(lint)
    }

    fn show(&self, lint: &Lint, config: &Config, console: &Console) -> Outcome {
        let output = &mut Output::new(lint, config, self.shows_notes(config));
        let saving = self.save_reports(output, console);
        console.print(|out| output.write(out, self.format, console.color))?;
        for unused in &lint.unused_suppressions {
            console.warning(&report::unused(unused));
        }
        console.tell(&lint.notices, &lint.problems);
        if self.write_baseline.is_some() && !lint.problems.is_empty() {
            console.error(&"the baseline was not written, since not all of the input was linted");
        }
        if lint.summary.classes > 0 || lint.problems.is_empty() {
            console.summary(&output.summary(self.format));
        }
        Ok(Status::of(&lint.problems, lint.fails(config.fail_on)).max(saving))
    }

    /// One report that cannot be written does not stop the others.
    fn save_reports(&self, output: &mut Output, console: &Console) -> Status {
        let failures = Vec::from_iter(self.reports.iter().filter_map(|it| output.save(it).err()));
        console.tell(&[], &failures);
        Status::of(&failures, false)
    }
}
