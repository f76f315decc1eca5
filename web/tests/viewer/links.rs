use wasm_bindgen_test::wasm_bindgen_test;
use yarnscope_explain::view::File;
use yarnscope_web::link::Link;

fn link() -> Link {
    Link {
        files: vec![File { name: "队列.yaml".into(), text: "apps: []\n".into() }],
        compare: Some(("a,b".into(), "c&d=#".into())),
        at: Some("18s/reserve".into()),
        ..Link::default()
    }
}

#[wasm_bindgen_test]
fn a_link_holds_any_text() {
    assert_eq!(Link::parse(&link().fragment()), Ok(link()));
}

#[wasm_bindgen_test]
fn a_link_of_version_1_still_opens() {
    let stored =
        "#v=1&later=key&compare=a%2Cb,c%26d%3D%23&at=18s%2Freserve&files=eJwzNLR6OWP-047pepWJuTmWVokFBcVWCtGxXACO5wnl";
    assert_eq!(Link::parse(stored), Ok(link()));
}

#[wasm_bindgen_test]
fn a_link_that_is_cut_short_or_too_new_is_refused() {
    let fragment = link().fragment();
    assert!(Link::parse(&fragment[..fragment.len() - 4]).unwrap_err().contains("damaged"));
    assert!(Link::parse("v=2&story=allocation").unwrap_err().contains("newer"));
}
