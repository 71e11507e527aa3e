//! `@FILE` arguments.

use super::fixture::*;
use crate::support::*;

/// The paths that `lint` takes the arguments for. None of them exists, so each is named.
fn paths_in(scratch: &Scratch, arguments: &str) -> Vec<String> {
    let report = run(scratch, &format!("lint --format json {arguments}"))
        .exits(2)
        .json();
    let location = |it: &serde_json::Value| it["location"].as_str().unwrap().to_owned();
    list(&report, "problems").iter().map(location).collect()
}

#[test]
fn a_file_is_split_as_java_splits_it() {
    let text = r#"plain	tab # a "comment
        "two words" 'single "quotes"' in"side a "word
        C:\bare\new "C:\\quoted\\new" "say \"hi\"\t\n" "it's # no comment"
        "joined \
            line" "left open
        @nested @@twice
    "#;
    let scratch = Scratch::new();
    let main = "class Echo { public static void main(String[] all) { System.out.print(String.join(\"|\", all)); } }";
    let classes = scratch.compile(&[("Echo.java", main)]);
    scratch.write("for-java", format!("Echo {text}"));
    let mut java = java();
    java.current_dir(scratch.path()).arg("-cp").arg(classes);
    let expected = java.arg("@for-java").succeed().stdout;
    assert_has(
        &expected,
        &["|C:\\bare\\new|C:\\quoted\\new|", "|joined line|"],
    );

    scratch.write("unix", text);
    scratch.write("windows", format!("\u{feff}{}", text.replace('\n', "\r\n")));
    for file in ["@unix", "@windows"] {
        assert_eq!(paths_in(&scratch, file).join("|"), expected, "{file}");
    }
}

#[test]
fn files_and_other_arguments_keep_their_order() {
    let scratch = Scratch::new();
    scratch.write("more", "größe 類");
    scratch.write("none", "");
    let paths = paths_in(&scratch, "first @more @none @@literal @ last");
    assert_eq!(paths, ["first", "größe", "類", "@literal", "@", "last"]);
}

#[test]
fn a_file_may_hold_any_command_and_a_pattern_needs_no_quotes() {
    let scratch = project();
    scratch.write("patterns", "--exclude com.acme.Job#proved #grows");
    assert_eq!(column(&scratch, "@patterns", "method"), ["grows", "wide"]);
    scratch.write("command", "rewrite classes\n-o 'the output'");
    run(&scratch, "@command").exits(0);
    assert!(scratch.join("the output/com/acme/Job.class").is_file());
}

#[test]
fn a_file_that_cannot_be_read_is_named() {
    let scratch = project();
    scratch.write("utf-16", b"\xff\xfea\0");
    for file in ["missing", "classes", "utf-16"] {
        let outcome = run(&scratch, &format!("lint @{file}")).exits(2);
        assert_has(
            &outcome.stderr,
            &[&format!("error: cannot read the argument file {file}: ")],
        );
    }
}
