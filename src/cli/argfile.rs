//! Expands `@FILE` arguments, which get a long classpath past the limit on a command's length.
//!
//! The syntax is that of `java @argfile`, except that `#` starts a comment only between arguments:
//! inside one it is part of a pattern, as in `com.acme.Job#run`.

use std::ffi::OsString;
use std::iter::Peekable;
use std::path::Path;
use std::str::Chars;

use clap_lex::OsStrExt;

use crate::config::{FileError, read_text};

#[derive(Debug, thiserror::Error)]
#[error("cannot read the argument file {0}; for an argument that starts with @, write @@")]
pub(super) struct Unreadable(#[from] FileError);

/// Replaces each `@FILE` with the arguments in that file, which are not expanded in turn.
pub(super) fn expand(given: impl Iterator<Item = OsString>) -> Result<Vec<OsString>, Unreadable> {
    let mut expanded = Vec::new();
    for argument in given {
        match argument.strip_prefix("@").filter(|rest| !rest.is_empty()) {
            None => expanded.push(argument),
            Some(literal) if literal.starts_with("@") => expanded.push(literal.to_owned()),
            Some(path) => {
                let text = read_text(Path::new(path))?;
                expanded.extend(split(&text).into_iter().map(OsString::from));
            }
        }
    }
    Ok(expanded)
}

fn split(text: &str) -> Vec<String> {
    let (mut arguments, mut rest) = (Vec::new(), text.chars().peekable());
    while let Some(&next) = rest.peek() {
        match next {
            '#' => skip_while(&mut rest, |it| !ends_line(it)),
            _ if next.is_ascii_whitespace() => skip_while(&mut rest, char::is_ascii_whitespace),
            _ => arguments.push(argument(&mut rest)),
        }
    }
    arguments
}

fn argument(rest: &mut Peekable<Chars>) -> String {
    let mut argument = String::new();
    while let Some(next) = rest.next_if(|it| !it.is_ascii_whitespace()) {
        match next {
            '"' | '\'' => push_quoted(rest, next, &mut argument),
            _ => argument.push(next),
        }
    }
    argument
}

/// As for `java`, the end of the line closes an open quote.
fn push_quoted(rest: &mut Peekable<Chars>, quote: char, argument: &mut String) {
    while let Some(next) = rest.next_if(|it| !ends_line(it)).filter(|&it| it != quote) {
        if next != '\\' {
            argument.push(next);
            continue;
        }
        match rest.next() {
            Some('n') => argument.push('\n'),
            Some('r') => argument.push('\r'),
            Some('t') => argument.push('\t'),
            Some('f') => argument.push('\x0c'),
            Some('\n' | '\r') => skip_while(rest, char::is_ascii_whitespace),
            literal => argument.extend(literal),
        }
    }
}

fn skip_while(rest: &mut Peekable<Chars>, skips: impl Fn(&char) -> bool) {
    while rest.next_if(&skips).is_some() {}
}

fn ends_line(character: &char) -> bool {
    matches!(character, '\n' | '\r')
}
