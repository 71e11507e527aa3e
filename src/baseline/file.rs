//! A baseline on disk: JSON with one finding a line, sorted, which makes for short diffs.

use std::io;
use std::path::Path;

use serde::Deserialize;

use super::lock::FolderLock;
use super::{Baseline, Identity};
use crate::config::{FileError, read_text};
use crate::intake::Problem;
use crate::replace::{prepare_place, replace_file};

const VERSION: u32 = 1;

#[derive(Deserialize)]
struct Header {
    version: u32,
}

#[derive(Deserialize)]
struct Body {
    findings: Vec<Identity>,
}

impl Baseline {
    pub fn read(path: &Path) -> Result<Self, FileError> {
        let text = read_text(path).map_err(|error| match error {
            FileError::Unreadable { path, cause } if cause.kind() == io::ErrorKind::NotFound => {
                let cause = io::Error::new(
                    cause.kind(),
                    "no such baseline; make it with --write-baseline",
                );
                FileError::Unreadable { path, cause }
            }
            other => other,
        })?;
        Self::parse(&text, path)
    }

    /// Replaces the file's entries with what `change` makes of them, and gives the result. No
    /// other slotwise changes the file in between.
    pub fn update(path: &Path, change: impl FnOnce(&Self) -> Self) -> Result<Self, Problem> {
        let unwritable = |error| Problem::new(path.display(), format!("cannot write it: {error}"));
        let place = prepare_place(path).map_err(unwritable)?;
        let _turn = FolderLock::acquire(place.parent().unwrap_or(&place)).map_err(unwritable)?;
        let old = Self::read_if_any(path).map_err(|Problem { location, cause }| {
            let cause =
                format!("not overwritten, since it is no baseline that can be read: {cause}");
            Problem { location, cause }
        })?;
        let new = change(old.as_ref().unwrap_or(&Self::default()));
        // A build tool goes by the file's time, and Git by its line ends.
        if old.as_ref() != Some(&new) {
            replace_file(&place, new.to_json().as_bytes()).map_err(unwritable)?;
        }
        Ok(new)
    }

    /// None if there is nothing to lose: no file, or a blank one.
    fn read_if_any(path: &Path) -> Result<Option<Self>, Problem> {
        match path.metadata() {
            Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(None),
            Ok(found) if !found.is_file() => {
                return Err(Problem::new(path.display(), "not a regular file"));
            }
            _ => {}
        }
        let text = Some(read_text(path)?).filter(|text| !text.trim().is_empty());
        Ok(text.map(|text| Self::parse(&text, path)).transpose()?)
    }

    fn parse(text: &str, path: &Path) -> Result<Self, FileError> {
        let invalid = |line, column, message| FileError::Invalid {
            path: path.to_owned(),
            line,
            column,
            message,
        };
        let malformed = |error: serde_json::Error| {
            let text = error.to_string();
            let (fault, _position) = text.rsplit_once(" at line ").unwrap_or((&text, ""));
            let remedy = "check the path; a damaged baseline can be mended, or deleted and made again with --write-baseline";
            invalid(
                error.line(),
                error.column().max(1),
                format!("{fault}; {remedy}"),
            )
        };
        let Header { version } = serde_json::from_str(text).map_err(malformed)?;
        if version != VERSION {
            let fault = format!("this slotwise reads baseline version {VERSION}, not {version}");
            return Err(invalid(
                1,
                1,
                format!("{fault}; use the slotwise that wrote it"),
            ));
        }
        let Body { findings } = serde_json::from_str(text).map_err(malformed)?;
        Ok(Self::of(findings))
    }

    fn to_json(&self) -> String {
        let repeated = |(identity, &count): (&Identity, _)| {
            std::iter::repeat_n(format!("\n    {}", identity.to_line()), count)
        };
        let findings = Vec::from_iter(self.0.iter().flat_map(repeated)).join(",");
        format!("{{\n  \"version\": {VERSION},\n  \"findings\": [{findings}\n  ]\n}}\n")
    }
}
