//! Containers and reservations.

use super::{Assembler, within};
use crate::ContainerState;
use crate::facts::Index;
use crate::history::{
    Attempt, BEFORE, Change, Container, ContainerChange, ContainerName, Ending, NEVER, Reservation, Step,
};

impl Assembler<'_> {
    pub(super) fn known_container(&mut self, container: Index) -> Option<&mut Container> {
        let container = (*self.containers.get(container as usize)?)? as usize;
        self.last_named[container] = self.history.last();
        self.history.containers.get_mut(container)
    }

    fn name(&mut self, container: Index) -> Option<(u32, ContainerName)> {
        let id = self.facts.containers.get(container as usize)?;
        Some((self.app(id.app)?, ContainerName { epoch: id.epoch, attempt: id.attempt, number: id.number }))
    }

    /// One that is first named in a later state is as old as the log, if its application is.
    pub(super) fn container(&mut self, index: Index, state: ContainerState) -> Option<u32> {
        let (app, name) = self.name(index)?;
        let (last, owner) = (self.history.last(), &mut self.history.apps[app as usize]);
        let container = *self.containers[index as usize].get_or_insert_with(|| {
            let allocated = match state {
                ContainerState::New => NEVER,
                _ if owner.appeared == BEFORE => BEFORE,
                _ => last + 1,
            };
            let [acquired, running, marked, ended, freed] = [NEVER; 5];
            let (size, node, label, is_am, ending) =
                (self.audited_sizes[index as usize], None, None, false, Ending::Unknown);
            let container = Container {
                app,
                name,
                size,
                node,
                label,
                is_am,
                allocated,
                acquired,
                running,
                marked,
                ended,
                freed,
                ending,
            };
            self.history.containers.push(container);
            self.last_named.push(last);
            owner.containers.push(self.last_named.len() as u32 - 1);
            self.last_named.len() as u32 - 1
        });
        self.last_named[container as usize] = last;
        Some(container)
    }

    pub(super) fn size_container(&mut self, container: Index, size: Index) -> Option<&mut Container> {
        let size = within(size, &self.facts.sizes);
        let container = self.known_container(container)?;
        container.size = container.size.or(size);
        Some(container)
    }

    pub(super) fn set_master(&mut self, index: Index, node: Index, size: Index) -> Option<()> {
        let (node, known) = (self.present_node(node)?, self.container(index, ContainerState::Acquired)?);
        let container = self.size_container(index, size)?;
        (container.node, container.is_am) = (Some(node), true);
        let Container { app, name, allocated, .. } = *container;
        self.attempt(app, name.attempt, allocated).master = Some(known);
        Some(())
    }

    /// Has a change happen, unless the container has been through it.
    pub(super) fn change_container(&mut self, index: Index, change: ContainerChange) -> Option<()> {
        let (number, next) = ((*self.containers.get(index as usize)?)?, self.history.last() + 1);
        let container = self.known_container(index)?;
        let (is_live, mut never) = (container.ended == NEVER, NEVER);
        let step = match change {
            ContainerChange::Allocated if is_live => &mut container.allocated,
            ContainerChange::Acquired if is_live => &mut container.acquired,
            ContainerChange::Running if is_live => &mut container.running,
            ContainerChange::Marked if is_live => &mut container.marked,
            ContainerChange::Ended => &mut container.ended,
            ContainerChange::Freed => &mut container.freed,
            ContainerChange::AcquiredWhenDead => &mut never,
            _ => return None,
        };
        *Some(step).filter(|step| **step == NEVER)? = next;
        self.happen(Change::Container(number, change));
        Some(())
    }

    pub(super) fn set_container_state(&mut self, index: Index, from: ContainerState, to: ContainerState) -> Option<()> {
        use ContainerState::*;
        if to == Allocated {
            self.container(index, New)?;
            return self.change_container(index, ContainerChange::Allocated);
        }
        // From NEW, it is recovered from its node's report. If the log starts with that ResourceManager, it is new to it.
        let is_new = from == New && self.restarts.is_empty() && self.containers.get(index as usize)?.is_none();
        let is_recovered = from == New;
        let from = match from {
            New if to == Running || self.containers.get(index as usize)?.is_some() => Running,
            Allocated | Acquired | Running => from,
            _ => return None,
        };
        let number = self.container(index, from)? as usize;
        let (container, last) = (&mut self.history.containers[number], self.history.events.len() as Step - 1);
        if is_new {
            (container.allocated, container.acquired) = (last + 1, last + 1);
        } else if container.allocated == BEFORE {
            for (reached, step) in [(Acquired, &mut container.acquired), (Running, &mut container.running)] {
                *step = if from >= reached && *step == NEVER { BEFORE } else { *step };
            }
        }
        let attempts = &self.history.apps[container.app as usize].attempts;
        let has_ended = |attempt: &Attempt| attempt.number == container.name.attempt && attempt.ended <= last + 1;
        let ending = match to {
            Acquired => return self.change_container(index, ContainerChange::Acquired),
            Running if is_recovered && !is_new => return None,
            Running => return self.change_container(index, ContainerChange::Running),
            New | Reserved | Allocated => return None,
            _ if container.ending == Ending::Preempted => Ending::Preempted,
            Completed => Ending::Exited,
            Released => Ending::Released,
            Expired => Ending::NeverLaunched,
            Killed if attempts.iter().any(has_ended) => Ending::AttemptEnded,
            Killed => Ending::Killed,
        };
        self.change_container(index, ContainerChange::Ended)?;
        let container = &mut self.history.containers[number];
        container.ending = ending;
        // `SchedulerNode.releaseContainer`: once a node has launched a container, only that node can free it.
        if from != Running || to == Completed {
            container.freed = container.ended;
        }
        Some(())
    }

    /// Some releases name a reservation again each time that they renew it.
    pub(super) fn reserve(&mut self, container: Index, is_new: bool) -> Option<u32> {
        let (app, name) = self.name(container)?;
        let mut open = self.open_reservations[app as usize].iter().rev().copied();
        if let Some(known) = open.find(|&known| self.history.reservations[known as usize].name == Some(name)) {
            return Some(known);
        }
        let number = self.history.reservations.len() as u32;
        let from = if is_new { self.happen(Change::Reserved(number)) } else { self.history.last() };
        self.open(Reservation { app, name: Some(name), size: None, node: None, from, to: NEVER });
        Some(number)
    }

    fn open(&mut self, reservation: Reservation) {
        let (app, number) = (reservation.app as usize, self.history.reservations.len() as u32);
        self.history.reservations.push(reservation);
        self.history.apps[app].reservations.push(number);
        self.open_reservations[app].push(number);
    }

    pub(super) fn unreserve(&mut self, app: Index, node: Index) -> Option<()> {
        let (app, node) = (self.app(app)?, self.present_node(node)?);
        if self.open_reservations[app as usize].is_empty()
            && self.history.app(app).appeared == BEFORE
            && self.restarts.is_empty()
        {
            self.open(Reservation { app, name: None, size: None, node: None, from: BEFORE, to: NEVER });
        }
        let (open, reservations) = (&mut self.open_reservations[app as usize], &self.history.reservations);
        let on = |wanted| open.iter().position(|&own| reservations[own as usize].node.map(|(node, _)| node) == wanted);
        let place = on(Some(node)).or_else(|| on(None))?;
        // Whichever of them it is, it has stood since the newest was made.
        let certain = reservations[*open.last()? as usize].from;
        let number = open.remove(place);
        let step = self.happen(Change::Unreserved(number));
        let reservation = &mut self.history.reservations[number as usize];
        reservation.to = step;
        reservation.node.get_or_insert((node, certain));
        Some(())
    }
}
