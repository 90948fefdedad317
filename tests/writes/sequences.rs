//! For any sequence of staged writes, what approval writes is what the preview showed.
//!
//! The sequences are seeded. `STOA_TEST_SEED` chooses others.

use std::collections::BTreeMap;

use fastrand::Rng;

use super::*;

const ROUNDS: usize = 3;
const WRITES_PER_ROUND: usize = 14;
const NAMES: [&str; 3] = ["north", "south", "west"];
const PATHS: [&str; 2] = ["references/guide.md", "scripts/run.sh"];

/// The lines of each file of the skills and the memory, by its path.
type Files = BTreeMap<String, Vec<String>>;

/// Makes up writes that mostly apply, on top of each other.
struct Author {
    chance: Rng,
    hermes: Hermes,
    /// How many words have been made up, so that each is new.
    words: usize,
}

impl Author {
    fn word(&mut self) -> String {
        self.words += 1;
        format!("word{}x", self.words)
    }

    fn pick<Item: Copy>(&mut self, items: &[Item]) -> Item {
        items[self.chance.usize(..items.len())]
    }

    fn skill(&mut self, name: &str) -> String {
        let header = format!("---\nname: {name}\ndescription: Goes {name}\n---\n");
        let steps = "    first  step\n    second step\n";
        format!("{header}\n{}\n{steps}{}\n", self.word(), self.word())
    }

    /// A patch whose old text has other white space than the file.
    fn patch(&mut self) -> Value {
        let loosely = [
            "first  step\nsecond step",
            "first step",
            "\tfirst  step\n\tsecond step",
            "  second step  ",
        ];
        let old = self.pick(&loosely);
        let new = format!("{old}\n{}", self.word());
        json!({"action": "patch", "old_string": old, "new_string": new})
    }

    fn skill_write(&mut self) -> String {
        let name = self.pick(&NAMES);
        let path = self.pick(&PATHS);
        let mut arguments = match self.chance.usize(..10) {
            0 => json!({"action": "create", "content": self.skill(name)}),
            1 => json!({"action": "create", "content": self.skill(name), "category": "maps"}),
            2 => json!({"action": "edit", "content": self.skill(name)}),
            3 | 4 => {
                json!({"action": "write_file", "file_path": path, "file_content": self.word()})
            }
            5 => json!({"action": "remove_file", "file_path": path}),
            6 => json!({"action": "delete"}),
            _ => self.patch(),
        };
        arguments["name"] = json!(name);
        tool("skill_manage", arguments)
    }

    fn memory_write(&mut self, entries: &[&str]) -> String {
        let old = self.pick(entries);
        let new = self.word();
        let arguments = match self.chance.usize(..4) {
            0 => self.hermes.rewrite_memory(old, &new),
            1 => json!({"action": "remove", "target": "memory", "old_text": old}),
            _ => json!({"action": "add", "target": self.pick(&["memory", "user"]), "content": new}),
        };
        tool("memory", arguments)
    }

    /// The directives for one turn.
    fn turn(&mut self, memory: &str) -> String {
        let entries: Vec<_> = memory.split("\n§\n").collect();
        let write = |_| match self.chance.usize(..3) {
            0 => self.memory_write(&entries),
            _ => self.skill_write(),
        };
        (0..WRITES_PER_ROUND).map(write).collect()
    }
}

fn files_of(profile: Profile<'_>) -> Files {
    let mut files = Files::new();
    for folder in ["skills", "memories"] {
        for (path, bytes) in files_under(&profile.home().join(folder)) {
            let path = path.strip_prefix(profile.home()).unwrap().to_str().unwrap();
            let is_hermes_own = path.contains("/.") || path.ends_with(".lock");
            if !is_hermes_own {
                let content = String::from_utf8(bytes).unwrap();
                files.insert(path.to_owned(), content.lines().map(Into::into).collect());
            }
        }
    }
    files
}

/// The text of those lines of a diff that have one of these marks.
fn marked(lines: &[Value], marks: &[&str]) -> Vec<String> {
    let span = |span: &Value| text(span.get("plain").unwrap_or(&span["changed"]));
    let line = |line: &Value| line["spans"].as_array().unwrap().iter().map(span).collect();
    let is_marked = |line: &&Value| marks.iter().any(|mark| line["change"] == *mark);
    lines.iter().filter(is_marked).map(line).collect()
}

