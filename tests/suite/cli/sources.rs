//! Finding the sources of a class, and the lines in them.

use std::fs;

use super::fixture::*;
use crate::support::*;

const SOURCE_LINE: &str = "sink += payload.length;";

#[test]
fn conventional_layouts_are_found_without_flags() {
    for (classes, source) in [
        ("target/classes", "src/main/java/com/acme/Job.java"),
        ("target/test-classes", "src/test/java/com/acme/Job.java"),
        (
            "app/build/classes/java/main",
            "app/src/main/java/com/acme/Job.java",
        ),
        (
            "build/classes/kotlin/main",
            "src/jvmMain/kotlin/not/its/package/Job.java",
        ),
        ("dist", "modules/core/src/main/java/com/acme/Job.java"),
        ("out", "src/com/acme/Job.java"),
        ("out", "Job.java"),
    ] {
        let scratch = Scratch::new();
        scratch.write("pom.xml", "");
        scratch.write(format!("{classes}/com/acme/Job.class"), &*JOB);
        scratch.write(source, JOB_SOURCE);
        let outcome = run(&scratch, &format!("lint {classes}")).exits(1);
        assert_has(&outcome.stdout, &[SOURCE_LINE, &format!("[{source}:")]);
    }
}

#[test]
fn a_sources_jar_is_found_beside_its_jar() {
    let scratch = Scratch::new();
    scratch.write("app-1.0.jar", zip_of("com/acme/Job.class", &JOB));
    scratch.write(
        "app-1.0-sources.jar",
        zip_of("com/acme/Job.java", JOB_SOURCE.as_bytes()),
    );
    let outcome = run(&scratch, "lint app-1.0.jar").exits(1);
    assert_has(
        &outcome.stdout,
        &[SOURCE_LINE, "app-1.0-sources.jar!/com/acme/Job.java"],
    );
}

#[test]
fn the_demo_is_shown_on_its_sources() {
    let mut command = slotwise();
    command
        .current_dir(repository(""))
        .args(["lint", "corpus/demo.jar"]);
    assert_has(
        &command.run().exits(1).stdout,
        &["[corpus/demo/src/main/java/demo/"],
    );
}

#[test]
fn paths_count_from_the_top_of_the_repository() {
    let scratch = Scratch::new();
    fs::create_dir(scratch.join(".git")).unwrap();
    scratch.write("server/target/classes/com/acme/Job.class", &*JOB);
    scratch.write("server/src/main/java/com/acme/Job.java", JOB_SOURCE);
    let mut command = scratch.slotwise();
    command.current_dir(scratch.join("server"));
    let outcome = command.args(["lint", "target", "--format", "gitlab"]).run();
    let path = &outcome.json()[0]["location"]["path"];
    assert_eq!(path, "server/src/main/java/com/acme/Job.java");
}

#[test]
fn another_encoding_or_line_end_shows_the_same_lines() {
    let scratch = project();
    for line_end in ["\r\n", "\r"] {
        let text = JOB_SOURCE.replace('\n', line_end);
        scratch.write(
            "src/com/acme/Job.java",
            [b"/* caf\xe9 */ ", text.as_bytes()].concat(),
        );
        let outcome = run(&scratch, "lint classes").exits(1);
        assert_has(&outcome.stdout, &[&format!(" 8 │         {SOURCE_LINE}\n")]);
    }
}

#[test]
fn a_file_that_is_not_the_classs_source_is_not_shown() {
    let scratch = project();
    let shows_bytecode = |scratch| {
        let outcome = run(scratch, "lint classes --include *#proved").exits(1);
        assert_has(
            &outcome.stdout,
            &["invokestatic java.lang.Thread.sleep(J)V"],
        );
    };
    scratch.write(
        "src/main/java/org/other/Job.java",
        JOB_SOURCE.replace("com.acme", "org.other"),
    );
    shows_bytecode(&scratch);
    scratch.write(
        "src/main/java/com/acme/Job.java",
        "package com.acme; // too short",
    );
    shows_bytecode(&scratch);
    scratch.write("com/acme/private.env", JOB_SOURCE);
    scratch.write(JOB_CLASS, renamed(&JOB, "Job.java", "private.env"));
    shows_bytecode(&scratch);
}

#[test]
fn inlined_lines_map_to_the_call() {
    // As kotlinc would say that lines 7 to 9 were inlined from another file, at line 3.
    let smap = "SMAP\nJob.kt\nKotlin\n*S Kotlin\n*F\n+ 1 Job.kt\nJob\n+ 2 Util.kt\nUtilKt\n*L\n\
        1#1,6:1\n40#2,3:7\n*S KotlinDebug\n*F\n+ 1 Job.kt\nJob\n*L\n3#1:7,3\n*E\n";
    // SourceFile is the last attribute; its length and contents are the last six bytes.
    let mut class = renamed(&JOB, "SourceFile", "SourceDebugExtension");
    class.truncate(class.len() - 6);
    class.extend((smap.len() as u32).to_be_bytes());
    class.extend(smap.as_bytes());
    let scratch = Scratch::new();
    scratch.write(JOB_CLASS, class);
    let finding = &findings(&scratch, "")[0];
    assert_eq!(finding["line"], 3);
    assert!(
        finding["marks"]
            .as_array()
            .unwrap()
            .iter()
            .all(|mark| mark["line"] == 3)
    );
}

#[test]
fn a_source_that_was_edited_since_the_build_is_not_marked() {
    let scratch = project();
    let save = |text: &str| {
        let file = std::fs::File::create(scratch.write("src/com/acme/Job.java", "")).unwrap();
        std::io::Write::write_all(&mut &file, text.as_bytes()).unwrap();
        file.set_modified(std::time::SystemTime::now() + std::time::Duration::from_secs(60))
            .unwrap();
    };
    for command in ["lint classes", "audit classes --format html"] {
        save(JOB_SOURCE);
        let fresh = run(&scratch, command).exits(1).stdout;
        assert!(
            fresh.contains("sink += payload.length") && !fresh.contains("has been edited"),
            "{fresh}"
        );
        save(&JOB_SOURCE.replace(
            "    static long sink;",
            "    static long sink;\n    static int more;",
        ));
        let stale = run(&scratch, command).exits(1).stdout;
        assert!(
            !stale.contains("sink += payload.length") && stale.contains("has been edited"),
            "{stale}"
        );
    }
}
