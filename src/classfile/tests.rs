//! The reader and the writer against every class of a JDK.
//!
//! `SLOTWISE_CLASSES` names other classes to try, such as another JDK's `jmods` or `rt.jar`.

use std::env;
use std::path::{Path, PathBuf};

use cafebabe::attributes::{AttributeData, CodeData};
use cafebabe::bytecode::Opcode as Theirs;
use cafebabe::constant_pool::{LiteralConstant, Loadable};
use rayon::prelude::*;

use super::*;
use crate::archive::Inputs;

/// Runs `check` on each class, and returns for how many it could be made.
fn count_classes(check: impl Fn(&ClassFile) -> bool + Sync) -> usize {
    let fetched = env::var_os("SLOTWISE_INPUTS").map_or(
        Path::new(env!("CARGO_MANIFEST_DIR")).join("target/inputs"),
        PathBuf::from,
    );
    let path = env::var_os("SLOTWISE_CLASSES").map_or(fetched.join("jdk/jmods"), PathBuf::from);
    let inputs = Inputs::open(&[path]);
    assert_eq!(inputs.problems(), [], "tests/setup fetches the JDK");
    let checked = inputs
        .par_ids()
        .map(|id| check(&ClassFile::parse(&inputs.read(id).unwrap()).unwrap()));
    checked.filter(|&checked| checked).count()
}

#[test]
fn encoding_every_method_again_gives_the_same_bytes() {
    let written = count_classes(|class| {
        let mut editor = ClassEditor::new(class);
        for method in &class.methods {
            let Some(attribute) = method.code else {
                continue;
            };
            let mut code = Code::decode(attribute, &class.pool).unwrap();
            let tables = Table::decode_all(&code, method, &editor).unwrap();
            let encoded = encode(&mut code, &tables, method, &mut editor).unwrap();
            assert!(
                encoded == attribute,
                "{}.{}",
                text(class.name),
                text(method.name)
            );
            editor.replace(method, encoded);
        }
        editor
            .finish()
            .inspect(|bytes| assert!(bytes == class.bytes, "{}", text(class.name)))
            .is_some()
    });
    assert!(written > 10_000, "only {written} classes");
}

#[test]
fn decoding_agrees_with_cafebabe() {
    let compared = count_classes(|ours| {
        let Ok(Ok(theirs)) = std::panic::catch_unwind(|| cafebabe::parse_class(ours.bytes)) else {
            return false;
        };
        assert_eq!(text(ours.name), *theirs.this_class);
        assert_eq!(ours.fields.len(), theirs.fields.len());
        assert_eq!(ours.methods.len(), theirs.methods.len());
        for (method, other) in ours.methods.iter().zip(&theirs.methods) {
            assert_eq!(text(method.name), other.name);
            assert_eq!(text(method.descriptor), other.descriptor.to_string());
            let data = other
                .attributes
                .iter()
                .find_map(|attribute| match &attribute.data {
                    AttributeData::Code(data) => Some(data),
                    _ => None,
                });
            assert_eq!(method.code.is_some(), data.is_some());
            if let (Some(attribute), Some(data)) = (method.code, data) {
                compare_code(
                    &Code::decode(attribute, &ours.pool).unwrap(),
                    &ours.pool,
                    data,
                );
            }
        }
        true
    });
    assert!(compared > 10_000, "only {compared} classes");
}

fn compare_code(code: &Code, pool: &Pool, theirs: &CodeData) {
    assert_eq!(
        (code.max_stack, code.max_locals),
        (theirs.max_stack, theirs.max_locals)
    );
    let pc = |id: InsnId| {
        code.insns
            .get(id.index())
            .map_or(code.length, |insn| insn.pc)
    };
    let handlers = code.handlers.iter().map(|it| {
        (
            pc(it.range.start),
            pc(it.range.end),
            pc(it.target),
            it.catches.is_some(),
        )
    });
    assert!(handlers.eq(theirs.exception_table.iter().map(|it| (
        it.start_pc,
        it.end_pc,
        it.handler_pc,
        it.catch_type.is_some()
    ))));
    let opcodes = &theirs.bytecode.as_ref().unwrap().opcodes;
    assert_eq!(code.insns.len(), opcodes.len());
    for (insn, (offset, other)) in code.insns.iter().zip(opcodes) {
        assert_eq!(usize::from(insn.pc), *offset);
        assert!(agrees(code, pool, insn, other), "{insn:?} is not {other:?}");
    }
}

