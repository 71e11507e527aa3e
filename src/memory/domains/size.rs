//! A lower bound on some memory: headers are left out, and whatever is unknown counts as nothing.

use std::hash::{Hash, Hasher};

use super::amount::{Amount, Product};
use crate::ir::{Arithmetic, TypeKey};

/// A loop with no known end is taken to grow with the input if each trip adds this much.
const SUBSTANTIAL_BYTES: f64 = 1024.0;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Size {
    /// The bytes that are proved.
    pub fixed: f64,
    /// Further bytes that depend on the operands.
    pub scaled: Option<Product>,
    /// Whether `scaled` means growth when the operands are unknown.
    pub open_ended: bool,
    /// Whether it grows with the input.
    pub grows: bool,
    /// Whether that is said only because its formula is that of something large.
    pub is_by_shape: bool,
    /// For a tree that recursion builds: the children of a node. `scaled` is then a node times the depth.
    pub branching: u8,
    /// If it is made of many like pieces, the bytes of one.
    pub piece: Option<f32>,
    /// The type of the object that takes up the most, or of the many pieces.
    pub carrier: TypeKey,
}

impl Hash for Size {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        let scaled = self.scaled.map(Amount::Scaled);
        (self.fixed as i64, scaled, self.carrier).hash(hasher);
    }
}

impl Size {
    pub fn of(bytes: Amount, carrier: TypeKey) -> Self {
        let mut size = Self {
            carrier,
            ..Self::default()
        };
        match bytes {
            Amount::Constant(fixed) => size.fixed = fixed.max(0.0),
            Amount::Scaled(product) => {
                (size.scaled, size.open_ended) = (Some(product), bytes.is_large_by_shape())
            }
            Amount::Formula(..) if bytes.is_large_by_shape() => {
                (size.grows, size.is_by_shape) = (true, true)
            }
            Amount::Input => size.grows = true,
            Amount::Unknown | Amount::Formula(..) | Amount::Endless => {}
        }
        size
    }

    /// For something of which it is only known that it is there.
    pub fn one_byte() -> Self {
        Self::of(Amount::Constant(1.0), TypeKey::REFERENCE)
    }

    pub fn is_large(&self, threshold: f64) -> bool {
        self.grows || self.is_proved(threshold)
    }

    pub fn is_proved(&self, threshold: f64) -> bool {
        self.fixed > 0.0 && self.fixed >= threshold
    }

    /// Whether it is large for some callers, and also when nothing is known about the callers.
    pub fn may_be_large(&self, threshold: f64) -> bool {
        self.is_large(threshold) || self.open_ended
    }

    /// For something that is made from this, and may be much smaller.
    pub fn loosely(self) -> Self {
        Self {
            fixed: self.fixed.min(1.0),
            scaled: self.scaled.map(Product::loosely),
            open_ended: false,
            ..self
        }
    }

    /// What is still proved once so many of its pieces are left out. One without pieces may be in any.
    pub fn without_pieces(self, count: i32) -> Self {
        let taken = (self.piece).map_or(self.fixed, |it| f64::from(it) * f64::from(count));
        Self {
            fixed: (self.fixed - taken).max(0.0),
            ..self
        }
    }

    pub fn is_scaled(&self) -> bool {
        self.scaled.is_some()
    }

    pub fn is_nothing(&self) -> bool {
        self.fixed == 0.0 && self.scaled.is_none() && !self.grows
    }

    pub fn is_substantial(&self) -> bool {
        self.grows || self.fixed >= SUBSTANTIAL_BYTES
    }

    /// Orders sizes by how good a piece of evidence each is.
    pub fn exceeds(&self, other: &Self, threshold: f64) -> bool {
        let rank = |size: &Self| {
            let factor = size.scaled.map_or(0.0, |product| product.factor);
            (size.is_proved(threshold), size.grows, factor, size.fixed)
        };
        rank(self) > rank(other)
    }

