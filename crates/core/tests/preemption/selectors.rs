//! Labels, reservations, balancing and preemption within a queue.

use yarnscope_core::config::*;
use yarnscope_core::*;

use crate::cluster::*;

fn reasons(cluster: &Cluster) -> Vec<PreemptionReason> {
    cluster.marks().iter().map(|mark| mark.2).collect()
}

/// Queue b owns every label; none is exclusive, and each has one node of 4 GB, as the default partition has.
fn labelled(labels: &[&str]) -> Cluster {
    let mut capacity = capacity([queue("a", 50.0), queue("b", 50.0)], eager());
    for &label in labels {
        let whole = LabelCapacity::new(Capacity::Fraction(1.0));
        capacity.root.capacities.insert(label.into(), whole);
        capacity.root.children[1].capacities.insert(label.into(), LabelCapacity { max_am_fraction: 1.0, ..whole });
    }
    let mut config = config(capacity);
    config.partitions.extend(labels.iter().map(|&label| PartitionConfig { name: label.into(), exclusive: false }));
    let mut cluster = Cluster::new(config, &[]);
    (0..=labels.len()).for_each(|partition| cluster.add_node(gb(4), PartitionId::from_index(partition)));
    cluster
}

#[test]
fn borrowers_of_a_labelled_node_give_it_back() {
    let mut cluster = labelled(&["x"]);
    let borrower = cluster.start(job("a", 8));
    let owner = cluster.submit(Job { partition: Some(PartitionId(1)), ..job("b", 3) });
    cluster.run_until(30);
    assert_eq!(reasons(&cluster), [PreemptionReason::BorrowedPartition; 3]);
    assert!(cluster.marks().iter().all(|mark| mark.1.node == NodeId(1)));
    assert_eq!((cluster.holds(borrower), cluster.holds(owner)), (5, 3));
}

#[test]
fn hadoops_round_dies_when_one_queue_must_return_two_labels() {
    let mut cluster = labelled(&["x", "y"]);
    let borrower = cluster.start(job("a", 12));
    for partition in [1, 2] {
        cluster.submit(Job { partition: Some(PartitionId(partition)), ..job("b", 1) });
    }
    cluster.run_until(30);
    assert_eq!((cluster.holds(borrower), cluster.marks()), (12, vec![]));
    assert_eq!(cluster.last_round().abandoned, Some(RoundAborted::SeveralPartitions(QueueId(1))));
}

#[test]
fn a_reservation_is_dropped_at_once_and_counts_as_preempted() {
    let mut cluster = Cluster::new(config(capacity([queue("a", 50.0), queue("b", 50.0)], eager())), &[gb(8); 2]);
    cluster.submit(job("a", 12));
    cluster.fill(0, 6);
    cluster.fill(1, 6);
    cluster.submit(Job { task_size: gb(4), ..job("a", 1) });
    cluster.fill(0, 1);
    cluster.submit(job("b", 4));
    cluster.send(Input::Tick(Timer::PreemptionMonitor));
    assert_eq!(cluster.times(|event| matches!(event, Event::Unreserved { cause: UnreserveCause::Preempted, .. })), [0]);
    assert_eq!(cluster.marks(), []);
}

/// Queue a holds 7 of 8 GB on each of four nodes, its newest containers spread over all of them.
/// Queue b then reserves n1 for 4 GB.
fn fragmented(policy: PreemptionConfig, a_percent: f32) -> Cluster {
    let b = QueueConfig { priority: 1, ..queue("b", 100.0 - a_percent) };
    let mut capacity = capacity([queue("a", a_percent), b], policy);
    capacity.root.respect_queue_priority = true;
    let mut cluster = Cluster::new(config(capacity), &[gb(8); 4]);
    cluster.start(job("a", 28));
    cluster.submit(Job { task_size: gb(4), ..job("b", 1) });
    cluster.fill(0, 1);
    cluster
}

#[test]
fn only_selection_for_reservations_clears_a_fragmented_node() {
    let mut plain = fragmented(eager(), 50.0);
    plain.run_until(30);
    assert_eq!((plain.holds(AppId(1)), plain.marks()), (0, vec![]));

    let policy = PreemptionConfig { select_based_on_reserved_containers: true, ..eager() };
    let mut surgical = fragmented(policy, 50.0);
    let reservation = surgical.rm.node(NodeId(0)).unwrap().reservation.as_ref().unwrap().info.id;
    surgical.run_until(30);
    assert_eq!(reasons(&surgical), [PreemptionReason::ForReservation(reservation); 3]);
    assert!(surgical.marks().iter().all(|mark| mark.1.node == NodeId(0)));
    assert_eq!(surgical.holds(AppId(1)), 4);
}

