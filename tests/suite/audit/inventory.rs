//! An audit without a dump: what it adds to lint, and its order.

use serde_json::Value;

use super::{assert_near, audit, compile};
use crate::support::*;

const STEPS: &str = "
import java.nio.file.*;
class Steps {
    static long sink;
    static void unknown(int n) throws Exception { byte[] d = new byte[n]; sink += d.length; Thread.sleep(60000); }
    static void small() throws Exception { byte[] d = new byte[2 << 20]; sink += d.length; Thread.sleep(60000); }
    static void grows(Path p) throws Exception { byte[] d = Files.readAllBytes(p); sink += d.length; Thread.sleep(60000); }
    static void large() throws Exception { byte[] d = new byte[64 << 20]; sink += d.length; Thread.sleep(60000); }
    static void onePath(boolean b) throws Exception {
        if (b) { byte[] d = new byte[8 << 20]; sink += d.length; }
        Thread.sleep(60000);
    }
}";

fn methods(report: &Value) -> Vec<&str> {
    list(report, "findings")
        .iter()
        .map(|it| it["method"].as_str().unwrap())
        .collect()
}

#[test]
fn it_ranks_what_lint_reports_and_what_has_no_known_size() {
    let scratch = Scratch::new();
    let classes = scratch.compile(&[("Steps.java", STEPS)]);
    let lint = slotwise()
        .arg("lint")
        .arg(&classes)
        .args(["--format", "json"])
        .run()
        .json();
    assert_eq!(methods(&lint), ["small", "grows", "large"]);

    let report = audit(&classes, &["--xmx", "256m"]).exits(1).json();
    assert_eq!(methods(&report), ["large", "small", "grows", "unknown"]);
    let [large, .., unknown] = list(&report, "findings") else {
        unreachable!()
    };
    assert!((large["heap_share"].as_f64().unwrap() - 0.25).abs() < 0.001);
    assert!(
        unknown["bytes"].is_null() && unknown["evidence"].is_string(),
        "{unknown:#}"
    );
    assert_eq!(
        [&report["frames"]["methods"], &report["frames"]["slots"]],
        [6, 9]
    );

    let any_path = audit(&classes, &["--any-path", "--top", "2"])
        .exits(1)
        .json();
    assert_eq!(methods(&any_path), ["large", "onePath"]);
    audit(&classes, &["--include", "Steps#unknown"]).exits(0);

    let human = slotwise()
        .arg("audit")
        .arg(&classes)
        .args(["--xmx", "256m"])
        .run();
    let row = "64.0 MiB    25.0%  error     pinned-after-last-use  d in Steps.large:8";
    assert!(human.stdout.contains(row), "{human}");
}

#[test]
fn predicted_depths_are_those_of_the_interpreter() {
    let scratch = Scratch::new();
    let classes = compile(&scratch, "Deep");
    for xss in ["256k", "1m", "8m"] {
        let report = audit(&classes, &["--xss", xss]).exits(0).json();
        let measured = java()
            .args(["-Xint", &format!("-Xss{xss}"), "-cp"])
            .arg(&classes)
            .arg("Deep")
            .succeed();
        assert_eq!(measured.stdout.lines().count(), 6);
        for line in measured.stdout.lines() {
            let (method, depth) = line.split_once(' ').unwrap();
            let predicted = list(&report, "recursion")
                .iter()
                .find(|it| it["method"] == method);
            assert_near(&predicted.expect(method)["depth"], depth.parse().unwrap());
        }
    }
}
