//! Reads the element's attributes.

use std::rc::Rc;

use wasm_bindgen::prelude::*;
use yarnscope_view::{File, Link, Recording, Source};
use yarnscope_viewer::{Connection, Theme, ViewerProps};
use yew::Callback;

use crate::source::{EmbedSource, Host};

#[wasm_bindgen]
extern "C" {
    /// As written, except that `scenario` holds the text from wherever it came, and `theme` is never `auto`.
    pub type Attributes;
    #[wasm_bindgen(method, indexing_getter)]
    fn get(this: &Attributes, name: &str) -> Option<String>;
}

impl Attributes {
    /// The error is a sentence for the page's author.
    pub fn to_props(&self, host: Host) -> Result<ViewerProps, String> {
        let address = self.get("link").unwrap_or_default();
        let link = Link::parse(address.split_once('#').map_or(&address, |(_, fragment)| fragment))?;
        let scenario = self.get("scenario").map(|text| match self.get("src") {
            Some(name) => File { name, text },
            None => File { name: "scenario.yaml".into(), text: dedent(&text) },
        });
        let (files, recording) = scenario.map_or((link.files, None), |File { name, text }| {
            let (text, recording) = Recording::split(&text);
            (vec![File { name, text: text.to_owned() }], recording)
        });
        let source = Source { story: self.get("story").or(link.story), files, ..Source::default() };
        if source.story.is_none() && source.files.is_empty() {
            return Err(
                "Say what to show: give it a `story`, a `src`, or a scenario in a script of type text/yaml.".into()
            );
        }
        let own = recording.filter(|_| source.story.is_none()).map(|recording| (source.clone(), recording));
        let connect =
            Callback::from(move |()| Rc::new(EmbedSource::new(host.clone(), own.as_ref())) as Rc<dyn Connection<_>>);
        Ok(ViewerProps {
            compare: match self.get("compare") {
                Some(names) => Some(pair(&names)?),
                None => link.compare.filter(|_| self.get("variant").is_none()),
            },
            compared: link.compared.map(Rc::new),
            variant: self.get("variant").or(link.variant),
            at: self.get("at").or(link.at),
            from: self.get("from"),
            to: self.get("to"),
            autoplay: is_on(self.get("autoplay")),
            looping: is_on(self.get("loop")),
            compact: true,
            panels: self.get("panels").map(|names| names.parse()).transpose()?.unwrap_or_default(),
            theme: Some(match self.get("theme").unwrap_or_default().as_str() {
                "light" => Theme::Light,
                "dark" => Theme::Dark,
                other => return Err(format!("There is no theme `{other}`. The themes are light, dark and auto.")),
            }),
            ..ViewerProps::new(connect, source)
        })
    }
}

fn pair(names: &str) -> Result<(String, String), String> {
    match names.split(',').map(str::trim).collect::<Vec<_>>()[..] {
        [left, right] => Ok((left.to_owned(), right.to_owned())),
        _ => Err(format!("`compare` takes two variants, such as `before,after`, not `{names}`.")),
    }
}

/// Fences and older React write a flag that is off as `false`.
fn is_on(flag: Option<String>) -> bool {
    flag.is_some_and(|value| value != "false")
}

/// Removes what the surrounding HTML put around a scenario, so that errors name its own lines and columns.
fn dedent(text: &str) -> String {
    let lines = || text.lines().skip_while(|line| line.trim().is_empty());
    let indent = |line: &str| line.len() - line.trim_start_matches([' ', '\t']).len();
    let margin = lines().filter(|line| !line.trim().is_empty()).map(indent).min().unwrap_or(0);
    lines().flat_map(|line| [&line[margin.min(indent(line))..], "\n"]).collect()
}
