//! A modal dialog, which is open for as long as it is rendered.

use web_sys::HtmlDialogElement;
use yarnscope_viewer::widgets::{icon_button, icons};
use yew::prelude::*;

#[derive(PartialEq, Properties)]
pub struct ModalProps {
    pub title: AttrValue,
    pub on_close: Callback<()>,
    pub children: Html,
}

#[component]
pub fn Modal(props: &ModalProps) -> Html {
    let node = use_node_ref();
    use_effect_with(node.clone(), |node| {
        let _ = node.cast::<HtmlDialogElement>().map(|dialog| dialog.show_modal());
    });
    // Closing the element, rather than removing it, gives the focus back to its opener.
    let dialog = node.clone();
    let close = Callback::from(move |_| dialog.cast().iter().for_each(HtmlDialogElement::close));
    html! {
        <dialog ref={node} aria-label={&props.title} onclose={props.on_close.reform(|_| ())}>
            <div class="title"><h2>{&props.title}</h2>{icon_button("quiet", "Close", icons::CROSS, close)}</div>
            {props.children.clone()}
        </dialog>
    }
}
