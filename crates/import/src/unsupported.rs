//! Names what is not read, and says how to fetch what is.

use yarnscope_formats::Location;
use yarnscope_formats::document::Document;
use yarnscope_formats::findings::counted;

/// How `/scheduler-conf` starts where the queues are kept in a file.
pub(super) const NOT_MUTABLE: &str = "This API only supports to retrieve scheduler configuration";

const ANY_ADDRESS: &str = "http://RESOURCEMANAGER:8088";

/// One line that saves all that the ResourceManager at this address can tell, in one file.
pub fn fetch_command(address: &str) -> String {
    let replies = "info,scheduler,scheduler-conf,nodes,get-rm-node-labels,apps?states=RUNNING%2CACCEPTED";
    let address = address.trim().trim_end_matches('/').replace('\'', "%27");
    // A standby redirects to the active one, which wants the Kerberos ticket too.
    format!(
        "curl -fsS --negotiate -u : --location-trusted -H 'Accept: application/json' \
             '{address}/conf' '{address}/ws/v1/cluster/{{{replies}}}' > cluster.json"
    )
}

/// Tells the user which files to give instead.
pub(super) fn what_to_give() -> String {
    let command = fetch_command(ANY_ADDRESS);
    format!("Bring the ResourceManager's /etc/hadoop/conf, or what this fetches: {command}")
}

/// Forms that would otherwise be mistaken for XML or JSON that we read.
pub(super) fn lookalike(document: &Document) -> Option<(Location, String)> {
    let text = document.text.trim_start();
    let is_marker =
        |line: &str| ["{%", "<%", "{{-", "{{ range", "{{#"].iter().any(|marker| line.trim_start().starts_with(marker));
    // A marker of Jinja or ERB inside a value is reported where it is read.
    if let Some(index) = document.text.lines().position(is_marker) {
        let message = "this seems to be a template. Bring the file as it is deployed on the ResourceManager";
        return Some((document.start.within(index + 1, 0), message.into()));
    }
    let start: String = text.chars().take(2000).collect();
    let what = if start.contains("This is standby RM") {
        "this is a standby ResourceManager's redirect, which curl follows only when told to"
    } else if text.starts_with(NOT_MUTABLE) {
        "this is the ResourceManager saying that its queues are kept in a file, so /scheduler-conf does not give them. \
         That file is capacity-scheduler.xml or fair-scheduler.xml"
    } else if text.starts_with('<') && text.chars().take(15).collect::<String>().to_ascii_lowercase().contains("html") {
        "this seems to be a web page, perhaps a login or an error page"
    } else {
        return None;
    };
    Some((Location::whole(&document.start.file), format!("{what}. {}", what_to_give())))
}

/// The code or the output of another tool.
pub(super) fn of_another_tool(text: &str) -> Option<String> {
    let any_line = |test: &dyn Fn(&str) -> bool| text.lines().take(500).map(str::trim_start).any(test);
    let starts = |starts: &[&str]| any_line(&|line| starts.iter().any(|start| line.starts_with(start)));
    let assigns_quoted_name = |line: &str| {
        line.starts_with('"')
            && line[1..]
                .split_once('"')
                .is_some_and(|(name, rest)| name.contains("yarn.") && rest.trim_start().starts_with('='))
    };
    let what = if any_line(&|line| line.contains("yarn.") && line.contains("=>")) || starts(&["class {", "class{"]) {
        "Puppet or Chef code"
    } else if starts(&["resource \"", "module \"", "variable \"", "locals {"]) || any_line(&assigns_quoted_name) {
        "Terraform code"
    } else if starts(&["apiVersion:"]) {
        "a Kubernetes manifest"
    } else if starts(&["- hosts:"]) {
        "an Ansible playbook"
    } else if text.lines().any(|line| line.trim_end() == "services:") {
        "a Docker Compose file"
    } else if starts(&["Application-Id"]) && text.contains("Total number of applications") {
        "the output of `yarn application -list`, which gives no sizes"
    } else if starts(&["Queue Information", "Node Report", "YARN top"]) {
        "the output of a `yarn` command that gives too few figures"
    } else {
        return None;
    };
    Some(format!("this seems to be {what}. yarnscope does not read that. {}", what_to_give()))
}

/// JSON or XML below HTTP headers, a prompt or a remark.
pub(super) fn after_a_preamble(text: &str) -> Option<String> {
    let form = |line: &str| match line.trim_end() {
        line if line.starts_with("{\"") || line.starts_with("[{") || matches!(line, "{" | "[") => Some("JSON"),
        line => ["<?xml", "<configuration", "<allocations", "<property"]
            .iter()
            .any(|tag| line.starts_with(tag))
            .then_some("XML"),
    };
    let (lines, form) = text.lines().take(40).enumerate().find_map(|(index, line)| Some((index, form(line)?)))?;
    Some(format!("remove the {} before the {form}", counted(lines, "line")))
}

pub(super) fn log(text: &str) -> Option<String> {
    let is_log_line = |line: &str| {
        let start: String = line.chars().take(80).collect();
        let has_level = ["INFO", "WARN", "ERROR", "DEBUG"]
            .iter()
            .any(|level| start.split([' ', '[', ']']).any(|word| word == *level));
        has_level && start.trim_start_matches('[').starts_with(|c: char| c.is_ascii_digit())
            || line.trim_start().starts_with("at org.")
    };
    let id = text.split(|c: char| !c.is_ascii_alphanumeric() && c != '_').find(|word| word.starts_with("application_"));
    text.lines().take(50).any(is_log_line).then(|| {
        format!(
            "this seems to be a log, and it names no cause. {}. While the job waits, run `yarn application -status {}` \
             and paste what that prints, or bring what this fetches: {}",
            yarnscope_log::WHAT_IS_PLAYED,
            id.unwrap_or("APPLICATION_ID"),
            fetch_command(ANY_ADDRESS)
        )
    })
}

pub(super) fn anything_else(text: &str) -> String {
    let columns = |line: &str| line.split(['\t', ',', ';']).count();
    let first = text.lines().next().unwrap_or_default();
    if columns(first) > 2 && !first.contains(": ") && text.lines().take(20).all(|line| columns(line) == columns(first))
    {
        return "this seems to be a table, such as a SWIM trace, which names no queues or container sizes. For a workload, \
                bring the REST reply /ws/v1/cluster/apps, or an SLS, SYNTH or Rumen trace"
            .into();
    }
    format!("this is neither a scenario nor a Hadoop file that yarnscope knows. {}", what_to_give())
}
