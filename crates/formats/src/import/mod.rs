//! Everything that is not a scenario yet.

use crate::Location;
use crate::document::Document;
use crate::inputs::Inputs;
use crate::report::Report;
use crate::tree::{Content, Node};

#[derive(Default)]
pub(crate) struct Facts;

pub(crate) fn recognise(_: &Document, _: &mut Inputs, _: &mut Report) -> Option<Result<String, (Location, String)>> {
    None
}

pub(crate) fn complete_files(inputs: &mut Inputs, _: &mut Report) {
    let Facts = inputs.facts;
}

pub(crate) fn compose(inputs: &mut Inputs, _: &mut Report) -> (Node, String) {
    let empty = Node { content: Content::Map(Vec::new()), location: Location::default() };
    inputs.scenario.take().map_or((empty, String::new()), |(document, root)| (root, document.text))
}
