//! A number, as far as reading the code can tell it. In a summary it may depend on the method's
//! operands, and is bound at each call.

use std::hash::{Hash, Hasher};

use crate::ir::Arithmetic;

/// A constant times up to three operands. A reference operand stands for its length.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Product {
    pub factor: f64,
    /// Each is an operand's position plus one, or zero.
    operands: [u8; 3],
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Amount {
    #[default]
    Unknown,
    Constant(f64),
    Scaled(Product),
    /// A factor times so many numbers that only a run can tell, such as settings.
    Formula(f64, u8),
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
            Self::Formula(factor, unknowns) => (*factor as i64, unknowns).hash(hasher),
            Self::Unknown | Self::Input | Self::Endless => {}
        }
    }
}

/// A number that is multiplied by this much counts megabytes, or millions.
const LARGE_FACTOR: f64 = 1e6;

impl Product {
    /// With no factor to speak of: it grows with an input, and proves nothing of a constant.
    pub fn loosely(self) -> Self {
        Self {
            factor: f64::EPSILON,
            ..self
        }
    }
}

impl Amount {
    /// Whether it is large for any likely values: `mb * 1024 * 1024`, `width * height`.
    pub fn is_large_by_shape(self) -> bool {
        match self {
            Self::Formula(factor, unknowns) => factor >= LARGE_FACTOR || unknowns > 1,
            Self::Scaled(product) => product.factor >= LARGE_FACTOR || product.operands[1] != 0,
            _ => false,
        }
    }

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
        use Amount::{Constant, Formula, Input, Scaled, Unknown};
        let formula = |amount| match amount {
            Constant(factor) => Some((factor, 0)),
            Formula(factor, unknowns) => Some((factor, unknowns)),
            Unknown => Some((1.0, 1)),
            _ => None,
        };
        match (self, other) {
            (Constant(left), Constant(right)) => Constant(left * right),
            (Scaled(product), Constant(by)) | (Constant(by), Scaled(product)) => Scaled(Product {
                factor: product.factor * by,
                ..product
            }),
            (Scaled(left), Scaled(right)) => {
                let both = left.operands.into_iter().chain(right.operands);
                let mut both = both.filter(|&operand| operand != 0);
                let operands = std::array::from_fn(|_| both.next().unwrap_or(0));
                let product = Product {
                    factor: left.factor * right.factor,
                    operands,
                };
                both.next().map_or(Scaled(product), |_| Unknown)
            }
            (Input, Constant(_) | Scaled(_) | Input) | (Constant(_) | Scaled(_), Input) => Input,
            _ => match formula(self).zip(formula(other)) {
                Some((left, right)) => Formula(left.0 * right.0, left.1.saturating_add(right.1)),
                None => Unknown,
            },
        }
    }

    /// The distance between two numbers, or their sum. Beside a variable, a constant is dropped.
    pub fn combine(self, other: Self, constants: impl FnOnce(f64, f64) -> f64) -> Self {
        use Amount::{Constant, Formula, Input, Scaled, Unknown};
        match (self, other) {
            (Constant(left), Constant(right)) => Constant(constants(left, right)),
            (variable @ (Scaled(_) | Formula(..) | Input), Constant(_))
            | (Constant(_), variable @ (Scaled(_) | Formula(..) | Input)) => variable,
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
    pub fn join(self, other: Self) -> Self {
        match (self, other) {
            (Self::Constant(left), Self::Constant(right)) => Self::Constant(left.min(right)),
            _ if self == other => self,
            _ => Self::Unknown,
        }
    }

    /// Unknown, unless something follows from it.
    pub fn if_telling(self) -> Self {
        match self {
            Self::Formula(..) if !self.is_large_by_shape() => Self::Unknown,
            other => other,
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
