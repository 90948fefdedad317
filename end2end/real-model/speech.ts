// Run by `scripts/real-speech`, which names a Python that has Whisper and Piper.

import { spawn } from "node:child_process";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";

import { button, expect, open, replies, said, test } from "../support";
import { withMicrophone } from "../support/microphone";
import { freePort } from "../support/port";

const QUESTION = path.join(os.tmpdir(), `stoa-question-${process.pid}.wav`);
const WORDS = /what is the capital of France/i;

test.use({ launchOptions: withMicrophone(QUESTION) });

test("Whisper understands a question through the microphone, and the answer that is played", async ({ page, stoa }) => {
  test.setTimeout(1_200_000);
  const port = await freePort();
  const url = `http://127.0.0.1:${port}/v1`;
  const script = path.join(import.meta.dirname, "speech_server.py");
  const server = spawn(process.env.STOA_SPEECH_PYTHON ?? "python3", [script, String(port)], { stdio: "inherit" });
  try {
    await expect.poll(() => fetch(url).then(() => true, () => false), { timeout: 900_000 }).toBe(true);
    const question = await fetch(`${url}/audio/speech`, { method: "POST", body: JSON.stringify({ input: "Please tell me, what is the capital of France?" }) });
    fs.writeFileSync(QUESTION, Buffer.from(await question.arrayBuffer()));
    const service = { provider: "openai", openai: { base_url: url, api_key: "none" } };
    stoa.configure("a", { stt: service, tts: service });
    await open(page, `${stoa.url}/p/a`);
    const answer = page.waitForResponse("**/speak", { timeout: 120_000 });

    await button(page, "Talk hands-free").click();

    const asked = (await answer).request().postData() ?? "";
    await expect(said(page).first()).toHaveText(WORDS);
    await expect(replies(page).first()).toHaveText(WORDS);
    const sound = await page.request.post(`${stoa.url}/p/a/speak`, { data: asked });
    const heard = await page.request.post(`${stoa.url}/p/a/transcribe`, { data: await sound.body() });
    expect(await heard.text()).toMatch(/you said/i);
  } finally {
    server.kill();
    fs.rmSync(QUESTION, { force: true });
  }
});
