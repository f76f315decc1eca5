use std::cell::RefCell;
use std::rc::Rc;

use gloo::timers::future::TimeoutFuture;
use gloo::utils::{body, document};
use wasm_bindgen::JsCast;
use web_sys::{Element, HtmlElement, ShadowRootInit, ShadowRootMode};
use yarnscope_player::Player;
use yarnscope_view::{File, Frame, FrameSource, Request, Source};
use yarnscope_viewer::{Command, Connection, OnPage, Viewer, ViewerEvent, ViewerProps};
use yew::{AppHandle, Renderer};

const STYLE: [&str; 5] = [
    yarnscope_draw::svg::THEME,
    yarnscope_draw::svg::STYLE,
    include_str!("../../style/viewer.css"),
    include_str!("../../style/figure.css"),
    include_str!("../../style/extras.css"),
];

pub fn source(text: &str) -> Rc<Source> {
    Rc::new(Source { files: vec![File { name: "test.yaml".into(), text: text.into() }], ..Source::default() })
}

pub fn slow_exit() -> ViewerProps {
    let connect = |()| {
        let mut player = Player::new(yarnscope_formats::load);
        Rc::new(OnPage::new(move |request| player.answer(request))) as Rc<dyn Connection<Request>>
    };
    ViewerProps::new(connect.into(), Source::clone(&source(include_str!("slow-exit.yaml"))))
}

pub struct Mounted {
    pub props: ViewerProps,
    pub events: Rc<RefCell<Vec<ViewerEvent>>>,
    app: Option<AppHandle<Viewer>>,
    host: Element,
    root: Element,
}

impl Mounted {
    pub async fn new(mut props: ViewerProps) -> Self {
        let [host, style, root] = ["div", "style", "div"].map(|tag| document().create_element(tag).unwrap());
        style.set_text_content(Some(&(STYLE.concat() + ":host > div { width: 1200px; height: 800px; }")));
        host.attach_shadow(&ShadowRootInit::new(ShadowRootMode::Open))
            .unwrap()
            .append_with_node_2(&style, &root)
            .unwrap();
        body().append_child(&host).unwrap();
        let events = Rc::new(RefCell::new(Vec::new()));
        let heard = events.clone();
        props.on_event = (move |event| heard.borrow_mut().push(event)).into();
        let app = Some(Renderer::with_root_and_props(root.clone(), props.clone()).render());
        let mounted = Self { props, events, app, host, root };
        mounted.settle(0).await;
        mounted
    }

    /// Waits for a step or an error beyond the events already `heard`, and for it to be drawn.
    async fn settle(&self, heard: usize) {
        for _ in 0..2000 {
            TimeoutFuture::new(5).await;
            if self.events.borrow()[heard..]
                .iter()
                .any(|event| matches!(event, ViewerEvent::Step { .. } | ViewerEvent::Error(_)))
            {
                // Yew may give up the thread for a turn at each level of components.
                for _ in 0..12 {
                    TimeoutFuture::new(0).await;
                }
                return;
            }
        }
        panic!("the viewer did not answer");
    }

    pub async fn after(&self, action: impl FnOnce(&Self)) {
        let heard = self.events.borrow().len();
        action(self);
        self.settle(heard).await;
    }

    pub async fn send(&self, command: Command) {
        self.after(|viewer| viewer.props.handle.send(command)).await;
    }

    pub async fn click(&self, selector: &str) {
        self.after(|viewer| viewer.get(selector).unchecked_into::<HtmlElement>().click()).await;
    }

    pub async fn change(&mut self, edit: impl FnOnce(&mut ViewerProps)) {
        let heard = self.events.borrow().len();
        edit(&mut self.props);
        self.app.as_mut().unwrap().update(self.props.clone());
        self.settle(heard).await;
    }

    /// Waits for what a component fetches or draws by itself.
    pub async fn find(&self, selector: &str) -> Element {
        for _ in 0..2000 {
            if self.count(selector) > 0 {
                break;
            }
            TimeoutFuture::new(5).await;
        }
        self.get(selector)
    }

    /// Steps on until the page holds `selector`.
    pub async fn step_to(&self, selector: &str) {
        while self.count(selector) == 0 {
            assert!(!self.frame().last, "no step shows {selector}");
            self.send(Command::Step).await;
        }
    }

    pub fn moment(&self) -> (Rc<Frame>, String) {
        let step = |event: &ViewerEvent| match event.clone() {
            ViewerEvent::Step { frame, position } => Some((frame, position)),
            _ => None,
        };
        self.events.borrow().iter().rev().find_map(step).unwrap_or_else(|| panic!("{}", self.text(".viewer")))
    }

    pub fn frame(&self) -> Rc<Frame> {
        self.moment().0
    }

    pub fn count(&self, selector: &str) -> u32 {
        self.root.query_selector_all(selector).unwrap().length()
    }

    pub fn get(&self, selector: &str) -> Element {
        self.root.query_selector(selector).unwrap().unwrap_or_else(|| panic!("no {selector}"))
    }

    pub fn text(&self, selector: &str) -> String {
        self.get(selector).text_content().unwrap_or_default()
    }
}

impl Drop for Mounted {
    fn drop(&mut self) {
        self.app.take().unwrap().destroy();
        self.host.remove();
    }
}
