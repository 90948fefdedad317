//! Walks each Hermes' whole catalogue of commands.

use crate::harness::*;

async fn menu(profile: Profile<'_>) -> Vec<String> {
    each(
        &profile.call("complete", json!({"text": "/"})).await,
        "text",
    )
}

/// What Hermes' helper says when it has no part in the conversation, or does not know a command.
const FALSE_ANSWERS: [&str; 5] = [
    "Unknown command",
    "No active agent",
    "No conversation",
    "no command /",
    "Traceback",
];

#[tokio::test]
async fn every_command_of_hermes_does_its_job_opens_a_page_or_is_not_offered() {
    let stoa = Stoa::start().await;
    let a = stoa.profile("a");
    let registry = "from hermes_cli.commands import COMMAND_REGISTRY\n\
                    print(*(f'/{each.name}' for each in COMMAND_REGISTRY if not each.gateway_only))";
    let catalogue = a.hermes(registry);
    let offered = menu(a).await;
    let config = a.read("config.yaml");
    let chat = a.say("one").await;
    let mut faults = Vec::new();

    let mut commands = Vec::from_iter(offered.iter().map(String::as_str));
    commands.extend(
        catalogue
            .split_whitespace()
            .filter(|command| !offered.iter().any(|own| own == command)),
    );
    for command in commands {
        if chat.said().await.is_empty() {
            chat.say("one").await;
        }
        let request = json!({"conversation": chat.id, "text": command, "key": new_key()});
        let reply = a.try_call("submit", request).await;
        chat.idle().await;
        let said = match &reply {
            Ok(reply) => text(&reply["output"]),
            Err(refusal) if refusal.status < 500 => refusal.message.clone(),
            Err(_) => String::new(),
        };
        let has_box = said.contains(|letter| ('\u{2500}'..='\u{257f}').contains(&letter));
        let page = reply.as_ref().ok().and_then(|reply| reply["page"].as_str());
        let has_page = match page {
            Some(page) => stoa.get(page).await.status() == 200,
            None => true,
        };
        if said.trim().is_empty()
            || has_box
            || !has_page
            || FALSE_ANSWERS.iter().any(|answer| said.contains(answer))
        {
            faults.push(format!("{command}: {reply:?}"));
        }
    }

    assert!(faults.is_empty(), "{faults:#?}");
    for command in [
        "/statusbar",
        "/skin",
        "/verbose",
        "/hatch",
        "/mouse",
        "/quit",
    ] {
        assert!(!offered.contains(&command.to_owned()));
        assert!(
            chat.command(command)
                .await
                .ends_with("only in Hermes' terminal.")
        );
    }
    assert_eq!(a.read("config.yaml"), config);
    assert!(chat.command("/help").await.lines().all(|line| {
        offered
            .iter()
            .any(|own| line.starts_with(&format!("{own}: ")))
    }));
}

#[tokio::test]
async fn the_menu_has_every_skill_and_puts_first_what_this_profile_runs_most() {
    let stoa = Stoa::start().await;
    let a = stoa.profile("a");
    for number in 0..60 {
        super::add_skill(a, &format!("skill-{number}"));
    }
    assert_eq!(menu(a).await[0], "/new");

    for command in [
        "/whoami", "/cron", "/cron", "/nothing", "/nothing", "/nothing",
    ] {
        a.command(command).await;
    }
    stoa.restart();

    let ranked = menu(a).await;
    assert_eq!(ranked[..3], ["/cron", "/whoami", "/new"]);
    assert!(ranked.contains(&"/skill-59".to_owned()) && ranked.contains(&"/undo".to_owned()));
    assert_eq!(menu(stoa.profile("b")).await[0], "/new");
}
