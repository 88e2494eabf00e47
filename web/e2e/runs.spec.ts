import { expect } from "@playwright/test";
import { button, field, go, ridesProject, test } from "./project";

test("a job is made and run, and its history gives reasons and errors", async ({ page, project }) => {
  const tables = {
    "tables/total.sql": "/*---\nschedule: manual\n---*/\nSELECT count(*) AS n FROM rides",
    "tables/short.sql": "/*---\nschedule: manual\nchecks: [minutes < 40]\n---*/\nSELECT minutes FROM rides",
  };
  await project.open({ ...ridesProject, ...tables }, "/jobs");
  await button(page, "New job").click();
  await field(page, "Name").fill("nightly");
  for (const step of ["short", "total"]) {
    await field(page, "Step to add").selectOption(step);
    await button(page, "Add the step").click();
  }
  await button(page, "Move total up").click();
  await field(page, "Schedule").selectOption("Cron");
  await field(page, "Cron expression").fill("30 3 * * *");
  await expect(field(page, "Next runs").getByText("03:30")).toHaveCount(3);
  await button(page, "Save").click();
  await expect(page.getByRole("row", { name: "nightly total → short 30 3 * * *" })).toBeVisible();
  expect(project.read("accrue.yaml")).toContain("# The city's bikes");

  await button(page, "Run nightly").click();
  await button(page, "Dismiss").click();
  await go(page, "Runs");
  await expect(page.getByRole("row", { name: "Failed run nightly" })).toBeVisible();
  await expect(field(page, "Run")).toContainText("minutes < 40");
  await expect(page.getByRole("img", { name: "Durations" })).toBeVisible();
  await field(page, "Table or source").selectOption("total");
  await expect(field(page, "Run")).toContainText("full");
});

test("runs sort by their duration", async ({ page, project }) => {
  const run = (seconds: number) =>
    JSON.stringify({ command: "run", started: `2026-03-01T00:00:0${seconds}Z`, seconds, sources: [], tables: [] });
  await project.open({ "accrue.yaml": "" });
  project.write(".accrue/history.jsonl", [0.5, 0.25, 2, 0.125].map(run).join("\n"));
  await go(page, "Runs");
  await button(page, "Duration").click();
  await expect(page.getByRole("cell", { name: /\d m?s$/ })).toHaveText(["2.0 s", "500 ms", "250 ms", "125 ms"]);
});

test("a run is cancelled", async ({ page, project }) => {
  await project.open(ridesProject);
  project.write(
    "tables/slow.sql",
    "/*---\nschedule: manual\n---*/\nSELECT max(md5(concat(a, b, c))) AS m FROM range(9999) x(a), range(9999) y(b), range(9999) z(c)",
  );
  await button(page, "Run slow").click();
  await go(page, "Runs");
  await button(page.getByRole("group", { name: "Running: run slow" }), "Cancel").click();
  await expect(page.getByRole("row", { name: "Cancelled run slow" })).toBeVisible();
});
