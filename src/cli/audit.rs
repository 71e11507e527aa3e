//! `slotwise audit`: what holds the memory of a heap dump, or the inventory of what may.

use std::path::PathBuf;

use super::options::{Analysis, Reporting};
use super::{Console, Outcome, Status};
use crate::audit::{Options, audit};
use crate::config::parse_size;
use crate::report::{self, audit::Top};
use crate::sources::Sources;

#[derive(clap::Args)]
pub(super) struct Args {
    /// Class files, archives, folders of either, or a JDK's home
    #[arg(required_unless_present = "heap_dump", value_name = "PATH")]
    paths: Vec<PathBuf>,

    /// The form of the report
    #[arg(long, default_value = "human")]
    format: Format,

    /// An HPROF dump to explain, plain or gzipped; give two to see what grew between them
    #[arg(long, value_name = "FILE")]
    heap_dump: Vec<PathBuf>,

    /// Beside the dump's report, list all that the code alone shows
    #[arg(long, requires = "paths")]
    inventory: bool,

    /// Quote some of the duplicate strings, although a heap can hold secrets
    #[arg(long, requires = "heap_dump")]
    show_strings: bool,

    /// The heap of which to give sizes as a share, spelled as for -Xmx
    #[arg(long, value_name = "SIZE", value_parser = parse_heap_size)]
    xmx: Option<u64>,

    /// Take a slot that holds a reference on any path for a root, as Android is reported to
    #[arg(long)]
    any_path: bool,

    /// List this many suspects, classes, findings and recursive methods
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

/// Each stage frees arrays of hundreds of megabytes, which must not linger beside the next one's.
/// Huge pages would round every buffer up, and be cleared anew each time that one is reused.
fn keep_memory_low() {
    // SAFETY: both calls take plain numbers, and the pool's threads are still idle.
    unsafe {
        mimalloc::sys::mi_option_set(mimalloc::sys::mi_option_purge_delay, 0);
        #[cfg(target_os = "linux")]
        libc::prctl(libc::PR_SET_THP_DISABLE, 1_u64, 0_u64, 0_u64, 0_u64);
    }
}

pub(super) fn run(args: Args, console: &Console) -> Outcome {
    let mut config = args.analysis.load(console)?;
    args.reporting.apply(&mut config, console);
    let (heap_dump, earlier_heap_dump) = match &args.heap_dump[..] {
        [earlier, later] => (Some(later.clone()), Some(earlier.clone())),
        [_, _, ..] => return Err("--heap-dump can be given at most twice".into()),
        only => (only.first().cloned(), None),
    };
    let options = Options {
        heap_dump,
        earlier_heap_dump,
        inventory: args.inventory,
        shows_strings: args.show_strings,
        xmx: args.xmx,
        any_path: args.any_path,
        timelines: args.format == Format::Html,
    };
    if options.heap_dump.is_some() {
        keep_memory_low();
    }
    let audit = audit(&args.paths, &config, &options)?;
    let status = Status::of(&audit.problems, audit.fails(config.fail_on));
    let findings = audit.findings.iter().map(|entry| &entry.located);
    let summary = report::summary(findings, audit.summary, &audit.problems);

    let has_result = audit.heap.is_some() || audit.frames.methods > 0 || audit.problems.is_empty();
    let (sources, top) = (&mut Sources::new(&config), Top(args.top));
    console.print(|out| match args.format {
        Format::Human if !has_result => Ok(()),
        Format::Human => report::audit::human::write(out, &audit, top, sources, console.color),
        Format::Json => report::audit::json::write(out, &audit, top, sources),
        Format::Html => report::audit::html::write(out, &audit, top, &summary, sources),
    })?;
    console.tell(&audit.notices, &audit.problems);
    // "No findings" under a leak's report would say the opposite of it.
    if has_result && (audit.has_inventory || !audit.findings.is_empty()) {
        console.summary(&summary);
    }
    Ok(status)
}
