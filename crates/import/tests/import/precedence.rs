//! Files given beside a scenario.

use yarnscope_formats::Options;
use yarnscope_import::load;

use crate::{loaded, queue, sample, sources};

#[test]
fn each_layer_outranks_the_one_before() {
    const NAME: &str = "yarn.scheduler.capacity.root.default.priority";
    let snippet = |value| format!("<property><name>{NAME}</name><value>{value}</value></property>");
    for highest in 1..=6 {
        let layer = |rank, text: String| if rank <= highest { text } else { String::new() };
        let text = [
            format!("nodes: []\napps: []\nfiles: {{a.xml: '{}'}}\n", snippet(1)),
            layer(2, "queues: {default: {priority: 2}}\n".into()),
            layer(4, format!("conf: {{{NAME}: 4}}\n")),
            layer(5, "variants: {v: {queues: {default: {priority: 5}}}}".into()),
        ];
        let texts = [snippet(3), text.concat()];
        let texts: Vec<&str> = texts.iter().skip(usize::from(highest < 3)).map(String::as_str).collect();
        let set = (highest == 6).then(|| (NAME.to_owned(), "6".to_owned()));
        let options = Options {
            variant: (highest >= 5).then(|| "v".into()),
            set: set.into_iter().collect(),
            ..Options::default()
        };
        assert_eq!(queue(&load(&sources(&texts), &options).unwrap(), "default").priority, highest);
    }
}

#[test]
fn only_a_scheduler_file_replaces_the_queue_tree() {
    let scenario = "nodes: []\napps: []\nqueues: {etl: {capacity: 100, priority: 3}}";
    let site = "<configuration><property><name>yarn.cluster.max-application-priority</name><value>5</value></property></configuration>";
    assert_eq!(queue(&loaded(&[site, scenario]), "etl").priority, 3);
    let replaced = loaded(&[scenario, sample!("capacity-scheduler.xml")]);
    assert_eq!(queue(&replaced, "etl").priority, 0);
    assert_eq!(loaded(&[&replaced.text]).scenario.config.scheduler, replaced.scenario.config.scheduler);
}

#[test]
fn a_file_inside_a_scenario_may_be_in_any_form() {
    let run = loaded(&["nodes: []\napps: []\nfiles: {site: yarn.scheduler.minimum-allocation-mb=512}"]);
    assert_eq!(run.scenario.config.minimum_allocation.memory(), 512);
}
