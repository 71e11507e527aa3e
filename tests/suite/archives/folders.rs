//! Folders: what is found, what is copied, and where links lead.

use std::fs::{self, File, Permissions};
use std::os::unix::fs::{PermissionsExt, symlink};
use std::time::{Duration, UNIX_EPOCH};

use super::fixture::*;
use crate::support::*;

fn with_folder() -> Scratch {
    let scratch = Scratch::new();
    scratch.write("in/App.class", &*APP);
    scratch.write("in/lib/app.jar", app_jar());
    scratch.write("in/.config/app.properties", "a=b");
    scratch
}

#[test]
fn folder_to_folder_copies_everything_else() {
    let scratch = with_folder();
    let old = UNIX_EPOCH + Duration::from_secs(1_000_000_000);
    File::open(scratch.write("in/core.clj", ""))
        .unwrap()
        .set_modified(old)
        .unwrap();
    fs::create_dir(scratch.join("in/empty")).unwrap();
    run(&scratch, "rewrite in -o build/out").exits(0);
    assert!(read(&scratch, "in/App.class") == *APP);
    assert!(read(&scratch, "build/out/App.class") == *REWRITTEN);
    assert_eq!(read(&scratch, "build/out/.config/app.properties"), b"a=b");
    assert_eq!(
        fs::metadata(scratch.join("build/out/core.clj"))
            .unwrap()
            .modified()
            .unwrap(),
        old
    );
    assert!(scratch.join("build/out/empty").is_dir());
    assert_runs(&scratch, "build/out", "build/out/lib/app.jar", 2);
}

#[test]
fn in_place_keeps_the_mode_of_a_class_file() {
    let scratch = with_folder();
    let class = scratch.join("in/App.class");
    fs::set_permissions(&class, Permissions::from_mode(0o640)).unwrap();
    run(&scratch, "rewrite in --in-place").exits(0);
    assert!(read(&scratch, "in/App.class") == *REWRITTEN);
    assert_eq!(
        fs::metadata(class).unwrap().permissions().mode() & 0o777,
        0o640
    );
}

#[test]
fn an_existing_output_folder_keeps_unrelated_files() {
    let scratch = with_folder();
    scratch.write("out/App.class", "older output");
    scratch.write("out/lib/thesis.txt", "mine");
    run(&scratch, "rewrite in -o out").exits(0);
    assert!(read(&scratch, "out/App.class") == *REWRITTEN);
    assert_eq!(read(&scratch, "out/lib/thesis.txt"), b"mine");
}

#[test]
fn an_output_that_overlaps_the_input_or_is_a_file_is_refused() {
    let scratch = with_folder();
    scratch.write("notes.txt", "mine");
    symlink("in/lib", scratch.join("link")).unwrap();
    fs::create_dir(scratch.join("trap")).unwrap();
    symlink("../in/lib", scratch.join("trap/lib")).unwrap();
    let cases = [
        ("in", "overlap"),
        ("in/new", "overlap"),
        ("link/new", "overlap"),
        (".", "overlap"),
        ("trap", "leads out"),
        ("notes.txt", "must be a folder"),
        ("new.jar", "must be a folder"),
    ];
    for (output, cause) in cases {
        assert_says(
            &run(&scratch, &format!("rewrite in -o {output}")).exits(2),
            &[cause],
        );
    }
    assert_eq!(count_apps(&scratch, "in", 1), 2);
    assert_eq!(read(&scratch, "notes.txt"), b"mine");
    assert!(!scratch.join("in/new").exists());
}

#[test]
fn a_file_under_several_paths_is_read_once_and_written_to_each() {
    let scratch = with_folder();
    symlink("app.jar", scratch.join("in/lib/alias.jar")).unwrap();
    symlink("..", scratch.join("in/lib/loop")).unwrap();
    symlink("gone", scratch.join("in/dangling")).unwrap();
    symlink("gone", scratch.join("in/src.zip")).unwrap();
    assert_eq!(count_apps(&scratch, "in", 1), 2);
    assert_eq!(
        run(&scratch, "lint in in/lib").stdout,
        run(&scratch, "lint in").stdout
    );

    run(&scratch, "rewrite in -o out").exits(0);
    run(&scratch, "rewrite in --in-place").exits(0);
    for jar in ["out/lib/alias.jar", "out/lib/app.jar", "in/lib/app.jar"] {
        assert!(extract(&read(&scratch, jar), "App.class") == *REWRITTEN);
    }
    assert!(scratch.join("in/lib/alias.jar").is_symlink());
}

#[test]
fn in_place_follows_a_link_out_of_the_folder_only_if_it_is_given_directly() {
    let scratch = with_folder();
    scratch.write("cache/shared.jar", app_jar());
    symlink("../cache/shared.jar", scratch.join("in/link.jar")).unwrap();
    assert_says(
        &run(&scratch, "rewrite in --in-place").exits(0),
        &["in/link.jar", "outside"],
    );
    assert!(read(&scratch, "cache/shared.jar") == app_jar());

    run(&scratch, "rewrite in/link.jar --in-place").exits(0);
    assert!(extract(&read(&scratch, "cache/shared.jar"), "App.class") == *REWRITTEN);
    assert!(scratch.join("in/link.jar").is_symlink());
}

#[test]
fn a_damaged_archive_is_named_and_copied_while_the_others_are_done() {
    let scratch = with_folder();
    scratch.write("in/lib/bad.jar", "not a jar");
    symlink("gone", scratch.join("in/dangling.jar")).unwrap();
    assert_eq!(count_apps(&scratch, "in", 2), 2);
    assert_says(
        &run(&scratch, "rewrite in -o out").exits(2),
        &["in/lib/bad.jar", "in/dangling.jar"],
    );
    assert_eq!(read(&scratch, "out/lib/bad.jar"), b"not a jar");
    assert!(read(&scratch, "out/App.class") == *REWRITTEN);
}
