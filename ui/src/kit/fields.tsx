// Labelled inputs: text, one of a list, several of a list, and a few visible choices.
import { Check, ChevronDown } from "lucide-react";
import { useState, type ReactNode } from "react";
import * as Aria from "react-aria-components";
import { LongSelect } from "./LongSelect";

export interface Choice<T extends string = string> {
  id: T;
  label: string;
  description?: string;
  isDisabled?: boolean;
}

export function choicesOf(names: string[]): Choice[] {
  return names.map((name) => ({ id: name, label: name }));
}

interface FieldProps<T> {
  label: string;
  value: T;
  onChange: (value: T) => void;
}

interface TextProps extends FieldProps<string> {
  placeholder?: string;
  help?: string;
  problem?: string;
  type?: "text" | "password";
  autoFocus?: boolean;
  selectsOnFocus?: boolean;
  isReadOnly?: boolean;
  /** For a field under a column heading: only screen readers get the label. */
  isLabelHidden?: boolean;
  /** A button after the input. */
  action?: ReactNode;
}

export function TextField(props: TextProps): ReactNode {
  const { label, placeholder, help, problem, selectsOnFocus, isLabelHidden, action, ...rest } = props;
  return (
    <Aria.TextField {...rest} className="field" isInvalid={problem !== undefined} validationBehavior="aria">
      <Aria.Label className={isLabelHidden ? "unseen" : "react-aria-Label"}>{label}</Aria.Label>
      <div className="row">
        <Aria.Input
          className="input"
          placeholder={placeholder}
          spellCheck={false}
          autoComplete="off"
          onFocus={selectsOnFocus ? (event) => event.target.select() : undefined}
        />
        {action}
      </div>
      {help && problem === undefined && <Aria.Text slot="description">{help}</Aria.Text>}
      <Aria.FieldError className="field-problem">{problem}</Aria.FieldError>
    </Aria.TextField>
  );
}

export function CountField({ label, value, onChange, help }: FieldProps<number> & { help: string }): ReactNode {
  return (
    <Aria.NumberField
      className="field"
      minValue={0}
      step={1}
      value={value}
      onChange={(count) => !Number.isNaN(count) && onChange(count)}
    >
      <Aria.Label>{label}</Aria.Label>
      <Aria.Input className="input" />
      <Aria.Text slot="description">{help}</Aria.Text>
    </Aria.NumberField>
  );
}

export function Checkbox(props: FieldProps<boolean> & { isLabelHidden?: boolean; isDisabled?: boolean }): ReactNode {
  const { label, value, onChange, isLabelHidden, isDisabled } = props;
  return (
    <Aria.CheckboxField isSelected={value} onChange={onChange} isDisabled={isDisabled}>
      <Aria.CheckboxButton className="checkbox">
        <Check />
        <span className={isLabelHidden ? "unseen" : undefined}>{label}</span>
      </Aria.CheckboxButton>
    </Aria.CheckboxField>
  );
}

/** Takes one of the suggestions or anything else. */
export function SuggestField(props: FieldProps<string> & { names: string[]; isLabelHidden?: boolean }): ReactNode {
  const { label, value, onChange, names, isLabelHidden } = props;
  return (
    <Aria.ComboBox className="field" allowsCustomValue inputValue={value} onInputChange={onChange}>
      <Aria.Label className={isLabelHidden ? "unseen" : "react-aria-Label"}>{label}</Aria.Label>
      <Aria.Group className="combo">
        <Aria.Input className="input" spellCheck={false} />
        <Aria.Button className="button quiet icon-only">
          <ChevronDown />
        </Aria.Button>
      </Aria.Group>
      <ChoiceList choices={choicesOf(names)} />
    </Aria.ComboBox>
  );
}

export interface SelectProps<T> extends FieldProps<T> {
  choices: Choice[];
  placeholder?: string;
  isInline?: boolean;
}

const MOST_LISTED = 100;

export function Select({ value, onChange, ...rest }: SelectProps<string | null>): ReactNode {
  if (rest.choices.length > MOST_LISTED) return <LongSelect {...rest} value={value} onChange={onChange} />;
  return (
    <Aria.Select
      className={rest.isInline ? "field inline" : "field"}
      placeholder={rest.placeholder}
      value={value}
      onChange={(id) => onChange(id === null ? null : String(id))}
    >
      <SelectParts {...rest} />
    </Aria.Select>
  );
}

/** Keeps the order in which the choices were made, and closes after each, since one is the usual case. */
export function MultiSelect({ value, onChange, ...rest }: SelectProps<string[]>): ReactNode {
  const [isOpen, setOpen] = useState(false);
  return (
    <Aria.Select
      className="field"
      selectionMode="multiple"
      placeholder={rest.placeholder}
      value={value}
      isOpen={isOpen}
      onOpenChange={setOpen}
      onChange={(ids) => {
        onChange(ids.map(String));
        setOpen(false);
      }}
    >
      <SelectParts {...rest} />
    </Aria.Select>
  );
}

function SelectParts({ label, choices }: { label: string; choices: Choice[] }): ReactNode {
  return (
    <>
      <Aria.Label>{label}</Aria.Label>
      <Aria.Button className="input select">
        <Aria.SelectValue className="truncate">
          {({ selectedText, defaultChildren }) => selectedText || defaultChildren}
        </Aria.SelectValue>
        <ChevronDown />
      </Aria.Button>
      <ChoiceList choices={choices} />
    </>
  );
}

function ChoiceList({ choices }: { choices: Choice[] }): ReactNode {
  return (
    <Aria.Popover className="popover" offset={4}>
      <Aria.ListBox className="options" items={choices}>
        {({ label }) => (
          <Aria.ListBoxItem className="option" textValue={label}>
            <span className="truncate">{label}</span>
            <Check className="tick" />
          </Aria.ListBoxItem>
        )}
      </Aria.ListBox>
    </Aria.Popover>
  );
}

interface RadioProps<T extends string> {
  label: string;
  value: T | null;
  onChange: (value: T) => void;
  choices: Choice<T>[];
  /** `segments` sits on one line, and its label is for screen readers only. */
  look?: "list" | "segments";
}

export function Radios<T extends string>({ label, value, onChange, choices, look = "list" }: RadioProps<T>): ReactNode {
  return (
    <Aria.RadioGroup
      className={look === "list" ? "field radios" : "segments"}
      orientation={look === "list" ? "vertical" : "horizontal"}
      value={value}
      onChange={(id) => onChange(id as T)}
    >
      <Aria.Label className={look === "list" ? "react-aria-Label" : "unseen"}>{label}</Aria.Label>
      {choices.map((choice) => (
        <Aria.RadioField key={choice.id} value={choice.id} isDisabled={choice.isDisabled}>
          <Aria.RadioButton className="radio">{choice.label}</Aria.RadioButton>
          {choice.description && <Aria.Text slot="description">{choice.description}</Aria.Text>}
        </Aria.RadioField>
      ))}
    </Aria.RadioGroup>
  );
}
