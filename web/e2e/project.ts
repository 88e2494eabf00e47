import { execFileSync, spawn } from "node:child_process";
import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { createInterface } from "node:readline";
import { type Page, test as base, expect } from "@playwright/test";

export const rides = `ride_id,rider,station,started,minutes
1,ann,Quay,2026-03-01 08:00:00,10
2,ann,Park,2026-03-01 17:00:00,20
3,bob,Quay,2026-03-02 09:00:00,30
4,cy,Quay,2026-03-03 09:00:00,45
`;

export const ridesProject = {
  "accrue.yaml":
    "# The city's bikes\nsources:\n  rides: {files: data/rides.csv, key: ride_id, time: started}\n  stations: {files: data/stations.csv}\n",
  "data/rides.csv": rides,
  "data/stations.csv": "station,district\nQuay,Harbour\nPark,North\n",
};

/** With ACCRUE_ENGINE=trino, each project keeps its rows in a new schema on the cluster at ACCRUE_TRINO_URL. */
export const onTrino = process.env.ACCRUE_ENGINE === "trino";

interface Project {
  /** Its schema, if it is on Trino */
  schema: string;
  read: (path: string) => string;
  write: (path: string, text: string) => void;
  /** Runs a query with the command line, and gives its rows as lines of CSV. */
  query: (sql: string) => string[];
  /** Writes the files, builds their tables, starts a server and signs in. */
  open: (files: Record<string, string>, address?: string) => Promise<void>;
}

export const test = base.extend<{ project: Project }>({
  project: async ({ page }, provide) => {
    const dir = mkdtempSync(join(tmpdir(), "accrue-web-"));
    const binary = process.env.ACCRUE!;
    const options = { cwd: dir, env: { ...process.env, ACCRUE_TOKEN: "" } };
    const write = (path: string, text: string) => {
      mkdirSync(dirname(join(dir, path)), { recursive: true });
      writeFileSync(join(dir, path), text);
    };

    const faults: string[] = [];
    page.on("pageerror", (error) => faults.push(error.message));
    page.on("console", (message) => message.text().includes("Content Security Policy") && faults.push(message.text()));
    page.on(
      "request",
      (request) => /^(blob:)?http:\/\/127\.0\.0\.1:/.test(request.url()) || faults.push(`asked for ${request.url()}`),
    );

    let stop = async () => {};
    const schema = `test_${randomBytes(8).toString("hex")}`;
    const engine = `engine: {type: trino, url: "\${ACCRUE_TRINO_URL}", catalog: ice, schema: ${schema}}\n`;
    await provide({
      schema,
      write,
      read: (path) => readFileSync(join(dir, path), "utf8"),
      query: (sql) => execFileSync(binary, ["query", sql], options).toString().trim().split("\n").slice(1),
      async open(files, address = "/") {
        for (const [path, text] of Object.entries(files)) write(path, text);
        if (onTrino) write("accrue.yaml", (files["accrue.yaml"] ?? "") + engine);
        await once(spawn(binary, ["run"], { ...options, stdio: "ignore" }), "exit");
        const server = spawn(binary, ["serve", "--listen", "127.0.0.1:0"], {
          ...options,
          stdio: ["ignore", "pipe", "ignore"],
        });
        const exited = once(server, "exit");
        stop = async () => void (server.kill("SIGKILL"), await exited);
        const [greeting] = (await once(createInterface(server.stdout), "line")) as [string];
        const link = new URL(/http\S+/.exec(greeting)![0]);
        await page.goto(link.origin + address + link.hash);
      },
    });
    await stop();
    rmSync(dir, { recursive: true });
    expect(faults).toEqual([]);
  },
});

export const button = (page: Pick<Page, "getByRole">, name: string) => page.getByRole("button", { name, exact: true });

export const field = (page: Pick<Page, "getByLabel">, label: string) => page.getByLabel(label, { exact: true });

export const go = (page: Page, section: string) =>
  page.getByRole("navigation").getByRole("link", { name: section }).click();

/** Expects the rows of a query's result, each as its cells split by spaces. */
export async function expectResult(page: Page, rows: string[]) {
  const shown = page.getByRole("table", { name: "Result" }).getByRole("rowgroup").getByRole("row");
  await expect
    .poll(() =>
      shown.evaluateAll((all) => all.map((row) => [...row.children].map((cell) => cell.textContent).join(" "))),
    )
    .toEqual(rows);
}

export const csvFile = (name: string, text: string) => ({ name, mimeType: "text/csv", buffer: Buffer.from(text) });

/** Presses a button, and gives the text of the file that it downloads. */
export async function downloaded(page: Page, name: string) {
  const download = page.waitForEvent("download");
  await button(page, name).click();
  return readFileSync(await (await download).path(), "utf8");
}

/** Replaces the text of a code editor, as a person would. */
export async function writeCode(page: Page, label: string, text: string) {
  await field(page, label).press("ControlOrMeta+a");
  await page.keyboard.insertText(text);
}
