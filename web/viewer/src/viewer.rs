//! The viewer's component: carries out what [`State`] decides.

use gloo::timers::future::TimeoutFuture;
use yew::prelude::*;

use crate::scene::prefers_reduced_motion;
use crate::state::{Effect, Intent, Message, State, TaskKind};
use crate::{Tasks, ViewerProps};

pub struct Viewer {
    pub(crate) state: State,
    tasks: Tasks<TaskKind>,
    pub(crate) root: NodeRef,
    pub(crate) tooltip: NodeRef,
    /// Made once, so that components which are given it see no change.
    pub(crate) act: Callback<Intent>,
}

impl Component for Viewer {
    type Message = Message;
    type Properties = ViewerProps;

    fn create(context: &Context<Self>) -> Self {
        let (state, effects) = State::new(context.props().clone(), prefers_reduced_motion());
        let act = context.link().callback(Message::Intent);
        context.props().handle.connect(act.reform(Intent::Command));
        let mut viewer =
            Self { state, tasks: Tasks::default(), root: NodeRef::default(), tooltip: NodeRef::default(), act };
        viewer.carry_out(context, effects);
        viewer
    }

    fn changed(&mut self, context: &Context<Self>, old: &ViewerProps) -> bool {
        let new = context.props();
        if new.handle != old.handle {
            old.handle.disconnect();
            new.handle.connect(self.act.reform(Intent::Command));
        }
        Component::update(self, context, Message::Props(Box::new(new.clone())))
    }

    fn update(&mut self, context: &Context<Self>, message: Message) -> bool {
        let effects = self.state.update(message);
        self.state.session.iter().for_each(|session| context.props().handle.share(session));
        self.carry_out(context, effects);
        true
    }

    fn view(&self, context: &Context<Self>) -> Html {
        self.render(context.props())
    }

    fn destroy(&mut self, context: &Context<Self>) {
        context.props().handle.disconnect();
    }
}

impl Viewer {
    fn carry_out(&mut self, context: &Context<Self>, effects: Vec<Effect>) {
        for effect in effects {
            let link = context.link().clone();
            match effect {
                Effect::Emit(event) => context.props().on_event.emit(event),
                Effect::Run(job) => {
                    self.tasks.start(job.kind(), async move { job.run(&|message| link.send_message(message)).await });
                }
                Effect::Wait(timer, ms) => self.tasks.start(TaskKind::Timer(timer), async move {
                    TimeoutFuture::new(ms).await;
                    link.send_message(Message::Elapsed(timer));
                }),
                Effect::Cancel(kind) => self.tasks.cancel(&kind),
            }
        }
    }
}
