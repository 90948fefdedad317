//! What the user and the agent said.

use leptos::prelude::*;
use stoa_model::{Attachment, Message, MessageId, Notice, RewindPoint, Role};

use super::{
    LazyPart, ShowLazy, Thread,
    block::Block,
    card,
    footer::turn_details,
    notice::{notice, offers_retry},
    rows::Row,
    runs,
    tool::ToolLine,
};
use crate::{
    browser,
    composer::VoiceTask,
    i18n::t,
    ui::{self, icons},
};

/// One message. While its run is folded it is empty, but for the run's line in the first.
#[component]
pub fn MessageRow(thread: Thread, row: Row, show_lazy: ShowLazy) -> impl IntoView {
    let key = row.key;
    let message = RwSignal::from(row.message.clone());
    let id = move || message.with(|message| message.id);
    let role = message.with_untracked(|message| message.role);
    let step = Memo::new(move |_| runs::step_of(thread, key));
    let is_folded = Memo::new(move |_| step.get().is_some_and(|step| step.is_folded));
    let summary = Memo::new(move |_| step.get()?.summary);
    let toggle = move || Some(runs::toggle(thread, key, summary.get()?, is_folded));
    let body = move || match role {
        Role::User => view! { <UserMessage thread message show_lazy /> }.into_any(),
        Role::Assistant => view! { <AssistantMessage thread row=row.clone() /> }.into_any(),
        Role::Tool => view! { <ToolLine thread key message /> }.into_any(),
        Role::Notice => (move || notice(thread, message.get(), show_lazy)).into_any(),
    };
    view! {
        <article
            id=move || format!("m{}", id().0)
            data-role=role.as_str()
            class:target=move || Some(id()) == thread.target.get()
            class:step=move || step.with(Option::is_some)
        >
            {toggle}
            {move || (!is_folded.get()).then(|| untrack(&body))}
            // A reply has its card above its footer. A turn that was cut short may end on a tool.
            {move || {
                (role != Role::Assistant || is_folded.get()).then(|| card::of(thread, message))
            }}
        </article>
    }
}

#[component]
fn UserMessage(thread: Thread, message: RwSignal<Message>, show_lazy: ShowLazy) -> impl IntoView {
    let editing = RwSignal::new(false);
    Effect::new(move || {
        let id = message.with_untracked(|message| message.id);
        if kept_edit(thread, id).read().is_some() {
            editing.set(true);
        }
    });
    let text = move || message.with(|message| message.text.clone());
    let can_edit = move || message.with(|message| message.editable) && !thread.running.get();
    let steered = message.with_untracked(|message| message.notice == Some(Notice::Steer));
    let id = move || message.with(|message| message.id);
    let can_rewind = move || !steered && id().row().is_some() && !thread.running.get();
    let rewind = move || thread.preview_rewind(RewindPoint::Message(untrack(id)));
    let warnings = move || {
        let lines = message.with(|message| message.warnings.join("\n"));
        (!lines.is_empty())
            .then(|| view! { <p class="reference-warnings literal small">{lines}</p> })
    };
    let shown = move || {
        view! {
            {move || attachments(thread, message.with(|message| message.attachments.clone()))}
            <p class="said literal" dir="auto">
                {text}
            </p>
            {warnings}
            <div class="after">
                {steered
                    .then(|| view! { <span class="muted small">{t!("Steered the turn")}</span> })}
                <div class="actions">
                    {shared_actions(thread, message)}
                    <ui::Show when=can_edit>
                        {ui::needs(
                            ui::Access::Chat,
                            ui::icon_button(
                                icons::LuPencil,
                                t!("Edit" as verb),
                                move || editing.set(true),
                            ),
                        )}
                    </ui::Show>
                    <ui::Show when=can_rewind>
                        {ui::needs(
                            ui::Access::Chat,
                            ui::icon_button(icons::LuUndo2, t!("Rewind to here"), rewind),
                        )}
                    </ui::Show>
                </div>
            </div>
        }
    };
    let editor = move || {
        let edited = Box::new((thread, message.get_untracked()));
        show_lazy(LazyPart::MessageEditor(edited, editing))
    };
    view! {
        <ui::Show when=move || editing.get() fallback=shown>
            {editor()}
        </ui::Show>
    }
}

pub fn kept_edit(thread: Thread, id: MessageId) -> ui::KeptField {
    let name = format!("message/{}/{}", thread.id(), id.0);
    ui::KeptField::new(&thread.profile(), &name)
}

