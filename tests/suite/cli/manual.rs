//! `explain`, completions and the man page.

use std::fs;
use std::process::Command;

use crate::support::*;

#[test]
fn explain_lists_every_rule_and_prints_its_page() {
    let list = slotwise().arg("explain").succeed().stdout;
    for rule in slotwise::Rule::ALL.map(slotwise::Rule::name) {
        let page = fs::read_to_string(repository(&format!("rules/{rule}.md"))).unwrap();
        assert_eq!(slotwise().args(["explain", rule]).succeed().stdout, page);
        assert_has(&list, &[rule, page.lines().nth(2).unwrap()]);
    }
}

#[test]
fn a_misspelled_rule_gets_a_suggestion() {
    let outcome = slotwise().args(["explain", "dead-stor"]).run().exits(2);
    assert_has(&outcome.stderr, &["similar", "'dead-store'"]);
}

#[test]
fn bash_completes_a_flag() {
    let scratch = Scratch::new();
    let script = scratch.write(
        "complete.bash",
        run(&scratch, "completions bash").exits(0).stdout,
    );
    let line = r#"source "$0"; COMP_WORDS=(slotwise rewrite --reu); COMP_CWORD=2
        _slotwise slotwise --reu rewrite; echo "${COMPREPLY[@]}""#;
    let completed = Command::new("bash")
        .args(["-c", line])
        .arg(script)
        .succeed();
    assert_eq!(completed.stdout, "--reuse-params\n");
}

#[test]
fn the_man_page_covers_every_command() {
    let page = slotwise().arg("man").succeed().stdout;
    assert_has(
        &page,
        &[
            ".TH slotwise 1",
            r"\-\-write\-baseline",
            r"\-\-reuse\-params",
        ],
    );
    for command in ["LINT", "REWRITE", "AUDIT", "INSPECT", "EXPLAIN"] {
        assert_has(&page, &[&format!(".SH \"SLOTWISE {command}\"")]);
    }
}

#[test]
fn the_manual_mentions_every_flag() {
    let read = |page| fs::read_to_string(repository(page)).unwrap();
    let general = read("docs/cli.md") + &read("docs/configuration.md");
    for (command, own_page) in [
        ("lint", ""),
        ("rewrite", ""),
        ("audit", &read("docs/audit.md")),
        ("inspect", &read("docs/inspect.md")),
    ] {
        let help = slotwise().args([command, "-h"]).succeed().stdout;
        let words = help.split(|c: char| !c.is_ascii_lowercase() && c != '-');
        let flags: Vec<_> = words.filter(|word| word.starts_with("--")).collect();
        assert!(flags.len() > 10, "{help}");
        assert_has(&format!("{general}{own_page}"), &flags);
    }
}
