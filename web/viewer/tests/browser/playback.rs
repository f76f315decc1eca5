//! What a host can ask of the viewer.

use wasm_bindgen_test::wasm_bindgen_test;
use web_sys::{KeyboardEvent, KeyboardEventInit};
use yarnscope_viewer::{Command, ViewerEvent, ViewerProps};

use crate::mounted::{Mounted, slow_exit, source};

#[wasm_bindgen_test]
async fn a_key_moves_only_the_viewer_that_has_it() {
    let (first, second) = (Mounted::new(slow_exit()).await, Mounted::new(slow_exit()).await);
    let options = KeyboardEventInit::new();
    options.set_key("ArrowRight");
    options.set_bubbles(true);
    options.set_cancelable(true);
    let key = KeyboardEvent::new_with_keyboard_event_init_dict("keydown", &options).unwrap();
    second.after(|viewer| assert_eq!(viewer.get(".viewer").dispatch_event(&key), Ok(false))).await;
    assert_eq!([first, second].map(|viewer| viewer.frame().step.number), [0, 1]);
}

#[wasm_bindgen_test]
async fn a_source_that_fails_leaves_the_old_one_playable() {
    let mut viewer = Mounted::new(slow_exit()).await;
    viewer.change(|props| props.source = source("nodes: []\napps: []\nuntill: 5s\n")).await;
    assert!(viewer.text("[role=alert]").contains("test.yaml:3"));
    viewer.step_to("[data-key='book:J1#1']").await;
}

#[wasm_bindgen_test]
async fn stepping_keeps_between_from_and_to() {
    let viewer = Mounted::new(ViewerProps { from: Some("3s".into()), to: Some("6s".into()), ..slow_exit() }).await;
    let first = viewer.frame().step.number;
    viewer.send(Command::Back).await;
    assert!(first > 0 && viewer.frame().step.number == first);
    viewer.send(Command::Seek("30s".into())).await;
    assert!(viewer.frame().time_ms <= 6000);
    assert!(viewer.events.borrow().contains(&ViewerEvent::End));
}

#[wasm_bindgen_test]
async fn a_position_leads_back_to_its_step() {
    let viewer = Mounted::new(slow_exit()).await;
    viewer.step_to("[data-kind=mark]").await;
    let (frame, position) = viewer.moment();
    assert_eq!(Mounted::new(ViewerProps { at: Some(position), ..slow_exit() }).await.frame().step, frame.step);
}

#[wasm_bindgen_test]
async fn a_comparison_jumps_to_where_the_sides_differ() {
    let viewer = Mounted::new(ViewerProps { compare: Some(("before".into(), "after".into())), ..slow_exit() }).await;
    let caption = |side: u8| viewer.text(&format!(".side:nth-child({side}) .words"));
    viewer.send(Command::Step).await;
    assert_eq!(caption(1), caption(2));
    viewer.click(".controls .chip").await;
    assert_ne!(caption(1), caption(2));
    assert!(viewer.count(".outcomes .better") > 0);
}
