// What a view shows in place of, or beside, its content: notes, failures, emptiness and waiting.
import type { UseQueryResult } from "@tanstack/react-query";
import { CircleAlert, CircleCheck, Info, LoaderCircle, TriangleAlert, type LucideIcon } from "lucide-react";
import { Component, type ReactNode } from "react";
import { ProgressBar } from "react-aria-components";
import { Failure, unlockFor } from "../backend/call";
import type { Job } from "../backend/tasks";
import { Button } from "./Button";

const TONE_ICONS = { info: Info, success: CircleCheck, warning: TriangleAlert, error: CircleAlert };

interface NoteProps {
  tone?: keyof typeof TONE_ICONS;
  action?: ReactNode;
  children: ReactNode;
}

export function Note({ tone = "info", action, children }: NoteProps): ReactNode {
  const Icon = TONE_ICONS[tone];
  return (
    <div className={`note ${tone}`} role={tone === "error" || tone === "warning" ? "alert" : "note"}>
      <Icon />
      <div className="note-text">{children}</div>
      {action}
    </div>
  );
}

export function Notes({ notes }: { notes: string[] }): ReactNode {
  return notes.map((note) => <Note key={note}>{note}</Note>);
}

export function FailureNote({ failure, action }: { failure: Error | null; action?: ReactNode }): ReactNode {
  if (!failure) return null;
  const { kind, message, hint } = Failure.from(failure);
  return (
    <Note tone={kind === "cancelled" ? "info" : "error"} action={action}>
      <p>{message}</p>
      {hint && <p className="muted">{hint}</p>}
    </Note>
  );
}

interface EmptyProps {
  icon: LucideIcon;
  title: string;
  actions?: ReactNode;
  children?: ReactNode;
}

export function Empty({ icon: Icon, title, actions, children }: EmptyProps): ReactNode {
  return (
    <div className="placeholder">
      <Icon className="placeholder-icon" />
      <h3>{title}</h3>
      {children && <p className="muted">{children}</p>}
      {actions && <div className="row">{actions}</div>}
    </div>
  );
}

export function Spinner(): ReactNode {
  return <LoaderCircle className="spinner" />;
}

export function Loading({ label }: { label: string }): ReactNode {
  return (
    <div className="placeholder delayed muted" role="status">
      <Spinner />
      {label}
    </div>
  );
}

function Failed({ failure, retry }: { failure: Error; retry: () => void }): ReactNode {
  const cause = Failure.from(failure);
  return (
    <div className="placeholder">
      <FailureNote failure={failure} />
      {cause.kind === "needsSecret" ? (
        <Button onPress={() => void unlockFor(cause).then((isUnlocked) => isUnlocked && retry())}>Unlock…</Button>
      ) : (
        <Button onPress={retry}>Try again</Button>
      )}
    </div>
  );
}

interface LoadedProps<T> {
  query: UseQueryResult<T>;
  label: string;
  children: (data: T) => ReactNode;
}

/** The content of a query, or else its loading or error state. */
export function Loaded<T>({ query, label, children }: LoadedProps<T>): ReactNode {
  if (query.isError) return <Failed failure={query.error} retry={() => void query.refetch()} />;
  return query.isPending ? <Loading label={label} /> : children(query.data);
}

export function JobProgress({ job }: { job: Job }): ReactNode {
  const fraction = job.progress?.fraction ?? null;
  return (
    <ProgressBar className="progress" aria-label={job.title} value={(fraction ?? 0) * 100} isIndeterminate={!fraction}>
      {({ percentage, valueText }) => (
        <>
          <span className="truncate">{job.progress ? `${job.title} · ${job.progress.step}` : job.title}</span>
          <span className="progress-track">
            <span className={fraction ? "" : "wandering"} style={{ width: `${percentage ?? 40}%` }} />
          </span>
          {valueText}
        </>
      )}
    </ProgressBar>
  );
}

/** Keeps a bug in one view from blanking the whole window. */
export class Contained extends Component<{ children: ReactNode }, { failure: Error | null }> {
  override state = { failure: null };

  static getDerivedStateFromError(failure: Error): { failure: Error } {
    return { failure };
  }

  override render(): ReactNode {
    const { failure } = this.state;
    return failure ? <Failed failure={failure} retry={() => this.setState({ failure: null })} /> : this.props.children;
  }
}
