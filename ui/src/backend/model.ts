// Written by `cargo xtask bindings` from crates/model. Do not edit.

export type Commands = {
  list_catalogs: { request: null; reply: Array<CatalogInfo> };
  open_warehouse: { request: OpenWarehouse; reply: CatalogInfo };
  test_connection: { request: ConnectionForm; reply: ConnectionReport };
  save_connection: { request: ConnectionForm; reply: CatalogInfo };
  unlock_catalog: { request: UnlockCatalog; reply: null };
  close_catalog: { request: CatalogId; reply: null };
  list_databases: { request: CatalogId; reply: Array<string> };
  list_tables: { request: DatabaseId; reply: Array<TableEntry> };
  describe_table: { request: TableVersion; reply: TableInfo };
  manage: { request: Manage; reply: Outcome };
  alter_table: { request: AlterTable; reply: Outcome };
  read_schemas: { request: BranchId; reply: Array<SchemaVersion> };
  read_files: { request: TableVersion; reply: Array<PartitionFiles> };
  compact: { request: CompactFiles; reply: Outcome };
  open_rows: { request: TableVersion; reply: RowSet };
  read_rows: { request: ReadRows; reply: Page };
  close_rows: { request: RowSetId; reply: null };
  diff_versions: { request: DiffVersions; reply: Diff };
  view_rows: { request: ViewRows; reply: RowSet };
  profile_column: { request: ProfileColumn; reply: Profile };
  edit_rules: { request: TableVersion; reply: EditRules };
  check_values: { request: CheckValues; reply: Array<CheckedValue> };
  find_stale_edits: { request: EditRows; reply: Array<StaleEdit> };
  edit_rows: { request: EditRows; reply: Outcome };
  split_sql: { request: SplitSql; reply: Array<SqlStatement> };
  run_sql: { request: RunSql; reply: SqlResult };
  inspect_files: { request: InspectFiles; reply: FileInspection };
  import: { request: Import; reply: Outcome };
  export_rows: { request: ExportRows; reply: Exported };
  commit_review: { request: CommitReview; reply: Outcome };
  discard_review: { request: ReviewId; reply: null };
  read_history: { request: ReadHistory; reply: History };
  fingerprint_table: { request: TableId; reply: string };
  read_row_history: { request: ReadRowHistory; reply: RowSet };
  trace_value: { request: TraceValue; reply: Trace };
  create_branch: { request: CreateRef; reply: null };
  drop_branch: { request: BranchId; reply: null };
  create_tag: { request: CreateRef; reply: null };
  delete_tag: { request: TagId; reply: null };
  promote: { request: Promote; reply: Outcome };
  restore: { request: Restore; reply: Outcome };
  revert: { request: Revert; reply: Outcome };
  list_activity: { request: ListActivity; reply: Array<Activity> };
  undo: { request: UndoActivity; reply: Outcome };
  read_state: { request: StateName; reply: string | null };
  write_state: { request: WriteState; reply: null };
  list_queries: { request: null; reply: SavedQueries };
  save_query: { request: SaveQuery; reply: null };
  delete_query: { request: QueryName; reply: null };
};

/**
 * One operation on an open catalog. Lists have the newest first.
 */
export type Activity = { id: string, timeMillis: number, table: TableId | null, description: string, statement: string | null, canUndo: boolean, };

/**
 * One new schema for one branch. A dry run answers with a sentence on what would change.
 */
export type AlterTable = { of: BranchId, 
/**
 * In order, so each names columns as the one before left them.
 */
edits: Array<SchemaEdit>, write: WriteOptions, };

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

export type Bar = { label: string, count: number, 
/**
 * Keep exactly the bar's rows.
 */
filters: Array<Filter>, };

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

export type CatalogInfo = { isSample: boolean, 
/**
 * Unique among open catalogs, and usable in SQL.
 */
name: string, 
/**
 * A folder or a URL; for a REST catalog, the warehouse's name on the server.
 */
location: string, 
/**
 * Under Paimon's own names, without the secrets.
 */
options: { [key in string]: string }, 
/**
 * The names of the secret options that it uses.
 */
secrets: Array<string>, colour: Colour | null, readOnly: boolean, };

/**
 * Settles one listed conflict, named by its `key` and `column` values.
 */
export type CellChoice = { key: string, column: string | null, side: Side, };

export type CheckValues = { of: TableVersion, values: Array<TypedValue>, };

export type CheckedValue = { "kind": "fits", text: string | null, } | { "kind": "unfit", reason: string, };

