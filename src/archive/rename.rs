//! Puts a finished file in the place of another, in one step, as each system allows it.

use std::fs;
use std::io;
use std::path::Path;
use std::thread;
use std::time::Duration;

use super::Cause;
use super::source::Stamp;

/// Two seconds in all, which outlasts a virus scanner's look at a new file.
const RETRIES: usize = 40;
const PAUSE: Duration = Duration::from_millis(50);

/// Renames `new` over `old`, unless another file has taken the place of that.
pub fn over_input(new: &Path, old: &Path, stamp: Stamp) -> io::Result<()> {
    let check = |path| stamp.check(path).map_err(io::Error::other::<Cause>);
    when_closed(Some(stamp), || {
        check(old)?;
        // A build can still come between the check and a rename. After an exchange its file is there
        // to be seen, and to be put back.
        match exchange(new, old) {
            Ok(()) => check(new).or_else(|changed| exchange(new, old).and(Err(changed))),
            Err(_) => fs::rename(new, old),
        }
    })
}

/// Renames `new` to `place`, whether or not an earlier output is there.
pub fn over_output(new: &Path, place: &Path) -> io::Result<()> {
    let Ok(old) = fs::symlink_metadata(place) else {
        return when_closed(None, || fs::rename(new, place));
    };
    // The output of a read-only input is read-only, and Windows renames nothing over such a file.
    let is_protected = cfg!(windows) && old.is_file() && old.permissions().readonly();
    if is_protected {
        let mut writable = old.permissions();
        #[expect(clippy::permissions_set_readonly_false, reason = "not on Unix")]
        writable.set_readonly(false);
        fs::set_permissions(place, writable)?;
    }
    when_closed(Some(Stamp::of(&old)), || fs::rename(new, place)).inspect_err(|_| {
        if is_protected {
            let _ = fs::set_permissions(place, old.permissions());
        }
    })
}

/// Windows may refuse a rename while either file is open, in this process or in another.
fn when_closed(replaced: Option<Stamp>, rename: impl Fn() -> io::Result<()>) -> io::Result<()> {
    for _ in 0..RETRIES {
        replaced.inspect(|it| it.close_everywhere());
        match rename() {
            Err(error) if may_be_open(&error) => thread::sleep(PAUSE),
            result => return result,
        }
    }
    rename().map_err(|error| match may_be_open(&error) {
        true => io::Error::other(format!(
            "{error}; if a program such as a JVM has it open, stop that first"
        )),
        false => error,
    })
}

fn may_be_open(error: &io::Error) -> bool {
    const ERROR_ACCESS_DENIED: i32 = 5;
    const ERROR_SHARING_VIOLATION: i32 = 32;
    cfg!(windows)
        && matches!(
            error.raw_os_error(),
            Some(ERROR_ACCESS_DENIED | ERROR_SHARING_VIOLATION)
        )
}

#[cfg(any(target_os = "linux", target_vendor = "apple"))]
fn exchange(one: &Path, other: &Path) -> io::Result<()> {
    use rustix::fs::{CWD, RenameFlags, renameat_with};
    Ok(renameat_with(CWD, one, CWD, other, RenameFlags::EXCHANGE)?)
}

#[cfg(not(any(target_os = "linux", target_vendor = "apple")))]
fn exchange(_: &Path, _: &Path) -> io::Result<()> {
    Err(io::ErrorKind::Unsupported.into())
}
