//! What the user and the agent said.

use leptos::{html, prelude::*};
use stoa_model::{Attachment, Footer, Message, Notice, Role};

use super::{Thread, api, block::Block, notice::notice, rows::Row, tool::ToolLine};
use crate::{
    browser,
    ui::{self, icons},
};

#[component]
pub fn MessageRow(thread: Thread, row: Row) -> impl IntoView {
    let message = RwSignal::from(row.message.clone());
    let (id, role) = (
        move || message.with(|message| message.id),
        message.with_untracked(|message| message.role),
    );
    let body = match role {
        Role::User => view! { <Said thread message /> }.into_any(),
        Role::Assistant => view! { <Reply thread row /> }.into_any(),
        Role::Tool => view! { <ToolLine thread message /> }.into_any(),
        Role::Notice => (move || notice(thread, message.get())).into_any(),
    };
    view! {
        <article
            id=move || format!("m{}", id().0)
            data-role=role.as_str()
            class:target=move || Some(id()) == thread.target.get()
        >
            {body}
        </article>
    }
}

#[component]
fn Said(thread: Thread, message: RwSignal<Message>) -> impl IntoView {
    let editing = RwSignal::new(false);
    let text = move || message.with(|message| message.text.clone());
    let can_edit = move || message.with(|message| message.editable) && !thread.running.get();
    let steered = message.with_untracked(|message| message.notice == Some(Notice::Steer));
    let shown = move || {
        view! {
            {move || attachments(thread, message.with(|message| message.attachments.clone()))}
            <p class="said literal" dir="auto">
                {text}
            </p>
            <div class="after">
                {steered.then(|| view! { <span class="muted small">"Steered the turn"</span> })}
                <div class="actions">
                    {shared_actions(thread, message)}
                    <Show when=can_edit>
                        {ui::needs(
                            ui::Access::Chat,
                            ui::icon_button(icons::LuPencil, "Edit", move || editing.set(true)),
                        )}
                    </Show>
                </div>
            </div>
        }
    };
    view! {
        <Show when=move || editing.get() fallback=shown>
            <Editor thread message=message.get_untracked() editing />
        </Show>
    }
}

#[component]
fn Editor(thread: Thread, message: Message, editing: RwSignal<bool>) -> impl IntoView {
    let (text, field, busy) = (
        RwSignal::new(message.text),
        NodeRef::<html::Textarea>::new(),
        RwSignal::new(false),
    );
    Effect::new(move |_| field.get().map(|field| field.focus()));
    let save = move |event: leptos::ev::SubmitEvent| {
        event.prevent_default();
        busy.set(true);
        let edited = api::edit(
            thread.profile(),
            thread.id(),
            message.id,
            text.get_untracked(),
            browser::new_key(),
        );
        thread.frame.act(async move {
            edited
                .await
                .map(|_| editing.set(false))
                .inspect_err(|_| busy.set(false))
        });
    };
    view! {
        <form class="form editor" on:submit=save>
            <textarea aria-label="What you said" rows="3" node_ref=field bind:value=text></textarea>
            <div class="buttons end">
                <span class="muted small">"This replaces all that follows it."</span>
                {ui::button("button", "Cancel", move || editing.set(false))}
                <button class="button primary" disabled=busy>
                    "Save and run"
                </button>
            </div>
        </form>
    }
}

pub fn attachments(thread: Thread, attachments: Vec<Attachment>) -> Option<AnyView> {
    let link = |Attachment { id, name, image }| {
        let href = thread
            .frame
            .profile_href(&thread.profile(), &format!("/uploads/{id}"));
        let content = match image {
            true => view! { <img src=href.clone() alt=name /> }.into_any(),
            false => {
                view! { <span class="chip">{ui::icon(icons::LuFile)} {name}</span> }.into_any()
            }
        };
        view! {
            <a href=href target="_blank">
                {content}
            </a>
        }
    };
    let any = !attachments.is_empty();
    any.then(|| {
        view! { <div class="attachments">{attachments.into_iter().map(link).collect_view()}</div> }
            .into_any()
    })
}