export type Colour = "red" | "orange" | "green" | "blue" | "purple";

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

export type CommitReview = { id: number, message: string | null, 
/**
 * Makes this branch, and commits there instead. If the name is refused, the review stays open.
 */
newBranch?: string, };

export type CompactFiles = { of: BranchId, 
/**
 * By name. With none, all of them.
 */
partitions: Array<string>, write: WriteOptions, };

export type Connection = { 
/**
 * Unique among open catalogs, and usable in SQL.
 */
name: string, 
/**
 * A folder or a URL; for a REST catalog, the warehouse's name on the server.
 */
location: string, 
/**
 * Under Paimon's own names, without the secrets.
 */
options: { [key in string]: string }, 
/**
 * The names of the secret options that it uses.
 */
secrets: Array<string>, colour: Colour | null, readOnly: boolean, };

export type ConnectionForm = { connection: Connection, 
/**
 * By name. One of `connection.secrets` that is left out keeps its value from `replaces`.
 */
secretValues: { [key in string]: string }, 
/**
 * The saved connection that is being edited.
 */
replaces: string | null, };

export type ConnectionReport = { 
/**
 * One sentence for each thing that was tried and worked.
 */
findings: Array<string>, };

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

export type EditRows = { of: BranchId, 
/**
 * The names of the cells in each edit. Refused if the table has other columns by now.
 */
columns: Array<string>, edits: Array<RowEdit>, write: WriteOptions, };

/**
 * Each is the reason why that cannot be done here, or absent if it can.
 */
export type EditRules = { insert: string | null, update: string | null, delete: string | null, 
/**
 * One for each column: why its cells cannot change in a stored row.
 */
columns: Array<string | null>, };

export type ErrorKind = "invalid" | "notFound" | "alreadyExists" | "refused" | "conflict" | "streamingJob" | "unsupported" | "needsSecret" | "outOfMemory" | "storage" | "damaged" | "cancelled" | "internal";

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

export type Filter = { column: number, test: Test, 
/**
 * Read in the column's type. Ignored by `isNull` and `isNotNull`.
 */
value: string, };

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

export type Manage = { "kind": "createDatabase", database: DatabaseId, } | { "kind": "dropDatabase", database: DatabaseId, } | { "kind": "createTable", table: TableId, columns: Array<Column>, primaryKey: Array<string>, partitionKeys: Array<string>, } | { "kind": "dropTable", table: TableId, } | { "kind": "renameTable", table: TableId, to: string, } | { "kind": "renameBranch", branch: BranchId, to: string, } | { "kind": "renameTag", tag: TagId, to: string, } | { "kind": "replaceTag", tag: TagId, to: Version, retain: string | null, };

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

export type PartitionFiles = { 
/**
 * `day=2024-05-01/region=eu`; empty in a table with no partitions.
 */
name: string, buckets: number, files: number, bytes: number, 
/**
 * In a keyed table this counts superseded rows too, until they are compacted.
 */
records: number, writtenMillis: number | null, };

/**
 * Both counted from 1, in characters.
 */
export type Position = { line: number, column: number, };

export type Profile = { rows: number, nulls: number, 
/**
 * Absent for nested and binary values, as are the range and the bars.
 */
distinct: number | null, isDistinctEstimated: boolean, min: string | null, max: string | null, 
/**
 * Ranges in order, or else the commonest values, commonest first.
 */
isHistogram: boolean, bars: Array<Bar>, };

export type ProfileColumn = { id: number, column: number, };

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

export type QueryName = { name: string, };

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

/**
 * The columns are `_snapshot`, `_time`, `_author`, `_message`, then a diff's. Oldest first.
 */
export type ReadRowHistory = { of: BranchId, 
/**
 * In the order of the primary key.
 */
key: Array<string>, };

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
message: string | null, notes: Array<string>, 
/**
 * Whether it can be committed to a new branch instead. Not a fast-forward or a new table.
 */
canBranch: boolean, };

export type ReviewId = { id: number, };

export type RowCounts = { inserted: number, updated: number, deleted: number, };

/**
 * Whole rows. Each edit takes one stored row, also where several are identical. A key may change.
 */
export type RowEdit = { 
/**
 * As it was read. Absent for a new row.
 */
before: Array<string | null> | null, 
/**
 * Absent for a deleted row.
 */
after: Array<string | null> | null, };

/**
 * A fixed list of rows, held by the backend until `close_rows`. Later commits do not change it.
 */
