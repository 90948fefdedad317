//! What Stoa's own commands answer.

stoa_model::sentences! {
    terminal_only(name) = "/{name} works only in Hermes' terminal.";
    see_page(title, address) = "That is on the page {title}, at {address}.";
    reloading() = "Keys, MCP servers, plugins and skills are loaded anew for the next turn that \
        begins while nothing else is running in this profile.";
    usage_shown(input, output) = "This conversation has used {input} tokens in and {output} out.";
    person_shown(name, access, profile) = "You are {name}. Your access to {profile} is: {access}.";
    use_export() = "To save this conversation, choose Export in its menu.";
    use_changes_panel() = "The Changes panel shows what is uncommitted, and what each turn changed.";
    use_worktree_choice() = "To work in a worktree, start a new chat, and choose one with its directory.";
    no_command_matches(query) = "No command matches {query}.";
    mistyped_command(name, nearest) = "There is no command /{name}. Did you mean /{nearest}?";
    unknown_command(name) = "There is no command /{name}. /help lists them.";
    title_shown(title) = "The title is: {title}";
    title_set(title) = "The title is now: {title}";
    working_in(path) = "Working in {path}.";
    task_started(task) = "Started the background task {task}.";
    effort_shown(effort) = "Reasoning effort is {effort} in this conversation.";
    effort_set(effort) = "Reasoning effort is now {effort} in this conversation.";
    model_shown(model, provider) = "The model is {model} from {provider}.";
    model_set(model, provider) = "The model is now {model} from {provider}.";
    yolo_on() = "Commands now run without approval in this conversation, maybe even after a \
        restart. /yolo ends that.";
    yolo_off() = "Commands need approval again.";
    memory_usage() =
        "/memory takes pending, diff <id>, approve <id>, reject <id> and approval <on|off>.";
    history_empty() = "Nothing has been said yet.";
    #[expect(clippy::too_many_arguments, reason = "one for each line")]
    status_shown(title, id, model, cwd, home, created, updated, input, output, running) =
        "Title: {title}\n\
        Conversation: {id}\n\
        Model: {model}\n\
        Directory: {cwd}\n\
        Home: {home}\n\
        Created: {created}\n\
        Updated: {updated}\n\
        Tokens: {input} in, {output} out\n\
        Running: {running}";
    context_shown(used, limit, parts) = "{used} of {limit} tokens of context are used.{parts}";
    goal_paused() = "Goal paused.";
    goal_resumed() = "Goal resumed.";
    goal_cleared() = "Goal cleared.";
    no_goal_set() = "No goal is set.";
    skills_empty() = "This profile has no skills yet.";
    no_skill_matches(query) = "No skill matches {query}.";
}
