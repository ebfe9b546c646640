// Everything that the connection form asks, for the kind that is chosen.
import { ChevronRight } from "lucide-react";
import { useState, type ReactNode } from "react";
import * as Aria from "react-aria-components";
import type { Colour } from "../../backend/model";
import { Button } from "../../kit/Button";
import { Checkbox, Select, TextField } from "../../kit/fields";
import { colourClass, COLOURS } from "./colours";
import { storageOf } from "./draft";
import { ALL_KINDS, KINDS, SPARK, type Kind } from "./kinds";
import { KindFields, OptionFields, type Editing } from "./OptionFields";

const FROM_SERVER = "server";
const STORAGE_CHOICES = [
  { id: FROM_SERVER, label: "The server provides it" },
  ...ALL_KINDS.filter((kind) => !KINDS[kind].metastore && KINDS[kind].methods.length > 0).map((kind) => ({
    id: kind,
    label: `My own, for ${KINDS[kind].label}`,
  })),
];

export function ConnectionFields({ editing, onPickFolder }: { editing: Editing; onPickFolder: () => void }): ReactNode {
  const { draft, change, problems } = editing;
  const { kind } = draft;
  const { location, metastore } = KINDS[kind];
  const storage = storageOf(draft);
  return (
    <div className="field-pairs">
      <TextField
        label="Name"
        placeholder="production"
        help="The catalog’s name in the tree and in SQL."
        problem={problems.name}
        value={draft.name}
        onChange={(name) => change({ name })}
        autoFocus
      />
      <ColourField value={draft.colour} onChange={(colour) => change({ colour })} />
      {metastore && <KindFields kind={kind} editing={editing} />}
      <div className="wide">
        <TextField
          label={location.label}
          placeholder={location.placeholder}
          help={location.help}
          problem={problems.location}
          value={draft.location}
          onChange={(location) => change({ location })}
          isReadOnly={kind === "folder"}
          action={(kind === "folder" || kind === "hive") && <Button onPress={onPickFolder}>Choose folder…</Button>}
        />
      </div>
      {!metastore && <KindFields kind={kind} editing={editing} />}
      {kind === "rest" && (
        <div className="wide">
          <Select
            label="Access to storage"
            choices={STORAGE_CHOICES}
            value={draft.ownStorage ?? FROM_SERVER}
            onChange={(id) => change({ ownStorage: id === FROM_SERVER ? null : (id as Kind) })}
          />
        </div>
      )}
      {storage && <KindFields kind={storage} editing={editing} />}
      <div className="wide stack connection-switches">
        <Checkbox
          label="Read-only: refuse every change to this catalog"
          value={draft.readOnly}
          onChange={(readOnly) => change({ readOnly })}
        />
        <Checkbox
          label="Offer to run queries on Spark"
          value={draft.usesSpark}
          onChange={(usesSpark) => change({ usesSpark })}
        />
      </div>
      {draft.usesSpark && <OptionFields fields={SPARK.fields} editing={editing} />}
      <OtherOptions editing={editing} />
    </div>
  );
}

function ColourField({
  value,
  onChange,
}: {
  value: Colour | null;
  onChange: (value: Colour | null) => void;
}): ReactNode {
  return (
    <Aria.RadioGroup
      className="field"
      orientation="horizontal"
      value={value ?? "none"}
      onChange={(id) => onChange(COLOURS.find((colour) => colour === id) ?? null)}
    >
      <Aria.Label>Colour</Aria.Label>
      <div className="row swatches">
        {[null, ...COLOURS].map((colour) => (
          <Aria.RadioField key={colour} value={colour ?? "none"}>
            <Aria.RadioButton className={`swatch ${colourClass({ colour })}`}>
              <span className="unseen">{colour ?? "none"}</span>
            </Aria.RadioButton>
          </Aria.RadioField>
        ))}
      </div>
    </Aria.RadioGroup>
  );
}

function OtherOptions({ editing: { draft, change, problems } }: { editing: Editing }): ReactNode {
  const [isWanted, setWanted] = useState(draft.otherOptions !== "");
  const problem = problems.otherOptions;
  const isOpen = isWanted || problem !== undefined;
  return (
    <div className="wide stack">
      <Aria.Button className="unfolder" aria-expanded={isOpen} onPress={() => setWanted(!isOpen)}>
        <ChevronRight />
        Other Paimon options
      </Aria.Button>
      {isOpen && (
        <Aria.TextField
          className="field"
          aria-label="Other Paimon options"
          isInvalid={problem !== undefined}
          validationBehavior="aria"
          value={draft.otherOptions}
          onChange={(otherOptions) => change({ otherOptions })}
        >
          <Aria.TextArea className="input other-options" placeholder="name = value" spellCheck={false} />
          <Aria.FieldError className="field-problem">{problem}</Aria.FieldError>
        </Aria.TextField>
      )}
    </div>
  );
}
