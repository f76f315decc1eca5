//! A log gives the same history however it was laid out, split, packed or saved.

use yarnscope_log::{Facts, looks_like_log};

use crate::{events, gzipped, incident, open, read, recorded, state, written};

#[test]
fn layouts_and_encodings_change_nothing() {
    let log = recorded("sample");
    let wanted = events(&incident(&log));
    let laid_out = |layout: &dyn Fn(&str, &str, &str, &str) -> String| -> Vec<u8> {
        let line = |line: &str| match line.splitn(4, ' ').collect::<Vec<_>>()[..] {
            [date, time, level, rest] if date.starts_with("2026-") => {
                let (logger, message) = rest.split_once(": ").unwrap();
                layout(&format!("{date} {time}"), level, logger, message)
            }
            _ => line.into(),
        };
        log.lines().map(line).collect::<Vec<_>>().join("\n").into()
    };
    let forms = [
        laid_out(&|time, level, logger, message| format!("{time} {level:5} {logger} (A.java:handle(49)) - {message}")),
        laid_out(&|time, level, logger, message| format!("{time} {level} {logger} (IPC Server handler 3): {message}")),
        laid_out(&|time, level, _, message| format!("{time} | {level:5} | main | {message} | A.java:49")),
        laid_out(&|time, level, logger, message| {
            format!(
                "Mar  1 02:00:00 rm1 yarn[7]: {} [main] {level} {logger} - {}",
                time.replace(' ', "T"),
                message.replace('\t', "#011")
            )
        }),
        log.replace('\n', "\r\n").into(),
        log.replace('\n', "\n\n").replace('\t', "    ").into(),
        format!("\u{feff}Last night's log\n{log}").into(),
        [0xfeff].into_iter().chain(log.encode_utf16()).flat_map(u16::to_le_bytes).collect(),
        gzipped(&log),
    ];
    for (number, form) in forms.iter().enumerate() {
        assert!(looks_like_log(form), "form {number}");
        assert!(events(&open(&read(&[form]).unwrap(), Vec::new())) == wanted, "form {number}");
    }
}

#[test]
fn rotated_files_may_come_in_any_order_and_twice() {
    let log = recorded("fair-seed-3");
    let (wanted, lines) = (events(&incident(&log)), log.split_inclusive('\n').collect::<Vec<_>>());
    let mut dice = fastrand::Rng::with_seed(1);
    for _ in 0..10 {
        let parts = lines.chunks(dice.usize(100..600)).map(<[_]>::concat);
        let mut files: Vec<Vec<u8>> =
            parts.map(|part| if dice.bool() { gzipped(&part) } else { part.into() }).collect();
        files.push(files[dice.usize(..files.len())].clone());
        dice.shuffle(&mut files);
        assert!(events(&open(&read(&files).unwrap(), Vec::new())) == wanted);
    }
}

#[test]
fn what_is_wrong_with_the_files_is_said() {
    let (log, later) = (
        recorded("sample"),
        written(&["09:00:00 application_5_0001 State change from NEW to NEW_SAVING on event = START"]),
    );
    let packed = gzipped(&log);
    let remarks = read(&[&packed[..packed.len() / 2], later.as_bytes(), b"2026-03-01 02:00:00 INFO a.B: Hello\n"])
        .unwrap()
        .remarks;
    let starts = ["`rm.log.0` is a damaged or incomplete archive", "`rm.log.2` holds no line", "No file covers the"];
    assert!(
        remarks.len() == 3 && remarks.iter().zip(starts).all(|(remark, start)| remark.starts_with(start)),
        "{remarks:?}"
    );
    assert_eq!(
        read(&[written(&["09:00:00 Transitioning to active state", "09:00:01 IPC Server listener: starting"])]),
        None
    );
}

#[test]
fn an_hour_that_comes_twice_is_not_mixed() {
    let incident = incident(&written(&[
        "02:59:50 application_5_0001 State change from NEW to NEW_SAVING on event = START",
        "02:00:10 application_5_0001 State change from ACCEPTED to KILLED on event = KILL",
    ]));
    let app = &incident.state().apps[0];
    assert_eq!(app.finished_ms.unwrap() - app.submitted_ms.unwrap(), 20_000);
    assert!(incident.remarks().iter().any(|remark| remark.contains("goes back an hour")));
}

#[test]
fn a_jobs_name_stays_text() {
    let name = r"x\,user=root\,state=FAILED: container_5_0009_01_000001 Container Transitioned from NEW to ALLOCATED";
    let incident = incident(&written(&[
        "03:00:00 application_5_0001 State change from NEW to NEW_SAVING on event = START",
        &format!("03:00:01 appId=application_5_0001,name={name},user=ana,queue=etl,state=KILLED,trackingUrl=N/A"),
    ]));
    let apps = incident.state().apps;
    assert_eq!((apps.len(), apps[0].user.as_deref(), &apps[0].title), (1, Some("ana"), &Some(name.replace('\\', ""))));
}

#[test]
fn stored_facts_of_version_1_open_whole() {
    let stored = Facts::from_text(include_str!("sample-facts-1.txt")).unwrap();
    let facts = read(&[recorded("sample")]).unwrap();
    assert_eq!(events(&open(&stored, Vec::new())), events(&open(&facts, Vec::new())));
    assert_eq!(Facts::from_text(&facts.to_text()), Ok(facts));
    assert!(Facts::from_text("yarnscope-log-facts 2\nAA").unwrap_err().contains("newer yarnscope"));
    assert!(Facts::from_text(&stored.to_text()[..500]).unwrap_err().contains("damaged"));
}

#[test]
fn anonymous_facts_hold_no_name_and_tell_the_same() {
    let mut facts = read(&[recorded("sample")]).unwrap();
    let before = open(&facts, Vec::new());
    facts.anonymise();
    let (held, after) = (format!("{facts:?}"), open(&facts, Vec::new()));
    for name in ["ana", "adhoc", "etl", "worker", "backfill"] {
        assert!(!held.contains(name) && state(&before).to_string().contains(name), "{name}");
    }
    let kinds = |incident| {
        events(incident).iter().map(|event| (event["event"].clone(), event["container"].clone())).collect::<Vec<_>>()
    };
    assert_eq!(kinds(&before), kinds(&after));
    assert_eq!(before.history.queues.len(), after.history.queues.len());
}

#[test]
fn the_audit_log_may_be_a_file_of_its_own() {
    let log = recorded("fair-seed-3");
    let (audit, rest): (Vec<_>, Vec<_>) = log.split_inclusive('\n').partition(|line| line.contains("RMAuditLogger"));
    // With the log's first line, it is taken to be the earlier file.
    let files = [[&rest[..1], &audit[..10]].concat().concat(), audit[10..].concat(), rest[1..].concat()];
    assert_eq!(events(&open(&read(&files).unwrap(), Vec::new())), events(&incident(&log)));
}
