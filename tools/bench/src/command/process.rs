//! What this process has used, as Linux tells it.

use anyhow::{Context, Result};

fn first_number(file: &str, label: &str) -> Result<f64> {
    let text = std::fs::read_to_string(file).with_context(|| format!("cannot read {file}: this needs Linux"))?;
    let number = text.split_once(label).and_then(|(_, rest)| rest.split_whitespace().next()?.parse().ok());
    number.with_context(|| format!("cannot make sense of {file}"))
}

pub fn cpu_seconds() -> Result<f64> {
    Ok(first_number("/proc/self/schedstat", "")? / 1e9)
}

/// The most that was ever resident.
pub fn peak_megabytes() -> Result<f64> {
    Ok(first_number("/proc/self/status", "VmHWM:")? * 1024.0 / 1e6)
}

/// The CPU seconds that `act` takes, with its result.
pub fn timed<T>(act: impl FnOnce() -> T) -> Result<(f64, T)> {
    let start = cpu_seconds()?;
    let result = act();
    Ok((cpu_seconds()? - start, result))
}
