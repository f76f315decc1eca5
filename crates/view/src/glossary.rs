//! The terms that captions use without explaining them.

/// Each term as captions spell it, and its meaning.
pub const TERMS: &[(&str, &str)] = &[
    ("AM", "ApplicationMaster: an application's first container. It asks for the others and runs tasks in them."),
    ("RM", "ResourceManager: the one process that decides who gets which node."),
    ("ResourceManager", "The one process that decides who gets which node."),
    ("NodeManager", "The agent on each node. It starts and stops containers, and reports at every heartbeat."),
    ("ACCEPTED", "The application is in a queue, but its AM is not running yet."),
    ("heartbeat", "A regular call from a node or an AM to the ResourceManager. News travels only on these calls."),
    ("guarantee", "The share of the cluster that a queue is promised. It may borrow more, up to its maximum."),
    ("AM limit", "The most that a queue's AMs may hold together, so that room is left for tasks."),
    ("user limit", "The most that one user may hold in a queue before getting no more."),
    ("reservation", "A claim on a node that lacks the room. Nobody else is placed there while it stands."),
    ("preemption", "Killing containers of a queue that has borrowed room, to give it to one that is owed it."),
    ("ideal share", "What a queue would hold if the cluster were divided by guarantee among those that want it."),
    ("dead zone", "A margin above its guarantee within which a queue is not preempted."),
    ("fair share", "What the FairScheduler owes a queue, by its weight among the queues that have applications."),
    ("partition", "The nodes that carry one label. Nodes without a label form the default partition."),
    ("unmanaged", "An AM that runs outside the cluster, so it needs no container."),
];

/// Cuts text into pieces, giving each term's first occurrence its meaning.
pub fn annotate(text: &str) -> Vec<(&str, Option<&'static str>)> {
    let mut found: Vec<_> =
        TERMS.iter().filter_map(|&(term, meaning)| Some((find_word(text, term)?, term.len(), meaning))).collect();
    found.sort_by_key(|&(start, length, _)| (start, usize::MAX - length));
    let (mut pieces, mut done) = (Vec::new(), 0);
    for (start, length, meaning) in found {
        if start >= done {
            pieces.extend([(&text[done..start], None), (&text[start..start + length], Some(meaning))]);
            done = start + length;
        }
    }
    pieces.push((&text[done..], None));
    pieces.retain(|(piece, _)| !piece.is_empty());
    pieces
}

fn find_word(text: &str, word: &str) -> Option<usize> {
    let joins = |c: char| c.is_alphanumeric() || matches!(c, '-' | '_');
    let mut starts = text.match_indices(word).map(|(start, _)| start);
    starts.find(|&start| !text[..start].ends_with(joins) && !text[start + word.len()..].starts_with(joins))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_longest_whole_term_wins() {
        let pieces = annotate("SPAM is over the AM limit.");
        let marked: Vec<_> = pieces.iter().map(|(piece, meaning)| (*piece, meaning.is_some())).collect();
        assert_eq!(marked, [("SPAM is over the ", false), ("AM limit", true), (".", false)]);
    }
}
