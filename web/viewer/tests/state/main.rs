//! The viewer's decisions, with a real player and no browser.
#![cfg(not(target_arch = "wasm32"))]

mod addresses;
mod lessons;

use std::cell::RefCell;
use std::rc::Rc;

use futures_util::FutureExt;
use futures_util::future::{LocalBoxFuture, ready};
use yarnscope_player::Player;
use yarnscope_view::{File, FrameSource, Overview, Progress, Reply, Request, Source, Subject};
use yarnscope_viewer::state::{Activity, Effect, Intent, Job, Message, Move, State, TaskKind, Timer};
use yarnscope_viewer::{Command, Connection, LargeCluster, ViewerEvent, ViewerProps};

struct Direct(RefCell<Player>);

impl Connection<Request> for Direct {
    fn send(&self, request: Request) -> LocalBoxFuture<'_, Reply> {
        ready(self.0.borrow_mut().answer(request)).boxed_local()
    }
}

fn props(text: &str) -> ViewerProps {
    let connect = |()| Rc::new(Direct(Player::new(yarnscope_formats::load).into())) as Rc<dyn Connection<Request>>;
    let files = vec![File { name: "test.yaml".into(), text: text.into() }];
    ViewerProps::new(connect.into(), Source { files, ..Source::default() })
}

fn slow_exit() -> ViewerProps {
    props(include_str!("../browser/slow-exit.yaml"))
}

/// Stands in for the component. Jobs run and timers fire only when a test says so.
struct Host {
    state: State,
    jobs: Vec<Job>,
    timers: Vec<Timer>,
    events: Vec<ViewerEvent>,
}

impl Host {
    fn new(props: ViewerProps, prefers_reduced_motion: bool) -> Self {
        let (state, effects) = State::new(props, prefers_reduced_motion);
        let mut host = Self { state, jobs: Vec::new(), timers: Vec::new(), events: Vec::new() };
        host.take(effects);
        host
    }

    fn loaded(props: ViewerProps) -> Self {
        let mut host = Self::new(props, false);
        host.finish_jobs();
        host
    }

    fn take(&mut self, effects: Vec<Effect>) {
        for effect in effects {
            match effect {
                Effect::Emit(event) => self.events.push(event),
                Effect::Run(job) => {
                    self.cancel(job.kind());
                    self.jobs.push(job);
                }
                Effect::Wait(timer, _) => {
                    self.cancel(TaskKind::Timer(timer));
                    self.timers.push(timer);
                }
                Effect::Cancel(kind) => self.cancel(kind),
            }
        }
    }

    fn cancel(&mut self, kind: TaskKind) {
        self.jobs.retain(|job| job.kind() != kind);
        self.timers.retain(|&timer| TaskKind::Timer(timer) != kind);
    }

    fn send(&mut self, message: Message) {
        let effects = self.state.update(message);
        self.take(effects);
    }

    fn want(&mut self, intents: impl IntoIterator<Item = Intent>) {
        intents.into_iter().for_each(|intent| self.send(Message::Intent(intent)));
        self.finish_jobs();
    }

    fn finish_jobs(&mut self) {
        while let Some(job) = self.jobs.pop() {
            let messages = RefCell::new(Vec::new());
            job.run(&|message| messages.borrow_mut().push(message)).now_or_never().unwrap();
            messages.take().into_iter().for_each(|message| self.send(message));
        }
    }

    /// False if no timer runs.
    fn fire(&mut self) -> bool {
        let Some(timer) = self.timers.pop() else { return false };
        self.send(Message::Elapsed(timer));
        self.finish_jobs();
        true
    }

    fn time(&self) -> u64 {
        self.state.session.as_ref().unwrap().time()
    }

    fn steps_shown(&self) -> Vec<u64> {
        let number =
            |event: &_| if let ViewerEvent::Step { frame, .. } = event { Some(frame.step.number) } else { None };
        self.events.iter().filter_map(number).collect()
    }
}

#[test]
fn commands_wait_for_the_source_and_keep_their_order() {
    let mut host = Host::new(slow_exit(), false);
    host.want([Command::Step, Command::Step, Command::Back].map(Intent::Command));
    assert_eq!(host.steps_shown(), [0, 1, 2, 1]);
}

#[test]
fn a_drag_skips_the_moments_that_it_has_passed() {
    let mut host = Host::loaded(slow_exit());
    host.want((1..=9).map(|second| Intent::Go(Move::Time(second * 1000))));
    assert_eq!((host.steps_shown().len(), host.time()), (3, 9000));
}

#[test]
fn playing_stops_at_the_end_unless_it_loops() {
    let short = ViewerProps { to: Some("2s".into()), autoplay: true, ..slow_exit() };
    let mut host = Host::loaded(short.clone());
    while host.fire() {}
    assert_eq!(host.events[host.events.len() - 2..], [ViewerEvent::End, ViewerEvent::Pause]);

    let mut looping = Host::loaded(ViewerProps { looping: true, ..short });
    host.steps_shown().iter().for_each(|_| assert!(looping.fire()));
    assert_eq!(looping.steps_shown(), [host.steps_shown(), vec![0]].concat());
}

