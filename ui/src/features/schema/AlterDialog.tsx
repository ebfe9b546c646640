// The frame of every change to a schema: it says what the change would do, or why it is refused, and then makes it.
import { useQuery } from "@tanstack/react-query";
import { useEffect, useState, type ReactNode } from "react";
import { call } from "../../backend/call";
import type { BranchId, SchemaEdit } from "../../backend/model";
import { useTask } from "../../backend/tasks";
import { Button } from "../../kit/Button";
import { Dialog } from "../../kit/Dialog";
import { FailureNote, Note } from "../../kit/states";
import { BranchBadge } from "../../kit/VersionBadge";
import { settle } from "../review/ReviewPanel";
import { stage } from "../review/stage";

export interface Altering {
  of: BranchId;
  close: () => void;
}

interface Props extends Altering {
  title: string;
  /** Empty while there is nothing to do. */
  edits: SchemaEdit[];
  isDangerous?: boolean;
  children: ReactNode;
}

const TYPING_PAUSE_MILLIS = 350;

export function AlterDialog({ of, close, title, edits, isDangerous, children }: Props): ReactNode {
  const task = useTask();
  const [refused, setRefused] = useState<string>();
  const current = JSON.stringify(edits);
  const [paused, setPaused] = useState(current);
  useEffect(() => {
    const timer = setTimeout(() => setPaused(current), TYPING_PAUSE_MILLIS);
    return () => clearTimeout(timer);
  }, [current]);
  const preview = useQuery({
    queryKey: ["alter", of, current],
    queryFn: ({ signal }) => call("alter_table", { of, edits, write: { mode: "dryRun", message: null } }, { signal }),
    enabled: edits.length > 0 && paused === current,
    gcTime: 0,
  });
  const failure = (refused === current && task.failure) || preview.error;

  async function submit(): Promise<void> {
    if (edits.length === 0 || task.job) return;
    setRefused(current);
    const outcome = await task.run(title, (options) =>
      stage((write) => call("alter_table", { of, edits, write }, options)),
    );
    if (outcome && (await settle(outcome, title)).kind !== "discarded") close();
  }

  return (
    <Dialog
      title={title}
      subtitle={<BranchBadge branch={of.branch} />}
      size="medium"
      onDismiss={close}
      onSubmit={() => void submit()}
      footer={
        <>
          <Button onPress={() => close()} autoFocus={isDangerous}>
            Cancel
          </Button>
          <Button
            type="submit"
            look={isDangerous ? "danger" : "primary"}
            isDisabled={edits.length === 0}
            isPending={task.job !== undefined}
          >
            Apply to {of.branch}
          </Button>
        </>
      }
    >
      {children}
      <div className="alter-preview" aria-live="polite">
        <FailureNote failure={failure} />
        {!failure && preview.data?.kind === "done" && (
          <Note>
            <strong>Preview.</strong> {preview.data.message}
          </Note>
        )}
      </div>
    </Dialog>
  );
}
