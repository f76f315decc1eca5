//! One page on a fix, for a colleague who has not seen the run.

use yarnscope_core::Millis;
use yarnscope_formats::xml::escape;
use yarnscope_view::Failure;
use yarnscope_view::units::clock;
use yarnscope_workbench::Result;

use crate::{Advice, Fix, ReportFormat};

const STYLE: &str = "\
:root{color-scheme:light dark}\
body{font:15px/1.45 system-ui,sans-serif;max-width:50rem;margin:1.5rem auto;padding:0 1rem}\
h1{font-size:1.5rem;margin-bottom:.3rem}h2{font-size:1.05rem;margin:1.2rem 0 .3rem}p,ul{margin:.3rem 0}\
table{border-collapse:collapse;width:100%;margin:.4rem 0}\
th,td{text-align:left;padding:.25rem .8rem .25rem 0;border-bottom:1px solid #8886}\
td:first-child,li,p{overflow-wrap:anywhere}";

enum Block {
    Heading(&'static str),
    Text(String),
    List(Vec<String>),
    /// The first row is the head.
    Table(Vec<[String; 3]>),
}

/// The HTML stands alone: it has no script, and fetches nothing.
pub fn report(advice: &Advice, fix: usize, format: ReportFormat) -> Result<String> {
    let Some((app, fix)) = advice.app.as_ref().zip(advice.fixes.get(fix)) else {
        return Err(Failure::new("There is no such fix."));
    };
    let (title, blocks) = (format!("Why {app} waits, and a fix"), blocks(advice, fix));
    Ok(match format {
        ReportFormat::Html => html(&title, &blocks),
        ReportFormat::Markdown => markdown(&title, &blocks),
    })
}

fn blocks(advice: &Advice, fix: &Fix) -> Vec<Block> {
    let moment = clock(advice.time_ms);
    let head = |cells: [&str; 3]| cells.map(String::from);
    let changes = fix.changes.iter().map(|change| [change.name.clone(), change.from.clone(), change.recommended()]);
    let time = |time: Option<Millis>| time.map_or("not in this run".into(), clock);
    let (before, after) = (&advice.before, &fix.after);
    let basis = "These figures come from yarnscope's model of Hadoop, run with and without the change. \
        Times are in simulated minutes and seconds.";
    let cut_short = advice.cut_short.then(|| "The search was cut short, so a smaller change may do.".to_owned());
    vec![
        Block::Text(format!("{} {}", fix.effect, fix.scope())),
        Block::Heading("Cause"),
        Block::Text(advice.cause.as_ref().map_or(String::new(), |cause| format!("At {moment}: {}", cause.message))),
        Block::Heading("Change"),
        Block::Table([head(["What", "From", "To"])].into_iter().chain(changes).collect()),
        Block::List(fix.steps.iter().chain(&fix.put).cloned().collect()),
        Block::Heading("Before and after"),
        Block::Table(vec![
            head([advice.app.as_deref().unwrap_or_default(), "Before", "After"]),
            ["Starts".into(), time(before.started_ms), time(after.started_ms)],
            ["Finishes".into(), time(before.finished_ms), time(after.finished_ms)],
            ["Containers".into(), before.containers.to_string(), after.containers.to_string()],
        ]),
        Block::Heading("What binds next"),
        Block::Text(
            fix.next.as_ref().map_or("Nothing: it has all that it asks for.".into(), |next| next.message.clone()),
        ),
        Block::Heading("Who loses"),
        match fix.losers.is_empty() {
            true => Block::Text("No other application of this scenario.".into()),
            false => Block::List(fix.losers.clone()),
        },
        Block::Heading("Assumptions"),
        Block::List(advice.assumptions.iter().cloned().chain([basis.into()]).chain(cut_short).collect()),
    ]
}

fn html(title: &str, blocks: &[Block]) -> String {
    let each = |tag: &str, texts: &[String]| {
        texts.iter().map(|text| format!("<{tag}>{}</{tag}>", escape(text))).collect::<String>()
    };
    let body = blocks.iter().map(|block| match block {
        Block::Heading(text) => format!("<h2>{text}</h2>\n"),
        Block::Text(text) => format!("<p>{}</p>\n", escape(text)),
        Block::List(items) => format!("<ul>{}</ul>\n", each("li", items)),
        Block::Table(rows) => {
            let row = |(index, row): (usize, &[String; 3])| {
                format!("<tr>{}</tr>\n", each(if index == 0 { "th" } else { "td" }, row))
            };
            format!("<table>\n{}</table>\n", rows.iter().enumerate().map(row).collect::<String>())
        }
    });
    let (title, body) = (escape(title), body.collect::<String>());
    format!(
        "<!doctype html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n\
        <meta name=\"viewport\" content=\"width=device-width\">\n<title>{title}</title>\n<style>{STYLE}</style>\n\
        <h1>{title}</h1>\n{body}</html>\n"
    )
}

fn markdown(title: &str, blocks: &[Block]) -> String {
    let body = blocks.iter().map(|block| match block {
        Block::Heading(text) => format!("\n## {text}\n"),
        Block::Text(text) => format!("\n{}\n", literal(text)),
        Block::List(items) => {
            format!("\n{}", items.iter().map(|item| format!("- {}\n", literal(item))).collect::<String>())
        }
        Block::Table(rows) => {
            let row = |row: &[String; 3]| format!("| {} |\n", row.each_ref().map(|cell| literal(cell)).join(" | "));
            let mut lines: Vec<String> = rows.iter().map(row).collect();
            lines.insert(1, "|---|---|---|\n".into());
            format!("\n{}", lines.concat())
        }
    });
    format!("# {}\n{}", literal(title), body.collect::<String>())
}

/// On one line, with a backslash before all that Markdown could take for mark-up.
fn literal(text: &str) -> String {
    let (mut out, text) = (String::new(), text.trim());
    for (index, c) in text.char_indices() {
        let starts_list = (index == 0 && "-+=".contains(c))
            || (".)".contains(c)
                && text[..index].bytes().all(|byte| byte.is_ascii_digit())
                && text[index + 1..].starts_with(' '));
        if starts_list || "\\`*_[]<>&|#~$@".contains(c) || c == '/' && out.ends_with(':') {
            out.push('\\');
        }
        out.push(if c.is_control() { ' ' } else { c });
    }
    out
}
