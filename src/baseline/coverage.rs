//! Which entries of a baseline a run looked for. Of any other, it cannot say that it is fixed.

use std::cell::OnceCell;
use std::path::Path;

use rustc_hash::FxHashMap;

use super::identity::{Identity, without_numbers};
use crate::archive::ClassId;
use crate::classfile::{ClassFile, Member, dotted, text};
use crate::config::Config;
use crate::intake::Intake;
use crate::suppress::Filter;

/// The classes, methods and rules of one run. Making one costs nothing.
pub struct Coverage<'a> {
    intake: &'a Intake,
    config: &'a Config,
    /// The inputs with a `$` in their name, by their simple name without numbers.
    nested: OnceCell<FxHashMap<String, Vec<ClassId>>>,
}

impl<'a> Coverage<'a> {
    pub fn new(intake: &'a Intake, config: &'a Config) -> Self {
        let nested = OnceCell::new();
        Self {
            intake,
            config,
            nested,
        }
    }

    /// Whether the entry's rule ran, its class is an input, and no pattern left its method out.
    pub fn includes(&self, entry: &Identity) -> bool {
        if !entry
            .rule
            .parse()
            .is_ok_and(|rule| self.config.enabled(rule))
        {
            return false;
        }
        // `Job$` stands for every anonymous class of `Job`, and the entry may be for any of them.
        let candidates = self.candidates(&entry.class).into_iter();
        let selected = candidates.filter_map(|id| self.selects(id, entry));
        selected.reduce(|all, next| all && next).unwrap_or(false)
    }

    /// The inputs that may have this name once their numbers are dropped.
    fn candidates(&self, class: &str) -> Vec<ClassId> {
        let internal_name = class.replace('.', "/");
        let internal_name = cesu8::to_java_cesu8(&internal_name);
        let mut candidates = Vec::from_iter(self.intake.program.copies(&internal_name));
        let simple_name = class.rsplit_once('.').map_or(class, |(_, name)| name);
        if simple_name.contains('$') {
            let nested = self.nested.get_or_init(|| self.list_nested());
            candidates.extend(nested.get(simple_name).into_iter().flatten());
        }
        candidates
    }

    /// Goes by the names of the files, so that none need be read.
    fn list_nested(&self) -> FxHashMap<String, Vec<ClassId>> {
        let mut nested = FxHashMap::<_, Vec<_>>::default();
        for id in self.intake.inputs.ids() {
            let path = self.intake.inputs.entry_name(id);
            let stem = Path::new(&*path).file_stem().and_then(|it| it.to_str());
            if let Some(name) = stem.filter(|name| name.contains('$')) {
                nested.entry(without_numbers(name)).or_default().push(id);
            }
        }
        nested
    }

    /// Whether the patterns let the entry's method through. None if this is not its class.
    fn selects(&self, id: ClassId, entry: &Identity) -> Option<bool> {
        let bytes = self.intake.inputs.read(id).ok()?;
        let class = ClassFile::parse(&bytes).ok()?;
        if without_numbers(&dotted(class.name)) != entry.class {
            return None;
        }
        let lookup = |name: &[u8]| self.intake.class_bytes(name);
        let filter = Filter::new(self.config, &class, &lookup);
        let meant = class.methods.iter().filter(|method| {
            let host = filter.host(method);
            let Member {
                name, descriptor, ..
            } = host.unwrap_or(**method);
            host.is_some() == entry.lambda
                && without_numbers(&(text(name) + text(descriptor))) == entry.method
        });
        let mut meant = meant.peekable();
        Some(match meant.peek() {
            Some(_) => meant.all(|method| filter.selects(method)),
            None => filter.would_select(&entry.method),
        })
    }
}
