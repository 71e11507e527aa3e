//! Numbers and sizes, as far as reading the code can tell them.
//!
//! In a summary they may depend on the method's operands, and are bound at each call. A size is a
//! lower bound: headers are left out, and whatever is unknown counts as nothing.

use std::hash::{Hash, Hasher};

use crate::retention::keys::TypeKey;
use crate::retention::sketch::Arithmetic;

/// A loop with no known end is taken to grow with the input if each trip adds this much.
const SUBSTANTIAL_BYTES: f64 = 1024.0;

/// A constant times up to three operands. A reference operand stands for its length.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Product {
    factor: f64,
    /// Each is an operand's position plus one, or zero.
    operands: [u8; 3],
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Amount {
    #[default]
    Unknown,
    Constant(f64),
    Scaled(Product),
    /// In proportion to something that the program reads.
    Input,
    /// The trips of a loop that runs until something happens.
    Endless,
}

impl Hash for Amount {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        match self {
            Self::Constant(number) => (*number as i64).hash(hasher),
            Self::Scaled(product) => (product.factor as i64, product.operands).hash(hasher),
            Self::Unknown | Self::Input | Self::Endless => {}
        }
    }
}

impl Amount {
    pub fn operand(index: usize) -> Self {
        match u8::try_from(index + 1) {
            Ok(operand) => Self::Scaled(Product {
                factor: 1.0,
                operands: [operand, 0, 0],
            }),
            Err(_) => Self::Unknown,
        }
    }

    pub fn times(self, other: Self) -> Self {
        use Amount::{Constant, Input, Scaled, Unknown};
        match (self, other) {
            (Constant(left), Constant(right)) => Constant(left * right),
            (Scaled(product), Constant(by)) | (Constant(by), Scaled(product)) => Scaled(Product {
                factor: product.factor * by,
                ..product
            }),
            (Scaled(left), Scaled(right)) => {
                let mut both = left
                    .operands
                    .into_iter()
                    .chain(right.operands)
                    .filter(|&operand| operand != 0);
                let operands = std::array::from_fn(|_| both.next().unwrap_or(0));
                let product = Product {
                    factor: left.factor * right.factor,
                    operands,
                };
                both.next().map_or(Scaled(product), |_| Unknown)
            }
            (Input, Constant(_) | Scaled(_) | Input) | (Constant(_) | Scaled(_), Input) => Input,
            _ => Unknown,
        }
    }

    /// The distance between two numbers, or their sum. Beside a variable, a constant is dropped.
    pub fn combine(self, other: Self, constants: impl FnOnce(f64, f64) -> f64) -> Self {
        use Amount::{Constant, Input, Scaled, Unknown};
        match (self, other) {
            (Constant(left), Constant(right)) => Constant(constants(left, right)),
            (variable @ (Scaled(_) | Input), Constant(_))
            | (Constant(_), variable @ (Scaled(_) | Input)) => variable,
            _ => Unknown,
        }
    }

    pub fn compute(self, operation: Arithmetic, right: Self) -> Self {
        use Amount::{Constant, Unknown};
        match (operation, right) {
            (Arithmetic::Add, _) => self.combine(right, |left, right| left + right),
            (Arithmetic::Subtract, Constant(_)) => self.combine(right, |left, right| left - right),
            (Arithmetic::Multiply, _) => self.times(right),
            (Arithmetic::Divide, Constant(by)) if by != 0.0 => {
                self.times(Constant(by.recip())).whole()
            }
            (Arithmetic::ShiftLeft, Constant(by)) => self.times(Constant(by.exp2())),
            (Arithmetic::ShiftRight, Constant(by)) => self.times(Constant((-by).exp2())).whole(),
            _ => Unknown,
        }
    }

    /// Rounds a quotient as the JVM does, allowing for the error of a reciprocal.
    pub fn whole(self) -> Self {
        match self {
            Self::Constant(number) => Self::Constant((number * (1.0 + 4.0 * f64::EPSILON)).trunc()),
            other => other,
        }
    }

    /// What is certain of a number that is one of two.
    pub fn either(self, other: Self) -> Self {
        match (self, other) {
            (Self::Constant(left), Self::Constant(right)) => Self::Constant(left.min(right)),
            _ if self == other => self,
            _ => Self::Unknown,
        }
    }

    pub fn bind(self, mut operand: impl FnMut(usize) -> Self) -> Self {
        let Self::Scaled(product) = self else {
            return self;
        };
        let used = product.operands.into_iter().filter(|&used| used != 0);
        let bound = used.fold(Self::Constant(product.factor), |all, used| {
            all.times(operand(usize::from(used) - 1))
        });
        bound.whole()
    }
}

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
    /// If it is made of many like pieces, the bytes of one.
    pub piece: Option<f32>,
    /// The type of the object that takes up the most, or of the many pieces.
    pub carrier: TypeKey,
}

