//! Writes a scenario's settings as Hadoop's files, in the ways that people and their tools do.

use super::capacity::PREFIX;
use super::{Draft, Recipe};

pub(super) fn move_conf_to_files(draft: &mut Draft, recipe: &Recipe) {
    // Hadoop 3.3 dies on a variable in a template, of which `check` warns.
    let has_variables = recipe.release() >= "3.4";
    let mut files = [String::new(), String::new()];
    for (index, (name, value)) in std::mem::take(&mut draft.conf).into_iter().enumerate() {
        let is_trimmed =
            value.is_number() && !["max-parallel-apps", "increment-allocation"].iter().any(|end| name.ends_with(end));
        let value = value.as_str().map_or_else(|| value.to_string(), str::to_owned);
        let property =
            |name: &str, value: &str| format!("<property><name>{name}</name><value>{value}</value></property>\n");
        files[usize::from(name.starts_with(PREFIX))] += &match draft.dice.between(0, 12) {
            // Hadoop passes over an empty value.
            _ if value.is_empty() => property(&name, ""),
            0 => property(&name, "1") + &property(&name, &value),
            1 => property(&name, &value) + &format!("<!-- {} -->\n", property(&name, "1").trim_end()),
            2 if has_variables || !name.contains("leaf-queue-template") => {
                property(&format!("site.v{index}"), &value) + &property(&name, &format!("${{site.v{index}}}"))
            }
            3 => property(&format!("\n  {name}\n"), &format!("<![CDATA[{value}]]>")),
            4 if is_trimmed => property(&name, &format!(" {value} ")),
            5 => format!(
                "<property><value>{value}</value><name>{name}</name><description>Any.</description></property>\n"
            ),
            _ => property(&name, &value),
        };
    }
    for (name, properties) in ["yarn-site.xml", "capacity-scheduler.xml"].into_iter().zip(files) {
        if !properties.is_empty() {
            draft.files.insert(name.into(), format!("<configuration>\n{properties}</configuration>\n"));
        }
    }
}
