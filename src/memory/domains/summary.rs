//! What a call does to its caller's memory: one part for each analysis.
//!
//! The tables and the analysis of a body both give summaries, and nothing else is known of a callee.
//! A field has one too: that of a getter. Every set and flag here is a may-fact, and joins by union.
//! The exception is what is known to escape, which joins by intersection.

use super::escape::Escapes;
use super::{Amount, Escape, Hazard, Holders, Size, Traits};
use crate::ir::Operands;
use crate::program::Behaviour;

#[derive(Clone, Debug, Default, PartialEq, Hash)]
pub struct Summary {
    /// What the tables say of this very callee. It is no part of the lattice.
    pub behaviour: Behaviour,
    pub escapes: Escapes,
    pub links: LinkEffects,
    pub traits: TraitEffects,
    pub hazards: HazardEffects,
    /// Few methods have any.
    pub sizes: Option<Box<SizeEffects>>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Hash)]
pub struct LinkEffects {
    /// The operands that the result is, and those that hold it.
    pub returns: Operands,
    pub part_of: Operands,
    pub is_part_guessed: bool,
    /// It may cut the text that it returns, and so perhaps returns it whole only if it is short.
    pub may_shorten: bool,
    pub part_kind: PartKind,
    /// What is written to the result goes to the first operand that it holds.
    pub is_view: bool,
    /// The operands that it takes something out of.
    pub empties: Operands,
    /// The operands of which it takes the first few elements.
    pub cuts: Operands,
    /// What it stores adds to what was stored before, instead of replacing it.
    pub accumulates: bool,
    /// The operands that each call adds something new to.
    pub grows: Operands,
    /// What it stores goes into something that the operand holds.
    pub stores_deep: bool,
    /// The operands that it runs as functions. What it hands to one shows as escaping into it.
    pub calls_back: Operands,
    /// Those that it runs in a loop, and those that it runs on each line or row of an input.
    pub repeats: Operands,
    pub runs_over_input: Operands,
    /// The result is the rest of a lazy list, which the first operand then remembers.
    pub unfolds: bool,
}

/// What a result that is a part of an operand may be, from the least to the most.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum PartKind {
    /// A string, a number or the like, whatever its declared type.
    #[default]
    Plain,
    /// One element of a container.
    Element,
    Any,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Hash)]
pub struct TraitEffects {
    pub result: Traits,
    pub observes: Operands,
    /// What it observes may be anything inside those operands.
    pub observes_contents: bool,
    /// The operands that afterwards hold a keep-alive, and a resource.
    pub gain_keep_alive: Operands,
    pub gain_resource: Operands,
    /// Its code is not seen, or runs a callback, so it may put any operand into a weak collection.
    pub is_unseen: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Hash)]
pub struct HazardEffects {
    pub worst: Option<Hazard>,
    /// The operands that it still needs during its hazards.
    pub needs: Operands,
    /// How deep its loops with many or unknown trips lie in each other, up to two.
    pub loop_depth: u8,
    /// It is sure to ask a database, a server or a plug-in for something.
    pub requests: bool,
    /// A loop that tests its result reads a whole input, or runs until something happens.
    pub reads: bool,
    pub polls: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Hash)]
pub struct SizeEffects {
    /// The new memory that only the result holds.
    pub result: Size,
    /// The new memory that the operand `filled` holds afterwards.
    pub filling: Size,
    pub filled: u8,
    /// That operand grows only if it is an in-memory stream.
    pub fills_stream: bool,
    /// The largest allocation whose size depends on the operands.
    pub allocation: Size,
    /// The result if it is a number, or its length if it is a stream.
    pub number: Amount,
}

impl Summary {
    /// The top of the lattice, as far as ruling out goes. No finding rests on it.
    pub fn unknown() -> Self {
        let mut unknown = Self::default();
        (unknown.escapes).add(Operands::ALL, Escape::may(Holders::GLOBAL));
        unknown.links.part_kind = PartKind::Any;
        unknown.hazards.needs = Operands::ALL;
        unknown.traits.result = Traits::FOREIGN | Traits::SHARED;
        unknown.traits.is_unseen = true;
        unknown
    }