pub fn attachments(thread: Thread, attachments: Vec<Attachment>) -> Option<AnyView> {
    let link = |Attachment { id, name, image }| {
        let href = thread
            .frame
            .profile_href(&thread.profile(), &format!("/uploads/{id}"));
        let content = if image {
            view! { <img src=href.clone() alt=name /> }.into_any()
        } else {
            view! { <span class="chip">{ui::icon(icons::LuFile)} {name}</span> }.into_any()
        };
        view! {
            <a href=href target="_blank" class:enlarges=image>
                {content}
            </a>
        }
    };
    if attachments.is_empty() {
        return None;
    }
    let links = attachments.into_iter().map(link).collect_view();
    Some(view! { <div class="attachments">{links}</div> }.into_any())
}

/// The buttons that both the user's and the agent's messages have.
fn shared_actions(thread: Thread, message: RwSignal<Message>) -> AnyView {
    let id = move || message.with(|message| message.id);
    let copy_link = move || {
        let origin = location().origin().unwrap_or_default();
        let chat = thread.frame.chat_href(&thread.profile(), &thread.id());
        let row = untrack(id).row().unwrap_or_default();
        thread.frame.copy(format!("{origin}{chat}?m={row}"));
    };
    let copy = move || thread.frame.copy(message.get_untracked().text);
    let branch = move || thread.branch(Some(untrack(id)));
    let is_stored = move || id().row().is_some();
    view! {
        {ui::icon_button(icons::LuCopy, t!("Copy" as verb), copy)}
        <ui::Show when=is_stored>
            {ui::icon_button(icons::LuLink, t!("Copy a link to it"), copy_link)}
            {ui::needs(
                ui::Access::Chat,
                ui::icon_button(icons::LuGitBranch, t!("Branch from here"), branch),
            )}
        </ui::Show>
    }
    .into_any()
}

#[component]
fn AssistantMessage(thread: Thread, row: Row) -> impl IntoView {
    let key = row.key;
    let message = RwSignal::from(row.message);
    let reasoning = RwSignal::from(row.reasoning);
    let blocks = row.blocks;
    let footer = Memo::new(move |_| message.with(|message| message.footer.clone()));
    let can_retry = move || offers_retry(thread, message.with(|message| message.id));
    let open_path = move |event: &web_sys::Event| {
        show_footnote(event);
        if let Some(html) = ui::code_beside(event, "[data-preview]") {
            thread.show_preview(html);
        }
        let link = browser::closest(event, "[data-path]");
        let Some(path) = link.and_then(|link| link.get_attribute("data-path")) else {
            return;
        };
        // The agent means a relative path from where it worked.
        let is_relative = !path.starts_with(['/', '~']);
        thread.show_file(match footer.get_untracked() {
            Some(footer) if is_relative => format!("{}/{path}", footer.cwd),
            _ => path,
        });
    };
    let read_aloud = move || {
        let task = VoiceTask::Read(message.get_untracked().blocks);
        thread.draft.toggle_voice(task);
    };
    let blocks = move || blocks.get().into_iter().enumerate();
    view! {
        <ui::Show when=move || reasoning.with(|reasoning| !reasoning.trim().is_empty())>
            <details class="line">
                <summary>
                    {ui::icon(icons::LuBrain)} <span class="verb">{t!("Reasoning")}</span>
                </summary>
                <p class="literal muted opened" dir="auto">
                    {reasoning}
                </p>
            </details>
        </ui::Show>
        <div
            class="prose"
            on:click=move |event| open_path(&event)
            on:keydown=move |event| {
                if event.key() == "Enter" {
                    open_path(&event)
                }
            }
        >
            <ui::For
                each=blocks
                key=|(index, _)| *index
                children=|(_, html)| view! { <Block html /> }
            />
        </div>
        {card::of(thread, message)}
        <div class="after">
            {move || footer.get().map(|footer| turn_details(thread, key, footer))}
            <div class="actions">
                {shared_actions(thread, message)}
                {ui::needs(
                    ui::Access::Chat,
                    ui::icon_button(icons::LuVolume2, t!("Read aloud"), read_aloud),
                )}
                <ui::Show when=can_retry>
                    {ui::needs(
                        ui::Access::Chat,
                        ui::icon_button(
                            icons::LuRotateCcw,
                            t!("Answer again"),
                            move || thread.retry(),
                        ),
                    )}
                </ui::Show>
            </div>
        </div>
    }
}

/// Moves the focus to the footnote whose reference was clicked, if one was.
fn show_footnote(event: &web_sys::Event) -> Option<()> {
    let name = browser::closest(event, "[data-cites]")?.get_attribute("data-cites");
    let reply = browser::closest(event, "article")?;
    let notes = browser::elements(&format!("#{} [data-note]", reply.id()));
    notes
        .iter()
        .find(|note| note.get_attribute("data-note") == name)
        .map(browser::focus)
}
