//! The two output streams: results go to standard output, everything else to standard error.
//!
//! A reader that leaves early (`| head`) is no error, and does not change the exit status.

use std::fmt::Display;
use std::io::{self, BufWriter, IsTerminal, Write};

use clap::ColorChoice;

use crate::intake::Problem;
use crate::progress::Progress;
use crate::text::printable;

pub(super) struct Console {
    quiet: bool,
    /// Whether results may be coloured.
    pub color: bool,
}

impl Console {
    pub fn new(quiet: bool, choice: ColorChoice) -> Self {
        let color = match choice {
            ColorChoice::Always => true,
            ColorChoice::Never => false,
            ColorChoice::Auto => {
                let declined = std::env::var_os("NO_COLOR").is_some_and(|set| !set.is_empty());
                io::stdout().is_terminal() && !declined
            }
        };
        Self { quiet, color }
    }

    /// Whether `--quiet` was given.
    pub fn is_quiet(&self) -> bool {
        self.quiet
    }

    /// Writes results to standard output.
    pub fn print(&self, write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> io::Result<()> {
        let mut out = BufWriter::with_capacity(1 << 16, io::stdout().lock());
        match write(&mut out).and_then(|()| out.flush()) {
            Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
                let message = format!("cannot write to standard output: {error}");
                Err(io::Error::new(error.kind(), message))
            }
            _ => Ok(()),
        }
    }

    /// Tells of something that kept the job from being done in full.
    pub fn error(&self, problem: &dyn Display) {
        say("error: ", problem);
    }

    /// Tells of something that can fail the run, but is not a finding.
    pub fn warning(&self, warning: &dyn Display) {
        say("warning: ", warning);
    }

    /// Tells of something that the user should know, unless they asked for quiet.
    pub fn notice(&self, notice: &dyn Display) {
        if !self.quiet {
            say("note: ", notice);
        }
    }

    /// Tells of a job's notices, then of its problems.
    pub fn tell(&self, notices: &[String], problems: &[Problem]) {
        notices.iter().for_each(|notice| self.notice(notice));
        problems.iter().for_each(|problem| self.error(problem));
    }

    /// Sums up the run, unless the user asked for quiet.
    pub fn summary(&self, summary: &dyn Display) {
        if !self.quiet {
            say("", summary);
        }
    }

    pub fn progress(&self) -> Progress {
        if !self.quiet && io::stderr().is_terminal() {
            Progress::on_terminal()
        } else {
            Progress::default()
        }
    }
}

fn say(prefix: &str, message: &dyn Display) {
    let line = format!("{prefix}{}\n", printable(&message.to_string()));
    // There is nowhere left to report a failure of standard error.
    let _ = io::stderr().write_all(line.as_bytes());
}
