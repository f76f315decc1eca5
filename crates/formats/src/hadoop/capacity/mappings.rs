//! Queue mappings in the legacy and the JSON syntax, validated as `CSMappingPlacementRule` does.

use yarnscope_core::config::{MappingAction, MappingFallback, MappingMatch, MappingRule, QueueConfig};

use super::walk;
use crate::document::Document;
use crate::findings::{Findings, quote, suggestion};
use crate::hadoop::reader::{Reader, split_list, trim};
use crate::settings::Setting;
use crate::settings::capacity::*;
use crate::yaml;
use crate::yaml::Node;

const VARIABLES: [&str; 6] = ["%user", "%primary_group", "%secondary_group", "%application", "%specified", "%default"];

type ParsedRules = Vec<(&'static Setting, Result<MappingRule, String>)>;

pub(super) fn read(root: &QueueConfig, reader: &mut Reader) -> Vec<MappingRule> {
    let placement: String = reader.get(PLACEMENT_RULES);
    let is_built_in = |rule: &str| matches!(rule, "user-group" | "app-name");
    for rule in split_list(&placement).filter(|rule| !is_built_in(rule)) {
        reader.warn(PLACEMENT_RULES, format!("the placement rule {} is not modelled", quote(rule)));
    }
    if !placement.is_empty() && !split_list(&placement).any(is_built_in) {
        return Vec::new();
    }
    let parsed = match reader.properties.value(MAPPING_FORMAT.name).unwrap_or(MAPPING_FORMAT.default) {
        "legacy" => legacy(reader),
        "json" => json(reader),
        other => {
            vec![(MAPPING_FORMAT, Err(format!("the mapping format {} is neither `legacy` nor `json`", quote(other))))]
        }
    };
    let queues = Queues(walk(root));
    let mut rules = Vec::new();
    for (setting, rule) in parsed {
        match rule.and_then(|rule| queues.validate(&rule).map(|()| rule)) {
            Ok(rule) => rules.push(rule),
            Err(problem) => reader.refuse(&[setting], problem),
        }
    }
    rules
}

fn legacy(reader: &mut Reader) -> ParsedRules {
    if reader.properties.get(MAPPING_JSON.name).is_some() {
        reader.warn(MAPPING_JSON, format!("Hadoop ignores these rules until `{}` is `json`", MAPPING_FORMAT.name));
    }
    let mut rules = Vec::new();
    for (setting, form) in [(MAPPINGS, "u:user:queue or g:group:queue"), (APP_NAME_MAPPINGS, "application:queue")] {
        for mapping in split_list(&reader.get::<String>(setting)) {
            let parts: Vec<&str> = mapping.split(':').map(trim).filter(|part| !part.is_empty()).collect();
            let rule = match (setting == MAPPINGS, &parts[..]) {
                (true, ["u", "%user", path]) => Ok((MappingMatch::All, path)),
                (true, ["u", user, path]) => Ok((MappingMatch::User((*user).into()), path)),
                (true, ["g", group, path]) => Ok((MappingMatch::Group((*group).into()), path)),
                (false, [name, path]) => Ok((MappingMatch::Application((*name).into()), path)),
                _ => Err(format!("illegal queue mapping {}: write {form}", quote(mapping))),
            };
            let rule = rule.map(|(matches, path)| MappingRule {
                matches,
                action: MappingAction::Place { path: (*path).into(), create: true },
                fallback: MappingFallback::PlaceInDefault,
            });
            rules.push((setting, rule));
        }
    }
    rules
}

fn json(reader: &mut Reader) -> ParsedRules {
    let text = reader.get::<String>(MAPPING_JSON).replace(['\t', '\n'], " ");
    if text.is_empty() {
        return Vec::new();
    }
    let document = Document { text, start: reader.location(&[MAPPING_JSON]) };
    match yaml::parse(&document, &mut Findings::default())
        .filter(|root| root.is_map() && document.text.starts_with('{'))
    {
        Some(root) => (root.items_of("rules").iter().zip(1..))
            .map(|(rule, number)| {
                (MAPPING_JSON, json_rule(rule).map_err(|problem| format!("mapping rule {number}: {problem}")))
            })
            .collect(),
        None => vec![(MAPPING_JSON, Err(r#"the mapping rules are not JSON of the form {"rules": […]}"#.into()))],
    }
}

/// `MappingRuleCreator`.
fn json_rule(rule: &Node) -> Result<MappingRule, String> {
    let required = |key| rule.text_of(key).filter(|text| !text.is_empty()).ok_or(format!("`{key}` is missing"));
    let unknown = |key, value| format!("Hadoop does not know the {key} {}", quote(value));
    let matches = match (required("type")?, required("matches")?) {
        ("user", "*") => MappingMatch::All,
        ("user", user) => MappingMatch::User(user.into()),
        ("group", "*") => return Err("`*` cannot match groups".into()),
        ("group", group) => MappingMatch::Group(group.into()),
        ("application", name) => MappingMatch::Application(name.into()),
        (other, _) => return Err(unknown("type", other)),
    };
    let place =
        |path: &str| MappingAction::Place { path: path.into(), create: rule.text_of("create") != Some("false") };
    let under_parent =
        |path: &str| rule.text_of("parentQueue").map_or(place(path), |parent| place(&format!("{parent}.{path}")));
    let action = match required("policy")? {
        "defaultQueue" => MappingAction::Place { path: "%default".into(), create: false },
        "reject" => MappingAction::Reject,
        "setDefaultQueue" => MappingAction::SetDefault { path: required("value")?.into() },
        "specified" => place("%specified"),
        "custom" => place(required("customPlacement")?),
        "user" => under_parent("%user"),
        "applicationName" => under_parent("%application"),
        "primaryGroup" => under_parent("%primary_group"),
        "secondaryGroup" => under_parent("%secondary_group"),
        "primaryGroupUser" => under_parent("%primary_group.%user"),
        "secondaryGroupUser" => under_parent("%secondary_group.%user"),
        other => return Err(unknown("policy", other)),
    };
    let fallback = match rule.text_of("fallbackResult") {
        None | Some("skip") => MappingFallback::Skip,
        Some("placeDefault") => MappingFallback::PlaceInDefault,
        Some("reject") => MappingFallback::Reject,
        Some(other) => return Err(unknown("fallbackResult", other)),
    };
    Ok(MappingRule { matches, action, fallback })
}

struct Queues<'a>(Vec<(String, &'a QueueConfig)>);

impl Queues<'_> {
    fn validate(&self, rule: &MappingRule) -> Result<(), String> {
        let MappingAction::Place { path, .. } = &rule.action else { return Ok(()) };
        self.validate_path(path).map_err(|problem| format!("a mapping leads to {}, but {problem}", quote(path)))
    }

    /// `MappingRuleValidationContextImpl.validateQueuePath`: only what precedes a variable is known.
    fn validate_path(&self, path: &str) -> Result<(), String> {
        let parts: Vec<&str> = path.split('.').collect();
        let fixed = parts.iter().take_while(|part| !VARIABLES.contains(part)).count();
        if parts[..fixed].contains(&"") {
            return Err("part of that path is empty".into());
        }
        let Some((first, rest)) = parts[..fixed].split_first() else { return Ok(()) };
        let mut queue = self.by_short_name(first)?;
        let mut missing = rest;
        while let Some(child) =
            missing.first().and_then(|name| queue.children.iter().find(|child| *child.name == **name))
        {
            (queue, missing) = (child, &missing[1..]);
        }
        let is_fixed = fixed == parts.len();
        let is_managed = queue.auto_create.as_ref().map(|auto| auto.is_managed());
        match (missing, is_managed) {
            ([], _) if is_fixed == queue.is_leaf() => Ok(()),
            ([], _) if is_fixed => Err("that is not a leaf queue".into()),
            ([], _) => Err(format!("{} is a leaf, which can have no queues under it", quote(&queue.name))),
            ([_], Some(_)) => Ok(()),
            ([_, _], Some(false)) if is_fixed => Ok(()),
            ([name, ..], _) => Err(format!("{} has no queue {} and cannot create it", quote(&queue.name), quote(name))),
        }
    }

    fn by_short_name(&self, name: &str) -> Result<&QueueConfig, String> {
        let mut named = self.0.iter().filter(|(_, queue)| *queue.name == *name);
        match (named.next(), named.next()) {
            (Some((path, queue)), other) if other.is_none() || path == "root" => Ok(queue),
            (Some((one, _)), Some((other, _))) => Err(format!("that name is ambiguous between {one} and {other}")),
            _ => Err(format!(
                "there is no queue {}{}",
                quote(name),
                suggestion(name, self.0.iter().map(|(_, queue)| &*queue.name))
            )),
        }
    }
}
