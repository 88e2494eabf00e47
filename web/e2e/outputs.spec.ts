import { expect } from "@playwright/test";
import { button, field, go, ridesProject, test } from "./project";

const path = "tables/total.sql";
const files = { ...ridesProject, [path]: "SELECT sum(minutes) AS minutes FROM rides" };

test("a table is saved to files and to a source", async ({ page, project }) => {
  await project.open(files, "/sources");
  await button(page, "New source").click();
  await field(page, "Name").fill("totals");
  await button(page, "Save").click();
  await expect(page.getByRole("row", { name: /totals Empty/ })).toBeVisible();
  const config = project.read("accrue.yaml");

  await go(page, "Tables");
  await page.getByRole("link", { name: "total", exact: true }).click();
  await field(page, "Save to").selectOption("Also: files");
  await field(page, "Location").fill("out/total");
  await field(page, "File format").selectOption("CSV");
  await field(page, "Save to").selectOption("Also: a source, as events");
  await field(page, "Source").selectOption("totals");
  await button(page, "Save and run").click();
  await expect(page.getByText("total is up to date")).toBeVisible();
  expect(project.query("SELECT minutes FROM totals")).toEqual(["105"]);

  await go(page, "Sources");
  await button(page, "New source").click();
  await field(page, "Name").fill("written");
  await field(page, "Files to follow").fill("out/total/*.{csv,tsv}");
  await field(page, "Key").fill("minutes");
  await button(page, "Save").click();
  await expect(page.getByRole("row", { name: /written Loaded/ })).toBeVisible();
  expect(project.query("FROM written")).toEqual(["105"]);

  await button(page, "written").click();
  await button(page, "Remove").click();
  await button(page.getByRole("dialog", { name: "Remove written?" }), "Remove").click();
  await expect.poll(() => project.read("accrue.yaml")).toBe(config);
});

test("an output shows the defaults that it is written by", async ({ page, project }) => {
  const text = "/*---\noutputs: [{location: out, by: day}]\n---*/\nSELECT DATE '2026-03-01' AS day, 1 AS n";
  await project.open({ ...files, [path]: text }, `/edit?path=${path}`);
  await expect(field(page, "Partitions")).toHaveValue("daily");
  await expect(field(page, "File format")).toHaveValue("parquet");
});

test("a file that something else made is taken over only when asked", async ({ page, project }) => {
  const theirs = "out/total/total.csv";
  await project.open({ ...files, [theirs]: "theirs\n" }, `/edit?path=${path}`);
  await field(page, "Save to").selectOption("Also: files");
  await field(page, "Location").fill("out/total");
  await field(page, "File format").selectOption("CSV");
  await button(page, "Save").click();
  await expect(page.getByText("Unsent", { exact: true })).toBeVisible();
  await button(page, "Take over").click();
  expect(project.read(theirs)).toBe("theirs\n");
  await button(page, "Replace it").click();
  await expect(page.getByText("Fresh", { exact: true })).toBeVisible();
  await expect(button(page, "Take over")).toBeHidden();
});
