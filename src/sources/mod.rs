//! Finds the source file of a class, for reports. Nothing is searched until a report asks.
//!
//! The order is: the configured roots, the folders above the input, the other modules of its
//! project, its `-sources.jar`, and the project of the working folder.

mod layout;
mod root;

use std::borrow::Cow;
use std::fs;
use std::path::{Component, Path, PathBuf};
use std::rc::Rc;

use rustc_hash::FxHashMap;

use crate::archive::plain_path;
use crate::classfile::{ClassFile, text};
use crate::config::Config;
use crate::smap::SourceMap;
use root::Root;

/// A class file can name any file as its source. Only these kinds are shown.
const EXTENSIONS: [&str; 9] = [
    "java", "kt", "kts", "scala", "sc", "groovy", "clj", "cljc", "aj",
];

/// A source file that was found.
pub struct Source {
    /// For people: relative to the working folder if it lies below it.
    pub name: String,
    /// For CI services: relative to the top of the repository, with slashes. None for a file
    /// outside it or in an archive.
    pub repository_path: Option<String>,
    /// With `\n` for every line's end.
    pub text: String,
    /// Whether it was saved after the class was built.
    is_newer: bool,
}

impl Source {
    /// Whether it has been edited since the build, so that the lines no longer fit. Each comes with a
    /// name that its code mentions. A time alone proves nothing, as a checkout changes it too.
    pub fn is_stale<'n>(&self, mut lines: impl Iterator<Item = (u32, &'n str)>) -> bool {
        let has = |(line, name): (u32, &str)| {
            let text = self.text.lines().nth((line as usize).wrapping_sub(1));
            text.is_some_and(|it| it.contains(name))
        };
        self.is_newer && !lines.all(has)
    }
}

/// The path of a class's source below its source root: `com/acme/Job.java`.
pub fn source_name(class: &ClassFile) -> String {
    let name = text(class.name);
    let (package, simple_name) = name.split_at(name.rfind('/').map_or(0, |slash| slash + 1));
    let mapped = SourceMap::of(class).file_name.map(Cow::Owned);
    let declared = mapped.or_else(|| class.source_file().map(text));
    // Obfuscators leave a word such as "SourceFile" there.
    match declared
        .as_deref()
        .and_then(|path| path.rsplit(['/', '\\']).next())
    {
        Some(file_name) if file_name.contains('.') => format!("{package}{file_name}"),
        _ => {
            let outermost = simple_name.split('$').find(|part| !part.is_empty());
            format!("{package}{}.java", outermost.unwrap_or(simple_name))
        }
    }
}

/// Why a path is looked at; the key under which its roots are remembered.
#[derive(Clone, PartialEq, Eq, Hash)]
enum Place {
    Configured,
    Module(PathBuf),
    ProjectOf(PathBuf),
    SourcesJarOf(PathBuf),
}

pub struct Sources {
    configured: Vec<PathBuf>,
    /// Resolved like the roots, since on Windows only such paths can be compared.
    working_folder: PathBuf,
    /// Where to look for each input file, in order.
    places: FxHashMap<PathBuf, Rc<[Place]>>,
    roots: FxHashMap<Place, Rc<[Root]>>,
    /// Findings come class by class, so one answer is worth remembering.
    last: Option<(PathBuf, String, Option<Rc<Source>>)>,
}

impl Sources {
    pub fn new(config: &Config) -> Self {
        Self {
            configured: config.source_roots.clone(),
            working_folder: fs::canonicalize(".").unwrap_or_default(),
            places: FxHashMap::default(),
            roots: FxHashMap::default(),
            last: None,
        }
    }

    /// The source called `source_name` of a class that was read from the file `input`.
    pub fn find(&mut self, input: &Path, source_name: &str) -> Option<Rc<Source>> {
        if let Some((file, name, source)) = &self.last
            && (file.as_path(), name.as_str()) == (input, source_name)
        {
            return source.clone();
        }
        let source = self.search(input, source_name).map(Rc::new);
        self.last = Some((input.to_owned(), source_name.to_owned(), source.clone()));
        source
    }

    fn search(&mut self, input: &Path, source_name: &str) -> Option<Source> {
        let wanted = Path::new(source_name);
        let stays_below = wanted
            .components()
            .all(|it| matches!(it, Component::Normal(_)));
        if !stays_below || !EXTENSIONS.contains(&wanted.extension()?.to_str()?) {
            return None;
        }
        let places = self.places.entry(input.to_owned());
        let places = places.or_insert_with(|| places_for(input, &self.working_folder).into());
        places.clone().iter().find_map(|place| {
            let roots = self.roots(place.clone());
            (roots.iter()).find_map(|root| Some(self.source(input, root, root.find(source_name)?)))
        })
    }

    fn roots(&mut self, place: Place) -> Rc<[Root]> {
        let open = |paths: Vec<PathBuf>| {
            let real = paths
                .into_iter()
                .filter_map(|path| path.canonicalize().ok());
            real.filter_map(Root::of_sources)
        };
        let roots = self
            .roots
            .entry(place)
            .or_insert_with_key(|place| match place {
                Place::Configured => open(self.configured.clone()).collect(),
                Place::Module(folder) => {
                    let plain = [folder.join("src"), folder.clone()].into_iter();
                    let plain = plain.filter(|it| it.is_dir()).map(Root::folder);
                    open(layout::source_sets(folder)).chain(plain).collect()
                }
                Place::ProjectOf(top) => open(layout::all_source_sets(top)).collect(),
                Place::SourcesJarOf(input) => {
                    open(Vec::from_iter(layout::sources_jar(input))).collect()
                }
            });
        roots.clone()
    }

    fn source(&self, input: &Path, root: &Root, (inner, text): (String, String)) -> Source {
        let here = &self.working_folder;
        let shown = |path: &Path| {
            relative(path, here).unwrap_or_else(|| plain_path(path).display().to_string())
        };
        let saved = |path: &Path| path.metadata().and_then(|it| it.modified()).ok();
        if root.is_archive() {
            let name = format!("{}!/{inner}", shown(&root.path));
            return Source {
                name,
                repository_path: None,
                text,
                is_newer: false,
            };
        }
        let path = root.path.join(inner);
        // A submodule's paths count from the outer repository, if that is where the user stands.
        let tops = [
            layout::repository(here),
            layout::repository(&path),
            Some(here),
            layout::project(&path),
        ];
        let repository_path = tops.into_iter().find_map(|top| relative(&path, top?));
        Source {
            name: shown(&path),
            repository_path,
            text,
            is_newer: saved(&path) > saved(input),
        }
    }
}

fn places_for(input: &Path, working_folder: &Path) -> Vec<Place> {
    let module = |folder: &Path| Place::Module(folder.to_owned());
    let project = |path: &Path| layout::project(path).map(|top| Place::ProjectOf(top.to_owned()));
    let mut places = vec![Place::Configured];
    if let Ok(input) = input.canonicalize() {
        let top = layout::repository(&input).unwrap_or(Path::new(""));
        let above = input.ancestors().skip(1);
        places.push(module(&input.with_extension("")));
        places.extend(above.take_while(|it| it.starts_with(top)).map(module));
        places.extend(project(&input));
        places.push(Place::SourcesJarOf(input));
    }
    places.push(module(working_folder));
    places.extend(project(working_folder));
    places
}

/// `path` from `base` down, with slashes on every system.
fn relative(path: &Path, base: &Path) -> Option<String> {
    let parts = path.strip_prefix(base).ok()?.iter();
    let parts: Vec<_> = parts.map(|part| part.to_string_lossy()).collect();
    Some(parts.join("/"))
}
