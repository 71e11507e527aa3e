//! Signed jars and hashed modules, made and judged by the JDK's own tools.

use std::sync::LazyLock;

use super::fixture::*;
use super::packer::{deflated, pack, stored};
use crate::support::*;

#[track_caller]
fn tool(scratch: &Scratch, line: &str) -> Outcome {
    let (name, arguments) = line.split_once(' ').unwrap();
    jdk_tool(name)
        .current_dir(scratch.path())
        .args(arguments.split(' '))
        .succeed()
}

const KEYS: &str = "-keystore keys -storepass secret";

/// A key store, and a jar signed with its key `test`.
static SIGNED: LazyLock<(Vec<u8>, Vec<u8>)> = LazyLock::new(|| {
    let scratch = Scratch::new();
    scratch.write("app.jar", app_jar());
    tool(
        &scratch,
        &format!("keytool -genkeypair {KEYS} -alias test -keyalg EC -dname CN=test"),
    );
    tool(
        &scratch,
        &format!("jarsigner {KEYS} -digestalg SHA-512 app.jar test"),
    );
    (read(&scratch, "keys"), read(&scratch, "app.jar"))
});

#[test]
fn a_signed_jar_is_linted_but_refused_by_a_rewrite() {
    let scratch = Scratch::new();
    scratch.write("app.jar", &SIGNED.1);
    assert_eq!(count_apps(&scratch, "app.jar", 1), 1);
    for destination in ["-o out.jar", "--in-place", "--check"] {
        let outcome = run(&scratch, &format!("rewrite app.jar {destination}")).exits(2);
        assert_says(&outcome, &["app.jar", "--strip-signature", "sign it again"]);
    }
    assert!(read(&scratch, "app.jar") == SIGNED.1);
    assert!(!scratch.join("out.jar").exists());
}

#[test]
fn a_stripped_jar_runs_and_can_be_signed_again_with_another_digest() {
    let scratch = Scratch::new();
    scratch.write("keys", &SIGNED.0);
    scratch.write("app.jar", &SIGNED.1);
    run(&scratch, "rewrite app.jar -o out.jar --strip-signature").exits(0);
    let output = read(&scratch, "out.jar");
    assert!(extract(&output, "App.class") == *REWRITTEN);
    assert!(!contains(
        &extract(&output, "META-INF/MANIFEST.MF"),
        b"Digest"
    ));
    assert_eq!(metadata(&output).len(), 3);
    assert_runs(&scratch, "out.jar", "out.jar", 3);

    tool(
        &scratch,
        &format!("jarsigner {KEYS} -digestalg SHA-256 out.jar test"),
    );
    assert_says(
        &tool(&scratch, "jarsigner -verify out.jar"),
        &["jar verified"],
    );
    assert_runs(&scratch, "out.jar", "out.jar", 5);
}

#[test]
fn a_signed_jar_in_an_archive_or_a_folder_is_copied_and_named() {
    let fat = |class| {
        pack(&[
            deflated("lib/nested.jar", &SIGNED.1),
            stored("App.class", class),
        ])
    };
    let scratch = Scratch::new();
    scratch.write("in/fat.jar", fat(&APP));
    scratch.write("in/loose.jar", &SIGNED.1);
    for command in ["rewrite in -o out", "rewrite in -o out --strip-signature"] {
        assert_says(
            &run(&scratch, command).exits(0),
            &["fat.jar!/lib/nested.jar", "loose.jar", "signed"],
        );
        assert!(read(&scratch, "out/fat.jar") == fat(&REWRITTEN));
        assert!(read(&scratch, "out/loose.jar") == SIGNED.1);
    }
}

#[test]
fn files_that_only_look_like_a_signature_do_not_seal() {
    let jar = |class| {
        pack(&[
            stored("META-INF/KEY.RSA", b""),
            stored("META-INF/a/B.SF", b""),
            stored("App.class", class),
        ])
    };
    assert!(rewrite(&Scratch::new(), "app.jar", &jar(&APP)) == jar(&REWRITTEN));
}

/// Compiles the modules `base` and `app`, which needs `base`. A rewrite would change both.
fn with_modules() -> Scratch {
    let scratch = Scratch::new();
    for (name, requires) in [("base", ""), ("app", "requires base;")] {
        scratch.write(
            format!("src/{name}/module-info.java"),
            format!("module {name} {{ {requires} }}"),
        );
        scratch.write(
            format!("src/{name}/{name}/App.java"),
            format!("package {name}; {}", include_str!("java/App.java")),
        );
    }
    tool(
        &scratch,
        "javac --module-source-path src -m base,app -d classes",
    );
    std::fs::create_dir(scratch.join("mods")).unwrap();
    scratch
}

#[test]
fn a_module_whose_hash_is_recorded_is_left_alone() {
    let scratch = with_modules();
    tool(&scratch, "jar -c -f mods/app.jar -C classes/app .");
    tool(
        &scratch,
        "jar -c -f mods/base.jar -p mods --hash-modules app -C classes/base .",
    );
    assert_says(
        &run(&scratch, "rewrite mods -o out").exits(0),
        &["mods/app.jar", "hash", "mods/base.jar"],
    );
    assert!(read(&scratch, "out/app.jar") == read(&scratch, "mods/app.jar"));
    assert!(read(&scratch, "out/base.jar") != read(&scratch, "mods/base.jar"));
    let launch = || {
        java()
            .current_dir(scratch.path())
            .args(["-p", "out", "-m", "app/app.App"])
            .run()
    };
    launch().exits(0);

    let refused = run(&scratch, "rewrite out/app.jar --in-place").exits(2);
    assert_says(&refused, &["base.jar", "--strip-signature"]);
    // The refusal is no false alarm.
    run(&scratch, "rewrite out/app.jar --in-place --strip-signature").exits(0);
    assert_says(&launch().exits(1), &["Hash of app"]);
}

#[test]
fn jmods_are_rewritten_unless_hashed_and_still_run() {
    let scratch = with_modules();
    tool(
        &scratch,
        "jmod create --class-path classes/app mods/app.jmod",
    );
    tool(
        &scratch,
        "jmod create --class-path classes/base -p mods --hash-modules app mods/base.jmod",
    );
    assert_says(
        &run(&scratch, "rewrite mods/app.jmod --check").exits(2),
        &["base.jmod"],
    );
    run(&scratch, "rewrite mods -o out").exits(0);
    assert!(read(&scratch, "out/app.jmod") == read(&scratch, "mods/app.jmod"));
    assert_eq!(count_apps(&scratch, "out/base.jmod", 0), 0);
    assert_says(
        &tool(&scratch, "jmod describe out/base.jmod"),
        &["hashes app"],
    );
    tool(&scratch, "jmod extract --dir extracted out/base.jmod");
    java()
        .current_dir(scratch.path())
        .args(["-cp", "extracted/classes", "base.App"])
        .succeed();
}
