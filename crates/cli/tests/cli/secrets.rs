//! Marked secrets, planted wherever scheduling has no use for a value, reach no output, link or saved scenario.

use std::fs;

use serde_json::{Value, json};
use yarnscope_formats::settings::{SECTIONS, Scope, Support};
use yarnscope_view::File;
use yarnscope_workbench::{Draft, open, share};

use crate::safety::scratch;
use crate::yarnscope;

const MARK: &str = "SECRET";
const FORMS: u64 = 9;
const ROOT: &str = "yarn.scheduler.capacity.root";
const CLUSTER: &str = "nodes: [{name: n1, memory: 16GB}]";
const JOBS: &str =
    "apps: [{name: J, count: 2, queue: q, user: ann, am: {memory: 5GB}, tasks: [{memory: 4GB, duration: 20s}]}]";

struct Planter {
    state: u64,
    planted: u32,
}

impl Planter {
    fn below(&mut self, bound: usize) -> usize {
        self.state = self.state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        (self.state >> 33) as usize % bound
    }

    /// Each `@` becomes a secret of its own.
    fn fill(&mut self, text: &str) -> String {
        let mut secret = |part: &str| {
            self.planted += 1;
            part.replace('@', &format!("{MARK}{}", self.planted))
        };
        text.split_inclusive('@').map(&mut secret).collect()
    }

    /// A queue's settings, among ones that Hadoop does not know or that decide nothing.
    fn properties(&mut self) -> Vec<(String, String)> {
        let rules = r#"{"by": "@", "rules": [{"type": "user", "matches": "x", "policy": "defaultQueue", "why": "@"}]}"#;
        let mut properties = vec![
            (format!("{ROOT}.queues"), "q".to_owned()),
            (format!("{ROOT}.q.capacity"), "100".into()),
            (format!("{ROOT}.q.acl_submit_applications"), "@".into()),
            (format!("{ROOT}.acl_administer_queue"), "@ @".into()),
            (format!("{ROOT}.q.leaf-queue-template.acl_application_max_priority"), "@".into()),
            ("yarn.scheduler.capacity.mapping-rule-json".into(), rules.into()),
            ("yarn.scheduler.capacity.mapping-rule-json-file".into(), "/@".into()),
            ("yarn.scheduler.fair.allocation.file".into(), "hdfs://@/".into()),
            ("yarn.scheduler.configuration.fs.path".into(), "s3a://key:@".into()),
            ("ssl.server.keystore.password".into(), "@".into()),
        ];
        let settings: Vec<_> = SECTIONS.iter().flat_map(|(_, settings)| *settings).collect();
        for _ in 0..12 {
            let setting = settings[self.below(settings.len())];
            let name = if setting.scope == Scope::Cluster {
                setting.name.to_owned()
            } else {
                format!("{ROOT}.q.{}", setting.name)
            };
            let dots: Vec<usize> = name.match_indices('.').map(|(dot, _)| dot).collect();
            let stem = &name[..dots[self.below(dots.len())]];
            // Hadoop takes whatever follows these for a label, or for an amount.
            if !["accessible-node-labels", "resource-type", "am.preemption"].iter().any(|part| name.contains(part)) {
                properties.push((format!("{}.password", stem.replace('*', "x")), "@".into()));
                properties.extend((setting.support == Support::Harmless).then(|| (name.replace('*', "x"), "@".into())));
            }
        }
        properties
    }

    /// With a comment or an instruction before some of its tags.
    fn xml(&mut self, text: &str) -> String {
        let mut before = |tag: &str| format!("{}{tag}", ["", "<!-- @ -->", "<?note @?>"][self.below(3)]);
        text.split_inclusive('\n').map(&mut before).collect()
    }

    fn property_file(&mut self) -> String {
        let property = |(name, value): (String, String)| {
            format!(
                "<property owner=\"@\"><name>{name}</name><value>{value}</value><description>@</description></property>\n"
            )
        };
        let properties: String = self.properties().into_iter().map(property).collect();
        self.xml(&format!("<configuration>\n{properties}</configuration>\n"))
    }

