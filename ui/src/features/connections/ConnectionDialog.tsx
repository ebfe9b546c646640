// Makes or edits a connection, and tries it without saving it.
import { useEffect, useRef, useState, type ReactNode } from "react";
import * as Aria from "react-aria-components";
import { call } from "../../backend/call";
import { pickFolder } from "../../backend/desktop";
import type { CatalogInfo, Connection, ConnectionForm } from "../../backend/model";
import { useTask } from "../../backend/tasks";
import { Button } from "../../kit/Button";
import { Dialog } from "../../kit/Dialog";
import { fileName } from "../../kit/format";
import { FailureNote, JobProgress, Note } from "../../kit/states";
import { ConnectionFields } from "./ConnectionFields";
import { draftOf, formOf, NEW_DRAFT, problemsOf, type Draft } from "./draft";
import { ALL_KINDS, KINDS, type Kind } from "./kinds";

interface Props {
  saved: Connection | null;
  close: (catalog: CatalogInfo | null) => void;
}

export function ConnectionDialog({ saved, close }: Props): ReactNode {
  const [draft, setDraft] = useState(() => (saved ? draftOf(saved) : NEW_DRAFT));
  const [refusals, setRefusals] = useState(0);
  const [tested, setTested] = useState<{ draft: Draft; findings: string[] } | null>(null);
  const fields = useRef<HTMLDivElement>(null);
  const task = useTask();
  const problems = problemsOf(draft);
  useEffect(() => fields.current?.querySelector<HTMLElement>("[aria-invalid=true]")?.focus(), [refusals]);

  function change(change: Partial<Draft>): void {
    setDraft((before) => ({ ...before, ...change }));
  }

  function chooseKind(kind: Kind): void {
    change({ kind, location: "", values: { ...draft.values, uri: undefined } });
    setRefusals(0);
    task.clearFailure();
  }

  function checkedForm(): ConnectionForm | null {
    if (Object.keys(problems).length === 0) return task.job ? null : formOf(draft);
    setRefusals(refusals + 1);
    return null;
  }

  async function test(): Promise<void> {
    const form = checkedForm();
    if (!form) return;
    setTested(null);
    const report = await task.run("Testing", (options) => call("test_connection", form, { ...options, isQuiet: true }));
    if (report) setTested({ draft, findings: report.findings });
  }

  async function save(): Promise<void> {
    const form = checkedForm();
    if (!form) return;
    const catalog = await task.run("Saving", (options) => call("save_connection", form, { ...options, isQuiet: true }));
    if (catalog) close(catalog);
  }

  function chooseFolder(): void {
    void task.run("Choosing a folder", async () => {
      const location = await pickFolder();
      if (location !== null)
        change({ location, name: draft.name || fileName(location).replace(/[^\p{L}\p{N}]/gu, "_") });
    });
  }

  return (
    <Dialog
      title={saved ? `Edit ${saved.name}` : "New connection"}
      size="form"
      onDismiss={() => close(null)}
      onSubmit={() => void save()}
      footer={
        <>
          <Button onPress={task.job?.cancel ?? (() => void test())}>{task.job ? "Stop" : "Test connection"}</Button>
          <span className="fill">{task.job && <JobProgress job={task.job} />}</span>
          <Button onPress={() => close(null)}>Cancel</Button>
          <Button type="submit" look="primary" isPending={task.job !== undefined}>
            {saved ? "Save" : "Connect"}
          </Button>
        </>
      }
    >
      <div className="connection-form">
        <KindPicker value={draft.kind} onChange={chooseKind} />
        <div ref={fields} className="connection-fields">
          <ConnectionFields
            editing={{ draft, change, problems: refusals > 0 ? problems : {} }}
            onPickFolder={chooseFolder}
          />
        </div>
      </div>
      <div className="stack connection-outcome" aria-live="polite">
        <FailureNote failure={task.failure} />
        {tested?.draft === draft && !task.failure && (
          <Note tone="success">
            <strong>The connection works.</strong> {tested.findings.join(" ")}
          </Note>
        )}
      </div>
    </Dialog>
  );
}

function KindPicker({ value, onChange }: { value: Kind; onChange: (kind: Kind) => void }): ReactNode {
  return (
    <Aria.RadioGroup
      className="connection-kinds"
      aria-label="Kind"
      value={value}
      onChange={(id) => onChange(id as Kind)}
    >
      {ALL_KINDS.map((kind) => {
        const { icon: Icon, label } = KINDS[kind];
        return (
          <Aria.RadioField key={kind} value={kind}>
            <Aria.RadioButton className="option">
              <Icon />
              {label}
            </Aria.RadioButton>
          </Aria.RadioField>
        );
      })}
      <p className="muted">Secrets go to the system keychain. Where there is none, they are asked for at each start.</p>
    </Aria.RadioGroup>
  );
}
