// Written by `cargo xtask bindings` from crates/model. Do not edit.

export type Commands = {
  list_catalogs: { request: null; reply: Array<CatalogInfo> };
  open_warehouse: { request: OpenWarehouse; reply: CatalogInfo };
  close_catalog: { request: CatalogId; reply: null };
  list_databases: { request: CatalogId; reply: Array<string> };
  list_tables: { request: DatabaseId; reply: Array<string> };
  describe_table: { request: TableVersion; reply: TableInfo };
  open_rows: { request: TableVersion; reply: RowSet };
  read_rows: { request: ReadRows; reply: Page };
  close_rows: { request: RowSetId; reply: null };
  diff_versions: { request: DiffVersions; reply: Diff };
  split_sql: { request: SplitSql; reply: Array<SqlStatement> };
  run_sql: { request: RunSql; reply: SqlResult };
  inspect_files: { request: InspectFiles; reply: FileInspection };
  import: { request: Import; reply: Outcome };
  export_rows: { request: ExportRows; reply: Exported };
  commit_review: { request: CommitReview; reply: Outcome };
  discard_review: { request: ReviewId; reply: null };
  read_history: { request: ReadHistory; reply: History };
  create_branch: { request: CreateRef; reply: null };
  drop_branch: { request: BranchId; reply: null };
  create_tag: { request: CreateRef; reply: null };
  delete_tag: { request: TagId; reply: null };
  promote: { request: Promote; reply: Outcome };
  restore: { request: Restore; reply: Outcome };
  revert: { request: Revert; reply: Outcome };
  list_activity: { request: ListActivity; reply: Array<Activity> };
  undo: { request: UndoActivity; reply: Outcome };
};

/**
 * One operation on an open catalog. Lists have the newest first.
 */
export type Activity = { id: string, timeMillis: number, table: TableId | null, description: string, statement: string | null, canUndo: boolean, };

export type Ambiguity = "dateOrder" | "decimalMark";

export type BackendError = { kind: ErrorKind, 
/**
 * Names the cause.
 */
message: string, 
/**
 * Says what to do about it.
 */
hint: string | null, 
/**
 * Where in the SQL text the cause lies.
 */
position: Position | null, };

export type BranchId = { table: TableId, branch: string, };

export type BranchInfo = { name: string, 
/**
 * The key of its newest commit; absent on an empty branch.
 */
head: string | null, 
/**
 * Commits that it has and main lacks.
 */
ahead: number, 
/**
 * Commits that main has and it lacks.
 */
behind: number, };

export type CatalogId = { catalog: string, };

export type CatalogInfo = { 
/**
 * Unique among open catalogs, and usable in SQL.
 */
name: string, location: string, isSample: boolean, };

/**
 * Settles one listed conflict, named by its `key` and `column` values.
 */
export type CellChoice = { key: string, column: string | null, side: Side, };

export type Column = { name: string, 
/**
 * As SQL spells it: `DECIMAL(10, 2)`.
 */
sqlType: string, isNumeric: boolean, nullable: boolean, comment: string | null, default: string | null, };

export type Commit = { 
/**
 * Tells commits apart. Snapshot ids do not: every branch counts on from its fork.
 */
key: string, 
/**
 * The branch that holds it; main, where several do.
 */
branch: string, snapshotId: number, 
/**
 * Opens this commit's rows.
 */
version: Version, 
/**
 * Keys: the commit before it, then the one that a merge took in. Either may be
 * missing from the list, because it has expired or lies past the depth.
 */
parents: Array<string>, 
/**
 * Commits between this one and its first parent, or the start, have expired.
 */
followsGap: boolean, kind: CommitKind, message: string | null, author: string | null, 
/**
 * What it did, in rows: "3 inserted, 1 deleted".
 */
summary: string, timeMillis: number, };

export type CommitKind = "append" | "overwrite" | "compact" | "analyze";

export type CommitReview = { id: number, message: string | null, };

/**
 * Makes a branch or a tag.
 */
export type CreateRef = { table: TableId, name: string, from: Version, };

export type DatabaseId = { catalog: string, database: string, };

export type DateOrder = "dmy" | "mdy";

export type DecimalMark = "point" | "comma";

