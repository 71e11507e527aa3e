//! Gets heap dumps out of real JVMs.

use std::env;
use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use serde_json::Value;

use super::audit;
use crate::support::*;

/// The JDK whose dumps are read. tests/long-checks repeats the tests with another.
pub fn tool(name: &str) -> Command {
    let jdk = env::var("SLOTWISE_DUMP_JDK").unwrap_or_else(|_| "jdk".into());
    Command::new(input(&format!("{jdk}/bin/{name}")))
}

/// Runs a program until it prints a line, and has `jcmd` dump its heap.
pub fn of_blocked(classes: &Path, java_args: &[&str], jcmd_args: &[&str]) -> PathBuf {
    let dump = classes.with_file_name("blocked.hprof");
    let mut java = tool("java");
    java.args(["-XX:TieredStopAtLevel=1", "-cp"])
        .arg(classes)
        .args(java_args);
    // The program ends when its input closes, also if this thread panics.
    let mut jvm = java
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn()
        .unwrap();
    let mut output = BufReader::new(jvm.stdout.take().unwrap()).lines();
    assert!(
        output.any(|line| line.unwrap() == "ready"),
        "{java:?} failed"
    );
    let mut jcmd = tool("jcmd");
    jcmd.args([&jvm.id().to_string(), "GC.heap_dump"])
        .args(jcmd_args)
        .arg(&dump)
        .succeed();
    assert!(jvm.wait().unwrap().success());
    dump
}

pub fn audit_with(classes: &Path, dump: &Path, flags: &[&str]) -> Outcome {
    audit(
        classes,
        &[&["--heap-dump", dump.to_str().unwrap()], flags].concat(),
    )
}

/// The findings that a dump shows to hold a megabyte or more.
pub fn culprits(report: &Value) -> Vec<&Value> {
    let is_culprit = |it: &&Value| it["measured"] == true && it["bytes"].as_u64() >= Some(1 << 20);
    list(report, "findings").iter().filter(is_culprit).collect()
}
