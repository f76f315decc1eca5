//! Fenced `yarnscope` blocks, read as the page reads them.

use std::io::Write;
use std::path::Path;

use pulldown_cmark::{CodeBlockKind, Event, Parser, Tag, TagEnd};
use yarnscope_formats::document::Document;
use yarnscope_formats::findings::{Findings, suggestion};
use yarnscope_formats::{LoadError, Location, Options, Source, yaml};
use yarnscope_player::{Player, Run};
use yarnscope_view::units::count;
use yarnscope_view::{Failure, FigureOptions, File, Link, Position, Recording, View, address};

use crate::Exit;
use crate::files::read_all;
use crate::input::refusal;
use crate::output::{tell, tell_at};

const OPTIONS: [&str; 20] = [
    "story",
    "src",
    "scenario",
    "link",
    "variant",
    "compare",
    "at",
    "from",
    "to",
    "autoplay",
    "loop",
    "theme",
    "panels",
    "only",
    "frameless",
    "speed",
    "step-by",
    "playground",
    "id",
    "source",
];

/// A source's `#|` lines, and whether anything but comments stands beside them.
pub struct Block {
    options: yaml::Node,
    pub has_scenario: bool,
}

impl Block {
    pub fn read(source: &Source) -> Result<Self, Exit> {
        let text = String::from_utf8_lossy(&source.bytes);
        // A link's `#v=` starts no comment.
        let option = |line: &str| line.strip_prefix("#|").unwrap_or_default().trim().replacen(": #v=", ": v=", 1);
        let option = |line| option(line) + if line.starts_with("#|") && !line.contains(':') { ":\n" } else { "\n" };
        let has_options = text.lines().any(|line| line.starts_with("#|"));
        let start = Location { line: 1, column: 4, ..Location::whole(&source.name) };
        let mut report = Findings::default();
        let options = match has_options {
            true => yaml::parse(&Document { text: text.lines().map(option).collect(), start }, &mut report),
            false => Some(yaml::null()),
        };
        for (name, value) in options.iter().flat_map(yaml::Node::fields).filter(|(name, _)| !OPTIONS.contains(name)) {
            report.malformed(&value.location, format!("`{name}` is not an option{}", suggestion(name, OPTIONS)));
        }
        let has_scenario =
            !has_options || text.lines().any(|line| !line.trim().is_empty() && !line.trim().starts_with('#'));
        match options.filter(|_| !report.has_errors()) {
            Some(options) => Ok(Self { options, has_scenario }),
            None => Err(refusal(&LoadError { diagnostics: report.into_diagnostics() }, &[])),
        }
    }

    pub fn get(&self, name: &str) -> Option<String> {
        self.options.child(name)?;
        Some(self.options.names_of(name).map(|(value, _)| value).collect::<Vec<_>>().join(","))
    }
}

pub fn is_markdown(path: &Path) -> bool {
    path.extension()
        .is_some_and(|extension| ["md", "markdown", "mdx"].iter().any(|own| extension.eq_ignore_ascii_case(own)))
}

/// Each block, with its first line's number. Blank lines before it keep those of its mistakes.
fn blocks(page: &Source) -> Vec<(u32, Source)> {
    let text =
        String::from_utf8_lossy(&page.bytes).trim_start_matches('\u{feff}').replace("\r\n", "\n").replace('\r', "\n");
    let (mut blocks, mut open) = (Vec::new(), None);
    for (event, range) in Parser::new(&text).into_offset_iter() {
        match (event, &mut open) {
            (Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(info))), _)
                if info.split([' ', ',']).next() == Some("yarnscope") =>
            {
                let line = text[..range.start].matches('\n').count() + 1;
                open = Some((line as u32, "\n".repeat(line)));
            }
            (Event::Text(part), Some((_, block))) => block.push_str(&part),
            (Event::End(TagEnd::CodeBlock), _) => {
                blocks.extend(open.take().map(|(line, block)| (line, Source::new(&page.name, block))))
            }
            _ => {}
        }
    }
    blocks
}

