import { useMutation } from "@tanstack/react-query";
import { Code, Compass, Download, Play, Square, Table2 } from "lucide-react";
import { useEffect, useEffectEvent, useMemo, useRef, useState } from "react";
import { useLocation } from "wouter";
import { useHistoryState } from "wouter/use-browser-location";
import { expandQuery, exportQuery } from "../../api/calls";
import { problemOf } from "../../api/client";
import { useSchema, useStatus } from "../../api/queries";
import { type CodeHandle, CodeEditor } from "../../code/code-editor";
import { Page } from "../../parts/page";
import { ResultSummary } from "../../parts/result-summary";
import { SchemaBrowser } from "../../parts/schema-browser";
import { routes } from "../../shell/routes";
import { Button } from "../../ui/button";
import { Dialog } from "../../ui/dialog";
import { Empty, Failure, Notice, Pending } from "../../ui/feedback";
import { download } from "../../ui/files";
import { ResultGrid } from "../../ui/result-grid";
import { Tabs } from "../../ui/tabs";
import { toastError } from "../../ui/toast";
import { useRequest } from "../../ui/use-request";
import { ask, useQuestion } from "./ask";
import { ContextBar } from "./context-bar";
import "./explore.css";
import { Kpi, ResultChart } from "./views";

const views = ["Table", "KPI", "Line", "Bar"] as const;

export default function Explore() {
  const [, navigate] = useLocation();
  const linked = useHistoryState<{ sql?: string } | null>()?.sql;
  const [question, setQuestion] = useQuestion(linked);
  const [view, setView] = useState<(typeof views)[number]>("Table");
  const code = useRef<CodeHandle>(null);
  const relations = useSchema();
  const timezone = useStatus().data?.timezone;

  const { data: answer, error, isPending, send, cancel } = useRequest(ask);
  const result = answer?.result;
  const blank = question.sql.trim() === "";
  const run = () => blank || send(question);
  const runLinked = useEffectEvent(() => {
    run();
    navigate("/explore", { replace: true }); // so that coming back keeps later edits
  });
  useEffect(() => {
    if (linked) runLinked();
  }, [linked]);

  const marks = useMemo(
    () =>
      problemOf(error)?.errors?.flatMap(({ path, line, column = 1, message }) =>
        path === "query" && line ? [{ line, column, message }] : [],
      ),
    [error],
  );
  const showSql = useMutation({ mutationFn: () => expandQuery(question), onError: toastError });
  const saveAsTable = useMutation({
    mutationFn: () => expandQuery(question),
    onSuccess: ({ sql }) => navigate(routes.create("sql"), { state: { sql } }),
    onError: toastError,
  });
  const save = useMutation({
    mutationFn: async (format: "csv" | "parquet") =>
      answer && download(`query.${format}`, await exportQuery(answer.question, format === "csv" ? "sheet" : format)),
    onError: toastError,
  });

  const actions = (
    <>
      <Button icon={Code} disabled={blank} onClick={() => showSql.mutate()}>
        Show SQL
      </Button>
      <Button icon={Table2} disabled={blank} onClick={() => saveAsTable.mutate()}>
        Save as a table
      </Button>
      {isPending ? (
        <Button icon={Square} onClick={cancel}>
          Cancel
        </Button>
      ) : (
        <Button look="primary" icon={Play} title="Ctrl+Enter" disabled={blank} onClick={run}>
          Run
        </Button>
      )}
    </>
  );
  return (
    <Page title="Explore" actions={actions}>
      <div className="panes">
        <SchemaBrowser onPick={(sql) => code.current?.insert(sql)} />
        <div className="fill">
          <ContextBar
            sql={question.sql}
            context={question}
            timezone={timezone}
            onChange={(context) => {
              const next = { ...question, ...context };
              setQuestion(next);
              if (result && answer.question.sql === next.sql) send(next);
            }}
          />
          <div className="upper short">
            <CodeEditor
              ref={code}
              label="Query"
              language="sql"
              hint="SELECT * FROM events WHERE date_range(context) AND filters(context)"
              value={question.sql}
              relations={relations}
              marks={marks}
              onChange={(sql) => setQuestion({ ...question, sql })}
              onRun={run}
            />
          </div>
          <div className="toolbar">
            <Tabs label="View" tabs={views} value={view} onChange={setView} />
            <ResultSummary result={result} />
            {(["csv", "parquet"] as const).map((format) => (
              <Button
                key={format}
                look="quiet"
                icon={Download}
                disabled={!result}
                busy={save.isPending && save.variables === format}
                onClick={() => save.mutate(format)}
              >
                {format === "csv" ? "CSV" : "Parquet"}
              </Button>
            ))}
          </div>
          {isPending && <Pending />}
          {error && (
            <div className="scroll padded">
              <Failure error={error} />
            </div>
          )}
          {answer?.message && <Notice tone="info">{answer.message}</Notice>}
          {!answer && !error && !isPending && (
            <Empty icon={Compass} title="Ask a question">
              <p>Query any source or table, and press Ctrl+Enter.</p>
            </Empty>
          )}
          {result && view === "Table" && <ResultGrid result={result} />}
          {result && view === "KPI" && <Kpi result={result} />}
          {result && (view === "Line" || view === "Bar") && (
            <ResultChart result={result} kind={view === "Line" ? "line" : "bar"} />
          )}
        </div>
      </div>
      {showSql.data && (
        <Dialog wide title="The query, with its context written out" onClose={showSql.reset}>
          <div className="framed">
            <CodeEditor label="Final SQL" language="sql" value={showSql.data.sql} />
          </div>
        </Dialog>
      )}
    </Page>
  );
}
