//! Logs that real Hadoop wrote, and small ones in its words. tools/conformance holds the former against Hadoop's state.

mod answers;
mod damage;
mod files;
mod lives;

use std::io::{Read, Write};

use serde_json::Value;
use yarnscope_formats::Source;
use yarnscope_incident::Incident;
use yarnscope_log::{Facts, History, Reader};

const LOGS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../tests/hadoop/logs");

fn recorded(name: &str) -> String {
    let mut text = String::new();
    flate2::read::GzDecoder::new(&*std::fs::read(format!("{LOGS}/{name}.log.gz")).unwrap())
        .read_to_string(&mut text)
        .unwrap();
    text
}

fn sample_settings() -> Vec<Source> {
    ["sample.xml", "sample-site.xml"]
        .map(|name| Source::new(name, std::fs::read(format!("{LOGS}/{name}")).unwrap()))
        .into()
}

fn gzipped(text: &str) -> Vec<u8> {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    encoder.write_all(text.as_bytes()).unwrap();
    encoder.finish().unwrap()
}

fn read(files: &[impl AsRef<[u8]>]) -> Option<Facts> {
    let mut reader = Reader::default();
    for (number, bytes) in files.iter().map(AsRef::as_ref).enumerate() {
        let mut file = reader.open(&format!("rm.log.{number}"), bytes);
        // An odd size, so that lines and characters are split.
        _ = bytes.chunks(4099).all(|chunk| file.push(chunk).unwrap());
        file.close();
    }
    reader.finish()
}

fn open(facts: &Facts, settings: Vec<Source>) -> Incident {
    Incident::new("rm.log".into(), History::of(facts), settings).unwrap()
}

fn incident(log: &str) -> Incident {
    open(&read(&[log]).unwrap(), Vec::new())
}

fn state(incident: &Incident) -> Value {
    serde_json::to_value(incident.state()).unwrap()
}

fn events(incident: &Incident) -> Vec<Value> {
    incident.events().map(|event| serde_json::to_value(event).unwrap()).collect()
}

/// Each line is a time of day and a message.
fn written(lines: &[&str]) -> String {
    let line = |line: &&str| {
        line.split_once(' ').map(|(time, message)| format!("2026-10-25 {time} INFO a.Logger: {message}\n"))
    };
    lines.iter().filter_map(line).collect()
}
