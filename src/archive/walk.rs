//! Finds the files under a path, in a stable order, following links.

use std::fs;
use std::ops::Range;
use std::path::{Path, PathBuf};

use walkdir::WalkDir;

use super::kind::Kind;
use super::{Cause, Location, Problem};

/// One of the paths that the user gave.
pub struct Root {
    pub path: PathBuf,
    /// The path with all links resolved.
    pub real: PathBuf,
    pub is_folder: bool,
    /// The folders below it, relative to it, parents first.
    pub folders: Vec<PathBuf>,
    /// Which of all the inputs' files are below it.
    pub files: Range<usize>,
}

/// A regular file.
pub struct Found {
    pub path: PathBuf,
    /// The path with all links resolved.
    pub real: PathBuf,
    /// The path within the root, which is empty if the file is the root.
    pub relative: PathBuf,
}

impl Found {
    pub fn is_root(&self) -> bool {
        self.relative.as_os_str().is_empty()
    }

    /// The path within the root, or the file's name if it is the root.
    pub fn name(&self) -> &Path {
        match self.path.file_name() {
            Some(name) if self.is_root() => Path::new(name),
            _ => &self.relative,
        }
    }
}

pub fn kind_of(path: &Path) -> Kind {
    Kind::of(path.file_name().unwrap_or_default().as_encoded_bytes())
}

impl Root {
    pub fn open(path: &Path) -> Result<Self, Cause> {
        let metadata = fs::metadata(path)?;
        if !metadata.is_dir() && !metadata.is_file() {
            return Err(Cause::Special);
        }
        let real = fs::canonicalize(path)?;
        Ok(Self {
            path: path.into(),
            real,
            is_folder: metadata.is_dir(),
            folders: Vec::new(),
            files: 0..0,
        })
    }

    pub fn walk(&mut self, problems: &mut Vec<Problem>) -> Vec<Found> {
        if !self.is_folder {
            return vec![Found {
                path: self.path.clone(),
                real: self.real.clone(),
                relative: PathBuf::new(),
            }];
        }
        let mut files = Vec::new();
        // The real path of the folder at each depth, which spares resolving each file.
        let mut ancestors = vec![self.real.clone()];
        for entry in WalkDir::new(&self.path)
            .min_depth(1)
            .follow_links(true)
            .sort_by_file_name()
        {
            let entry = match entry {
                Ok(entry) => entry,
                Err(error) => {
                    problems.extend(self.problem(&error));
                    continue;
                }
            };
            ancestors.truncate(entry.depth());
            let mut real = ancestors[entry.depth() - 1].join(entry.file_name());
            if entry.path_is_symlink() {
                real = fs::canonicalize(&real).unwrap_or(real);
            }
            let relative = entry.relative_path().to_owned();
            if entry.file_type().is_dir() {
                ancestors.push(real);
                self.folders.push(relative);
            } else if entry.file_type().is_file() {
                files.push(Found {
                    path: entry.into_path(),
                    real,
                    relative,
                });
            }
        }
        files
    }

    /// A link back to an ancestor hides nothing, nor does a dangling link to some other file.
    /// That includes a JDK's sources, which Debian links to but seldom installs.
    fn problem(&self, error: &walkdir::Error) -> Option<Problem> {
        let path = error.path().unwrap_or(&self.path);
        let cause = error.io_error()?;
        let dangles = path.is_symlink() && !path.exists();
        let hides_no_class = kind_of(path) == Kind::Other || path.ends_with("src.zip");
        if dangles && hides_no_class {
            return None;
        }
        Some(Location::file(path).problem(Cause::Unreadable(cause.to_string())))
    }
}