    fn allocations(&mut self) -> String {
        let root = ["", "<aclSubmitApps> </aclSubmitApps><aclAdministerApps>@ @</aclAdministerApps>\n"][self.below(2)];
        self.xml(&format!(
            "<allocations owner=\"@\">@\n<queue name=\"root\">\n{root}<queue name=\"q\" contact=\"@\">@\n<maxRunningApps>1</maxRunningApps>\n\
             <aclSubmitApps>@,ann @</aclSubmitApps>\n<aclListReservations>@</aclListReservations>\n<token>@</token>\n</queue>\n</queue>\n\
             <reservation-planner>@</reservation-planner>\n<queuePlacementPolicy>\n<rule name=\"specified\" by=\"@\"/>\n\
             <rule name=\"default\" queue=\"q\">@</rule>\n</queuePlacementPolicy>\n</allocations>\n"
        ))
    }

    fn scenario(&mut self) -> String {
        let entry = |(name, value): (String, String)| format!("{name}: '{value}'");
        let mut conf: Vec<String> = self.properties().into_iter().map(entry).collect();
        conf.sort();
        conf.dedup();
        let inline = if self.below(2) == 0 { self.allocations() } else { self.property_file() };
        let inline: String = inline.lines().map(|line| format!("    {line}\n")).collect();
        format!(
            "# @\n{CLUSTER} # @\n{JOBS}\nfiles:\n  any.xml: | # @\n{inline}queues: {{q: {{acl_submit_applications: '@'}}}}\n\
             conf:\n  {}\nevents: [{{at: 1m, set: {{hadoop.zk.auth: '@'}}}}]\nvariants: {{other: {{conf: {{yarn.scheduler.x: '@'}}}}}}\n",
            conf.join(" # @\n  ")
        )
    }

    fn replies(&mut self) -> Vec<(&'static str, String)> {
        let node = json!({"id": "n1:1", "nodeHostName": "n1", "state": "RUNNING", "nodeHTTPAddress": "@", "version": "@",
            "usedMemoryMB": 2048, "availMemoryMB": 14336, "numContainers": 1, "allocationTags": {"tag": "@"}});
        let app = |id: &str, state: &str, memory: u32| {
            json!({"id": id, "user": "ann", "queue": "q", "state": state, "startedTime": 1, "allocatedMB": memory, "allocatedVCores": 1,
                "runningContainers": memory / 2048, "trackingUrl": "@", "applicationTags": "@", "amContainerLogs": "@",
                "amRPCAddress": "@", "diagnostics": "@"})
        };
        let apps = [app("application_1_0001", "RUNNING", 2048), app("application_1_0002", "ACCEPTED", 0)];
        let queue = json!({"queueName": "q", "queuePath": "root.q", "capacity": 100, "maxCapacity": 100, "state": "RUNNING",
            "type": "capacitySchedulerLeafQueueInfo", "queueAcls": {"queueAcl": [{"accessType": "SUBMIT_APP", "accessControlList": "@"}]},
            "autoQueueTemplateProperties": {"property": [{"name": "acl_submit_applications", "value": "@"}]}});
        let scheduler = json!({"scheduler": {"schedulerInfo": {"type": "capacityScheduler", "queueName": "root", "queues": {"queue": [queue]}}}});
        let entry = |(name, value)| json!({"key": name, "value": value, "resource": "@"});
        let conf = self.properties().into_iter().skip(2).map(entry).collect::<Vec<_>>();
        let replies = [
            json!({"properties": conf}),
            scheduler,
            json!({"nodes": {"node": [node]}}),
            json!({"apps": {"app": apps}}),
        ];
        vec![("cluster.json", replies.map(|reply| reply.to_string()).concat())]
    }