    pub fn does(&self, behaviour: Behaviour) -> bool {
        self.behaviour.contains(behaviour)
    }

    /// With nothing in them if it has none.
    pub fn size_effects(&self) -> SizeEffects {
        self.sizes.as_deref().copied().unwrap_or_default()
    }

    /// Whether the result may be this operand, hold it or come from it.
    #[inline]
    pub fn derives_from(&self, operand: usize) -> bool {
        (self.links.returns | self.links.part_of).has(operand)
            || self.escapes.of(operand).may.meet(Holders::RESULT)
    }

    /// For a call that may run either.
    pub fn join(&mut self, other: &Self, threshold: f64) {
        self.escapes.join(&other.escapes);
        let (ours, theirs) = (&mut self.links, other.links);
        ours.returns |= theirs.returns;
        ours.part_of |= theirs.part_of;
        ours.is_part_guessed |= theirs.is_part_guessed;
        ours.may_shorten |= theirs.may_shorten;
        ours.part_kind = ours.part_kind.max(theirs.part_kind);
        ours.is_view |= theirs.is_view;
        ours.empties |= theirs.empties;
        ours.cuts |= theirs.cuts;
        ours.accumulates |= theirs.accumulates;
        ours.grows |= theirs.grows;
        ours.stores_deep |= theirs.stores_deep;
        ours.calls_back |= theirs.calls_back;
        ours.repeats |= theirs.repeats;
        ours.runs_over_input |= theirs.runs_over_input;
        ours.unfolds |= theirs.unfolds;
        let (ours, theirs) = (&mut self.traits, other.traits);
        ours.result |= theirs.result;
        ours.observes |= theirs.observes;
        ours.observes_contents |= theirs.observes_contents;
        ours.gain_keep_alive |= theirs.gain_keep_alive;
        ours.gain_resource |= theirs.gain_resource;
        ours.is_unseen |= theirs.is_unseen;
        let (ours, theirs) = (&mut self.hazards, other.hazards);
        ours.worst = Hazard::join(ours.worst.into_iter().chain(theirs.worst));
        ours.needs |= theirs.needs;
        ours.loop_depth = ours.loop_depth.max(theirs.loop_depth);
        ours.requests |= theirs.requests;
        ours.reads |= theirs.reads;
        ours.polls |= theirs.polls;
        if self.sizes.is_some() || other.sizes.is_some() {
            let (ours, theirs) = (self.size_effects(), other.size_effects());
            let fills_more = theirs.filling.exceeds(&ours.filling, threshold);
            self.sizes = Some(Box::new(SizeEffects {
                result: ours.result.join(theirs.result, threshold),
                allocation: ours.allocation.join(theirs.allocation, threshold),
                number: Amount::Unknown,
                ..if fills_more { theirs } else { ours }
            }));
        }
    }

    /// Sizes alone can grow for ever, as they do each time a recursive method is summarised again.
    /// So one that is small counts as nothing, and one that matters stays as it first was.
    pub fn widen_sizes(&mut self, earlier: &Self, threshold: f64) {
        let Some(sizes) = &mut self.sizes else {
            return;
        };
        let matters = |size: &Size| size.is_large(threshold) || size.is_scaled();
        let widen = |now: &mut Size, before: Size| match (matters(now), matters(&before)) {
            (false, _) => *now = Size::default(),
            (true, true) => *now = before,
            (true, false) => {}
        };
        let earlier = earlier.size_effects();
        widen(&mut sizes.result, earlier.result);
        widen(&mut sizes.filling, earlier.filling);
        widen(&mut sizes.allocation, earlier.allocation);
        sizes.number = Amount::Unknown;
    }

    /// A summary that covers both. Any sequence of these settles after finitely many steps.
    pub fn widen(&self, later: &Self, threshold: f64) -> Self {
        let mut widened = self.clone();
        widened.join(later, threshold);
        let earlier = self.size_effects();
        widened.widen_sizes(self, threshold);
        if let Some(sizes) = (widened.sizes.as_mut()).filter(|it| it.filling == earlier.filling) {
            (sizes.filled, sizes.fills_stream) = (earlier.filled, earlier.fills_stream);
        }
        widened
    }
}
