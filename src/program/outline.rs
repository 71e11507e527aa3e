//! All that the index keeps of a class.

use std::ops::Range;

use super::library::{Library, TypeFlags};
use super::markers::has_watched_instances;
use crate::classfile::{Access, ClassFile, Code, Malformed, Member, text};
use crate::ir::{
    Arena, Body, Builder, ClassKey, Interner, Lambda, MemberKey, Mentions, Operation, Position,
    TypeKey,
};

const VOLATILE: Access = Access(0x0040);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MemberKind {
    /// A method with a body.
    Method,
    /// Its code is damaged, or too tangled to have a body.
    Unreadable,
    Native,
    Abstract,
    Field,
    /// A volatile boolean field, by which one thread tells another to stop.
    Flag,
}

/// When a method is analysed. What goes into a field is news to all that read it, so the methods
/// that fill fields come first, with what they call.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Stage {
    Initialisers,
    Writers,
    Rest,
}

impl Stage {
    pub const ALL: [Self; 3] = [Self::Initialisers, Self::Writers, Self::Rest];

    fn of(method: &Member, body: Body) -> Self {
        let puts = body.select(|it| matches!(it, Operation::Put(_)));
        let mut stored = puts.filter_map(|put| body.operation(put.operand(1)));
        match stored.any(|it| !matches!(it, Operation::Parameter(_))) {
            true if method.name.starts_with(b"<") => Self::Initialisers,
            true => Self::Writers,
            false => Self::Rest,
        }
    }
}

#[derive(Clone, Debug)]
pub struct MemberOutline {
    pub signature: MemberKey,
    pub access: Access,
    pub kind: MemberKind,
    pub stage: Stage,
    pub makes_attachments: bool,
    pub max_locals: u16,
    /// The slots beyond those of the parameters.
    pub own_slots: u16,
    name_end: u32,
    body_end: Position,
}

impl MemberOutline {
    pub fn has_code(&self) -> bool {
        matches!(self.kind, MemberKind::Method | MemberKind::Unreadable)
    }
}

/// Its members are numbered as in the class file, with the fields after the methods.
#[derive(Clone, Debug)]
pub struct Outline {
    pub key: ClassKey,
    /// The superclass comes first.
    pub supertypes: Box<[ClassKey]>,
    pub access: Access,
    pub in_library: bool,
    /// What the class itself says about its instances.
    pub flags: TypeFlags,
    /// The classes that its instance fields refer to.
    pub field_types: Box<[TypeKey]>,
    pub lambdas: Box<[Lambda]>,
    pub members: Box<[MemberOutline]>,
    by_signature: Box<[(MemberKey, u32)]>,
    /// The name of the class and then those of the methods.
    names: Box<[u8]>,
    name_end: u32,
    arena: Arena,
}

/// One thread's buffers for outlining classes.
#[derive(Default)]
pub struct Outliner {
    builder: Builder,
    arena: Arena,
}

