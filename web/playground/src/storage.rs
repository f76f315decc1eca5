//! What the browser keeps: the reader's work, the lessons that they have solved, and their theme.

use gloo::utils::window;
use web_sys::Storage;
use yarnscope_workbench::Saved;

/// With the format's version, so that no release overwrites what only a later one can read.
const WORK: &str = "yarnscope.work.1";
/// Ties the work to the entries of the history that showed it.
const WORK_ID: &str = "yarnscope.work.1.id";
/// Their ids, separated by spaces.
const SOLVED: &str = "yarnscope.solved.1";
const THEME: &str = "yarnscope.theme";

fn lasting() -> Option<Storage> {
    window().local_storage().ok()?
}

/// The tab's own, so that two tabs each reload their own work, and then the one that outlasts it.
fn stores() -> impl Iterator<Item = Storage> {
    window().session_storage().ok().flatten().into_iter().chain(lasting())
}

fn get(store: &Storage, key: &str) -> Option<String> {
    store.get_item(key).ok()?
}

/// The two stores have separate quotas, and either may be turned off.
pub enum Stored {
    Lastingly,
    ForTheTab,
    Nowhere,
}

pub fn keep_work(id: &str, saved: &Saved) -> Stored {
    let json = saved.to_json();
    let keep = |store: Storage| store.set_item(WORK, &json).and_then(|()| store.set_item(WORK_ID, id)).is_ok();
    let for_the_tab = window().session_storage().ok().flatten().is_some_and(keep);
    match (lasting().is_some_and(keep), for_the_tab) {
        (true, _) => Stored::Lastingly,
        (false, true) => Stored::ForTheTab,
        (false, false) => Stored::Nowhere,
    }
}

/// The work with this id or, without one, the latest.
pub fn kept_work(wanted: Option<&str>) -> Option<(String, Result<Saved, String>)> {
    stores().find_map(|store| {
        let id = get(&store, WORK_ID).filter(|id| wanted.is_none_or(|wanted| wanted == id))?;
        Some((id, Saved::from_json(&get(&store, WORK)?)))
    })
}

pub fn has_work() -> bool {
    stores().any(|store| get(&store, WORK_ID).is_some())
}

pub fn forget_work() {
    for store in stores() {
        let _ = store.remove_item(WORK).and(store.remove_item(WORK_ID));
    }
}

fn solved() -> String {
    lasting().and_then(|store| get(&store, SOLVED)).unwrap_or_default()
}

pub fn is_solved(story: &str) -> bool {
    solved().split(' ').any(|id| id == story)
}

pub fn keep_solved(story: &str) {
    let _ =
        lasting().filter(|_| !is_solved(story)).map(|store| store.set_item(SOLVED, &format!("{} {story}", solved())));
}

pub fn theme() -> Option<String> {
    get(&lasting()?, THEME)
}

pub fn keep_theme(name: &str) {
    let _ = lasting().map(|store| store.set_item(THEME, name));
}
