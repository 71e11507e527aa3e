//! Finds the annotations, such as `ReachabilitySensitive`, by which code asks to be left rooted.

use memchr::memmem::Finder;

use crate::classfile::{Attributes, ClassFile, Code, Member, PoolIndex};
use crate::retention::summary::Library;

pub struct KeepAnnotations<'a> {
    class: &'a ClassFile<'a>,
    /// The pool's entries that name such an annotation. Nearly always none.
    descriptors: Vec<(PoolIndex, &'a [u8])>,
}

impl<'a> KeepAnnotations<'a> {
    pub fn new(class: &'a ClassFile<'a>, library: &Library) -> Self {
        let mentioned = |name: &&Finder| name.find(class.pool.bytes).is_some();
        let mut descriptors = Vec::new();
        for name in library.keep_annotations.iter().filter(mentioned) {
            let indexes = (1..class.pool.count()).map(|index| PoolIndex(index as u16));
            let strings = indexes.filter_map(|index| Some((index, class.pool.utf8(index).ok()?)));
            descriptors.extend(
                strings.filter(|(_, descriptor)| has_simple_name(descriptor, name.needle())),
            );
        }
        Self { class, descriptors }
    }

    /// Whether the class or one of its instance members is annotated.
    pub fn mark_instances(&self) -> bool {
        let members = self.class.fields.iter().chain(&self.class.methods);
        let attributes = members
            .filter(|member| !member.is_static())
            .map(|member| member.attributes);
        !self.descriptors.is_empty()
            && attributes
                .chain([self.class.attributes])
                .any(|attributes| self.mark(attributes))
    }

    /// Whether the method, its class, or one of its parameters or variables is annotated.
    pub fn mark_variables(&self, method: &Member<'a>, code: &Code<'a>) -> bool {
        if self.descriptors.is_empty() {
            return false;
        }
        self.mark(self.class.attributes)
            || self.mark(method.attributes)
            || self.may_mark_within(method.attributes)
            || self.may_mark_within(code.attributes)
    }

    fn mark(&self, attributes: Attributes<'a>) -> bool {
        let is_ours = |found: &[u8]| {
            self.descriptors
                .iter()
                .any(|&(_, descriptor)| descriptor == found)
        };
        let annotations = attributes.annotations(&self.class.pool);
        annotations
            .iter()
            .any(|annotation| is_ours(annotation.descriptor))
    }

    /// Looks for the annotation's index among the bytes of parameter and type annotations. A
    /// chance match only keeps a method's values as they were.
    fn may_mark_within(&self, attributes: Attributes<'a>) -> bool {
        let holds_annotations = |name: &[u8]| {
            name.ends_with(b"ParameterAnnotations") || name.ends_with(b"TypeAnnotations")
        };
        let mut lists = attributes.iter().filter(|attribute| {
            self.class
                .pool
                .utf8(attribute.name)
                .is_ok_and(holds_annotations)
        });
        lists.any(|list| {
            let is_there = |(index, _): &(PoolIndex, _)| {
                list.contents
                    .windows(2)
                    .any(|pair| pair == index.0.to_be_bytes())
            };
            self.descriptors.iter().any(is_there)
        })
    }
}

fn has_simple_name(descriptor: &[u8], name: &[u8]) -> bool {
    let qualifier = descriptor
        .strip_suffix(b";")
        .and_then(|rest| rest.strip_suffix(name));
    matches!(qualifier, Some([b'L'] | [b'L', .., b'/' | b'$']))
}
