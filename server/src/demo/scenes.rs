//! What the scripted model does for each prompt that the demo sends or suggests.

use serde_json::{Value, json};
use stoa_app::TOUR;
use stoa_script::Scenes;

pub const WELCOMES: &str = "What can I try here?";
pub const FIXES_A_BUG: &str = "Half of 250 g comes out as 124 g. Can you fix the scaler?";
pub const STAGES_A_SKILL: &str = "Remember how we write release notes";
pub const RUNS_AS_A_JOB: &str = "Read my notes, and say what to do first today.";
/// The prompts that `welcome.md` suggests.
const STARTS_A_PROCESS: &str = "Time the eggs";
const IS_A_GOAL: &str = "Plan three dinners";

const FALLBACK: &str = "I am a scripted model, and have no answer to that. Try “Chart the build \
                        times” or “Time the eggs”, or start a new chat for the tour.";

/// The script for each prompt.
pub fn all() -> Scenes {
    let tour: [String; TOUR.len()] = [
        approval(),
        plan(),
        question(),
        skill(WEEKLY_REVIEW),
        chart(),
    ];
    let mut scenes = Scenes::default();
    scenes.fallback = Some(FALLBACK.to_owned());
    for (stop, scene) in TOUR.iter().zip(tour) {
        scenes.add(stop.prompt, scene);
    }
    scenes.add(WELCOMES, say_at_once(include_str!("welcome.md")));
    scenes.add(FIXES_A_BUG, bug_fix());
    scenes.add(STAGES_A_SKILL, skill(RELEASE_NOTES));
    scenes.add(RUNS_AS_A_JOB, morning_list());
    scenes.add(STARTS_A_PROCESS, timer());
    scenes.add(IS_A_GOAL, dinners());
    scenes
}

fn say(text: &str) -> String {
    format!("[[pace 25]]{}", say_at_once(text))
}

fn say_at_once(text: &str) -> String {
    format!("[[say {}]]", json!(text))
}

fn tool(name: &str, arguments: Value) -> String {
    format!("[[tool {name} {arguments}]]")
}

fn run(command: &str) -> String {
    tool("terminal", json!({"command": command}))
}

fn write(path: &str, content: &str) -> String {
    tool("write_file", json!({"path": path, "content": content}))
}

fn patch(path: &str, old: &str, new: &str) -> String {
    tool(
        "patch",
        json!({"path": path, "old_string": old, "new_string": new}),
    )
}

fn approval() -> String {
    [
        "[[pace 25]][[think Deleting cannot be undone, so I should look before I \
         remove anything.]]"
            .to_owned(),
        say("I will look at what is there first."),
        run("ls -l build"),
        run("rm -rf build && ls"),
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
    let times = "Step,Seconds\nFetch,48\nCompile,412\nTest,265\nPackage,31\nUpload,74\n";
    [
        write("build-times.csv", times),
        write("build-times.html", include_str!("build-times.html")),
        run("wc -l build-times.csv"),
        say(
            "A build takes 830 s, and compiling is half of that. `build-times.html` charts \
             each step. Packaging need not wait for the tests:\n\n\
             ```mermaid\nflowchart LR\n  Compile --> Test & Package --> Upload\n```",
        ),
    ]
    .concat()
}

/// It works on the files of the `recipes` folder beside this module.
fn bug_fix() -> String {
    [
        patch(
            "test.sh",
            "check 100 1 3 300\n",
            "check 100 1 3 300\ncheck 250 4 2 125\n",
        ),
        run("sh test.sh"),
        patch(
            "scale.sh",
            "echo $((grams / serves * guests))",
            "# Multiply first: division drops the remainder.\necho $((grams * guests / serves))",
        ),
        run("sh test.sh"),
        say_at_once(
            "I added your case to the tests, and it failed: `scale.sh` divided first, and lost \
             the remainder. It now multiplies first, and all three tests pass.",
        ),
    ]
    .concat()
}

fn morning_list() -> String {
    [
        tool("read_file", json!({"path": "notes.md"})),
        say_at_once("Renew the domain first. The tomatoes can wait until this evening."),
    ]
    .concat()
}

fn timer() -> String {
    let command =
        "for left in $(seq 360 -5 5); do echo \"$left s to go\"; sleep 5; done; echo Ready";
    [
        tool("terminal", json!({"command": command, "background": true})),
        say(
            "Six minutes, from now. The timer is a background process: press **Show**, above \
             the message box, to watch its output or stop it.",
        ),
    ]
    .concat()
}

/// A goal that takes two turns.
fn dinners() -> String {
    let monday = r"printf 'Day,Dinner\nMonday,Shakshuka\n' > dinners.csv";
    let the_rest = r"printf 'Tuesday,Lentil soup\nWednesday,Risotto\n' >> dinners.csv";
    [
        run(monday),
        say("Monday is planned, which leaves two."),
        "[[then]][[sleep 2000]]".to_owned(),
        run(the_rest),
        say("`dinners.csv` has three vegetarian dinners, so the goal is reached."),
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
