import { X } from "lucide-react";
import { useStatus } from "../../api/queries";
import { isDatabase } from "../../model/definition";
import { type Fields, asFields, asList, asText, orNothing } from "../../model/settings";
import { IconButton } from "../../ui/button";
import { Field, Input, type Option, Select } from "../../ui/fields";
import type { FormProps } from "./settings";

const destinations = {
  connection: { label: "A linked database", start: { connection: "", table: "" } },
  source: { label: "A source, as events", start: { source: "" } },
  location: { label: "Files", start: { location: "", format: "parquet" } },
};

type Destination = keyof typeof destinations;

const destinationOf = (output: Fields): Destination =>
  "location" in output ? "location" : "source" in output ? "source" : "connection";

/** Where a table goes besides the project. */
export function Outputs({ settings, onChange }: FormProps) {
  const outputs = asList(settings.outputs).map(asFields);
  const set = (next: Fields[]) => onChange({ ...settings, outputs: orNothing(next) });
  const choices = Object.entries(destinations).map(([key, { label }]): Option => [key, `Also: ${label.toLowerCase()}`]);
  return (
    <div className="stack tight">
      <Field label="Save to">
        <Select
          options={[["", outputs.length > 0 ? "This project, and the outputs below" : "This project"], ...choices]}
          value=""
          onChange={(key) => set([...outputs, destinations[key as Destination].start])}
        />
      </Field>
      {outputs.map((output, i) => (
        <section key={i} className="card stack tight" aria-label={`Output ${i + 1}`}>
          <div className="row">
            <h3 className="grow">{destinations[destinationOf(output)].label}</h3>
            <IconButton icon={X} label="Remove the output" onClick={() => set(outputs.toSpliced(i, 1))} />
          </div>
          <Output output={output} onChange={(change) => set(outputs.with(i, { ...output, ...change }))} />
        </section>
      ))}
    </div>
  );
}

function Output({ output, onChange }: { output: Fields; onChange: (change: Fields) => void }) {
  const { connections = [], sources = [] } = useStatus().data ?? {};
  const named = (warehouse: boolean) =>
    connections.filter((connection) => isDatabase(connection) !== warehouse).map(({ name }) => name);
  const bind = (setting: string) => ({
    value: asText(output[setting]),
    onChange: (value: string) => onChange({ [setting]: value }),
  });
  const partition = asText(output.partition) || (output.by ? "daily" : "none");

  switch (destinationOf(output)) {
    case "connection":
      return (
        <div className="fields">
          <Field label="Connection" hint={named(false).length === 0 && "Add one under Sources."}>
            <Select options={named(false)} {...bind("connection")} />
          </Field>
          <Field label="Table there">
            <Input placeholder="schema.table" {...bind("table")} />
          </Field>
        </div>
      );
    case "source":
      return (
        <Field label="Source" hint="Each row becomes an event in it. Add one under Sources.">
          <Select options={sources.filter(({ declared }) => declared).map(({ name }) => name)} {...bind("source")} />
        </Field>
      );
    case "location":
      return (
        <div className="fields">
          <Field label="Location">
            <Input placeholder="A folder, s3://, gs:// or hdfs://" {...bind("location")} />
          </Field>
          <Field label="File format">
            <Select
              options={[
                ["parquet", "Parquet"],
                ["avro", "Avro"],
                ["orc", "ORC"],
                ["csv", "CSV"],
                ["tsv", "TSV"],
              ]}
              {...bind("format")}
              value={asText(output.format) || "parquet"}
            />
          </Field>
          <Field label="Partitions">
            <Select
              options={[
                ["none", "None"],
                ["daily", "Daily"],
                ["hourly", "Hourly"],
              ]}
              value={partition}
              onChange={(value) =>
                onChange(value === "none" ? { partition: undefined, by: undefined } : { partition: value })
              }
            />
          </Field>
          {partition !== "none" && (
            <Field label="Partition column">
              <Input {...bind("by")} onChange={(by) => onChange({ partition, by })} />
            </Field>
          )}
          <Field label="Load to">
            <Select
              options={[["", "No warehouse"], ...named(true)]}
              value={asText(output.load_to)}
              onChange={(value) => onChange({ load_to: orNothing(value) })}
            />
          </Field>
        </div>
      );
  }
}
