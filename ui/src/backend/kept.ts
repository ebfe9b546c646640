// State that outlives the window: a store is read from disk at start-up, and written back as it changes.
import { create, type StoreApi } from "zustand";
import { call, Failure } from "./call";

interface Keeping<State, Saved> {
  /** Lower-case letters, digits and hyphens. */
  name: string;
  /** What it is, for a sentence: "open tabs". */
  title: string;
  format: number;
  /** What to write, as plain JSON. */
  save: (state: State) => Saved;
  /** Gets what this format or an older one saved. If it throws, the file is set aside. */
  restore: (saved: Saved, format: number) => Partial<State>;
}

export interface Kept {
  /** Resolves once the present state is on disk, and rejects if it could not be written. */
  flush: () => Promise<void>;
}

/** By name, what went wrong with reading or writing a state. */
export const useKeptProblems = create<Record<string, string | undefined>>(() => ({}));

/** The first change is written at once; those that follow it this closely are written together. */
const PAUSE_MILLIS = 200;

class Keeper<State, Saved> implements Kept {
  /** Nothing is written before the file has been read, or the defaults would replace it. */
  private isRestored = false;
  private onDisk = "";
  private writing: Promise<void> = Promise.resolve();
  private pause: ReturnType<typeof setTimeout> | undefined;
  private isDirty = false;
  private hasFailedToWrite = false;

  constructor(
    private readonly store: StoreApi<State>,
    private readonly keeping: Keeping<State, Saved>,
  ) {
    store.subscribe(() => this.changed());
  }

  async restore(): Promise<void> {
    const { name, title } = this.keeping;
    try {
      const json = await call("read_state", { name });
      if (json !== null && !this.adopt(json)) {
        const aside = `${name}-unreadable-${Date.now()}`;
        await call("write_state", { name: aside, json: JSON.stringify(json) });
        await call("write_state", { name, json: null });
        this.report(`Your ${title} are damaged or from a newer Anabranch. They were set aside as ${aside}.`);
      }
      this.onDisk = this.toJson();
      this.isRestored = true;
    } catch (thrown) {
      this.report(`Your ${title} could not be read, and will not be saved this time. ${Failure.from(thrown).message}`);
    }
  }

  flush(): Promise<void> {
    this.writing = this.writing.catch(() => undefined).then(() => this.write());
    return this.writing;
  }

  forget(): void {
    this.isRestored = false;
    this.store.setState(this.store.getInitialState(), true);
  }

  private adopt(json: string): boolean {
    try {
      const { format, content } = JSON.parse(json) as { format: number; content: Saved };
      if (!(format <= this.keeping.format)) return false;
      const restored = this.keeping.restore(content, format);
      this.store.setState(restored);
      return true;
    } catch {
      return false;
    }
  }

  private changed(): void {
    if (!this.isRestored) return;
    this.isDirty = this.pause !== undefined;
    if (this.isDirty) return;
    // `write` has reported the failure.
    this.flush().catch(() => undefined);
    this.pause = setTimeout(() => {
      this.pause = undefined;
      if (this.isDirty) this.changed();
    }, PAUSE_MILLIS);
  }

  private async write(): Promise<void> {
    const { name, title } = this.keeping;
    const json = this.toJson();
    if (!this.isRestored || json === this.onDisk) return;
    try {
      await call("write_state", { name, json });
      this.onDisk = json;
      if (this.hasFailedToWrite) this.report(undefined);
      this.hasFailedToWrite = false;
    } catch (thrown) {
      this.hasFailedToWrite = true;
      this.report(`Your ${title} could not be saved. ${Failure.from(thrown).message}`);
      throw thrown;
    }
  }

  private toJson(): string {
    return JSON.stringify({ format: this.keeping.format, content: this.keeping.save(this.store.getState()) });
  }

  private report(problem: string | undefined): void {
    useKeptProblems.setState({ [this.keeping.name]: problem });
  }
}

const keepers: Pick<Keeper<unknown, unknown>, "restore" | "flush" | "forget">[] = [];

/** Call at the top of a module that loads with the page, so that the state is back before anything is drawn. */
export function keep<State, Saved>(store: StoreApi<State>, keeping: Keeping<State, Saved>): Kept {
  const keeper = new Keeper(store, keeping);
  keepers.push(keeper);
  return keeper;
}

export async function restoreKept(): Promise<void> {
  await Promise.all(keepers.map((keeper) => keeper.restore()));
}

export async function flushKept(): Promise<void> {
  await Promise.all(keepers.map((keeper) => keeper.flush()));
}

/** Returns every kept store to how it starts, and leaves the disk alone. */
export function forgetKept(): void {
  for (const keeper of keepers) keeper.forget();
  useKeptProblems.setState({}, true);
}