#[test]
fn nothing_plays_out_of_sight_or_by_itself_under_reduced_motion() {
    let autoplay = ViewerProps { autoplay: true, ..slow_exit() };
    let mut reduced = Host::new(autoplay.clone(), true);
    reduced.finish_jobs();
    assert!(!reduced.state.playing);

    let mut hidden = Host::loaded(ViewerProps { suspended: true, ..autoplay.clone() });
    assert!(hidden.state.playing && !hidden.fire());
    hidden.send(Message::Props(Box::new(autoplay)));
    assert!(hidden.fire());
}

#[test]
fn another_variant_opens_at_the_same_time() {
    let mut host = Host::loaded(ViewerProps { at: Some("7s".into()), ..slow_exit() });
    host.want([Intent::Variant(0, "before".into())]);
    let overview = &host.state.session.as_ref().unwrap().sides[0].overview;
    assert_eq!((overview.variant.as_deref(), host.time()), (Some("before"), 7000));
}

#[test]
fn a_source_that_fails_leaves_the_old_one_and_says_why() {
    let mut host = Host::loaded(slow_exit());
    host.send(Message::Props(Box::new(props("untill: 5s"))));
    host.want([Intent::Command(Command::Step)]);
    assert!(host.state.failure.as_ref().unwrap().to_string().contains("untill"));
    assert_eq!((host.steps_shown(), host.state.activity), (vec![0, 1], Activity::Idle));
}

#[test]
fn giving_up_a_container_uncovers_its_node() {
    let mut host = Host::loaded(ViewerProps { at: Some("7s".into()), ..slow_exit() });
    let title = |host: &Host| host.state.session.as_ref().unwrap().answer.as_ref().map(|answer| answer.title.clone());
    host.want([Subject::Node(0), Subject::Container("J1#1".into())].map(|subject| Intent::Select(Some(subject))));
    assert_eq!(title(&host).unwrap(), "Container J1#1");
    host.want([Intent::Select(None)]);
    assert!(title(&host).unwrap().starts_with("Node "));
}

#[test]
fn a_drag_on_a_heat_map_shows_previews_until_it_rests() {
    let large =
        props("{until: 30s, nodes: [{name: n, count: 40, memory: 8GB}], apps: [{name: J, count: 9, every: 3s}]}");
    assert!(Host::loaded(large.clone()).state.session.unwrap().sides[0].frame.heat.is_none());
    let mut host = Host::loaded(ViewerProps { large_cluster: Some(LargeCluster::default()), ..large });
    host.want([5000, 20_000].map(|time| Intent::Go(Move::Time(time))));
    let preview = &host.state.scrub.as_ref().unwrap().previews[0];
    assert_eq!((preview.time_ms, preview.apps.total, host.time()), (20_000, 7, 0));
    assert!(host.fire() && host.state.scrub.is_none());
    assert_eq!(host.time(), 20_000);
}

/// A stopped run, of which the viewer knows only the first second.
fn partly_simulated() -> Host {
    let text = "{until: 10m, generate: {nodes: 30, queues: 4, apps: 60, tasks: 6000, over: 10m}, \
                notes: [{id: late, at: 9m, text: Late.}]}";
    let mut host = Host::loaded(ViewerProps { large_cluster: Some(LargeCluster::default()), ..props(text) });
    let overview = &mut host.state.session.as_mut().unwrap().sides[0].overview;
    let progress = Progress { time_ms: 1000, stopped: None, ..overview.progress };
    *overview =
        Rc::new(Overview { progress, notes: Vec::new(), notes_to_come: vec!["late".into()], ..(**overview).clone() });
    host.want([Intent::Halt(true)]);
    host
}

#[test]
fn a_link_to_a_moment_that_is_not_simulated_yet_goes_there_when_it_is() {
    for (moment, time) in [("late", 540_000), ("8m", 480_000)] {
        let mut host = partly_simulated();
        host.send(Message::Intent(Intent::Command(Command::Seek(moment.into()))));
        assert_eq!((host.state.awaited.as_deref(), host.time()), (Some(moment), 0));
        host.finish_jobs();
        assert_eq!((&host.state.failure, host.time() / 1000), (&None, time / 1000));
    }
}

#[test]
fn a_note_that_the_run_does_not_have_is_refused_without_waiting_for_its_end() {
    let mut host = partly_simulated();
    host.want([Intent::Command(Command::Seek("lat".into()))]);
    assert!(host.state.failure.as_ref().unwrap().message.ends_with("Its notes are late."));
}

#[test]
fn a_jump_to_a_key_moment_shows_its_picture_before_its_step() {
    let mut host = partly_simulated();
    host.want([Intent::Halt(false)]);
    host.send(Message::Intent(Intent::Go(Move::Moment("late".into()))));
    let replay = host.jobs.pop().unwrap();
    host.finish_jobs();
    assert_eq!((host.state.scrub.as_ref().unwrap().previews[0].time_ms, host.time()), (540_000, 0));
    host.jobs.push(replay);
    host.finish_jobs();
    assert!(host.state.scrub.is_none() && host.time() / 1000 == 540);
}
