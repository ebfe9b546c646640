// A box over the window that narrows a long list as the user types, and closes on a choice.
import { Search, type LucideIcon } from "lucide-react";
import { useEffect, useId, useRef, useState, type KeyboardEvent, type ReactNode } from "react";
import { Dialog, Modal, ModalOverlay } from "react-aria-components";
import { runAfterClosing } from "./Dialog";
import "./Finder.css";
import { formatCount } from "./format";
import { describeKeys } from "./keys";
import { bestMatches } from "./matching";

export interface Findable {
  label: string;
  /** Searched too, after the label. */
  detail?: string;
  icon?: LucideIcon;
  keys?: string;
  /** Shown under the list while it is the active one. */
  preview?: string;
  run: () => void;
}

interface Props {
  title: string;
  placeholder: string;
  items: Findable[];
  /** Said when nothing is listed. */
  empty: string;
  onType?: (text: string) => void;
  close: () => void;
}

const MOST_SHOWN = 60;

export function Finder({ title, placeholder, items, empty, onType, close }: Props): ReactNode {
  const id = useId();
  const [text, setText] = useState("");
  const [wanted, setWanted] = useState(0);
  const [opener] = useState(document.activeElement);
  const input = useRef<HTMLInputElement>(null);
  // `autoFocus` comes too early: a dialog underneath would take the focus back.
  useEffect(() => input.current?.focus(), []);
  const matches = bestMatches(items, text);
  const shown = matches.slice(0, MOST_SHOWN);
  const active = Math.min(wanted, shown.length - 1);
  useEffect(() => void document.getElementById(`${id}-${active}`)?.scrollIntoView({ block: "nearest" }), [id, active]);

  function choose({ run }: Findable): void {
    close();
    runAfterClosing(opener, run);
  }

  function onKeyDown(event: KeyboardEvent): void {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (event.nativeEvent.isComposing || shown.length === 0) return;
    if (step) setWanted((active + step + shown.length) % shown.length);
    else if (event.key === "Enter") choose(shown[active]!);
    else return;
    event.preventDefault();
  }

  return (
    <ModalOverlay className="backdrop finder-backdrop" isOpen isDismissable onOpenChange={() => close()}>
      <Modal className="modal finder">
        <Dialog className="dialog" aria-label={title}>
          <div className="finder-input">
            <Search />
            <input
              role="combobox"
              aria-label={placeholder}
              aria-expanded={shown.length > 0}
              aria-controls={id}
              aria-activedescendant={active >= 0 ? `${id}-${active}` : undefined}
              placeholder={placeholder}
              spellCheck={false}
              ref={input}
              value={text}
              onChange={({ target }) => {
                setText(target.value);
                setWanted(0);
                onType?.(target.value);
              }}
              onKeyDown={onKeyDown}
            />
          </div>
          <div id={id} role="listbox" aria-label="Matches" className="options" hidden={shown.length === 0}>
            {shown.map((item, index) => (
              <div
                key={index}
                id={`${id}-${index}`}
                role="option"
                className="option"
                aria-selected={index === active}
                data-focused={index === active || undefined}
                onMouseDown={(event) => event.preventDefault()}
                onClick={() => choose(item)}
              >
                {item.icon ? <item.icon /> : <span className="lucide" />}
                <span className="truncate">{item.label}</span> <span className="muted truncate">{item.detail}</span>
                {item.keys && <kbd aria-hidden>{describeKeys(item.keys)}</kbd>}
              </div>
            ))}
          </div>
          <p className="finder-status muted" role="status">
            {shown.length === 0 && empty}
            {matches.length > shown.length &&
              `${formatCount(matches.length - shown.length)} more. Type to narrow them.`}
          </p>
          {shown[active]?.preview && <pre className="finder-preview">{shown[active].preview}</pre>}
        </Dialog>
      </Modal>
    </ModalOverlay>
  );
}
