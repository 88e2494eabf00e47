import { expect } from "@playwright/test";
import { button, downloaded, expectResult, field, go, test } from "./project";

const html = "<img src=x id=markup>";

test("HTML in names and values stays text", async ({ page, project }) => {
  const expectText = async () => {
    await expect(page.getByText(html).filter({ visible: true }).first()).toBeVisible();
    await expect(page.locator("#markup")).toHaveCount(0);
  };
  await project.open({
    "accrue.yaml": `sources:\n  "${html}": {files: data/a.csv}\njobs:\n  "job ${html}": {steps: [titled]}\n`,
    "data/a.csv": `label,${html}\n${html},1\n`,
    "tables/titled.sql": `/*---\ntitle: "${html}"\n---*/\nSELECT label FROM "${html}"`,
    "tables/failing.sql": `SELECT label::INTEGER AS n FROM "${html}"`,
  });
  await expectText();
  await page.getByRole("tab", { name: "Graph" }).click();
  await expect(page.locator(".node")).toHaveCount(3);
  await expectText();

  await page.locator("[data-kind=table]", { hasText: html }).click();
  await button(page, "Run preview").click();
  await expectResult(page, [html]);
  await button(page, `Columns of ${html}`).click();
  await expectText();

  for (const section of ["Runs", "Jobs", "Sources"]) {
    await go(page, section);
    await expect(page.getByRole("heading", { name: section, level: 1 })).toBeVisible();
    await expectText();
  }

  await field(page, `Explore ${html}`).click();
  await expectResult(page, [`${html} 1`]);
  for (const view of ["KPI", "Line", "Bar"]) {
    await page.getByRole("tab", { name: view }).click();
    await expect(page.locator(view === "KPI" ? ".kpis" : ".u-legend")).toContainText(html);
    await expectText();
  }
});

test("a download holds no formula", async ({ page, project }) => {
  await project.open(
    { "accrue.yaml": "sources: {a: {files: a.csv}}\n", "a.csv": "@note,n\n=1+1,-2\nplain,3\n" },
    "/sources",
  );
  await field(page, "Explore a").click();
  await expectResult(page, ["=1+1 -2", "plain 3"]);
  expect(await downloaded(page, "CSV")).toBe("'@note,n\n'=1+1,-2\nplain,3\n");
});
