//! The reader's controls, a guess and a challenge.

use web_sys::HtmlInputElement;
use yarnscope_view::{Check, Control, ControlKind, Guess, Lesson, Link, Panel, Plot};
use yew::prelude::*;

use crate::inspector::verdict;
use crate::session::Move;
use crate::widgets::annotated;
use crate::{Intent, Viewer, ViewerProps};

impl Viewer {
    /// `None` if there is nothing to show of it.
    pub(crate) fn lesson(&self, lesson: &Lesson, props: &ViewerProps) -> Option<Html> {
        let shows = |panel| props.figure.panels.shows(panel);
        let guess = lesson.guess.as_ref().filter(|_| shows(Panel::Lesson));
        let has_goal = shows(Panel::Lesson) && !lesson.goal.is_empty();
        let has_controls = has_goal || shows(Panel::Inputs) && !lesson.controls.is_empty();
        let link = |(words, story): &(String, String)| {
            let address = format!("#{}", Link { story: Some(story.clone()), ..Link::default() }.unpacked_fragment());
            html! { <a class="button chip" href={address}>{words}</a> }
        };
        let is_pressed = |control: &Control| {
            control.kind == ControlKind::Button && self.state.controls.iter().any(|(id, _)| *id == control.id)
        };
        (guess.is_some() || has_controls).then(|| html! {
            <div class="plate lesson" part="lesson">
                {for guess.map(|guess| self.guess(guess))}
                if has_controls && (guess.is_none() || !self.state.hides_future()) {
                    <div class="turn">
                        if has_goal { <p class="task"><small>{"Your turn"}</small>{annotated(&lesson.goal)}</p> }
                        {for lesson.controls.iter().map(|control| self.control(control))}
                        if lesson.controls.iter().any(is_pressed) {
                            <button type="button" class="link" onclick={self.act.reform(|_| Intent::StartOver)}>{"Start over"}</button>
                        }
                        if has_goal {
                            <div role="status">
                                <p class="sum">{"If it runs to the end:"}</p>
                                <ul class="checks">{for lesson.checks.iter().map(|check| self.check(check))}</ul>
                                if lesson.is_solved() {
                                    <p class="answers solved"><b>{"Solved."}</b>{for lesson.next.iter().filter(|_| props.extras.is_some()).map(link)}</p>
                                }
                            </div>
                        }
                    </div>
                }
            </div>
        })
    }

    fn guess(&self, guess: &Guess) -> Html {
        let guessed = self.state.guessed;
        let option = |(index, text): (usize, &String)| {
            let is_right = guessed.is_some() && index == guess.answer;
            html! {
                <button type="button" class={classes!("button", is_right.then_some("right"))} aria-pressed={(guessed == Some(index)).to_string()}
                    onclick={self.act.reform(move |_| Intent::Guess(index))}>{text}</button>
            }
        };
        let told = guessed.map(|index| if index == guess.answer { "Right. " } else { "Not quite. " });
        html! {
            <div class="guess">
                <p class="task"><small>{"Guess"}</small>{annotated(&guess.question)}</p>
                <p class="answers">{for guess.options.iter().enumerate().map(option)}</p>
                <p role="status">if let Some(told) = told { <b>{told}</b>{annotated(&guess.because)} }</p>
            </div>
        }
    }

    fn control(&self, control: &Control) -> Html {
        let Control { id, label, kind, values, plot, .. } = control;
        let (position, id) = (control.position(&self.state.controls) as usize, id.clone());
        let value = values.get(position).cloned().unwrap_or_default();
        let move_to = self.act.reform(move |position: usize| Intent::Control(id.clone(), position as u64));
        let choice = |(index, text): (usize, &String)| {
            html! { <button type="button" aria-pressed={(index == position).to_string()} onclick={move_to.reform(move |_| index)}>{text}</button> }
        };
        let slide = |event: InputEvent| event.target_unchecked_into::<HtmlInputElement>().value().parse().unwrap_or(0);
        html! {
            <div class="input" role="group" aria-label={label.clone()}>
                {match kind {
                    ControlKind::Slider => html! {
                        <>
                            <span>{label}</span>
                            <input type="range" max={(values.len() - 1).to_string()} value={position.to_string()} aria-label={label.clone()}
                                aria-valuetext={value.clone()} oninput={move_to.reform(slide)} />
                            <b>{value}</b>
                            {for plot.iter().map(|plot| bars(plot, position))}
                        </>
                    },
                    ControlKind::Switch => html! {
                        <button type="button" role="switch" aria-checked={(position == 1).to_string()}
                            onclick={move_to.reform(move |_| usize::from(position == 0))}>{label}</button>
                    },
                    ControlKind::Choice => html! { <><span>{label}</span><div class="switch">{for values.iter().enumerate().map(choice)}</div></> },
                    ControlKind::Button => html! { <button type="button" class="button" onclick={move_to.reform(|_| 0)}>{label}</button> },
                }}
            </div>
        }
    }

    fn check(&self, check: &Check) -> Html {
        let hint = |(hint, address): (String, String)| {
            let show = self.act.reform(move |_| Intent::Go(Move::Moment(address.clone())));
            html! { <p class="sum">{annotated(&hint)}{" "}<button type="button" class="link" onclick={show}>{"Show me"}</button></p> }
        };
        html! {
            <li class={if check.holds { "passed" } else { "failed" }}>
                {verdict(check.holds)}<div><p>{&check.text}</p>{for check.hint.clone().map(hint)}</div>
            </li>
        }
    }
}

fn bars(plot: &Plot, chosen: usize) -> Html {
    let tallest = plot.bars.iter().fold(1, |tallest, &(height, _)| height.max(tallest));
    let bar = |(index, (height, text)): (usize, &(u64, String))| {
        html! { <i class={(index == chosen).then_some("chosen")} title={text.clone()} ~style={format!("height:{}%", 4 + height * 96 / tallest)} /> }
    };
    html! {
        <>
            <div class="plot">{for plot.bars.iter().enumerate().map(bar)}</div>
            <p class="sum" role="status">{for plot.bars.get(chosen).map(|(_, text)| text.clone())}</p>
        </>
    }
}
