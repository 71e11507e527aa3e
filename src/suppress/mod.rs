//! Decides what the user wants left alone: by include and exclude patterns, and by suppressions.
//!
//! Both follow the nesting of the source: what is said of a method or a class holds for the
//! lambdas and classes inside it. Nothing is decoded until a pattern or a finding calls for it.

mod nesting;
mod suppressor;
mod unmatched;

use std::cell::OnceCell;

use crate::classfile::{Access, ClassFile, Member, dotted, text};
use crate::config::{Config, Pattern};
use crate::finding::Rule;
use nesting::{Hosts, MAX_DEPTH, enclosing, signature};

pub use suppressor::Suppressor;
pub use unmatched::unmatched_patterns;

/// Gives the bytes of a class of the inputs by its internal name.
pub type Lookup<'a> = &'a dyn Fn(&[u8]) -> Option<Vec<u8>>;

/// The user's wishes for the methods of one class. Making one costs nothing.
pub struct Filter<'a> {
    config: &'a Config,
    class: &'a ClassFile<'a>,
    lookup: Lookup<'a>,
    hosts: OnceCell<Hosts<'a>>,
    /// The class, and what is around it.
    outer: OnceCell<Vec<Scope>>,
}

/// A class or a method, with the suppressions annotated on it.
struct Scope {
    class: String,
    /// The name followed by the descriptor.
    method: Option<String>,
    suppressors: Vec<Suppressor>,
}

impl<'a> Filter<'a> {
    pub fn new(config: &'a Config, class: &'a ClassFile<'a>, lookup: Lookup<'a>) -> Self {
        Self {
            config,
            class,
            lookup,
            hosts: OnceCell::new(),
            outer: OnceCell::new(),
        }
    }

    /// Whether the method is included, and not excluded.
    pub fn selects(&self, method: &Member<'a>) -> bool {
        let Config {
            include, exclude, ..
        } = self.config;
        if include.is_empty() && exclude.is_empty() {
            return true;
        }
        if !include.iter().chain(exclude).any(Pattern::names_methods) {
            return self.config.selects_class(&dotted(self.class.name));
        }
        (include.is_empty() || self.fits(include, method)) && !self.fits(exclude, method)
    }

    /// Whether a method that the class does not have would be selected. It is given as its name
    /// followed by its descriptor.
    pub fn would_select(&self, method: &str) -> bool {
        let class = dotted(self.class.name);
        let picks = |pattern: &Pattern| {
            pattern.covers_method(&class, method)
                || self.outer_scopes().iter().any(|it| it.matches(pattern))
        };
        let Config {
            include, exclude, ..
        } = self.config;
        (include.is_empty() || include.iter().any(picks)) && !exclude.iter().any(picks)
    }

    /// Whether any of the patterns picks the method, or something around it.
    pub fn fits(&self, patterns: &[Pattern], method: &Member<'a>) -> bool {
        if patterns.is_empty() {
            return false;
        }
        let inner = self.inner_scopes(method);
        let mut scopes = inner.iter().chain(self.outer_scopes());
        scopes.any(|scope| patterns.iter().any(|pattern| scope.matches(pattern)))
    }

    /// Every suppression that hides the rule in the method.
    pub fn suppressors(&self, method: &Member<'a>, rule: Rule) -> Vec<Suppressor> {
        let inner = self.inner_scopes(method);
        let scopes = || inner.iter().chain(self.outer_scopes());
        let tables = self.config.suppress.iter();
        let tables = tables.filter(|table| scopes().any(|scope| scope.matches(&table.pattern)));
        let annotated = scopes().flat_map(|scope| &scope.suppressors).cloned();
        let all = tables.flat_map(Suppressor::configured).chain(annotated);
        all.filter(|it| it.rules.contains(&rule)).collect()
    }

    /// The outermost method of this class around a lambda; none for any other method.
    pub fn host(&self, method: &Member<'a>) -> Option<Member<'a>> {
        self.hosts().outwards(method).skip(1).last()
    }

    /// The class's annotated suppressions that a lint should find a use for.
    pub fn annotated(&self) -> Vec<Suppressor> {
        if !self.class.pool.mentions(b"Suppress") {
            return Vec::new();
        }
        // Compilers copy a method's annotations to its bridges.
        let is_written = |method: &&Member| !method.access.has(Access::SYNTHETIC);
        let methods = self.class.methods.iter().filter(is_written);
        let mut places: Vec<_> = methods.filter(|it| self.selects(it)).map(Some).collect();
        if self.config.selects_class(&dotted(self.class.name)) {
            places.push(None);
        }
        let scopes = places
            .into_iter()
            .map(|method| Scope::new(self.class, method));
        let all = scopes.flat_map(|scope| scope.suppressors);
        all.filter(|it| is_checkable(it, self.config)).collect()
    }

    fn hosts(&self) -> &Hosts<'a> {
        self.hosts.get_or_init(|| Hosts::of(self.class))
    }

    fn inner_scopes(&self, method: &Member<'a>) -> Vec<Scope> {
        let methods = self.hosts().outwards(method);
        methods
            .map(|it| Scope::new(self.class, Some(&it)))
            .collect()
    }

    fn outer_scopes(&self) -> &[Scope] {
        self.outer.get_or_init(|| {
            let mut scopes = Vec::new();
            self.push_outwards(self.class, &mut scopes);
            scopes
        })
    }

    fn push_outwards(&self, class: &ClassFile, scopes: &mut Vec<Scope>) -> Option<()> {
        scopes.push(Scope::new(class, None));
        let (name, wanted) = enclosing(class).filter(|_| scopes.len() < MAX_DEPTH)?;
        let bytes = (self.lookup)(name)?;
        let outer = ClassFile::parse(&bytes).ok()?;
        if let Some(method) = outer
            .methods
            .iter()
            .find(|it| Some(signature(it)) == wanted)
        {
            let hosts = Hosts::of(&outer);
            scopes.extend(
                hosts
                    .outwards(method)
                    .map(|it| Scope::new(&outer, Some(&it))),
            );
        }
        self.push_outwards(&outer, scopes)
    }
}

/// The configuration's suppressions that a lint should find a use for.
pub fn configured(config: &Config) -> impl Iterator<Item = Suppressor> {
    let all = config.suppress.iter().flat_map(Suppressor::configured);
    all.filter(|suppressor| is_checkable(suppressor, config))
}

/// Nobody can tell whether the suppression of a rule that did not run is still needed.
fn is_checkable(suppressor: &Suppressor, config: &Config) -> bool {
    suppressor.rules.is_empty() || suppressor.rules.iter().any(|&rule| config.enabled(rule))
}

impl Scope {
    fn new(class: &ClassFile, member: Option<&Member>) -> Self {
        let name = dotted(class.name);
        let method = member.map(|it| format!("{}{}", text(it.name), text(it.descriptor)));
        let target = method
            .as_ref()
            .map_or(name.clone(), |method| format!("{name}#{method}"));
        let attributes = member.map_or(class.attributes, |member| member.attributes);
        let annotations = attributes.annotations(&class.pool);
        let suppressors = annotations
            .iter()
            .flat_map(|it| Suppressor::annotated(it, &target));
        Self {
            suppressors: suppressors.collect(),
            class: name,
            method,
        }
    }

    fn matches(&self, pattern: &Pattern) -> bool {
        match &self.method {
            Some(method) => pattern.covers_method(&self.class, method),
            None => pattern.covers_class(&self.class),
        }
    }
}
