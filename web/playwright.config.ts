import { execSync } from "node:child_process";
import { defineConfig } from "@playwright/test";

// A statement takes a cluster a few tenths of a second.
const patience = process.env.ACCRUE_ENGINE === "trino" ? 6 : 1;

export default defineConfig({
  testDir: "e2e",
  globalSetup: "./e2e/build.ts",
  fullyParallel: true,
  workers: 2,
  timeout: 120_000 * patience,
  expect: { timeout: 15_000 * patience },
  reporter: "list",
  use: {
    viewport: { width: 1440, height: 900 },
    actionTimeout: 15_000 * patience,
    launchOptions: { executablePath: process.env.CHROMIUM ?? execSync("command -v chromium").toString().trim() },
  },
});
