//! Where slotwise's knowledge of callees comes from: the inputs, the classpath and the tables.

use std::fmt::Write;
use std::fs;

use super::{findings, lint, outline};
use crate::support::*;

const LIBRARY: &str = "
    package lib;
    public class Broker {
        public static byte[] fetch() { return new byte[4 << 20]; }
        public static void await() throws Exception { byte[] own = fetch(); Thread.sleep(own.length); }
        public static void audit(byte[] data) {}
        public static class Lease { public final byte[] memory = fetch(); }
    }";

const APPLICATION: &str = "
    class App {
        static void run() throws Exception { byte[] data = lib.Broker.fetch(); lib.Broker.audit(data); lib.Broker.await(); }
        static void lease() throws Exception { Object lease = new lib.Broker.Lease(); Thread.sleep(1000); }
    }";

#[test]
fn the_classpath_and_the_tables_tell_what_other_code_does() {
    let scratch = Scratch::new();
    let classes = scratch.compile(&[("lib/Broker.java", LIBRARY), ("App.java", APPLICATION)]);
    fs::create_dir(scratch.join("library")).unwrap();
    fs::rename(classes.join("lib"), scratch.join("library/lib")).unwrap();
    let with = |config: &str| {
        scratch.write("slotwise.toml", config);
        outline(&findings(&mut scratch.slotwise(), &classes))
    };
    let (lease, run) = (
        "lease pinned-after-last-use error lease",
        "run pinned-after-last-use error data",
    );
    assert_eq!(with(""), [""; 0]);
    assert_eq!(with("classpath = ['library']"), [lease, run]);
    assert_eq!(
        with("classpath = ['library']\ntables.keep-alive = ['lib.Broker$Lease']"),
        [run]
    );
    assert_eq!(
        with("classpath = ['library']\ntables.observes = ['lib.Broker#audit([B)']"),
        [lease]
    );

    let tables = "[tables]\nwaits = ['lib.Broker#await']\nreads-all = ['lib.Broker#fetch']\n";
    assert_eq!(
        with(tables),
        [""; 0],
        "`audit` is unknown, and may keep the array"
    );
    assert_eq!(
        with(&format!("{tables}inspects = ['lib.Broker#audit']")),
        ["run pinned-after-last-use warning data"]
    );
}

#[test]
fn a_table_entry_that_can_match_nothing_is_an_error_at_its_line() {
    let scratch = Scratch::new();
    scratch.write(
        "slotwise.toml",
        "[tables]\nwaits = [\n  'lib.Broker.await()',\n]",
    );
    let outcome = scratch
        .slotwise()
        .arg("lint")
        .arg(repository("corpus/demo.jar"))
        .run()
        .exits(2);
    assert!(
        outcome.stderr.contains("slotwise.toml:")
            && outcome.stderr.contains("com.acme.Broker#await"),
        "{outcome}"
    );
}

#[test]
fn table_keys_without_an_effect_are_accepted_with_a_notice() {
    let scratch = Scratch::new();
    scratch.write(
        "slotwise.toml",
        "[tables]\nreflects = ['lib.Beans#make']\ninterns = []",
    );
    let outcome = scratch
        .slotwise()
        .arg("lint")
        .arg(repository("corpus/demo.jar"))
        .run()
        .exits(1);
    assert_has(
        &outcome.stderr,
        &["`reflects` under [tables] has no effect", "`interns`"],
    );
}

#[test]
fn sizes_and_waits_are_followed_through_long_chains_of_calls() {
    const LINKS: usize = 2000;
    let mut body =
        String::from("static void run() throws Exception { byte[] data = make0(); wait0(); }\n");
    for link in 0..LINKS {
        let next = link + 1;
        writeln!(
            body,
            "static byte[] make{link}() {{ return make{next}(); }}"
        )
        .unwrap();
        writeln!(
            body,
            "static void wait{link}() throws Exception {{ wait{next}(); }}"
        )
        .unwrap();
    }
    writeln!(
        body,
        "static byte[] make{LINKS}() {{ return new byte[1 << 20]; }}"
    )
    .unwrap();
    writeln!(
        body,
        "static void wait{LINKS}() throws Exception {{ Thread.sleep(1000); }}"
    )
    .unwrap();
    assert_eq!(
        outline(&lint(&body, "")),
        ["run pinned-after-last-use error data"]
    );
}

