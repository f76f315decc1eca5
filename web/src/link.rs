//! The fragment of a link to the playground, such as `v=1&story=yarn-4148&variant=before&at=18s`.
//!
//! Links must open in every later release, so a key keeps its meaning and unknown keys are ignored.

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use yarnscope_explain::view::File;

const VERSION: &str = "1";
const MOST_BYTES: usize = 32 << 20;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Link {
    pub story: Option<String>,
    pub files: Vec<File>,
    pub variant: Option<String>,
    pub compare: Option<(String, String)>,
    /// A time or a note's id.
    pub at: Option<String>,
    pub gallery: bool,
}

impl Link {
    /// Without the `#`.
    pub fn fragment(&self) -> String {
        let pairs = [
            ("v", Some(VERSION.to_owned())),
            ("view", self.gallery.then(|| "gallery".to_owned())),
            ("story", self.story.as_deref().map(encode)),
            ("variant", self.variant.as_deref().map(encode)),
            ("compare", self.compare.as_ref().map(|(left, right)| format!("{},{}", encode(left), encode(right)))),
            ("at", self.at.as_deref().map(encode)),
            ("files", (!self.files.is_empty()).then(|| pack(&self.files))),
        ];
        let pairs: Vec<_> = pairs.into_iter().filter_map(|(key, value)| Some(format!("{key}={}", value?))).collect();
        pairs.join("&")
    }

    /// Reads a fragment, with or without its `#`.
    pub fn parse(fragment: &str) -> Result<Self, String> {
        let mut link = Self::default();
        for (key, value) in fragment.trim_start_matches('#').split('&').filter_map(|pair| pair.split_once('=')) {
            let damaged = || format!("This link's `{key}` is damaged. Was all of the link copied?");
            let decode = |text| js_sys::decode_uri_component(text).map(String::from).map_err(|_| damaged());
            match key {
                "v" if value != VERSION => {
                    return Err(format!("This link has version {value}, which needs a newer yarnscope."));
                }
                "view" => link.gallery = value == "gallery",
                "story" => link.story = Some(decode(value)?),
                "variant" => link.variant = Some(decode(value)?),
                "at" => link.at = Some(decode(value)?),
                "files" => link.files = unpack(value).ok_or_else(damaged)?,
                "compare" => {
                    let (left, right) =
                        value.split_once(',').or_else(|| value.split_once("%2C")).ok_or_else(damaged)?;
                    link.compare = Some((decode(left)?, decode(right)?));
                }
                _ => {}
            }
        }
        Ok(link)
    }
}

fn encode(text: &str) -> String {
    js_sys::encode_uri_component(text).into()
}

/// Each name and text as `length:bytes`, compressed with zlib, whose checksum catches a damaged link.
fn pack(files: &[File]) -> String {
    let fields = files.iter().flat_map(|file| [&file.name, &file.text]);
    let plain: String = fields.map(|field| format!("{}:{field}", field.len())).collect();
    URL_SAFE_NO_PAD.encode(miniz_oxide::deflate::compress_to_vec_zlib(plain.as_bytes(), 6))
}

fn unpack(packed: &str) -> Option<Vec<File>> {
    let bytes = URL_SAFE_NO_PAD.decode(packed).ok()?;
    let plain =
        String::from_utf8(miniz_oxide::inflate::decompress_to_vec_zlib_with_limit(&bytes, MOST_BYTES).ok()?).ok()?;
    let (mut rest, mut files) = (plain.as_str(), Vec::new());
    while !rest.is_empty() {
        files.push(File { name: take_field(&mut rest)?, text: take_field(&mut rest)? });
    }
    Some(files)
}

fn take_field(rest: &mut &str) -> Option<String> {
    let (length, tail) = rest.split_once(':')?;
    let (field, tail) = tail.split_at_checked(length.parse().ok()?)?;
    *rest = tail;
    Some(field.to_owned())
}
