//! One place that may hold sources: a folder or an archive.

use std::cell::OnceCell;
use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use rustc_hash::FxHashMap;
use walkdir::WalkDir;

use crate::archive::Resources;

/// Anything longer was not written by a person, and is cut off here.
const MAX_SOURCE_BYTES: u64 = 16 << 20;

pub struct Root {
    pub path: PathBuf,
    kind: Kind,
    /// The relative paths of all files, by file name. Built at the first miss.
    index: OnceCell<FxHashMap<String, Vec<String>>>,
}

enum Kind {
    /// Any folder. Only the obvious places in it are tried, since it may be huge.
    Folder,
    /// A folder of sources. Kotlin and Scala files may lie anywhere in it, whatever their package.
    Tree,
    Archive(Box<Resources>),
}

impl Root {
    pub fn folder(path: PathBuf) -> Self {
        Self::new(path, Kind::Folder)
    }

    /// A folder or an archive that is known to hold sources.
    pub fn of_sources(path: PathBuf) -> Option<Self> {
        if path.is_dir() {
            return Some(Self::new(path, Kind::Tree));
        }
        let archive = Resources::open(&path).ok()?;
        Some(Self::new(path, Kind::Archive(Box::new(archive))))
    }

    fn new(path: PathBuf, kind: Kind) -> Self {
        let index = OnceCell::new();
        Self { path, kind, index }
    }

    pub fn is_archive(&self) -> bool {
        matches!(self.kind, Kind::Archive(_))
    }

    /// The relative path and the text of the file for a name like `com/acme/Job.java`.
    pub fn find(&self, source_name: &str) -> Option<(String, String)> {
        let (package, file_name) = source_name.rsplit_once('/').unwrap_or(("", source_name));
        let attempt = |relative: &str| {
            let text = self.read(relative)?;
            let lies_in_package = !package.is_empty() && relative.ends_with(source_name);
            let fits = lies_in_package || declared_package(&text) == package;
            fits.then(|| (relative.to_owned(), text))
        };
        attempt(source_name).or_else(|| match self.kind {
            Kind::Folder => attempt(file_name),
            Kind::Tree | Kind::Archive(_) => {
                let index = self.index.get_or_init(|| self.list());
                index.get(file_name)?.iter().find_map(|path| attempt(path))
            }
        })
    }

    fn read(&self, relative: &str) -> Option<String> {
        let mut bytes = Vec::new();
        if let Kind::Archive(archive) = &self.kind {
            bytes = archive.read(relative).ok()??;
        } else {
            let path = Some(self.path.join(relative)).filter(|path| path.is_file())?;
            let mut file = File::open(path).ok()?.take(MAX_SOURCE_BYTES);
            file.read_to_end(&mut bytes).ok()?;
        }
        let text = String::from_utf8_lossy(&bytes);
        // Compilers count a lone carriage return as a line's end too.
        Some((text.trim_start_matches('\u{feff}').replace("\r\n", "\n")).replace('\r', "\n"))
    }

    fn list(&self) -> FxHashMap<String, Vec<String>> {
        let paths = match &self.kind {
            Kind::Archive(archive) => archive.names().map(str::to_owned).collect(),
            Kind::Folder | Kind::Tree => files_below(&self.path),
        };
        let mut index = FxHashMap::<_, Vec<_>>::default();
        for path in paths {
            let file_name = path.rsplit_once('/').map_or(&*path, |(_, name)| name);
            index.entry(file_name.to_owned()).or_default().push(path);
        }
        index
    }
}

fn files_below(folder: &Path) -> Vec<String> {
    let entries = WalkDir::new(folder).sort_by_file_name().into_iter();
    let relative = |entry: walkdir::DirEntry| super::relative(entry.path(), folder);
    entries.flatten().filter_map(relative).collect()
}

/// The package that a source file declares, with slashes. Scala may declare it in several parts.
fn declared_package(text: &str) -> String {
    let declarations = (text.lines())
        .filter_map(|line| line.trim_start().strip_prefix("package "))
        .filter_map(|rest| rest.trim_start().split([';', ' ', '{', ':']).next())
        .filter(|name| *name != "object");
    let parts: Vec<_> = declarations.collect();
    parts.join("/").replace('.', "/").replace('`', "")
}
