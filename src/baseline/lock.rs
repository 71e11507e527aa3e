//! Makes the processes that renew one baseline take turns, with no lock file in the repository.
//!
//! The baseline itself cannot carry the lock: it is replaced by a rename, and on Windows a lock
//! keeps readers out. So its folder does. Where a folder cannot be locked, as on Windows and NFS,
//! an empty file in the temporary folder stands in for it.

use std::fs::{File, TryLockError};
use std::io::{self, ErrorKind};
use std::path::Path;
use std::time::{Duration, Instant};
use std::{env, thread};

use xxhash_rust::xxh3::xxh3_128;

/// A turn takes milliseconds. Whoever holds the lock this long is some other program.
const PATIENCE: Duration = Duration::from_secs(120);
const RETRY_AFTER: Duration = Duration::from_millis(5);

/// Held until it is dropped, or the process ends.
pub struct FolderLock {
    _locked: File,
}

impl FolderLock {
    pub fn acquire(folder: &Path) -> io::Result<Self> {
        match File::open(folder).and_then(Self::wait_for) {
            Err(error) if error.kind() != ErrorKind::TimedOut => Self::wait_for(stand_in(folder)?),
            outcome => outcome,
        }
    }

    fn wait_for(file: File) -> io::Result<Self> {
        let start = Instant::now();
        while start.elapsed() < PATIENCE {
            match file.try_lock() {
                Ok(()) => return Ok(Self { _locked: file }),
                Err(TryLockError::WouldBlock) => thread::sleep(RETRY_AFTER),
                Err(TryLockError::Error(error)) => return Err(error),
            }
        }
        let cause = "another program keeps its folder locked";
        Err(io::Error::new(ErrorKind::TimedOut, cause))
    }
}

/// It is never removed, since the next process may have opened it already.
fn stand_in(folder: &Path) -> io::Result<File> {
    let digest = xxh3_128(folder.canonicalize()?.as_os_str().as_encoded_bytes());
    let path = env::temp_dir().join(format!("slotwise-{digest:032x}.lock"));
    let opened = File::options()
        .read(true)
        .append(true)
        .create(true)
        .open(&path);
    opened.map_err(|error| io::Error::other(format!("cannot lock {}: {error}", path.display())))
}
