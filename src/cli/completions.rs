//! `slotwise completions`: a completion script for a shell.

use clap::CommandFactory;
use clap_complete::{Generator, Shell};

use super::{Cli, Console, Outcome, Status};

#[derive(clap::Args)]
pub(super) struct Args {
    /// The shell to write the script for
    shell: Shell,
}

pub(super) fn run(args: Args, console: &Console) -> Outcome {
    let mut command = Cli::command().bin_name("slotwise");
    command.build();
    console.print(|out| args.shell.try_generate(&command, out))?;
    Ok(Status::Clean)
}
