//! Turns what the viewer does into the element's events, and keeps its link to the playground current.

use std::cell::RefCell;

use js_sys::Function;
use serde::Serialize;
use wasm_bindgen::JsValue;
use yarnscope_view::Link;
use yarnscope_viewer::{ViewerEvent, ViewerProps};

pub struct Reporter {
    notify: Function,
    /// What the viewer was last given.
    wanted: RefCell<Link>,
    /// What is on screen, which the reader may have changed.
    shown: RefCell<Link>,
}

#[derive(Serialize)]
#[serde(untagged)]
enum Detail<'a> {
    None,
    Moment {
        time_ms: u64,
        caption: &'a str,
        at: &'a str,
    },
    Error {
        message: String,
    },
    /// For the element alone: each name, with the number that chooses its colour.
    Apps(Vec<(&'a str, u32)>),
}

impl Reporter {
    pub fn new(notify: Function) -> Self {
        Self { notify, wanted: RefCell::default(), shown: RefCell::default() }
    }

    pub fn expect(&self, props: &ViewerProps) {
        let ViewerProps { source, compare, compared, .. } = props.clone();
        self.wanted.replace(Link {
            story: source.story.clone(),
            files: source.files.clone(),
            compare,
            compared: compared.as_deref().cloned(),
            ..Link::default()
        });
    }

    pub fn hear(&self, event: ViewerEvent) {
        match event {
            ViewerEvent::Ready(overview) => {
                let mut link = self.wanted.borrow().clone();
                link.variant = overview.variant.clone().filter(|_| link.compare.is_none());
                self.shown.replace(link);
                self.send("apps", &Detail::Apps(overview.spans.iter().map(|span| (&*span.name, span.app)).collect()));
                self.send("ready", &Detail::None);
            }
            ViewerEvent::Step { frame, position } => {
                self.shown.borrow_mut().at = Some(position.clone());
                self.send(
                    "step",
                    &Detail::Moment { time_ms: frame.time_ms, caption: &frame.step.headline, at: &position },
                );
            }
            ViewerEvent::Variants(names) => {
                self.wanted.borrow_mut().compare = <[String; 2]>::try_from(names).ok().map(Into::into);
            }
            ViewerEvent::Play => self.send("play", &Detail::None),
            ViewerEvent::Pause => self.send("pause", &Detail::None),
            ViewerEvent::End => self.send("end", &Detail::None),
            ViewerEvent::Error(failure) => self.send("error", &Detail::Error { message: failure.to_string() }),
        }
    }

    fn send(&self, event: &str, detail: &Detail) {
        let fragment = matches!(detail, Detail::Moment { .. }).then(|| self.shown.borrow().unpacked_fragment());
        let detail = serde_wasm_bindgen::to_value(detail).unwrap_or_default();
        _ = self.notify.call3(&JsValue::NULL, &event.into(), &detail, &fragment.into());
    }
}
