//! What a `module-info.class` says of its module (JVMS 4.7.25), and the JDK's `ModuleHashes`.

use super::bytes::Reader;
use super::{ClassFile, Malformed};

#[derive(Clone, Debug)]
pub struct Module<'a> {
    pub name: &'a [u8],
    pub requires: Vec<&'a [u8]>,
    /// The other modules whose hashes this one records.
    pub hashed: Vec<&'a [u8]>,
}

impl<'a> ClassFile<'a> {
    pub fn module(&self) -> Result<Module<'a>, Malformed> {
        let attribute = |name| self.attributes.find(&self.pool, name).map(Reader);
        let mut module = attribute("Module").unwrap_or_default();
        let name_flags_and_version = |reader: &mut Reader| {
            let name = self.pool.module_name(reader.index()?)?;
            reader.take(4).map(|_| name)
        };
        let hashed = attribute("ModuleHashes").map(|mut hashes| {
            let _algorithm = hashes.index()?;
            hashes.list(|reader| {
                let name = self.pool.module_name(reader.index()?)?;
                let length = reader.u16()?;
                reader.take(length.into()).map(|_| name)
            })
        });
        Ok(Module {
            name: name_flags_and_version(&mut module)?,
            requires: module.list(name_flags_and_version)?,
            hashed: hashed.transpose()?.unwrap_or_default(),
        })
    }
}