impl Hash for Size {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        (
            self.fixed as i64,
            self.scaled.map(Amount::Scaled),
            self.carrier,
        )
            .hash(hasher);
    }
}

impl Size {
    pub fn of(bytes: Amount, carrier: TypeKey) -> Self {
        let none = Self {
            carrier,
            ..Self::default()
        };
        match bytes {
            Amount::Constant(fixed) => Self {
                fixed: fixed.max(0.0),
                ..none
            },
            Amount::Scaled(product) => Self {
                scaled: Some(product),
                ..none
            },
            Amount::Input => Self {
                grows: true,
                ..none
            },
            Amount::Unknown | Amount::Endless => none,
        }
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

    pub fn larger(self, other: Self, threshold: f64) -> Self {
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
        let all = Self::of(each.times(trips), self.carrier);
        let all = match trips {
            Amount::Constant(_) if exact => all,
            Amount::Scaled(_) if exact => Self {
                open_ended: self.is_substantial(),
                ..all
            },
            Amount::Constant(_) => Self {
                grows: all.is_large(threshold),
                ..self
            },
            Amount::Input => Self {
                grows: true,
                ..self
            },
            _ => Self {
                grows: self.is_substantial(),
                ..self
            },
        };
        Self {
            piece: self.piece.or(Some(self.fixed as f32)),
            ..all
        }
    }

    pub fn bind(self, operand: impl FnMut(usize) -> Amount, threshold: f64) -> Self {
        let Some(product) = self.scaled else {
            return self;
        };
        let bound = match Amount::Scaled(product).bind(operand) {
            Amount::Unknown | Amount::Endless if self.open_ended => Amount::Input,
            bound => bound,
        };
        let bound = Self {
            piece: self.piece,
            ..Self::of(bound, self.carrier)
        };
        let bound = Self {
            open_ended: self.open_ended && bound.is_scaled(),
            ..bound
        };
        Self {
            scaled: None,
            open_ended: false,
            ..self
        }
        .plus(bound, threshold)
    }

    /// How many elements a value of this size has.
    pub fn length(&self) -> Amount {
        match self.piece {
            _ if self.grows => Amount::Input,
            _ if self.is_nothing() => Amount::Unknown,
            Some(piece) if piece > 0.0 && !self.is_scaled() => {
                Amount::Constant(self.fixed / f64::from(piece)).whole()
            }
            None if self.carrier.is_primitive_array() || self.carrier.is_reference_array() => {
                let bytes = self
                    .scaled
                    .map_or(Amount::Constant(self.fixed), Amount::Scaled);
                bytes
                    .times(Amount::Constant(self.carrier.element_bytes().recip()))
                    .whole()
            }
            _ => Amount::Unknown,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::Amount::{Constant, Input, Unknown};
    use super::*;

    const MIB: f64 = 1_048_576.0;

    fn bytes(amount: Amount) -> Size {
        Size::of(amount, TypeKey::primitive_array(b'B'))
    }

    #[test]
    fn division_rounds_like_the_jvm() {
        for divisor in 1..2000 {
            for dividend in [divisor * 49, divisor * 49 - 1, 40 << 20] {
                let quotient =
                    Constant(dividend.into()).compute(Arithmetic::Divide, Constant(divisor.into()));
                assert_eq!(quotient, Constant((dividend / divisor).into()));
            }
        }
    }

    #[test]
    fn a_product_of_operands_is_bound_at_the_call() {
        let pixels = Amount::operand(0)
            .times(Amount::operand(1))
            .times(Constant(4.0));
        let bound = |width| bytes(pixels).bind(|index| [width, Constant(512.0)][index], MIB);
        assert_eq!(bound(Constant(512.0)).fixed, MIB);
        assert!(bound(Input).grows);
        assert!(bound(Unknown).is_nothing());
    }

    #[test]
    fn an_open_loop_grows_only_by_substantial_pieces() {
        let after = |each, trips| {
            bytes(Constant(each))
                .repeated(trips, true, MIB)
                .bind(|_| Unknown, MIB)
        };
        assert!(after(1024.0, Unknown).grows);
        assert!(after(1024.0, Amount::operand(0)).grows);
        assert!(!after(20.0, Unknown).is_large(MIB));
        assert!(after(20.0, Input).grows);
        assert!(after(1024.0, Constant(1024.0)).is_proved(MIB));
    }
}
