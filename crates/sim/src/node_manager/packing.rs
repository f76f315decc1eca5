//! Nearly every process is of a container that the RM books, in nearly the same order, so it is packed as a reference.

use yarnscope_core::{Container, Millis, Pack, Packer, Tenants, Unpacker};

use super::{NodeManager, Process, Processes};

impl NodeManager {
    pub(crate) fn pack_processes(&self, booked: &Tenants<Container>, to: &mut Packer) {
        let mut expected = 0;
        to.list_with(self.processes.0.len(), self.processes.0.iter(), |process, to| {
            let Process { container, state, since, exit_at, unbooked, wasted } = *process;
            let twin = booked.position(container.id);
            twin.map(|at| at.wrapping_sub(std::mem::replace(&mut expected, at + 1))).pack(to);
            match twin {
                Some(_) => to.follow(container.id.app()),
                None => container.pack(to),
            }
            let created = twin.map_or(0, |at| booked[at].created);
            (state, since.wrapping_sub(created), exit_at.map(|time| time.wrapping_sub(since))).pack(to);
            (unbooked, wasted).pack(to);
        });
    }

    pub(crate) fn unpack_processes(&mut self, booked: &Tenants<Container>, from: &mut Unpacker) {
        let mut expected = 0_usize;
        let processes = from.list_with(|from| {
            let (container, created) = match Pack::unpack(from) {
                Some(skipped) => {
                    expected = expected.wrapping_add(skipped) + 1;
                    let twin = &booked[expected - 1];
                    from.follow(twin.info.id.app());
                    (twin.info, twin.created)
                }
                None => (Pack::unpack(from), 0),
            };
            let (state, waited, runs): (_, Millis, Option<Millis>) = Pack::unpack(from);
            let (since, (unbooked, wasted)) = (created.wrapping_add(waited), Pack::unpack(from));
            Process { container, state, since, exit_at: runs.map(|time| since.wrapping_add(time)), unbooked, wasted }
        });
        self.processes = Processes(processes.into_iter().collect());
    }
}
