//! Internal to yarnscope: the built-in scenarios.
