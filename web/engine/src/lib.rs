//! The simulator for embeds, which fetch it only when a recording cannot answer.

use wasm_bindgen::prelude::*;
use yarnscope_player::Player;
use yarnscope_view::{FrameSource, Reply, decode, encode};

/// It is 2 kB less to fetch than the standard one.
#[cfg(target_family = "wasm")]
#[global_allocator]
static ALLOCATOR: rlsf::SmallGlobalTlsf = rlsf::SmallGlobalTlsf::new();

/// One viewer's runs.
#[wasm_bindgen]
pub struct Engine(Player);

#[wasm_bindgen]
pub fn start() -> Engine {
    Engine(Player::for_embeds())
}

#[wasm_bindgen]
impl Engine {
    /// Takes an encoded `Request`, and gives an encoded `Reply`.
    pub fn answer(&mut self, request: &[u8]) -> Vec<u8> {
        encode(&decode(request).map_or_else(Reply::Failed, |request| self.0.answer(request)))
    }
}
