//! Fenced blocks in Markdown.

use std::fs;

use super::*;

fn check(name: &str, page: &str) -> Outcome {
    let path = format!("{}/{name}.md", env!("CARGO_TARGET_TMPDIR"));
    fs::write(&path, page).unwrap();
    yarnscope(&format!("check {path}"), "")
}

#[test]
fn every_figure_of_the_manual_is_true() {
    let pages = fs::read_dir("../../docs/src").unwrap().map(|page| page.unwrap().path().display().to_string());
    let pages: Vec<_> = pages.filter(|page| page.ends_with(".md")).collect();
    let outcome = yarnscope(&format!("check {}", pages.join(" ")), "");
    assert_eq!((outcome.status, &*outcome.err), (Some(0), ""));
    assert!(outcome.out.split(' ').nth(1).unwrap().parse::<u32>().unwrap() >= 20, "{}", outcome.out);
}

#[test]
fn each_kind_of_mistake_is_named_at_its_line() {
    let slider = "controls: {x: {label: X, slider: nodes.memory, values: [16GB, much]}}";
    for (index, (block, words)) in [
        ("#| stroy: allocation".into(), ".md:4:4: error: `stroy` is not an option; did you mean `story`?"),
        ("#| story: allocation\n#| panels: [nodes, quueues]".into(), ".md:3:1: error: There is no panel `quueues`"),
        ("#| story: allocation\n#| at: the-kill".into(), "`the-kill` is neither a time"),
        ("#| story: allocation\n#| only: n9".into(), "`n9`"),
        ("#| story: yarn-4148\n#| variant: befor".into(), "befor"),
        ("#| story: allocation\n#| loop: yes".into(), "`loop` stands alone"),
        (format!("{JOBS}expect: [{{app: J-2, state: RUNNING}}]"), ".md:7:10 fails"),
        (format!("{JOBS}{slider}"), "much"),
    ]
    .into_iter()
    .enumerate()
    {
        let outcome = check(&format!("mistake-{index}"), &format!("# Page\n\n```yarnscope\n{block}\n```\n"));
        assert!(outcome.status == Some(1) && outcome.err.contains(words), "{block}: {}", outcome.err);
    }
}

#[test]
fn a_page_is_read_however_it_is_saved() {
    let block = "#| story: 'yarn-4148' # a ticket\n#| frameless\n#| at: \"12s\"";
    let quoted = format!("> ```yarnscope\n> {}\n> ```\n", block.replace('\n', "\n> "));
    let pages = [
        format!("\u{feff}```yarnscope\n{block}\n```"),
        format!("~~~ yarnscope\n{block}\n~~~\n").replace('\n', "\r\n"),
        format!("```yarnscope\n{block}\n```\n").replace('\n', "\r"),
        quoted,
    ];
    for (index, page) in pages.iter().enumerate() {
        let outcome =
            check(&format!("saved-{index}"), &format!("{page}\n\n````markdown\n```yarnscope\nnot run\n```\n````\n"));
        assert!(outcome.out.starts_with("Checked 1 figure"), "{index}: {}{}", outcome.out, outcome.err);
    }
}

#[test]
fn run_takes_a_blocks_story_and_variant() {
    let state = yarnscope("run - --json", "#| story: yarn-4148\n#| variant: before\n").json();
    assert_eq!(state["violations"][0]["invariant"], "node-overcommitted");
}
