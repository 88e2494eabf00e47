import { createServer } from "node:net";
import type { AddressInfo } from "node:net";
import { once } from "node:events";
import { expect } from "@playwright/test";
import { button, csvFile, expectResult, field, onTrino, ridesProject, test } from "./project";

test("a file that can be read two ways loads only once that is settled", async ({ page, project }) => {
  await project.open({ "accrue.yaml": "" }, "/sources");
  await button(page, "Upload a file").click();
  await page.locator("input[type=file]").setInputFiles(csvFile("days.csv", "day,n\n03/04/2026,1\n"));
  await expect(page.getByRole("alert")).toContainText("date_format");
  await expect(button(page, "Load")).toBeDisabled();
  await field(page, "Date format").fill("DD/MM/YYYY");
  await expectResult(page, ["2026-04-03 1"]);
  await field(page, "Key").fill("dai");
  await expect(page.getByText("The file has no column dai.")).toBeVisible();
  await expect(button(page, "Load")).toBeDisabled();
  await field(page, "Key").fill("day");
  await button(page, "Load").click();
  await expect(page.getByRole("row", { name: "days Loaded" })).toBeVisible();
  expect(project.query("FROM days")).toEqual(["2026-04-03,1"]);
});

test("a connection is added and tested, and its password is not shown again", async ({ page, project }) => {
  const hangsUp = createServer((socket) => socket.destroy())
    .listen(0, "127.0.0.1")
    .unref();
  await once(hangsUp, "listening");
  await project.open({ "accrue.yaml": "" }, "/sources");
  await button(page, "New connection").click();
  await field(page, "Name").fill("crm");
  await field(page, "URL").fill(`postgres://app:sesame@127.0.0.1:${(hangsUp.address() as AddressInfo).port}/crm`);
  await button(page, "Save").click();
  await button(page, "Test crm").click();
  await expect(page.getByRole("alert")).toContainText("connect");
  await expect(page.getByRole("alert")).not.toContainText("sesame");
  await button(page, "crm").click();
  await expect(field(page, "URL")).toHaveValue(/app:\*+@/);
  hangsUp.close();
});

if (onTrino)
  test("a table on the cluster becomes a source", async ({ page, project }) => {
    await project.open(ridesProject, "/sources");
    await button(page, "New source").click();
    await field(page, "Name").fill("theirs");
    await field(page, "Rows come from").selectOption("A table on the cluster");
    await field(page, "Table").fill(`ice.${project.schema}.stations`);
    await button(page, "Save").click();
    await expect(page.getByRole("row", { name: `theirs Loaded ice.${project.schema}.stations` })).toBeVisible();
    expect(project.query("FROM theirs ORDER BY station")).toEqual(["Park,North", "Quay,Harbour"]);
  });
