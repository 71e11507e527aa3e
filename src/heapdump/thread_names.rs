//! The third pass: the threads' names, which are strings somewhere in the heap.

use std::io::{Read, Seek};

use rustc_hash::{FxHashMap, FxHashSet};

use super::Fault;
use super::catalog::Catalog;
use super::link::Linked;
use super::records::{Id, Object, Record, Records};
use super::stream::big_endian;

/// By thread object. A thread with no name, as virtual threads are, is called by its number.
pub fn read(
    source: &mut (impl Read + Seek),
    catalog: &Catalog,
    linked: &Linked,
) -> Result<FxHashMap<Id, String>, Fault> {
    let value = |class, fields: &[u8], owner, name| {
        let mut all = catalog
            .fields(class)
            .take_while(|&(_, _, at)| at < fields.len());
        let (_, field, at) =
            all.find(|&(class, field, _)| catalog.is_field(class, field, owner, name))?;
        fields.get(at..at + field.kind.width).map(big_endian)
    };

    // A string's one reference is to its characters. Early in JDK 8 the name is the characters.
    let threads: Vec<_> = (linked.threads.iter())
        .map(|(id, class, fields)| {
            let field = |name| value(*class, fields, "java/lang/Thread", name);
            let string = field("name").and_then(|id| catalog.index.get(id));
            let text =
                string.map(|string| *linked.graph.references(string).first().unwrap_or(&string));
            (*id, field("tid"), string.zip(text))
        })
        .collect();
    let mut wanted: FxHashSet<_> = (threads.iter().filter_map(|&(_, _, name)| name))
        .flat_map(|(string, text)| [string, text])
        .collect();

    let (mut utf16, mut texts) = (FxHashSet::default(), FxHashMap::default());
    let mut records = Records::new(source)?;
    while !wanted.is_empty()
        && let Some(record) = records.next()?
    {
        if let Record::Object(id, object) = record
            && let Some(number) = catalog.index.get(id)
            && wanted.remove(&number)
        {
            match object {
                Object::Instance { class, fields } => {
                    if value(class, fields, "java/lang/String", "coder") == Some(1) {
                        utf16.insert(number);
                    }
                }
                Object::Primitives {
                    element, contents, ..
                } => {
                    texts.insert(
                        number,
                        (element.letter, contents.unwrap_or_default().to_vec()),
                    );
                }
                Object::Array { .. } => {}
            }
        }
    }

    let names = threads.into_iter().filter_map(|(id, number, name)| {
        let name = name.and_then(|(string, text)| {
            let (letter, bytes) = texts.get(&text).filter(|(_, bytes)| !bytes.is_empty())?;
            Some(match letter {
                b'C' => decode(bytes, u16::from_be_bytes),
                _ if utf16.contains(&string) => decode(bytes, u16::from_le_bytes),
                _ => bytes.iter().copied().map(char::from).collect(),
            })
        });
        Some((id, name.or(number.map(|number| format!("#{number}")))?))
    });
    Ok(names.collect())
}

fn decode(bytes: &[u8], unit: fn([u8; 2]) -> u16) -> String {
    let units: Vec<_> = bytes.as_chunks().0.iter().copied().map(unit).collect();
    String::from_utf16_lossy(&units)
}
