//! The list of all classes in the inputs, with random access to their bytes.

use std::borrow::Cow;
use std::io::Read;
use std::path::{MAIN_SEPARATOR, Path};
use std::sync::Arc;

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::cache::Cache;
use super::image::{self, Image};
use super::kind::{CLASS_MAGIC, Kind};
use super::limits;
use super::lookalikes::{Lookalikes, is_library};
use super::source::{Source, Stamp};
use super::spill::Spill;
use super::tree::Archive;
use super::walk::{Found, Root, kind_of};
use super::{Cause, ClassId, Location, Problem};
use crate::classfile::text;

/// Classes differ much in cost, so threads take only a few at a time.
const CLASSES_PER_TASK: usize = 16;

/// Every class of some class files, folders and archives.
#[derive(Default)]
pub struct Inputs {
    pub(super) roots: Vec<Root>,
    pub(super) files: Vec<InputFile>,
    /// Each holder with the id of its first class, ascending, and that class's place in it.
    holders: Vec<(ClassId, Container, usize)>,
    len: usize,
    problems: Vec<Problem>,
    pub(super) lookalikes: Lookalikes,
    cache: Cache,
}

pub(super) struct InputFile {
    pub found: Arc<Found>,
    pub content: Content,
    pub first_class: ClassId,
}

pub(super) enum Content {
    Class(Stamp),
    Archive(Arc<Archive>, Stamp),
    Image(Arc<Image>),
    /// The same as the earlier file with this index, under another path.
    Alias(usize),
    /// It was to be read as an archive, and is nothing like one.
    Foreign,
    /// A resource, or an archive that could not be opened.
    Other,
}

#[derive(Clone)]
enum Container {
    File(Arc<Found>, Stamp),
    Archive(Arc<Archive>),
    Image(Arc<Image>),
}

impl Inputs {
    /// Lists the classes under `paths`. What cannot be listed goes to [`Self::problems`].
    pub fn open(paths: &[impl AsRef<Path>]) -> Self {
        let mut inputs = Self::default();
        let mut found = Vec::new();
        for path in paths.iter().map(AsRef::as_ref) {
            match Root::open(path) {
                Ok(mut root) => {
                    root.files.start = found.len();
                    found.extend(root.walk(&mut inputs.problems));
                    root.files.end = found.len();
                    inputs.roots.push(root);
                }
                Err(cause) => {
                    let is_absent = matches!(path.try_exists(), Ok(false));
                    let cause = if is_absent { Cause::Absent } else { cause };
                    inputs.problems.push(Location::file(path).problem(cause));
                }
            }
        }
        let contents = open_all(&found);
        for (found, content) in found.into_iter().zip(contents) {
            inputs.add_file(found, content);
        }
        inputs.judge_foreign_files();
        inputs
    }

