//! Tells of the patterns that fit nothing, since a misspelled one would pass for a working one.
//!
//! A configuration that modules share has patterns for the other modules too. So this is only ever
//! a notice, and a pattern that fits something on the classpath gets none.

use std::cell::LazyCell;

use rayon::prelude::*;

use crate::archive::Inputs;
use crate::classfile::{ClassFile, Member, dotted, text};
use crate::config::{Config, Pattern};

/// One notice for each pattern of the configuration that fits nothing.
pub fn unmatched_patterns(inputs: &Inputs, config: &Config) -> Vec<String> {
    if inputs.is_empty() {
        return Vec::new();
    }
    let patterns = (config.include.iter().map(|it| ("include", it)))
        .chain(config.exclude.iter().map(|it| ("exclude", it)))
        .chain(
            config
                .suppress
                .iter()
                .map(|it| ("[[suppress]]", &it.pattern)),
        )
        .chain(config.rewrite.release.iter().map(|it| ("release", it)));
    let classpath = LazyCell::new(|| Inputs::open(&config.classpath));
    patterns
        .filter(|(_, pattern)| !fits_any(pattern, inputs) && !fits_any(pattern, &classpath))
        .map(|(key, pattern)| notice(key, pattern, inputs))
        .collect()
}

fn notice(key: &str, pattern: &Pattern, inputs: &Inputs) -> String {
    let fault = match (pattern.is_malformed(), pattern.names_methods()) {
        (true, _) => format!("the {key} pattern `{pattern}` is malformed"),
        (false, true) => format!("no method fits the {key} pattern `{pattern}`"),
        (false, false) => format!("no class fits the {key} pattern `{pattern}`"),
    };
    match pattern.corrections().find(|it| fits_any(it, inputs)) {
        Some(meant) => format!("{fault}; did you mean `{meant}`?"),
        None if pattern.is_malformed() => format!(
            "{fault}; write CLASS, CLASS#METHOD or CLASS#METHOD(DESCRIPTOR)RESULT, with * and ? as the only wildcards"
        ),
        None => fault,
    }
}

/// Reads only the classes whose path fits. One that cannot be read is taken to fit.
fn fits_any(pattern: &Pattern, classes: &Inputs) -> bool {
    let fits = |class: ClassFile| {
        let name = dotted(class.name);
        let picks =
            |it: &Member| pattern.covers_method(&name, &(text(it.name) + text(it.descriptor)));
        pattern.covers_class(&name) || class.methods.iter().any(picks)
    };
    let candidates = classes
        .par_ids()
        .filter(|&id| pattern.fits_path(&classes.path_with_package(id)));
    candidates.any(|id| {
        let bytes = classes.read(id).unwrap_or_default();
        ClassFile::parse(&bytes).map_or(true, fits)
    })
}
