//! Decides where each file of a rewrite goes, and refuses places where writing would do harm.

use std::fs;
use std::io;
use std::path::{self, Component, Path, PathBuf};

use rustc_hash::FxHashMap;

use super::kind::Kind;
use super::rights::{Ceiling, Rights};
use super::walk::{Found, Root, kind_of};
use super::{Cause, Location, Problem};

/// Where a rewrite puts its result.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Destination {
    /// This file or folder. Files there are replaced if the input has them too, and else kept.
    Path(PathBuf),
    /// Over the input. Only files that change are replaced.
    InPlace,
    /// Nowhere: only find out what would change.
    Check,
}

/// The output of `-o`, known to lie apart from the input.
pub struct OutputPath {
    path: PathBuf,
    real: PathBuf,
    /// For the folders that were there already and are more open than the input's, by relative path.
    ceilings: FxHashMap<PathBuf, Ceiling>,
}

impl OutputPath {
    /// Checks `path` against the input, then creates the folders that the output needs.
    pub fn prepare(path: &Path, root: &Root, files: &[&Found]) -> Result<Self, Problem> {
        let names_folder = path.is_dir() || path.to_string_lossy().ends_with(path::is_separator);
        let path = match files {
            [file] if file.is_root() && names_folder => path.join(file.name()),
            _ => path.to_owned(),
        };
        let refuse = |cause| Location::file(&path).problem(cause);
        let real = resolve(&path).map_err(|error| refuse(Cause::unwritable(error)))?;
        if root.real.starts_with(&real)
            || real.starts_with(&root.real)
            || files.iter().any(|file| file.real.starts_with(&real))
        {
            return Err(refuse(Cause::OutputOverlapsInput));
        }
        let names_archive = kind_of(&path) == Kind::Archive && kind_of(&root.path) != Kind::Archive;
        if root.is_folder && !names_folder && (real.exists() || names_archive) {
            return Err(refuse(Cause::OutputNotFolder));
        }
        if !root.is_folder && real.exists() && !real.is_file() {
            return Err(refuse(Cause::Special));
        }

        let parent = real.parent().unwrap_or(&real);
        fs::create_dir_all(parent).map_err(|error| refuse(Cause::unwritable(error)))?;
        let mut output = Self {
            path,
            real,
            ceilings: FxHashMap::default(),
        };
        let top = root.is_folder.then(PathBuf::new);
        for folder in top.iter().chain(&root.folders) {
            output
                .create_folder(root, folder)
                .map_err(|cause| Location::file(output.path.join(folder)).problem(cause))?;
        }
        Ok(output)
    }

    /// A folder that is there already keeps its rights, as it may hold other things too.
    fn create_folder(&mut self, root: &Root, relative: &Path) -> Result<(), Cause> {
        let folder = self.real.join(relative);
        if folder.is_symlink() && !fs::canonicalize(&folder)?.starts_with(&self.real) {
            return Err(Cause::OutputLeadsElsewhere);
        }
        let rights = Rights::of(&root.real.join(relative))?;
        if !folder.is_dir() {
            let rights = rights.below(self.ceiling(relative));
            return rights.create_folder(&folder).map_err(Cause::unwritable);
        }
        let ceiling = rights.ceiling_in(&Rights::of(&folder)?);
        if ceiling != Ceiling::NONE {
            self.ceilings.insert(relative.into(), ceiling);
        }
        Ok(())
    }

    /// What keeps the output at this relative path as private as the input's folders keep the input.
    pub fn ceiling(&self, relative: &Path) -> Ceiling {
        let above = relative
            .ancestors()
            .filter_map(|folder| self.ceilings.get(folder));
        above.copied().fold(Ceiling::NONE, Ceiling::and)
    }

    /// Where to write `file`.
    pub fn real(&self, file: &Found) -> PathBuf {
        within(&self.real, file)
    }

    /// The same place as the user would spell it.
    pub fn shown(&self, file: &Found) -> PathBuf {
        within(&self.path, file)
    }
}

fn within(output: &Path, file: &Found) -> PathBuf {
    if file.is_root() {
        output.to_owned()
    } else {
        output.join(&file.relative)
    }
}

/// Like `fs::canonicalize`, for a path whose end may not exist yet.
fn resolve(path: &Path) -> io::Result<PathBuf> {
    let mut real = PathBuf::new();
    for component in path::absolute(path)?.components() {
        if component == Component::ParentDir {
            real.pop();
            continue;
        }
        real.push(component);
        // Without its root, `C:` is the working folder on that drive.
        if !matches!(component, Component::Prefix(_)) && real.exists() {
            real = fs::canonicalize(real)?;
        }
    }
    Ok(real)
}
