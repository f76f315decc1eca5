//! The bars along the top: the four doors and the tools, and under them what is on screen.

use yarnscope_stories::SANDBOX;
use yarnscope_view::{Gallery, Link};
use yarnscope_viewer::widgets::{icon, icon_button, icons, variant_switch};
use yew::html::Scope;
use yew::prelude::*;

use crate::page::{Input, Playground};
use crate::state::{Act, Dialog, Message};
use crate::storage;
use crate::workbench::Tab;

const HALF_MOON: &str = "M13.5 9.6A5.8 5.8 0 1 1 6.4 2.5a4.6 4.6 0 0 0 7.1 7.1z";
const UNDO: &str = "M6 3L2.5 6.5 6 10M3 6.5h6.5a3.5 3.5 0 0 1 0 7H7";
const REDO: &str = "M10 3l3.5 3.5L10 10M13 6.5H6.5a3.5 3.5 0 0 0 0 7H9";

fn href(link: Link) -> String {
    format!("#{}", link.fragment())
}

impl Playground {
    pub fn header(&self, link: &Scope<Self>) -> Html {
        let state = &self.state;
        let overview = state.run.overview.as_ref().filter(|_| state.gallery().is_none());
        let title = match overview {
            Some(overview) if !overview.title.is_empty() => overview.title.as_str(),
            _ if state.gallery().is_some() => "Watch how YARN schedules",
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
        let what_if = |label: &str, from_here| {
            html! {
                <button type="button" class="button" title="Simulate the log's workload, and change the settings" disabled={state.notices.is_replaying}
                    onclick={link.callback(move |_| Message::WhatIf { from_here })}>{label}</button>
            }
        };
        let door = |name: &str, to: Link| {
            let is_here = if to.gallery.is_some() {
                to.gallery == state.gallery()
            } else {
                overview.is_some() && to.story == state.shown.story
            };
            html! { <a href={href(to)} aria-current={is_here.then_some("page")}>{name}</a> }
        };
        let stepper = |label: &'static str, outline, texts: &[String], act: Act| {
            html! {
                <button type="button" class="button square" aria-label={label} title={label} disabled={texts.is_empty()}
                    onclick={self.on_act.reform(move |_| act.clone())}>{icon(outline)}</button>
            }
        };
        html! {
            <header>
                <div class="bar">
                    <a class="brand" href="#" aria-label="yarnscope"><img src="icon.svg" alt="" width="22" height="22" /><span>{"yarnscope"}</span></a>
                    <nav aria-label="Ways in">
                        {door("Learn", Link { gallery: Some(Gallery::Learn), ..Link::default() })}
                        {door("Tickets", Link { gallery: Some(Gallery::Tickets), ..Link::default() })}
                        {door("Sandbox", Link { story: Some(SANDBOX.id.into()), ..Link::default() })}
                        <button type="button" onclick={link.callback(|_| Message::Dialog(Some(Dialog::Files)))}>{"My cluster"}</button>
                    </nav>
                    <a class="button quiet accuracy" href="docs/accuracy.html" title="How this model is checked against real Hadoop">{"Accuracy"}</a>
                    {icon_button("quiet", "Switch between light and dark", HALF_MOON, link.callback(|_| Input::ToggleTheme))}
                </div>
                <div class="bar subject">
                    <div class="trail">
                        {for overview.and_then(|overview| overview.link.as_deref()).and_then(source_link)}
                        <h1 title={title.to_owned()}>{title}</h1>
                    </div>
                    if overview.is_some() && state.shows_log() {
                        <div class="tools" role="group" aria-label="Tools">
                            if state.notices.is_replaying { <span class="sum" role="status">{"Replaying the log's workload…"}</span> }
                            {what_if("What if…", false)}{what_if("What if, from here…", true)}{opener("Share", Dialog::Share)}
                        </div>
                    } else if let Some(overview) = overview {
                        <div class="tools" role="group" aria-label="Tools">
                            if !comparing { {variant_switch(&overview.variants, overview.variant.as_deref(), &link.callback(Message::Variant))} }
                            <button type="button" class="button" aria-pressed={comparing.to_string()} onclick={compare}>{"Compare"}</button>
                            {stepper("Undo", UNDO, &state.work.undo, Act::Undo)}{stepper("Redo", REDO, &state.work.redo, Act::Redo)}
                            <button type="button" id="edit" class="button" aria-pressed={editing.to_string()} onclick={edit}>{"Edit"}</button>
                            {opener("Explore", Dialog::Explore)}{opener("Share", Dialog::Share)}{opener("Embed", Dialog::Embed)}
                        </div>
                    }
                </div>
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

pub fn saved_work() -> Html {
    html! {
        if storage::has_work() {
            <a class="saved-work" href={href(Link { saved: true, ..Link::default() })}>
                <b>{"Continue your work"}</b><span class="sum">{"This browser has kept your files and your changes."}</span>{icon(icons::ARROW)}
            </a>
        }
    }
}
