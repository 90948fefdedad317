//! What Stoa's own commands answer.

stoa_model::sentences! {
    terminal_only(name) = "/{name} works only in Hermes' terminal.";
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
