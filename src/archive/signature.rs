//! Recognises a jar's signature, and removes it (JAR File Specification, "Signed JAR File").

use super::Problem;
use super::kind::has_extension;
use super::tree::Archive;
use super::zip::{Edit, Packed};

#[derive(Clone, Copy, PartialEq, Eq)]
enum Part {
    Manifest,
    SignatureFile,
    SignatureBlock,
}

fn part(path: &[u8]) -> Option<Part> {
    let (folder, name) = path.split_at_checked("META-INF/".len())?;
    if !folder.eq_ignore_ascii_case(b"META-INF/") || name.contains(&b'/') {
        None
    } else if name.eq_ignore_ascii_case(b"MANIFEST.MF") {
        Some(Part::Manifest)
    } else if has_extension(name, ".SF") {
        Some(Part::SignatureFile)
    } else {
        let is_block = [".RSA", ".DSA", ".EC"]
            .iter()
            .any(|extension| has_extension(name, extension))
            || name
                .get(..4)
                .is_some_and(|start| start.eq_ignore_ascii_case(b"SIG-"));
        is_block.then_some(Part::SignatureBlock)
    }
}

fn parts(archive: &Archive) -> impl Iterator<Item = (usize, Part)> {
    (0..archive.zip.entries().len()).filter_map(|index| Some((index, part(archive.name(index))?)))
}

/// Java takes a jar for unsigned unless it has both a signature file and a block.
pub fn is_signed(archive: &Archive) -> bool {
    let has = |wanted| parts(archive).any(|(_, part)| part == wanted);
    has(Part::SignatureFile) && has(Part::SignatureBlock)
}

/// The edits that leave the jar unsigned, by entry index.
pub fn strip(archive: &Archive) -> Result<Vec<(usize, Edit)>, Problem> {
    let edit = |(index, part)| {
        let content = archive.read(index)?;
        if part != Part::Manifest {
            return Ok((index, Edit::Remove));
        }
        let manifest = without_digests(&content);
        Ok((
            index,
            Edit::Replace(Packed::new(&archive.zip.entries()[index], manifest)),
        ))
    };
    parts(archive).map(edit).collect()
}

/// Stale digests would fail the next signature, if it uses another algorithm.
fn without_digests(manifest: &[u8]) -> Vec<u8> {
    let mut kept = Vec::new();
    // Where the current section starts in `kept`, and whether it says more than its name.
    let (mut section, mut has_content) = (0, true);
    let mut in_digest = false;
    for line in manifest.split_inclusive(|&byte| byte == b'\n') {
        let is_blank = matches!(line, b"\n" | b"\r\n");
        if !line.starts_with(b" ") {
            let key = line.split(|&byte| byte == b':').next().unwrap_or_default();
            in_digest = section > 0 && has_extension(key, "-Digest");
            has_content |= !(is_blank || in_digest || key.eq_ignore_ascii_case(b"Name"));
        }
        if !in_digest {
            kept.extend_from_slice(line);
        }
        if is_blank {
            if has_content {
                section = kept.len();
            }
            kept.truncate(section);
            has_content = false;
        }
    }
    kept
}

#[cfg(test)]
mod tests {
    use super::without_digests;

    #[test]
    fn only_digests_and_emptied_sections_leave_the_manifest() {
        let signed = "Manifest-Version: 1.0\r\nOwn-Digest: main\r\n\r\n\
            Name: a/very/long\r\n /A.class\r\nSHA-512-Digest: abc\r\n def\r\n\r\n\
            Name: a/\r\nSHA1-Digest: x\r\nSealed: true\r\n\r\n";
        let unsigned =
            "Manifest-Version: 1.0\r\nOwn-Digest: main\r\n\r\nName: a/\r\nSealed: true\r\n\r\n";
        assert_eq!(without_digests(signed.as_bytes()), unsigned.as_bytes());
    }
}
