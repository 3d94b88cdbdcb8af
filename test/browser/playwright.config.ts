// "tools/test browser" starts the server, and sets PORTAL_URL and the PG variables.
import { defineConfig } from "@playwright/test";

export default defineConfig({
  outputDir: process.env.RESULTS,
  reporter: "list",
  forbidOnly: true,
  workers: 2,
  timeout: 180_000,
  expect: { timeout: 30_000 },
  use: {
    baseURL: process.env.PORTAL_URL,
    actionTimeout: 30_000,
    viewport: { width: 1280, height: 800 },
    screenshot: "only-on-failure",
    contextOptions: { reducedMotion: "reduce" },
    // The headless shell opens no window, so each test starts faster. --disable-gpu avoids emulating a GPU in software.
    launchOptions: { executablePath: "/usr/bin/chromium-headless-shell", args: ["--disable-gpu"] },
  },
});
