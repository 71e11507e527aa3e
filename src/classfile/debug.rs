//! Line numbers and local variable names (JVMS 4.7.12 to 4.7.14).

use std::ops::Range;

use super::bytes::Reader;
use super::{Code, InsnId, Malformed, Pool, PoolIndex, Slot};

pub(super) const LINES: &str = "LineNumberTable";
pub(super) const VARIABLES: &str = "LocalVariableTable";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Line {
    pub start: InsnId,
    pub number: u16,
}

impl Line {
    pub(super) fn parse(reader: &mut Reader, code: &Code) -> Result<Self, Malformed> {
        Ok(Self {
            start: code.at_or_after(reader.u16()?.into()),
            number: reader.u16()?,
        })
    }
}

/// A method's line numbers, ready for lookup.
#[derive(Clone, Debug, Default)]
pub struct Lines(Vec<Line>);

impl Lines {
    pub fn new(mut lines: Vec<Line>) -> Self {
        lines.sort_by_key(|line| line.start);
        Self(lines)
    }

    /// The line that a stack trace gives. Of several entries for one instruction, HotSpot takes
    /// the first for that instruction and the last for those that follow it.
    pub fn of(&self, id: InsnId) -> Option<u16> {
        self.at(self.0.partition_point(|line| line.start < id), id)
    }

    /// As [`of`](Self::of), without a search, for instructions that are asked about in order.
    pub fn in_order(&self) -> impl FnMut(InsnId) -> Option<u16> {
        let mut earlier = 0;
        move |id| {
            while self.0.get(earlier).is_some_and(|line| line.start < id) {
                earlier += 1;
            }
            self.at(earlier, id)
        }
    }

    #[inline]
    fn at(&self, earlier: usize, id: InsnId) -> Option<u16> {
        let (earlier, rest) = self.0.split_at(earlier);
        let exact = rest.first().filter(|line| line.start == id);
        exact.or(earlier.last()).map(|line| line.number)
    }

    /// The entries in the order of the code.
    pub fn entries(&self) -> &[Line] {
        &self.0
    }
}

/// An entry of the `LocalVariableTable` or the `LocalVariableTypeTable`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct LocalVariable {
    pub range: Range<InsnId>,
    pub name: PoolIndex,
    /// In the type table, a generic signature.
    pub descriptor: PoolIndex,
    pub slot: Slot,
}

impl LocalVariable {
    pub(super) fn parse(reader: &mut Reader, code: &Code) -> Result<Self, Malformed> {
        Ok(Self {
            range: parse_range(reader, code)?,
            name: reader.index()?,
            descriptor: reader.index()?,
            slot: Slot(reader.u16()?),
        })
    }
}

pub(super) fn parse_range(reader: &mut Reader, code: &Code) -> Result<Range<InsnId>, Malformed> {
    let (start, length) = (usize::from(reader.u16()?), usize::from(reader.u16()?));
    Ok(code.at_or_after(start)..code.at_or_after(start + length))
}

impl Code<'_> {
    /// Empty without debug information.
    pub fn lines(&self, pool: &Pool) -> Lines {
        Lines::new(self.debug_entries(pool, LINES, Line::parse))
    }

    /// Empty without debug information.
    pub fn local_variables(&self, pool: &Pool) -> Vec<LocalVariable> {
        self.debug_entries(pool, VARIABLES, LocalVariable::parse)
    }

    /// A debug table may be split over several attributes. A damaged one only costs names.
    fn debug_entries<T>(
        &self,
        pool: &Pool,
        name: &str,
        parse: fn(&mut Reader, &Code) -> Result<T, Malformed>,
    ) -> Vec<T> {
        let tables = self.attributes.named(pool, name);
        tables
            .filter_map(|table| Reader(table).list(|reader| parse(reader, self)).ok())
            .reduce(|mut all, more| {
                all.extend(more);
                all
            })
            .unwrap_or_default()
    }
}
