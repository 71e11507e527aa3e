//! The code that bears on some owners: an index of only the classes that can use their fields.

use std::cell::RefCell;
use std::rc::Rc;

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::given::GivenClasses;
use crate::archive::{ClassId, Inputs, endings};
use crate::classfile::{ClassFile, text};
use crate::config::Config;
use crate::flow::VarId;
use crate::heap::{Classes, FieldId, lambda_host};
use crate::program::{Classpath, NodeId, Program, Uses, field_uses, variable_uses};

/// So few classes are indexed in less time than it takes to choose among them.
const FEW_CLASSES: usize = 1000;

pub struct Code<'c> {
    pub given: &'c GivenClasses<'c>,
    pub classes: &'c Classes,
    pub inputs: Inputs,
    pub program: Program,
    /// Whether all loaded classes are in the index.
    pub is_complete: bool,
    /// Whether any of them walks over the fields of whatever it is given.
    pub reflects: bool,
    /// The loaded classes that are in the index, in its order.
    chosen: Vec<ClassId>,
    uses: RefCell<FxHashMap<FieldId, Option<Rc<Uses>>>>,
}

impl<'c> Code<'c> {
    /// Takes the loaded classes that name any of `wanted` or a subclass, and all that are nested with one.
    pub fn new(
        given: &'c GivenClasses,
        classes: &'c Classes,
        wanted: &[&[u8]],
        config: &Config,
    ) -> Self {
        let wanted: FxHashSet<_> = wanted
            .iter()
            .map(|&it| lambda_host(it).unwrap_or(it))
            .collect();
        let wanted: FxHashSet<_> = wanted
            .into_iter()
            .filter(|it| !given.copies(it).is_empty())
            .collect();
        let is_named = |class| {
            classes
                .lineage(class)
                .any(|it| wanted.contains(&*classes[it].name))
        };
        let named: FxHashSet<_> = classes
            .ids()
            .filter(|&it| is_named(it))
            .map(|it| &*classes[it].name)
            .collect();
        let is_complete = given.loaded.len() <= FEW_CLASSES;
        let look = |id| {
            let look = |class: &ClassFile| {
                let is_wanted = is_complete || class.pool.classes().any(|it| named.contains(it.1));
                (id, is_wanted, class.pool.mentions(b"getDeclaredFields"))
            };
            given.with_copy(id, look)
        };
        let loaded = given.loaded.par_ids().filter(|_| !wanted.is_empty());
        let looks: Vec<_> = loaded.filter_map(look).collect();
        let chosen: Vec<_> = looks.iter().filter(|it| it.1).map(|it| it.0).collect();

        // A nested class can read a private field, and may simply not have been loaded yet.
        let nests: FxHashSet<_> = wanted
            .iter()
            .map(|it| outermost(&text(it)).to_owned())
            .collect();
        let unloaded = |inputs: &'c Inputs| {
            let is_due = |&id: &ClassId| {
                let path = inputs.class_path(id);
                path.contains('$')
                    && endings(&path)
                        .find(|it| nests.contains(outermost(it)))
                        .is_some_and(|it| given.copies(it.as_bytes()).is_empty())
            };
            let ids = inputs
                .par_ids()
                .filter(|_| !nests.is_empty())
                .filter(is_due);
            ids.map(|id| (inputs, id)).collect::<Vec<_>>()
        };
        let all = chosen.iter().map(|&id| (&given.loaded, id));
        let inputs =
            Inputs::selection(all.chain(given.all.into_iter().flat_map(unloaded))).cached();

        Self {
            given,
            classes,
            program: Program::index(&inputs, Classpath::default(), config),
            inputs,
            is_complete,
            reflects: looks.iter().any(|it| it.2),
            chosen,
            uses: RefCell::default(),
        }
    }

    /// None if its class is not given, or was not asked for.
    pub fn field_uses(&self, id: FieldId) -> Option<Rc<Uses>> {
        let field = &self.classes[id];
        let find =
            || field_uses(&self.program, &self.inputs, &field.class, &field.name).map(Rc::new);
        self.uses
            .borrow_mut()
            .entry(id)
            .or_insert_with(find)
            .clone()
    }

    pub fn variable_uses(
        &self,
        (class, method, variable): (ClassId, usize, VarId),
    ) -> Option<Rc<Uses>> {
        let class = self.chosen.binary_search(&class).ok()?;
        let method = NodeId::new(self.program.members.of_class(class as u32).nth(method)?);
        variable_uses(&self.program, &self.inputs, method, variable).map(Rc::new)
    }

    /// What `look` finds in each class of the index.
    pub fn search<T: Send>(&self, look: impl Fn(ClassId, &ClassFile) -> Vec<T> + Sync) -> Vec<T> {
        let inputs = &self.inputs;
        let search = |id| Some(look(id, &ClassFile::parse(&inputs.read(id).ok()?).ok()?));
        inputs.par_ids().filter_map(search).flatten_iter().collect()
    }
}

fn outermost(name: &str) -> &str {
    name.split('$').next().unwrap_or_default()
}