/// Runs every block of these pages, and holds it to its options and its `expect` lines.
pub fn check(pages: &[Source], out: &mut dyn Write) -> Result<(), Exit> {
    let (mut total, mut wrong, mut expectations) = (0, 0, 0);
    for page in pages {
        for (line, source) in blocks(page) {
            let place = Location { line, column: 1, ..Location::whole(&page.name) };
            let outcome = Block::read(&source)
                .map_err(|_| None)
                .and_then(|block| check_block(&block, source, page).map_err(Some));
            if let Err(Some(failure)) = &outcome {
                tell_at(&format!("{place}: error: {failure}"), &place, &[]);
            }
            (total, wrong, expectations) =
                (total + 1, wrong + i64::from(outcome.is_err()), expectations + outcome.unwrap_or(0));
        }
    }
    if wrong > 0 {
        tell(&format!("{wrong} of {} would not show what is meant", count(total, "figure")));
        return Err(Exit::Failed);
    }
    Ok(writeln!(out, "Checked {}, with {}.", count(total, "figure"), count(expectations.into(), "expectation"))?)
}

/// Gives the number of expectations that hold.
fn check_block(block: &Block, text: Source, page: &Source) -> Result<u32, Failure> {
    let options = FigureOptions(&|name| block.get(name));
    let figure = options.figure(true).map_err(Failure::new)?;
    ["autoplay", "loop", "source"].iter().try_for_each(|name| options.flag(name).map(drop)).map_err(Failure::new)?;
    options.is_dark().map_err(Failure::new)?;
    let link = Link::parse(block.get("link").unwrap_or_default().rsplit('#').next().unwrap_or_default())
        .map_err(Failure::new)?;
    let own = match block.get("src") {
        Some(src) => {
            let path = Path::new(&page.name).with_file_name(&src);
            read_all(&[path])
                .map_err(|_| Failure::new(format!("`src` names {src}, which cannot be read from here.")))?
                .pop()
        }
        None => {
            block.get("scenario").map(|own| Source::new(&page.name, own)).or(Some(text).filter(|_| block.has_scenario))
        }
    };
    let file =
        |own: Source| File { text: Recording::split(&String::from_utf8_lossy(&own.bytes)).0.into(), name: own.name };
    let files = own.map_or(link.files, |own| vec![file(own)]);
    let source = yarnscope_view::Source { story: block.get("story").or(link.story), files, ..Default::default() };
    let shown = match options.compare().map_err(Failure::new)?.or(link.compare) {
        Some((left, right)) => vec![Some(left), Some(right)],
        None => vec![block.get("variant").or(link.variant)],
    };

    let mut player = Player::new(yarnscope_formats::load);
    let declared = player.load(0, source.clone())?.loaded().variants.clone();
    let mut variants: Vec<_> = declared.into_iter().map(|variant| Some(variant.name)).chain([None]).collect();
    variants.retain(|variant| !shown.contains(variant));
    let (mut passed, mut moments) = (0, Vec::from_iter(["at", "from", "to"].iter().filter_map(|name| block.get(name))));
    for variant in shown.iter().chain(&variants) {
        let run = player.load(0, yarnscope_view::Source { variant: variant.clone(), ..source.clone() })?;
        let expectations = run.expectations();
        if let Some(failed) = expectations.failed.first() {
            return Err(Failure::new(format!("the expectation at {} fails: {}", failed.location, failed.message)));
        }
        passed += expectations.passed;
        if shown.contains(variant) {
            figure.check_names(&run.frame(&Position::End, &View::default())?).map_err(Failure::new)?;
            moments.retain(|moment| address::moment(moment, 0).is_none() && run.overview().note(moment).is_none());
            try_every_position(run)?;
        }
    }
    match moments.first() {
        Some(moment) => {
            Err(Failure::new(format!("`{moment}` is neither a time, such as 18s, nor a note of this run.")))
        }
        None => Ok(passed),
    }
}

fn try_every_position(run: &Run) -> Result<(), Failure> {
    let text = [Source::new(run.loaded().readings[0].file.as_str(), run.loaded().text.as_str())];
    for control in &run.loaded().lesson.controls {
        for position in 0..control.values.len().max(1) as u64 {
            yarnscope_formats::load(
                &text,
                &Options { controls: vec![(control.id.clone(), position)], ..run.options().clone() },
            )?;
        }
    }
    Ok(())
}
