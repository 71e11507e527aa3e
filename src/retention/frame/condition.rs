//! What tests against constants tell of one variable. Null counts as zero.

use smallvec::{SmallVec, smallvec};

use crate::classfile::{InsnId, Kind, Op, opcode};
use crate::flow::{Flow, VarId};

/// The numbers from `low` to `high`, perhaps without one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Values {
    low: i64,
    high: i64,
    except: Option<i64>,
}

impl Values {
    pub const ANY: Self = Self::between(i32::MIN as i64, i32::MAX as i64);

    const fn between(low: i64, high: i64) -> Self {
        Self {
            low,
            high,
            except: None,
        }
    }

    pub fn only(number: i64) -> Self {
        Self::between(number, number)
    }

    /// Those that both allow; none if there are none. Of two exceptions, the other's remains.
    pub fn and(self, other: Self) -> Option<Self> {
        let (low, high) = (self.low.max(other.low), self.high.min(other.high));
        let mut exceptions = [other.except, self.except].into_iter().flatten();
        let except = exceptions.find(|number| (low..=high).contains(number));
        (low < high || low == high && except.is_none()).then_some(Self { low, high, except })
    }
}

/// A jump that compares a variable with constants.
pub struct Condition {
    pub variable: VarId,
    /// Where it goes on, for which values.
    pub ways: SmallVec<[(InsnId, Values); 2]>,
}

impl Condition {
    pub fn at(flow: &Flow, jump: InsnId) -> Option<Self> {
        let insn = &flow.code[jump];
        let (load, bound) = match insn.pops {
            1 => (flow.cfg.previous(jump)?, 0),
            _ => (
                flow.cfg.previous(flow.cfg.previous(jump)?)?,
                constant(flow, jump)?,
            ),
        };
        let variable = flow
            .variables
            .of(load)
            .filter(|_| matches!(flow.code[load].op, Op::Load(..)))?;
        let ways = match insn.op {
            Op::If(target) => {
                let [taken, not_taken] = compare(insn.opcode, bound);
                smallvec![(target, taken), (jump.next(), not_taken)]
            }
            Op::Switch(index) => {
                let switch = &flow.code.switches[usize::from(index)];
                let cases = switch
                    .cases
                    .iter()
                    .map(|&(key, target)| (target, Values::only(key.into())));
                cases.chain([(switch.default, Values::ANY)]).collect()
            }
            _ => return None,
        };
        Some(Self { variable, ways })
    }
}

/// The values for which a conditional jump is taken, and those for which it is not.
fn compare(test: opcode::Opcode, bound: i64) -> [Values; 2] {
    let (equal, unequal) = (
        Values::only(bound),
        Values {
            except: Some(bound),
            ..Values::ANY
        },
    );
    let below = |end: i64| Values::between(Values::ANY.low, end - 1);
    let from = |start: i64| Values::between(start, Values::ANY.high);
    match test {
        opcode::IFEQ | opcode::IF_ICMPEQ | opcode::IFNULL | opcode::IF_ACMPEQ => [equal, unequal],
        opcode::IFLT | opcode::IF_ICMPLT => [below(bound), from(bound)],
        opcode::IFGE | opcode::IF_ICMPGE => [from(bound), below(bound)],
        opcode::IFLE | opcode::IF_ICMPLE => [below(bound + 1), from(bound + 1)],
        opcode::IFGT | opcode::IF_ICMPGT => [from(bound + 1), below(bound + 1)],
        _ => [unequal, equal],
    }
}

/// The constant that is pushed just before `id`.
pub fn constant(flow: &Flow, id: InsnId) -> Option<i64> {
    match flow.code[flow.cfg.previous(id)?].op {
        Op::Number(Kind::Int, number) => Some(number.into()),
        Op::Null => Some(0),
        _ => None,
    }
}
