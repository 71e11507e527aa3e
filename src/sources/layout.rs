//! Where builds keep their sources. Nothing here opens a file; it only lists folders.

use std::fs;
use std::path::{Path, PathBuf};

use walkdir::{DirEntry, WalkDir};

const LANGUAGES: [&str; 5] = ["java", "kotlin", "scala", "groovy", "clojure"];

const BUILD_FILES: [&str; 6] = [
    "pom.xml",
    "build.gradle",
    "build.gradle.kts",
    "settings.gradle",
    "settings.gradle.kts",
    "build.sbt",
];

/// Folders that hold no module, and are often huge.
const NOT_MODULES: [&str; 5] = ["src", "target", "build", "out", "node_modules"];

const MAX_MODULE_DEPTH: usize = 4;

/// Ends the search of a "project" that is really a home folder under version control.
const MAX_VISITED: usize = 100_000;

/// The top of the Git work tree that holds `path`.
pub fn repository(path: &Path) -> Option<&Path> {
    path.ancestors().find(|folder| folder.join(".git").exists())
}

/// The top of the repository, or else of the build, that holds `path`.
pub fn project(path: &Path) -> Option<&Path> {
    let has_build = |folder: &&Path| BUILD_FILES.iter().any(|name| folder.join(name).is_file());
    repository(path).or_else(|| path.ancestors().filter(has_build).last())
}

/// A module's `src/<set>/<language>` folders, `main` first.
pub fn source_sets(module: &Path) -> Vec<PathBuf> {
    let mut sets = children(&module.join("src"));
    sets.sort_by_key(|set| !set.ends_with("main"));
    let roots = sets.iter().flat_map(|set| LANGUAGES.map(|it| set.join(it)));
    roots.filter(|root| root.is_dir()).collect()
}

/// The source sets of every module of a project.
pub fn all_source_sets(project: &Path) -> Vec<PathBuf> {
    let may_be_module = |entry: &DirEntry| {
        let name = entry.file_name().to_string_lossy();
        entry.depth() == 0 || !name.starts_with('.') && !NOT_MODULES.contains(&&*name)
    };
    let walk = WalkDir::new(project).max_depth(MAX_MODULE_DEPTH);
    (walk.sort_by_file_name().into_iter())
        .filter_entry(may_be_module)
        .take(MAX_VISITED)
        .flatten()
        .filter(|entry| entry.file_type().is_dir())
        .flat_map(|module| source_sets(module.path()))
        .collect()
}

/// The `-sources.jar` of an archive: beside it, or in a sibling folder as in Gradle's cache.
pub fn sources_jar(archive: &Path) -> Option<PathBuf> {
    let mut name = archive.file_stem()?.to_owned();
    name.push("-sources.jar");
    let folder = archive.parent()?;
    let mut folders = vec![folder.to_owned()];
    if folder.iter().any(|part| part == "files-2.1") {
        folders.extend(children(folder.parent()?));
    }
    let mut candidates = folders.into_iter().map(|folder| folder.join(&name));
    candidates.find(|jar| jar.is_file())
}

fn children(folder: &Path) -> Vec<PathBuf> {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    let mut paths: Vec<_> = entries.map(|entry| entry.path()).collect();
    paths.sort();
    paths
}