/// Applies a write's diffs as a reader would: each hunk where its old lines stand.
fn apply_diffs(files: &mut Files, write: &Value) {
    for file in write["files"].as_array().unwrap() {
        let path = text(&file["path"]);
        assert_eq!(file["created"], !files.contains_key(&path), "{write}");
        let lines = files.entry(path.clone()).or_default();
        let diff = file["lines"].as_array().unwrap();
        for hunk in diff.split(|line| line["change"] == "gap") {
            let old = marked(hunk, &["same", "removed"]);
            let start = (0..=lines.len()).find(|at| lines[*at..].starts_with(&old));
            let start = start.unwrap_or_else(|| panic!("{old:?} is not in {lines:?}"));
            lines.splice(start..start + old.len(), marked(hunk, &["same", "added"]));
        }
        if file["deleted"] == true {
            assert_eq!(files.remove(&path), Some(Vec::new()));
        }
    }
}

/// Every line with its file's path, sorted, and without the separators of a memory.
fn sorted(lines: impl IntoIterator<Item = (String, Vec<String>)>) -> Vec<String> {
    let mut all = Vec::new();
    for (path, lines) in lines {
        let kept = lines.iter().filter(|line| *line != "§");
        all.extend(kept.map(|line| format!("{path}: {line}")));
    }
    all.sort();
    all
}

fn lines_of(write: &Value, mark: &str) -> Files {
    let of_file = |file: &Value| {
        let lines = marked(file["lines"].as_array().unwrap(), &[mark]);
        (text(&file["path"]), lines)
    };
    let files = write["files"].as_array().unwrap();
    files.iter().map(of_file).collect()
}

/// Approves one write ahead of its turn. Its context may be missing, but not a line of its change.
async fn approve_alone(profile: Profile<'_>, write: &Value) {
    let before = files_of(profile);

    let outcome = decide(profile, std::slice::from_ref(write), "approve").await;

    let after = files_of(profile);
    if outcome == ["approved"] {
        assert_eq!(
            sorted(after.into_iter().chain(lines_of(write, "removed"))),
            sorted(before.into_iter().chain(lines_of(write, "added"))),
            "{write}"
        );
    } else {
        assert_eq!(after, before, "{write}");
    }
}

/// Approves all that waits, and rejects what had no preview. Returns how many were applied.
async fn approve_all(profile: Profile<'_>) -> usize {
    let mut expected = files_of(profile);
    let writes = pending(profile).await;
    let mut outcomes = Vec::new();
    for write in &writes {
        apply_diffs(&mut expected, write);
        outcomes.push(match text(&write["state"]["kind"]).as_str() {
            "ready" | "stale" => "approved",
            "blocked" => "failed",
            _ => panic!("no preview: {write}"),
        });
    }

    assert_eq!(decide(profile, &writes, "approve").await, outcomes);

    assert_eq!(files_of(profile), expected, "{writes:#?}");
    let rejected = decide(profile, &writes, "reject").await;
    assert_eq!(files_of(profile), expected);
    rejected.iter().filter(|outcome| *outcome == "gone").count()
}

#[tokio::test]
async fn what_approval_writes_is_what_the_preview_showed() {
    let seed = std::env::var("STOA_TEST_SEED").map_or(7, |seed| seed.parse().unwrap());
    println!("STOA_TEST_SEED={seed}");
    let stoa = gated().await;
    let a = stoa.profile("a");
    let mut author = Author {
        chance: Rng::with_seed(seed),
        hermes: stoa.hermes,
        words: 0,
    };
    for name in &NAMES[..2] {
        a.write(&format!("skills/{name}/SKILL.md"), &author.skill(name));
        a.write(&format!("skills/{name}/{}", PATHS[0]), &author.word());
    }
    a.write("memories/MEMORY.md", "tea\n§\nrain\n§\nchess\n§\nboats");

    let mut applied = 0;
    for _ in 0..ROUNDS {
        let untouched = files_of(a);
        a.say(&author.turn(&a.read("memories/MEMORY.md"))).await;
        let writes = pending(a).await;
        assert_eq!(files_of(a), untouched);

        approve_alone(a, &writes[author.chance.usize(..writes.len())]).await;
        applied += approve_all(a).await;
    }

    println!("{applied} writes were applied");
    assert!(applied >= ROUNDS, "too few writes had a preview");
}
