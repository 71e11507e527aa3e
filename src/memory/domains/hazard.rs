//! Something across which it matters that memory is held. Of two, the more telling remains.

/// From the most telling to the least.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum HazardKind {
    Wait,
    Collection,
    Allocation,
    /// A loop asks a database, a server or a plug-in for something on each trip.
    Requests,
    BlockingInput,
    LongLoop,
    /// A callee runs one loop of unknown length inside another. No summary passes this on.
    NestedLoops,
    /// A wait of less than a second, which matters only in a loop.
    Nap,
    /// Whatever a frame was doing when the heap was dumped.
    Dump,
}

impl HazardKind {
    /// Nearly everything reads a file or runs a loop somewhere below, so these count only nearby.
    pub fn fades(self) -> bool {
        matches!(self, Self::Requests | Self::BlockingInput | Self::LongLoop)
    }

    /// Whether only the shape of a callee's code speaks for it. Such work is mostly soon over, and no
    /// summary says which operands it needs.
    pub fn is_presumed(self) -> bool {
        self == Self::NestedLoops
    }

    /// Whether an input of unknown size is only a note across it, however sure it is to be reached.
    pub fn is_faint(self) -> bool {
        self == Self::BlockingInput || self.is_presumed()
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Hazard {
    pub kind: HazardKind,
    /// How many conditions and uncertain calls lie between here and the hazard itself.
    pub doubt: u8,
    /// The operand that it depends on: an in-memory stream does not block, and a short wait is a nap.
    pub source: Option<u8>,
}

impl Hazard {
    /// Nearly every method of a large program can wait on some rare path, many calls down.
    pub const MAX_REPORTED_DOUBT: u8 = 2;
    /// Past this it is forgotten, which keeps the lattice finite.
    const MAX_DOUBT: u8 = 4;

    pub fn new(kind: HazardKind, doubt: u8) -> Self {
        let source = None;
        Self {
            kind,
            doubt,
            source,
        }
    }

    pub fn is_reportable(self) -> bool {
        self.doubt <= Self::MAX_REPORTED_DOUBT && self.kind != HazardKind::Nap
    }

    pub fn doubted_if(self, is_doubted: bool) -> Option<Self> {
        let doubt = self.doubt + u8::from(is_doubted);
        (doubt <= Self::MAX_DOUBT).then_some(Self { doubt, ..self })
    }

    /// The least is the most telling.
    pub fn rank(self) -> impl Ord {
        let may_vanish = self.source.is_some() && self.kind != HazardKind::Wait;
        let is_unsure = (!self.is_reportable(), may_vanish);
        (is_unsure, self.doubt, self.kind, self.source)
    }

    pub fn join(hazards: impl IntoIterator<Item = Self>) -> Option<Self> {
        hazards.into_iter().min_by_key(|hazard| hazard.rank())
    }
}
