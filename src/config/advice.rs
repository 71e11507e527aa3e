//! Shows the right form of the setting at which `slotwise.toml` could not be read.
//!
//! It goes by the text, since many mistakes, such as a value without quotes, leave no TOML to go by.

use crate::finding::Rule;

/// Where a key belongs.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Table {
    Top,
    Rules,
    Suppress,
    Rewrite,
    Tables,
}

/// Each key's table, an example, and the other names that people try for it.
const KEYS: [(Table, &str, &[&str]); 17] = [
    (Table::Top, r#"threshold = "4m""#, &[]),
    (Table::Top, r#"xss = "512k""#, &[]),
    (
        Table::Top,
        r#"fail-on = "error""#,
        &["fail-on-error", "fail-on-warning", "severity"],
    ),
    (Table::Top, r#"include = ["com.acme.*"]"#, &[]),
    (
        Table::Top,
        r#"exclude = ["com.acme.generated.*"]"#,
        &["ignore"],
    ),
    (Table::Top, r#"classpath = ["lib/a.jar", "lib/b.jar"]"#, &[]),
    (
        Table::Top,
        r#"source-roots = ["src/main/java"]"#,
        &["sources"],
    ),
    (Table::Top, r#"baseline = "slotwise-baseline.json""#, &[]),
    (Table::Top, "allow-empty = true", &[]),
    (Table::Top, "report-unused-suppressions = true", &[]),
    (
        Table::Suppress,
        r#"pattern = "com.acme.Job#run""#,
        &["class", "method"],
    ),
    (Table::Suppress, r#"rules = ["pinned-after-last-use"]"#, &[]),
    (
        Table::Suppress,
        r#"reason = "Runs once""#,
        &["justification", "comment"],
    ),
    (Table::Rewrite, r#"release = ["com.acme.Job#run"]"#, &[]),
    (Table::Rewrite, "jit-lifetimes = true", &[]),
    (Table::Rewrite, "reuse-params = true", &[]),
    (Table::Rewrite, "strip-signature = true", &[]),
];

impl Table {
    fn named(name: &str) -> Option<Self> {
        let names = [
            ("rules", Self::Rules),
            ("suppress", Self::Suppress),
            ("suppression", Self::Suppress),
            ("rewrite", Self::Rewrite),
            ("tables", Self::Tables),
        ];
        let first = name.split('.').next()?;
        let found = names.into_iter().find(|(known, _)| resembles(first, known));
        found.map(|(_, table)| table)
    }

    fn place(self) -> &'static str {
        match self {
            Self::Top => "above the first [table]",
            Self::Rules => "under [rules]",
            Self::Suppress => "under [[suppress]]",
            Self::Rewrite => "under [rewrite]",
            Self::Tables => "under [tables]",
        }
    }

    fn form(self) -> Option<&'static str> {
        match self {
            Self::Rules => Some(
                r#"write [rules], and under it a line for each rule, such as dead-store = "off""#,
            ),
            Self::Suppress => Some(
                r#"write [[suppress]], with double brackets, for each suppression, and under it pattern = "com.acme.Job#run""#,
            ),
            Self::Rewrite => {
                Some("write [rewrite], and under it lines such as reuse-params = true")
            }
            Self::Top | Self::Tables => None,
        }
    }
}

/// The advice to add to the parser's `fault`, which is on the line of this number, from 1.
pub(super) fn right_form(text: &str, line: usize, fault: &str) -> Option<String> {
    // A size and a pattern show their own form.
    if fault.contains("; write ") {
        return None;
    }
    if fault.starts_with("duplicate key") {
        return Some(
            "give each key and [table] once; only [[suppress]] may be repeated".to_owned(),
        );
    }
    let lines = Vec::from_iter(text.lines().take(line).map(str::trim));
    let mut upwards = lines.iter().rev().copied();
    let current = upwards
        .clone()
        .find_map(header)
        .map_or(Some(Table::Top), Table::named);
    // A list may go on for several lines below its key.
    let start = upwards.find(|it| header(it).or(setting(it).map(|(key, _)| key)).is_some())?;
    let advice = match header(start) {
        Some(name) => for_table(name).or_else(|| for_key(name, "", None)),
        None if current == Some(Table::Tables) => None,
        None => setting(start).and_then(|(key, value)| for_key(key, value, current)),
    }?;
    Some(match lines.last()?.contains('\\') {
        true => format!("{advice}, with / in paths, also on Windows"),
        false => advice,
    })
}

fn for_table(name: &str) -> Option<String> {
    if let Some(rule) = name.strip_prefix("rules.").and_then(rule_like) {
        return Some(format!(r#"write {rule} = "off" under [rules]"#));
    }
    Table::named(name)?.form().map(str::to_owned)
}

fn for_key(key: &str, value: &str, current: Option<Table>) -> Option<String> {
    let write = |example: &str, table: Table| match current == Some(table) {
        true => format!("write {example}"),
        false => format!("write {example} {}", table.place()),
    };
    if let Some(rule) = rule_like(key) {
        let level = match value {
            _ if value.starts_with("true") => "on",
            _ if value.starts_with("false") => "off",
            _ => "warning",
        };
        let advice = write(&format!(r#"{rule} = "{level}""#), Table::Rules);
        return Some(advice + r#"; the levels are "off", "on", "note", "warning" and "error""#);
    }
    // `rules` is both a table and a key of a suppression.
    if current == Some(Table::Top) && Table::named(key).is_some() {
        return for_table(key);
    }
    let known = KEYS.iter().find(|(_, example, others)| {
        let mut names = example.split(' ').take(1).chain(others.iter().copied());
        names.any(|name| resembles(key, name))
    });
    match known {
        Some(&(table, example, _)) => Some(write(example, table)),
        None if current == Some(Table::Rules)
            || ["enable", "disable"].iter().any(|it| resembles(key, it)) =>
        {
            Table::Rules.form().map(str::to_owned)
        }
        None => None,
    }
}

/// The name in `[name]` or `[[name]]`.
fn header(line: &str) -> Option<&str> {
    let name = line.strip_prefix('[')?.trim_start_matches('[');
    Some(name.split(']').next()?.trim())
}

/// The key and the value in `key = value`, or in YAML's `key: value`.
fn setting(line: &str) -> Option<(&str, &str)> {
    let (key, value) = line.split_once(['=', ':'])?;
    let is_key = !key.starts_with('#') && !value.starts_with(['\\', '/', ':']);
    is_key.then(|| (key.trim().trim_matches(['"', '\'']), value.trim()))
}

fn rule_like(key: &str) -> Option<Rule> {
    Rule::ALL
        .into_iter()
        .find(|rule| resembles(key, rule.name()))
}

/// Whether they differ only in case, in separators and by one letter, such as a plural's.
fn resembles(written: &str, name: &str) -> bool {
    let letters = |text: &str| text.replace(['-', '_'], "").to_lowercase();
    strsim::osa_distance(&letters(written), &letters(name)) <= 1
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::config::Config;

    #[test]
    fn every_example_is_valid_in_its_table() {
        let under = |table| {
            let keys = KEYS.iter().filter(|key| key.0 == table);
            Vec::from_iter(keys.map(|key| key.1)).join("\n")
        };
        let [top, suppress, rewrite] = [Table::Top, Table::Suppress, Table::Rewrite].map(under);
        let text = format!("{top}\n[[suppress]]\n{suppress}\n[rewrite]\n{rewrite}");
        assert_eq!(toml::from_str::<Config>(&text).unwrap().threshold, 4 << 20);
    }
}