fn shared_actions(thread: Thread, message: RwSignal<Message>) -> AnyView {
    let id = move || message.with(|message| message.id);
    let copy_link = move || {
        let (origin, chat) = (
            location().origin().unwrap_or_default(),
            thread.frame.chat_href(&thread.profile(), &thread.id()),
        );
        thread.frame.copy(format!(
            "{origin}{chat}?m={}",
            untrack(id).row().unwrap_or_default()
        ));
    };
    view! {
        {ui::icon_button(
            icons::LuCopy,
            "Copy",
            move || thread.frame.copy(message.get_untracked().text),
        )}
        <Show when=move || {
            id().row().is_some()
        }>
            {ui::icon_button(icons::LuLink, "Copy a link to it", copy_link)}
            {ui::needs(
                ui::Access::Chat,
                ui::icon_button(
                    icons::LuGitBranch,
                    "Branch from here",
                    move || thread.branch(Some(untrack(id))),
                ),
            )}
        </Show>
    }
    .into_any()
}

#[component]
fn Reply(thread: Thread, row: Row) -> impl IntoView {
    let (message, reasoning, blocks) = (
        RwSignal::from(row.message),
        RwSignal::from(row.reasoning),
        row.blocks,
    );
    let footer = Memo::new(move |_| message.with(|message| message.footer.clone()));
    let is_last = move || {
        thread
            .rows
            .with(|rows| rows.last().is_some_and(|last| last.key == row.key))
    };
    let can_retry = move || is_last() && !thread.running.get() && thread.later.get().is_none();
    // The agent means a path from where it worked.
    let open_path = move |event: &web_sys::Event| {
        show_footnote(event);
        if let Some(path) =
            browser::closest(event, "[data-path]").and_then(|link| link.get_attribute("data-path"))
        {
            let cwd = footer
                .get_untracked()
                .map(|footer| footer.cwd)
                .filter(|_| !path.starts_with(['/', '~']));
            thread.show_file(cwd.map_or(path.clone(), |cwd| format!("{cwd}/{path}")));
        }
    };
    let blocks = move || blocks.get().into_iter().enumerate();
    view! {
        <Show when=move || reasoning.with(|reasoning| !reasoning.trim().is_empty())>
            <details class="line">
                <summary>{ui::icon(icons::LuBrain)} <span class="verb">"Reasoning"</span></summary>
                <p class="literal muted opened">{reasoning}</p>
            </details>
        </Show>
        <div
            class="prose"
            on:click=move |event| open_path(&event)
            on:keydown=move |event| {
                if event.key() == "Enter" {
                    open_path(&event)
                }
            }
        >
            <For
                each=blocks
                key=|(index, _)| *index
                children=|(_, html)| view! { <Block html /> }
            />
        </div>
        {move || footer.get().and_then(|footer| changed_files(thread, footer.changed))}
        <div class="after">
            {move || footer.get().map(|footer| proof(thread, footer))}
            <div class="actions">
                {shared_actions(thread, message)}
                <Show when=can_retry>
                    {ui::needs(
                        ui::Access::Chat,
                        ui::icon_button(icons::LuRotateCcw, "Answer again", move || thread.retry()),
                    )}
                </Show>
            </div>
        </div>
    }
}

fn show_footnote(event: &web_sys::Event) -> Option<()> {
    let (name, reply) = (
        browser::closest(event, "[data-cites]")?.get_attribute("data-cites"),
        browser::closest(event, "article")?,
    );
    let notes = browser::elements(&format!("#{} [data-note]", reply.id()));
    notes
        .iter()
        .find(|note| note.get_attribute("data-note") == name)
        .map(browser::focus)
}

fn changed_files(thread: Thread, paths: Vec<String>) -> Option<AnyView> {
    let chip =
        |path: String| ui::button("chip", path.clone(), move || thread.show_file(path.clone()));
    let any = !paths.is_empty();
    any.then(|| {
        view! {
            <div class="buttons changed">
                <span class="label">"Changed"</span>
                {paths.into_iter().map(chip).collect_view()}
            </div>
        }
        .into_any()
    })
}

/// Where the turn really ran, as its worker reported it.
fn proof(
    thread: Thread,
    Footer {
        model,
        usage,
        cwd,
        home,
        database,
        ..
    }: Footer,
) -> AnyView {
    let [used, limit, input, output] = [
        usage.context_used,
        usage.context_limit,
        usage.input_tokens,
        usage.output_tokens,
    ]
    .map(ui::short_number);
    let line = format!(
        "{} · {model} · {used} of {limit} · {}",
        thread.profile(),
        ui::file_name(&cwd)
    );
    let facts = [
        ("Home", home),
        ("Database", database),
        ("Directory", cwd),
        ("Tokens", format!("{input} in, {output} out")),
    ];
    view! {
        <details class="proof">
            <summary>{line}</summary>
            {ui::facts(facts.into())}
        </details>
    }
    .into_any()
}
