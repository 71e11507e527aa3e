//! `slotwise.toml`, and the flags that override it.

use super::fixture::*;
use crate::support::*;

#[test]
fn the_file_is_found_upward_and_its_paths_count_from_its_own_folder() {
    let scratch = project();
    scratch.write("odd/place/Job.java", JOB_SOURCE);
    scratch.write(
        "slotwise.toml",
        "source-roots = ['odd']\ninclude = ['*#grows']",
    );
    let mut command = scratch.slotwise();
    command.current_dir(scratch.join("classes/com"));
    let outcome = command.args(["lint", "acme"]).run().exits(1);
    assert_has(&outcome.stdout, &["sink += upload.length;"]);
    assert!(!outcome.stdout.contains("proved"), "{outcome}");
}

#[test]
fn a_named_file_replaces_the_nearest_one() {
    let scratch = project();
    scratch.write("slotwise.toml", "exclude = ['*#proved']");
    scratch.write("ci/other.toml", "exclude = ['*#grows']");
    assert_eq!(column(&scratch, "", "method"), ["grows", "wide"]);
    assert_eq!(
        column(&scratch, "--config ci/other.toml", "method"),
        ["proved", "wide"]
    );
    let missing = run(&scratch, "lint classes --config none.toml").exits(2);
    assert_has(&missing.stderr, &["none.toml"]);
}

#[test]
fn flags_override_the_file() {
    let scratch = project();
    scratch.write(
        "slotwise.toml",
        "threshold = '9m'\nfail-on = 'error'\ninclude = ['org.*']",
    );
    assert_eq!(column(&scratch, "", "method"), [""; 0]);
    assert_eq!(
        column(&scratch, "--include com.*", "method"),
        ["grows", "wide"]
    );
    run(&scratch, "lint classes --include com.*").exits(0);
    run(&scratch, "lint classes --include com.* --fail-on warning").exits(1);
    run(&scratch, "lint classes --include com.* --threshold 8m").exits(1);
}

#[test]
fn rule_levels_come_from_the_file_and_from_flags() {
    let scratch = project();
    assert_eq!(
        column(&scratch, "", "severity"),
        ["error", "warning", "note"]
    );
    let levels = "[rules]\npinned-after-last-use = 'note'\noversized-frame = 'off'";
    scratch.write("slotwise.toml", levels);
    assert_eq!(column(&scratch, "", "severity"), ["note", "note"]);
    assert_eq!(
        column(&scratch, "--rule pinned-*=error", "severity"),
        ["error", "error"]
    );
    let flags = "--disable pinned-* --enable dead-store,oversized-frame";
    let mut rules = column(&scratch, flags, "rule");
    rules.sort();
    assert_eq!(rules, ["dead-store", "oversized-frame"]);
}

#[test]
fn among_flags_the_narrower_rule_name_wins() {
    let scratch = project();
    scratch.write("slotwise.toml", "[rules]\ndead-store = 'error'");
    let only_one = "--disable all --enable dead-store";
    assert_eq!(column(&scratch, only_one, "rule"), ["dead-store"]);
    assert_eq!(column(&scratch, only_one, "severity"), ["error"]);
    let all_but = "--rule all=note --disable pinned-*,dead-store";
    assert_eq!(column(&scratch, all_but, "rule"), ["oversized-frame"]);
}

#[test]
fn patterns_in_a_flag_may_be_separated_by_commas() {
    let flags = "--include *#proved,*#grows,*#wide --exclude *#proved,*#wide";
    assert_eq!(column(&project(), flags, "method"), ["grows"]);
}

#[test]
fn a_mistake_is_an_error_that_points_at_its_line() {
    let scratch = project();
    for (text, place, fault) in [
        ("xss = '1m'\n\ntreshold = 1", "3:1", "treshold"),
        (
            "[rules]\npinned-past-scop = 'off'",
            "2:1",
            "pinned-past-scop`",
        ),
        ("[rules]\ndead-store = 'loud'", "2:14", "loud"),
        ("\nthreshold = 'big'", "2:13", "`big` is not a size"),
        ("\nthreshold = -1", "2:13", "`-1` is not a size"),
        ("\nexclude = ['Job#']", "2:", "`Job#` is not a pattern"),
        (
            "[[suppress]]\npattern = '*'\nrules = ['pind']",
            "3:",
            "pind",
        ),
        ("[[suppress]]\npattern = '*'\nrul = []", "3:1", "rul"),
        ("[tables]\nwaitz = []", "2:1", "waitz"),
        ("\r\n\r\nxss 1m", "3:", "="),
    ] {
        scratch.write("slotwise.toml", text);
        let outcome = run(&scratch, "lint classes").exits(2);
        assert_has(&outcome.stderr, &[&format!("slotwise.toml:{place}"), fault]);
    }
}

#[test]
fn windows_line_ends_and_a_byte_order_mark_read_the_same() {
    let scratch = project();
    let text = "\u{feff}threshold = \"9 MB\"\r\n[rules]\r\noversized-frame = \"off\"\r\n";
    scratch.write("slotwise.toml", text);
    assert_eq!(column(&scratch, "", "method"), ["grows"]);
}

#[test]
fn the_manuals_example_is_valid() {
    let manual = std::fs::read_to_string(repository("docs/configuration.md")).unwrap();
    let block = |language: &str| {
        let (_, rest) = manual.split_once(&format!("```{language}\n")).unwrap();
        rest.split_once("```").unwrap().0
    };
    let scratch = project();
    scratch.write("slotwise.toml", block("toml"));
    scratch.write("slotwise-baseline.json", block("json"));
    assert!(column(&scratch, "", "rule").contains(&"dead-store".to_owned()));
}

#[test]
fn a_library_on_the_classpath_is_learned_from_but_not_linted() {
    let scratch = Scratch::new();
    let source = format!(
        "class Library {{ static byte[] load() {{ return new byte[8 << 20]; }}
                          static void own() {{ {} }} }}
         class App {{ static int run() {{ byte[] loaded = Library.load(); int size = loaded.length;
                                          System.gc(); return size; }} }}",
        leak("own")
    );
    let classes = scratch.compile(&[("App.java", &source)]);
    let library = std::fs::read(classes.join("Library.class")).unwrap();
    std::fs::remove_file(classes.join("Library.class")).unwrap();
    scratch.write("lib/library.jar", zip_of("Library.class", &library));
    assert_eq!(column(&scratch, "", "variable"), [""; 0]);
    for path in ["lib/library.jar", "lib/*", "classes:lib"] {
        assert_eq!(
            column(&scratch, &format!("--classpath {path}"), "variable"),
            ["loaded"]
        );
    }
}
