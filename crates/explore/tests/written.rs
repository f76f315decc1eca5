//! A shrunk scenario is only as good as its text.

use yarnscope_formats::{Options, Source};
use yarnscope_import::{load, write_scenario};
use yarnscope_sim::{Scenario, Simulation};

fn read(text: &str, variant: Option<String>) -> yarnscope_formats::Loaded {
    load(&[Source::new("scenario.yaml", text)], &Options { variant, ..Options::default() })
        .unwrap_or_else(|error| panic!("{error}\n{text}"))
}

fn events(scenario: std::sync::Arc<Scenario>) -> Vec<String> {
    let mut simulation = Simulation::new(scenario);
    let steps = std::iter::from_fn(|| simulation.step()).filter(|step| !step.events.is_empty());
    steps.map(|step| format!("{} {:?}", step.time, step.events)).collect()
}

#[test]
fn every_story_runs_the_same_once_written_down() {
    for story in yarnscope_stories::ALL {
        let variants = read(story.yaml, None).variants.into_iter().map(|variant| Some(variant.name));
        for variant in variants.chain([None]) {
            let original = read(story.yaml, variant.clone()).scenario;
            let text = write_scenario(&original);
            assert!(events(original) == events(read(&text, None).scenario), "{} {variant:?}:\n{text}", story.id);
        }
    }
}
