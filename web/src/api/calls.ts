import type { Result } from "../model/result";
import type { Fields } from "../model/settings";
import { type Api, body, client } from "./client";
import type { operations } from "./schema";

/** Keeps as text a number that JavaScript would round. */
const exactNumbers = (_: string, value: unknown, { source = "" }: { source?: string } = {}) =>
  typeof value === "number" && source.length > 15 ? source : value;

async function result(limit: number, reply: Promise<{ data?: string }>): Promise<Result> {
  const started = performance.now();
  const text = await body(reply);
  const { columns, types, rows } = JSON.parse(text, /[\d.]{16}/.test(text) ? exactNumbers : undefined) as Api["Grid"];
  return {
    columns: columns.map((name, i) => ({ name, type: types[i]! })),
    rows,
    limited: rows.length >= limit,
    seconds: (performance.now() - started) / 1000,
  };
}

/** Sends a file as it is. OpenAPI describes such a body as a string. */
const raw = (file: Blob) => ({
  body: "",
  bodySerializer: () => file,
  headers: { "Content-Type": "application/octet-stream" },
});

export type Question = Api["SQL"];

export const query = (question: Question, limit: number, signal: AbortSignal) =>
  result(limit, client.POST("/api/v1/query", { body: { ...question, limit }, parseAs: "text", signal }));

export const exportQuery = (question: Question, format: "sheet" | "parquet") =>
  body(client.POST("/api/v1/query", { body: { ...question, format }, parseAs: "blob" }));

export const expandQuery = (question: Question) => body(client.POST("/api/v1/query/sql", { body: question }));

export const runStatement = (question: Question, confirm: boolean) =>
  body(client.POST("/api/v1/statements", { body: { ...question, confirm } }));

export const readFile = (path: string) => body(client.GET("/api/v1/file", { params: { query: { path } } }));

export const saveFile = (request: Api["SaveRequest"]) => body(client.PUT("/api/v1/file", { body: request }));

export const deleteFile = (path: string, revision: string) =>
  client.DELETE("/api/v1/file", { params: { query: { path, revision } } });

export const amend = (request: Api["Amendment"]) => body(client.POST("/api/v1/drafts/amend", { body: request }));

/** Saves a change to a file's settings, unless the file has changed since it was read. */
export async function patchFile({ path, text, revision }: Api["Document"], settings: Fields) {
  const amended = await amend({ path, text, settings });
  return saveFile({ path, text: amended.text, revision });
}

export const checkDraft = (draft: Api["Draft"], signal: AbortSignal) =>
  body(client.POST("/api/v1/drafts/check", { body: draft, signal }));

export const planDraft = (draft: Api["DraftTable"], signal: AbortSignal) =>
  body(client.POST("/api/v1/drafts/plan", { body: draft, signal }));

export const previewDraft = (draft: Api["DraftTable"], limit: number, signal: AbortSignal) =>
  result(limit, client.POST("/api/v1/drafts/preview", { body: { ...draft, limit }, parseAs: "text", signal }));

export const readMapping = (file: Blob) => body(client.POST("/api/v1/drafts/mapping", raw(file)));

export const exportMapping = (name: string) =>
  body(client.GET("/api/v1/mappings/{name}", { params: { path: { name } }, parseAs: "blob" }));

export const run = (request: Api["RunRequest"]) => body(client.POST("/api/v1/runs", { body: request }));

export const cancelRun = (id: number) => client.DELETE("/api/v1/runs/{id}", { params: { path: { id } } });

export const dropLeftover = (name: string) => client.DELETE("/api/v1/leftovers/{name}", { params: { path: { name } } });

export type Reading = Omit<NonNullable<operations["previewUpload"]["parameters"]["query"]>, "limit">;

export const previewUpload = (name: string, file: File, reading: Reading, signal: AbortSignal) =>
  result(
    50,
    client.POST("/api/v1/sources/{name}/preview", {
      params: { path: { name }, query: { ...reading, limit: 50 } },
      ...raw(file),
      parseAs: "text",
      signal,
    }),
  );

export const upload = (name: string, file: File, reading: Reading, mode: "add" | "replace") =>
  client.POST("/api/v1/sources/{name}/rows", { params: { path: { name }, query: { ...reading, mode } }, ...raw(file) });

export const testConnection = (name: string) =>
  client.POST("/api/v1/connections/{name}/test", { params: { path: { name } } });