fn by_priority(allow_move_reservation: bool) -> PreemptionConfig {
    let settings = QueuePriorityPreemption { reserved_container_delay: 10_000, allow_move_reservation };
    PreemptionConfig { queue_priority: Some(settings), ..eager() }
}

#[test]
fn a_higher_queue_takes_from_one_within_its_guarantee_after_the_delay() {
    let mut cluster = fragmented(by_priority(false), 87.5);
    cluster.run_until(30);
    assert!(matches!(reasons(&cluster)[..], [PreemptionReason::ForQueuePriority(_), _, _]));
    assert_eq!((cluster.marks()[0].0, cluster.kills(), cluster.holds(AppId(1))), (12, vec![27; 3], 4));
}

#[test]
fn a_reservation_moves_off_a_node_that_holds_only_an_am() {
    let outcome = [false, true].map(|allow_move| {
        let b = QueueConfig { priority: 1, ..queue("b", 25.0) };
        let mut capacity = capacity([queue("a", 75.0), b], by_priority(allow_move));
        capacity.root.respect_queue_priority = true;
        let mut cluster = Cluster::new(config(capacity), &[gb(8); 2]);
        cluster.submit(Job { am: Some(gb(6)), ..job("a", 6) });
        cluster.fill(0, 1);
        cluster.fill(1, 6);
        let app = cluster.submit(Job { task_size: gb(4), ..job("b", 1) });
        cluster.fill(0, 1);
        cluster.run_until(40);
        (cluster.holds(app), cluster.kills().len())
    });
    assert_eq!(outcome, [(0, 0), (4, 2)]);
}

/// YARN-8379: a has its guarantee, b has all the rest, and c is idle.
fn unbalanced(balance_after_satisfied: Option<Millis>) -> Cluster {
    let queues = [queue("a", 30.0), queue("b", 30.0), queue("c", 40.0)];
    let policy = PreemptionConfig { balance_after_satisfied, ..eager() };
    let mut cluster = Cluster::new(config(capacity(queues, policy)), &[gb(10)]);
    cluster.start(job("b", 7));
    cluster.start(job("a", 7));
    cluster.run_until(90);
    cluster
}

#[test]
fn queues_that_have_their_guarantees_are_balanced_only_on_request() {
    assert_eq!(unbalanced(None).marks(), []);
    let balanced = unbalanced(Some(24_000));
    assert_eq!(reasons(&balanced), [PreemptionReason::Balancing; 2]);
    // One at a time, because a's user limit stays one container ahead of its use.
    assert_eq!((balanced.kills(), balanced.holds(AppId(1))), (vec![27, 54], 5));
}

#[test]
fn marks_for_balancing_lapse_before_hadoops_default_wait_ends() {
    let mut cluster = unbalanced(Some(300_000));
    cluster.run_until(400);
    assert!(cluster.marks().len() > 2);
    assert_eq!(cluster.kills(), []);
}

/// What the jobs hold in the end, when the first has filled the only queue before the second arrives.
fn within(queue: QueueConfig, priority_first: bool, second: Job) -> [i64; 2] {
    let settings = IntraQueuePreemption { priority_first, max_allowable_limit: 1.0, ..Default::default() };
    let policy = PreemptionConfig { intra_queue: Some(settings), ..eager() };
    let mut cluster = Cluster::new(config(capacity([queue], policy)), &[gb(10)]);
    let jobs =
        [Job { am: Some(gb(1)), ..job("a", 9) }, Job { am: Some(gb(1)), ..second }].map(|job| cluster.start(job));
    cluster.run_until(90);
    assert!(reasons(&cluster).iter().all(|&reason| reason == PreemptionReason::WithinQueue));
    jobs.map(|app| cluster.holds(app))
}

#[test]
fn a_more_important_application_takes_all_but_the_am() {
    assert_eq!(within(queue("a", 100.0), true, Job { priority: 5, ..job("a", 20) }), [1, 9]);
}

#[test]
fn one_users_equal_applications_never_trade() {
    assert_eq!(within(queue("a", 100.0), true, job("a", 20)), [10, 0]);
}

#[test]
fn a_user_is_cut_to_just_above_the_user_limit() {
    for app_ordering in [AppOrdering::Fifo, AppOrdering::Fair { size_based_weight: false }] {
        let shared =
            QueueConfig { minimum_user_limit_percent: 50.0, user_limit_factor: 1.0, app_ordering, ..queue("a", 100.0) };
        assert_eq!(within(shared, false, Job { user: "bob", ..job("a", 20) }), [7, 3]);
    }
}

#[test]
fn a_queue_can_opt_out_of_preemption_within_it() {
    let opted_out = QueueConfig { intra_queue_preemption_disabled: true, ..queue("a", 100.0) };
    assert_eq!(within(opted_out, true, Job { priority: 5, ..job("a", 20) }), [10, 0]);
}
