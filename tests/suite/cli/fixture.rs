//! One small class with a finding of each severity, compiled once for all tests here.

use std::fs;
use std::sync::LazyLock;

use serde_json::Value;

use crate::support::*;

/// `proved` is an error, `grows` a warning, and `wide` a note.
pub const JOB_SOURCE: &str = r#"package com.acme;

public class Job {
    static long sink;

    static void proved() throws Exception {
        byte[] payload = new byte[8 << 20];
        sink += payload.length;
        Thread.sleep(60_000);
    }

    static void grows(java.nio.file.Path path) throws Exception {
        byte[] upload = java.nio.file.Files.readAllBytes(path);
        sink += upload.length;
        Thread.sleep(60_000);
    }

    static void wide() {
        long a = sink; sink += a; long b = sink; sink += b; long c = sink; sink += c;
        long d = sink; sink += d; long e = sink; sink += e; long f = sink; sink += f;
        long g = sink; sink += g; long h = sink; sink += h; long i = sink; sink += i;
        long j = sink; sink += j; long k = sink; sink += k; long l = sink; sink += l;
        long m = sink; sink += m; long n = sink; sink += n; long o = sink; sink += o;
        long p = sink; sink += p; long q = sink; sink += q; long r = sink; sink += r;
        long s = sink; sink += s; long t = sink; sink += t; long unread = sink;
    }
}
"#;

pub const JOB_CLASS: &str = "classes/com/acme/Job.class";

pub static JOB: LazyLock<Vec<u8>> = LazyLock::new(|| {
    let scratch = Scratch::new();
    scratch.compile(&[("com/acme/Job.java", JOB_SOURCE)]);
    fs::read(scratch.join(JOB_CLASS)).unwrap()
});

/// The statements of a finding whose variable is `name`, for sources that tests write.
pub fn leak(name: &str) -> String {
    format!("byte[] {name} = new byte[8 << 20]; System.out.println({name}.length); System.gc();")
}

/// A folder with `Job` in `classes`, and no sources.
pub fn project() -> Scratch {
    let scratch = Scratch::new();
    scratch.write(JOB_CLASS, &*JOB);
    scratch
}

/// The findings of `slotwise lint classes` with some flags. The lint must be complete.
#[track_caller]
pub fn findings(scratch: &Scratch, flags: &str) -> Vec<Value> {
    let arguments = format!("lint classes --format json --fail-on never {flags}");
    let report = run(scratch, &arguments).exits(0).json();
    list(&report, "findings").to_vec()
}

/// One field of each finding.
#[track_caller]
pub fn column(scratch: &Scratch, flags: &str, field: &str) -> Vec<String> {
    let cell = |finding: &Value| finding[field].as_str().unwrap_or("null").to_owned();
    findings(scratch, flags).iter().map(cell).collect()
}

/// A class with one string of its constant pool replaced.
pub fn renamed(class: &[u8], old: &str, new: &str) -> Vec<u8> {
    let entry = |text: &str| {
        [
            &[1][..],
            &(text.len() as u16).to_be_bytes(),
            text.as_bytes(),
        ]
        .concat()
    };
    let old = entry(old);
    let at = memchr::memmem::find(class, &old).unwrap();
    [&class[..at], &entry(new), &class[at + old.len()..]].concat()
}

/// An archive of one entry.
pub fn zip_of(name: &str, contents: &[u8]) -> Vec<u8> {
    use std::io::{Cursor, Write};
    let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
    zip.start_file(name, zip::write::SimpleFileOptions::default())
        .unwrap();
    zip.write_all(contents).unwrap();
    zip.finish().unwrap().into_inner()
}
