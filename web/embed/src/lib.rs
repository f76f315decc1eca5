//! The Rust half of `<yarn-scope>`: mounts the viewer in the place that `js/element.ts` holds for it.

mod attributes;
mod reporter;
mod root;
mod source;

use std::rc::Rc;

use js_sys::Function;
use wasm_bindgen::prelude::*;
use web_sys::Element;
use yarnscope_viewer::{Command, Handle, ViewerProps};
use yew::Callback;

use crate::attributes::Attributes;
use crate::reporter::Reporter;
use crate::root::Root;
use crate::source::Host;

/// It is 2 kB less to fetch than the standard one.
#[cfg(target_family = "wasm")]
#[global_allocator]
static ALLOCATOR: rlsf::SmallGlobalTlsf = rlsf::SmallGlobalTlsf::new();

/// One element's viewer. Freeing it removes the viewer from the page.
#[wasm_bindgen]
pub struct Mounted {
    /// `None` only while it is dropped.
    root: Option<Root>,
    host: Host,
    handle: Handle,
    reporter: Rc<Reporter>,
}

#[wasm_bindgen]
impl Mounted {
    /// Shows nothing until the first `update`.
    #[wasm_bindgen(constructor)]
    pub fn new(
        parent: &Element,
        #[wasm_bindgen(unchecked_param_type = "object")] host: Host,
        #[wasm_bindgen(unchecked_param_type = "(event: string, detail: unknown, fragment?: string) => void")]
        notify: Function,
    ) -> Result<Self, JsValue> {
        Ok(Self {
            root: Some(Root::take(parent)?),
            host,
            handle: Handle::default(),
            reporter: Rc::new(Reporter::new(notify)),
        })
    }

    pub fn update(
        &mut self,
        #[wasm_bindgen(unchecked_param_type = "Record<string, string | null | undefined>")] attributes: &Attributes,
        visible: bool,
    ) -> Result<(), JsError> {
        let reporter = self.reporter.clone();
        let props = ViewerProps {
            suspended: !visible,
            handle: self.handle.clone(),
            on_event: Callback::from(move |event| reporter.hear(event)),
            ..attributes.to_props(self.host.clone()).map_err(|message| JsError::new(&message))?
        };
        self.reporter.expect(&props);
        if let Some(root) = &mut self.root {
            root.show(props);
        }
        Ok(())
    }

    pub fn command(&self, name: &str, argument: String) {
        self.handle.send(match name {
            "play" => Command::Play,
            "step" => Command::Step,
            "back" => Command::Back,
            "seek" => Command::Seek(argument),
            "why" => Command::Why(argument),
            _ => Command::Pause,
        });
    }
}

impl Drop for Mounted {
    fn drop(&mut self) {
        if let Some(root) = self.root.take() {
            root.release();
        }
    }
}
