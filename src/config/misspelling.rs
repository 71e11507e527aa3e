//! The ways in which people miswrite a pattern: as a regular expression, a file or Java source.
//!
//! The JVM allows nearly any character in a name, so all this is for patterns that fit nothing.

use super::Pattern;

const FILE_EXTENSIONS: [&str; 5] = [".class", ".java", ".kt", ".scala", ".groovy"];

impl Pattern {
    /// Whether it could fit no name that a Java compiler gives.
    pub(crate) fn is_malformed(&self) -> bool {
        let text = self.to_string();
        let (class, method) = text.split_once('#').unwrap_or((&text, ""));
        class.contains(|it| " :;,!^|+\\()[]{}".contains(it))
            || class.split(['.', '/']).any(str::is_empty)
            || without_extension(class) != class
            || method.contains(['#', '.', ','])
            || method.ends_with(')')
    }

    /// What may have been meant, the likeliest first.
    pub(crate) fn corrections(&self) -> impl Iterator<Item = Self> {
        let text = self.to_string();
        let plain = text
            .trim()
            .replace("::", "#")
            .replace("\\.", ".")
            .replace('\\', ".")
            .replace("..", ".");
        let plain = plain.split_once('(').map_or(&*plain, |(name, _)| name);
        let plain = without_extension(plain).trim_matches(['.', '/', '^']);
        let mut guesses = vec![plain.to_owned(), format!("*.{plain}")];
        if !plain.contains('#') {
            guesses.push(format!("{plain}.*"));
        }
        if let Some((outer, last)) = plain.rsplit_once('.') {
            let is_class = last.starts_with(char::is_uppercase);
            guesses.push([outer, last].join(if is_class { "$" } else { "#" }));
        }
        let others = guesses.into_iter().filter(move |guess| *guess != text);
        others.filter_map(|guess| guess.parse().ok())
    }
}

fn without_extension(name: &str) -> &str {
    let stem = FILE_EXTENSIONS.iter().find_map(|it| name.strip_suffix(it));
    stem.unwrap_or(name)
}