fn agrees(code: &Code, pool: &Pool, insn: &Insn, theirs: &Theirs) -> bool {
    let jump = |target: InsnId| i32::from(code[target].pc) - i32::from(insn.pc);
    // Their names are ours in another case, and they have one variant for all forms of some.
    let mnemonic = insn.opcode.mnemonic();
    let family = mnemonic.split('_').next().unwrap();
    let spelled =
        |expected: String| format!("{theirs:?}").eq_ignore_ascii_case(&expected.replace('_', ""));
    let named = || {
        let whole = format!("{theirs:?}");
        whole
            .split('(')
            .next()
            .unwrap()
            .eq_ignore_ascii_case(&mnemonic.replace('_', ""))
    };
    match (insn.op, theirs) {
        (Op::Load(_, slot) | Op::Store(_, slot) | Op::Ret(slot), _) => {
            spelled(format!("{family}({})", slot.0))
        }
        (Op::Increment(slot, by), _) => spelled(format!("iinc({}, {by})", slot.0)),
        (Op::Goto(target) | Op::Jsr(target), _) => spelled(format!("{family}({})", jump(target))),
        (Op::If(target), _) => spelled(format!("{mnemonic}({})", jump(target))),
        (Op::Number(_, value), Theirs::Bipush(_) | Theirs::Sipush(_)) => {
            spelled(format!("{mnemonic}({value})"))
        }
        (Op::Number(_, value), _) => spelled(format!("{family}{value}").replace('-', "m")),
        (Op::Switch(index), _) => {
            let switch = &code.switches[usize::from(index)];
            let cases: Vec<_> = switch
                .cases
                .iter()
                .map(|&(key, target)| (key, jump(target)))
                .collect();
            let expected = match theirs {
                Theirs::Lookupswitch(table) => (table.default, table.match_offsets.clone()),
                Theirs::Tableswitch(table) => (
                    table.default,
                    (table.low..=table.high).zip(table.jumps.clone()).collect(),
                ),
                _ => return false,
            };
            (jump(switch.default), cases) == expected
        }
        (
            Op::GetField(index)
            | Op::PutField(index)
            | Op::GetStatic(index)
            | Op::PutStatic(index)
            | Op::Invoke(_, index),
            Theirs::Getfield(other)
            | Theirs::Putfield(other)
            | Theirs::Getstatic(other)
            | Theirs::Putstatic(other)
            | Theirs::Invokevirtual(other)
            | Theirs::Invokespecial(other)
            | Theirs::Invokestatic(other)
            | Theirs::Invokeinterface(other, _),
        ) => {
            let member = pool.member(index).unwrap();
            let counts_agree = !matches!(theirs, Theirs::Invokeinterface(_, count) if u16::from(*count) != insn.pops);
            let names = [
                &other.class_name,
                &other.name_and_type.name,
                &other.name_and_type.descriptor,
            ];
            named()
                && counts_agree
                && [member.class, member.name, member.descriptor]
                    .map(text)
                    .iter()
                    .eq(names)
        }
        (Op::New(index), Theirs::New(class)) => text(pool.class_name(index).unwrap()) == *class,
        (Op::Ldc(index), Theirs::Ldc(other) | Theirs::LdcW(other) | Theirs::Ldc2W(other)) => {
            named() && same_constant(pool.constant(index).unwrap(), other)
        }
        (Op::NewArray(element), _) => {
            spelled(format!("newarray({})", descriptor::java_name(&[element])))
        }
        _ => named(),
    }
}

fn same_constant(ours: Constant, theirs: &Loadable) -> bool {
    use LiteralConstant::{Double, Float, Integer, Long, String, StringBytes};
    match (ours, theirs) {
        (Constant::Int(a), Loadable::LiteralConstant(Integer(b))) => a == *b,
        (Constant::Long(a), Loadable::LiteralConstant(Long(b))) => a == *b,
        (Constant::Float(a), Loadable::LiteralConstant(Float(b))) => a.to_bits() == b.to_bits(),
        (Constant::Double(a), Loadable::LiteralConstant(Double(b))) => a.to_bits() == b.to_bits(),
        (Constant::String(a), Loadable::LiteralConstant(StringBytes(b))) => a == *b,
        (Constant::String(a), Loadable::LiteralConstant(String(b)))
        | (Constant::Class(a), Loadable::ClassInfo(b))
        | (Constant::MethodType(a), Loadable::MethodType(b)) => text(a) == *b,
        (Constant::MethodHandle { member, .. }, Loadable::MethodHandle(b)) => {
            text(member.name) == b.member_ref.name
        }
        (Constant::Dynamic(a), Loadable::Dynamic(b)) => a.bootstrap == b.attr_index,
        _ => false,
    }
}
