import type { Page } from "@playwright/test";

import { button, composer, expect, idle, open, ready, replies, run, said, say, send, sidebar, test } from "../support";
import { openMicrophones, played, rig, speak, withMicrophone } from "../support/microphone";

const HEARD = "What does the microphone hear?";
const bar = (page: Page) => page.getByRole("region", { name: "Voice" });

test.use({ launchOptions: withMicrophone() });

test("speech is set up and tested in the settings, and a recording outlasts a failure and a reload", async ({ page, stoa, tolerated }) => {
  tolerated.push(/ERR_FAILED/);
  await open(page, `${stoa.url}/p/a`);
  await composer(page).fill("Typed.");
  await button(page, "Dictate").click();
  await expect(bar(page)).toContainText("Chrome sends your voice to Google");
  await bar(page).getByRole("link", { name: "Set up speech" }).click();
  for (const [name, result] of [["Speech to text", `heard: ${HEARD}`], ["Text to speech", "has spoken a sentence"]]) {
    const form = page.getByRole("form", { name });
    await form.getByRole("combobox").selectOption({ label: "Your own server" });
    await form.getByLabel("Base URL").fill(stoa.modelUrl);
    await form.getByLabel("API key").fill("typed-speech-key");
    await button(form, "Review").click();
    await button(page.getByRole("dialog"), "Save").click();
    await button(form, "Test").click();
    await expect(form).toContainText(result);
  }
  await page.goBack();

  await page.route("**/transcribe", (route) => route.abort());
  await button(page, "Dictate").click();
  await expect(bar(page)).toContainText("0:01");
  await button(bar(page), "Done").click();
  await expect(button(bar(page), "Discard")).toBeVisible();
  await page.unroute("**/transcribe");
  await page.reload();
  await ready(page);
  await button(page, "Dictate").click();
  await button(bar(page), "Try again").click();

  await expect(composer(page)).toHaveValue(`Typed. ${HEARD}`);
  await expect(bar(page)).toBeHidden();
  await button(page, "Dictate").click();
  await expect(bar(page)).toContainText("Listening");
  await button(page, "Cancel dictating").click();
  const sent = await stoa.speech();
  expect(sent.map((request) => request.file)).toEqual(["recording.webm", undefined, "recording.webm"]);
  expect(new Set(sent.map((request) => request.key))).toEqual(new Set(["typed-speech-key"]));
});

