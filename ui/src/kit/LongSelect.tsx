// One of more choices than anyone would scroll through, found by typing.
import { ChevronDown } from "lucide-react";
import { useId, type ReactNode } from "react";
import { Button } from "react-aria-components";
import { showDialog } from "./Dialog";
import type { SelectProps } from "./fields";
import { Finder } from "./Finder";

export function LongSelect({
  label,
  value,
  onChange,
  choices,
  placeholder,
  isInline,
}: SelectProps<string | null>): ReactNode {
  const id = useId();

  function find(): void {
    const items = choices.map((choice) => ({ label: choice.label, run: () => onChange(choice.id) }));
    void showDialog((close) => (
      <Finder title={label} placeholder="Type to find one" items={items} empty="Nothing matches." close={close} />
    ));
  }

  return (
    <div className={isInline ? "field inline" : "field"}>
      <span id={`${id}-label`} className="react-aria-Label">
        {label}
      </span>
      <Button
        className="input select"
        aria-haspopup="dialog"
        aria-labelledby={`${id}-value ${id}-label`}
        onPress={find}
      >
        <span id={`${id}-value`} className="truncate">
          {choices.find((choice) => choice.id === value)?.label ?? placeholder}
        </span>
        <ChevronDown />
      </Button>
    </div>
  );
}
