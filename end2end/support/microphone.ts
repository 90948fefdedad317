// Microphones for the tests: Chromium's own fake device, and one that a test can speak into.

import type { LaunchOptions, Page } from "@playwright/test";

/** Chromium hears this WAV file, once. Without one it hears a beep each second. */
export function withMicrophone(file?: string): LaunchOptions {
  const args = ["--use-fake-device-for-media-stream", "--use-fake-ui-for-media-stream"];
  if (file) args.push(`--use-file-for-fake-audio-capture=${file}%noloop`);
  return { executablePath: process.env.STOA_CHROMIUM, args };
}

interface Rigged {
  speak: (seconds: number) => void;
  streams: MediaStream[];
  played: number;
}

/** Gives each page a microphone that is silent until `speak`, and notes what it opens and plays. */
export async function rig(page: Page): Promise<void> {
  await page.addInitScript(() => {
    let volume: GainNode;
    const rigged: Rigged = {
      streams: [],
      played: 0,
      speak(seconds) {
        volume.gain.setValueAtTime(0.3, volume.context.currentTime);
        volume.gain.setValueAtTime(0, volume.context.currentTime + seconds);
      },
    };
    Object.assign(window, { rigged });
    navigator.mediaDevices.getUserMedia = async () => {
      const context = new AudioContext();
      const [tone, output] = [context.createOscillator(), context.createMediaStreamDestination()];
      volume = new GainNode(context, { gain: 0 });
      tone.connect(volume).connect(output);
      tone.start();
      rigged.streams.push(output.stream);
      return output.stream;
    };
    const play = HTMLMediaElement.prototype.play;
    HTMLMediaElement.prototype.play = function () {
      return play.call(this).then(() => void rigged.played++);
    };
  });
}

type WithRig = typeof window & { rigged: Rigged };

export const speak = (page: Page): Promise<void> => page.evaluate(() => (window as WithRig).rigged.speak(1));
export const played = (page: Page): Promise<number> => page.evaluate(() => (window as WithRig).rigged.played);
export const openMicrophones = (page: Page): Promise<number> =>
  page.evaluate(() => (window as WithRig).rigged.streams.filter((stream) => stream.active).length);
