import { useState } from "react";
import type { Api } from "../../api/client";
import { useSchema } from "../../api/queries";
import { isDatabase } from "../../model/definition";
import { asText, asTexts, orNothing } from "../../model/settings";
import type { EntryForm } from "../../parts/entry-dialog";
import { ScheduleField } from "../../parts/schedule-field";
import { Field, Input, ListInput, type Option, Select, Suggestions } from "../../ui/fields";
import { ReadingFields } from "./reading-fields";

/** The choice of a table on the project's cluster. A connection's choice is its name after a colon. */
const cluster = "cluster";

export function SourceForm({ name, state, entry, edit }: EntryForm & { name: string; state: Api["State"] }) {
  const columns = useSchema().find((relation) => relation.name === name)?.columns ?? [];
  const text = (setting: string) => ({
    value: asText(entry[setting]),
    onChange: (value: string) => edit({ [setting]: orNothing(value) }),
  });
  const list = (setting: string) => ({
    value: asTexts(entry[setting]),
    onChange: (value: string[]) => edit({ [setting]: orNothing(value) }),
  });
  const [origin, setOrigin] = useState(entry.connection ? `:${asText(entry.connection)}` : entry.table ? cluster : "");
  const origins = state.connections.filter(isDatabase).map(({ name }): Option => [`:${name}`, `The database ${name}`]);
  if (state.engine === "trino") origins.unshift([cluster, "A table on the cluster"]);
  const linked = origin !== "";
  const choose = (next: string) => {
    setOrigin(next);
    if (next.startsWith(":")) edit({ connection: next.slice(1), files: undefined });
    else edit({ connection: undefined, query: undefined, [next === cluster ? "files" : "table"]: undefined });
  };
  return (
    <>
      <Field label="Rows come from">
        <Select options={[["", "Files, uploads or the API"], ...origins]} value={origin} onChange={choose} />
      </Field>
      {linked ? (
        <Field label="Table" hint={Boolean(entry.query) && "This source reads a query, which is in accrue.yaml."}>
          <Input placeholder={origin === cluster ? "catalog.schema.table" : "schema.table"} {...text("table")} />
        </Field>
      ) : (
        <Field label="Files to follow" hint="Leave it empty for a source that is only uploaded to.">
          <ListInput placeholder="data/events/*.csv" {...list("files")} />
        </Field>
      )}
      <Suggestions id="source-columns" values={columns.map((column) => column.name)} />
      <div className="fields">
        <Field label="Key" hint="A new row replaces its match.">
          <ListInput list="source-columns" {...list("key")} />
        </Field>
        <Field label="Time column" hint="What date ranges apply to">
          <Input list="source-columns" {...text("time")} />
        </Field>
        <Field label="Cursor" hint="The highest value wins.">
          <Input list="source-columns" {...text("cursor")} />
        </Field>
        <Field label="Removed rows">
          <Select
            options={[
              ["", "Follow, up to half"],
              ["true", "Always follow"],
              ["false", "Keep them"],
            ]}
            value={asText(entry.mirror)}
            onChange={(mirror) => edit({ mirror: mirror ? mirror === "true" : undefined })}
          />
        </Field>
      </div>
      {(linked || Boolean(entry.files)) && (
        <ScheduleField
          untimed={[
            ["", "Every minute"],
            ["manual", "By hand only"],
          ]}
          {...text("schedule")}
        />
      )}
      {!linked && (
        <details>
          <summary>How files are read</summary>
          <ReadingFields entry={entry} edit={edit} />
        </details>
      )}
    </>
  );
}
