//! Packs each process as a reference to the RM's container. Nearly all have one, in nearly the same order.

use yarnscope_core::{Container, ContainerMap, Millis};
use yarnscope_pack::{Pack, Packer, Unpacker};

use super::{NodeManager, Process, Processes};

impl NodeManager {
    pub(crate) fn pack_processes(&self, allocated: &ContainerMap<Container>, to: &mut Packer) {
        let mut expected = 0;
        to.list_with(self.processes.0.len(), self.processes.0.iter(), |process, to| {
            let Process { container, state, since, exit_at, unaccounted, wasted } = *process;
            let in_rm = allocated.position(container.id);
            in_rm.map(|at| at.wrapping_sub(std::mem::replace(&mut expected, at + 1))).pack(to);
            match in_rm {
                Some(_) => to.predictor.use_slots_of(container.id.app().0),
                None => container.pack(to),
            }
            let created = in_rm.map_or(0, |at| allocated[at].created);
            (state, since.wrapping_sub(created), exit_at.map(|time| time.wrapping_sub(since))).pack(to);
            (unaccounted, wasted).pack(to);
        });
    }

    pub(crate) fn unpack_processes(&mut self, allocated: &ContainerMap<Container>, from: &mut Unpacker) {
        let mut expected = 0_usize;
        let processes = from.list_with(|from| {
            let (container, created) = match Pack::unpack(from) {
                Some(skipped) => {
                    expected = expected.wrapping_add(skipped) + 1;
                    let in_rm = &allocated[expected - 1];
                    from.predictor.use_slots_of(in_rm.info.id.app().0);
                    (in_rm.info, in_rm.created)
                }
                None => (Pack::unpack(from), 0),
            };
            let (state, waited, runs): (_, Millis, Option<Millis>) = Pack::unpack(from);
            let (since, (unaccounted, wasted)) = (created.wrapping_add(waited), Pack::unpack(from));
            Process { container, state, since, exit_at: runs.map(|time| since.wrapping_add(time)), unaccounted, wasted }
        });
        self.processes = Processes(processes.into());
    }
}
