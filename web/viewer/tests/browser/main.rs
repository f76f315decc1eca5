//! Mounts the viewer in a shadow root of a real browser.
#![cfg(target_arch = "wasm32")]

mod extras;
mod mounted;
mod playback;
mod steps;

wasm_bindgen_test::wasm_bindgen_test_configure!(run_in_browser);
