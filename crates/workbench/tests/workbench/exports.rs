//! The operator's own files, written back.

use super::*;

const XML: &str = "\u{feff}\r\n<?xml version='1.0'?>\r\n<!-- ours: é -->\r\n<configuration>\r
\t<property><name>yarn.scheduler.capacity.root.queues</name><value>a,b</value></property>\r
\t<property><name>yarn.scheduler.capacity.root.a.capacity</name><value>1</value></property>\r
\t<property><name> yarn.scheduler.capacity.root.a.capacity </name><value> 60 <!-- was 50 --></value></property>\r
\t<property name='yarn.scheduler.capacity.root.b.capacity' value='40'/>\r
\t<property><name>yarn.scheduler.capacity.root.b.acl_submit_applications</name><value>bob</value></property>\r
</configuration>";
const A: &str = "yarn.scheduler.capacity.root.a.capacity";

fn exported(files: &[File], edits: &[Edit]) -> Vec<Exported> {
    export(files, &Draft::new(edited(&open(None, files).unwrap(), edits))).unwrap()
}

#[test]
fn only_the_changed_values_change() {
    let files = [file("cs.xml", XML)];
    assert_eq!(exported(&files, &[]), []);
    assert_eq!(exported(&files, &[set(A, "70")])[0].text, XML.replace(" 60 ", " 70 ").replace("'40'", "'30'"));
    let name = "yarn.scheduler.capacity.root.a.user-limit-factor";
    let added = format!("\t<property>\r\n\t  <name>{name}</name>\r\n\t  <value>2</value>\r\n\t</property>\r\n</conf");
    assert_eq!(exported(&files, &[set(name, "2")])[0].text, XML.replace("</conf", &added));
}

#[test]
fn a_setting_of_a_file_that_was_not_brought_is_a_snippet() {
    let [snippet] =
        &exported(&[file("cs.xml", XML)], &[set("yarn.resourcemanager.scheduler.monitor.enable", "true")])[..]
    else {
        panic!("not one file")
    };
    assert!(snippet.is_snippet && snippet.name == "yarn-site.xml" && snippet.text.contains("<value>true</value>"));
}

#[test]
fn utf_16_stays_utf_16() {
    let bytes = |text: &str| text.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>();
    let before = Draft::new(open(None, &[file("cs.xml", XML)]).unwrap());
    let after = Draft::new(edited(&before.text, &[set(A, "70")]));
    let written = export_bytes(&[Source::new("cs.xml", bytes(XML))], &before, &after).unwrap();
    assert_eq!(written[0].1, bytes(&XML.replace(" 60 ", " 70 ").replace("'40'", "'30'")));
}

#[test]
fn lines_keep_their_form() {
    let text =
        "# yarn.scheduler.minimum-allocation-mb=1\nexport YARN_CONF_yarn_scheduler_minimum___allocation___mb=\"512\"";
    let edits =
        [set("yarn.scheduler.minimum-allocation-mb", "256"), set("yarn.scheduler.maximum-allocation-mb", "9216")];
    let wanted = text.replace("512", "256") + "\nexport YARN_CONF_yarn_scheduler_maximum___allocation___mb=9216\n";
    assert_eq!(exported(&[file("hadoop.env", text)], &edits)[0].text, wanted);
}

#[test]
fn an_allocation_file_gains_elements_queues_and_users() {
    let text = "<allocations>\n    <pool name=\"a\">\n        <weight>1</weight>\n    </pool>\n</allocations>\n";
    let edits = [set("root.a.weight", "2"), set("root.a.maxAMShare", "0.8"), set("user.o'k.x.maxRunningApps", "3")];
    let wanted = text.replace(">1</weight>", ">2</weight>\n        <maxAMShare>0.8</maxAMShare>").replace(
        "</alloc",
        "    <user name=\"o&#39;k.x\">\n      <maxRunningApps>3</maxRunningApps>\n    </user>\n</alloc",
    );
    assert_eq!(exported(&[file("fs.xml", text)], &edits)[0].text, wanted);
}

#[test]
fn csv_holds_no_formula() {
    let text =
        edited("nodes: []\napps: []\n", &[Edit::Submit(Job { name: HOSTILE.into(), ..Job::new(Template::Plain) })]);
    let csv = results(&Draft::new(&text), ResultsFormat::Csv).unwrap();
    let row = format!("\"'{}\",\"root.default\",\"user\",ACCEPTED,0,,,", HOSTILE.replace('"', "\"\""));
    assert!(csv.lines().nth(1).unwrap().starts_with(&row), "{csv}");
    let json: serde_json::Value =
        serde_json::from_str(&results(&Draft::new(text), ResultsFormat::Json).unwrap()).unwrap();
    assert_eq!(json["apps"][0]["name"], HOSTILE);
}

#[test]
fn each_property_goes_where_hadoop_reads_it() {
    let tuning = "yarn.resourcemanager.monitor.capacity.preemption.max_wait_before_kill";
    let scheduler =
        XML.replace("</conf", &format!("<property><name>{tuning}</name><value>9000</value></property></conf"));
    let written = exported(&[file("cs.xml", &scheduler)], &[set(MONITOR, "true"), set(tuning, "5000")]);
    assert_eq!(written[0].text, scheduler.replace("9000", "5000"));
    assert!(written[1].file_name() == "add-to-yarn-site.xml" && written[1].text.contains(MONITOR));
}

#[test]
fn a_declared_encoding_stays() {
    let xml = XML.replace("\u{feff}\r\n", "").replace("'1.0'", "'1.0' encoding='ISO-8859-1'");
    let bytes = |text: &str| text.chars().map(|c| c as u8).collect::<Vec<_>>();
    let before = Draft::new(open(None, &[file("cs.xml", &xml)]).unwrap());
    let after = Draft::new(edited(&before.text, &[set(A, "70")]));
    let written = export_bytes(&[Source::new("<stdin>", bytes(&xml))], &before, &after).unwrap();
    assert_eq!(written[0].1, bytes(&xml.replace(" 60 ", " 70 ").replace("'40'", "'30'")));
    assert_eq!(written[0].0.file_name(), "capacity-scheduler.xml");
}
