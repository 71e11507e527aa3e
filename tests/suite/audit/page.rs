//! The HTML page as a file. tests/suite/audit/long-checks tries it in a browser.

use super::program;
use crate::support::*;

#[test]
fn the_page_is_whole_and_keeps_input_as_text() {
    let scratch = Scratch::new();
    let classes = scratch.compile(&[("Markup.java", &program("Markup"))]);
    let page = |flags: &[&str]| {
        let mut audit = slotwise();
        audit
            .arg("audit")
            .arg(&classes)
            .args(["--format", "html"])
            .args(flags)
            .run()
            .exits(1)
            .stdout
    };

    let on_source = page(&["--source-root", scratch.join("src").to_str().unwrap()]);
    assert!(on_source.contains("&lt;img src=x onerror="), "{on_source}");
    assert_eq!(on_source.matches("<script").count(), 1);
    for outside in ["<img", "<link", "href=", "url(", "http:", "https:"] {
        assert!(!on_source.contains(outside), "{outside}");
    }
    // Set and last used on one line, then a dead root.
    assert!(
        on_source.contains(r#"data-states="L"><s>6<"#),
        "{on_source}"
    );
    assert!(
        on_source.contains(r#"data-states="D"><s>7<"#),
        "{on_source}"
    );

    std::fs::remove_dir_all(scratch.join("src")).unwrap();
    let on_bytecode = page(&[]);
    assert!(
        on_bytecode.contains("invokestatic java.lang.Thread.sleep(J)V"),
        "{on_bytecode}"
    );
    assert!(on_bytecode.contains("&lt;img") && !on_bytecode.contains("<img"));
}
