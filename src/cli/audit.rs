//! `slotwise audit`: the full inventory, for someone who is hunting memory.

use std::path::PathBuf;

use super::options::{Analysis, Reporting};
use super::{Console, Outcome, Status};
use crate::audit::{Options, audit};
use crate::config::parse_size;
use crate::report;
use crate::sources::Sources;

#[derive(clap::Args)]
pub(super) struct Args {
    /// Class files, archives, or folders of either
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,

    /// The form of the report
    #[arg(long, default_value = "human")]
    format: Format,

    /// An HPROF dump of these classes at work, plain or gzipped, to measure dead variables in
    #[arg(long, value_name = "FILE")]
    heap_dump: Option<PathBuf>,

    /// The heap of which to give sizes as a share, spelled as for -Xmx
    #[arg(long, value_name = "SIZE", value_parser = parse_heap_size)]
    xmx: Option<u64>,

    /// Take a slot that holds a reference on any path for a root, as Android is reported to
    #[arg(long)]
    any_path: bool,

    /// List only this many findings and recursive methods
    #[arg(long, value_name = "N")]
    top: Option<usize>,

    #[command(flatten)]
    analysis: Analysis,

    #[command(flatten)]
    reporting: Reporting,
}

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
enum Format {
    /// Tables and source excerpts, for people
    Human,
    /// An object with a `findings` array
    Json,
    /// One page that needs no other file
    Html,
}

fn parse_heap_size(text: &str) -> Result<u64, String> {
    match parse_size(text) {
        Ok(0) => Err("a heap cannot be empty".into()),
        size => size.map_err(|error| error.to_string()),
    }
}

pub(super) fn run(args: Args, console: &Console) -> Outcome {
    let mut config = args.analysis.load(console)?;
    args.reporting.apply(&mut config)?;
    let options = Options {
        heap_dump: args.heap_dump,
        xmx: args.xmx,
        any_path: args.any_path,
        timelines: args.format == Format::Html,
    };
    let mut audit = audit(&args.paths, &config, &options)?;
    let status = Status::of(&audit.problems, audit.fails(config.fail_on));
    let summary = report::summary(
        audit.findings.iter().map(|entry| &entry.located),
        audit.summary,
        &audit.problems,
    );
    audit.findings.truncate(args.top.unwrap_or(usize::MAX));
    audit.recursion.truncate(args.top.unwrap_or(usize::MAX));

    let has_result = audit.frames.methods > 0 || audit.problems.is_empty();
    let sources = &mut Sources::new(&config);
    console.print(|out| match args.format {
        Format::Human if !has_result => Ok(()),
        Format::Human => report::audit::human::write(out, &audit, sources, console.color),
        Format::Json => report::audit::json::write(out, &audit, sources),
        Format::Html => report::audit::html::write(out, &audit, &summary, sources),
    })?;
    console.tell(&audit.notices, &audit.problems);
    if has_result {
        console.summary(&summary);
    }
    Ok(status)
}
