//! Text that is laid out in unforeseen ways is changed rightly or refused, and never makes a panic.

use super::*;

const SCENARIO: &str = "--- # é
nodes:
  -   # first
    name: \"n\\x41\"
    memory: 8GB
  - {name: 'o''k', memory: 1GB, label:, }
conf:
  yarn.scheduler.minimum-allocation-mb: !!str
    512
summary: >
  two
  lines
apps:
- &j {name: J, am: ~}
- <<: *j
  name: K
events:
files:
  x: |- # xml

    <property><name>yarn.x</name><value/></property>
";
const XML: &str = "<?xml version='1.0'?><configuration a='>'><!-- é -->
<property><name>yarn.scheduler.minimum-allocation-mb</name><value b='>'><![CDATA[512]]></value></property>
<property name='yarn.scheduler.maximum-allocation-mb'/></configuration>";
const MINIMUM: &str = "yarn.scheduler.minimum-allocation-mb";
const MAXIMUM: &str = "yarn.scheduler.maximum-allocation-mb";

/// The text itself, and the text with one character dropped or added, here and there.
fn mangled(text: &str) -> impl Iterator<Item = String> {
    let marks = ["\n", " ", "é", "#", ",", "-", ":", "'", "? ", "\t", "/"];
    let changes = text.char_indices().zip(marks.into_iter().cycle()).flat_map(move |((at, c), mark)| {
        [[&text[..at], &text[at + c.len_utf8()..]].concat(), [&text[..at], mark, &text[at..]].concat()]
    });
    [text.to_owned()].into_iter().chain(changes.step_by(3))
}

fn allocations(text: &str) -> [i64; 2] {
    let config =
        yarnscope_import::load(&[Source::new("x", text)], &Options::default()).unwrap().scenario.config.clone();
    [config.minimum_allocation.memory(), config.maximum_allocation.memory()]
}

#[test]
fn a_scenario() {
    let mut edited = 0;
    for (index, text) in mangled(SCENARIO).enumerate() {
        complete(&text[..text.floor_char_boundary(index * 3 / 2)]);
        let draft = Draft::new(text);
        let Ok(before) = form(&draft) else { continue };
        let edits = [
            set(MINIMUM, "256"),
            set(MAXIMUM, "9216"),
            Edit::RemoveNodes { name: before.nodes[0].name.clone() },
            Edit::Submit(Job::new(Template::Plain)),
            Edit::Event { at_ms: 1, action: Action::KillApp { app: "job".into() } },
        ];
        if let Ok(text) = edit(&draft, &edits) {
            let after = form(&Draft::new(&text)).unwrap();
            assert_eq!((allocations(&text), &after.nodes[..]), ([256, 9216], &before.nodes[1..]), "{}", draft.text);
            assert_eq!((&after.apps[..after.apps.len() - 1], after.events.len()), (&before.apps[..], 1), "{text}");
            edited += 1;
        }
        _ = share(&draft, true);
    }
    assert!(edited > 30, "{edited}");
}

#[test]
fn a_file_of_properties() {
    let mut exported = 0;
    for files in mangled(XML).map(|text| [file("site.xml", &text)]) {
        let Ok(text) = open(None, &files) else { continue };
        let changed = export(&files, &Draft::new(edited(&text, &[set(MINIMUM, "256"), set(MAXIMUM, "9216")]))).unwrap();
        if let [Exported { text, is_snippet: false, .. }] = &changed[..] {
            assert_eq!(allocations(text), [256, 9216], "{text}");
            exported += 1;
        }
    }
    assert!(exported > 30, "{exported}");
}
