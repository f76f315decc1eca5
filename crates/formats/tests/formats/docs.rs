//! The pages that are written from the readers' tables. `UPDATE_DOCS=1` rewrites them.

use std::fmt::Write;
use std::path::Path;

use serde_json::{Map, Value, json};
use yarnscope_formats::schema::{Key, NOT_IN_VARIANTS, SCENARIO, Shape, Type, VARIANT};
use yarnscope_formats::settings::{Kind, SECTIONS, Scope, Setting, Support};

const GENERATED: &str = "<!-- The rest is generated: UPDATE_DOCS=1 cargo test -p yarnscope-formats docs -->\n";

/// Compares a file, or what follows its [`GENERATED`] line.
fn assert_current(name: &str, generated: &str) {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../docs/src").join(name);
    let present = std::fs::read_to_string(&path).unwrap_or_default();
    let wanted = present
        .split_once(GENERATED)
        .map_or(generated.to_owned(), |(written, _)| [written, GENERATED, generated].concat());
    if std::env::var_os("UPDATE_DOCS").is_some() {
        std::fs::write(&path, wanted).unwrap();
    } else {
        assert!(present == wanted, "{name} is out of date: run UPDATE_DOCS=1 cargo test -p yarnscope-formats docs");
    }
}

#[test]
fn the_settings_page_is_current() {
    let mut page = String::new();
    for (heading, settings) in SECTIONS {
        write!(page, "\n## {heading}\n\n| Setting | Default | Meaning |\n|---|---|---|\n").unwrap();
        for setting in *settings {
            let scope = match setting.scope {
                Scope::Leaf => " Leaves only.",
                Scope::Parent => " Parents only.",
                Scope::Cluster | Scope::Queue => "",
            };
            let support = match setting.support {
                Support::Modelled => "",
                Support::Approximated => " **Approximated.**",
                Support::Harmless => " *No effect here.*",
                Support::NotModelled => " **Not modelled.**",
            };
            writeln!(page, "| `{}` | {} | {}{scope}{support} |", setting.name, setting.default, setting.help).unwrap();
        }
    }
    assert_current("settings.md", &page);
}

/// Every shape that a scenario can hold, each once, depth first.
fn collect_shapes(value: &'static Type, found: &mut Vec<&'static Shape>) {
    match value {
        Type::Object(shape) | Type::Open(shape) if found.iter().all(|known| known.name != shape.name) => {
            found.push(shape);
            shape.keys.iter().for_each(|key| collect_shapes(&key.value, found));
        }
        Type::List(of) | Type::Map(of) | Type::Either(_, of) => collect_shapes(of, found),
        Type::Variant => found.push(&VARIANT),
        _ => {}
    }
}

#[test]
fn the_reference_of_scenario_keys_is_current() {
    static ROOT: Type = Type::Object(&SCENARIO);
    let (mut shapes, mut page) = (Vec::new(), String::new());
    collect_shapes(&ROOT, &mut shapes);
    for shape in shapes {
        write!(page, "\n### Keys of {}\n\n| Key | Meaning |\n|---|---|\n", shape.name).unwrap();
        for key in shape.keys {
            let required = if shape.required.contains(&key.name) { " Required." } else { "" };
            let choices = if let Type::Choice(choices) = key.value {
                format!(" One of `{}`.", choices.join("`, `"))
            } else {
                String::new()
            };
            writeln!(page, "| `{}` | {}{choices}{required} |", key.name, key.help).unwrap();
        }
    }
    assert_current("scenario-format.md", &page);
}

/// Writes each shape once, under `$defs`.
#[derive(Default)]
struct SchemaWriter {
    definitions: Map<String, Value>,
}

impl SchemaWriter {
    fn define(&mut self, name: &str, body: impl FnOnce(&mut Self) -> Value) -> Value {
        let name = name.trim_start_matches("an ").trim_start_matches("a ").replace('`', "").replace(' ', "-");
        if !self.definitions.contains_key(&name) {
            self.definitions.insert(name.clone(), Value::Null);
            self.definitions[&name] = body(self);
        }
        json!({"$ref": format!("#/$defs/{name}")})
    }

