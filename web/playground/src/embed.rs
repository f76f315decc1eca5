//! The text that puts what is on screen into another page.

use gloo::utils::window;
use web_sys::HtmlTextAreaElement;
use yarnscope_view::Link;
use yarnscope_viewer::widgets::failure_notice;
use yew::prelude::*;

use crate::clipboard::copier;
use crate::dialog::Modal;
use crate::services::WorkbenchClient;
use crate::shareable::use_shareable;

const TITLE: &str = "Embed this moment";

#[derive(Clone, Copy, PartialEq)]
enum Form {
    Tag,
    Fence,
    Iframe,
}

impl Form {
    fn label(self) -> &'static str {
        match self {
            Self::Tag => "HTML",
            Self::Fence => "Markdown",
            Self::Iframe => "iframe",
        }
    }

    fn advice(self) -> &'static str {
        match self {
            Self::Tag => "Paste this into any web page. One script serves all the tags on a page.",
            Self::Fence => "For mdBook, MkDocs and other sites that load yarnscope.js on every page.",
            Self::Iframe => "For hosts that allow no scripts, such as Confluence.",
        }
    }

    /// `folder` is the address of the folder that holds yarnscope.js, with its last slash.
    fn snippet(self, link: &Link, folder: &str) -> String {
        match self {
            Self::Tag => {
                format!("<script type=\"module\" src=\"{}yarnscope.js\"></script>\n{}", escape(folder), tag(link))
            }
            Self::Fence => fence(link),
            Self::Iframe => format!(
                r#"<iframe src="{}" title="YARN scheduling" width="700" height="560" style="border: 0"></iframe>"#,
                escape(&format!("{folder}embed.html#{}", link.fragment()))
            ),
        }
    }
}

/// The element's attributes, and the scenario to write inside it. What would not survive as text is packed in `link`.
fn contents(link: &Link) -> (Vec<(&'static str, String)>, Option<&str>) {
    let compare = link.compare.as_ref().map(|(left, right)| format!("{left},{right}"));
    let variant = link.variant.clone().filter(|_| compare.is_none());
    let named = [("story", link.story.clone()), ("variant", variant), ("compare", compare), ("at", link.at.clone())];
    let named: Vec<_> = named.into_iter().filter_map(|(name, value)| Some((name, value?))).collect();
    let is_sayable = link.compared.is_none() && named.iter().all(|(_, value)| !value.contains(['\n', '\r']));
    match &link.files[..] {
        [] if is_sayable => (named, None),
        [file] if is_sayable && is_inert(&file.text) => (named, Some(file.text.trim_end())),
        _ => (vec![("link", format!("#{}", link.fragment()))], None),
    }
}

/// Whether nothing in the text could end a `<script>` or a fence, or be read as a fence's option. A blank line would end HTML
/// in Markdown.
fn is_inert(text: &str) -> bool {
    !["</", "<!", "```", "#|"].iter().any(|markup| text.contains(markup))
        && !text.trim_end().lines().any(|line| line.trim().is_empty())
}

fn tag(link: &Link) -> String {
    let (attributes, scenario) = contents(link);
    let attributes: String = attributes.iter().map(|(name, value)| format!(r#" {name}="{}""#, escape(value))).collect();
    let scenario = scenario.map(|text| format!("<script type=\"text/yaml\">\n{text}\n</script>\n"));
    // Markdown leaves alone what follows a tag that has its line to itself.
    format!("<yarn-scope{attributes}>\n{}</yarn-scope>", scenario.unwrap_or_default())
}

fn fence(link: &Link) -> String {
    let (attributes, scenario) = contents(link);
    let is_plain = |value: &str| value.chars().all(|c| c.is_ascii_alphanumeric() || "-,./;=".contains(c));
    let options = attributes.iter().map(|(name, value)| match is_plain(value) {
        true => format!("#| {name}: {value}"),
        false => format!("#| {name}: '{}'", value.replace('\'', "''")),
    });
    let lines: Vec<_> = options.chain(scenario.map(str::to_owned)).collect();
    format!("```yarnscope\n{}\n```", lines.join("\n"))
}

fn escape(text: &str) -> String {
    text.replace('&', "&amp;").replace('"', "&quot;").replace('<', "&lt;").replace('>', "&gt;")
}

#[derive(PartialEq, Properties)]
pub struct EmbedProps {
    pub workbench: WorkbenchClient,
    pub link: Link,
    pub on_close: Callback<()>,
}

#[component]
pub fn Embed(props: &EmbedProps) -> Html {
    let form = use_state(|| Form::Tag);
    let status = use_state(String::new);
    let location = window().location();
    let page = location.origin().unwrap_or_default() + &location.pathname().unwrap_or_default();
    let (shared, anonymity) = use_shareable(&props.workbench, &props.link);
    let folder = page.trim_end_matches(|letter| letter != '/');
    let snippet = shared.iter().flatten().map(|link| form.snippet(link, folder)).collect::<String>();
    let chooser = |choice: Form| {
        let (chosen, status) = (form.clone(), status.clone());
        let onclick = move |_| {
            chosen.set(choice);
            status.set(String::new());
        };
        html! { <button type="button" class="button" aria-pressed={(*form == choice).to_string()} {onclick}>{choice.label()}</button> }
    };
    let copy = copier(snippet.clone(), status.setter());
    let select = |event: FocusEvent| event.target_unchecked_into::<HtmlTextAreaElement>().select();
    html! {
        <Modal title={TITLE} on_close={&props.on_close}>
            <div class="actions" role="group" aria-label="Kind of snippet">{for [Form::Tag, Form::Fence, Form::Iframe].map(chooser)}</div>
            <p>{form.advice()}</p>
            <textarea readonly=true rows="7" value={snippet} aria-label="Snippet" onfocus={select} />
            if matches!(location.hostname().as_deref(), Ok("127.0.0.1" | "localhost")) && *form != Form::Fence {
                <p class="sum">{"This address works only on your computer. For others, copy yarnscope's files to your site."}</p>
            }
            {for shared.and_then(Result::err).map(|failure| failure_notice(&failure, None))}
            {anonymity}
            <div class="actions">
                <button type="button" class="button primary" onclick={copy}>{"Copy snippet"}</button>
                <a class="button quiet" href="docs/embedding.html">{"Recipes and options"}</a>
            </div>
            <p class="sum" role="status">{&*status}</p>
        </Modal>
    }
}
