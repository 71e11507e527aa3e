//! Dumps that are cut short, or are no dumps.

use std::io::Write;

use flate2::Compression;
use flate2::write::GzEncoder;

use super::dumps::{audit_with, culprits};
use super::hprof::one_frame;
use crate::support::*;

const HOLD: &str = "class Hold { static void run(byte[] data) {\n    for (;;) {}\n} }";

fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = GzEncoder::new(Vec::new(), Compression::fast());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

#[track_caller]
fn assert_refused(bytes: &[u8], cause: &str) {
    let scratch = Scratch::new();
    let dump = scratch.write("heap.hprof", bytes);
    let outcome = audit_with(&repository("corpus/demo.jar"), &dump, &[]).exits(2);
    assert!(
        outcome.stderr.contains("heap.hprof: ") && outcome.stderr.contains(cause),
        "{outcome}"
    );
    assert_eq!(outcome.stdout, "");
}

#[test]
fn a_running_frame_in_a_dump_with_short_identifiers_is_read() {
    let scratch = Scratch::new();
    let classes = scratch.compile(&[("Hold.java", HOLD)]);
    let dump = scratch.write("heap.hprof", one_frame("Hold", "run", "([B)V", 2, 2 << 20));
    let report = audit_with(&classes, &dump, &[]).exits(1).json();
    assert_eq!(culprits(&report)[0]["variable"], "data");

    for (method, line, why) in [
        ("walk", 2, "is missing"),
        ("run", 9, "has no code at line 9"),
    ] {
        let dump = scratch.write("heap.hprof", one_frame("Hold", method, "([B)V", line, 8));
        let outcome = audit_with(&classes, &dump, &[]).exits(2);
        assert!(outcome.stderr.contains(why), "{outcome}");
    }
}

#[test]
fn a_dump_cut_anywhere_is_called_truncated() {
    let dump = one_frame("Hold", "run", "([B)V", 2, 8);
    // The last cut falls between two records.
    for length in (0..dump.len())
        .step_by(7)
        .chain([dump.len() - 1, dump.len() - 9])
    {
        assert_refused(&dump[..length], "truncated");
    }
    let (first, second) = dump.split_at(100);
    let members = [gzip(first), gzip(second)];
    assert_refused(&members[0], "truncated");
    assert_refused(&members.concat()[..members[0].len() + 30], "truncated");
}

#[test]
fn other_files_are_named_for_what_they_are() {
    assert_refused(b"PK\x03\x04 and so on", "not an HPROF heap dump");
    assert_refused(&gzip(b"a log, not a heap dump"), "not an HPROF heap dump");
    let mut dump = one_frame("Hold", "run", "([B)V", 2, 8);
    let last_root = dump.len() - 9 - 13;
    dump[last_root] = 0x77;
    assert_refused(&dump, "damaged: an unknown heap record 0x77");
}
