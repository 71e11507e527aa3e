//! Running a program and keeping what it said.

use std::fmt;
use std::process::Command;

/// The binary under test, without colour.
pub fn slotwise() -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_slotwise"));
    command.env("NO_COLOR", "1");
    command
}

pub trait Run {
    /// Runs to the end, whatever the exit status.
    fn run(&mut self) -> Outcome;

    /// Runs to the end and requires exit status 0.
    #[track_caller]
    fn succeed(&mut self) -> Outcome {
        self.run().exits(0)
    }
}

impl Run for Command {
    #[track_caller]
    fn run(&mut self) -> Outcome {
        let command = format!("{self:?}");
        let output = self
            .output()
            .unwrap_or_else(|error| panic!("cannot start {command}: {error}. Run tests/setup."));
        Outcome {
            command,
            status: output.status.code(),
            stdout: String::from_utf8_lossy(&output.stdout).into_owned(),
            stderr: String::from_utf8_lossy(&output.stderr).into_owned(),
        }
    }
}

/// A finished process. It displays in full, for assertion messages.
pub struct Outcome {
    command: String,
    /// `None` if a signal ended the process.
    pub status: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl Outcome {
    #[track_caller]
    pub fn exits(self, status: i32) -> Self {
        assert!(self.status == Some(status), "expected {status}: {self}");
        self
    }

    #[track_caller]
    pub fn json(&self) -> serde_json::Value {
        serde_json::from_str(&self.stdout).unwrap_or_else(|error| panic!("{error}: {self}"))
    }
}

impl fmt::Display for Outcome {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "{} exited with {:?}", self.command, self.status)?;
        writeln!(f, "--- stdout\n{}--- stderr\n{}", self.stdout, self.stderr)
    }
}
