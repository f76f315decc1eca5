//! The YAML tab. CodeMirror is loaded when it is first shown; where that fails, a plain field stands in.

use gloo::events::EventListener;
use gloo::timers::future::TimeoutFuture;
use gloo::utils::{document, head};
use wasm_bindgen::prelude::*;
use web_sys::{Element, HtmlTextAreaElement};
use yarnscope_view::{Problem, Severity};
use yarnscope_viewer::Task;
use yarnscope_viewer::widgets::problem_list;
use yarnscope_workbench::{Draft, complete};
use yew::prelude::*;

use super::Tools;
use crate::services::Check;
use crate::state::Act;

const SCRIPT: &str = "yarnscope-editor.js";
/// How long typing must pause before the text is checked and run.
const PAUSE_MS: u32 = 400;

#[wasm_bindgen]
extern "C" {
    /// See `web/editor`.
    type YarnscopeEditor;
    /// Throws until the script has been loaded.
    #[wasm_bindgen(constructor, catch)]
    fn new(parent: &Element, text: &str, on_input: &JsValue, complete: &JsValue) -> Result<YarnscopeEditor, JsValue>;
    #[wasm_bindgen(method, js_name = setText)]
    fn set_text(this: &YarnscopeEditor, text: &str);
    #[wasm_bindgen(method, js_name = setProblems)]
    fn set_problems(this: &YarnscopeEditor, problems: &JsValue);
    #[wasm_bindgen(method)]
    fn destroy(this: &YarnscopeEditor);
}

#[derive(PartialEq, Properties)]
pub struct YamlProps {
    pub tools: Tools,
}

pub enum Message {
    /// The script has run, or never will.
    Loaded,
    Typed(String),
    Checked(Vec<Problem>),
}

pub struct Yaml {
    /// What the editor holds, which runs only if it has no error.
    text: String,
    /// The last text that was sent to be run. It comes back as the draft.
    sent: String,
    problems: Vec<Problem>,
    editor: Option<YarnscopeEditor>,
    is_plain: bool,
    holder: NodeRef,
    checking: Option<Task>,
    _script: Vec<EventListener>,
}

impl Component for Yaml {
    type Message = Message;
    type Properties = YamlProps;

    fn create(context: &Context<Self>) -> Self {
        let script = document().create_element("script").expect("script is an element's name");
        let listen = |name| {
            let link = context.link().clone();
            EventListener::once(&script, name, move |_| link.send_message(Message::Loaded))
        };
        let text = context.props().tools.draft.text.clone();
        let mut yaml = Self {
            sent: text.clone(),
            text,
            problems: Vec::new(),
            editor: None,
            is_plain: false,
            holder: NodeRef::default(),
            checking: None,
            _script: ["load", "error"].map(listen).into(),
        };
        // A module is fetched and run once, however often it is named.
        let _ = script.set_attribute("type", "module").and(script.set_attribute("src", SCRIPT));
        let _ = head().append_child(&script);
        yaml.check(context, 0);
        yaml
    }

    fn changed(&mut self, context: &Context<Self>, old: &YamlProps) -> bool {
        let draft = &context.props().tools.draft;
        if draft.text != old.tools.draft.text && draft.text != self.sent {
            (self.text, self.sent) = (draft.text.clone(), draft.text.clone());
            self.editor.iter().for_each(|editor| editor.set_text(&self.text));
            self.check(context, 0);
        }
        true
    }

    fn update(&mut self, context: &Context<Self>, message: Message) -> bool {
        match message {
            Message::Loaded => {
                self.editor = self.mount(context);
                self.is_plain = self.editor.is_none();
                self.underline();
            }
            Message::Typed(text) => {
                self.text = text;
                self.check(context, PAUSE_MS);
            }
            Message::Checked(problems) => {
                self.problems = problems;
                self.underline();
                if !self.has_error() && self.text != self.sent {
                    self.sent = self.text.clone();
                    context.props().tools.act.emit(Act::Rewrite(self.text.clone()));
                }
            }
        }
        true
    }

    fn view(&self, context: &Context<Self>) -> Html {
        let oninput = context
            .link()
            .callback(|event: InputEvent| Message::Typed(event.target_unchecked_into::<HtmlTextAreaElement>().value()));
        let verdict = match self.has_error() {
            true => "The picture shows the last text without an error.",
            false => "It runs as you type. Ctrl+Space offers keys and values.",
        };
        html! {
            <div class="yaml">
                <div class="code" ref={&self.holder} hidden={self.is_plain} />
                if self.is_plain { <textarea class="code" spellcheck="false" wrap="off" aria-label="The scenario as YAML" value={self.text.clone()} {oninput} /> }
                <div role="status">
                    {problem_list(&self.problems)}
                    <p class="sum">{verdict}{" "}<a href="docs/scenario-format.html" target="_blank">{"The format"}</a></p>
                </div>
            </div>
        }
    }

    fn destroy(&mut self, _: &Context<Self>) {
        self.editor.iter().for_each(YarnscopeEditor::destroy);
    }
}

impl Yaml {
    fn mount(&self, context: &Context<Self>) -> Option<YarnscopeEditor> {
        let link = context.link().clone();
        let on_input = Closure::<dyn Fn(String)>::new(move |text| link.send_message(Message::Typed(text)));
        let completions = |before: String| serde_wasm_bindgen::to_value(&complete(&before)).unwrap_or_default();
        let completions = Closure::<dyn Fn(String) -> JsValue>::new(completions);
        YarnscopeEditor::new(&self.holder.cast()?, &self.text, &on_input.into_js_value(), &completions.into_js_value())
            .ok()
    }

    fn check(&mut self, context: &Context<Self>, delay_ms: u32) {
        let (tools, link) = (context.props().tools.clone(), context.link().clone());
        let draft = Draft { text: self.text.clone(), variant: tools.draft.variant.clone() };
        self.checking = Some(Task::spawn(async move {
            TimeoutFuture::new(delay_ms).await;
            if let Ok(problems) = tools.workbench.call(Check { draft }).await {
                link.send_message(Message::Checked(problems));
            }
        }));
    }

    fn has_error(&self) -> bool {
        self.problems.iter().any(|problem| problem.severity == Severity::Error)
    }

    fn underline(&self) {
        if let Some(editor) = &self.editor {
            editor.set_problems(&serde_wasm_bindgen::to_value(&self.problems).unwrap_or_default());
        }
    }
}
