//! Chooses the classes of a classpath that are worth reading. A module names few of them, and to
//! read all would take far longer than to lint it.
//!
//! What is left out is unknown code, as it is without a classpath.

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use crate::archive::{ClassId, Inputs};
use crate::classfile::{ClassFile, descriptor, text};
use crate::ir::ClassKey;

/// How far references are followed: to the classes that the inputs name, and to those that these name.
const REFERENCES_FOLLOWED: u8 = 2;
/// So many names of a package, as in `com/acme/`, are taken to stand for one project.
const PROJECT_SEGMENTS: usize = 2;
/// Many projects share each of these, so there it takes one more.
const HOSTS: [&str; 6] = [
    "org/apache/",
    "org/eclipse/",
    "com/google/",
    "com/github/",
    "io/github/",
    "net/sf/",
];

/// The classes near the inputs, with all their supertypes, and those of the inputs' own project.
/// Another module may implement an interface without being named anywhere.
pub fn classpath_near(inputs: &Inputs, classpath: Inputs) -> Inputs {
    if classpath.is_empty() {
        return classpath;
    }
    let (files, mut named) = rayon::join(
        || Files::list(&classpath),
        || Named::in_all(inputs, inputs.ids().collect()),
    );
    let projects: FxHashSet<_> = named.own.iter().map(|it| project(it)).collect();
    let mut next: Vec<_> = files.of_projects(&projects);
    let (mut is_chosen, mut distance) = (vec![false; classpath.len()], 0);
    loop {
        let others = named
            .others
            .iter()
            .filter(|_| distance < REFERENCES_FOLLOWED);
        let names = named.own.iter().chain(&named.supertypes).chain(others);
        next.extend(names.flat_map(|name| files.named(name)));
        next.retain(|id| !std::mem::replace(&mut is_chosen[id.index()], true));
        if next.is_empty() {
            break;
        }
        named = Named::in_all(&classpath, std::mem::take(&mut next));
        distance = distance.saturating_add(1);
    }
    drop(files);
    classpath.only(|id| is_chosen[id.index()])
}

/// The start of a name or a path, up to and with the slash. It is empty for the unnamed package.
fn project(name: &str) -> &str {
    let is_hosted = HOSTS.iter().any(|it| name.starts_with(it));
    let slashes = name.match_indices('/');
    let slash = slashes
        .take(PROJECT_SEGMENTS + usize::from(is_hosted))
        .last();
    &name[..slash.map_or(0, |it| it.0 + 1)]
}

/// The internal names that occur in some classes.
#[derive(Default)]
struct Named {
    own: FxHashSet<String>,
    supertypes: FxHashSet<String>,
    others: FxHashSet<String>,
}

impl Named {
    /// Passes over what cannot be read, which the index reports.
    fn in_all(classes: &Inputs, ids: Vec<ClassId>) -> Self {
        let add = |mut named: Self, id| {
            let bytes = classes.read(id).unwrap_or_default();
            (ClassFile::parse(&bytes).iter()).for_each(|class| named.add(class));
            named
        };
        (ids.into_par_iter().fold(Self::default, add)).reduce(Self::default, Self::union)
    }

    fn add(&mut self, class: &ClassFile) {
        let add = |names: &mut FxHashSet<String>, name: &[u8]| {
            let name = text(name);
            if !names.contains(&*name) {
                names.insert(name.into_owned());
            }
        };
        add(&mut self.own, class.name);
        for name in class.superclass.iter().chain(&class.interfaces) {
            add(&mut self.supertypes, name);
        }
        // A declared type may be a resource, though no instruction names it.
        let results = class
            .methods
            .iter()
            .map(|it| descriptor::result(it.descriptor));
        let parameters = class
            .methods
            .iter()
            .flat_map(|it| descriptor::parameters(it.descriptor));
        let declared = class
            .fields
            .iter()
            .map(|it| it.descriptor)
            .chain(results)
            .chain(parameters);
        let types = declared.filter_map(descriptor::class_name);
        for name in class.pool.classes().map(|it| it.1).chain(types) {
            add(&mut self.others, name);
        }
    }

    fn union(mut self, other: Self) -> Self {
        self.own.extend(other.own);
        self.supertypes.extend(other.supertypes);
        self.others.extend(other.others);
        self
    }
}

/// The files of a classpath, by the last part of their path.
struct Files<'a> {
    classpath: &'a Inputs,
    by_simple_name: FxHashMap<ClassKey, SmallVec<ClassId, 2>>,
}

impl<'a> Files<'a> {
    fn list(classpath: &'a Inputs) -> Self {
        let key = |id| (simple_key(&classpath.class_path(id)), id);
        let keys: Vec<_> = classpath.par_ids().map(key).collect();
        let mut by_simple_name = FxHashMap::<_, SmallVec<_, _>>::default();
        by_simple_name.reserve(keys.len());
        for (key, id) in keys {
            by_simple_name.entry(key).or_default().push(id);
        }
        Self {
            classpath,
            by_simple_name,
        }
    }

    /// A file may lie below a prefix such as `BOOT-INF/classes`, or be given from within its package.
    fn named(&self, name: &str) -> impl Iterator<Item = ClassId> {
        let namesakes = self
            .by_simple_name
            .get(&simple_key(name))
            .into_iter()
            .flatten();
        namesakes.copied().filter(move |&id| {
            let path = self.classpath.class_path(id);
            path.ends_with(name) || name.ends_with(&path)
        })
    }

    fn of_projects(&self, projects: &FxHashSet<&str>) -> Vec<ClassId> {
        let is_of_one = |&id: &ClassId| projects.contains(project(&self.classpath.class_path(id)));
        self.classpath.par_ids().filter(is_of_one).collect()
    }
}

fn simple_key(name: &str) -> ClassKey {
    ClassKey::of(name.rsplit('/').next().unwrap_or_default().as_bytes())
}
