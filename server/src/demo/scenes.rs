//! What the scripted model does for each prompt of the tour.

use std::collections::HashMap;

use serde_json::{Value, json};
use stoa_app::TOUR;

pub const STAGES_A_SKILL: &str = "Remember how we write release notes";

/// The script for each prompt.
pub fn all() -> HashMap<String, String> {
    let tour: [String; TOUR.len()] = [
        approval(),
        plan(),
        question(),
        skill(WEEKLY_REVIEW),
        chart(),
    ];
    let mut scenes = HashMap::new();
    for (stop, scene) in TOUR.iter().zip(tour) {
        scenes.insert(stop.prompt.to_owned(), scene);
    }
    scenes.insert(STAGES_A_SKILL.to_owned(), skill(RELEASE_NOTES));
    scenes
}

fn say(text: &str) -> String {
    format!("[[pace 25]][[say {}]]", json!(text))
}

fn tool(name: &str, arguments: Value) -> String {
    format!("[[tool {name} {arguments}]]")
}

fn approval() -> String {
    [
        "[[pace 25]][[think Deleting cannot be undone, so I should look before I \
         remove anything.]]"
            .to_owned(),
        say("I will look at what is there first."),
        tool("terminal", json!({"command": "ls -l build"})),
        tool("terminal", json!({"command": "rm -rf build && ls"})),
        say(
            "Hermes asked you before it ran `rm -rf`. Open the steps above to see what \
             the tool really returned.",
        ),
    ]
    .concat()
}

fn plan() -> String {
    let todos = |first: &str, second: &str| {
        let todos = json!([
            {"id": "1", "content": "Read the notes", "status": first},
            {"id": "2", "content": "Sort them by urgency", "status": second},
        ]);
        tool("todo", json!({"todos": todos}))
    };
    [
        todos("in_progress", "pending"),
        "[[sleep 600]]".to_owned(),
        tool("read_file", json!({"path": "notes.md"})),
        todos("completed", "in_progress"),
        "[[sleep 600]]".to_owned(),
        todos("completed", "completed"),
        say(
            "Two things are on your list:\n\n| Task | When | Why |\n|---|---|---|\n\
             | Renew the domain | Today | It cannot wait |\n\
             | Water the tomatoes | This evening | Less is lost to the sun |\n\n\
             To see when the domain runs out:\n\n```sh\nwhois example.com | grep -i expir\n```",
        ),
    ]
    .concat()
}

fn question() -> String {
    let mut asked = json!({
        "question": "Who is the summary for?",
        "choices": ["Just me", "My team", "A customer"],
    });
    // Hermes 0.19 reads the one question, and later versions the list.
    asked["questions"] = json!([asked.clone()]);
    [
        tool("clarify", asked),
        say(
            "Thank you. A question waits above the composer and in the inbox, and any tab \
             can answer it.",
        ),
    ]
    .concat()
}

fn chart() -> String {
    let write =
        |path: &str, content: &str| tool("write_file", json!({"path": path, "content": content}));
    let times = "Step,Seconds\nFetch,48\nCompile,412\nTest,265\nPackage,31\nUpload,74\n";
    [
        write("build-times.csv", times),
        write("build-times.html", include_str!("build-times.html")),
        tool("terminal", json!({"command": "wc -l build-times.csv"})),
        say(
            "A build takes 830 s, and compiling is half of that. `build-times.html` charts \
             each step. Packaging need not wait for the tests:\n\n\
             ```mermaid\nflowchart LR\n  Compile --> Test & Package --> Upload\n```",
        ),
    ]
    .concat()
}

struct Skill {
    name: &'static str,
    description: &'static str,
    body: &'static str,
}

const WEEKLY_REVIEW: Skill = Skill {
    name: "weekly-review",
    description: "Go through the week's notes",
    body: "# Weekly review\n\n1. Read `notes.md`.\n2. Strike what is done.\n\
           3. Pick three things for next week.\n",
};
const RELEASE_NOTES: Skill = Skill {
    name: "release-notes",
    description: "Write the notes for a release",
    body: "# Release notes\n\n1. List the commits since the last tag.\n2. Put what breaks first.\n\
           3. Give each change one line.\n",
};

fn skill(skill: Skill) -> String {
    let Skill {
        name,
        description,
        body,
    } = skill;
    let content = format!("---\nname: {name}\ndescription: {description}\n---\n\n{body}");
    [
        tool(
            "skill_manage",
            json!({"action": "create", "name": name, "content": content}),
        ),
        say("I have written it as a skill. Nothing is on disk until you approve it."),
    ]
    .concat()
}
