//! Chooses the classes of a classpath that are worth reading. A module names few of them, and to
//! read all would take far longer than to lint it.
//!
//! What is left out is unknown code, as it is without a classpath.

use rayon::prelude::*;
use rustc_hash::FxHashSet;

use crate::archive::{ClassId, Inputs, SimpleName, Sought};
use crate::classfile::{ClassFile, descriptor, text};

/// How far references are followed: to the classes that the inputs name, and to those that these name.
const REFERENCES_FOLLOWED: usize = 2;
/// Beyond those only supertypes are, and no real class has so long a line of them.
const MAX_DISTANCE: usize = 128;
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

#[derive(Default)]
pub struct Classpath {
    pub(super) classes: Inputs,
    /// So many come first whose subtypes are all among the classes too.
    pub(super) closed: usize,
}

impl Classpath {
    pub fn whole(classes: Inputs) -> Self {
        let closed = classes.len();
        Self { classes, closed }
    }

    /// The classes of the inputs' own project, since another module may implement an interface
    /// without being named anywhere. Then those near the inputs, with all their supertypes.
    pub fn near(inputs: &Inputs, all: Inputs) -> Self {
        if all.is_empty() {
            return Self::whole(all);
        }
        let (files, mut named) = rayon::join(
            || Files::list(&all),
            || Named::in_all(inputs, &Vec::from_iter(inputs.ids())),
        );
        let mut chosen = files.of_projects(&named.own.iter().map(|it| project(it)).collect());
        let (closed, mut seen) = (chosen.len(), FxHashSet::from_iter(chosen.iter().copied()));
        let mut unread = 0;
        for distance in 0..MAX_DISTANCE {
            if distance >= REFERENCES_FOLLOWED {
                named.others.clear();
            }
            let names = [&named.own, &named.supertypes, &named.others]
                .into_iter()
                .flatten();
            let found = files.named(&names.map(String::as_str).collect());
            chosen.extend(found.into_iter().filter(|&id| seen.insert(id)));
            if unread == chosen.len() {
                break;
            }
            named = Named::in_all(&all, &chosen[unread..]);
            unread = chosen.len();
        }
        chosen[closed..].sort_unstable();
        let classes = all.only(&chosen);
        Self { classes, closed }
    }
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
    fn in_all(classes: &Inputs, ids: &[ClassId]) -> Self {
        let add = |mut named: Self, &id| {
            let bytes = classes.read(id).unwrap_or_default();
            (ClassFile::parse(&bytes).iter()).for_each(|class| named.add(class));
            named
        };
        (ids.par_iter().fold(Self::default, add)).reduce(Self::default, Self::union)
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
        let fields = class.fields.iter().map(|it| it.descriptor);
        let signatures = class.methods.iter().flat_map(|it| {
            descriptor::parameters(it.descriptor).chain([descriptor::result(it.descriptor)])
        });
        let types = fields.chain(signatures).filter_map(descriptor::class_name);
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

/// The files of a classpath. Few have a wanted simple name, which is quick to test.
struct Files<'a> {
    classpath: &'a Inputs,
    /// By class.
    simple_names: Vec<SimpleName>,
}

impl<'a> Files<'a> {
    fn list(classpath: &'a Inputs) -> Self {
        let key = |id| SimpleName::of(&classpath.class_path(id));
        Self {
            classpath,
            simple_names: classpath.par_ids().map(key).collect(),
        }
    }

    fn named(&self, names: &FxHashSet<&str>) -> Vec<ClassId> {
        let sought = Sought::new(names.iter().map(|&name| (name, ())));
        let may_fit = |id: &ClassId| sought.has(self.simple_names[id.index()]);
        let fits = |&id: &ClassId| {
            sought
                .fitting(&self.classpath.class_path(id))
                .next()
                .is_some()
        };
        self.classpath.ids().filter(may_fit).filter(fits).collect()
    }

    fn of_projects(&self, projects: &FxHashSet<&str>) -> Vec<ClassId> {
        let is_of_one = |&id: &ClassId| projects.contains(project(&self.classpath.class_path(id)));
        self.classpath.par_ids().filter(is_of_one).collect()
    }
}
