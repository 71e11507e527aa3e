//! The command line: arguments in, exit status out. Each command has a file with `Args` and `run`.

mod argfile;
mod audit;
mod completions;
mod console;
mod explain;
mod inspect;
mod lint;
mod man;
mod options;
mod rewrite;

use std::ffi::OsString;
use std::process::ExitCode;

use clap::{ColorChoice, CommandFactory, FromArgMatches, Parser, Subcommand};

use crate::intake::Problem;
use console::Console;

const AFTER_HELP: &str = "\
An argument @FILE stands for the arguments in that file, written as for `java @FILE`.

Exit status:
  0  done and clean
  1  findings, or `rewrite --check` would change something
  2  the job could not be done in full";

/// Finds JVM local variables that pin large objects, releases them, and shrinks frames
#[derive(Parser)]
#[command(name = "slotwise", version, after_help = AFTER_HELP)]
struct Cli {
    #[command(subcommand)]
    command: Command,

    /// Print only results and errors: no summary, notices or progress
    #[arg(short, long, global = true, help_heading = "General")]
    quiet: bool,

    /// Number of threads [default: one for each core]
    #[arg(short, long, global = true, value_name = "N", help_heading = "General")]
    #[arg(value_parser = clap::value_parser!(u16).range(1..=1024))]
    jobs: Option<u16>,

    /// When to use colour; `auto` obeys NO_COLOR
    #[arg(
        long,
        global = true,
        value_name = "WHEN",
        default_value = "auto",
        help_heading = "General"
    )]
    color: ColorChoice,
}

#[derive(Subcommand)]
enum Command {
    /// Report local variables that keep large objects alive, and oversized frames
    Lint(lint::Args),
    /// Shrink frames, and release the findings that no other code can depend on
    Rewrite(rewrite::Args),
    /// Rank everything that may hold memory, and measure it in a heap dump
    Audit(audit::Args),
    /// Rank methods by wasted slots, or show one with the state of each slot
    Inspect(inspect::Args),
    /// List the rules, or print the page of one
    Explain(explain::Args),
    /// Print a completion script for a shell
    Completions(completions::Args),
    /// Print the man page
    Man,
}

/// How a command ended, from best to worst.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Status {
    Clean = 0,
    Findings = 1,
    Incomplete = 2,
}

impl Status {
    fn of(problems: &[Problem], fails: bool) -> Self {
        match (problems, fails) {
            ([], false) => Self::Clean,
            ([], true) => Self::Findings,
            _ => Self::Incomplete,
        }
    }
}

/// A command's status, or the error that stopped it, which is printed and exits with 2.
type Outcome = Result<Status, Box<dyn std::error::Error>>;

/// Runs the command that the process's arguments name.
pub fn main() -> ExitCode {
    let mut given = std::env::args_os();
    let program = given.next();
    let cli = match argfile::expand(given) {
        Ok(arguments) => parse(program.into_iter().chain(arguments)),
        Err(error) => {
            Console::new(false, ColorChoice::Never).error(&error);
            return ExitCode::from(Status::Incomplete as u8);
        }
    };
    let console = Console::new(cli.quiet, cli.color);
    let status = run(cli, &console).unwrap_or_else(|error| {
        console.error(&error);
        Status::Incomplete
    });
    ExitCode::from(status as u8)
}

/// Reads a word such as `--fail-on ERROR` whatever its case, as a build script's enum spells it.
fn parse(arguments: impl Iterator<Item = OsString>) -> Cli {
    let in_any_case = |command: clap::Command| {
        command.mut_args(|it| {
            let takes_values = it.get_action().takes_values();
            it.ignore_case(takes_values)
        })
    };
    let command = in_any_case(Cli::command()).mut_subcommands(in_any_case);
    Cli::from_arg_matches(&command.get_matches_from(arguments)).unwrap_or_else(|error| error.exit())
}

fn run(cli: Cli, console: &Console) -> Outcome {
    // As one of the workers, this thread need not sleep and be woken for each parallel step.
    rayon::ThreadPoolBuilder::new()
        .num_threads(cli.jobs.unwrap_or(0).into())
        .use_current_thread()
        .build_global()?;
    match cli.command {
        Command::Lint(args) => lint::run(args, console),
        Command::Rewrite(args) => rewrite::run(args, console),
        Command::Audit(args) => audit::run(args, console),
        Command::Inspect(args) => inspect::run(args, console),
        Command::Explain(args) => explain::run(args, console),
        Command::Completions(args) => completions::run(args, console),
        Command::Man => man::run(console),
    }
}
