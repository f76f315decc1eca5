//! What people have: other encodings, vendors' exports, folders, and what is only named.

use yarnscope_core::Resource;
use yarnscope_core::config::Capacity;
use yarnscope_formats::{Options, Severity, Source, parse_time};
use yarnscope_import::{check, load};

use crate::{failed, finding, loaded, queue, sample, sources};

const PREFIX: &str = "yarn.scheduler.capacity.root";

fn queues(first: &str) -> String {
    let property =
        |name: &str, value| format!("<property><name>{PREFIX}.{name}</name><value>{value}</value></property>");
    let all = [
        property("queues", format!("{first},b")),
        property(&format!("{first}.capacity"), "30".into()),
        property("b.capacity", "70".into()),
    ];
    format!("<configuration>{}</configuration>", all.concat())
}

#[test]
fn xml_is_decoded_as_it_declares() {
    for (encoding, name) in [("ISO-8859-1", "café"), ("windows-1252", "€"), ("GBK", "队列"), ("Shift_JIS", "夜")]
    {
        let text = format!("<?xml version='1.0' encoding='{encoding}'?>\n{}", queues(name));
        let bytes = yarnscope_import::encode(&text);
        assert!(str::from_utf8(&bytes).is_err());
        for source in [Source::new("file", bytes.clone()), Source::from_text("pasted", text)] {
            let checked = check(&[source]);
            assert_eq!((checked.queues[1].path.as_str(), checked.diagnostics.len()), (&*format!("root.{name}"), 0));
        }
        let undeclared = bytes.splitn(2, |&byte| byte == b'\n').last().unwrap();
        finding(
            &check(&[Source::new("file", undeclared)]).diagnostics,
            Severity::Malformed,
            "not text in this file's encoding",
        );
    }
}

