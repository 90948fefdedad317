//! What the user and the agent said.

use leptos::{html, prelude::*};
use stoa_model::{Attachment, Footer, Message, MessageId, Notice, Role};

use super::{
    Thread, api,
    block::Block,
    notice::{notice, offers_retry},
    rows::Row,
    tool::ToolLine,
};
use crate::{
    browser,
    ui::{self, icons},
};

#[component]
pub fn MessageRow(thread: Thread, row: Row) -> impl IntoView {
    let message = RwSignal::from(row.message.clone());
    let id = move || message.with(|message| message.id);
    let role = message.with_untracked(|message| message.role);
    let body = match role {
        Role::User => view! { <UserMessage thread message /> }.into_any(),
        Role::Assistant => view! { <AssistantMessage thread row /> }.into_any(),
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
fn UserMessage(thread: Thread, message: RwSignal<Message>) -> impl IntoView {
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
                {steered.then(|| view! { <span class="muted small">"Steered the turn"</span> })}
                <div class="actions">
                    {shared_actions(thread, message)}
                    <ui::Show when=can_edit>
                        {ui::needs(
                            ui::Access::Chat,
                            ui::icon_button(icons::LuPencil, "Edit", move || editing.set(true)),
                        )}
                    </ui::Show>
                </div>
            </div>
        }
    };
    view! {
        <ui::Show when=move || editing.get() fallback=shown>
            <Editor thread message=message.get_untracked() editing />
        </ui::Show>
    }
}

fn kept_edit(thread: Thread, id: MessageId) -> ui::KeptField {
    let name = format!("message/{}/{}", thread.id(), id.0);
    ui::KeptField::new(&thread.profile(), &name)
}

#[component]
fn Editor(thread: Thread, message: Message, editing: RwSignal<bool>) -> impl IntoView {
    let kept = kept_edit(thread, message.id);
    let text = kept.text(message.text);
    let close = move || {
        kept.forget();
        editing.set(false);
    };
    let cancel = close.clone();
    let field = NodeRef::<html::Textarea>::new();
    let busy = RwSignal::new(false);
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
        let close = close.clone();
        thread.frame.act(async move {
            edited.await.inspect_err(|_| busy.set(false))?;
            close();
            Ok(())
        });
    };
    view! {
        <form class="form message-editor" on:submit=save>
            {attachments(thread, message.attachments)}
            <textarea aria-label="What you said" rows="3" node_ref=field bind:value=text></textarea>
            <div class="buttons end">
                <span class="muted small">"This replaces all that follows it."</span>
                {ui::button("button", "Cancel", cancel)}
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
        let content = if image {
            view! { <img src=href.clone() alt=name /> }.into_any()
        } else {
            view! { <span class="chip">{ui::icon(icons::LuFile)} {name}</span> }.into_any()
        };
        view! {
            <a href=href target="_blank">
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
        {ui::icon_button(icons::LuCopy, "Copy", copy)}
        <ui::Show when=is_stored>
            {ui::icon_button(icons::LuLink, "Copy a link to it", copy_link)}
            {ui::needs(
                ui::Access::Chat,
                ui::icon_button(icons::LuGitBranch, "Branch from here", branch),
            )}
        </ui::Show>
    }
    .into_any()
}

#[component]
fn AssistantMessage(thread: Thread, row: Row) -> impl IntoView {
    let message = RwSignal::from(row.message);
    let reasoning = RwSignal::from(row.reasoning);
    let blocks = row.blocks;
    let footer = Memo::new(move |_| message.with(|message| message.footer.clone()));
    let can_retry = move || offers_retry(thread, message.with(|message| message.id));
    let open_path = move |event: &web_sys::Event| {
        show_footnote(event);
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
    let blocks = move || blocks.get().into_iter().enumerate();
    view! {
        <ui::Show when=move || reasoning.with(|reasoning| !reasoning.trim().is_empty())>
            <details class="line">
                <summary>{ui::icon(icons::LuBrain)} <span class="verb">"Reasoning"</span></summary>
                <p class="literal muted opened">{reasoning}</p>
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
        {move || footer.get().and_then(|footer| changed_files(thread, footer.changed))}
        <div class="after">
            {move || footer.get().map(|footer| turn_details(thread, footer))}
            <div class="actions">
                {shared_actions(thread, message)}
                <ui::Show when=can_retry>
                    {ui::needs(
                        ui::Access::Chat,
                        ui::icon_button(icons::LuRotateCcw, "Answer again", move || thread.retry()),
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

fn changed_files(thread: Thread, paths: Vec<String>) -> Option<AnyView> {
    let chip =
        |path: String| ui::button("chip", path.clone(), move || thread.show_file(path.clone()));
    if paths.is_empty() {
        return None;
    }
    let chips = paths.into_iter().map(chip).collect_view();
    let list = view! {
        <div class="buttons changed">
            <span class="label">"Changed"</span>
            {chips}
        </div>
    };
    Some(list.into_any())
}

/// Where the turn really ran, as its worker reported it.
fn turn_details(thread: Thread, footer: Footer) -> AnyView {
    let Footer {
        model,
        usage,
        cwd,
        home,
        database,
        ..
    } = footer;
    let used = ui::short_number(usage.context_used);
    let limit = ui::short_number(usage.context_limit);
    let input = ui::short_number(usage.input_tokens);
    let output = ui::short_number(usage.output_tokens);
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
