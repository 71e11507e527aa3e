//! A temporary folder for one test.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use tempfile::TempDir;

use super::{Outcome, Run, javac, slotwise};

/// Removed when dropped. It lies outside the repository, so no `slotwise.toml` is found above it.
pub struct Scratch(TempDir);

impl Scratch {
    pub fn new() -> Self {
        Self(TempDir::with_prefix("slotwise-test-").unwrap())
    }

    pub fn path(&self) -> &Path {
        self.0.path()
    }

    pub fn join(&self, name: impl AsRef<Path>) -> PathBuf {
        self.path().join(name)
    }

    /// Writes a file, and the folders above it.
    pub fn write(&self, name: impl AsRef<Path>, contents: impl AsRef<[u8]>) -> PathBuf {
        let path = self.join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, contents).unwrap();
        path
    }

    /// Writes `(file name, text)` pairs to `src` and compiles them with `-g`. Returns `classes`.
    #[track_caller]
    pub fn compile(&self, sources: &[(&str, &str)]) -> PathBuf {
        for (name, text) in sources {
            self.write(Path::new("src").join(name), text);
        }
        let classes = self.join("classes");
        javac(self.join("src"), &classes, &["-g"]);
        classes
    }

    /// The binary, with this as its working folder.
    pub fn slotwise(&self) -> Command {
        let mut command = slotwise();
        command.current_dir(self.path());
        command
    }
}

/// Runs `slotwise` in the folder, with arguments separated by spaces.
pub fn run(scratch: &Scratch, arguments: &str) -> Outcome {
    scratch.slotwise().args(arguments.split_whitespace()).run()
}
