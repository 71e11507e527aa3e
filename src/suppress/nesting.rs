//! Recovers how code was nested in the source, which compilers flatten into methods and classes.
//!
//! Lambdas are traced through the instructions that refer to them, not through their names, which
//! every compiler spells its own way.

use rustc_hash::FxHashMap;

use crate::classfile::{Access, ClassFile, Code, Constant, Invoke, Member, Op, PoolIndex};

/// Far deeper than people nest code. It ends the cycles that a damaged class can describe.
pub const MAX_DEPTH: usize = 64;

/// A method's name and descriptor.
pub type Signature<'a> = (&'a [u8], &'a [u8]);

pub fn signature<'a>(method: &Member<'a>) -> Signature<'a> {
    (method.name, method.descriptor)
}

/// For each lambda body or local function of a class, the method that it was written in.
pub struct Hosts<'a>(FxHashMap<Signature<'a>, Option<Member<'a>>>);

impl<'a> Hosts<'a> {
    pub fn of(class: &ClassFile<'a>) -> Self {
        let lifted = class.methods.iter().filter(|method| is_lifted(method));
        let mut hosts: FxHashMap<_, _> = lifted.map(|method| (signature(method), None)).collect();
        if hosts.is_empty() {
            return Self(hosts);
        }
        let pool = &class.pool;
        let mut bootstraps = class.bootstraps().unwrap_or_default();
        // That method refers to every serialisable lambda, and hosts none.
        for method in (class.methods.iter()).filter(|it| it.name != b"$deserializeLambda$") {
            let Some(Ok(code)) = method.code.map(|code| Code::decode(code, pool)) else {
                continue;
            };
            let mut targets = Vec::new();
            for insn in &code.insns {
                match insn.op {
                    Op::Invoke(Invoke::Dynamic, index) => {
                        let site = pool.dynamic(index).ok();
                        let bootstrap =
                            site.and_then(|it| bootstraps.get_mut(it.bootstrap as usize));
                        // The first host wins, so no list of arguments needs reading twice.
                        for argument in bootstrap.into_iter().flat_map(|it| it.arguments.drain(..))
                        {
                            if let Ok(Constant::MethodHandle { member, .. }) =
                                pool.constant(argument)
                            {
                                targets.push(member);
                            }
                        }
                    }
                    Op::Invoke(_, index) => targets.extend(pool.member(index)),
                    _ => {}
                }
            }
            for target in targets.iter().filter(|target| target.class == class.name) {
                let target = (target.name, target.descriptor);
                if let Some(host @ None) = hosts.get_mut(&target)
                    && target != signature(method)
                {
                    *host = Some(*method);
                }
            }
        }
        Self(hosts)
    }

    /// `method`, then each method around it, outwards.
    pub fn outwards(&self, method: &Member<'a>) -> impl Iterator<Item = Member<'a>> {
        let host = |inner: &Member<'a>| *self.0.get(&signature(inner))?;
        std::iter::successors(Some(*method), host).take(MAX_DEPTH)
    }
}

/// Whether a compiler made the method out of code inside another. Kotlin does not mark those
/// synthetic, and Scala does not make them private.
fn is_lifted(method: &Member) -> bool {
    method.name.contains(&b'$')
        && (method.access.has(Access::SYNTHETIC) || method.access.has(Access::PRIVATE))
}

/// The class, and perhaps the method, in which a class was declared (JVMS 4.7.6 and 4.7.7).
pub fn enclosing<'a>(class: &ClassFile<'a>) -> Option<(&'a [u8], Option<Signature<'a>>)> {
    let pool = &class.pool;
    let index = |high, low| PoolIndex(u16::from_be_bytes([high, low]));
    if let Some(&[a, b, c, d]) = class.attributes.find(pool, "EnclosingMethod") {
        let method = pool.name_and_type(index(c, d)).ok();
        return Some((pool.class_name(index(a, b)).ok()?, method));
    }
    let (entries, _) = (class.attributes.find(pool, "InnerClasses")?.get(2..)?).as_chunks::<8>();
    let is_own = |entry: &&[u8; 8]| pool.class_name(index(entry[0], entry[1])) == Ok(class.name);
    let entry = entries.iter().find(is_own)?;
    Some((pool.class_name(index(entry[2], entry[3])).ok()?, None))
}
