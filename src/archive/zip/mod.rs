//! The zip format, read as the JDK reads it and edited by splicing.
//!
//! The central directory is the truth about entries. Local headers only say where data starts.

mod codec;
mod end;
mod fields;
mod splice;

use std::borrow::Cow;
use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::ops::Range;

use flate2::CrcWriter;
use flate2::bufread::DeflateDecoder;
use rawzip::{CompressionMethod, ZipLocator};

use super::Cause;
use super::limits::{self, Allowance};
use super::region::Region;
pub use codec::Packed;
use end::End;
use fields::Header;
pub use splice::{Edit, Splicer};

const BAD_DIRECTORY: Cause = Cause::Damaged("its directory cannot be read");
const BAD_STREAM: Cause = Cause::Damaged("the entry does not inflate to its declared size");
const BAD_CHECKSUM: Cause = Cause::Damaged("the entry's checksum does not match");

pub struct Zip {
    region: Region,
    end: End,
    /// In the order of their data in the file.
    entries: Vec<Entry>,
}

/// What the central directory says of an entry. Positions count from the start of the region.
pub struct Entry {
    central: usize,
    local: usize,
    packed_size: usize,
    pub size: u64,
    crc: u32,
    method: CompressionMethod,
    encrypted: bool,
}

impl Zip {
    pub fn open(region: Region) -> Result<Self, Cause> {
        let end = End::find(region.bytes())?;
        let mut entries = read_directory(&region, &end).map_err(|_| BAD_DIRECTORY)?;
        entries.sort_by_key(|entry| entry.local);
        Ok(Self {
            region,
            end,
            entries,
        })
    }

    pub fn map(file: &File) -> Result<Self, Cause> {
        Self::open(Region::map(file)?)
    }

    pub fn entries(&self) -> &[Entry] {
        &self.entries
    }

    pub fn name(&self, entry: &Entry) -> &[u8] {
        Header::CENTRAL.name(&self.region.bytes()[entry.central..])
    }

    /// The checked content of a small entry.
    pub fn read(&self, entry: &Entry) -> Result<Cow<'_, [u8]>, Cause> {
        limits::check_size(entry.size, limits::ENTRY_SIZE)?;
        let data = self.region.read(self.data(entry)?);
        let content = match entry.method {
            CompressionMethod::STORE => Cow::Borrowed(data),
            _ => codec::inflate(data, entry.size as usize)
                .ok_or(BAD_STREAM)?
                .into(),
        };
        if libdeflater::crc32(&content) != entry.crc {
            return Err(BAD_CHECKSUM);
        }
        Ok(content)
    }

    /// The content of an entry of any size, for opening it as an archive.
    pub fn nested(&self, entry: &Entry, memory: &Allowance) -> Result<Region, Cause> {
        let data = self.data(entry)?;
        if entry.method == CompressionMethod::STORE {
            // Each class within has a checksum of its own, which spares reading all of it here.
            Ok(self.region.part(data))
        } else if memory.take(entry.size) {
            Ok(Region::owned(self.read(entry)?.into_owned()))
        } else {
            let file = tempfile::tempfile()?;
            let mut sink = CrcWriter::new(BufWriter::with_capacity(1 << 20, &file));
            let mut source =
                io::Read::take(DeflateDecoder::new(self.region.read(data)), entry.size);
            match io::copy(&mut source, &mut sink) {
                Ok(size) if size == entry.size => sink.flush()?,
                Err(error) if error.raw_os_error().is_some() => return Err(error.into()),
                _ => return Err(BAD_STREAM),
            }
            if sink.crc().sum() != entry.crc {
                return Err(BAD_CHECKSUM);
            }
            Ok(Region::map(&file)?)
        }
    }

    /// Where the entry's data lies, if it is stored or deflated.
    fn data(&self, entry: &Entry) -> Result<Range<usize>, Cause> {
        if entry.encrypted {
            return Err(Cause::Encrypted);
        }
        if ![CompressionMethod::STORE, CompressionMethod::DEFLATE].contains(&entry.method) {
            return Err(Cause::Compression(entry.method.as_u16()));
        }
        let locate = || {
            let records = &self.region.bytes()[..self.end.directory.start];
            let start = entry.local + Header::LOCAL.length(records.get(entry.local..)?)?;
            let end = start.checked_add(entry.packed_size)?;
            (end <= records.len()).then_some(start..end)
        };
        locate().ok_or(Cause::Damaged("the entry is not where the directory says"))
    }
}

fn read_directory(region: &Region, end: &End) -> Result<Vec<Entry>, rawzip::Error> {
    let directory = region.read(end.directory.clone());
    if directory.is_empty() {
        return Ok(Vec::new());
    }
    // rawzip is shown the archive without its prefix, and pointed at the end that the JDK picks.
    let mut buffer = vec![
        0;
        directory
            .len()
            .clamp(128, rawzip::MAX_CENTRAL_DIRECTORY_RECORD_SIZE)
    ];
    let archive = ZipLocator::new()
        .locate_in_reader(
            &region.bytes()[end.base..],
            &mut buffer,
            (end.fixed_end() - end.base) as u64,
        )
        .map_err(|(_, error)| error)?;
    let position = |offset: u64| end.base.saturating_add(offset as usize);
    if position(archive.directory_offset()) != end.directory.start {
        return Err(rawzip::ErrorKind::InvalidEndOfCentralDirectory.into());
    }
    let mut records = archive.entries(&mut buffer);
    let mut entries = Vec::new();
    while let Some(record) = records.next_entry()? {
        let method = record.compression_method();
        entries.push(Entry {
            central: position(record.central_directory_offset()),
            local: position(record.local_header_offset()),
            packed_size: record.compressed_size_hint() as usize,
            size: match method {
                CompressionMethod::STORE => record.compressed_size_hint(),
                _ => record.uncompressed_size_hint(),
            },
            crc: record.crc32(),
            method,
            encrypted: record.flags().is_encrypted(),
        });
    }
    Ok(entries)
}
