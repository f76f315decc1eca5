//! What four kinds of step put on the screen, forwards and back.

use wasm_bindgen_test::wasm_bindgen_test;
use yarnscope_viewer::Command;

use crate::mounted::{Mounted, slow_exit};

#[wasm_bindgen_test]
async fn an_allocation_books_a_container_that_keeps_its_element() {
    const AM: &str = "[data-key='book:J1#1']";
    let viewer = Mounted::new(slow_exit()).await;
    viewer.step_to("[data-kind=allocate]").await;
    assert!(viewer.text(".headline[aria-live]").contains("J1"));
    assert!(viewer.text(AM).contains("J1 AM"));
    viewer.send(Command::Back).await;
    assert_eq!(viewer.count(AM), 0);

    viewer.step_to(AM).await;
    let element = viewer.get(AM);
    viewer.step_to("[data-key='book:J1#2'] .solid").await;
    assert_eq!(viewer.get(AM), element);
    assert_eq!(viewer.count("[style]"), 0, "a strict CSP forbids style attributes");
}

#[wasm_bindgen_test]
async fn a_scan_gives_each_node_a_verdict_and_ends_in_a_reservation() {
    const RESERVATION: &str = "[data-key^='book:J2'] .dashed";
    let viewer = Mounted::new(slow_exit()).await;
    viewer.step_to(RESERVATION).await;
    assert_eq!(viewer.count("[data-kind=reserve]"), 1);
    assert_eq!(viewer.count("[data-key^='verdict:']"), 3);
    assert_eq!(viewer.count("[data-key^='verdict:'].is-warn"), 1);
    assert_eq!(viewer.text(".why .heading b"), "Why is J2 waiting?");
    assert!(viewer.count(".why .failed") > 0);
    viewer.send(Command::Back).await;
    assert_eq!(viewer.count(RESERVATION), 0);

    viewer.step_to(RESERVATION).await;
    viewer.click(".outlook button").await;
    assert!(viewer.frame().apps.items[1].containers > 0, "what happens next is that J2 gets its container");
}

#[wasm_bindgen_test]
async fn preemption_marks_counts_down_and_kills() {
    const MARKED: &str = "[data-key^='book:J1']:has(.doomed)";
    let viewer = Mounted::new(slow_exit()).await;
    viewer.step_to(MARKED).await;
    assert!(viewer.text(MARKED).contains("in 5 s"));
    assert!(viewer.text(".stage").contains("ideal share"));
    viewer.send(Command::Seek(format!("{}ms", viewer.frame().time_ms + 2000))).await;
    assert!(viewer.text(MARKED).contains("in 3 s"));
    viewer.step_to("[data-key^='book:J1'] .spent").await;
    assert_eq!(viewer.count(MARKED), 0);
    viewer.send(Command::Back).await;
    assert_eq!(viewer.count(MARKED), 1);
}

#[wasm_bindgen_test]
async fn a_killed_container_stays_on_the_books_until_its_exit_is_confirmed() {
    const KILLED: &str = "[data-key^='book:J1'] .spent";
    let viewer = Mounted::new(slow_exit()).await;
    viewer.step_to(KILLED).await;
    viewer.step_to("[data-left^='message:'].is-bad").await;
    assert!(viewer.text("[data-left^='message:'].is-bad").contains("kill"));
    assert_eq!(viewer.count(KILLED), 1);
    viewer.step_to("[data-key^='book:J2'] .hollow").await;
    assert_eq!(viewer.count(KILLED), 0);
    viewer.send(Command::Back).await;
    assert_eq!(viewer.count(KILLED), 1);
}
