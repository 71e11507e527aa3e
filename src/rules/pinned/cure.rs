//! Where in the source a pin can be ended: the lines at which a null can be stored, and the
//! statements that can be moved. A class file has no braces, so only the starts of statements are known.

use super::Pin;
use crate::classfile::{InsnId, Invoke, Op};
use crate::flow::{DeadRoot, VarId, stack_depths};
use crate::rules::subject::Subject;

/// Each takes a search of the method for each store.
const STATEMENTS_TRIED: usize = 32;
/// For each root. Past these the advice may not cover every path, and the next lint tells of the rest.
const HAZARDS_TOLD: usize = 4;
/// Through how many loops and branches, one around the next, an extent is widened.
const NESTING: usize = 8;

#[derive(Clone, Copy)]
pub struct Cure<'a> {
    pub subject: &'a Subject<'a>,
    pub pin: &'a Pin,
}

impl Cure<'_> {
    /// Why the roots cannot be set to null, if they cannot.
    pub fn obstacle(&self) -> Option<String> {
        let class = self.subject.context.class;
        let is_java = class
            .source_file()
            .is_none_or(|it| !it.ends_with(b".kt") && !it.ends_with(b".scala"));
        self.pin.roots.iter().find_map(|root| {
            let noun = root.noun();
            Some(match root.variable {
                _ if root.is_hidden() => "A hidden slot has no name to set to null".to_owned(),
                it if self.is_captured(it) => {
                    format!("A lambda or an inner class uses {noun}, so it cannot be set to null")
                }
                it if self.is_resource(it) => {
                    format!("As a resource of a `try`, {noun} cannot be set to null")
                }
                _ if !is_java => {
                    format!("Setting {noun} to null works too, but takes a `var` that may be null")
                }
                _ => return None,
            })
        })
    }

    fn is_captured(&self, variable: VarId) -> bool {
        let (flow, pool) = (self.subject.flow, &self.subject.context.class.pool);
        let is_local_class = |name: &[u8]| {
            name.rsplit(|&it| it == b'$')
                .next()
                .is_some_and(|it| it.first().is_some_and(u8::is_ascii_digit))
        };
        flow.code.iter().any(|(at, insn)| {
            let captures = match insn.op {
                // The other call sites join strings.
                Op::Invoke(Invoke::Dynamic, it) => pool
                    .descriptor(it)
                    .is_ok_and(|it| !it.ends_with(b")Ljava/lang/String;")),
                Op::Invoke(Invoke::Special, it) => pool
                    .member(it)
                    .is_ok_and(|it| it.name == b"<init>" && is_local_class(it.class)),
                _ => false,
            };
            captures
                && (0..insn.pops).any(|depth| flow.variable_on_stack(at, depth) == Some(variable))
        })
    }

    /// Such a one is closed both at the end of its block and in a handler.
    fn is_resource(&self, variable: VarId) -> bool {
        let (flow, pool) = (self.subject.flow, &self.subject.context.class.pool);
        let closes = |load: &&InsnId| matches!(flow.code[load.next()].op, Op::Invoke(_, it) if pool.member(it).is_ok_and(|it| it.name == b"close"));
        flow.variables[variable].uses.iter().filter(closes).count() > 1
            && pool.mentions(b"addSuppressed")
    }

    /// Whether a root is last read for the very call that is the hazard.
    pub fn ends_at_hazard(&self) -> bool {
        let (flow, hazard) = (self.subject.flow, self.pin.hazard);
        let depths = stack_depths(&flow.code, &flow.cfg);
        let is_pending = |end: InsnId| {
            end < hazard
                && end
                    .next()
                    .until(hazard.next())
                    .all(|it| depths[it.index()] != Some(0))
        };
        (self.pin.roots.iter().filter_map(|it| it.last_use)).any(is_pending)
    }

    /// Where nulls end the pin at all its hazards: "after line 6", "before line 9 and before line 14".
    /// `otherwise` is for a hazard that no line will do for.
    pub fn places(&self, otherwise: impl Fn(InsnId) -> String) -> String {
        let starts = self.statement_starts();
        let (mut nulls, mut places) = (Vec::new(), Vec::new());
        let hazards = self.pin.releases.iter().map(|it| it.1);
        for hazard in std::iter::once(self.pin.hazard)
            .chain(hazards)
            .take(HAZARDS_TOLD * self.pin.roots.len())
        {
            if self.cuts(&nulls, hazard) && !nulls.is_empty() {
                continue;
            }
            // From the farthest to the nearest, going round a loop if need be.
            let mut near = starts.clone();
            near.sort_by_key(|it| hazard.0.wrapping_sub(it.0));
            near.truncate(STATEMENTS_TRIED);
            let fits = |&at: &InsnId| {
                self.can_clear_at(at) && self.cuts(&[&nulls[..], &[at]].concat(), hazard)
            };
            let start = near.into_iter().rev().find(fits);
            let place = start.map_or_else(|| otherwise(hazard), |it| self.describe(it));
            places.extend((!places.contains(&place)).then_some(place));
            nulls.push(start.unwrap_or(hazard));
        }
        places.join(", and ")
    }

    /// For a hazard that shares its line with other statements.
    pub fn just_before(&self, hazard: InsnId) -> String {
        let what = self
            .subject
            .expression(hazard)
            .map_or("the hazard".into(), |it| format!("`{it}`"));
        format!(
            "just before the statement with {what} at {}",
            self.subject.place(hazard)
        )
    }

    /// The instructions that start both a statement and a line.
    fn statement_starts(&self) -> Vec<InsnId> {
        let flow = self.subject.flow;
        let (depths, mut highest) = (stack_depths(&flow.code, &flow.cfg), None);
        let starts = |&at: &InsnId| {
            let line = self.subject.line(at);
            let is_new = line > highest;
            highest = highest.max(line);
            is_new && depths[at.index()] == Some(0)
        };
        flow.code.iter().map(|it| it.0).filter(starts).collect()
    }

    fn can_clear_at(&self, at: InsnId) -> bool {
        let (flow, naming) = (self.subject.flow, &self.subject.naming);
        // What is put before a loop's first line does not run on each trip.
        let around = self
            .jumps()
            .filter(|&(from, to)| to == at && from >= at)
            .map(|it| at..=it.0)
            .last();
        let can_clear = |root: &DeadRoot| {
            let variable = &flow.variables[root.variable];
            let is_in_scope = match root.name() {
                Some(name) => naming.name_at(root.slot, at) == Some(name.as_bytes()),
                None => variable.is_parameter() || variable.stores().any(|it| it < at),
            };
            is_in_scope
                && !variable.is_live(at)
                && around
                    .as_ref()
                    .is_none_or(|around| !variable.stores().any(|it| around.contains(&it)))
        };
        self.pin.roots.iter().all(can_clear) && !self.is_end_of_block(at)
    }

    /// A closing brace has a line too, if a jump or a return stands there.
    fn is_end_of_block(&self, at: InsnId) -> bool {
        matches!(
            self.subject.flow.code[at].op,
            Op::Goto(_) | Op::Return(None)
        )
    }

    /// Whether every way from a store of a root to the hazard passes one of the `nulls`.
    fn cuts(&self, nulls: &[InsnId], hazard: InsnId) -> bool {
        let flow = self.subject.flow;
        let definitions = self
            .pin
            .roots
            .iter()
            .flat_map(|it| &flow.variables[it.variable].definitions);
        let is_null = |store: InsnId| {
            flow.producer(store, 0)
                .is_some_and(|it| flow.code[it].op == Op::Null)
        };
        let mut stores = definitions
            .map(|it| it.store())
            .filter(|it| !it.is_some_and(is_null));
        nulls.contains(&hazard) || stores.all(|it| !flow.leads(it, hazard, nulls))
    }

    fn describe(&self, start: InsnId) -> String {
        let (subject, cfg) = (self.subject, &self.subject.flow.cfg);
        let is_just_above = |last_use: InsnId| {
            cfg.block_of(last_use) == cfg.block_of(start)
                && subject.line(last_use).map(|it| it + 1) == subject.line(start)
        };
        match self
            .pin
            .roots
            .iter()
            .filter_map(|it| it.last_use)
            .find(|&it| is_just_above(it))
        {
            Some(last_use) => format!("after {}", subject.place(last_use)),
            None => format!("before {}", subject.place(start)),
        }
    }

    fn jumps(&self) -> impl Iterator<Item = (InsnId, InsnId)> {
        let code = &self.subject.flow.code;
        (code.jumps.iter())
            .flat_map(move |&from| code.targets(&code[from]).map(move |to| (from, to)))
    }

    /// The whole statements in which the roots are set and used, unless those have the hazard too.
    pub fn statements(&self) -> Option<String> {
        let roots = || self.pin.roots.iter();
        let stores: Option<Vec<_>> = roots().map(|it| it.store).collect();
        let ends = stores?
            .into_iter()
            .chain(roots().filter_map(|it| it.last_use));
        let (mut first, mut last) = (ends.clone().min()?, ends.max()?);
        for _ in 0..NESTING {
            let within = |at: InsnId| first < at && at <= last;
            let cut = self.jumps().filter(|&(from, to)| {
                within(from) != within(to) && !(to == last.next() && within(from))
            });
            (first, last) = cut.fold((first, last), |(first, last), (from, to)| {
                (
                    first.min(from).min(to),
                    last.max(from).max(InsnId(to.0.saturating_sub(1))),
                )
            });
        }
        let lines = || {
            first
                .until(last.next())
                .filter_map(|it| self.subject.line(it))
        };
        let (top, bottom) = (lines().min()?, lines().max()?);
        (!(first..=last).contains(&self.pin.hazard)).then(|| match top == bottom {
            true => format!("the statement at line {top}"),
            // Where its closing brace stands is not known.
            false if self.jumps().any(|(from, to)| from == last || from >= first && from < last && to == last.next()) => {
                format!("the statements from line {top} to the end of the loop or branch around line {bottom}")
            }
            false => format!("the statements at lines {top} to {bottom}"),
        })
    }

    /// What would have to move for the roots to be in a frame of their own.
    pub fn extent(&self) -> String {
        self.statements()
            .unwrap_or_else(|| "the code that makes and uses it".to_owned())
    }
}