impl Outliner {
    /// Gives `fault` each method whose code is malformed.
    pub fn outline(
        &mut self,
        class: &ClassFile,
        library: &Library,
        interner: &Interner,
        mut fault: impl FnMut(&Member, Malformed),
    ) -> Outline {
        let Self { builder, arena } = self;
        let (mut mentions, mut code) = (Mentions::new(class), Code::default());
        let mut names = class.name.to_vec();
        let mut members = Vec::with_capacity(class.methods.len() + class.fields.len());
        arena.truncate(Position::default());
        for method in &class.methods {
            let start = arena.end();
            let built = method.code.map(|attribute| {
                code.decode_again(attribute, &class.pool)?;
                builder.build(&mut mentions, (method, &code), arena, None)
            });
            let kind = match built.map(|it| it.map_err(|error| fault(method, error))) {
                Some(Ok(true)) => MemberKind::Method,
                Some(_) => MemberKind::Unreadable,
                None if method.access.has(Access::NATIVE) => MemberKind::Native,
                None => MemberKind::Abstract,
            };
            names.extend_from_slice(method.name);
            let max_locals = method.max_locals().unwrap_or(0);
            members.push(MemberOutline {
                signature: MemberKey::of(method.name, method.descriptor),
                access: method.access,
                kind,
                stage: Stage::of(method, arena.since(start)),
                makes_attachments: makes_attachments(method),
                max_locals,
                own_slots: max_locals.saturating_sub(builder.parameter_slots()),
                name_end: names.len() as u32,
                body_end: arena.end(),
            });
        }
        members.extend(class.fields.iter().map(|field| MemberOutline {
            signature: MemberKey::of(field.name, field.descriptor),
            access: field.access,
            kind: match field.descriptor {
                b"Z" if field.access.has(VOLATILE) => MemberKind::Flag,
                _ => MemberKind::Field,
            },
            stage: Stage::Rest,
            makes_attachments: false,
            max_locals: 0,
            own_slots: 0,
            name_end: names.len() as u32,
            body_end: arena.end(),
        }));

        let symbols = interner.intern(&mentions.all);
        arena.link(&symbols);
        let lambdas = builder.take_lambdas().map(|lambda| Lambda {
            body: symbols[lambda.body.index()],
            ..lambda
        });
        let mut by_signature: Box<[_]> = members.iter().map(|it| it.signature).zip(0..).collect();
        by_signature.sort_unstable();
        let supertypes = class.superclass.iter().chain(&class.interfaces);
        let field_types =
            (class.instance_fields()).map(|it| TypeKey::of_descriptor(it.descriptor).element());
        Outline {
            key: ClassKey::of(class.name),
            supertypes: supertypes.map(|name| ClassKey::of(name)).collect(),
            access: class.access,
            in_library: library.packages.contain(class.name),
            flags: own_flags(class, library),
            field_types: field_types.filter(|key| key.is_reference()).collect(),
            lambdas: lambdas.collect(),
            members: members.into(),
            by_signature,
            names: names.into(),
            name_end: class.name.len() as u32,
            arena: arena.clone(),
        }
    }
}

/// Whether it has the name by which a subclass of `ThreadLocal` or `ClassValue` makes its values.
pub fn makes_attachments(method: &Member) -> bool {
    matches!(method.name, b"initialValue" | b"computeValue") && !method.is_static()
}

fn own_flags(class: &ClassFile, library: &Library) -> TypeFlags {
    let superclass = class.superclass.unwrap_or_default();
    let is_simple = matches!(superclass, b"java/lang/Object" | b"java/lang/Record");
    let has_only_numbers = || class.instance_fields().all(|it| it.descriptor.len() == 1);
    let is_flat = |it: &Member| {
        it.descriptor.len() == 1
            || it.descriptor.starts_with(b"Ljava/lang/") && it.descriptor != b"Ljava/lang/Object;"
    };
    if has_watched_instances(class, library) {
        TypeFlags::KEEP_ALIVE
    } else if is_simple && class.access.has(Access::FINAL) && has_only_numbers() {
        TypeFlags::TRIVIAL | TypeFlags::FLAT
    } else if is_simple
        && !class.access.has(Access::INTERFACE)
        && class.instance_fields().all(is_flat)
    {
        TypeFlags::FLAT
    } else {
        TypeFlags::empty()
    }
}

impl Outline {
    pub fn find(&self, signature: MemberKey) -> Option<usize> {
        let found = (self.by_signature).binary_search_by_key(&signature, |it| it.0);
        Some(self.by_signature[found.ok()?].1 as usize)
    }

    #[inline]
    pub fn body(&self, member: usize) -> Body<'_> {
        let start = self.members[..member].last().map(|it| it.body_end);
        (self.arena).between(start.unwrap_or_default(), self.members[member].body_end)
    }

    pub fn method_name(&self, method: usize) -> String {
        let name = |range: Range<u32>| text(&self.names[range.start as usize..range.end as usize]);
        let start = (self.members[..method].last()).map_or(self.name_end, |it| it.name_end);
        let class = name(0..self.name_end);
        let simple = class.rsplit('/').next().unwrap_or_default();
        format!("{simple}.{}", name(start..self.members[method].name_end))
    }
}