    /// Some classes of other inputs, numbered anew. They can be read, but not rewritten.
    pub fn selection<'i>(classes: impl IntoIterator<Item = (&'i Self, ClassId)>) -> Self {
        let mut selection = Self::default();
        for (inputs, id) in classes {
            let (holder, nth) = inputs.holder(id);
            (selection.holders).push((ClassId(selection.len as u32), holder.clone(), nth));
            selection.len += 1;
        }
        selection
    }

    /// A selection of these classes, with all the problems.
    pub fn only(self, chosen: &[ClassId]) -> Self {
        let selection = Self::selection(chosen.iter().map(|&id| (&self, id)));
        Self {
            problems: self.problems,
            ..selection
        }
    }

    fn add_file(&mut self, found: Found, content: Result<Content, Cause>) {
        let content = content.unwrap_or_else(|cause| {
            self.problems
                .push(Location::file(&found.path).problem(cause));
            Content::Other
        });
        let (found, first_class) = (Arc::new(found), ClassId(self.len as u32));
        match &content {
            &Content::Class(stamp) => self.add_holder(Container::File(found.clone(), stamp), 1),
            Content::Image(image) => self.add_holder(Container::Image(image.clone()), image.len()),
            Content::Archive(archive, _) => self.add_archive(archive),
            Content::Alias(_) | Content::Foreign | Content::Other => {}
        }
        self.files.push(InputFile {
            found,
            content,
            first_class,
        });
    }

    /// A folder with class files is like an unpacked archive. In any other, each jar is a library.
    fn judge_foreign_files(&mut self) {
        for root in &self.roots {
            let files = &self.files[root.files.clone()];
            let is_unpacked = files
                .iter()
                .any(|file| matches!(file.content, Content::Class(_)));
            for file in files
                .iter()
                .filter(|file| matches!(file.content, Content::Foreign))
            {
                let location = Location::file(&file.found.path);
                let name = file
                    .found
                    .name()
                    .to_string_lossy()
                    .replace(MAIN_SEPARATOR, "/");
                if is_unpacked
                    && !is_library(root.real.as_os_str().as_encoded_bytes(), name.as_bytes())
                {
                    self.lookalikes.archives.push(location);
                } else {
                    self.problems.push(location.problem(Cause::Foreign));
                }
            }
        }
    }

    fn add_archive(&mut self, archive: &Arc<Archive>) {
        self.problems.extend_from_slice(&archive.problems);
        self.lookalikes
            .archives
            .extend_from_slice(&archive.resources);
        self.add_holder(Container::Archive(archive.clone()), archive.classes.len());
        archive
            .nested
            .iter()
            .for_each(|(_, nested)| self.add_archive(nested));
    }

    fn add_holder(&mut self, holder: Container, classes: usize) {
        self.holders.push((ClassId(self.len as u32), holder, 0));
        self.len += classes;
    }

    /// The files and entries that could not be listed.
    pub fn problems(&self) -> &[Problem] {
        &self.problems
    }

    /// Whether none of the given paths exists.
    pub fn is_absent(&self) -> bool {
        self.roots.is_empty() && self.problems.iter().all(|it| it.cause == Cause::Absent)
    }

    /// The given paths that were listed without a problem, but hold no class.
    pub fn empty_paths(&self) -> impl Iterator<Item = &Path> {
        let is_empty = |root: &&Root| {
            !self.files[root.files.clone()]
                .iter()
                .any(|file| self.has_classes(file))
                && !self
                    .problems
                    .iter()
                    .any(|problem| problem.location.file.starts_with(&root.path))
        };
        self.roots
            .iter()
            .filter(is_empty)
            .map(|root| root.path.as_path())
    }

    fn has_classes(&self, file: &InputFile) -> bool {
        match &file.content {
            Content::Class(_) => self.any_is_class(file.first_class, 1),
            Content::Archive(archive, _) => {
                self.any_is_class(file.first_class, archive.class_count)
            }
            Content::Image(image) => image.len() > 0,
            &Content::Alias(original) => self.has_classes(&self.files[original]),
            Content::Foreign | Content::Other => false,
        }
    }

    pub fn len(&self) -> usize {
        self.len
    }

    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    /// Whether all there is, is a class file that was named directly.
    pub fn is_one_class_file(&self) -> bool {
        matches!(&self.files[..], [file] if file.found.is_root() && matches!(file.content, Content::Class(_)))
    }

    pub fn ids(&self) -> impl ExactSizeIterator<Item = ClassId> + use<> {
        (0..self.len as u32).map(ClassId)
    }

    /// All ids, split finely enough to keep every thread busy.
    pub fn par_ids(&self) -> impl IndexedParallelIterator<Item = ClassId> + use<> {
        (0..self.len as u32)
            .into_par_iter()
            .with_max_len(CLASSES_PER_TASK)
            .map(ClassId)
    }

    /// Prepares for most classes being read twice.
    pub fn cached(self) -> Self {
        Self {
            cache: Cache::new(self.len),
            ..self
        }
    }

    /// The bytes of a class, inflated and checked.
    pub fn read(&self, id: ClassId) -> Result<Cow<'_, [u8]>, Problem> {
        if let Some(bytes) = self.cache.get(id) {
            return Ok(bytes.into());
        }
        let bytes = match self.holder(id) {
            (Container::Archive(archive), nth) => archive.read(archive.classes[nth])?,
            (Container::Image(image), nth) => image.read(nth)?,
            (Container::File(found, stamp), _) => {
                read_file(&found.path, *stamp).map_err(|cause| self.location(id).problem(cause))?
            }
        };
        Ok(self.cache.offer(id, bytes))
    }

    pub fn location(&self, id: ClassId) -> Location {
        match self.holder(id) {
            (Container::Archive(archive), nth) => archive.locate(archive.classes[nth]),
            (Container::Image(image), nth) => image.locate(nth),
            (Container::File(found, _), _) => Location::file(&found.path),
        }
    }

    /// The class's path within its innermost archive or its folder, or else its file's name.
    /// It tells the versions in a multi-release jar apart, and is free of absolute paths.
    pub fn entry_name(&self, id: ClassId) -> Cow<'_, str> {
        match self.holder(id) {
            (Container::Archive(archive), nth) => {
                String::from_utf8_lossy(archive.name(archive.classes[nth]))
            }
            (Container::Image(image), nth) => image.name(nth).into(),
            (Container::File(found, _), _) => found.name().to_string_lossy(),
        }
    }

    /// The same with slashes, and without `.class`.
    pub fn class_path(&self, id: ClassId) -> String {
        let mut path = self.entry_name(id).replace(MAIN_SEPARATOR, "/");
        path.truncate(path.rfind('.').unwrap_or(path.len()));
        path
    }

    /// A path that ends in the class's package, even if the folder given lies within that.
    pub fn path_with_package(&self, id: ClassId) -> Cow<'_, str> {
        match self.holder(id) {
            (Container::File(found, _), _) if found.real.ends_with(found.name()) => {
                found.real.to_string_lossy()
            }
            _ => self.entry_name(id),
        }
    }

    /// Where a class loader must start to find this file under the class's internal name.
    pub fn class_path_root(&self, id: ClassId, internal_name: &[u8]) -> Option<String> {
        let location = self.location(id).to_string().replace(MAIN_SEPARATOR, "/");
        let root = location
            .strip_suffix(".class")?
            .strip_suffix(&*text(internal_name))?;
        (root.is_empty() || root.ends_with('/')).then(|| root.to_owned())
    }

    pub(super) fn is_given_directly(&self, id: ClassId) -> bool {
        matches!(self.holder(id), (Container::File(found, _), _) if found.is_root())
    }

    fn holder(&self, id: ClassId) -> (&Container, usize) {
        let (first, holder, skipped) =
            &self.holders[self.holders.partition_point(|it| it.0 <= id) - 1];
        (holder, skipped + id.index() - first.index())
    }
}

