//! Reads the element's attributes.

use std::rc::Rc;

use wasm_bindgen::prelude::*;
use yarnscope_view::{FigureOptions, File, Link, Recording, Source};
use yarnscope_viewer::{Connection, Theme, ViewerProps};
use yew::Callback;

use crate::source::{EmbedSource, Host};

#[wasm_bindgen]
extern "C" {
    /// As written, except that `scenario` holds the text from wherever it came, `link` is unpacked, `theme` is never `auto`, and `height` is
    /// that of the page's style sheet.
    pub type Attributes;
    #[wasm_bindgen(method, indexing_getter)]
    fn get(this: &Attributes, name: &str) -> Option<String>;
}

impl Attributes {
    /// The error is a sentence for the page's author.
    pub fn to_props(&self, host: Host) -> Result<ViewerProps, String> {
        let address = self.get("link").unwrap_or_default();
        let link = Link::parse_unpacked(address.split_once('#').map_or(&address, |(_, fragment)| fragment))?;
        let scenario = self.get("scenario").map(|text| match self.get("src") {
            Some(name) => File { name, text },
            None => File { name: "scenario.yaml".into(), text: dedent(&text) },
        });
        let (files, recording) = scenario.map_or((link.files, None), |File { name, text }| {
            let (text, recording) = Recording::parts(&text);
            (vec![File { name, text: text.to_owned() }], recording.map(String::from))
        });
        let source = Source { story: self.get("story").or(link.story), files, ..Source::default() };
        if source.story.is_none() && source.files.is_empty() {
            return Err(
                "Say what to show: give it a `story`, a `src`, or a scenario in a script of type text/yaml.".into()
            );
        }
        let own = recording.filter(|_| source.story.is_none()).map(|recording| (source.clone(), recording));
        let connect =
            Callback::from(move |()| Rc::new(EmbedSource::new(host.clone(), own.clone())) as Rc<dyn Connection<_>>);
        let options = FigureOptions(&|name| self.get(name));
        Ok(ViewerProps {
            compare: options.compare()?.or(link.compare.filter(|_| self.get("variant").is_none())),
            compared: link.compared.map(Rc::new),
            variant: self.get("variant").or(link.variant),
            at: self.get("at").or(link.at),
            from: self.get("from"),
            to: self.get("to"),
            autoplay: options.flag("autoplay")?,
            looping: options.flag("loop")?,
            compact: true,
            figure: options.figure(self.get("height").is_none())?.into(),
            theme: Some(if options.is_dark()? { Theme::Dark } else { Theme::Light }),
            ..ViewerProps::new(connect, source)
        })
    }
}

/// Removes what the surrounding HTML put around a scenario, so that errors name its own lines and columns.
fn dedent(text: &str) -> String {
    let lines = || text.lines().skip_while(|line| line.trim().is_empty());
    let indent = |line: &str| line.len() - line.trim_start_matches([' ', '\t']).len();
    let margin = lines().filter(|line| !line.trim().is_empty()).map(indent).min().unwrap_or(0);
    lines().flat_map(|line| [&line[margin.min(indent(line))..], "\n"]).collect()
}
