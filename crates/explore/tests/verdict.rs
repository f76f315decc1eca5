//! The table of variants, and the verdicts that the tickets' stories end on.

use yarnscope_explore::{Contenders, Row, Sweep, Verdict, VerdictOptions};
use yarnscope_formats::Options;

fn verdict(story: &str, wanted: &VerdictOptions, seeds: &[Option<u64>]) -> Verdict {
    let sources = [yarnscope_player::story(story).unwrap()];
    let (contenders, mut verdict) = Contenders::new(&sources, &Options::default(), wanted).unwrap();
    for (index, row) in verdict.rows.iter_mut().enumerate() {
        seeds.iter().for_each(|&seed| row.add(&contenders.run(index, seed)));
    }
    verdict
}

fn named(variants: &[&str]) -> VerdictOptions {
    VerdictOptions { variants: variants.iter().map(|&name| name.into()).collect(), ..VerdictOptions::default() }
}

#[test]
fn each_ticket_ends_on_the_figures_of_its_table() {
    let broken = |row: &Row| row.invariants.values().copied().max().unwrap_or(0);
    type Measure = fn(&Row) -> u64;
    let tickets: [(&str, &[&str], Measure); 5] = [
        ("yarn-9598", &["before", "own-node-first", "skip-renewal", "after"], |row| row.starved),
        ("yarn-4148", &["before", "queue-on-node", "after"], broken),
        ("yarn-2022", &["before", "enforce-am-share", "after"], |row| row.am_preempted),
        ("yarn-1408", &["before", "drop", "after"], broken),
        ("slider-828", &["before", "after"], broken),
    ];
    for (story, variants, measure) in tickets {
        let wanted = VerdictOptions { vary_workload: Some(story == "yarn-9598"), ..named(variants) };
        let table = verdict(story, &wanted, &(0..200).map(Some).collect::<Vec<_>>());
        let measured: Vec<u64> = [200].into_iter().chain(table.rows.iter().map(measure)).collect();
        for variant in variants {
            let options = Options { variant: Some((*variant).into()), ..Options::default() };
            let loaded = yarnscope_import::load(&[yarnscope_player::story(story).unwrap()], &options).unwrap();
            let last = loaded.notes.last().unwrap();
            let told: Vec<u64> = last.text.split(' ').filter_map(|word| word.parse().ok()).collect();
            assert_eq!((&*last.id, told), ("verdict", measured.clone()), "{story} {variant}");
        }
    }
}

#[test]
fn a_sweep_gives_a_row_for_each_variant_and_value() {
    let sweep = Some("apps.A.tasks.exit-delay = 0s, 6s".parse().unwrap());
    let table = verdict("yarn-4148", &VerdictOptions { sweep, ..named(&["before", "after"]) }, &[None]);
    let row = |row: &Row| (row.value.clone().unwrap(), row.longest_wait_ms().median, row.invariants.len());
    let after: Vec<_> = table.rows[2..].iter().map(row).collect();
    assert_eq!(after, [("0s".into(), 6000, 0), ("6s".into(), 12_000, 0)]);
    assert_eq!(table.cells(&table.rows[1])[4], "node-overcommitted 1");
}

#[test]
fn it_names_who_starves() {
    let table = verdict("yarn-9598", &named(&["objection", "objection-alternative", ""]), &[Some(1), Some(2)]);
    assert_eq!(
        table.rows.iter().map(|row| table.cells(row)[0].clone()).collect::<Vec<_>>(),
        ["2 (X)", "2 (X, Y)", "0"]
    );
}

#[test]
fn a_sweep_that_cannot_be_made_is_refused() {
    for text in ["", "a", "=1", "a=", "a=1,,2", &format!("a=1{}", ",1".repeat(25))] {
        assert!(text.parse::<Sweep>().is_err(), "{text}");
    }
    let sources = [yarnscope_player::story("yarn-4148").unwrap()];
    for (text, cause) in [
        ("apps.A.tasks.exit-dely=1s", "exit-delay"),
        ("apps.A.tasks.exit-delay=soon", "soon"),
        ("behaviour.release-acounting=immediate", "release-accounting"),
    ] {
        let wanted = VerdictOptions { sweep: Some(text.parse().unwrap()), ..VerdictOptions::default() };
        let error = Contenders::new(&sources, &Options::default(), &wanted).err().unwrap();
        assert!(error.diagnostics[0].message.contains(cause), "{error:?}");
    }
}
