//! Resolves a symbol to what it can run: one member, several, or code that only the tables describe.
//!
//! It is a class hierarchy analysis. It errs towards "unknown", but it is no proof, since a class
//! that it does not see may override a method.

use smallvec::SmallVec;

use super::hierarchy::{Hierarchy, TypeId};
use super::library::{Behaviour, Library, Model};
use super::members::{Members, NodeId};
use super::outline::MemberKind;
use crate::classfile::Access;
use crate::ir::{Lambda, Operands, Symbol, TypeKey, Usage};

/// A call with more targets than this is as good as unknown.
const MAX_TARGETS: usize = 8;
/// The targets of a call on a type with more subtypes and lambdas than this are not looked for.
const MAX_SUBTYPES: usize = 64;

pub enum Resolution {
    Member(NodeId),
    Stub(Stub),
}

/// What stands in for a callee that is not simply one member.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub struct Stub {
    pub implementation: Implementation,
    /// What the tables say, whichever code runs.
    pub model: Model,
    pub references: Operands,
    pub integers: Operands,
    pub has_receiver: bool,
    pub is_constructor: bool,
    pub returns_reference: bool,
    pub returns_nothing: bool,
    /// The type of what it allocates, if the tables give that a size.
    pub makes: TypeKey,
}

#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub enum Implementation {
    #[default]
    Unknown,
    /// A library's, of which the model says all.
    Library,
    /// The same, but the program has classes or lambdas of its own for that type.
    LibraryOrOwn,
    Among(Box<Targets>),
}

#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub struct Targets {
    methods: Vec<NodeId>,
    lambdas: Vec<Lambda>,
}

impl Stub {
    fn new(implementation: Implementation, model: Model, symbol: &Symbol) -> Self {
        let is_sized = (model.behaviour).intersects(Behaviour::PRESIZED | Behaviour::READS_ALL);
        Self {
            implementation,
            model,
            references: symbol.references,
            integers: symbol.integers,
            has_receiver: symbol.usage.has_receiver(),
            is_constructor: symbol.is_constructor,
            returns_reference: symbol.result.is_reference(),
            returns_nothing: symbol.returns_nothing,
            makes: match symbol.result.is_reference() {
                _ if !is_sized => TypeKey::REFERENCE,
                true => symbol.result,
                false => TypeKey::of_class(symbol.owner),
            },
        }
    }

    /// The program's methods and lambdas that it may run.
    pub fn targets(&self) -> (&[NodeId], &[Lambda]) {
        match &self.implementation {
            Implementation::Among(targets) => (&targets.methods, &targets.lambdas),
            _ => (&[], &[]),
        }
    }
}

pub struct Resolver<'a> {
    pub members: &'a Members,
    pub hierarchy: &'a Hierarchy,
    pub library: &'a Library,
    /// The classes from here on are the classpath's.
    pub input_count: u32,
    /// From here on, they may have subtypes that were not read.
    pub closed_count: u32,
}

