//! The fragment of a link to the playground, such as `v=1&story=yarn-4148&variant=before&at=18s`.
//!
//! Links must open in every later release, so a key keeps its meaning and unknown keys are ignored.

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use miniz_oxide::inflate::{TINFLStatus, decompress_to_vec_zlib_with_limit};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};
use strum::{EnumString, IntoStaticStr};

use crate::File;

const VERSION: &str = "1";
/// After decompression.
const MOST_BYTES: usize = 32 << 20;
/// Browsers take more, but trackers and chats cut a longer address short.
const MOST_ADDRESS_BYTES: usize = 32_000;
const RESERVED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'_').remove(b'.').remove(b'~');

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Link {
    pub story: Option<String>,
    /// Whoever has the link can read them.
    pub files: Vec<File>,
    pub variant: Option<String>,
    pub compare: Option<(String, String)>,
    /// An [address](crate::address).
    pub at: Option<String>,
    pub gallery: Option<Gallery>,
    /// Stands for the work that this browser has saved, which is too large for a link.
    pub saved: bool,
    pub compared: Option<ComparedScenario>,
}

/// Which stories the gallery shows.
#[derive(Clone, Copy, Debug, PartialEq, Eq, EnumString, IntoStaticStr)]
#[strum(serialize_all = "kebab-case", const_into_str)]
pub enum Gallery {
    #[strum(serialize = "gallery")]
    All,
    Learn,
    Tickets,
}

/// Another scenario, which plays beside the present one.
#[derive(Clone, Debug, PartialEq)]
pub struct ComparedScenario {
    /// Its name is the heading of its side.
    pub file: File,
    pub variant: Option<String>,
    pub on_left: bool,
}

impl Link {
    /// The address of `page` with this fragment. `None` if that is too large for a link.
    pub fn address(&self, page: &str) -> Option<String> {
        if plain(&self.files).len() + self.compared.as_ref().map_or(0, |compared| compared.file.text.len()) > MOST_BYTES
        {
            return None;
        }
        let address = format!("{}#{}", page.split('#').next().unwrap_or_default(), self.fragment());
        (address.len() <= MOST_ADDRESS_BYTES).then_some(address)
    }

    /// Without the `#`.
    pub fn fragment(&self) -> String {
        self.fragment_with(pack)
    }

    /// With the files only percent-encoded, for a host that has the browser compress them.
    pub fn unpacked_fragment(&self) -> String {
        self.fragment_with(|files| encode(&plain(files)))
    }

    fn fragment_with(&self, pack: fn(&[File]) -> String) -> String {
        let compared = self.compared.as_ref();
        let side = if compared.is_some_and(|compared| compared.on_left) { "left" } else { "right" };
        let pairs = [
            ("v", Some(VERSION.to_owned())),
            ("view", self.gallery.as_ref().map(Gallery::into_str).or(self.saved.then_some("saved")).map(String::from)),
            ("story", self.story.as_deref().map(encode)),
            ("variant", self.variant.as_deref().map(encode)),
            ("compare", self.compare.as_ref().map(|(left, right)| format!("{},{}", encode(left), encode(right)))),
            ("at", self.at.as_deref().map(encode)),
            ("files", (!self.files.is_empty()).then(|| pack(&self.files))),
            (side, compared.map(|compared| pack(std::slice::from_ref(&compared.file)))),
            ("rival-variant", compared.and_then(|compared| compared.variant.as_deref()).map(encode)),
        ];
        let pairs: Vec<_> = pairs.into_iter().filter_map(|(key, value)| Some(format!("{key}={}", value?))).collect();
        pairs.join("&")
    }

    /// Reads a fragment, with or without its `#`.
    pub fn parse(fragment: &str) -> Result<Self, String> {
        Self::parse_with(fragment, unpack)
    }

    /// Reads an [`unpacked_fragment`](Self::unpacked_fragment).
    pub fn parse_unpacked(fragment: &str) -> Result<Self, String> {
        Self::parse_with(fragment, |text| files_of(&percent_decode_str(text).collect::<Vec<_>>()))
    }

    fn parse_with(fragment: &str, unpack: fn(&str) -> Result<Vec<File>, String>) -> Result<Self, String> {
        let (mut link, mut compared_variant) = (Self::default(), None);
        for (key, value) in fragment.trim_start_matches('#').split('&').filter_map(|pair| pair.split_once('=')) {
            let decode = |text| percent_decode_str(text).decode_utf8().map(String::from).map_err(|_| damaged(key));
            match key {
                "v" if value != VERSION => {
                    return Err(format!("This link has version {value}, which needs a newer yarnscope."));
                }
                "view" => (link.gallery, link.saved) = (value.parse().ok(), value == "saved"),
                "story" => link.story = Some(decode(value)?),
                "variant" => link.variant = Some(decode(value)?),
                "at" => link.at = Some(decode(value)?),
                "files" => link.files = unpack(value)?,
                "left" | "right" => {
                    link.compared = unpack(value)?.pop().map(|file| ComparedScenario {
                        file,
                        variant: None,
                        on_left: key == "left",
                    })
                }
                "rival-variant" => compared_variant = Some(decode(value)?),
                "compare" => {
                    let (left, right) =
                        value.split_once(',').or_else(|| value.split_once("%2C")).ok_or_else(|| damaged(key))?;
                    link.compare = Some((decode(left)?, decode(right)?));
                }
                _ => {}
            }
        }
        link.compared = link.compared.map(|compared| ComparedScenario { variant: compared_variant, ..compared });
        Ok(link)
    }
}

fn damaged(key: &str) -> String {
    format!("This link's `{key}` is damaged. Was all of the link copied?")
}

fn encode(text: &str) -> String {
    utf8_percent_encode(text, RESERVED).to_string()
}

/// Each name and text as `length:bytes`.
fn plain(files: &[File]) -> String {
    files.iter().flat_map(|file| [&file.name, &file.text]).map(|field| format!("{}:{field}", field.len())).collect()
}

/// With zlib, whose checksum catches a damaged link.
fn pack(files: &[File]) -> String {
    URL_SAFE_NO_PAD.encode(miniz_oxide::deflate::compress_to_vec_zlib(plain(files).as_bytes(), 6))
}

fn unpack(packed: &str) -> Result<Vec<File>, String> {
    let bytes = URL_SAFE_NO_PAD.decode(packed).map_err(|_| damaged("files"))?;
    let bytes = decompress_to_vec_zlib_with_limit(&bytes, MOST_BYTES).map_err(|error| match error.status {
        TINFLStatus::HasMoreOutput => format!("This link unpacks to more than the limit of {} MB.", MOST_BYTES >> 20),
        _ => damaged("files"),
    })?;
    files_of(&bytes)
}

fn files_of(plain: &[u8]) -> Result<Vec<File>, String> {
    let (mut rest, mut files) = (str::from_utf8(plain).map_err(|_| damaged("files"))?, Vec::new());
    while !rest.is_empty() {
        let (name, text) = take_field(&mut rest).zip(take_field(&mut rest)).ok_or_else(|| damaged("files"))?;
        files.push(File { name, text });
    }
    Ok(files)
}

fn take_field(rest: &mut &str) -> Option<String> {
    let (length, tail) = rest.split_once(':')?;
    let (field, tail) = tail.split_at_checked(length.parse().ok()?)?;
    *rest = tail;
    Some(field.to_owned())
}
