//! Maps the lines that kotlinc invents for inlined code back to lines that exist.
//!
//! kotlinc numbers inlined code past the end of the file, and describes the numbering in the
//! class's SourceDebugExtension (JSR 45). Its `Kotlin` stratum says where the code was written,
//! and its `KotlinDebug` stratum where it was called. Other strata are about other files (JSP
//! pages, say) and are ignored.

use rustc_hash::FxHashSet;

use crate::classfile::{ClassFile, text};

/// The invented lines of one class. The default maps every line to itself.
#[derive(Debug, Default)]
pub struct SourceMap {
    /// The name of the file that the lines count in, if the map tells it.
    pub file_name: Option<String>,
    written: Vec<Run>,
    called: Vec<Run>,
}

/// Consecutive lines of the LineNumberTable that come from one place.
#[derive(Debug)]
struct Run {
    first: u32,
    length: u32,
    source_line: u32,
    in_own_file: bool,
}

impl SourceMap {
    /// The JVM gives the attribute no meaning, so what is unreadable in it is skipped.
    pub fn of(class: &ClassFile) -> Self {
        let attribute = class.attributes.find(&class.pool, "SourceDebugExtension");
        attribute.map_or_else(Self::default, |it| {
            Self::parse(&text(it), &text(class.name))
        })
    }

    fn parse(text: &str, class: &str) -> Self {
        let mut map = Self {
            file_name: home_file(text, class).map(str::to_owned),
            ..Self::default()
        };
        let own_file = map
            .file_name
            .as_deref()
            .or(text.lines().nth(1))
            .unwrap_or_default();
        let (mut stratum, mut section) = ("", "");
        let mut own_ids = FxHashSet::default();
        let mut file_id = "";
        for line in text.lines() {
            if let Some(name) = line.strip_prefix("*S ") {
                (stratum, section) = (name, "");
                own_ids.clear();
            } else if line.starts_with('*') {
                section = line;
            } else if section == "*F" {
                if let Some((id, name)) = line.trim_start_matches("+ ").split_once(' ')
                    && name == own_file
                {
                    own_ids.insert(id);
                }
            } else if section == "*L"
                && let Some(mut run) = Run::parse(line, &mut file_id)
            {
                run.in_own_file = own_ids.contains(file_id);
                match stratum {
                    "Kotlin" => map.written.push(run),
                    "KotlinDebug" => map.called.push(run),
                    _ => {}
                }
            }
        }
        map.written.sort_by_key(|run| run.first);
        map.called.sort_by_key(|run| run.first);
        map
    }

    /// The line of the class's own source file for a line of its LineNumberTable: where the code
    /// was written if that is in this file, or else the call that inlined it.
    pub fn real_line(&self, line: u32) -> Option<u32> {
        match covering(&self.written, line) {
            None => Some(line),
            Some(run) if run.in_own_file => run.source_line.checked_add(line - run.first),
            Some(_) => covering(&self.called, line)
                .filter(|call| call.in_own_file)
                .map(|call| call.source_line),
        }
    }
}

impl Run {
    /// Reads `line[#file][,repeat]:first[,increment]`. A file that is left out is the last one.
    fn parse<'a>(text: &'a str, file_id: &mut &'a str) -> Option<Self> {
        let (input, output) = text.split_once(':')?;
        let (input, repeat) = input.split_once(',').unwrap_or((input, "1"));
        let (first, increment) = output.split_once(',').unwrap_or((output, "1"));
        let source_line;
        (source_line, *file_id) = input.split_once('#').unwrap_or((input, file_id));
        Some(Self {
            first: first.parse().ok()?,
            length: u32::checked_mul(repeat.parse().ok()?, increment.parse().ok()?)?,
            source_line: source_line.parse().ok()?,
            in_own_file: false,
        })
    }
}

/// The file that holds the class's outermost class. For a lambda given to an inline function this
/// is not the SourceFile: kotlinc copies the function's own object, and keeps its file's name.
fn home_file<'a>(text: &'a str, class: &str) -> Option<&'a str> {
    let outermost = class.split('$').next();
    let mut pairs = text.lines().zip(text.lines().skip(1));
    pairs.find_map(|(entry, owner)| {
        let (_id, name) = entry.strip_prefix("+ ")?.split_once(' ')?;
        (owner.split('$').next() == outermost).then_some(name)
    })
}

fn covering(runs: &[Run], line: u32) -> Option<&Run> {
    let run = runs[..runs.partition_point(|run| run.first <= line)].last()?;
    (line - run.first < run.length).then_some(run)
}

#[cfg(test)]
mod tests {
    use super::*;

    const SMAP: &str = "SMAP\nMain.kt\nKotlin\n*S Kotlin\n*F\n+ 1 Main.kt\nMainKt\n\
        + 2 _Collections.kt\nkotlin/collections/CollectionsKt\n*L\n1#1,20:1\n1620#2,3:21\n\
        3#1,2:24\n900#2:26\n*S KotlinDebug\n*F\n+ 1 Main.kt\nMainKt\n*L\n9#1:21,3\n12#1:24,2\n*E\n";

    #[test]
    fn invented_lines_become_real_ones() {
        let map = SourceMap::parse(SMAP, "MainKt");
        assert_eq!(map.real_line(7), Some(7));
        assert_eq!(map.real_line(23), Some(9), "from another file: the call");
        assert_eq!(map.real_line(25), Some(4), "from this file: the body");
        assert_eq!(map.real_line(26), None, "no call is recorded");
    }

    #[test]
    fn a_lambda_given_to_an_inline_function_counts_in_its_callers_file() {
        let smap = "SMAP\nUtil.kt\nKotlin\n*S Kotlin\n*F\n+ 1 Util.kt\nUtilKt$spawn$1\n\
            + 2 Main.kt\nMainKt\n*L\n1#1,8:1\n10#2,4:9\n*E\n";
        let map = SourceMap::parse(smap, "MainKt$main$$inlined$spawn$1");
        assert_eq!(map.file_name.as_deref(), Some("Main.kt"));
        assert_eq!(
            [7, 9, 11].map(|line| map.real_line(line)),
            [None, Some(10), Some(12)]
        );
    }

    #[test]
    fn other_contents_change_nothing() {
        let jsp = "SMAP\na_jsp.java\nJSP\n*S JSP\n*F\n1 a.jsp\n*L\n1,5:60\n*E\n";
        assert_eq!(SourceMap::parse(jsp, "a_jsp").real_line(61), Some(61));
        assert_eq!(SourceMap::parse("\0*L\n:", "A").real_line(3), Some(3));
    }
}
