//! The Hadoop releases that a story was replayed into.

macro_rules! recorded {
    ($($id:literal $variant:literal $releases:literal,)*) => {
        &[$((fingerprint(include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/yaml/", $id, ".yaml"))), $variant, $releases)),*]
    };
}

/// Stories go by their text, so that an edited one claims nothing. An embed's engine carries only its fingerprint.
const RECORDED: &[(u32, &str, &str)] = include!(concat!(env!("OUT_DIR"), "/recorded.rs"));

/// Such as "2.8.0 and 3.4.3".
pub fn checked_against(yaml: &str, variant: &str) -> Option<&'static str> {
    let wanted = (fingerprint(yaml), variant);
    RECORDED.iter().find(|&&(text, variant, _)| (text, variant) == wanted).map(|&(.., releases)| releases)
}

/// FNV-1a, which a constant can compute.
const fn fingerprint(text: &str) -> u32 {
    let (mut hash, mut rest) = (0x811c_9dc5_u32, text.as_bytes());
    while let [byte, tail @ ..] = rest {
        (hash, rest) = ((hash ^ *byte as u32).wrapping_mul(0x0100_0193), tail);
    }
    hash
}
