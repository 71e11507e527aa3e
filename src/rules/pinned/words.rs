//! The parts of a `pinned-` finding that all four rules word alike: the evidence, the marks, and
//! the advice where no null can be stored.

use super::{Cure, Evidence, Magnitude, Pin, doubt};
use crate::classfile::InsnId;
use crate::finding::{Finding, Mark, Role, Rule, Severity};
use crate::flow::DeadRoot;
use crate::memory::HazardKind;
use crate::rules::subject::Subject;
use crate::text::size;

/// More roots than this are counted, not named.
const ROOTS_NAMED: usize = 4;

/// The parts from which each rule makes its sentences.
pub struct Words<'a> {
    pub subject: &'a Subject<'a>,
    pub pin: &'a Pin,
    /// The root to name: "`data`".
    pub root: String,
    /// All of them: "`data` and `same`".
    pub roots: String,
    /// "40.0 MiB".
    pub amount: String,
    /// "`Thread.sleep` waits".
    pub hazard: String,
    pub cure: Cure<'a>,
}

impl<'a> Words<'a> {
    pub fn new(subject: &'a Subject, pin: &'a Pin) -> Self {
        Self {
            subject,
            pin,
            root: pin.roots[0].noun(),
            roots: list(&pin.roots),
            amount: amount(pin.size),
            hazard: hazard(subject, pin),
            cure: Cure { subject, pin },
        }
    }

    pub fn finding(&self, (mut message, mut advice): (String, String)) -> Finding {
        let Self { subject, pin, .. } = *self;
        match &pin.roots[1..] {
            [] => {}
            aliases @ [_] => message += &format!("; so does {}", list(aliases)),
            aliases => message += &format!("; so do {}", list(aliases)),
        }
        if let Some(reason) = self.cure.obstacle() {
            advice = format!(
                "Move {} into a method of its own. {reason}.",
                self.cure.extent()
            );
        }
        let (severity, bytes) = match pin.size {
            Magnitude::Proved(bytes) => (Severity::Error, Some(bytes)),
            _ if !pin.is_sure || doubt::is_in_a_callers_variable(subject, pin) => {
                (Severity::Note, None)
            }
            Magnitude::Unknown if pin.rule != Rule::PinnedWhileWaiting => (Severity::Note, None),
            _ => (Severity::Warning, None),
        };
        let mut finding = subject.finding(pin.rule, severity, message, marks(self), advice);
        subject.remedies.for_pin(&pin.releases, &mut finding.fix);
        Finding {
            slot: Some(pin.roots[0].slot.0),
            variable: pin.roots[0].name().map(str::to_owned),
            bytes,
            evidence: Self::evidence(subject, pin.size, &pin.evidence),
            origin: pin.evidence.at.and_then(|at| subject.expression(at)),
            ..finding
        }
    }

    /// Why a value is taken to be of this magnitude.
    pub fn evidence(
        subject: &Subject,
        magnitude: Magnitude,
        Evidence { at, each, caller }: &Evidence,
    ) -> Option<String> {
        let caller = caller.map(|it| subject.context.intake.program.members.name(it));
        let Some(at) = *at else {
            let (caller, what) = (caller.as_ref()?, amount(magnitude));
            return Some(format!(
                "`{caller}` passes {what}, and has no further use for it"
            ));
        };
        let code = (subject.expression(at)).map_or("the code".into(), |it| format!("`{it}`"));
        let maker = format!("{code} at {}", subject.place(at));
        let evidence = match (magnitude, each.map(size)) {
            (Magnitude::Proved(bytes), Some(each)) => {
                format!(
                    "a loop gathers {} in pieces of {each}, by {maker}",
                    size(bytes)
                )
            }
            (Magnitude::Growing, Some(_)) => {
                format!("a loop with no fixed end gathers it, by {maker}")
            }
            (Magnitude::Proved(bytes), None) => format!("{maker} makes {}", size(bytes)),
            (Magnitude::Growing, None) => format!("{maker} makes it in proportion to the input"),
            (Magnitude::Likely, _) => format!(
                "{maker} makes it, of a size whose formula or default is that of something large"
            ),
            (Magnitude::Unknown, _) => {
                return Some(format!("it comes from {maker}, and may have any size"));
            }
        };
        let when = (caller.as_ref()).map(|it| format!(", when `{it}` calls this method"));
        Some(evidence + &when.unwrap_or_default())
    }
}

fn list(roots: &[DeadRoot]) -> String {
    let mut nouns: Vec<_> = roots.iter().take(ROOTS_NAMED).map(DeadRoot::noun).collect();
    if roots.len() > ROOTS_NAMED {
        nouns.push(format!("{} more", roots.len() - ROOTS_NAMED));
    }
    let last = nouns.pop().unwrap_or_default();
    if nouns.is_empty() {
        last
    } else {
        format!("{} and {last}", nouns.join(", "))
    }
}

fn amount(magnitude: Magnitude) -> String {
    match magnitude {
        Magnitude::Proved(bytes) => size(bytes),
        Magnitude::Growing => "data that grows with the input".to_owned(),
        Magnitude::Likely => "what is likely to be megabytes".to_owned(),
        Magnitude::Unknown => "its value".to_owned(),
    }
}

fn hazard(subject: &Subject, pin: &Pin) -> String {
    let hazard = subject.hazard(pin.hazard, pin.kind);
    match (pin.kind, pin.allocates) {
        (HazardKind::Allocation, Magnitude::Proved(bytes)) => format!("{hazard} {}", size(bytes)),
        (HazardKind::Allocation, _) => format!("{hazard} more"),
        _ => hazard,
    }
}

/// The first is the one whose line the finding gives.
fn marks(words: &Words) -> Vec<Mark> {
    let (subject, pin) = (words.subject, words.pin);
    let (store, how) = (pin.roots[0].store).map_or((InsnId(0), "passed in"), |it| (it, "set here"));
    let origin = subject.mark(Role::Origin, store, format!("{} is {how}", words.root));
    let used = |it: &DeadRoot| {
        let label = format!("last use of {}", it.noun());
        Some(subject.mark(Role::LastUse, it.last_use?, label))
    };
    let uses = pin.roots.iter().take(ROOTS_NAMED).filter_map(used);
    let held = format!("still held while {}", words.hazard);
    let hazard = subject.mark(Role::Hazard, pin.hazard, held);
    [origin].into_iter().chain(uses).chain([hazard]).collect()
}
