// Moves a tag to another commit, and sets how long it is kept.
import { useState, type ReactNode } from "react";
import { call } from "../../backend/call";
import type { Commit, History, TableId, TagInfo, Version } from "../../backend/model";
import { refresh } from "../../backend/queries";
import { useTask } from "../../backend/tasks";
import { Button } from "../../kit/Button";
import { Dialog, showDialog } from "../../kit/Dialog";
import { Radios, Select, TextField } from "../../kit/fields";
import { FailureNote } from "../../kit/states";
import { commitTitle } from "../history/entries";
import { lineOf } from "../history/lines";
import { announce } from "../workspace/announcements";
import { describeExpiry, tagVersion } from "./facts";
import { tagId } from "./tags";

interface Subject {
  table: TableId;
  tag: TagInfo;
  close: () => void;
}

export function moveTag(table: TableId, history: History, tag: TagInfo, to?: Commit): void {
  const line = lineOf(history, tag.branch);
  void showDialog((close) => <MoveDialog {...{ table, tag, close, line }} first={to ?? line[0]} />);
}

export function setRetention(table: TableId, tag: TagInfo): void {
  void showDialog((close) => <RetentionDialog {...{ table, tag, close }} />);
}

/** Older commits are reached by dragging the tag on the graph. */
const MOST_OFFERED = 200;

function MoveDialog({ line, first, ...subject }: Subject & { line: Commit[]; first: Commit | undefined }): ReactNode {
  const { tag } = subject;
  const [commit, setCommit] = useState(first);
  const offered = line.filter((each, place) => place < MOST_OFFERED || each === first);
  return (
    <ReplaceTag
      {...subject}
      title={`Move tag ${tag.name}`}
      verb="Move tag"
      to={commit && commit.key !== tag.commit ? onBranch(commit, tag.branch) : undefined}
      retain={() => timeLeft(tag)}
      done={`Moved tag ${tag.name} to #${commit?.snapshotId}`}
    >
      <p className="muted">
        It is on #{tag.snapshotId} now. Whoever reads this tag will get the rows of the commit that you choose.
        {tag.expiresMillis !== null && " It still expires when it was going to."}
      </p>
      <Select
        label="Commit"
        choices={offered.map((each) => ({ id: each.key, label: `#${each.snapshotId} ${commitTitle(each)}` }))}
        value={commit?.key ?? null}
        onChange={(key) => setCommit(line.find((each) => each.key === key))}
      />
    </ReplaceTag>
  );
}

/** A commit that several branches hold is listed as main's. */
function onBranch({ version }: Commit, branch: string): Version {
  return version.kind === "snapshot" ? { ...version, branch } : version;
}

function timeLeft({ expiresMillis }: TagInfo): string | null {
  return expiresMillis === null ? null : `${Math.max(1, Math.round((expiresMillis - Date.now()) / 1000))}s`;
}

const UNIT_MILLIS = { days: 86_400_000, hours: 3_600_000, minutes: 60_000 };
type Unit = keyof typeof UNIT_MILLIS;

function RetentionDialog(subject: Subject): ReactNode {
  const { tag } = subject;
  const [keep, setKeep] = useState<"always" | "while">("while");
  const [count, setCount] = useState("30");
  const [unit, setUnit] = useState<Unit>("days");
  const [now] = useState(Date.now);
  const isCount = /^[1-9]\d{0,4}$/.test(count.trim());
  const isLimited = keep === "while";
  const expiry = describeExpiry(isLimited && isCount ? now + Number(count) * UNIT_MILLIS[unit] : null, now);
  return (
    <ReplaceTag
      {...subject}
      title={`Retention of tag ${tag.name}`}
      verb="Set retention"
      to={isCount || !isLimited ? tagVersion(tag) : undefined}
      retain={() => (isLimited ? `${Number(count)} ${unit}` : null)}
      done={`Tag ${tag.name}: ${expiry}`}
    >
      <p className="muted">
        Now: {describeExpiry(tag.expiresMillis)}. Once a tag has expired, the next clean-up deletes it, and its version
        can expire too.
      </p>
      <Radios
        label="Keep the tag"
        value={keep}
        onChange={setKeep}
        choices={[
          { id: "always", label: "For good" },
          { id: "while", label: "For a time, from now" },
        ]}
      />
      {isLimited && (
        <div className="row retention">
          <TextField
            label="How long"
            value={count}
            onChange={setCount}
            problem={isCount ? undefined : "A whole number from 1 to 99,999"}
            autoFocus
          />
          <Radios
            look="segments"
            label="Unit"
            value={unit}
            onChange={setUnit}
            choices={(Object.keys(UNIT_MILLIS) as Unit[]).map((id) => ({ id, label: id }))}
          />
        </div>
      )}
      {isLimited && isCount && <p role="status">{expiry}.</p>}
    </ReplaceTag>
  );
}

interface ReplaceProps extends Subject {
  title: string;
  verb: string;
  /** Absent while the form is not filled in. */
  to: Version | undefined;
  retain: () => string | null;
  done: string;
  children: ReactNode;
}

function ReplaceTag({ table, tag, close, title, verb, to, retain, done, children }: ReplaceProps): ReactNode {
  const task = useTask();

  function submit(): void {
    if (!to || task.job) return;
    void task.run(title, async (options) => {
      await call("manage", { kind: "replaceTag", tag: tagId(table, tag), to, retain: retain() }, options);
      await refresh(table);
      announce(done);
      close();
    });
  }

  return (
    <Dialog
      title={title}
      onDismiss={close}
      onSubmit={submit}
      footer={
        <>
          <Button onPress={() => close()}>Cancel</Button>
          <Button type="submit" look="primary" isDisabled={!to} isPending={task.job !== undefined}>
            {verb}
          </Button>
        </>
      }
    >
      {children}
      <FailureNote failure={task.failure} />
    </Dialog>
  );
}