fn open_all(files: &[Found]) -> Vec<Result<Content, Cause>> {
    let mut seen = FxHashMap::default();
    let mut originals = Vec::with_capacity(files.len());
    for (index, file) in files.iter().enumerate() {
        let is_read =
            file.is_root() || kind_of(&file.path) != Kind::Other || image::is_in_place(&file.path);
        originals.push(is_read.then(|| *seen.entry(file.real.as_os_str()).or_insert(index)));
    }
    let spill = Spill::default();
    let open = |(index, original): (usize, &Option<usize>)| match *original {
        None => Ok(Content::Other),
        Some(original) if original != index => Ok(Content::Alias(original)),
        Some(_) => open_file(&files[index], &spill),
    };
    originals.par_iter().enumerate().map(open).collect()
}

fn open_file(found: &Found, spill: &Spill) -> Result<Content, Cause> {
    let stamp = Stamp::at(&found.path)?;
    if kind_of(&found.path) == Kind::Class {
        return Ok(Content::Class(stamp));
    }
    let source = Source::new(&found.path, stamp);
    let mut magic = [0; 4];
    let is_archive = !found.is_root() && kind_of(&found.path) == Kind::Archive;
    if !is_archive && source.read_exact_at(&mut magic, 0).is_ok() && Image::starts(magic) {
        return Ok(Content::Image(Arc::new(Image::open(&found.path, source)?)));
    } else if !is_archive && !found.is_root() {
        return Ok(Content::Other);
    } else if magic == CLASS_MAGIC {
        return Ok(Content::Class(stamp));
    }
    match Archive::open(Location::file(&found.path), source, spill) {
        Err(Cause::Foreign) => Ok(Content::Foreign),
        archive => Ok(Content::Archive(Arc::new(archive?), stamp)),
    }
}

fn read_file(path: &Path, stamp: Stamp) -> Result<Vec<u8>, Cause> {
    limits::check_size(stamp.size, limits::ENTRY_SIZE)?;
    let mut bytes = vec![0; stamp.size as usize];
    let read = stamp.open(path)?.read_exact(&mut bytes);
    read.map_err(|error| stamp.check(path).err().unwrap_or(error.into()))?;
    Ok(bytes)
}