test("a spoken question gets a spoken answer, sentence by sentence and without its code, until it is spoken over", async ({ page, stoa }) => {
  for (const profile of ["a", "b"]) stoa.setUpSpeech(profile);
  const spoken = async () => (await stoa.speech()).flatMap((request) => request.input ?? []);
  await rig(page);
  await open(page, `${stoa.url}/p/b`);
  await composer(page).fill("Not for sending.");

  await button(page, "Talk hands-free").click();
  await expect(bar(page)).toContainText("Listening");
  await speak(page);

  await expect(replies(page)).toHaveText([`You said: ${HEARD}`]);
  await expect.poll(() => played(page)).toBe(1);
  await expect(bar(page)).toContainText("Listening");
  await expect(composer(page)).toHaveValue("Not for sending.");
  const long = `This sentence goes on${" and on".repeat(200)}.`.slice(0, 900) + ".";
  await send(page, `${say(`It **begins** here.\n\n\`\`\`sh\nrm code\n\`\`\`\n\n${long} Then a pause`)}[[sleep 600000]]`);
  await expect.poll(() => played(page)).toBe(3);
  expect(await spoken()).toEqual([`You said: ${HEARD}`, "It begins here.", long]);

  await speak(page);
  await expect(page.locator(".docked", { hasText: "Queued" })).toContainText(HEARD);
  await expect(bar(page)).toContainText("The agent is working");
  await button(page, "Stop").click();
  await expect.poll(spoken).toHaveLength(4);
  expect((await spoken())[3]).toBe(`You said: ${HEARD}`);
  expect(new Set((await stoa.speech()).map((request) => request.key))).toEqual(new Set(["speech-key-of-b"]));
  await page.getByRole("link", { name: "New chat" }).click();
  await expect.poll(() => openMicrophones(page)).toBe(0);
  await expect(bar(page)).toBeHidden();
});

test("nothing that is said reaches an approval, a tap stops the voice, and leaving keeps a dictation", async ({ page, stoa }) => {
  stoa.setUpSpeech("a");
  stoa.store("a", { chat: ["hello", `${"A long reply that goes on and on, ".repeat(25)}ends. Next.`], other: ["elsewhere", "hi"] });
  await rig(page);
  await open(page, `${stoa.url}/p/a/c/chat`);
  await replies(page).hover();
  await button(page, "Read aloud").click();
  await expect.poll(() => played(page)).toBe(1);
  await button(page, "Talk hands-free").click();
  await expect(bar(page)).toContainText("Listening");

  await send(page, run("rm -rf sub") + say(`${"Still more words, ".repeat(50)}end. Never heard.`));
  await expect(bar(page)).toContainText("Answer on the screen");
  await speak(page);
  // Longer than the sound and the pause after it.
  await page.waitForTimeout(3000);
  expect((await stoa.speech()).filter((request) => request.file)).toEqual([]);
  await button(page, "Deny").click();
  await idle(page);
  await expect.poll(() => played(page)).toBe(3);
  await page.getByRole("heading", { level: 1 }).click();
  await expect(bar(page)).toContainText("Listening");
  expect(await played(page)).toBe(3);
  await expect(said(page)).toHaveCount(2);

  await button(page, "Dictate").click();
  await expect(bar(page)).toContainText("0:01");
  await sidebar(page).getByRole("link", { name: /elsewhere/ }).click();
  await expect.poll(async () => (await stoa.speech()).at(-1)?.file).toBe("recording.webm");
  await expect(composer(page)).toHaveValue("");
  await page.goBack();
  await expect(composer(page)).toHaveValue(HEARD);
  expect(await openMicrophones(page)).toBe(0);
});

test("the browser's own speech is used only after it has been agreed to", async ({ page, stoa }) => {
  // The real ones call the browser's maker, or need a voice of the system's.
  await page.addInitScript(() => {
    const used: string[] = [];
    class Recognition {
      onresult?: (event: object) => void;
      timer?: number;
      start() {
        const results = [[{ transcript: "/yolo said aloud" }]];
        if (used.push("listened") === 1) this.timer = window.setTimeout(() => this.onresult?.({ type: "result", results }), 300);
      }
      abort() {
        clearTimeout(this.timer);
      }
    }
    Object.assign(window, { used, SpeechRecognition: Recognition });
    speechSynthesis.speak = (utterance) => {
      used.push(utterance.text);
      utterance.dispatchEvent(new Event("end"));
    };
  });
  const used = () => page.evaluate(() => (window as unknown as { used: string[] }).used);
  await open(page, `${stoa.url}/p/a`);

  await button(page, "Talk hands-free").click();
  await expect(bar(page)).toContainText("no service for speech to text");
  await button(page, "Use the browser's").click();
  await expect(bar(page)).toContainText("no service for text to speech");
  expect(await used()).toEqual([]);
  await button(page, "Use the browser's").click();

  await expect.poll(used).toContain("You said: yolo said aloud");
  await expect(bar(page)).toContainText("With this browser's own speech");
  expect(await stoa.speech()).toEqual([]);
});

test("the microphone's button and Escape finish a dictation, and a narrow composer keeps its buttons apart", async ({ page, stoa }) => {
  stoa.setUpSpeech("a");
  await page.setViewportSize({ width: 320, height: 568 });
  await open(page, `${stoa.url}/p/a`);
  await send(page, "[[sleep 600000]]");
  await expect(button(page, "Stop")).toBeVisible();

  await button(page, "Dictate").dblclick();
  await expect(bar(page)).toContainText("0:01");
  await button(page, "Dictate").click();
  await expect(composer(page)).toHaveValue(HEARD);
  await button(page, "Dictate").click();
  await expect(bar(page)).toContainText("0:01");
  await page.keyboard.press("Escape");
  await expect(composer(page)).toHaveValue(`${HEARD} ${HEARD}`);

  for (const name of ["Steer", "Interrupt", "Stop", "Dictate", "Talk hands-free", "Send"]) {
    await expect(button(page, name)).toBeInViewport({ ratio: 1 });
    await button(page, name).click({ trial: true });
  }
});