    pub fn join(self, other: Self, threshold: f64) -> Self {
        if other.exceeds(&self, threshold) {
            other
        } else {
            self
        }
    }

    pub fn plus(self, other: Self, threshold: f64) -> Self {
        let (main, rest) = if other.exceeds(&self, threshold) {
            (other, self)
        } else {
            (self, other)
        };
        let scaled = if main.is_scaled() { main } else { rest };
        Self {
            fixed: main.fixed + rest.fixed,
            grows: main.grows || rest.grows,
            scaled: scaled.scaled,
            open_ended: scaled.open_ended,
            branching: scaled.branching,
            ..main
        }
    }

    /// The size of one such piece for each trip of a loop. Unless `exact`, it may be fewer.
    pub fn repeated(self, trips: Amount, exact: bool, threshold: f64) -> Self {
        if self.is_nothing() {
            return self;
        }
        let each = match self.scaled {
            _ if self.grows => Amount::Input,
            Some(product) => Amount::Scaled(product),
            None => Amount::Constant(self.fixed),
        };
        let product = Self::of(each.times(trips), self.carrier);
        let mut all = self;
        match trips {
            Amount::Constant(_) if exact => all = product,
            Amount::Scaled(_) if exact => (all, all.open_ended) = (product, self.is_substantial()),
            Amount::Formula(..) if trips.is_large_by_shape() => {
                (all.grows, all.is_by_shape) = (true, true)
            }
            Amount::Constant(_) => all.grows = product.is_large(threshold),
            Amount::Input => all.grows = true,
            _ => all.grows = self.is_substantial(),
        }
        all.piece = self.piece.or(Some(self.fixed as f32));
        all
    }

    pub fn bind(mut self, operand: impl FnMut(usize) -> Amount, threshold: f64) -> Self {
        let Some(product) = self.scaled.take() else {
            return self;
        };
        let open_ended = std::mem::take(&mut self.open_ended);
        let branching = std::mem::take(&mut self.branching);
        // The trips of two loops multiply too, but they are no formula.
        let is_product = Amount::Scaled(product).is_large_by_shape();
        let mut bound = match Amount::Scaled(product).bind(operand) {
            Amount::Constant(path) if branching > 1 => {
                let nodes = f64::from(branching).powf(path / product.factor);
                Self {
                    grows: nodes * product.factor >= threshold,
                    is_by_shape: true,
                    ..Self::of(Amount::Constant(path), self.carrier)
                }
            }
            Amount::Formula(..) if is_product && !open_ended => Self::default(),
            bytes
                if open_ended
                    && !is_product
                    && matches!(bytes.if_telling(), Amount::Unknown | Amount::Endless) =>
            {
                Self::of(Amount::Input, self.carrier)
            }
            bytes => Self::of(bytes, self.carrier),
        };
        bound.piece = self.piece;
        if bound.is_scaled() {
            // A product that has lost a side to a constant is no longer that of something large.
            bound.open_ended = match is_product {
                true => open_ended && bound.open_ended,
                false => open_ended || bound.open_ended,
            };
            bound.branching = branching;
        }
        self.plus(bound, threshold)
    }

    /// How many elements a value of this size has.
    pub fn length(&self) -> Amount {
        match self.piece {
            Some(_) if self.is_by_shape => Amount::Unknown,
            None if self.grows && self.is_by_shape => Amount::Formula(1.0, 2),
            _ if self.grows => Amount::Input,
            _ if self.is_nothing() => Amount::Unknown,
            Some(piece) if piece > 0.0 && !self.is_scaled() => {
                Amount::Constant(self.fixed / f64::from(piece)).whole()
            }
            None if self.carrier.is_primitive_array() || self.carrier.is_reference_array() => {
                let bytes = (self.scaled).map_or(Amount::Constant(self.fixed), Amount::Scaled);
                let element = Amount::Constant(self.carrier.element_bytes());
                bytes.compute(Arithmetic::Divide, element)
            }
            _ => Amount::Unknown,
        }
    }
}
