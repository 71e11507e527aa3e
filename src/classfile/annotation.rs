//! Annotations on classes and members (JVMS 4.7.16).

use super::bytes::Reader;
use super::{Attributes, Constant, Malformed, Pool, PoolIndex};

/// Real annotations nest a few levels; the limit keeps recursion off the end of the stack.
const MAX_NESTING: usize = 256;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum AnnotationValue<'a> {
    String(&'a [u8]),
    Int(i32),
}

#[derive(Clone, Debug)]
pub struct Annotation<'a> {
    /// The annotation's type: `Ljava/lang/Deprecated;`.
    pub descriptor: &'a [u8],
    /// Its strings and ints by element name. An array gives one pair for each item.
    pub values: Vec<(&'a [u8], AnnotationValue<'a>)>,
}

impl<'a> Attributes<'a> {
    /// The visible and the invisible annotations. Like the JVM, this passes over a list that it
    /// cannot read.
    pub fn annotations(self, pool: &Pool<'a>) -> Vec<Annotation<'a>> {
        ["RuntimeVisibleAnnotations", "RuntimeInvisibleAnnotations"]
            .into_iter()
            .filter_map(|name| self.find(pool, name))
            .filter_map(|list| Reader(list).list(|reader| read(reader, pool)).ok())
            .flatten()
            .collect()
    }
}

fn read<'a>(reader: &mut Reader<'a>, pool: &Pool<'a>) -> Result<Annotation<'a>, Malformed> {
    let mut values = Vec::new();
    let descriptor = walk(reader, 0, &mut |name, tag, index| {
        let value = match (tag, pool.utf8(index), pool.constant(index)) {
            (b's', Ok(string), _) => AnnotationValue::String(string),
            (b'I', _, Ok(Constant::Int(int))) => AnnotationValue::Int(int),
            _ => return,
        };
        values.extend(pool.utf8(name).map(|name| (name, value)));
    })?;
    Ok(Annotation {
        descriptor: pool.utf8(descriptor)?,
        values,
    })
}

pub(super) fn skip(reader: &mut Reader) -> Result<(), Malformed> {
    walk(reader, 0, &mut |_, _, _| {}).map(drop)
}

/// Takes an element's name, and the tag and constant of one of its values.
type Visit<'v> = dyn FnMut(PoolIndex, u8, PoolIndex) + 'v;

/// Reads one annotation and returns its type.
fn walk(reader: &mut Reader, depth: usize, visit: &mut Visit) -> Result<PoolIndex, Malformed> {
    let descriptor = reader.index()?;
    for _ in 0..reader.u16()? {
        let name = reader.index()?;
        walk_value(reader, depth, name, visit)?;
    }
    Ok(descriptor)
}

fn walk_value(
    reader: &mut Reader,
    depth: usize,
    name: PoolIndex,
    visit: &mut Visit,
) -> Result<(), Malformed> {
    if depth > MAX_NESTING {
        return Err(Malformed::PastLimit("nested annotations"));
    }
    match reader.u8()? {
        b'e' => reader.take(4).map(drop),
        b'@' => walk(reader, depth + 1, &mut |_, _, _| {}).map(drop),
        b'[' => (0..reader.u16()?).try_for_each(|_| walk_value(reader, depth + 1, name, visit)),
        tag => reader.index().map(|constant| visit(name, tag, constant)),
    }
}
