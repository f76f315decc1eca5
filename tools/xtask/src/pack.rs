//! Packs a wasm module inside the one that unpacks it (`web/unpack`).

use std::io::Write;

use anyhow::Result;
use lzma_rust2::{LzmaOptions, LzmaWriter};
use wasm_encoder::{CustomSection, Section};

pub fn self_extracting(mut unpacker: Vec<u8>, module: &[u8]) -> Result<Vec<u8>> {
    // Wasm has no alignment, so a byte's position predicts nothing (`pb`).
    let options = LzmaOptions { dict_size: 4 << 20, pb: 0, ..LzmaOptions::with_preset(9) };
    let mut writer = LzmaWriter::new_use_header(Vec::new(), &options, Some(module.len() as u64))?;
    writer.write_all(module)?;
    CustomSection { name: "lzma".into(), data: writer.finish()?.into() }.append_to(&mut unpacker);
    Ok(unpacker)
}
