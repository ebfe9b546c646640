// Lays edits over a row set, in whatever order its rows come.
//
// An edit knows its row by value, not by position: by key, or else by all its cells. It takes the first such row that
// is looked at and holds it for the life of the row set. Identical rows cannot be told apart, so any one will do.
import type { Value } from "../../kit/grid/source";
import { identityOf, newEdit, type Edit } from "./edits";

/** Which edit holds which row of one row set. */
export class Places {
  readonly editAt = new Map<number, number>();
  readonly rowOf = new Map<number, number>();

  constructor(readonly rowCount: number) {}

  take(row: number, { id }: Edit): void {
    // An edit that was undone gives up its row, and looks for another if it is redone.
    this.rowOf.delete(this.editAt.get(row) ?? -1);
    this.editAt.set(row, id);
    this.rowOf.set(id, row);
  }
}

export class Sheet {
  /** The rows after the row set's last. */
  readonly extra: Edit[];
  private readonly byId: Map<number, Edit>;
  private readonly waiting = new Map<string, Edit[]>();

  /** With no `places` there is no row set, and every edit is an extra row. */
  constructor(
    edits: Edit[],
    private readonly key: number[],
    private readonly places: Places | null,
  ) {
    this.extra = places ? edits.filter(({ before }) => before === null) : edits;
    this.byId = new Map(edits.map((edit) => [edit.id, edit]));
    for (const edit of edits.toReversed()) {
      if (!places || edit.before === null || places.rowOf.has(edit.id)) continue;
      const identity = identityOf(edit.before, key);
      if (!this.waiting.get(identity)?.push(edit)) this.waiting.set(identity, [edit]);
    }
  }

  get rowCount(): number {
    return this.storedCount + this.extra.length;
  }

  private get storedCount(): number {
    return this.places?.rowCount ?? 0;
  }

  /** `stored` is the row set's row there, if it has been read. */
  editAt(row: number, stored: Value[] | undefined): Edit | undefined {
    if (!this.places || row >= this.storedCount) return this.extra[row - this.storedCount];
    const holder = this.byId.get(this.places.editAt.get(row) ?? -1);
    if (holder || !stored || this.waiting.size === 0) return holder;
    const candidates = this.waiting.get(identityOf(stored, this.key)) ?? [];
    let edit = candidates.pop();
    while (edit && this.places.rowOf.has(edit.id)) edit = candidates.pop();
    if (edit) this.places.take(row, edit);
    return edit;
  }

  /** The row's edit, or a new one that changes nothing yet. Undefined past the last row. */
  open(row: number, stored: Value[] | undefined): Edit | undefined {
    const present = this.editAt(row, stored);
    if (present || !stored) return present;
    const edit = newEdit(stored, stored);
    this.places?.take(row, edit);
    return edit;
  }

  /** Undefined if its row has not been seen in this row set. */
  rowOf(id: number): number | undefined {
    const place = this.extra.findIndex((edit) => edit.id === id);
    return place >= 0 ? this.storedCount + place : this.places?.rowOf.get(id);
  }
}
