//! A history just after one step.

use yarnscope_core::Resource;

use super::{App, Container, History, Presence, Reservation, Step};

pub struct Moment<'a> {
    pub history: &'a History,
    pub step: Step,
    /// Those that nodes are charged for, oldest first. Some have ended, and their processes have yet to exit.
    pub containers: Vec<&'a Container>,
    pub reservations: Vec<&'a Reservation>,
    /// Those that have appeared and not ended, in order, each with what it holds.
    pub apps: Vec<(u32, Use)>,
    /// By their numbers, parents included.
    pub queues: Vec<Use>,
    pub nodes: Vec<NodeUse<'a>>,
    /// Over all queues.
    pub used: Use,
    /// `None` if the log gives the size of no node.
    pub total: Option<Resource>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Use {
    pub containers: u32,
    pub size: Resource,
    pub reservations: u32,
    /// Of those whose size is known.
    pub reserved: Resource,
    /// Containers and reservations whose size is not logged.
    pub unsized_containers: u32,
    pub unsized_reservations: u32,
}

#[derive(Clone, Debug, Default)]
pub struct NodeUse<'a> {
    /// `None` before it joins.
    pub presence: Option<Presence>,
    pub capacity: Option<Resource>,
    /// Those that are known to be on it.
    pub containers: Vec<&'a Container>,
    /// All that it is charged for, if the log settles that.
    pub booked: Option<Resource>,
    pub reservation: Option<&'a Reservation>,
}

impl History {
    pub fn moment(&self, step: Step) -> Moment<'_> {
        let mut apps: Vec<_> = self.live_apps.at(step).map(|app| (app, Use::default())).collect();
        apps.sort_unstable_by_key(|&(app, _)| app);
        let mut moment = Moment {
            history: self,
            step,
            containers: self.booked_containers.at(step).map(|container| self.container(container)).collect(),
            reservations: self.open_reservations.at(step).map(|index| &self.reservations[index as usize]).collect(),
            apps,
            queues: vec![Use::default(); self.queues.len()],
            nodes: vec![NodeUse::default(); self.nodes.len()],
            used: Use::default(),
            total: None,
        };
        moment.add_up_use();
        moment.add_up_nodes();
        moment
    }
}

impl<'a> Moment<'a> {
    /// The containers that have not ended.
    pub fn live(&self) -> impl Iterator<Item = &'a Container> {
        self.containers.iter().copied().filter(|container| container.ended > self.step)
    }

    pub fn use_of(&self, app: u32) -> Use {
        self.apps.binary_search_by_key(&app, |&(app, _)| app).map_or(Use::default(), |place| self.apps[place].1)
    }

    pub fn live_apps(&self) -> impl Iterator<Item = (u32, &'a App, &Use)> {
        self.apps.iter().map(|(app, used)| (*app, self.history.app(*app), used))
    }

    /// Whether the log settles what each node holds.
    pub fn knows_nodes(&self) -> bool {
        self.nodes.iter().all(|node| node.booked.is_some())
    }

    pub fn longest_waiting(&self) -> Option<u32> {
        let waiting = self.live_apps().filter_map(|(number, app, _)| Some((app.wait_at(self.step)?.from, number)));
        waiting.min().map(|(_, app)| app)
    }

    fn add_up_use(&mut self) {
        let history = self.history;
        let held = self.live().map(|container| {
            let size = history.size(container);
            let unsized_containers = size.is_none().into();
            (container.app, Use { containers: 1, size: size.unwrap_or_default(), unsized_containers, ..Use::default() })
        });
        let reserved = self.reservations.iter().map(|reservation| {
            let size = history.reserved_size(reservation);
            let (reserved, unsized_reservations) = (size.unwrap_or_default(), size.is_none().into());
            (reservation.app, Use { reservations: 1, reserved, unsized_reservations, ..Use::default() })
        });
        let mut sums = vec![Use::default(); self.apps.len()];
        for (app, part) in held.chain(reserved) {
            self.apps.binary_search_by_key(&app, |&(app, _)| app).into_iter().for_each(|place| sums[place].add(&part));
        }
        for ((app, used), sum) in self.apps.iter_mut().zip(sums) {
            *used = sum;
            self.used.add(&sum);
            let queues = history.app(*app).queue.at(self.step).into_iter().flat_map(|&queue| history.lineage(queue));
            queues.for_each(|queue| self.queues[queue as usize].add(&sum));
        }
    }

    fn add_up_nodes(&mut self) {
        let (history, step) = (self.history, self.step);
        for &container in &self.containers {
            container.node.into_iter().for_each(|node| self.nodes[node as usize].containers.push(container));
        }
        for &reservation in &self.reservations {
            if let Some((node, _)) = reservation.node.filter(|&(_, since)| since <= step) {
                self.nodes[node as usize].reservation = Some(reservation);
            }
        }
        let changes = &history.unplaced_changes;
        let last_unplaced = changes[..changes.partition_point(|&change| change <= step)].last().copied().unwrap_or(0);
        let mut total = history.cluster_size.at(step).copied().filter(|size| !size.is_zero());
        let mut sum = Resource::ZERO;
        for (node, own) in history.nodes.iter().zip(&mut self.nodes) {
            (own.presence, own.capacity) = (node.presence.at(step).copied(), node.capacity.at(step).copied());
            let known: Option<Resource> = own.containers.iter().map(|container| history.size(container)).sum();
            own.booked = match own.presence {
                None | Some(Presence::Removed(_)) => Some(Resource::ZERO),
                Some(Presence::Awaited) => None,
                Some(Presence::Registered) => {
                    let unseen = node.unseen.entry_at(step).filter(|&&(since, _)| since >= last_unplaced);
                    known.zip(unseen).map(|(known, &(_, unseen))| known + unseen)
                }
            };
            if let (Some(Presence::Registered | Presence::Awaited), Some(capacity)) = (own.presence, own.capacity) {
                sum += capacity;
                total = Some(total.unwrap_or_default().componentwise_max(sum));
            }
        }
        self.total = total;
    }
}

impl Use {
    fn add(&mut self, other: &Self) {
        self.containers += other.containers;
        self.size += other.size;
        self.reservations += other.reservations;
        self.reserved += other.reserved;
        self.unsized_containers += other.unsized_containers;
        self.unsized_reservations += other.unsized_reservations;
    }
}
