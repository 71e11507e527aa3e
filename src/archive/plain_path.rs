//! Spells a resolved path as people do.

use std::path::{Component, Path, PathBuf, Prefix};

/// On Windows `fs::canonicalize` gives `\\?\C:\a` for `C:\a`, and `\\?\UNC\host\share` for
/// `\\host\share`. Compare paths in that form, and show them in this.
pub fn plain_path(real: &Path) -> PathBuf {
    let plain = |component| match component {
        Component::Prefix(prefix) => match prefix.kind() {
            Prefix::VerbatimDisk(letter) => format!("{}:", char::from(letter)).into(),
            Prefix::VerbatimUNC(host, share) => {
                format!(r"\\{}\{}", host.display(), share.display()).into()
            }
            _ => PathBuf::from(prefix.as_os_str()),
        },
        _ => PathBuf::from(component.as_os_str()),
    };
    real.components().map(plain).collect()
}
