// Fills the profile `a` with the long, mixed content of some weeks' work, to look at the pages with.

import { execFileSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";

import { expect, run, say, tool } from ".";
import { RICH_REPLY } from "./rich-reply";
import type { Stoa } from "./stoa";

const TITLES = [
  "Why does the nightly export take four hours since the move to the new database host?",
  "Plan a week in Lisbon",
  "整理会议记录并起草给客户的回复",
  "Compare heat pumps for a 1930s terrace",
  "Fix the flaky login test",
];
const REGIONS = ["North", "South", "East", "West", "Highlands and Islands"];
const SALES = ["Date,Region,Orders,Revenue,Note"].concat(
  Array.from({ length: 240 }, (_, n) => {
    const day = new Date(Date.UTC(2026, 0, 1 + n)).toISOString().slice(0, 10);
    const note = n % 9 === 2 ? "Bank holiday; the warehouse shipped half of the usual volume" : "";
    return `${day},${REGIONS[n % 5]},${(n * 37) % 211},"$${((n * 7919) % 40000).toLocaleString("en")}.50",${note}`;
  }),
);
const SCRIPT = `"""Sums the orders of each region."""

import csv
from collections import Counter


def totals(path: str) -> Counter[str]:
    with open(path, newline="") as file:
        rows = list(csv.DictReader(file))
    return Counter({row["Region"]: int(row["Orders"]) for row in rows})  # The last row wins, which is wrong.
`;
const PAGE = `<!doctype html><link rel="stylesheet" href="site.css"><h1>Orders by region</h1><main></main>
<script>for (const [name, n] of [["North", 82], ["South", 64], ["East", 47], ["West", 30]])
  document.querySelector("main").insertAdjacentHTML("beforeend", \`<p style="width:\${n}%">\${name} \${n}</p>\`)</script>`;
const CHART = `<svg xmlns="http://www.w3.org/2000/svg" width="640" height="280"><rect width="640" height="280" fill="#f4f2ed"/>
<polyline points="20,240 140,180 260,200 380,110 500,130 620,40" fill="none" stroke="#1f56a8" stroke-width="4"/></svg>`;
const FENCE = "```";
const REPORT = `The totals were wrong because each row **replaced** the one before it. They add up now, and \`report/index.html\` charts them.

${FENCE}mermaid
flowchart LR
  A[sales.csv] --> B[Read the rows] --> C{Valid?}
  C -->|yes| D[Sum by region] --> E[Draw the chart] --> F[Publish]
  C -->|no| G[Log and skip]
${FENCE}

The share of a region is $s_r = \\frac{o_r}{\\sum_i o_i}$. Press <kbd>F5</kbd> to run it again.`;
const SKILL = "---\nname: monthly-report\ndescription: Build the monthly sales report\n---\n\n# Monthly report\n\n1. Read `sales.csv`.\n2. Sum by region.\n";

export interface Showcase {
  /** The ids of a long piece of work, of a reply with one of everything, and of one that waits. */
  work: string;
  rich: string;
  waiting: string;
}

/** Has a turn, and then takes the model's script out of the stored message. */
async function turn(stoa: Stoa, title: string, script: string): Promise<string> {
  const id = await stoa.submit("a", `${title} ${script}`);
  const running = async () => (await stoa.call("read_conversation", { profile: "a", id })).running;
  await expect.poll(running, { timeout: 150_000 }).toBe(false);
  const code = "import sqlite3, sys; db = sqlite3.connect(sys.argv[1]); db.execute(sys.argv[2], sys.argv[3:]); db.commit()";
  const update = "UPDATE messages SET content = ? WHERE session_id = ? AND role = 'user'";
  execFileSync("python3", ["-c", code, stoa.home("a", "state.db"), update, title, id]);
  await stoa.call("rename", { profile: "a", id, title });
  return id;
}

function writeWorkspace(stoa: Stoa): void {
  const files = { "sales.csv": SALES.join("\n"), "totals.py": SCRIPT, "chart.svg": CHART, "notes/plan.md": `${RICH_REPLY}\n\n![Trend](../chart.svg)` };
  for (const [name, text] of Object.entries(files)) {
    fs.mkdirSync(path.dirname(stoa.workspace("a", name)), { recursive: true });
    fs.writeFileSync(stoa.workspace("a", name), text);
  }
  const commit = "git init -qb fix/regional-totals && git add . && git -c user.name=Stoa -c user.email=stoa@example.com commit -qm Start";
  execFileSync("sh", ["-c", commit], { cwd: stoa.workspace("a") });
  for (const name of ["release-notes", "reconcile-supplier-invoices-with-deliveries", "weekly-review"]) {
    fs.mkdirSync(stoa.home("a", `skills/${name}`), { recursive: true });
    fs.writeFileSync(stoa.home("a", `skills/${name}/SKILL.md`), SKILL.replace("monthly-report", name));
  }
  fs.mkdirSync(stoa.home("a", "memories"), { recursive: true });
  fs.writeFileSync(stoa.home("a", "memories/MEMORY.md"), "Reports are due on the first working day.\n§\nRevenue is in US dollars.");
}

export async function fill(stoa: Stoa): Promise<Showcase> {
  stoa.configure("a", { skills: { write_approval: true }, approvals: { timeout: 3600 } });
  writeWorkspace(stoa);
  stoa.store("a", Object.fromEntries(TITLES.map((title, n) => [`old${n}`, [title, "The report is in the notes."]])));
  await stoa.call("save_job", { profile: "a", job: { name: "Morning digest", prompt: "Sum up yesterday's orders, and name anything unusual.", schedule: "0 8 * * 1-5" } });
  await stoa.call("invite", { name: "reviewer", grants: [{ profile: "a", access: "read" }] });
  await turn(stoa, "Translate the brochure", "[[fail 401 The key is not valid]]");
  const rich = await turn(stoa, "Work out the loan", `${say(RICH_REPLY)}${say(`\n\nMEDIA:${stoa.workspace("a", "chart.svg")}`)}`);
  const steps = [
    "[[think The totals look too small, so I should read the script first.]]",
    tool("read_file", { path: "totals.py" }),
    ...REGIONS.map((region) => run(`grep -c "${region}" sales.csv`)),
    say("Each row overwrites the last. I will sum them."),
    tool("patch", { path: "totals.py", old_string: SCRIPT.split("\n").at(-2), new_string: '    sums = Counter()\n    for row in rows:\n        sums[row["Region"]] += int(row["Orders"])\n    return sums' }),
    run("python3 -m missing_checker totals.py"),
    tool("write_file", { path: "report/index.html", content: PAGE }),
    tool("write_file", { path: "report/site.css", content: "body { font-family: sans-serif }\np { padding: 8px; background: #cfe0f7 }\n" }),
    run("cp sales.csv report/orders.csv"),
    tool("skill_manage", { action: "create", name: "monthly-report", content: SKILL }),
  ];
  const work = await turn(stoa, "The regional totals in the sales report look too small. Fix them, and chart the result.", steps.join("") + say(REPORT));
  await stoa.call("mark", { profile: "a", ids: ["old1"], marking: { add_tag: "travel" } });
  const waiting = await stoa.submit("a", `Clear out the old builds ${run("rm -rf build/2025-* dist")}`);
  await stoa.call("rename", { profile: "a", id: waiting, title: "Clear out the old builds" });
  return { work, rich, waiting };
}
