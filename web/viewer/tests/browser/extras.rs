//! The handles on the picture, and what stands beside it.

use std::cell::RefCell;
use std::rc::Rc;

use wasm_bindgen::JsCast;
use wasm_bindgen_test::wasm_bindgen_test;
use web_sys::{Element, Event, EventInit, HtmlInputElement};
use yarnscope_view::Intervention;
use yarnscope_viewer::{Extras, ViewerProps};

use crate::mounted::{Mounted, slow_exit};

async fn playground(at: &'static str) -> (Mounted, Rc<RefCell<Vec<Intervention>>>) {
    let asked = Rc::new(RefCell::new(Vec::new()));
    let heard = asked.clone();
    let extras = Some(Extras::new((move |intervention| heard.borrow_mut().push(intervention)).into()));
    (Mounted::new(ViewerProps { extras, at: Some(at.into()), ..slow_exit() }).await, asked)
}

fn fire(element: &Element, name: &str) {
    let options = EventInit::new();
    options.set_bubbles(true);
    element.dispatch_event(&Event::new_with_event_init_dict(name, &options).unwrap()).unwrap();
}

#[wasm_bindgen_test]
async fn buttons_switches_and_menus_tell_the_host_what_was_asked() {
    let (viewer, asked) = playground("7s").await;
    let controls =
        ["[aria-label='Crash n2']", "[role=switch]", "[data-key='book:J1#2']", ".menu [aria-label='Kill J1#2']"];
    for selector in controls {
        fire(&viewer.find(selector).await, "click");
    }
    use Intervention::*;
    assert_eq!(*asked.borrow(), [FailNode("n2".into()), Preemption(false), KillContainer("J1#2".into())]);
}

#[wasm_bindgen_test]
async fn a_slider_asks_once_when_it_is_let_go() {
    let (viewer, asked) = playground("7s").await;
    let slider = viewer.find(".limit input").await;
    for value in ["40", "30"] {
        slider.unchecked_ref::<HtmlInputElement>().set_value(value);
        fire(&slider, "input");
        viewer.find(&format!(".limit [aria-valuetext='{value}%'] + output")).await;
    }
    assert_eq!(*asked.borrow(), []);
    fire(&slider, "keyup");
    assert!(matches!(asked.borrow()[..], [Intervention::SetGuarantee { percent: 30, .. }]));
}

#[wasm_bindgen_test]
async fn a_message_leads_to_its_step_and_the_working_names_hadoops_methods_on_request() {
    let (viewer, _) = playground("3s").await;
    fire(&viewer.find(".tabs button").await, "click");
    let row = viewer.find(".messages [aria-label*='allocates J1#2']").await;
    viewer.after(|_| fire(&row, "click")).await;
    assert!(viewer.frame().step.headline.starts_with("J1 gets"));

    fire(&viewer.get(".tabs button:nth-child(2)"), "click");
    let wish: HtmlInputElement = viewer.find(".working input").await.unchecked_into();
    assert!(viewer.text(".working").contains("Down the queue tree") && viewer.count(".working code") == 0);
    wish.click();
    viewer.find(".working code").await;
    assert!(viewer.text(".working").contains("canAssignToUser"));
}
