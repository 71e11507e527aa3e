//! How large each object is by itself.

use super::{Edge, Heap, Link, ObjectId, Site, Standing, Without};
use crate::retention::keys::TypeKey;
use crate::retention::sketch::{Action, Loop, Step, ValueId};
use crate::retention::summary::{Amount, HazardKind, Manner, Size, Sizes};

/// Where an object's own size comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Measure {
    Array,
    Result,
    Filling,
    /// What a callee allocates and lets go again. It belongs to no object.
    Allocation,
    Copy,
    Gathered,
    /// By a lambda, for each element of a stream.
    Added,
    /// By this lambda, and passed on by the callee that runs it.
    Returned(ValueId),
    Appended,
}

impl Heap<'_> {
    pub(super) fn measure_later(&mut self, object: ObjectId, step: ValueId, measure: Measure) {
        self.has_sizes |= !matches!(measure, Measure::Copy | Measure::Appended);
        self.space.unmeasured.push((object, step, measure));
    }

    /// For a parameter whose size a caller has told.
    pub(super) fn give_size(&mut self, parameter: ObjectId, size: Size) {
        let graph = &mut self.space.graph;
        let mut sized = parameter;
        if !graph[parameter].is_plain {
            sized = graph.add(None);
            graph.connect(Edge::new(parameter, Link::Holds, sized));
        }
        graph.set_size(sized, size);
        self.total = self.total.plus(size, self.facts.threshold);
        self.has_sizes = true;
    }

    /// In the order of the steps, since a copy is as large as what has been measured before it.
    pub(super) fn measure_objects(&mut self) {
        self.space.unmeasured.sort_by_key(|&(_, value, _)| value);
        self.doubt_emptied();
        for index in 0..self.space.unmeasured.len() {
            let (object, value, measure) = self.space.unmeasured[index];
            let Some(step) = self.sketch.step(value) else {
                continue;
            };
            let size = self.measure(step, measure);
            if self.is_allocation(step, measure, size) {
                self.note_allocation(step.at, value, size, false);
            }
            if measure != Measure::Allocation && !size.is_nothing() {
                self.space.graph.set_size(object, size);
                self.total = self.total.plus(size, self.facts.threshold);
            }
        }
        if !self.sketch.loops.is_empty() {
            // A loop may have been counted before what it runs over was measured.
            self.space.trips.clear();
            self.measure_loops();
        }
        if !self.is_summary() && self.has_something_large() {
            self.tell_parts_from_bulk();
        }
    }

    /// Whether making this is a hazard. A copy of something that merely grows with the input is
    /// not: nearly all code that handles text would have a finding.
    fn is_allocation(&self, step: &Step, measure: Measure, size: Size) -> bool {
        let sizes = || self.facts.summary(step.symbol()).sizes.as_deref();
        match measure {
            Measure::Appended => false,
            _ if !size.grows || size.is_proved(self.facts.threshold) => true,
            Measure::Array | Measure::Gathered | Measure::Added | Measure::Returned(_) => true,
            Measure::Result => {
                sizes().is_some_and(|sizes| sizes.result.may_be_large(self.facts.threshold))
            }
            Measure::Filling => {
                sizes().is_some_and(|sizes| sizes.filling.may_be_large(self.facts.threshold))
            }
            Measure::Allocation | Measure::Copy => false,
        }
    }

    fn measure(&mut self, step: &Step, measure: Measure) -> Size {
        let operands = self.sketch.operands(step);
        if measure == Measure::Array {
            let mut bytes = Amount::Constant(step.type_key().element_bytes());
            let mut row = None;
            for &dimension in operands.iter().rev() {
                bytes = bytes.times(self.amount(dimension));
                row = row.or(Some(Size::of(bytes, step.type_key()).fixed as f32));
            }
            return Size {
                piece: row.filter(|_| operands.len() > 1),
                ..Size::of(bytes, step.type_key())
            };
        }
        let summary = self.facts.summary(step.symbol());
        let size = match (measure, summary.sizes.as_deref()) {
            (Measure::Copy, _) if summary.manner.contains(Manner::DRAINS) => {
                return self.drained(step);
            }
            (Measure::Copy, _) => {
                return self.copy(operands, self.facts.callee(step.symbol()).result);
            }
            (Measure::Gathered, _) => return self.gathered(step),
            (Measure::Added, _) => return self.added_for_each(step),
            (Measure::Returned(lambda), _) => return self.of_lambda(lambda, |it| it.result),
            (Measure::Appended, _) => return self.append(operands),
            _ if summary.manner.contains(Manner::LAZY) && !self.is_stored_into(step) => {
                return Size::default();
            }
            (Measure::Result, Some(sizes)) => sizes.result,
            (Measure::Filling, Some(sizes)) => sizes.filling,
            (_, sizes) => sizes.map(|sizes| sizes.allocation).unwrap_or_default(),
        };
        let threshold = self.facts.threshold;
        size.bind(|index| self.operand_amount(operands, index), threshold)
    }

    /// One of the sizes of a lambda's body, as far as it does not depend on the arguments.
    pub(super) fn of_lambda(&mut self, lambda: ValueId, pick: impl Fn(&Sizes) -> Size) -> Size {
        let (facts, sketch) = (self.facts, self.sketch);
        let Some(lambda) = sketch.step(lambda) else {
            return Size::default();
        };
        let sizes = facts.summary(lambda.symbol()).sizes.as_deref();
        let captured = |index| self.operand_amount(sketch.operands(lambda), index);
        (sizes.map(pick).unwrap_or_default()).bind(captured, facts.threshold)
    }

    fn is_stored_into(&self, making: &Step) -> bool {
        let graph = &self.space.graph;
        let made = self
            .sketch
            .operands(making)
            .first()
            .filter(|_| self.facts.callee(making.symbol()).is_constructor);
        let is_it = |edge: &Edge| {
            made.map_or(graph[edge.from].at == Some(making.at), |&made| {
                edge.from == made.into()
            })
        };
        graph
            .edges
            .iter()
            .any(|edge| edge.accumulates() && is_it(edge))
    }

    /// The size of a flat copy of the operands.
    fn copy(&mut self, operands: &[ValueId], carrier: TypeKey) -> Size {
        let mut all = Size::default();
        for &operand in operands {
            let object = self.space.graph[operand.into()];
            let size = match self.sketch.step(operand).map(|step| step.action) {
                _ if !object.type_key.is_reference() => continue,
                Some(Action::Literal) => Size::of(self.amount(operand), carrier),
                Some(Action::Parameter)
                    if self.is_summary() && object.type_key.is_primitive_array() =>
                {
                    Size::of(
                        self.amount(operand)
                            .times(Amount::Constant(object.type_key.element_bytes())),
                        carrier,
                    )
                }
                _ => self.weigh(operand.into(), Without::Nothing).size,
            };
            all = all.plus(size, self.facts.threshold);
        }
        Size {
            carrier,
            piece: None,
            ..all
        }
    }

    /// A buffer that others filled, or a loop of unknown length did, is taken to hold an input.
    fn drained(&mut self, step: &Step) -> Size {
        let (operands, carrier) = (
            self.sketch.operands(step),
            self.facts.callee(step.symbol()).result,
        );
        let size = self.copy(operands, carrier);
        let buffer = ObjectId::from(operands.first().copied().unwrap_or(ValueId::NULL));
        let graph = &self.space.graph;
        let is_passed_in = self.parameter_index(buffer).is_some();
        let writes = graph
            .edges_from(buffer)
            .filter(|edge| edge.accumulates() && edge.standing == Standing::Evident);
        let loops: Vec<_> = writes
            .filter_map(|edge| self.sketch.loops_since(graph[buffer].at, edge.at?).next())
            .take(4)
            .collect();
        let reads_on =
            |around| self.trips(around).0 == Amount::Unknown && self.has_input_in(around);
        Size {
            grows: size.grows || is_passed_in || loops.into_iter().any(reads_on),
            ..size
        }
    }

    fn has_input_in(&self, around: &Loop) -> bool {
        let reads =
            |site: &Site| site.hazard.kind == HazardKind::BlockingInput && around.contains(site.at);
        self.space.sites.iter().any(reads)
    }

    fn append(&mut self, operands: &[ValueId]) -> Size {
        let size = match *operands {
            // An array, an offset and a length.
            [_, _, offset, length] if !self.is_reference(offset) && !self.is_reference(length) => {
                Size::of(self.amount(length), TypeKey::REFERENCE)
            }
            _ => self.copy(operands.get(1..).unwrap_or_default(), TypeKey::REFERENCE),
        };
        if size.is_nothing() {
            Size::of(Amount::Constant(1.0), TypeKey::REFERENCE)
        } else {
            size
        }
    }

    /// A loop that fills a container is an allocation too.
    fn measure_loops(&mut self) {
        for index in 0..self.space.graph.edges.len() {
            let edge = self.space.graph.edges[index];
            let gathers = edge.accumulates() || self.space.graph[edge.from].is_chained;
            if let Some(at) = edge
                .at
                .filter(|&at| gathers && edge.is_sure && self.sketch.is_in_loop(at))
            {
                let size = if edge.accumulates() {
                    self.weigh_edge(&edge)
                } else {
                    self.weigh(edge.from, Without::Nothing)
                }
                .size;
                // A container that is emptied later is large until then, but not if its loop empties it.
                let in_same_loop = |emptied| {
                    self.sketch
                        .loops_around(at)
                        .any(|around| around.contains(emptied))
                };
                if edge.standing == Standing::Evident
                    || !self
                        .emptyings_after(&edge)
                        .any(|emptying| in_same_loop(emptying.at))
                {
                    self.total = self.total.plus(size, self.facts.threshold);
                    self.note_allocation(
                        at,
                        self.value(edge.from).unwrap_or(ValueId::NOTHING),
                        size,
                        true,
                    );
                }
            }
        }
    }

    /// One element of many, or a part of another type than the bulk, keeps little alive.
    fn tell_parts_from_bulk(&mut self) {
        for index in 0..self.space.graph.edges.len() {
            let edge = self.space.graph.edges[index];
            if !edge.leads_to_whole() {
                continue;
            }
            let (part, whole) = (
                self.space.graph[edge.from],
                self.weigh(edge.to, Without::Nothing).size,
            );
            if whole.is_large(self.facts.threshold) {
                let is_one_of_many =
                    whole.piece.is_some() && (edge.link != Link::PartOf || part.is_plain);
                let may_be_inside_bulk =
                    part.type_key.is_primitive_array() && !whole.carrier.is_primitive_array();
                self.space.graph.edges[index].retains = !is_one_of_many
                    && (!part.is_plain || part.type_key == whole.carrier || may_be_inside_bulk);
            }
        }
    }
}
