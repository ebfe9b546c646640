// The fields of one catalog server or storage, and the choice of how to sign in to it.
import type { ReactNode } from "react";
import { Button } from "../../kit/Button";
import { Checkbox, Select, TextField } from "../../kit/fields";
import { methodOf, type Draft } from "./draft";
import { KINDS, type Field, type Kind } from "./kinds";

export interface Editing {
  draft: Draft;
  change: (change: Partial<Draft>) => void;
  problems: Record<string, string | undefined>;
}

export function KindFields({ kind, editing }: { kind: Kind; editing: Editing }): ReactNode {
  const { draft, change } = editing;
  const { fields, methods, metastore } = KINDS[kind];
  const method = methodOf(draft, kind);
  return (
    <>
      <OptionFields fields={fields} editing={editing} />
      {method && (
        <div className="wide stack">
          <Select
            label={metastore ? "Sign in with" : "Credentials"}
            choices={methods.map(({ label }, place) => ({ id: String(place), label }))}
            value={String(methods.indexOf(method))}
            onChange={(place) => change({ methods: { ...draft.methods, [kind]: Number(place) } })}
          />
          {method.help && <p className="muted">{method.help}</p>}
        </div>
      )}
      <OptionFields fields={method?.fields ?? []} editing={editing} />
    </>
  );
}

export function OptionFields({ fields, editing }: { fields: Field[]; editing: Editing }): ReactNode {
  return fields.map((field) => (
    <div key={field.option} className={field.isWide ? "wide" : undefined}>
      <OptionField field={field} editing={editing} />
    </div>
  ));
}

function OptionField({ field, editing: { draft, change, problems } }: { field: Field; editing: Editing }): ReactNode {
  const { option, label, isOptional } = field;
  const value = draft.values[option] ?? "";
  const set = (text: string): void => change({ values: { ...draft.values, [option]: text } });
  if (field.isFlag) {
    return <Checkbox label={label} value={value === "true"} onChange={(isOn) => set(isOn ? "true" : "")} />;
  }
  const isKept = draft.keptSecrets.includes(option);
  const forget = (): void => change({ keptSecrets: draft.keptSecrets.filter((each) => each !== option) });
  return (
    <TextField
      label={isOptional ? `${label} (optional)` : label}
      type={field.isSecret ? "password" : "text"}
      placeholder={isKept ? "Unchanged" : field.placeholder}
      help={field.help}
      problem={problems[option]}
      value={value}
      onChange={set}
      action={
        isKept &&
        isOptional && (
          <Button aria-label={`Forget ${label}`} onPress={forget}>
            Forget
          </Button>
        )
      }
    />
  );
}