    fn files(&mut self, form: u64) -> Vec<(&'static str, String)> {
        let lines = |prefix: &str, properties: Vec<(String, String)>| -> String {
            properties.into_iter().map(|(name, value)| format!("# @\n{prefix}{name}={value}\n@\n")).collect()
        };
        let object = |properties: Vec<(String, String)>| -> Value { properties.into_iter().collect() };
        let configuration = match form {
            0 => ("capacity-scheduler.xml", self.property_file()),
            1 => ("fair-scheduler.xml", self.allocations()),
            2 => ("change.properties", lines("", self.properties())),
            3 => ("dataproc.properties", lines("capacity-scheduler:", self.properties())),
            4 => (
                "emr.json",
                json!([{"Classification": "capacity-scheduler", "Id": "@", "Properties": object(self.properties())}])
                    .to_string(),
            ),
            5 => {
                let file =
                    json!({"name": "resourcemanager_capacity_scheduler_configuration", "value": self.property_file()});
                (
                    "template.json",
                    json!({"configs": [file, {"name": "ssl_server_keystore_password", "value": "@"}]}).to_string(),
                )
            }
            6 => return vec![("scenario.yaml", self.scenario())],
            7 => return self.replies(),
            _ => {
                let task = json!({"container.duration.ms": 9000, "container.token": "@"});
                let job = json!({"job.start.ms": 0, "job.queue.name": "q", "job.tasks": [task], "job.secret": "@"});
                return vec![("capacity-scheduler.xml", self.property_file()), ("sls.json", job.to_string())];
            }
        };
        let workload = ("jobs.yaml", format!("{CLUSTER} # @\n{JOBS}\n"));
        [configuration].into_iter().chain((self.below(3) > 0).then_some(workload)).collect()
    }
}

#[test]
fn no_secret_leaves() {
    let (mut leaks, mut saved_files) = (Vec::new(), 0);
    for seed in 0..2 * FORMS {
        let (mut planter, directory) = (Planter { state: seed, planted: 0 }, scratch(&format!("secrets-{seed}")));
        let files = planter.files(seed % FORMS);
        let files: Vec<File> =
            files.iter().map(|(name, text)| File { name: name.to_string(), text: planter.fill(text) }).collect();
        files.iter().for_each(|file| fs::write(directory.join(&file.name), &file.text).unwrap());

        let draft = Draft::new(open(None, &files).unwrap_or_else(|failure| panic!("seed {seed}: {failure:?}")));
        let mut outputs: Vec<_> =
            [false, true].map(|anonymise| ("a link".to_owned(), share(&draft, anonymise).unwrap())).into();
        let (given, out) = (directory.display(), directory.join("out"));
        for command in [
            "check".into(),
            "check --json".into(),
            "run --until 30s".into(),
            "run --until 30s --json".into(),
            "run --until 30s --events".into(),
            "why --until 30s --json".into(),
            "render --until 30s --at 10s".into(),
            "compare --until 30s --json --change yarn.scheduler.maximum-allocation-mb=9216".into(),
            format!("fix --until 1m --work 30000 --json --write {}", out.display()),
            format!("explore --until 2m --seeds 0..3 --faults drop-completion --json --save {}", out.display()),
        ] {
            let outcome = yarnscope(&format!("{command} {given}"), "");
            assert!(matches!(outcome.status, Some(0 | 1)), "seed {seed}: {command}: {}", outcome.err);
            outputs.push((command, outcome.out + &outcome.err));
        }
        for entry in fs::read_dir(out).into_iter().flatten().map(Result::unwrap) {
            let name = entry.file_name().into_string().unwrap();
            // The user's own file, written back with a fix, is the one exception.
            if files.iter().all(|file| file.name != name) {
                saved_files += 1;
                outputs.push((name, fs::read_to_string(entry.path()).unwrap()));
            }
        }
        for (what, text) in outputs {
            leaks.extend(
                text.lines().find(|line| line.contains(MARK)).map(|line| format!("seed {seed}: {what}: {line:.200}")),
            );
        }
    }
    assert!(leaks.is_empty() && saved_files > 30, "{saved_files} files\n{}", leaks.join("\n"));
}
