//! The bar along the top, and the two doors of a first visit.

use yarnscope_view::Link;
use yarnscope_viewer::widgets::{icon, icon_button, icons, variant_switch};
use yew::html::Scope;
use yew::prelude::*;

use crate::page::{Input, Playground};
use crate::state::{Act, Dialog, Message, Screen};
use crate::storage;
use crate::workbench::Tab;

const HALF_MOON: &str = "M13.5 9.6A5.8 5.8 0 1 1 6.4 2.5a4.6 4.6 0 0 0 7.1 7.1z";

fn gallery_address() -> String {
    format!("#{}", Link { gallery: true, ..Link::default() }.fragment())
}

impl Playground {
    pub fn header(&self, link: &Scope<Self>) -> Html {
        let (state, in_gallery) = (&self.state, self.state.screen == Screen::Gallery);
        let overview = state.run.overview.as_ref().filter(|_| !in_gallery);
        let title = match overview {
            Some(overview) if !overview.title.is_empty() => overview.title.as_str(),
            _ if in_gallery => "Watch how YARN schedules",
            _ => "Playground",
        };
        let (has_compared, editing) = (state.shown.compared.is_some(), state.panel.tab.is_some());
        let comparing = state.shown.compare.is_some() || has_compared;
        // An untouched story has an obvious pair to compare. For anything else the reader chooses.
        let of_variants = state.shown.compare.is_some() || state.has_variants() && state.shown.story.is_some();
        let compare = link.callback(move |_| match (has_compared, of_variants) {
            (true, _) => Message::Act(Act::Compare(None)),
            (false, true) => Message::CompareVariants,
            (false, false) => Message::Act(Act::ChooseCompared),
        });
        let edit = self.on_act.reform(move |_| Act::Show((!editing).then_some(Tab::Jobs)));
        let opener = |label: &str, dialog| {
            html! {
                <button type="button" class="button" onclick={link.callback(move |_| Message::Dialog(Some(dialog)))}>{label}</button>
            }
        };
        html! {
            <header>
                <a class="brand" href="#"><img src="icon.svg" alt="" width="22" height="22" />{"yarnscope"}</a>
                <div class="trail">
                    <a href={gallery_address()}>{"Stories"}</a>{icon(icons::NEXT)}
                    <h1 title={title.to_owned()}>{title}</h1>
                    {for overview.and_then(|overview| overview.link.as_deref()).and_then(source_link)}
                </div>
                if let Some(overview) = overview.filter(|_| !comparing) {
                    {variant_switch(&overview.variants, overview.variant.as_deref(), &link.callback(Message::Variant))}
                }
                <nav aria-label="Tools">
                    if overview.is_some() {
                        <button type="button" class="button" aria-pressed={comparing.to_string()} onclick={compare}>{"Compare"}</button>
                        <button type="button" id="edit" class="button" aria-pressed={editing.to_string()} onclick={edit}>{"Edit"}</button>
                    }
                    {opener("Open files", Dialog::Files)}
                    if overview.is_some() {
                        {opener("Explore", Dialog::Explore)}{opener("Share", Dialog::Share)}{opener("Embed", Dialog::Embed)}
                    }
                    <a class="button quiet" href="docs/accuracy.html" title="How this model is checked against real Hadoop">{"Accuracy"}</a>
                </nav>
                {icon_button("quiet theme", "Switch between light and dark", HALF_MOON, link.callback(|_| Input::ToggleTheme))}
            </header>
        }
    }
}

/// A scenario may come from anyone, so only a web address becomes a link.
fn source_link(address: &str) -> Option<Html> {
    let rest = address.strip_prefix("https://")?;
    let label = rest.strip_prefix("issues.apache.org/jira/browse/").or_else(|| rest.split('/').next())?;
    Some(html! { <a class="ticket" href={address.to_owned()} target="_blank" rel="noopener noreferrer">{label}</a> })
}

pub fn doors(link: &Scope<Playground>) -> Html {
    let words = |title: &str, text: &str| html! { <><span><b>{title}</b><span class="sum">{text}</span></span>{icon(icons::ARROW)}</> };
    html! {
        <div class="doors">
            <a class="door" href={gallery_address()}>
                {words("Watch how YARN schedules", "Short stories, from a first allocation to real Apache tickets.")}
            </a>
            <button type="button" class="door" onclick={link.callback(|_| Message::Dialog(Some(Dialog::Files)))}>
                {words("Why is my job waiting?", "Bring your capacity-scheduler.xml, or use the samples.")}
            </button>
            if storage::has_work() {
                <a class="door" href={format!("#{}", Link { saved: true, ..Link::default() }.fragment())}>
                    {words("Continue your work", "This browser has kept your files and your changes.")}
                </a>
            }
        </div>
    }
}
