//! Lists the releases on which each story was recorded. A test holds every recording against its story.

use std::collections::BTreeMap;
use std::error::Error;
use std::path::Path;
use std::{env, fs};

const RECORDINGS: &str = "../../tests/hadoop/tickets";

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed={RECORDINGS}");
    let mut releases = BTreeMap::<(String, String), Vec<String>>::new();
    for file in fs::read_dir(RECORDINGS)? {
        let name = file?.file_name().to_string_lossy().into_owned();
        if let [story, variant, release] = name.trim_end_matches(".json.gz").split('_').collect::<Vec<_>>()[..] {
            releases.entry((story.into(), variant.into())).or_default().push(release.into());
        }
    }
    let rows = releases.into_iter().map(|((story, variant), mut releases)| {
        releases.sort();
        format!("{story:?} {variant:?} {:?},", releases.join(" and "))
    });
    let table = format!("recorded![{}]", rows.collect::<String>());
    Ok(fs::write(Path::new(&env::var("OUT_DIR")?).join("recorded.rs"), table)?)
}
