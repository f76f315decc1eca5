use yarnscope_workbench::{Draft, Edit, Saved};

use super::*;
use crate::storage::Stored;

fn navigate(state: &mut State, fragment: &str) -> Vec<Effect> {
    state.update(Message::Navigate(Box::new(Address { link: Link::parse(fragment), saved: None })))
}

fn ready(state: &mut State) -> Vec<Effect> {
    state.update(Message::Viewer(ViewerEvent::Ready(Rc::default())))
}

fn written(effects: &[Effect]) -> Option<&Link> {
    effects.iter().find_map(|effect| if let Effect::WriteAddress(link, _) = effect { Some(&**link) } else { None })
}

fn file(text: &str) -> File {
    File { name: "site.xml".into(), text: text.into() }
}

/// With a reader's file on screen, which the workbench has made into `first`.
fn with_files() -> State {
    let mut state = State::new("visit".into());
    state.update(Message::Open(Ok(vec![file("secret")])));
    ready(&mut state);
    state.update(Message::Edited(Ok("first".into())));
    state
}

#[test]
fn a_first_visit_leaves_the_address_alone_until_the_reader_steps() {
    let mut state = State::new("visit".into());
    navigate(&mut state, "");
    ready(&mut state);
    assert_eq!(written(&state.update(Message::AddressDue)), None);
    let frame = Rc::new(Frame { time_ms: 2000, ..Frame::default() });
    state.update(Message::Viewer(ViewerEvent::Step { frame, position: "2s".into() }));
    assert_eq!(written(&state.update(Message::AddressDue)).unwrap().fragment(), "v=1&story=allocation&at=2s");
}

#[test]
fn the_address_holds_only_what_was_made_shareable() {
    let mut state = with_files();
    assert_eq!(written(&state.update(Message::AddressDue)), None);
    let shared = Link { files: vec![file("reduced")], ..Link::default() };
    assert_eq!(written(&state.update(Message::Published(Some(shared.clone().into())))), Some(&shared));
    assert_eq!(written(&state.update(Message::Published(None))), Some(&Link { saved: true, ..Link::default() }));
}

#[test]
fn whole_files_are_stored_only_on_request() {
    let mut state = with_files();
    let is_stored = |effects: Vec<Effect>| effects.iter().any(|effect| matches!(effect, Effect::Store(..)));
    assert!(!is_stored(state.update(Message::Act(Act::Rewrite("second".into())))));
    assert!(is_stored(state.update(Message::Act(Act::KeepWhole(true)))));
    let effects = state.update(Message::Act(Act::KeepWhole(false)));
    assert!(effects.contains(&Effect::Forget) && !is_stored(effects));
    state.update(Message::Stored(Kept::Needed, Stored::Nowhere));
    assert!(state.work.kept == Kept::Nothing && state.notices.not_kept.is_some());
}

#[test]
fn edits_wait_for_the_one_before_and_can_be_undone() {
    let mut state = with_files();
    let edit = |state: &mut State| state.update(Message::Act(Act::Edit(vec![Edit::RemoveAllApps])));
    assert!(matches!(&edit(&mut state)[..], [Effect::Run(Job::Edit(call))] if call.draft.text == "first"));
    assert_eq!(edit(&mut state), []);
    let effects = state.update(Message::Edited(Ok("second".into())));
    assert!(matches!(effects.last(), Some(Effect::Run(Job::Edit(call))) if call.draft.text == "second"));
    state.update(Message::Act(Act::Undo));
    assert_eq!(state.wanted.files[0].text, "first");
    state.update(Message::Act(Act::Redo));
    assert_eq!(state.wanted.files[0].text, "second");
}

#[test]
fn saved_work_opens_where_it_was_left_and_a_missing_one_is_explained() {
    let mut state = State::new("visit".into());
    navigate(&mut state, "view=saved");
    assert!(state.notices.failure.is_some());
    let saved = Saved { draft: Draft::new("text"), at: Some("9s".into()), ..Saved::default() };
    let address = Address { link: Link::parse("view=saved"), saved: Some(("old".into(), Ok(saved))) };
    state.update(Message::Navigate(Box::new(address)));
    ready(&mut state);
    assert_eq!((state.shown.at.as_deref(), state.work.id.as_str()), (Some("9s"), "old"));
}