#[test]
fn recursion_does_not_inflate_a_small_size() {
    let body = "
        T left, right;
        final byte[] payload = new byte[4096];
        static T tree(int depth) { T node = new T(); if (depth > 0) { node.left = tree(depth - 1); node.right = tree(depth - 1); } return node; }
        static void run() throws Exception { T root = tree(2); Thread.sleep(1000); }";
    assert_eq!(outline(&lint(body, "")), [""; 0]);
}

#[test]
fn the_findings_do_not_depend_on_the_number_of_threads() {
    let everything = |jobs: &str| {
        let mut audit = slotwise();
        audit
            .args(["audit", "--format", "json", "--jobs", jobs])
            .arg(input("jars/ecj.jar"));
        audit.run().json()["findings"].clone()
    };
    let alone = everything("1");
    assert!(alone.as_array().unwrap().len() > 10);
    assert_eq!(alone, everything("5"));
}

#[test]
fn a_classpath_is_read_near_the_inputs_and_for_their_own_project() {
    let scratch = Scratch::new();
    let wait = "new java.util.concurrent.CountDownLatch(1).await();";
    let class = |package: &str, name: &str, body: &str| {
        let method = format!("public static void run() throws Exception {{ {body} }}");
        format!("package {package}; public class {name} {{ {method} }}")
    };
    let pinning = |name: &str, call: &str| {
        format!(
            "void {name}(Port port) throws Exception {{ byte[] data = new byte[40 << 20]; {call} }}"
        )
    };
    let application = format!(
        "package com.acme.app; import com.acme.api.Port; class App {{ {} {} {} }}",
        pinning("near", "org.lib.Second.run();"),
        pinning("far", "org.lib.First.run();"),
        pinning("module", "port.serve();"),
    );
    let port = "package com.acme.api; public interface Port { void serve() throws Exception; }";
    let server = format!(
        "package com.acme.web; class Server implements com.acme.api.Port {{ public void serve() throws Exception {{ {wait} }} }}"
    );
    let classes = scratch.compile(&[
        ("App.java", &application),
        ("Port.java", port),
        ("Server.java", &server),
        ("First.java", &class("org.lib", "First", "Middle.run();")),
        ("Second.java", &class("org.lib", "Second", "Base.run();")),
        ("Middle.java", &class("org.lib", "Middle", "Third.run();")),
        ("Third.java", &class("org.lib", "Third", wait)),
        ("Base.java", "package org.lib; class Base extends Root {}"),
        ("Root.java", &class("org.lib", "Root", wait)),
    ]);
    fs::rename(classes.join("com/acme/app"), scratch.join("app")).unwrap();
    let mut lint = scratch.slotwise();
    scratch.write(
        "slotwise.toml",
        format!("classpath = ['{}']", classes.display()),
    );
    assert_eq!(
        outline(&findings(&mut lint, scratch.join("app"))),
        [
            "module pinned-after-last-use error data",
            "near pinned-after-last-use error data"
        ]
    );
}

#[test]
fn a_librarys_interface_may_have_implementations_that_were_not_read() {
    let scratch = Scratch::new();
    let sink = "package org.lib; public interface Sink { Sink NONE = data -> {}; void write(byte[] data); }";
    let store = "package org.lib; class Store implements Sink { byte[] last; public void write(byte[] data) { last = data; } }";
    let application = "package com.acme; class App {
        void run(org.lib.Sink sink) throws Exception { byte[] data = new byte[8 << 20]; sink.write(data); wait(); }
        void alone() throws Exception { byte[] data = new byte[8 << 20]; wait(); }
    }";
    let classes = scratch.compile(&[
        ("Sink.java", sink),
        ("Store.java", store),
        ("App.java", application),
    ]);
    fs::rename(classes.join("com"), scratch.join("app")).unwrap();
    scratch.write(
        "slotwise.toml",
        format!("classpath = ['{}']", classes.display()),
    );
    assert_eq!(
        outline(&findings(&mut scratch.slotwise(), scratch.join("app"))),
        ["alone pinned-after-last-use error data"]
    );
}