export type Diff = { counts: RowCounts, 
/**
 * The columns that differ in at least one updated row.
 */
changedColumns: Array<string>, 
/**
 * One sentence each: "Added column note STRING".
 */
schemaChanges: Array<string>, 
/**
 * The first column, `_change`, is `insert`, `delete`, or `update_before` with its
 * `update_after` in the next row. The updates come first. A table with no key has none.
 */
rows: RowSet, };

export type DiffVersions = { table: TableId, 
/**
 * Absent for the empty table before a first commit.
 */
from: Version | null, to: Version, };

export type ErrorKind = "invalid" | "notFound" | "alreadyExists" | "refused" | "conflict" | "streamingJob" | "unsupported" | "outOfMemory" | "storage" | "damaged" | "cancelled" | "internal";

export type ExportRows = { 
/**
 * Of a `RowSet`.
 */
id: number, 
/**
 * Its suffix chooses the format: `.csv`, `.parquet` or `.xlsx`.
 */
path: string, 
/**
 * For programs: CSV that imports to the same values, with no cell guarded.
 */
exact: boolean, };

export type Exported = { rows: number, 
/**
 * Cells marked as text, which a spreadsheet would otherwise take for formulas.
 */
guardedCells: number, };

/**
 * What becomes of the file's columns that the table lacks.
 */
export type ExtraColumns = "refuse" | "add" | "skip";

export type FileInspection = { layout: FileLayout, columns: Array<Column>, firstRows: Page, rowCount: number, 
/**
 * What the file cannot settle. An import is refused until each is answered.
 */
questions: Array<Question>, 
/**
 * What a user should know: "Lines 1-3 are a title, and are left out".
 */
notes: Array<string>, 
/**
 * The target's columns that the file lacks.
 */
missingColumns: Array<string>, 
/**
 * The file's columns that the target lacks.
 */
extraColumns: Array<string>, 
/**
 * A table name made from the file's.
 */
suggestedName: string, 
/**
 * How a file with these columns was last imported, if one was.
 */
remembered?: RememberedImport | null, };

/**
 * What was detected, or given.
 */
export type FileLayout = { "kind": "csv", encoding: string, delimiter: string, headerLine: number, } | { "kind": "parquet" } | { "kind": "workbook", sheet: string, sheets: Array<string>, headerLine: number, };

export type History = { 
/**
 * Newest first, and every commit before its parents.
 */
commits: Array<Commit>, 
/**
 * Main first.
 */
branches: Array<BranchInfo>, 
/**
 * Without the fork tags that pin branches.
 */
tags: Array<TagInfo>, 
/**
 * Whether a greater depth would find more.
 */
hasMore: boolean, };

export type Import = { paths: Array<string>, read: ReadOptions, 
/**
 * A missing database or table is created.
 */
target: ImportTarget, mode: ImportMode, 
/**
 * The primary key of a new table.
 */
key: Array<string>, 
/**
 * The partition columns of a new table.
 */
partitionBy: Array<string>, extraColumns?: ExtraColumns, 
/**
 * A CSV file for rows with a bad value or a repeated key. With none, such a row is an error.
 */
rejects?: string | null, write: WriteOptions, };

export type ImportMode = "append" | "overwrite" | "upsert";

export type ImportTarget = { table: TableId, branch: string, };

export type InspectFiles = { paths: Array<string>, read: ReadOptions, 
/**
 * An existing table, whose types then drive the parsing.
 */
target: ImportTarget | null, };

export type ListActivity = { limit: number, };

export type MergeChoices = { 
/**
 * Settles every conflict that `cells` does not.
 */
all: Side | null, cells: Array<CellChoice>, 
/**
 * Columns that identify a row of a table with no primary key.
 */
key: Array<string>, };

export type OpenWarehouse = { location: string, };

export type Outcome = { "kind": "rows", rows: RowSet, } | { "kind": "done", message: string, } | { "kind": "written", write: Written, } | { "kind": "staged", review: Review, } | { "kind": "conflicts", rows: RowSet, };

export type Page = { 
/**
 * Every value is text, so none passes through a JavaScript number. NULL is null.
 */
rows: Array<Array<string | null>>, };

/**
 * Both counted from 1, in characters.
 */
export type Position = { line: number, column: number, };

/**
 * Sent while a command runs.
 */
export type Progress = { 
/**
 * "Writing rows".
 */
step: string, 
/**
 * From 0 to 1, where the total is known.
 */
fraction: number | null, };

