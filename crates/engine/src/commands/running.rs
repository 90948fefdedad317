//! `/agents` and `/stop`. Hermes' own look at every conversation's processes, or at none.

use stoa_model::{BackgroundProcess, Result, Sentence};

use crate::{conversation::Conversation, scope::Chat};

/// Lists what the page shows as running: the turn, the tasks and the background processes.
pub(super) async fn list(conversation: Option<&Conversation<Chat>>) -> Result<Sentence> {
    let Some(conversation) = conversation else {
        return Ok(sentences::nothing_running());
    };
    let mut lines = Vec::new();
    if conversation.status().await?.running {
        lines.push(sentences::turn_listed().text);
    }
    for task in conversation.tasks().await? {
        if task.running {
            lines.push(sentences::task_listed(task.goal).text);
        }
    }
    for process in running_processes(conversation).await? {
        lines.push(sentences::process_listed(process.command).text);
    }
    if lines.is_empty() {
        return Ok(sentences::nothing_running());
    }
    Ok(sentences::running_listed(lines.join("\n")))
}

/// Stops the turn and the background processes, and lists what it has stopped.
pub(super) async fn stop(conversation: Option<&Conversation<Chat>>) -> Result<Sentence> {
    let Some(conversation) = conversation else {
        return Ok(sentences::nothing_to_stop());
    };
    let mut lines = Vec::new();
    if conversation.status().await?.running {
        lines.push(sentences::turn_listed().text);
    }
    conversation.stop().await?;
    let processes = running_processes(conversation).await?;
    // All at once, so that one which will not end neither delays nor spares the others.
    let stopping = processes
        .iter()
        .map(|process| conversation.stop_process(&process.id));
    for stopped in futures::future::join_all(stopping).await {
        stopped?;
    }
    for process in processes {
        lines.push(sentences::process_listed(process.command).text);
    }
    if lines.is_empty() {
        return Ok(sentences::nothing_to_stop());
    }
    Ok(sentences::stopped_listed(lines.join("\n")))
}

async fn running_processes(conversation: &Conversation<Chat>) -> Result<Vec<BackgroundProcess>> {
    let mut processes = conversation.processes().await?;
    processes.retain(|process| process.running);
    Ok(processes)
}

mod sentences {
    stoa_model::sentences! {
        nothing_running() = "Nothing is running in this conversation.";
        nothing_to_stop() = "This conversation has no turn and no background process to stop.";
        running_listed(lines) = "Running in this conversation:\n{lines}";
        stopped_listed(lines) = "Stopped:\n{lines}";
        turn_listed() = "The agent's turn";
        task_listed(goal) = "Task: {goal}";
        process_listed(command) = "Process: {command}";
    }
}