    fn object<'a>(&mut self, keys: impl IntoIterator<Item = &'a Key>, required: &[&str], open: bool) -> Value {
        let property = |key: &Key| (key.name.to_owned(), described(self.schema(&key.value), key.help));
        let properties: Map<String, Value> = keys.into_iter().map(property).collect();
        json!({"type": "object", "properties": properties, "required": required, "additionalProperties": open})
    }

    fn schema(&mut self, value: &Type) -> Value {
        let with_unit = |pattern: &str| json!({"type": ["number", "string"], "minimum": 0, "pattern": pattern});
        let scalar = json!({"type": ["string", "number", "boolean"]});
        match value {
            Type::Text => scalar,
            Type::Names | Type::Property => {
                json!({"type": ["string", "number", "boolean", "array", "null"], "items": scalar})
            }
            Type::Time => with_unit("^[0-9.]+ *(ms|s|sec|m|min|h|d)?$"),
            Type::Size => with_unit("^[0-9.]+ *([MmGgTt][Ii]?[Bb]?)?$"),
            Type::Integer(least, most) => json!({"type": "integer", "minimum": least, "maximum": most}),
            Type::Boolean => json!({"type": "boolean"}),
            Type::Choice(choices) => json!({"enum": choices}),
            Type::Object(shape) | Type::Open(shape) => {
                // A variant may give part of a node.
                let required = if shape.name == "a node" { &[] } else { shape.required };
                self.define(shape.name, |this| this.object(shape.keys, required, matches!(value, Type::Open(_))))
            }
            Type::List(of) => json!({"type": "array", "items": self.schema(of)}),
            Type::Map(of) => json!({"type": "object", "additionalProperties": self.schema(of)}),
            Type::Either(scalar, map) => json!({"anyOf": [self.schema(scalar), self.schema(map)]}),
            Type::Conf => self.define("conf", |this| this.settings(true)),
            Type::Queues => {
                json!({"type": "object", "additionalProperties": self.define("queue", |this| this.settings(false))})
            }
            Type::Variant => self.define(VARIANT.name, |this| {
                this.object(
                    VARIANT.keys.iter().chain(SCENARIO.keys).filter(|key| !NOT_IN_VARIANTS.contains(&key.name)),
                    &[],
                    false,
                )
            }),
        }
    }

    fn settings(&mut self, cluster_wide: bool) -> Value {
        let (mut named, mut patterns) = (Map::new(), Map::new());
        let all = SECTIONS.iter().flat_map(|(_, settings)| settings.iter().copied());
        for setting in all.filter(|setting: &&Setting| (setting.scope == Scope::Cluster) == cluster_wide) {
            let schema = match setting.kind {
                _ if setting.name == "queues" => self.schema(&Type::Queues),
                Kind::Boolean => json!({"type": ["boolean", "string", "null"]}),
                Kind::Integer | Kind::Number => json!({"type": ["number", "string", "null"]}),
                Kind::Text | Kind::List => self.define("property", |this| this.schema(&Type::Property)),
            };
            let default =
                if setting.default.is_empty() { String::new() } else { format!(" Default: {}.", setting.default) };
            let schema = described(schema, &format!("{}{default}", setting.help));
            if setting.name.contains('*') {
                patterns.insert(format!("^{}$", setting.name.replace('.', "\\.").replace('*', ".+")), schema);
            } else {
                named.insert(setting.name.to_owned(), schema);
            }
        }
        if !cluster_wide {
            patterns.insert(
                "^(leaf-queue-|auto-queue-creation-v2\\.(leaf-|parent-)?)template\\.".into(),
                self.schema(&Type::Property),
            );
        }
        json!({"type": ["object", "null"], "properties": named, "patternProperties": patterns, "additionalProperties": cluster_wide})
    }
}

fn described(mut schema: Value, description: &str) -> Value {
    schema["description"] = description.into();
    schema
}

#[test]
fn the_json_schema_is_current() {
    let mut writer = SchemaWriter::default();
    let mut schema = writer.object(SCENARIO.keys, &[], false);
    schema["anyOf"] = json!([{"required": SCENARIO.required}, {"required": ["generate"]}]);
    schema["$schema"] = "https://json-schema.org/draft/2020-12/schema".into();
    schema["title"] = "yarnscope scenario, version 1".into();
    schema["$defs"] = writer.definitions.into();
    // The order of keys must not depend on the features with which serde_json is built.
    schema.sort_all_objects();
    assert_current("scenario.schema.json", &format!("{schema:#}\n"));
}
