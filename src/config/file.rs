//! Finds and reads `slotwise.toml`. Paths in it are relative to its own folder.

use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use super::Config;
use super::advice::right_form;
use crate::text::size;

const FILE_NAME: &str = "slotwise.toml";

/// Room for a baseline of several hundred thousand findings.
const MAX_TEXT_BYTES: u64 = 128 << 20;

/// A configuration or baseline file that cannot be used.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum FileError {
    /// The file cannot be read as text.
    #[error("{}: {cause}", path.display())]
    Unreadable {
        /// The file.
        path: PathBuf,
        /// What went wrong.
        cause: io::Error,
    },
    /// The file says something that makes no sense.
    #[error("{}:{line}:{column}: {message}", path.display())]
    Invalid {
        /// The file.
        path: PathBuf,
        /// The line of the fault, from 1.
        line: usize,
        /// The column of the fault, from 1.
        column: usize,
        /// What is wrong there.
        message: String,
    },
}

impl Config {
    /// Reads a configuration file.
    pub fn load(path: &Path) -> Result<Self, FileError> {
        let text = read_text(path)?;
        let mut config: Self = toml::from_str(&text).map_err(|error| {
            let before = &text[..text.floor_char_boundary(error.span().map_or(0, |at| at.start))];
            let (line, fault) = (before.split('\n').count(), error.message());
            let advice = right_form(&text, line, fault);
            FileError::Invalid {
                path: path.to_owned(),
                line,
                column: before.chars().rev().take_while(|&c| c != '\n').count() + 1,
                message: advice
                    .map_or_else(|| fault.to_owned(), |advice| format!("{fault}; {advice}")),
            }
        })?;
        let folder = path.parent().unwrap_or(path);
        let paths = config.classpath.iter_mut().chain(&mut config.source_roots);
        for relative in paths.chain(&mut config.baseline) {
            *relative = folder.join(&relative);
        }
        Ok(config)
    }

    /// Reads the nearest `slotwise.toml` in `folder` or above it. Without one, gives the defaults.
    pub fn discover(folder: &Path) -> Result<Self, FileError> {
        let mut candidates = folder.ancestors().map(|folder| folder.join(FILE_NAME));
        match candidates.find(|path| path.is_file()) {
            Some(path) => Self::load(&path),
            None => Ok(Self::default()),
        }
    }
}

/// Reads a file that a person may have edited: UTF-8, with or without a byte order mark.
pub fn read_text(path: &Path) -> Result<String, FileError> {
    let read = || {
        let mut bytes = Vec::new();
        let mut file = File::open(path)?.take(MAX_TEXT_BYTES + 1);
        file.read_to_end(&mut bytes)?;
        if file.limit() == 0 {
            let limit = size(MAX_TEXT_BYTES);
            return Err(io::Error::other(format!(
                "larger than the limit of {limit}"
            )));
        }
        let foreign = |_| io::Error::other("not UTF-8 text; check the path, or save it as UTF-8");
        let text = String::from_utf8(bytes).map_err(foreign)?;
        Ok(text.trim_start_matches('\u{feff}').to_owned())
    };
    read().map_err(|cause| FileError::Unreadable {
        path: path.to_owned(),
        cause,
    })
}
