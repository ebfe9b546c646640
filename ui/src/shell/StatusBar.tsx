// The bottom line of the window: what was last done, and what is running.
import { Check, Lock, X } from "lucide-react";
import type { ReactNode } from "react";
import { useKeptProblems } from "../backend/kept";
import { useJobs } from "../backend/tasks";
import { useCurrentPlace } from "../features/catalog/catalogs";
import { colourClass } from "../features/connections/colours";
import { useConnection } from "../features/connections/useConnection";
import { useAnnouncement } from "../features/workspace/announcements";
import { Button, IconButton } from "../kit/Button";
import { shortcut } from "../kit/format";
import { JobProgress, Note } from "../kit/states";
import { showPalette } from "./Palette";

export function StatusBar(): ReactNode {
  const { text } = useAnnouncement();
  const { jobs } = useJobs();
  const place = useCurrentPlace();
  const connection = useConnection(place?.catalog);
  return (
    <footer className="status-bar">
      <div className="row fill" role="status" aria-label="Last action">
        {text && (
          <>
            <Check />
            <span className="truncate">{text}</span>
          </>
        )}
      </div>
      {jobs.map((job) => (
        <div key={job.id} className="row delayed">
          <JobProgress job={job} />
          <Button look="quiet" aria-label={`Cancel: ${job.title}`} onPress={job.cancel}>
            Cancel
          </Button>
        </div>
      ))}
      {place && (
        <span className={`row muted status-place ${colourClass(connection)}`}>
          <span className="truncate">{[place.catalog, place.database, place.table].filter(Boolean).join(" / ")}</span>
          {connection?.readOnly && (
            <span className="badge">
              <Lock /> Read-only
            </span>
          )}
        </span>
      )}
      <Button look="quiet" onPress={showPalette}>
        Commands <kbd aria-hidden>{shortcut("P")}</kbd>
      </Button>
    </footer>
  );
}

/** Says so when tabs or edits could not be read or saved. */
export function KeptProblems(): ReactNode {
  const problems = Object.entries(useKeptProblems()).filter(([, problem]) => problem !== undefined);
  return problems.map(([name, problem]) => (
    <Note
      key={name}
      tone="warning"
      action={<IconButton icon={X} label="Dismiss" onPress={() => useKeptProblems.setState({ [name]: undefined })} />}
    >
      {problem}
    </Note>
  ));
}
