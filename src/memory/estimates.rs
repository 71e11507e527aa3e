//! The summaries of a whole program, and for each method whether it is worth a second look.

use rustc_hash::FxHashMap;

use super::arguments::hand_down;
use super::demand::Demand;
use super::domains::Arguments;
use super::summaries::Summaries;
use super::summariser::{Outlook, Summariser};
use crate::archive::ClassId;
use crate::ir::{ClassKey, MemberKey};
use crate::program::{Cycles, MemberKind, MemberOutline, NodeId, Program, solve};

/// By signature: the methods that may pin something, each with what its callers pass.
pub type Suspects = FxHashMap<MemberKey, Arguments>;

pub struct Estimates {
    pub cycles: Cycles,
    pub(super) summaries: Summaries,
    /// By name, so that what is known of one copy of a class counts for all.
    pub(super) suspects: FxHashMap<ClassKey, Suspects>,
    /// By member.
    outlooks: Vec<Outlook>,
}

/// Enough about a method to tell whether a rule need read its code.
#[derive(Clone, Copy)]
pub struct MethodFacts<'a> {
    pub outline: &'a MemberOutline,
    pub outlook: Outlook,
    /// Whether it may be on a cycle of calls.
    pub is_recursive: bool,
}

impl Estimates {
    pub fn solve(program: &Program, threshold: u64, demand: Demand) -> Self {
        // From outside the pool, each of the many short parallel steps would wait for a wake-up.
        rayon::scope(|_| {
            let mut solver = Summariser::new(program, threshold, demand);
            let cycles = solve(program, &mut solver);
            let (summaries, mut outlooks) = (solver.summaries, solver.outlooks);
            let pinning = (0..outlooks.len()).filter(|&it| outlooks[it].may_pin);
            let mut pinning: Vec<_> = pinning.map(NodeId::new).collect();
            let mut given = hand_down(program, &summaries, pinning.clone());
            pinning.extend(given.keys());
            pinning.sort_unstable();
            let mut suspects = FxHashMap::<_, Suspects>::default();
            for method in pinning {
                outlooks[method.index()].may_pin = true;
                let key = program.members.outline(method).key;
                let class = suspects.entry(key).or_default();
                let known = class.entry(program.members[method].signature).or_default();
                if known.is_empty() {
                    *known = given.remove(&method).unwrap_or_default();
                }
            }
            Self {
                cycles,
                summaries,
                suspects,
                outlooks,
            }
        })
    }

    /// In the order of the class file.
    pub fn methods<'a>(
        &'a self,
        program: &'a Program,
        class: ClassId,
    ) -> impl Iterator<Item = MethodFacts<'a>> {
        let outlines = (program.members.class(class.0).into_iter()).flat_map(|it| &it.members);
        let methods =
            outlines.take_while(|it| !matches!(it.kind, MemberKind::Field | MemberKind::Flag));
        let facts = |(outline, index)| MethodFacts {
            outline,
            is_recursive: self.cycles.contain(NodeId::new(index)),
            outlook: self.outlooks[index],
        };
        methods.zip(program.members.of_class(class.0)).map(facts)
    }
}
