//! The records at the end of an archive (APPNOTE 4.3.14 to 4.3.16).
//!
//! They are found as `java.util.zip.ZipFile` finds them. rawzip's own search is misled by a
//! signature within a comment, and by a launch script in front of a nested jar or of zip64.

use std::io;
use std::ops::Range;

use memchr::memmem;

use super::Cause;
use super::fields::{Field, Header};

const SIGNATURE: &[u8] = b"PK\x05\x06";
const LENGTH: usize = 22;
const COMMENT_LENGTH: Field = Field::new(20, 2);
/// The longest comment, and as much again for padding.
const SEARCHED: usize = 2 << 16;
const LOCATOR_LENGTH: usize = 20;
const LOCATOR_OFFSET: Field = Field::new(8, 8);
const ZIP64_LENGTH: usize = 56;

/// What the classic and the zip64 end record both say of the directory.
struct Summary {
    counts: [Field; 2],
    size: Field,
    offset: Field,
}

const CLASSIC: Summary = Summary {
    counts: [Field::new(8, 2), Field::new(10, 2)],
    size: Field::new(12, 4),
    offset: Field::new(16, 4),
};
const ZIP64: Summary = Summary {
    counts: [Field::new(24, 8), Field::new(32, 8)],
    size: Field::new(40, 8),
    offset: Field::new(48, 8),
};

pub struct End {
    /// The position that the archive's offsets count from: past a prefix that they ignore.
    pub base: usize,
    /// The zip64 end record, if there is one, follows it. Otherwise the classic one does.
    pub directory: Range<usize>,
    classic: usize,
}

/// How an edit changed the directory.
pub struct Shift {
    pub offset: i64,
    pub size: i64,
    pub count: i64,
}

impl End {
    pub fn find(bytes: &[u8]) -> Result<Self, Cause> {
        let from = bytes.len().saturating_sub(SEARCHED);
        memmem::rfind_iter(&bytes[from..], SIGNATURE)
            .find_map(|at| Self::at(bytes, from + at))
            .ok_or_else(|| {
                match memmem::find(&bytes[..bytes.len().min(SEARCHED)], Header::LOCAL.signature) {
                    Some(_) => Cause::Damaged("it is cut short, or its directory is missing"),
                    None => Cause::Foreign,
                }
            })
    }

    fn at(bytes: &[u8], classic: usize) -> Option<Self> {
        let record = bytes.get(classic..classic + LENGTH)?;
        let padding = bytes.get(classic + LENGTH + COMMENT_LENGTH.get(record) as usize..)?;
        if memmem::find(padding, SIGNATURE).is_some() {
            // That is the end of a damaged archive, of which this one is only a part.
            return None;
        }
        let (end, summary) =
            find_zip64(bytes, classic).map_or((classic, CLASSIC), |at| (at, ZIP64));
        let start = end.checked_sub(summary.size.get(&bytes[end..]) as usize)?;
        let base = start.checked_sub(summary.offset.get(&bytes[end..]) as usize)?;
        let plausible = if start == end {
            padding.is_empty()
        } else {
            bytes[start..].starts_with(Header::CENTRAL.signature) && !follows_header(&bytes[..base])
        };
        plausible.then_some(Self {
            base,
            directory: start..end,
            classic,
        })
    }

    /// Where the archive's comment starts.
    pub fn fixed_end(&self) -> usize {
        self.classic + LENGTH
    }

    /// Updates `tail`, a copy of everything after the directory.
    pub fn patch(&self, tail: &mut [u8], shift: &Shift) -> io::Result<()> {
        let (zip64, classic) = tail.split_at_mut(self.classic - self.directory.end);
        if zip64.is_empty() {
            return CLASSIC
                .shifts(shift)
                .into_iter()
                .try_for_each(|(field, by)| field.shift(classic, by));
        }
        for ((wide, by), (narrow, _)) in ZIP64.shifts(shift).into_iter().zip(CLASSIC.shifts(shift))
        {
            wide.shift(zip64, by)?;
            if narrow.get(classic) != narrow.max() {
                narrow.set(classic, wide.get(zip64).min(narrow.max()))?;
            }
        }
        let locator = zip64.len() - LOCATOR_LENGTH;
        LOCATOR_OFFSET.shift(&mut zip64[locator..], shift.offset + shift.size)
    }
}

impl Summary {
    fn shifts(&self, by: &Shift) -> [(Field, i64); 4] {
        let [here, total] = self.counts;
        [
            (here, by.count),
            (total, by.count),
            (self.size, by.size),
            (self.offset, by.offset),
        ]
    }
}

/// The last end record in a truncated fat jar is that of a jar stored in it, not its own.
fn follows_header(prefix: &[u8]) -> bool {
    let near = &prefix[prefix.len().saturating_sub(SEARCHED)..];
    memmem::find_iter(near, Header::LOCAL.signature)
        .any(|at| Header::LOCAL.length(&near[at..]) == Some(near.len() - at))
}

fn find_zip64(bytes: &[u8], classic: usize) -> Option<usize> {
    let locator = classic.checked_sub(LOCATOR_LENGTH)?;
    let adjacent = locator.checked_sub(ZIP64_LENGTH)?;
    if !bytes[locator..].starts_with(b"PK\x06\x07") {
        return None;
    }
    // Behind a prefix the locator's offset may be off, and even hit another archive's record.
    [adjacent, LOCATOR_OFFSET.get(&bytes[locator..]) as usize]
        .into_iter()
        .find(|&at| at <= adjacent && bytes[at..].starts_with(b"PK\x06\x06"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_zip64_record_in_the_prefix_is_not_taken_for_the_archives_own() {
        let record = [&b"PK\x06\x06"[..], &[0; ZIP64_LENGTH - 4]].concat();
        let locator = [&b"PK\x06\x07"[..], &[0; LOCATOR_LENGTH - 4]].concat();
        let bytes = [&record[..], &record, &locator].concat();
        assert_eq!(find_zip64(&bytes, bytes.len()), Some(ZIP64_LENGTH));
    }
}
