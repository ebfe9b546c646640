//! Follows one number through a branch's history.

use anabranch_files::cell_texts;
use anabranch_model::*;

use crate::App;

const MOST_POINTS: usize = 60;

impl App {
    pub async fn trace_value(&self, request: TraceValue, job: &Job) -> Result<Trace> {
        let session = self.session(job);
        let branch = session.branch(&request.of.table, &request.of.branch).await?;
        let (first, last) = request.between.unwrap_or((1, i64::MAX));
        let snapshots = branch.sample_snapshots(first..=last, MOST_POINTS).await?;
        let (mut points, mut previous, mut failure) = (Vec::new(), None, None);
        for (place, snapshot) in snapshots.iter().enumerate() {
            job.report("Running the query at each commit", Some(place as f64 / snapshots.len() as f64));
            let follows_skipped = previous.replace(snapshot.id()).is_some_and(|id| id + 1 < snapshot.id());
            // After a gap a compaction stands for the commits that were left out.
            if snapshot.is_compaction() && !follows_skipped && place > 0 {
                continue;
            }
            let state = branch.at(snapshot.clone()).await?.with_uncompacted();
            let (value, problem) = match job.cancellable(session.value_at(&state, &request.query)).await {
                Ok(value) => (cell_texts(&value)?.pop().flatten(), None),
                Err(error) if matches!(error.kind, ErrorKind::Cancelled | ErrorKind::Refused) => return Err(error),
                Err(error) => (None, Some(failure.insert(error).message.clone())),
            };
            points.push(TracePoint {
                commit: snapshot.key().to_owned(),
                snapshot_id: snapshot.id(),
                time_millis: snapshot.millis(),
                message: snapshot.provenance().message,
                value,
                problem,
                follows_skipped,
            });
        }
        match failure.filter(|_| points.iter().all(|point| point.problem.is_some())) {
            Some(everywhere) => Err(everywhere),
            None => Ok(Trace { points }),
        }
    }
}
