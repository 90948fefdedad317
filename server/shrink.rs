//! Rearranges WebAssembly so that Brotli makes it about 4% smaller. What it does stays the same.

use std::convert::Infallible;

use wasm_encoder::{
    CodeSection, FunctionSection, Module,
    reencode::{Error, Reencode},
};
use wasmparser::{CodeSectionReader, FunctionSectionReader, Parser, Payload, TypeRef};

use super::Result;

/// Gives the imports short names. wasm-bindgen ends each with a hash, which cannot be compressed.
/// Returns the script that provides them, with the same names.
pub fn shorten_imports(wasm: &mut Vec<u8>, mut script: String) -> Result<String> {
    let mut module = walrus::ModuleConfig::new()
        .generate_name_section(false)
        .generate_producers_section(false)
        .parse(wasm)?;
    for (index, import) in module.imports.iter_mut().enumerate() {
        let key = format!("{}:", import.name);
        if import.name.starts_with("__wbg_") && script.matches(&import.name).count() == 1 {
            import.name = format!("_{index}");
            script = script.replace(&key, &format!("{}:", import.name));
        }
    }
    *wasm = module.emit_wasm();
    Ok(script)
}

/// Sorts the functions by their code, which puts the many near twins side by side.
pub fn sort_functions(wasm: &[u8]) -> Result<Vec<u8>> {
    let mut imported = 0;
    let mut bodies = Vec::new();
    for payload in Parser::new(0).parse_all(wasm) {
        match payload? {
            Payload::ImportSection(section) => {
                for import in section.into_imports() {
                    imported += u32::from(matches!(import?.ty, TypeRef::Func(_)));
                }
            }
            Payload::CodeSectionEntry(body) => bodies.push(body.as_bytes()),
            _ => {}
        }
    }
    let mut order: Vec<_> = (0..bodies.len()).collect();
    order.sort_by_key(|old| bodies[*old]);
    let mut new_indexes: Vec<_> = (0..imported + order.len() as u32).collect();
    for (new, old) in (imported..).zip(&order) {
        new_indexes[imported as usize + old] = new;
    }
    let mut module = Module::new();
    Sorter { order, new_indexes }.parse_core_module(&mut module, Parser::new(0), wasm)?;
    Ok(module.finish())
}

struct Sorter {
    /// The place that each of the module's own functions had, in their new order.
    order: Vec<usize>,
    /// The new index for each old one, imports included.
    new_indexes: Vec<u32>,
}

type Reencoded<Value = ()> = std::result::Result<Value, Error<Infallible>>;

impl Reencode for Sorter {
    type Error = Infallible;

    fn function_index(&mut self, old: u32) -> Reencoded<u32> {
        Ok(self.new_indexes[old as usize])
    }

    fn parse_function_section(
        &mut self,
        sorted: &mut FunctionSection,
        section: FunctionSectionReader<'_>,
    ) -> Reencoded {
        let types = section
            .into_iter()
            .collect::<wasmparser::Result<Vec<_>>>()?;
        for old in &self.order {
            sorted.function(types[*old]);
        }
        Ok(())
    }

    fn parse_code_section(
        &mut self,
        sorted: &mut CodeSection,
        section: CodeSectionReader<'_>,
    ) -> Reencoded {
        let bodies = section
            .into_iter()
            .collect::<wasmparser::Result<Vec<_>>>()?;
        for old in self.order.clone() {
            self.parse_function_body(sorted, bodies[old].clone())?;
        }
        Ok(())
    }
}
