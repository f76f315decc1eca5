//! What every story must have. The command line's tests play them and check their `expect` lines.

use std::collections::BTreeSet;

use yarnscope_formats::{Loaded, Options, Source, load};
use yarnscope_stories::{Story, checked_against, find, listed};

fn open(story: &Story, variant: Option<&str>) -> Loaded {
    let options = Options { variant: variant.map(str::to_owned), ..Options::default() };
    load(&[Source::new(story.id, story.yaml)], &options).unwrap_or_else(|error| panic!("{}: {error:?}", story.id))
}

#[test]
fn every_file_is_in_the_index_once() {
    let files = std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/yaml")).unwrap();
    let files: BTreeSet<_> = files.map(|file| file.unwrap().file_name().into_string().unwrap()).collect();
    assert_eq!(files, listed().map(|story| format!("{}.yaml", story.id)).collect());
    assert_eq!(files.len(), listed().count());
}

#[test]
fn every_variant_loads_cleanly_with_notes_and_expectations() {
    for story in listed() {
        let base = open(story, None);
        assert!(base.title.is_some() && base.summary.is_some(), "{}", story.id);
        for variant in base.variants.iter().map(|variant| Some(variant.name.as_str())).chain([None]) {
            let loaded = open(story, variant);
            assert_eq!(loaded.diagnostics, [], "{} {variant:?}", story.id);
            assert!(!loaded.notes.is_empty() && !loaded.expectations.is_empty(), "{} {variant:?}", story.id);
        }
    }
}

#[test]
fn each_ticket_has_a_before_and_an_after() {
    for id in ["yarn-4148", "yarn-2022", "yarn-1408", "yarn-9598", "slider-828"] {
        let loaded = open(find(id).unwrap(), None);
        assert_eq!(loaded.ticket, Some(id.to_uppercase()));
        for name in ["before", "after"] {
            assert!(loaded.variants.iter().any(|variant| variant.name == name), "{id} {name}");
        }
    }
}

#[test]
fn only_a_story_as_it_was_recorded_counts_as_checked() {
    let yaml = find("yarn-4148").unwrap().yaml;
    assert_eq!(checked_against(yaml, "before"), Some("2.7.7"));
    assert_eq!(checked_against(yaml, "after"), Some("2.8.0 and 3.4.3"));
    assert_eq!(checked_against(yaml, "wait-everywhere"), None);
    assert_eq!(checked_against(&yaml.replace("exit-delay: 3s", "exit-delay: 4s"), "before"), None);
}
