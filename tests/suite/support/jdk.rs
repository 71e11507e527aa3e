//! The JDK's tools and ecj, set up to start quickly.

use std::env;
use std::ffi::{OsStr, OsString};
use std::path::Path;
use std::process::Command;

use super::{Run, files_below, input};

/// Short runs finish sooner without the optimising compiler. A later flag overrides these.
const QUICK_START: [&str; 2] = ["-XX:TieredStopAtLevel=1", "-XX:-UsePerfData"];

pub fn java() -> Command {
    let mut command = Command::new(input("jdk/bin/java"));
    command.args(QUICK_START);
    command
}

/// Another program of the JDK: `javap`, `jarsigner`, `jcmd`, `jmod` and so on.
pub fn jdk_tool(name: &str) -> Command {
    let mut command = Command::new(input(&format!("jdk/bin/{name}")));
    command.args(QUICK_START.map(|flag| format!("-J{flag}")));
    command
}

/// Joins paths for `-cp`.
pub fn classpath(entries: impl IntoIterator<Item = impl AsRef<OsStr>>) -> OsString {
    env::join_paths(entries).unwrap()
}

/// Compiles a source file, or all in a folder, into `classes`. Pass `-g` for variable names.
#[track_caller]
pub fn javac(sources: impl AsRef<Path>, classes: impl AsRef<Path>, flags: &[&str]) {
    compile(jdk_tool("javac"), sources.as_ref(), classes.as_ref(), flags);
}

/// As [`javac`], with Eclipse's compiler for Java 8, or for an older one such as `-1.4`.
#[track_caller]
pub fn ecj(sources: impl AsRef<Path>, classes: impl AsRef<Path>, flags: &[&str]) {
    let mut compiler = java();
    compiler.arg("-cp").arg(input("jars/ecj.jar"));
    compiler.arg("org.eclipse.jdt.internal.compiler.batch.Main");
    if !flags.iter().any(|flag| flag.starts_with("-1.")) {
        compiler.arg("-8");
    }
    compile(compiler, sources.as_ref(), classes.as_ref(), flags);
}

#[track_caller]
fn compile(mut compiler: Command, sources: &Path, classes: &Path, flags: &[&str]) {
    compiler
        .args(["-nowarn", "-proc:none", "-encoding", "UTF-8"])
        .args(flags)
        .arg("-d")
        .arg(classes)
        .args(files_below(sources, "java"))
        .succeed();
}

/// Packs a folder into `archive` with the JDK's own tool.
#[track_caller]
pub fn jar(folder: impl AsRef<Path>, archive: impl AsRef<Path>) {
    jdk_tool("jar")
        .arg("cf")
        .arg(archive.as_ref())
        .arg("-C")
        .arg(folder.as_ref())
        .arg(".")
        .succeed();
}
