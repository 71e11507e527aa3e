//! Where the repository's files and the fetched inputs are.

use std::env;
use std::path::{Path, PathBuf};

use walkdir::WalkDir;

/// A path in the repository, such as `corpus/demo.jar`.
pub fn repository(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

/// Something that `tests/setup` fetched, such as `jars/guava.jar`. That script lists the layout.
#[track_caller]
pub fn input(path: &str) -> PathBuf {
    let folder = env::var("SLOTWISE_INPUTS").unwrap_or_else(|_| "target/inputs".into());
    let path = repository(&folder).join(path);
    assert!(
        path.exists(),
        "{} is missing. Run tests/setup, or tests/run to set up and test.",
        path.display()
    );
    path
}

/// The files with this extension at or below `root`, sorted. There must be one.
#[track_caller]
pub fn files_below(root: impl AsRef<Path>, extension: &str) -> Vec<PathBuf> {
    let root = root.as_ref();
    let files: Vec<_> = WalkDir::new(root)
        .sort_by_file_name()
        .into_iter()
        .map(|entry| entry.unwrap().into_path())
        .filter(|path| path.extension().is_some_and(|found| found == extension))
        .collect();
    assert!(!files.is_empty(), "no .{extension} in {}", root.display());
    files
}
