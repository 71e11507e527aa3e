//! What build tools pass for a module without classes, and on every classpath.

use std::fs;

use super::fixture::*;
use crate::support::*;

#[test]
fn an_empty_or_absent_path_can_be_allowed() {
    let scratch = project();
    fs::create_dir(scratch.join("empty")).unwrap();
    let outcome = run(
        &scratch,
        "lint empty absent --allow-empty --report json=out.json",
    )
    .exits(0);
    assert_eq!(outcome.stderr, "No findings in 0 classes.\n");
    assert_has(
        &fs::read_to_string(scratch.join("out.json")).unwrap(),
        &["\"classes\": 0"],
    );
    assert_eq!(findings(&scratch, "absent --allow-empty").len(), 3);
    for command in ["audit", "rewrite --check", "rewrite --in-place"] {
        run(&scratch, &format!("{command} absent")).exits(2);
        run(&scratch, &format!("{command} absent --allow-empty")).exits(0);
    }
    // The next step of the build would miss the output.
    let no_output = run(&scratch, "rewrite absent.jar -o out.jar --allow-empty").exits(2);
    assert_has(&no_output.stderr, &["absent.jar: no such file"]);
}

#[test]
fn an_archive_of_resources_is_linted_and_copied() {
    let scratch = Scratch::new();
    let no_entries = [&b"PK\x05\x06"[..], &[0; 18]].concat();
    for (name, archive) in [
        ("site.war", zip_of("WEB-INF/web.xml", b"<web-app/>")),
        (
            "nested.war",
            zip_of("WEB-INF/lib/icons.jar", &zip_of("logo.png", b"")),
        ),
        ("bare.jar", no_entries),
    ] {
        scratch.write(name, &archive);
        for command in [
            "lint",
            "rewrite --check",
            "rewrite --in-place",
            "rewrite -o out/copy",
        ] {
            run(&scratch, &format!("{command} {name} --allow-empty")).exits(0);
        }
        assert_eq!(fs::read(scratch.join(name)).unwrap(), archive);
        assert_eq!(fs::read(scratch.join("out/copy")).unwrap(), archive);
    }
}

#[test]
fn a_classpath_entry_or_source_root_without_classes_fails_nothing() {
    let scratch = project();
    scratch.write("bom.pom", "<project/>");
    scratch.write("resources/logo.png", "");
    scratch.write("resources/fixtures/dummy.jar", "text");
    let flags =
        "--classpath absent:bom.pom:resources:none/* --source-root nowhere --source-root bom.pom";
    for command in ["lint", "audit"] {
        let arguments = format!("{command} classes --fail-on never {flags}");
        let told = run(&scratch, &arguments).exits(0);
        let notices = [
            "note: absent: left off the classpath",
            "note: bom.pom: left off the classpath",
            "note: nowhere: cannot look for sources",
            "note: bom.pom: cannot look for sources",
        ];
        assert_has(&told.stderr, &notices);
        let quiet = run(&scratch, &format!("{arguments} --allow-empty")).exits(0);
        assert!(!quiet.stderr.contains("note:"), "{quiet}");
    }
    run(
        &scratch,
        "rewrite classes -o out --classpath absent:bom.pom",
    )
    .exits(0);
}

#[test]
fn a_damaged_library_is_still_an_error() {
    let scratch = project();
    scratch.write("cut.jar", &zip_of("A.class", &JOB)[..100]);
    let outcome = run(&scratch, "lint classes --classpath cut.jar --allow-empty").exits(2);
    assert_has(&outcome.stderr, &["error: cut.jar: damaged"]);
}
