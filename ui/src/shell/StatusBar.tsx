// The bottom line of the window: what was last done, and what is running.
import { Check } from "lucide-react";
import type { ReactNode } from "react";
import { useJobs } from "../backend/tasks";
import { useCurrentPlace } from "../features/catalog/catalogs";
import { useAnnouncement } from "../features/workspace/announcements";
import { Button } from "../kit/Button";
import { JobProgress } from "../kit/states";

export function StatusBar(): ReactNode {
  const { text } = useAnnouncement();
  const { jobs } = useJobs();
  const place = useCurrentPlace();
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
        <span className="muted">{[place.catalog, place.database, place.table].filter(Boolean).join(" / ")}</span>
      )}
    </footer>
  );
}