#[test]
fn dataproc_and_cloudera_give_their_settings() {
    let pairs = [
        format!("capacity-scheduler:{PREFIX}.queues=a,b"),
        format!("capacity-scheduler:{PREFIX}.a.capacity=30"),
        format!("capacity-scheduler:{PREFIX}.b.capacity=70"),
        "yarn:yarn.scheduler.minimum-allocation-mb=256".into(),
        "spark:spark.executor.cores=2".into(),
    ];
    let quoted = pairs.each_ref().map(|pair| format!("\"{}\"", pair.replace('=', "\": \"")));
    let described = pairs.each_ref().map(|pair| format!("      {}\n", pair.replace('=', ": ")));
    let config = |name, value: &str| format!(r#"{{"name": "{name}", "value": "{value}"}}"#);
    let configs = [
        config("resourcemanager_capacity_scheduler_configuration", &queues("a")),
        config("yarn_scheduler_minimum_allocation_mb", "256"),
    ];
    for text in [
        pairs.join("\n"),
        pairs.join("\n").replace(':', "\\:"),
        pairs.join(","),
        format!("--properties='^#^{}'", pairs.join("#")),
        format!("config:\n  softwareConfig:\n    properties:\n{}labels:\n  team: x\n", described.concat()),
        format!(r#"{{"config": {{"softwareConfig": {{"properties": {{{}}}}}}}}}"#, quoted.join(",")),
        format!(r#"{{"services": [{{"roleConfigGroups": [{{"configs": [{}]}}]}}]}}"#, configs.join(",")),
    ] {
        let run = loaded(&[&text]);
        assert_eq!(queue(&run, "a").capacities[""].capacity, Capacity::Fraction(0.3), "{text}");
        assert_eq!(run.scenario.config.minimum_allocation.memory(), 256, "{text}");
    }
}

#[test]
fn emrs_label_for_ams_is_read() {
    let text = r#"[{"Classification": "yarn-site", "Properties": {"yarn.node-labels.am.default-node-label-expression": "CORE"}}]"#;
    let config = loaded(&[text]).scenario.config.clone();
    assert!(config.am.default_partition.is_some() && config.am.default_partition == config.partition("CORE"));
}

const NODE_LIST: &str = "26/01/02 10:00:00 INFO client.RMProxy: Connecting to ResourceManager
Total Nodes:2
         Node-Id\t     Node-State\tNode-Http-Address\tNumber-of-Running-Containers
          a:8041\t        RUNNING\t           a:8042\t                           0
Detailed Node Information :
\tConfigured Resources : <memory:16384, vCores:4, yarn.io/gpu: 2>
\tAllocated Resources : <memory:0, vCores:0>
\tNode-Labels : gpu
          b:8041\t        RUNNING\t           b:8042\t                           0
Detailed Node Information :
\tConfigured Resources : <memory:8192, vCores:2>
\tNode-Labels :
";

#[test]
fn a_list_of_nodes_gives_their_sizes_and_labels() {
    let scenario = loaded(&[NODE_LIST]).scenario;
    let [a, b] = &scenario.nodes[..] else { panic!() };
    assert_eq!((a.capacity.memory(), a.capacity[2], Some(a.partition)), (16_384, 2, scenario.config.partition("gpu")));
    assert_eq!((&*b.name, b.capacity), ("b", Resource::new(8192, 2)));
    finding(&failed(&[&NODE_LIST.replace("Configured", "")]).diagnostics, Severity::Malformed, "-showDetails");
    finding(&failed(&[&NODE_LIST.replace("Nodes:2", "Nodes:3")]).diagnostics, Severity::Malformed, "paste all of it");
}

/// As Jersey writes the same object.
fn as_xml(name: &str, value: &serde_json::Value) -> String {
    let inside: String = match value {
        serde_json::Value::Array(items) => return items.iter().map(|item| as_xml(name, item)).collect(),
        serde_json::Value::Object(fields) => fields.iter().map(|(name, value)| as_xml(name, value)).collect(),
        serde_json::Value::String(text) => text.replace('&', "&amp;").replace('<', "&lt;"),
        other => other.to_string(),
    };
    format!("<{name}>{inside}</{name}>")
}

#[test]
fn replies_are_the_same_in_xml_and_in_one_file() {
    let json = [sample!("scheduler.json"), sample!("nodes.json"), sample!("apps.json")];
    let xml = json.map(|text| {
        let reply: serde_json::Value = serde_json::from_str(text).unwrap();
        let (name, value) = reply.as_object().unwrap().iter().next().unwrap();
        format!("<?xml version=\"1.0\" encoding=\"UTF-8\" standalone=\"yes\"?>{}", as_xml(name, value))
    });
    let site = "<configuration><property><name>yarn.scheduler.maximum-allocation-mb</name><value>9216</value></property></configuration>";
    let expected = loaded(&[site, json[0], json[1], json[2]]).scenario;
    assert_eq!(loaded(&[site, &xml[0], &xml[1], &xml[2]]).scenario, expected);
    assert_eq!(loaded(&[site, &(json.concat() + "{}")]).scenario, expected);
    assert_eq!(loaded(&[&[json[0], site, &xml[1], json[2]].concat()]).scenario, expected);
}

#[test]
fn a_later_document_keeps_its_lines_and_hadoops_own_file_has_one_root() {
    let text = format!("<configuration/>\n<!-- next -->\n\n{}", queues("a").replace("70", "60"));
    assert_eq!(finding(&check(&sources(&[&text])).diagnostics, Severity::Refused, "add up to 90"), 4);
    finding(&check(&[Source::new("yarn-site.xml", text)]).diagnostics, Severity::Malformed, "not well-formed");
}

#[test]
fn a_diagnostic_is_found_inside_json() {
    let diagnostic = sample!("accepted.txt");
    let livy = serde_json::json!({"id": 1, "state": "starting", "log": ["\nYARN Diagnostics: ", diagnostic]});
    assert_eq!(loaded(&[&livy.to_string()]).scenario, loaded(&[diagnostic]).scenario);
}

#[test]
fn what_is_not_read_is_named_with_the_way_to_what_is() {
    for (text, named) in [
        ("$x = {\n  'yarn.scheduler.capacity.root.queues' => 'a',\n}", "Puppet"),
        ("resource \"aws_emr_cluster\" \"c\" {\n  configurations_json = <<EOF\n[\n]\nEOF\n}", "Terraform"),
        ("override_properties = {\n  \"yarn:yarn.acl.enable\" = \"true\"\n}", "Terraform"),
        ("version: '3'\nservices:\n  rm: {image: hadoop}", "Docker Compose"),
        ("apiVersion: v1\nkind: ConfigMap", "Kubernetes"),
        ("This is standby RM. The redirect url is: http://rm2.example.com:8088/", "standby"),
        (
            "This API only supports to retrieve scheduler configuration from a mutable-conf scheduler",
            "capacity-scheduler.xml",
        ),
        (
            "2026-01-02 10:00:00.100 [main] INFO  org.example.Client - waiting for application_1_0007",
            "-status application_1_0007",
        ),
        ("Exception: it broke: badly\n\tand then: more", "neither a scenario nor"),
    ] {
        let error = failed(&[text]).to_string();
        assert!(error.contains(named) && error.contains("curl ") && !error.contains("YAML"), "{error}");
    }
    finding(
        &failed(&[&format!("HTTP/1.1 200 OK\n\n{}", queues("a"))]).diagnostics,
        Severity::Malformed,
        "2 lines before the XML",
    );
    finding(&failed(&["nodes: [{memory: 1GB}\napps: ["]).diagnostics, Severity::Malformed, "not valid YAML");
    finding(&failed(&["node:\n  - memory: 1GB"]).diagnostics, Severity::Malformed, "did you mean `nodes`");
}

#[test]
fn a_folder_gives_the_files_that_hadoop_reads() {
    let site = "<configuration><property><name>yarn.scheduler.fair.allocation.file</name><value>/etc/pools.xml</value></property></configuration>";
    let files = [
        ("capacity-scheduler.xml", &*queues("a")),
        ("capacity-scheduler-old.xml", &queues("old")),
        (
            "hdfs-site.xml",
            "<configuration><property><name>dfs.replication</name><value>1</value></property></configuration>",
        ),
        ("fair-scheduler.xml", "<allocations/>"),
        ("pools.xml", "<allocations/>"),
        ("log4j.properties", "log4j.rootLogger=INFO\nyarn.log.dir=."),
        ("topology.json", "{\"hosts\": []}"),
        ("saved.json", sample!("nodes.json")),
        ("yarn-site.xml", site),
    ]
    .map(|(name, text)| Source::new(format!("conf/{name}"), text));
    let names: Vec<String> =
        yarnscope_import::folder::of_folder(files.into()).into_iter().map(|file| file.name).collect();
    assert_eq!(names, ["conf/capacity-scheduler.xml", "conf/pools.xml", "conf/saved.json", "conf/yarn-site.xml"]);
}

#[test]
fn what_a_wildcard_brings_along_is_passed_over() {
    let files = [
        ("cs.xml", &*queues("a")),
        ("cs.xml.bak", &queues("old")),
        ("hadoop-env.sh", "export A=b"),
        ("workers", "h1"),
        ("yarn.exclude", ""),
    ];
    let run = load(&files.map(|(name, text)| Source::new(name, text)), &Options::default()).unwrap();
    finding(&run.diagnostics, Severity::Note, "scheduling: cs.xml.bak, hadoop-env.sh, workers, yarn.exclude");
}

#[test]
fn a_reply_that_lists_too_much_is_refused_by_its_count() {
    let reply = format!(r#"{{"nodes": {{"node": [{}]}}}}"#, vec!["{}"; 100_001].join(","));
    finding(&failed(&[&reply]).diagnostics, Severity::Malformed, "lists 100001 nodes");
    let list = format!(r#"{{"any": [{}0]}}"#, "0,".repeat(1_000_000));
    finding(&failed(&[&list]).diagnostics, Severity::Malformed, "the limit is 1000000 items");
}

#[test]
fn refreshes_are_counted_with_their_queues() {
    let events = vec!["{at: 1, set: {yarn.scheduler.capacity.maximum-applications: 9}}"; 101].join(", ");
    let text = format!("generate: {{nodes: 1, apps: 1, queues: 2000}}\nevents: [{events}]");
    finding(&failed(&[&text]).diagnostics, Severity::Malformed, "the limit is 64 refreshes of");
}

#[test]
fn a_time_is_read_as_it_is_printed() {
    assert_eq!(["4:00", "0:10.5", "2:00:30"].map(parse_time), [Ok(240_000), Ok(10_500), Ok(7_230_000)]);
    assert!(["1:60", "1:", "1:2:3:4"].iter().all(|text| parse_time(text).is_err()));
}

#[test]
fn the_manual_gives_the_command_that_the_page_gives() {
    let manual = std::fs::read_to_string(concat!(env!("CARGO_MANIFEST_DIR"), "/../../docs/src/your-files.md")).unwrap();
    assert!(manual.contains(&yarnscope_import::fetch_command("http://resourcemanager.example.com:8088/")));
}

#[test]
fn depth_and_aliases_are_bounded() {
    let doubling: String = (1..40).map(|level| format!("a{level}: &a{level} [*a{0}, *a{0}]\n", level - 1)).collect();
    for (text, message) in [
        (format!("title: &a0 {}\n{doubling}", "x".repeat(1000)), "aliases expand"),
        (format!("title: {}{}", "[".repeat(100), "]".repeat(100)), "nested more than 64"),
        ("[".repeat(100_000), "nested more than 64"),
        ("<a b='/>'>".repeat(100_000), "nested more than 64"),
    ] {
        finding(&failed(&[&text]).diagnostics, Severity::Malformed, message);
    }
}
