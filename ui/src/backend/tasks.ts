// Work that a user started: its progress, its failure, and the list of it that the status bar shows.
import { useEffect, useRef, useState } from "react";
import { create } from "zustand";
import { Failure, type CallOptions } from "./call";
import type { Progress } from "./model";

export interface Job {
  id: number;
  title: string;
  progress: Progress | null;
  cancel: () => void;
}

export const useJobs = create<{ jobs: Job[] }>(() => ({ jobs: [] }));

export interface Task {
  /** Present while it runs. */
  job: Job | undefined;
  failure: Failure | null;
  /** Resolves to undefined if the work failed or was cancelled. */
  run: <T>(title: string, work: (options: CallOptions) => Promise<T>) => Promise<T | undefined>;
  clearFailure: () => void;
}

let lastId = 0;

function changeJobs(change: (jobs: Job[]) => Job[]): void {
  useJobs.setState(({ jobs }) => ({ jobs: change(jobs) }));
}

/** One piece of work at a time, cancelled if its component goes away. */
export function useTask(): Task {
  const [runningId, setRunningId] = useState<number>();
  const [failure, setFailure] = useState<Failure | null>(null);
  const job = useJobs(({ jobs }) => jobs.find(({ id }) => id === runningId));
  const running = useRef<AbortController>(null);
  useEffect(() => () => running.current?.abort(), []);

  async function run<T>(title: string, work: (options: CallOptions) => Promise<T>): Promise<T | undefined> {
    const id = ++lastId;
    const controller = new AbortController();
    running.current = controller;
    setRunningId(id);
    setFailure(null);
    const onProgress = (progress: Progress): void =>
      changeJobs((jobs) => jobs.map((each) => (each.id === id ? { ...each, progress } : each)));
    const cancel = (): void => {
      controller.abort();
      onProgress({ step: "Cancelling", fraction: null });
    };
    changeJobs((jobs) => [...jobs, { id, title, progress: null, cancel }]);
    try {
      return await work({ signal: controller.signal, onProgress });
    } catch (thrown) {
      setFailure(Failure.from(thrown));
      return undefined;
    } finally {
      changeJobs((jobs) => jobs.filter((each) => each.id !== id));
    }
  }

  return { job, failure, run, clearFailure: () => setFailure(null) };
}
