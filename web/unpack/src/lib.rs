//! A tiny module that carries the element's wasm as LZMA, in a custom section, and unpacks it.
//!
//! Static hosts such as GitHub Pages compress with gzip at best, which leaves the download a quarter larger.
//! `xtask/src/pack.rs` appends the section, and `embed/js/hosting.ts` calls these exports.

#![expect(unsafe_code, reason = "plain exports need no script of bindings, which would be one more download")]

use std::cell::RefCell;
use std::io::{self, Read};

use lzma_rust2::LzmaReader;

thread_local! {
    static BUFFER: RefCell<Vec<u8>> = const { RefCell::new(Vec::new()) };
}

/// The address of the buffer's first `length` bytes, to write the packed ones or read the unpacked.
#[unsafe(no_mangle)]
pub extern "C" fn buffer(length: usize) -> *mut u8 {
    BUFFER.with_borrow_mut(|bytes| {
        bytes.resize(length, 0);
        bytes.as_mut_ptr()
    })
}

/// Unpacks the buffer in place and gives its new length, which is zero if it was damaged.
#[unsafe(no_mangle)]
pub extern "C" fn unpack() -> usize {
    BUFFER.with_borrow_mut(|bytes| {
        *bytes = unpacked(bytes).unwrap_or_default();
        bytes.len()
    })
}

fn unpacked(packed: &[u8]) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    LzmaReader::new_mem_limit(packed, u32::MAX, None)?.read_to_end(&mut bytes)?;
    Ok(bytes)
}
