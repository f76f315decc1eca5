//! Internal to yarnscope: steps, captions, frames and reasons.
