//! Builds the index, and finds classes in it by name.

use std::borrow::Cow;
use std::sync::OnceLock;

use rayon::prelude::*;

use super::call_graph::CallGraph;
use super::classpath::Classpath;
use super::hierarchy::Hierarchy;
use super::keep_alives::KeepAlives;
use super::members::{Members, NodeId};
use super::reading::{Fault, Remark, read_all};
use super::targets::Resolver;
use super::types::Types;
use super::users::Users;
use crate::archive::{ClassId, Inputs};
use crate::classfile::{ClassFile, Member};
use crate::config::Config;
use crate::flow::Flow;
use crate::ir::{ClassKey, Interner, Symbols, TypeKey};

/// A jar and the folder that it was made from have two copies of each class.
const MAX_COPIES_COMPARED: usize = 8;

pub struct Program {
    pub keep_alives: KeepAlives,
    pub symbols: Symbols,
    pub members: Members,
    pub types: Types,
    pub calls: CallGraph,
    /// In the order of the classes.
    pub faults: Vec<Fault>,
    /// The inputs of a version that slotwise does not know, in order.
    pub newer_classes: Vec<ClassId>,
    pub(super) hierarchy: Hierarchy,
    classpath: Inputs,
    users: OnceLock<Users>,
}

impl Program {
    /// Reads every class of the inputs and of `classpath`.
    pub fn index(inputs: &Inputs, classpath: Classpath, config: &Config) -> Self {
        // From outside the pool, each of the many short parallel steps would wait for a wake-up.
        rayon::scope(|_| Self::index_in_pool(inputs, classpath, config))
    }

    fn index_in_pool(inputs: &Inputs, classpath: Classpath, config: &Config) -> Self {
        let keep_alives = KeepAlives::new(&config.tables);
        let library = &keep_alives.library;
        let Classpath {
            classes: classpath,
            closed,
        } = classpath;
        let class_count = inputs.len() + classpath.len();
        let interner = Interner::new(&library.packages, class_count);
        let progress = (config.progress).pass("Reading", class_count);
        let read = |classes| read_all(classes, library, &interner, &progress);
        let (outlines, remarks): (_, Vec<Remark>) = read(inputs).chain(read(&classpath)).unzip();
        let newer_classes = (inputs.ids().filter(|id| remarks[id.index()].is_newer)).collect();
        let unopened = classpath.problems().iter().cloned().map(Fault::unreadable);
        let faults = (remarks.into_iter().flat_map(|it| it.faults).chain(unopened)).collect();
        let (symbols, described) = interner.finish();
        let members = Members::new(outlines);
        let hierarchy = Hierarchy::new(&members.outlines, inputs.len(), library);
        let types = Types::infer(&hierarchy, &members.outlines, library);
        let resolver = Resolver {
            members: &members,
            hierarchy: &hierarchy,
            library,
            input_count: inputs.len() as u32,
            closed_count: (inputs.len() + closed) as u32,
        };
        Self {
            calls: CallGraph::link(&resolver, &described, &types),
            keep_alives,
            symbols,
            members,
            types,
            faults,
            newer_classes,
            hierarchy,
            classpath,
            users: OnceLock::new(),
        }
    }

    /// Whether a field of `holder`, or of what its fields refer to, is declared as such a type.
    pub fn may_refer_to(
        &self,
        holder: TypeKey,
        depth: usize,
        is_it: &dyn Fn(TypeKey) -> bool,
    ) -> bool {
        let class = self.hierarchy.of_type(holder.element());
        let lineage = self.hierarchy.ancestors(class).iter();
        let outlines =
            lineage.filter_map(|&it| self.members.class(*self.hierarchy[it].definitions.first()?));
        let mut fields = outlines.flat_map(|it| it.field_types.iter().copied());
        fields.any(|it| is_it(it) || depth > 1 && self.may_refer_to(it, depth - 1, is_it))
    }

    /// Every class with this internal name, as a multi-release jar has several.
    pub(super) fn definitions(&self, name: &[u8]) -> &[u32] {
        let known = self.hierarchy.find(ClassKey::of(name));
        known.map_or(&[], |it| &self.hierarchy[it].definitions)
    }

    /// Those of them that are inputs.
    pub fn copies(&self, name: &[u8]) -> impl Iterator<Item = ClassId> + use<'_> {
        let input_count = self.members.outlines.len() - self.classpath.len();
        let all = self.definitions(name).iter().map(|&class| ClassId(class));
        all.filter(move |id| id.index() < input_count)
    }

    pub fn find(&self, name: &[u8]) -> Option<ClassId> {
        self.copies(name).next()
    }

    /// The bytes of an input or of a class of the classpath.
    pub(super) fn read<'a>(&'a self, inputs: &'a Inputs, class: u32) -> Option<Cow<'a, [u8]>> {
        match class.checked_sub(inputs.len() as u32) {
            None => inputs.read(ClassId(class)).ok(),
            Some(nth) => self.classpath.read(ClassId(nth)).ok(),
        }
    }

    /// Reads a method's class again. None if it has no code, or that is malformed.
    pub fn with_code<T>(
        &self,
        inputs: &Inputs,
        method: NodeId,
        look: impl FnOnce(&ClassFile, &Member, &Flow) -> T,
    ) -> Option<T> {
        let (class, index) = self.members.place(method);
        let bytes = self.read(inputs, class)?;
        let class = ClassFile::parse(&bytes).ok()?;
        let method = class.methods.get(index)?;
        Some(look(&class, method, &Flow::new(&class, method).ok()??))
    }

    /// Only searches for uses need them, so they are found when the first does.
    pub fn users(&self) -> &Users {
        self.users
            .get_or_init(|| Users::new(&self.members, &self.calls))
    }

    /// The bytes of the class `name` that the class `user` will run with. That is only known if it
    /// ships beside `user`, since a library can be replaced, and if no other copy differs.
    pub fn definition_beside(&self, user: &[u8], name: &[u8], inputs: &Inputs) -> Option<Vec<u8>> {
        let all = self.definitions(name);
        if all.len().max(self.definitions(user).len()) > MAX_COPIES_COMPARED {
            return None;
        }
        let roots = |name| (self.copies(name)).map(move |id| inputs.class_path_root(id, name));
        let offered: Vec<_> = roots(name).flatten().collect();
        if !roots(user).all(|root| root.is_some_and(|root| offered.contains(&root))) {
            return None;
        }
        let bytes = self.read(inputs, *all.first()?)?;
        let is_same = |&other| self.read(inputs, other).is_some_and(|it| it == bytes);
        all[1..].iter().all(is_same).then(|| bytes.into_owned())
    }

    /// By internal names. None if some supertype of the class is unknown, and may lead to `ancestor`.
    pub fn is_subtype(&self, class: &[u8], ancestor: &[u8]) -> Option<bool> {
        let (class, ancestor) = (ClassKey::of(class), ClassKey::of(ancestor));
        let id = self.hierarchy.find(class);
        let known = (self.hierarchy.ancestors(id).iter()).map(|&id| &self.hierarchy[id]);
        if class == ancestor || known.clone().any(|known| known.key == ancestor) {
            return Some(true);
        }
        // The last is `Object`.
        let is_complete = known.rev().skip(1).all(|it| !it.definitions.is_empty());
        (id.is_some() && is_complete).then_some(false)
    }
}