impl Resolver<'_> {
    pub fn resolve(&self, symbol: &Symbol) -> Resolution {
        let owner = self.hierarchy.find(symbol.owner);
        let declarer = self.declarer(owner, symbol);
        let declared = || declarer.iter().flat_map(|&it| self.declared(it, symbol));
        if symbol.usage == Usage::Field {
            let told = self.model(owner.as_slice(), symbol).behaviour & Behaviour::OF_FIELDS;
            let mut unknown = Stub::default();
            unknown.model.behaviour = told;
            let field = declared().next().filter(|_| told.is_empty());
            return field.map_or(Resolution::Stub(unknown), Resolution::Member);
        }
        let stub =
            |implementation, model| Resolution::Stub(Stub::new(implementation, model, symbol));
        let inherited = self.model(self.hierarchy.ancestors(owner), symbol);
        let modelled = || match owner.filter(|_| symbol.usage == Usage::Virtual) {
            Some(owner) if self.is_implemented(owner) => {
                stub(Implementation::LibraryOrOwn, inherited)
            }
            _ => stub(Implementation::Library, inherited),
        };
        let is_the_librarys = match declarer {
            Some(_) => declared().any(|node| self.members.outline(node).in_library),
            None => symbol.in_library || self.inherits_only_from_tables(owner),
        };
        let nearest: SmallVec<_, 2> = [owner, declarer].into_iter().flatten().collect();
        let mut own = self.model(&nearest, symbol);
        // The code of a large library lets nearly everything escape, so giving it would lose findings.
        let is_beside_inputs =
            || !declared().any(|node| self.members.place(node).0 < self.input_count);
        if is_the_librarys
            && (!Behaviour::FOR_FIELDS.contains(inherited.behaviour) || is_beside_inputs())
            || declarer.is_none() && inherited.behaviour.intersects(Behaviour::HOLDING)
            || (own.behaviour).intersects(Behaviour::HOLDING | Behaviour::READS_ALL)
        {
            return modelled();
        }
        own.behaviour |= inherited.behaviour & (Behaviour::CLOSES | Behaviour::FOR_FIELDS);
        // Anyone may implement a library's interface, so the program's own classes say little.
        let declarer = declarer.filter(|_| !self.is_library_interface(owner));
        let targets = declarer.and_then(|declarer| self.targets(owner, declarer, symbol));
        let says_all =
            Behaviour::HOLDING | Behaviour::READS_ALL | Behaviour::PRESIZED | Behaviour::TAKES;
        let count = |it: &Targets| it.methods.len() + it.lambdas.len();
        let is_left_open = targets.as_ref().is_some_and(|it| count(it) == 0) && !is_beside_inputs();
        match targets.filter(|it| (1..=MAX_TARGETS).contains(&count(it))) {
            Some(Targets { methods, lambdas })
                if methods.len() == 1 && lambdas.is_empty() && own.behaviour.is_empty() =>
            {
                Resolution::Member(methods[0])
            }
            Some(targets) => stub(Implementation::Among(Box::new(targets)), own),
            None if is_the_librarys || inherited.behaviour.intersects(says_all) => modelled(),
            None if symbol.is_finder => {
                own.behaviour |= Behaviour::READS_ALL;
                stub(Implementation::Library, own)
            }
            // A framework implements it, as it does a client or a repository, or else a plug-in does.
            None if is_left_open => {
                own.behaviour = inherited.behaviour | Behaviour::REQUESTS;
                stub(Implementation::Unknown, own)
            }
            None => stub(Implementation::Unknown, inherited),
        }
    }

    /// `classes` go from near to far.
    fn model(&self, classes: &[TypeId], symbol: &Symbol) -> Model {
        let listed = (classes.iter().map(|&id| &self.hierarchy[id])).filter(|it| it.is_listed);
        let models = listed.map(|class| self.library.model(class.key, symbol));
        models.fold(Model::default(), Model::inherit)
    }

    /// Whether a method that the program does not declare must be one of a library's.
    fn inherits_only_from_tables(&self, owner: Option<TypeId>) -> bool {
        let is_defined = |id: TypeId| !self.hierarchy[id].definitions.is_empty();
        let is_known = |&id: &TypeId| self.hierarchy[id].is_listed || is_defined(id);
        owner.is_some_and(is_defined) && self.hierarchy.ancestors(owner).iter().all(is_known)
    }

    /// Whether the inputs have lambdas or classes of their own for a library's type. A driver on the
    /// classpath is part of the library.
    fn is_implemented(&self, owner: TypeId) -> bool {
        let known = &self.hierarchy[owner];
        let is_input = |&id: &TypeId| {
            self.hierarchy[id]
                .definitions
                .first()
                .is_some_and(|&it| it < self.input_count)
        };
        known.has_lambdas_in_inputs || known.subtypes.iter().take(MAX_SUBTYPES).any(is_input)
    }

    fn is_library_interface(&self, owner: Option<TypeId>) -> bool {
        let definitions = owner.iter().flat_map(|&it| &self.hierarchy[it].definitions);
        // Whether a class is a library's follows from its name.
        (definitions.filter_map(|&class| self.members.class(class)))
            .take_while(|class| class.in_library)
            .any(|class| class.access.has(Access::INTERFACE))
    }

    /// The member in each class of this name.
    fn declared(&self, class: TypeId, symbol: &Symbol) -> impl Iterator<Item = NodeId> {
        (self.members).find_all(&self.hierarchy[class].definitions, symbol.signature)
    }

    fn declarer(&self, class: Option<TypeId>, symbol: &Symbol) -> Option<TypeId> {
        let mut ancestors = self.hierarchy.ancestors(class).iter().copied();
        ancestors.find(|&ancestor| self.declared(ancestor, symbol).next().is_some())
    }

    /// None if the type has too many subtypes, or the method is abstract and not all of them were read.
    fn targets(&self, owner: Option<TypeId>, declarer: TypeId, symbol: &Symbol) -> Option<Targets> {
        let mut targets = Targets::default();
        self.add_methods(&mut targets, declarer, symbol);
        let is_final = |&method: &NodeId| {
            let access = self.members[method].access;
            access.has(Access::FINAL) || access.has(Access::PRIVATE)
        };
        if symbol.usage != Usage::Virtual || targets.methods.iter().any(is_final) {
            return Some(targets);
        }
        let is_abstract = targets.methods.is_empty();
        let definitions = &self.hierarchy[owner?].definitions;
        if is_abstract && definitions.iter().all(|&it| it >= self.closed_count) {
            return None;
        }
        let (mut family, mut visited) = (SmallVec::<TypeId, 16>::from([owner?]), 0);
        while let Some(&class) = family.get(visited) {
            visited += 1;
            let known = &self.hierarchy[class];
            if family.len() + known.subtypes.len() + known.lambdas.len() > MAX_SUBTYPES
                || targets.methods.len() > MAX_TARGETS
            {
                return None;
            }
            for subtype in &known.subtypes {
                if !family.contains(subtype) {
                    family.push(*subtype);
                }
            }
            // A class may implement an interface with a method that it inherits.
            let inherited_from = is_abstract.then(|| self.declarer(Some(class), symbol));
            let implementer = inherited_from.flatten().unwrap_or(class);
            self.add_methods(&mut targets, implementer, symbol);
            (targets.lambdas).extend(known.lambdas.iter().filter(|it| it.method == symbol.name));
        }
        Some(targets)
    }

    fn add_methods(&self, targets: &mut Targets, class: TypeId, symbol: &Symbol) {
        let is_concrete = |&node: &NodeId| self.members[node].kind != MemberKind::Abstract;
        let mut methods = self.declared(class, symbol).filter(is_concrete).peekable();
        // Those of one name come together, so the first tells of all.
        if (methods.peek()).is_some_and(|it| !targets.methods.contains(it)) {
            targets.methods.extend(methods);
        }
    }
}
