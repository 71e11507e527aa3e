//! The flags that several commands share, and how they override the configuration file.
//!
//! A flag with one value replaces the file's. A flag that may be repeated adds to the file's list,
//! except `--include`, since adding to it would widen what the user means to narrow.

use std::cmp::Reverse;
use std::env;
use std::error::Error;
use std::ffi::OsString;
use std::path::PathBuf;

use clap::ValueEnum;

use super::Console;
use crate::archive::Resources;
use crate::config::{Config, FailOn, Level, Pattern, RulePattern, parse_size};
use crate::intake::Problem;

/// What to analyse, and by which rules.
#[derive(clap::Args)]
#[command(next_help_heading = "Analysis")]
pub(super) struct Analysis {
    /// The configuration file [default: the nearest slotwise.toml, here or above]
    #[arg(long, value_name = "FILE")]
    config: Option<PathBuf>,

    /// Work only on these classes or methods, such as 'com.acme.*' or '*Job#run'
    #[arg(long, value_name = "PATTERN", value_delimiter = ',')]
    include: Vec<Pattern>,

    /// Leave these classes or methods alone
    #[arg(long, value_name = "PATTERN", value_delimiter = ',')]
    exclude: Vec<Pattern>,

    /// Libraries to learn from but not work on, separated as in `java -cp`
    #[arg(long, value_name = "PATHS", visible_alias = "class-path")]
    classpath: Vec<OsString>,

    /// The size from which a value counts as large [default: 1m]
    #[arg(long, value_name = "SIZE", value_parser = parse_size)]
    threshold: Option<u64>,

    /// Turn on rules that are off
    #[arg(long, value_name = "RULE", value_delimiter = ',')]
    enable: Vec<RulePattern>,

    /// Turn off rules
    #[arg(long, value_name = "RULE", value_delimiter = ',')]
    disable: Vec<RulePattern>,

    /// Set a rule's level: off, on, note, warning or error
    #[arg(long, value_name = "RULE=LEVEL", value_delimiter = ',', value_parser = rule_level)]
    rule: Vec<(RulePattern, Level)>,

    /// Accept a path that has no classes, or does not exist
    #[arg(long)]
    allow_empty: bool,
}

/// What the commands that print findings need besides.
#[derive(clap::Args)]
#[command(next_help_heading = "Reporting")]
pub(super) struct Reporting {
    /// The least severity that exits with 1 [default: warning]
    #[arg(long, value_name = "SEVERITY")]
    fail_on: Option<FailOn>,

    /// The stack size for which to give recursion depths, spelled as for -Xss [default: 1m]
    #[arg(long, value_name = "SIZE", value_parser = parse_size)]
    xss: Option<u64>,

    /// A folder or archive with sources, if they are not where Maven or Gradle keep them
    #[arg(long, value_name = "PATH", visible_alias = "sources")]
    source_root: Vec<PathBuf>,
}

/// What a rewrite may let go of without a proof.
#[derive(clap::Args)]
pub(super) struct Lifetimes {
    /// Let references go after their last use, as compiled code does; breaks a program that relies
    /// on an unread variable
    #[arg(long)]
    jit_lifetimes: bool,

    /// Clear every dead reference in these methods, such as 'com.acme.Job#run'
    #[arg(long, value_name = "PATTERN", value_delimiter = ',')]
    release: Vec<Pattern>,
}

impl Lifetimes {
    pub fn apply(self, config: &mut Config) {
        config.rewrite.jit_lifetimes |= self.jit_lifetimes;
        config.rewrite.release.extend(self.release);
    }
}

impl Analysis {
    /// Reads the configuration file and applies the flags to it.
    pub fn load(self, console: &Console) -> Result<Config, Problem> {
        let mut config = match &self.config {
            Some(path) => Config::load(path)?,
            None => {
                let lost = |error| Problem::new("the working folder", error);
                Config::discover(&env::current_dir().map_err(lost)?)?
            }
        };
        if !self.include.is_empty() {
            config.include = self.include;
        }
        config.exclude.extend(self.exclude);
        let libraries = self.classpath.iter().flat_map(env::split_paths);
        (config.classpath).extend(libraries.filter(|path| !path.as_os_str().is_empty()));
        // For the JVM, `lib/*` means the jars in lib.
        for library in config.classpath.iter_mut().filter(|p| p.ends_with("*")) {
            library.set_file_name(".");
        }
        config.threshold = self.threshold.unwrap_or(config.threshold);
        let enabled = self.enable.into_iter().map(|rules| (rules, Wish::Enable));
        let disabled = self.disable.into_iter().map(|rules| (rules, Level::Off));
        let levels = disabled
            .chain(self.rule)
            .map(|(rules, level)| (rules, Wish::Set(level)));
        set_levels(&mut config, enabled.chain(levels).collect());
        config.allow_empty |= self.allow_empty;
        config.progress = console.progress();
        Ok(config)
    }
}

impl Reporting {
    pub fn apply(self, config: &mut Config, console: &Console) {
        config.fail_on = self.fail_on.unwrap_or(config.fail_on);
        config.xss = self.xss.unwrap_or(config.xss);
        config.source_roots.splice(..0, self.source_root);
        // Build tools name every conventional folder, whether or not a module has it.
        for root in config.source_roots.iter().filter(|_| !config.allow_empty) {
            let cause = match root.metadata() {
                Ok(found) if found.is_dir() || Resources::open(root).is_ok() => continue,
                Ok(_) => "it is neither a folder nor an archive that can be read".to_owned(),
                Err(error) => error.to_string(),
            };
            let root = root.display();
            console.notice(&format!("{root}: cannot look for sources there: {cause}"));
        }
    }
}

/// What a flag asks for a rule.
#[derive(Clone, Copy)]
enum Wish {
    /// Turn it on, at the level that the file gives it, if any.
    Enable,
    Set(Level),
}

/// The narrower name wins, so that `--disable all --enable dead-store` runs one rule.
fn set_levels(config: &mut Config, mut wishes: Vec<(RulePattern, Wish)>) {
    let mut from_file = config.rules.clone();
    from_file.retain(|_, level| *level != Level::Off);
    wishes.sort_by_key(|(pattern, _)| Reverse(pattern.rules().len()));
    for (pattern, wish) in wishes {
        for &rule in pattern.rules() {
            let level = match wish {
                Wish::Enable if config.enabled(rule) => continue,
                Wish::Enable => from_file.get(&rule).copied().unwrap_or(Level::On),
                Wish::Set(level) => level,
            };
            config.rules.insert(rule, level);
        }
    }
}

fn rule_level(text: &str) -> Result<(RulePattern, Level), Box<dyn Error + Send + Sync>> {
    let usage = "write RULE=LEVEL, where LEVEL is off, on, note, warning or error";
    let (rule, level) = text.split_once('=').ok_or(usage)?;
    let level = Level::from_str(level, true).map_err(|_| usage)?;
    Ok((rule.parse()?, level))
}