export type RowSet = { id: number, columns: Array<Column>, rowCount: number, };

export type RowSetId = { id: number, };

export type RunSql = { statement: SqlStatement, scope: SqlScope, write: WriteOptions, engine?: SqlEngine, };

/**
 * Refused if another query has the name.
 */
export type SaveQuery = { query: SavedQuery, 
/**
 * The name that it was saved under so far.
 */
replaces: string | null, };

export type SavedQueries = { folder: string, 
/**
 * By name.
 */
queries: Array<SavedQuery>, };

/**
 * The file `name.sql`.
 */
export type SavedQuery = { name: string, text: string, };

export type SchemaEdit = { "kind": "add", column: Column, } | { "kind": "drop", column: string, } | { "kind": "rename", column: string, to: string, } | { "kind": "retype", column: string, sqlType: string, } | { "kind": "setNullable", column: string, nullable: boolean, } | { "kind": "setDefault", column: string, default: string | null, } | { "kind": "describe", column: string, comment: string, } | { "kind": "move", column: string, after: string | null, } | { "kind": "setOption", key: string, value: string | null, } | { "kind": "setComment", comment: string, };

/**
 * Lists have the newest first.
 */
export type SchemaVersion = { id: number, timeMillis: number, 
/**
 * One sentence each; none for the first schema.
 */
changes: Array<string>, };

export type Side = "source" | "target";

/**
 * NULL comes last either way.
 */
export type SortKey = { column: number, descending: boolean, };

export type SplitSql = { script: string, };

export type SqlEngine = "local" | "spark";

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

/**
 * An edit that cannot go ahead: its row has changed or gone, or its new key is taken.
 */
export type StaleEdit = { 
/**
 * Its place in `edits`.
 */
edit: number, reason: string, 
/**
 * The row that has its key now, if there is one.
 */
stored: Array<string | null> | null, };

/**
 * Lower-case letters, digits and hyphens.
 */
export type StateName = { name: string, };

export type TableEntry = { name: string, 
/**
 * A Hive Metastore lists other kinds of table too, which cannot be opened.
 */
isPaimon: boolean, };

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

export type Test = "equals" | "differs" | "below" | "atMost" | "above" | "atLeast" | "contains" | "isNull" | "isNotNull";

export type Trace = { 
/**
 * Oldest first, without compactions. Of a long history, an even sample.
 */
points: Array<TracePoint>, };

export type TracePoint = { 
/**
 * The commit's key.
 */
commit: string, snapshotId: number, timeMillis: number, message: string | null, value: string | null, 
/**
 * Why the query failed here: a column may not have existed yet.
 */
problem: string | null, 
/**
 * Whether commits were left out since the point before. Trace between the two to see them.
 */
followsSkipped: boolean, };

/**
 * Runs a query that gives one value at commit after commit of a branch.
 */
export type TraceValue = { of: BranchId, 
/**
 * The table's plain name in it means each commit in turn.
 */
query: string, 
/**
 * Snapshot ids, both included. With none, the whole history.
 */
between: [number, number] | null, };

export type TypedValue = { column: number, text: string | null, };

export type UndoActivity = { id: string, write: WriteOptions, };

/**
 * Answers an error of kind `needsSecret`, for as long as the app runs.
 */
export type UnlockCatalog = { catalog: string, secretValues: { [key in string]: string }, };

/**
 * One state of a table. Only a branch can be written to.
 */
export type Version = { "kind": "branch", branch: string, } | { "kind": "tag", branch: string, tag: string, } | { "kind": "snapshot", branch: string, id: number, };

/**
 * Makes a new row set from the one with this id, which stays open.
 */
export type ViewRows = { id: number, 
/**
 * A row must pass them all.
 */
filters: Array<Filter>, sort: Array<SortKey>, };

export type WriteMode = "commit" | "review" | "dryRun";

export type WriteOptions = { mode: WriteMode, message: string | null, 
/**
 * The user's word that the streaming job which lately wrote this table has stopped.
 */
jobStopped?: boolean, };

/**
 * On disk, whole, when the command answers.
 */
export type WriteState = { name: string, 
/**
 * JSON. With none, the state is removed.
 */
json: string | null, };

export type Written = { table: TableId, branch: string, 
/**
 * Absent when there was nothing to change.
 */
snapshotId: number | null, counts: RowCounts, 
/**
 * "3 inserted, 1 deleted".
 */
summary: string, notes: Array<string>, };
