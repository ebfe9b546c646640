// The choices of an import sheet, what the files look like under them, and the request that they add up to.
import { useQuery } from "@tanstack/react-query";
import { useEffect, useState } from "react";
import { call } from "../../backend/call";
import type { ExtraColumns, FileInspection, Import, ImportMode, ReadOptions } from "../../backend/model";
import { read } from "../../backend/queries";
import { headOf, MAIN } from "../../backend/versions";
import { tableAt, versionInView, type Place } from "../workspace/tabs";
import { choicesLike } from "./remembered";

export interface Choices {
  into: "new" | "existing";
  catalog: string;
  /** Null until the user, or the place of the drop, names one. */
  database: string | null;
  newName: string | null;
  existingName: string | null;
  branch: string;
  mode: ImportMode;
  key: string[];
  partitionBy: string[];
  read: ReadOptions;
  extraColumns: ExtraColumns;
  /** The file that takes bad rows. With none, a bad row stops the import. */
  rejects: string | null;
  /** Whether the destination is that of the last such file, and not yet the user's own choice. */
  isRemembered: boolean;
}

export interface Plan extends Omit<Choices, "database" | "newName"> {
  database: string;
  newName: string;
  change: (change: Partial<Choices>) => void;
  databases: string[];
  tables: string[];
  isNameTaken: boolean;
  /** The key of the table that the rows go to. */
  keyColumns: string[];
  isPartitioned: boolean;
  /** The last reading that worked, kept on show so that a choice which fails can be taken back. */
  preview: { inspection: FileInspection; readAt: number } | null;
  isInspecting: boolean;
  failure: Error | null;
  /** Null while something is missing, unanswered or wrong. */
  request: Omit<Import, "write"> | null;
}

export const DETECT_ALL: ReadOptions = {
  encoding: null,
  delimiter: null,
  headerLine: null,
  dateOrder: null,
  decimalMark: null,
  sheet: null,
  types: {},
};

function firstChoices(place: Place): Choices {
  const table = tableAt(place);
  return {
    into: table ? "existing" : "new",
    catalog: place.catalog,
    database: place.database ?? null,
    newName: null,
    existingName: place.table ?? null,
    branch: table ? versionInView(table).branch : MAIN,
    mode: "append",
    key: [],
    partitionBy: [],
    read: DETECT_ALL,
    extraColumns: "refuse",
    rejects: null,
    isRemembered: false,
  };
}

export function usePlan(paths: string[], place: Place): Plan {
  const [untouched] = useState(() => firstChoices(place));
  const [choices, setChoices] = useState(untouched);
  const { catalog, existingName, branch, extraColumns, rejects } = choices;
  const isNew = choices.into === "new";

  const databaseList = useQuery(read("list_databases", { catalog }));
  const databases = databaseList.data ?? [];
  const database = choices.database ?? databases[0] ?? "default";
  const databaseId = { catalog, database: database.trim() };
  const tableList = useQuery({ ...read("list_tables", databaseId), enabled: databases.includes(databaseId.database) });
  const listed = tableList.data ?? [];
  const tables = listed.filter(({ isPaimon }) => isPaimon).map(({ name }) => name);

  const existing = isNew || existingName === null ? null : { table: { ...databaseId, table: existingName }, branch };
  const described = { table: { ...databaseId, table: existingName ?? "" }, version: headOf(branch) };
  const info = useQuery({ ...read("describe_table", described), enabled: existing !== null }).data;

  const options = isNew ? choices.read : { ...choices.read, types: {} };
  const inspecting = { paths, read: options, target: existing };
  const inspection = useQuery({
    queryKey: ["inspect", inspecting],
    queryFn: ({ signal }) => call("inspect_files", inspecting, { signal }),
    staleTime: Infinity,
    gcTime: 0,
  });
  const [preview, setPreview] = useState<Plan["preview"]>(null);
  if (inspection.data && inspection.data !== preview?.inspection) {
    setPreview({ inspection: inspection.data, readAt: inspection.dataUpdatedAt });
  }

  const remembered = choices === untouched ? inspection.data?.remembered : null;
  useEffect(() => {
    if (!remembered) return;
    void choicesLike(remembered, place).then((same) =>
      setChoices((now) => (same && now === untouched ? { ...now, ...same } : now)),
    );
  }, [remembered, place, untouched]);

  // Another header row or separator gives other columns, and leaves earlier picks behind.
  const present = (names: string[]): string[] =>
    names.filter((name) => preview?.inspection.columns.some((column) => column.name === name));
  const [key, partitionBy] = isNew ? [present(choices.key), present(choices.partitionBy)] : [[], []];
  const newName = choices.newName ?? preview?.inspection.suggestedName ?? "";
  const isNameTaken = isNew && listed.some(({ name }) => name === newName.trim());
  const target = isNew ? { table: { ...databaseId, table: newName.trim() }, branch: MAIN } : existing;
  const isNamed = target !== null && target.table.database !== "" && target.table.table !== "";
  const isListed = databaseList.isSuccess && !tableList.isLoading;
  const isAnswered =
    inspection.data?.questions.length === 0 && (extraColumns !== "refuse" || inspection.data.extraColumns.length === 0);
  const isReady = isNamed && isListed && !isNameTaken && isAnswered;
  const mode = isNew ? "append" : choices.mode;

  return {
    ...choices,
    change: (change) => setChoices((before) => ({ ...before, isRemembered: false, ...change })),
    database,
    databases,
    tables,
    newName,
    isNameTaken,
    key,
    partitionBy,
    keyColumns: isNew ? key : (info?.primaryKey ?? []),
    isPartitioned: (info?.partitionKeys.length ?? 0) > 0,
    preview,
    isInspecting: inspection.isFetching,
    failure: inspection.error ?? databaseList.error,
    request: isReady ? { paths, read: options, target, mode, key, partitionBy, extraColumns, rejects } : null,
  };
}
