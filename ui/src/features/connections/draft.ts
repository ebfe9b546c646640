// A connection as its form holds it, and the way from and to what the backend saves.
import type { Colour, Connection, ConnectionForm } from "../../backend/model";
import { ALL_KINDS, fieldsOf, hasScheme, kindOf, KINDS, SECRET_FIELDS, SPARK, SPARK_URI, storageAt } from "./kinds";
import type { Field, Kind, Method } from "./kinds";

export interface Draft {
  kind: Kind;
  name: string;
  location: string;
  colour: Colour | null;
  readOnly: boolean;
  /** By option, secrets too. Only those of the fields on show are sent. */
  values: Record<string, string | undefined>;
  /** For each kind, a place in its `methods`. */
  methods: Partial<Record<Kind, number>>;
  /** For a REST catalog whose server hands out no storage credentials. */
  ownStorage: Kind | null;
  usesSpark: boolean;
  /** `name = value` lines. */
  otherOptions: string;
  /** Saved secrets that keep their value unless a new one is typed. */
  keptSecrets: string[];
  /** Saved secrets that no field showed. They stay while the kind does. */
  otherSecrets: string[];
  saved: Connection | null;
}

export const NEW_DRAFT: Draft = {
  kind: "s3",
  name: "",
  location: "",
  colour: null,
  readOnly: false,
  values: {},
  methods: {},
  ownStorage: null,
  usesSpark: false,
  otherOptions: "",
  keptSecrets: [],
  otherSecrets: [],
  saved: null,
};

/** The storage that a catalog server's tables are in, if the form has to ask about it. */
export function storageOf({ kind, location, ownStorage }: Draft): Kind | null {
  if (kind === "rest") return ownStorage;
  return kind === "hive" ? storageAt(location) : null;
}

export function methodOf(draft: Draft, kind: Kind): Method | undefined {
  return KINDS[kind].methods[draft.methods[kind] ?? 0];
}

function kindsOf(draft: Draft): Kind[] {
  return [draft.kind, storageOf(draft)].filter((kind) => kind !== null);
}

function shownFields(draft: Draft): Field[] {
  const fields = kindsOf(draft).flatMap((kind) => [...KINDS[kind].fields, ...(methodOf(draft, kind)?.fields ?? [])]);
  return draft.usesSpark ? [...fields, ...SPARK.fields] : fields;
}

/** The options that the draft's choices set without a field. */
function impliedOptions(draft: Draft): Record<string, string> {
  const { metastore } = KINDS[draft.kind];
  const sets = kindsOf(draft).flatMap((kind) => Object.entries(methodOf(draft, kind)?.sets ?? {}));
  return { ...Object.fromEntries(sets), ...(metastore && { metastore }) };
}

/** The options that the form sets, with a field or without. */
function coveredOptions(draft: Draft): string[] {
  return [...shownFields(draft).map(({ option }) => option), ...Object.keys(impliedOptions(draft))];
}

export function draftOf(saved: Connection): Draft {
  const { name, location, colour, readOnly, options, secrets } = saved;
  const isSet = ({ option }: Field): boolean => option in options || secrets.includes(option);
  const isUsed = ({ fields, sets }: Method): boolean =>
    fields.some(isSet) || Object.entries(sets ?? {}).some(([option, value]) => options[option] === value);
  const kind = kindOf(saved);
  const draft: Draft = { ...NEW_DRAFT, kind, name, location, colour, readOnly, saved, keptSecrets: secrets };
  draft.usesSpark = SPARK_URI in options;
  draft.ownStorage = ALL_KINDS.find((each) => !KINDS[each].metastore && fieldsOf(KINDS[each]).some(isSet)) ?? null;
  // Where none is in use this gives -1, and the last is the one that does not sign in.
  const placeOfMethod = ({ methods }: { methods: Method[] }): number =>
    methods.indexOf(methods.at(methods.findIndex(isUsed))!);
  draft.methods = Object.fromEntries(kindsOf(draft).map((each) => [each, placeOfMethod(KINDS[each])]));

  const covered = coveredOptions(draft);
  const others = Object.entries(options).filter(([option]) => !covered.includes(option));
  return {
    ...draft,
    values: options,
    otherOptions: others.map(([option, value]) => `${option} = ${value}`).join("\n"),
    otherSecrets: secrets.filter((option) => !covered.includes(option)),
  };
}

function otherEntries({ otherOptions }: Draft): [string, string | undefined][] {
  const lines = otherOptions.split("\n").filter((line) => line.trim() !== "");
  return lines.map((line) => {
    const [, option = "", value] = /^([^=]*)(?:=(.*))?/.exec(line)!;
    return [option.trim(), value?.trim()];
  });
}

/** By option, or by `name`, `location` or `otherOptions`. */
export function problemsOf(draft: Draft): Record<string, string | undefined> {
  const check = ({ isOptional, isFlag, schemes }: Omit<Field, "option">, text = ""): string | undefined => {
    if (text.trim() === "") return isOptional || isFlag ? undefined : "This is needed.";
    if (schemes && !hasScheme(text, schemes)) return `Start it with ${schemes[0]}://`;
    if (/^\w+:\/\/[^/]*:[^/]*@|;\s*token=/i.test(text))
      return "This address holds a secret, which would be saved in a file.";
  };
  const fields = shownFields(draft).filter(({ option }) => !draft.keptSecrets.includes(option));
  const problems = [
    ["name", check({ label: "Name" }, draft.name)],
    ["location", check(KINDS[draft.kind].location, draft.location)],
    ...fields.map((field) => [field.option, check(field, draft.values[field.option])]),
    ["otherOptions", problemOfOthers(draft)],
  ];
  return Object.fromEntries(problems.filter(([, problem]) => problem !== undefined)) as Record<string, string>;
}

function problemOfOthers(draft: Draft): string | undefined {
  const taken = coveredOptions(draft);
  for (const [index, [option, value]] of otherEntries(draft).entries()) {
    if (option === "" || value === undefined) return `Write option ${index + 1} as name = value.`;
    if (SECRET_FIELDS.some((field) => field.option === option) || /secret|password/i.test(option)) {
      return `${option} is a secret, and these options are saved in a plain file.`;
    }
    if (taken.includes(option)) return `${option} is set above.`;
  }
}

export function formOf(draft: Draft): ConnectionForm {
  const { kind, name, location, colour, readOnly, values, keptSecrets, saved } = draft;
  const fields = shownFields(draft);
  const typed = (isSecret: boolean): Record<string, string> =>
    Object.fromEntries(
      fields
        .filter((field) => (field.isSecret ?? false) === isSecret)
        .map(({ option }): [string, string] => [option, values[option]?.trim() ?? ""])
        .filter(([, value]) => value !== ""),
    );
  const secretValues = typed(true);
  const others = Object.fromEntries(otherEntries(draft).map(([option, value = ""]) => [option, value]));
  const shownSecrets = fields
    .map(({ option }) => option)
    .filter((option) => option in secretValues || keptSecrets.includes(option));
  const secrets = new Set([...shownSecrets, ...(saved && kindOf(saved) === kind ? draft.otherSecrets : [])]);
  return {
    connection: {
      name: name.trim(),
      // A folder's name can end in a space.
      location: kind === "folder" ? location : location.trim(),
      options: { ...others, ...typed(false), ...impliedOptions(draft) },
      secrets: [...secrets],
      colour,
      readOnly,
    },
    secretValues,
    replaces: saved?.name ?? null,
  };
}
