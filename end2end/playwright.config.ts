import { defineConfig } from "@playwright/test";

export default defineConfig({
  // Each test starts a Stoa and its Hermes workers, which takes a while on a busy machine.
  timeout: 180_000,
  expect: { timeout: 45_000 },
  fullyParallel: true,
  workers: 2,
  forbidOnly: true,
  retries: process.env.CI ? 1 : 0,
  reporter: "list",
  use: {
    actionTimeout: 45_000,
    locale: "en-GB",
    viewport: { width: 1280, height: 800 },
    screenshot: "only-on-failure",
    launchOptions: { executablePath: process.env.STOA_CHROMIUM },
  },
  projects: [
    { name: "tests", testDir: "tests" },
    { name: "real-model", testDir: "real-model", testMatch: "turn.ts" },
    { name: "real-speech", testDir: "real-model", testMatch: "speech.ts" },
    { name: "screenshots", testDir: ".", testMatch: "screenshots.ts" },
    { name: "gallery", testDir: ".", testMatch: "gallery.ts" },
  ],
});
