import { Database, Plus, Upload } from "lucide-react";
import { useState } from "react";
import { Link, useSearchParams } from "wouter";
import type { Api } from "../../api/client";
import { useStatus } from "../../api/queries";
import { gist, sourceCondition } from "../../model/condition";
import { configPath } from "../../model/definition";
import { count } from "../../model/format";
import { EntryDialog } from "../../parts/entry-dialog";
import { Page } from "../../parts/page";
import { QueryLink } from "../../parts/query-link";
import { RunButton } from "../../parts/run-button";
import { Status } from "../../parts/status";
import { Time } from "../../parts/time";
import { routes } from "../../shell/routes";
import { Button, IconButton } from "../../ui/button";
import { Empty, Pending } from "../../ui/feedback";
import { List, type ListColumn } from "../../ui/list";
import { Connections } from "./connections";
import { SourceForm } from "./source-form";
import { UploadDialog } from "./upload-dialog";

const origin = ({ files, connection, table }: Api["SourceOverview"]) =>
  files?.join(", ") ?? (connection ? `${connection}: ${table ?? "a query"}` : table);

export default function Sources() {
  const { data: state, error } = useStatus();
  const [parameters] = useSearchParams();
  const [editing, setEditing] = useState<string>();
  const [uploading, setUploading] = useState<string>();
  if (!state)
    return (
      <Page title="Sources">
        <Pending error={error} />
      </Page>
    );

  const columns: ListColumn<Api["SourceOverview"]>[] = [
    {
      title: "Source",
      width: 150,
      grow: 1,
      sortBy: ({ name }) => name,
      cell: ({ name }) => (
        <button type="button" className="strong link" onClick={() => setEditing(name)}>
          {name}
        </button>
      ),
    },
    { title: "Status", width: 100, cell: (source) => <Status {...sourceCondition(source, state)} /> },
    {
      title: "Rows come from",
      width: 180,
      grow: 2,
      cell: (source) => {
        const { detail } = sourceCondition(source, state);
        if (detail)
          return (
            <Link className="error" title={detail} href={routes.runs(source.name)}>
              {gist(detail)}
            </Link>
          );
        return origin(source) ? <code>{origin(source)}</code> : <span className="muted">Uploads and the API</span>;
      },
    },
    { title: "Key", width: 110, grow: 1, cell: ({ key }) => <code>{key?.join(", ") ?? "–"}</code> },
    {
      title: "Changed",
      width: 104,
      sortBy: ({ changed }) => changed ?? "",
      cell: ({ changed }) => <Time value={changed} otherwise="Never" />,
    },
    { title: "Rows", width: 100, end: true, sortBy: ({ rows }) => rows, cell: ({ rows }) => count(rows) },
    {
      title: "",
      width: 100,
      cell: (source) => (
        <div className="actions">
          {origin(source) && <RunButton name={source.name} label={`Sync ${source.name}`} />}
          <IconButton icon={Upload} label={`Upload to ${source.name}`} onClick={() => setUploading(source.name)} />
          <QueryLink name={source.name} />
        </div>
      ),
    },
  ];
  const actions = (
    <>
      <Link className="button quiet" href={routes.edit(configPath)}>
        Edit {configPath}
      </Link>
      <Button icon={Plus} onClick={() => setEditing("")}>
        New source
      </Button>
      <Button look="primary" icon={Upload} onClick={() => setUploading("")}>
        Upload a file
      </Button>
    </>
  );
  return (
    <Page title="Sources" actions={actions}>
      {state.sources.length > 0 ? (
        <List
          label="Sources"
          items={state.sources}
          columns={columns}
          id={({ name }) => name}
          current={parameters.get("name") ?? undefined}
        />
      ) : (
        <Empty icon={Database} title="No sources yet">
          <p>
            A source holds the raw rows that tables read. Upload a file, or add a source that follows a folder or a
            database table.
          </p>
        </Empty>
      )}
      <Connections connections={state.connections} />
      {editing !== undefined && (
        <EntryDialog noun="source" name={editing} onClose={() => setEditing(undefined)}>
          {(form) => <SourceForm {...form} name={editing} state={state} />}
        </EntryDialog>
      )}
      {uploading !== undefined && (
        <UploadDialog source={uploading} sources={state.sources} onClose={() => setUploading(undefined)} />
      )}
    </Page>
  );
}
