//! The zip format, read as the JDK reads it and edited by splicing.
//!
//! The central directory is the truth about entries. Local headers only say where data starts.

mod codec;
mod directory;
mod end;
mod fields;
mod splice;

use std::borrow::Cow;
use std::io::{self, BufWriter, Read, Write};
use std::ops::Range;
use std::path::Path;

use flate2::CrcWriter;
use flate2::read::DeflateDecoder;
use rawzip::{CompressionMethod, RangeReader};

use super::Cause;
use super::limits;
use super::region::Region;
use super::source::{Source, Stamp};
use super::spill::Spill;
pub use codec::Packed;
use directory::Directory;
pub use directory::Entry;
use end::End;
use fields::Header;
pub use splice::{Edit, Splicer};

const MISPLACED: Cause = Cause::Damaged("the entry is not where the directory says");
const BAD_STREAM: Cause = Cause::Damaged("the entry does not inflate to its declared size");
const BAD_CHECKSUM: Cause = Cause::Damaged("the entry's checksum does not match");

/// What a local header usually has beside its name. One read then gets both header and data.
const USUAL_HEADER: usize = 96;
const SPILL_BUFFER: usize = 1 << 20;

pub struct Zip {
    region: Region,
    end: End,
    directory: Directory,
}

impl Zip {
    pub fn open(region: Region) -> Result<Self, Cause> {
        let end = End::find(&region)?;
        Ok(Self {
            directory: Directory::read(&region, &end)?,
            region,
            end,
        })
    }

    pub fn open_file(path: &Path) -> Result<Self, Cause> {
        Self::open(Region::of_file(Source::new(path, Stamp::at(path)?))?)
    }

    fn source(&self) -> Option<&Source> {
        self.region.source()
    }

    /// In the order of their data in the file.
    pub fn entries(&self) -> &[Entry] {
        &self.directory.entries
    }

    pub fn name(&self, entry: &Entry) -> &[u8] {
        self.directory.name(entry)
    }

    /// The checked content of a small entry.
    pub fn read(&self, entry: &Entry) -> Result<Vec<u8>, Cause> {
        // A file that is being written looks damaged, but is not.
        let change = || self.source()?.check_unchanged().err();
        self.unpack(entry)
            .map_err(|cause| change().unwrap_or(cause))
    }

    fn unpack(&self, entry: &Entry) -> Result<Vec<u8>, Cause> {
        limits::check_size(entry.size, limits::ENTRY_SIZE)?;
        let length = limits::packed_length(entry.packed_size, entry.size);
        let (record, data) = self.record(entry, length)?;
        let data = match record
            .get(data.start - entry.local..)
            .and_then(|rest| rest.get(..length))
        {
            Some(data) => Cow::Borrowed(data),
            None => self.region.read(data.start..data.start + length)?,
        };
        let content = match entry.method {
            CompressionMethod::STORE => data.into_owned(),
            _ => codec::inflate(&data, entry.size as usize).ok_or(BAD_STREAM)?,
        };
        if libdeflater::crc32(&content) != entry.crc {
            return Err(BAD_CHECKSUM);
        }
        Ok(content)
    }

    /// The content of an entry of any size, for opening it as an archive.
    pub fn nested(&self, entry: &Entry, spill: &Spill) -> Result<Region, Cause> {
        let (_, data) = self.record(entry, 0)?;
        if entry.method == CompressionMethod::STORE {
            // Each class within has a checksum of its own, which spares reading all of it here.
            return Ok(self.region.part(data));
        }
        if spill.take_memory(entry.size) {
            return Ok(Region::owned(self.read(entry)?));
        }
        let (part, region) = spill.take_part(entry.size)?;
        let mut sink = CrcWriter::new(BufWriter::with_capacity(SPILL_BUFFER, part));
        let end = data.start + limits::packed_length(entry.packed_size, entry.size);
        let packed = RangeReader::new(&self.region, data.start as u64..end as u64);
        match io::copy(&mut DeflateDecoder::new(packed).take(entry.size), &mut sink) {
            Ok(size) if size == entry.size => sink.flush()?,
            Err(error) if error.raw_os_error().is_some() => return Err(error.into()),
            Err(error) => return Err(error.downcast().unwrap_or(BAD_STREAM)),
            Ok(_) => return Err(BAD_STREAM),
        }
        if sink.crc().sum() != entry.crc {
            return Err(BAD_CHECKSUM);
        }
        Ok(region)
    }

    /// The start of a stored or deflated entry's record, likely with `more` bytes of its data, and
    /// where all of the data lies.
    fn record(&self, entry: &Entry, more: usize) -> Result<(Cow<'_, [u8]>, Range<usize>), Cause> {
        if entry.encrypted {
            return Err(Cause::Encrypted);
        }
        if ![CompressionMethod::STORE, CompressionMethod::DEFLATE].contains(&entry.method) {
            return Err(Cause::Compression(entry.method.as_u16()));
        }
        let length = USUAL_HEADER + self.name(entry).len() + more;
        let record = self
            .region
            .read(entry.local..entry.local.saturating_add(length))?;
        let start = entry.local + Header::LOCAL.length(&record).ok_or(MISPLACED)?;
        match start.checked_add(entry.packed_size) {
            Some(end) if end <= self.end.directory.start => Ok((record, start..end)),
            _ => Err(MISPLACED),
        }
    }
}
