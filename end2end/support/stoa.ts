// A Stoa of a test's own, with the real Hermes, the profiles `default`, `a` and `b`, and a scripted model.

import { type ChildProcess, execFileSync, spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import readline from "node:readline";

export const TOKEN = "test-token";
export const BINARY = process.env.STOA_BINARY ?? path.join(import.meta.dirname, "../../target/debug/stoa");
const INSTALLS = process.env.STOA_TEST_INSTALLS ?? path.join(os.homedir(), ".cache/stoa-dev");
const HERMES = path.join(INSTALLS, `hermes-${process.env.STOA_TEST_HERMES ?? "0.22"}`);
const PYTHON = path.join(HERMES, "bin/python");
/** The command line of a server that is made with the official SDK. */
export const MCP_SERVER = `'${INSTALLS}/hermes-0.19/bin/python' '${path.join(import.meta.dirname, "../../tests/mcp_server.py")}'`;

type Json = Record<string, unknown>;

async function printed(child: ChildProcess, pattern: RegExp): Promise<string> {
  if (!child.stdout) throw new Error("the output is not piped");
  for await (const line of readline.createInterface(child.stdout)) {
    const found = pattern.exec(line);
    if (found) return found[1];
  }
  throw new Error(`it ended without printing ${pattern}`);
}

async function end(child: ChildProcess | undefined): Promise<void> {
  if (child?.kill()) await once(child, "exit");
}

export class Stoa {
  readonly folder = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), "stoa-browser-")));
  url = "";
  modelUrl = "";
  private model?: ChildProcess;
  private server?: ChildProcess;

  async furnish(): Promise<void> {
    this.model = spawn(BINARY, ["scripted-model", ...["default", "a", "b"].map((name) => this.home(name))]);
    this.modelUrl = await printed(this.model, /(.+)/);
    // As in the home that 0.22 was installed in.
    fs.symlinkSync(path.join(INSTALLS, "hermes-0.22/user/.hermes/installs"), this.home("default", "installs"));
    // It saves each new home a second.
    const tools = "cache/tool_discovery_cache.json";
    const listed = path.join(HERMES, "user/.hermes", tools);
    for (const name of fs.existsSync(listed) ? ["default", "a", "b"] : []) fs.copyFileSync(listed, this.home(name, tools));
  }

  /** A restart keeps the port, so that open tabs find it again. */
  async start(args: string[] = [], env: Record<string, string> = {}): Promise<void> {
    await this.stop();
    this.server = spawn(BINARY, args, {
      cwd: this.folder,
      stdio: ["ignore", "pipe", "ignore"],
      env: {
        // All that Stoa gets is the command that Hermes' installer puts on PATH.
        PATH: `${HERMES}/user/.local/bin:/usr/local/bin:/usr/bin:/bin`,
        HOME: this.folder,
        HERMES_HOME: this.home("default"),
        STOA_DATA_DIR: path.join(this.folder, "data"),
        STOA_PORT: this.url ? new URL(this.url).port : "0",
        STOA_TOKEN: TOKEN,
        STOA_DRAIN: "0",
        HERMES_DISABLE_LAZY_INSTALLS: "1",
        AWS_EC2_METADATA_DISABLED: "true",
        ...env,
      },
    });
    this.url = await printed(this.server, /listening on (.+)\//);
    this.server.stdout?.resume();
  }

  async stop(): Promise<void> {
    await end(this.server);
  }

  async remove(): Promise<void> {
    await Promise.all([this.stop(), end(this.model)]);
    fs.rmSync(this.folder, { recursive: true, force: true, maxRetries: 5 });
  }

  home(profile: string, file = ""): string {
    return path.join(this.folder, "hermes", profile === "default" ? "" : `profiles/${profile}`, file);
  }

  workspace(profile: string, file = ""): string {
    return path.join(this.folder, profile === "default" ? "hermes-workspace" : `hermes-${profile}-workspace`, file);
  }

  /** The text of each file in a profile's home. */
  files(profile: string): Record<string, string> {
    const entries = fs.readdirSync(this.home(profile), { recursive: true, withFileTypes: true });
    const files = entries.filter((entry) => entry.isFile()).map((entry) => path.join(entry.parentPath, entry.name));
    return Object.fromEntries(files.map((file) => [file, fs.readFileSync(file, "utf8")]));
  }

  /** For a profile that a test has made on the page, which lacks the caches that keep Hermes on loopback. */
  keepOffline(profile: string): void {
    for (const cache of [".update_check", "models_dev_cache.json", "cache"]) {
      fs.cpSync(this.home("b", cache), this.home(profile, cache), { recursive: true });
    }
  }

  configure(profile: string, sections: Record<string, Json | null>): void {
    const config = JSON.parse(fs.readFileSync(this.home(profile, "config.yaml"), "utf8"));
    for (const [name, values] of Object.entries(sections)) config[name] = values && { ...config[name], ...values };
    fs.writeFileSync(this.home(profile, "config.yaml"), JSON.stringify(config, null, 2));
  }

  /** Has the scripted service transcribe and speak for a profile, with a key of that profile's own. */
  setUpSpeech(profile: string): void {
    const section = { provider: "openai", openai: { base_url: this.modelUrl, api_key: `speech-key-of-${profile}` } };
    this.configure(profile, { stt: section, tts: section });
    fs.appendFileSync(this.home(profile, ".env"), `VOICE_TOOLS_OPENAI_KEY=speech-key-of-${profile}\n`);
  }

  /** What the scripted service was asked to transcribe, which has a `file`, and to speak, which has an `input`. */
  async speech(): Promise<{ key: string; file?: string; input?: string }[]> {
    const requests = (await (await fetch(`${this.modelUrl}/audio/requests`)).json()) as { key: string; body: Json }[];
    return requests.map(({ key, body }) => ({ key, ...body }));
  }

  /** Conversations as Hermes' terminal stores them, by id, with the user and the agent speaking in turn. */
  store(profile: string, conversations: Record<string, string[]>): void {
    const code = `
import json, sys
from hermes_state import SessionDB
db = SessionDB()
for name, said in json.load(sys.stdin).items():
    db.create_session(name, source="cli")
    for n, text in enumerate(said):
        db.append_message(name, ["user", "assistant"][n % 2], text)`;
    execFileSync(PYTHON, ["-c", code], { input: JSON.stringify(conversations), env: { HERMES_HOME: this.home(profile) } });
  }

  /** A conversation of one turn with this many commands. */
  storeCalls(profile: string, id: string, count: number): void {
    const code = `
import json, sys
from hermes_state import SessionDB
db, name = SessionDB(), sys.argv[1]
db.create_session(name, source="cli")
db.append_message(name, "user", "Go")
for n in range(int(sys.argv[2])):
    call = {"id": str(n), "function": {"name": "terminal", "arguments": json.dumps({"command": "ls"})}}
    db.append_message(name, "assistant", "", tool_calls=[call])
    db.append_message(name, "tool", "notes.md", tool_call_id=str(n))
db.append_message(name, "assistant", "Done.")`;
    execFileSync(PYTHON, ["-c", code, id, String(count)], { env: { HERMES_HOME: this.home(profile) } });
  }

  async call<Reply = Json>(name: string, request: Json): Promise<Reply> {
    const init = { method: "POST", headers: { authorization: `Bearer ${TOKEN}` }, body: JSON.stringify(request) };
    const response = await fetch(`${this.url}/api/${name}`, init);
    if (!response.ok) throw new Error(`${name}: ${await response.text()}`);
    return (await response.json()) as Reply;
  }

  async submit(profile: string, text: string, conversation?: string): Promise<string> {
    return (await this.call<{ conversation: string }>("submit", { profile, conversation, text, key: randomUUID() })).conversation;
  }

  async listed(profile: string): Promise<string[]> {
    return (await this.call<{ items: { id: string }[] }>("list_conversations", { profile })).items.map((row) => row.id);
  }

  /** What the model was asked for a reply. Only those requests offer it tools. */
  async turns(): Promise<Json[]> {
    const requests = (await (await fetch(`${this.modelUrl}/requests`)).json()) as { body: Json }[];
    return requests.map((request) => request.body).filter((body) => body.tools);
  }
}
