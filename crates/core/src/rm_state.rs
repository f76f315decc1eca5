//! The state that both schedulers share: nodes, applications and users.

use std::collections::{BTreeMap, VecDeque};
use std::ops::{Index, IndexMut};
use std::sync::Arc;

use yarnscope_pack::Pack;

use crate::asks::RecoverableRequests;
use crate::cluster::Cluster;
use crate::java_order::container_hash;
use crate::lifecycle::FollowUp;
use crate::{
    App, AppId, Attempt, AttemptId, Config, Container, ContainerId, Journal, Millis, Name, Node, Resource, UserId,
};

#[derive(Clone, Debug, PartialEq, Pack)]
pub(crate) struct RmState {
    pub config: Arc<Config>,
    pub cluster: Cluster,
    pub apps: Apps,
    pub users: Users,
    /// The most of each type that any container has been asked for with.
    pub largest_ask: Resource,
    /// Work that the current input has left to do. Empty between inputs.
    pub follow_ups: VecDeque<FollowUp>,
}

/// What the handling of one input works with.
pub(crate) struct Context<'a> {
    pub now: Millis,
    pub rm: &'a mut RmState,
    pub journal: &'a mut Journal,
}

impl RmState {
    pub fn new(config: Arc<Config>) -> Self {
        let multi_node = config.capacity().is_some_and(|capacity| capacity.multi_node_placement);
        Self {
            config,
            cluster: Cluster::new(multi_node),
            apps: Apps::default(),
            users: Users::default(),
            largest_ask: Resource::ZERO,
            follow_ups: VecDeque::new(),
        }
    }

    pub fn maximum_allocation(&self) -> Resource {
        self.cluster.maximum_allocation(self.config.maximum_allocation)
    }

    /// A live container.
    pub fn container(&self, id: ContainerId) -> Option<&Container> {
        let node = *self.apps.current(id.attempt)?.live.get(id.serial)?;
        self.cluster[node].container(id)
    }

    pub fn recoverable_requests(&self, container: &Container) -> RecoverableRequests {
        self.apps
            .attempt(container.info.id.app())
            .asks
            .recoverable_requests(container, &self.cluster[container.info.node])
    }

    pub fn container_mut(&mut self, id: ContainerId) -> Option<&mut Container> {
        let node = *self.apps.current(id.attempt)?.live.get(id.serial)?;
        self.cluster[node].container_mut(id)
    }

    pub fn container_hash(&self, id: ContainerId) -> i32 {
        container_hash(id, self.apps[id.app()].sequence)
    }

    /// The containers charged to a node, in the order of Hadoop's map of them.
    pub fn containers_in_java_order<'a>(&self, node: &'a Node) -> Vec<&'a Container> {
        let mut containers: Vec<_> = node.containers.iter().collect();
        node.container_table.sort(&mut containers, |container| self.container_hash(container.info.id));
        containers
    }
}

#[derive(Clone, Debug, Default, PartialEq, Pack)]
pub(crate) struct Apps {
    slots: Vec<Option<App>>,
    pub submissions: u32,
}

impl Apps {
    pub fn get(&self, app: AppId) -> Option<&App> {
        self.slots.get(app.index())?.as_ref()
    }

    pub fn iter(&self) -> impl Iterator<Item = &App> {
        self.slots.iter().flatten()
    }

    pub fn insert(&mut self, app: App) {
        let index = app.id.index();
        if self.slots.len() <= index {
            self.slots.resize(index + 1, None);
        }
        self.slots[index] = Some(app);
    }

    /// The attempt, unless it has ended.
    pub fn current(&self, attempt: AttemptId) -> Option<&Attempt> {
        self.get(attempt.app)?.attempt.as_deref().filter(|current| current.id == attempt)
    }

    pub fn current_mut(&mut self, attempt: AttemptId) -> Option<&mut Attempt> {
        self.slots
            .get_mut(attempt.app.index())?
            .as_mut()?
            .attempt
            .as_deref_mut()
            .filter(|current| current.id == attempt)
    }

    /// The attempt of an application that a scheduler holds.
    pub fn attempt(&self, app: AppId) -> &Attempt {
        self[app].attempt.as_deref().expect("schedulers hold only applications with an attempt")
    }

    pub fn attempt_mut(&mut self, app: AppId) -> &mut Attempt {
        self[app].attempt.as_deref_mut().expect("schedulers hold only applications with an attempt")
    }
}

impl Index<AppId> for Apps {
    type Output = App;

    fn index(&self, app: AppId) -> &App {
        self.get(app).expect("the RM refers only to submitted applications")
    }
}

impl IndexMut<AppId> for Apps {
    fn index_mut(&mut self, app: AppId) -> &mut App {
        self.slots[app.index()].as_mut().expect("the RM refers only to submitted applications")
    }
}

#[derive(Clone, Debug, Default, PartialEq, Pack)]
pub(crate) struct Users {
    names: Vec<Name>,
    ids: BTreeMap<Name, UserId>,
}

impl Users {
    pub fn intern(&mut self, name: &Name) -> UserId {
        *self.ids.entry(name.clone()).or_insert_with(|| {
            self.names.push(name.clone());
            UserId::from_index(self.names.len() - 1)
        })
    }

    pub fn name(&self, user: UserId) -> &Name {
        &self.names[user.index()]
    }
}