export type Promote = { table: TableId, source: string, target: string, method: Promotion, write: WriteOptions, };

export type Promotion = { "kind": "fastForward" } | { "kind": "merge", choices: MergeChoices, } | { "kind": "replace" };

export type Question = { about: Ambiguity, column: string, line: number, 
/**
 * A value that reads two ways.
 */
example: string, };

export type ReadHistory = { table: TableId, 
/**
 * How many commits to read back from each branch's head.
 */
depth: number, };

/**
 * Overrides. Whatever is absent is detected.
 */
export type ReadOptions = { 
/**
 * A WHATWG label: `utf-8`, `windows-1252`.
 */
encoding: string | null, delimiter: string | null, 
/**
 * The line that holds the column names, from 1; 0 for none.
 */
headerLine: number | null, dateOrder: DateOrder | null, decimalMark: DecimalMark | null, sheet: string | null, 
/**
 * SQL types by column name.
 */
types: { [key in string]: string }, 
/**
 * Read what looks like a footer, and rows of bare separators, as data.
 */
keepAllRows?: boolean, 
/**
 * Read the fields that a row lacks at its end as NULL, where it would be a bad row.
 */
fillShortRows?: boolean, };

export type ReadRows = { id: number, offset: number, limit: number, };

export type RememberedImport = { target: ImportTarget, mode: ImportMode, read: ReadOptions, extraColumns: ExtraColumns, };

/**
 * One new commit that makes `branch` read as `version` did.
 */
export type Restore = { table: TableId, branch: string, version: Version, write: WriteOptions, };

/**
 * One new commit that takes back an earlier one of `branch`, and keeps those after it.
 */
export type Revert = { table: TableId, branch: string, snapshotId: number, write: WriteOptions, };

export type Review = { id: number, table: TableId, branch: string, diff: Diff, 
/**
 * The message that the commit gets unless the user gives another. Absent for a
 * fast-forward, whose commits keep their own.
 */
message: string | null, notes: Array<string>, };

export type ReviewId = { id: number, };

export type RowCounts = { inserted: number, updated: number, deleted: number, };

/**
 * A fixed list of rows, held by the backend until `close_rows`. Later commits do not change it.
 */
export type RowSet = { id: number, columns: Array<Column>, rowCount: number, };

export type RowSetId = { id: number, };

export type RunSql = { statement: SqlStatement, scope: SqlScope, write: WriteOptions, };

export type Side = "source" | "target";

export type SplitSql = { script: string, };

export type SqlResult = { outcome: Outcome, 
/**
 * For the next statement: `USE` and `SWITCH` change it.
 */
scope: SqlScope, };

/**
 * What a name means when the statement leaves part of it out.
 */
export type SqlScope = { catalog: string, database: string | null, 
/**
 * This table's plain name means this branch. While it is not main, a write to any
 * other table has to name its branch, so that nothing lands on main by accident.
 */
checkout: BranchId | null, };

export type SqlStatement = { text: string, start: Position, };

export type TableId = { catalog: string, database: string, table: string, };

export type TableInfo = { columns: Array<Column>, primaryKey: Array<string>, partitionKeys: Array<string>, options: { [key in string]: string }, comment: string | null, 
/**
 * Absent until the first commit.
 */
snapshotId: number | null, };

export type TableVersion = { table: TableId, version: Version, };

export type TagId = { table: TableId, branch: string, tag: string, };

export type TagInfo = { name: string, branch: string, 
/**
 * The key of the tagged commit.
 */
commit: string, snapshotId: number, expiresMillis: number | null, };

export type UndoActivity = { id: string, write: WriteOptions, };

/**
 * One state of a table. Only a branch can be written to.
 */
export type Version = { "kind": "branch", branch: string, } | { "kind": "tag", branch: string, tag: string, } | { "kind": "snapshot", branch: string, id: number, };

export type WriteMode = "commit" | "review" | "dryRun";

export type WriteOptions = { mode: WriteMode, message: string | null, 
/**
 * The user's word that the streaming job which lately wrote this table has stopped.
 */
jobStopped?: boolean, };

export type Written = { table: TableId, branch: string, 
/**
 * Absent when there was nothing to change.
 */
snapshotId: number | null, counts: RowCounts, 
/**
 * "3 inserted, 1 deleted".
 */
summary: string, notes: Array<string>, };
