// Menus of actions: behind a button, or at the pointer.
import { Ellipsis, type LucideIcon } from "lucide-react";
import { Fragment, useRef, type ReactNode } from "react";
import { Menu, MenuItem, MenuTrigger, Popover, Separator, type MenuProps } from "react-aria-components";
import { IconButton } from "./Button";
import { runAfterClosing, showDialog } from "./Dialog";
import { describeKeys } from "./keys";

export interface Action {
  label: string;
  icon?: LucideIcon;
  run: () => void;
  /** As in "Mod+Shift+S". A menu only shows it; `useCommands` binds it. */
  keys?: string;
  /** Draws a line above it. */
  startsGroup?: boolean;
  isDangerous?: boolean;
  isDisabled?: boolean;
}

interface Props {
  label: string;
  actions: Action[];
  /** The button that opens it; an ellipsis by default. */
  children?: ReactNode;
}

export function ActionMenu({ label, actions, children }: Props): ReactNode {
  return (
    <MenuTrigger>
      {children ?? <IconButton icon={Ellipsis} label={label} />}
      <Popover className="popover" placement={children ? "bottom start" : "bottom end"} offset={4}>
        <Actions actions={actions} onChoose={({ run }) => run()} />
      </Popover>
    </MenuTrigger>
  );
}

interface Pointer {
  clientX: number;
  clientY: number;
  preventDefault: () => void;
}

/** Opens a menu at a mouse event or, for the keyboard, under an element. */
export function showContextMenu(at: Pointer | Element, label: string, actions: Action[]): void {
  if (!(at instanceof Element)) at.preventDefault();
  const box = at instanceof Element ? at.getBoundingClientRect() : new DOMRect(at.clientX - 12, at.clientY);
  const opener = document.activeElement;
  void showDialog<Action | null>((close) => (
    <ContextMenu left={box.left + 12} top={box.bottom} label={label} actions={actions} close={close} />
  )).then((chosen) => runAfterClosing(opener, chosen?.run));
}

/** The menu key and Shift+F10. */
export function isMenuKey({ key, shiftKey }: { key: string; shiftKey: boolean }): boolean {
  return key === "ContextMenu" || (shiftKey && key === "F10");
}

interface ContextProps extends Omit<Props, "children"> {
  left: number;
  top: number;
  close: (chosen: Action | null) => void;
}

function ContextMenu({ left, top, label, actions, close }: ContextProps): ReactNode {
  const anchor = useRef<HTMLSpanElement>(null);
  return (
    <>
      <span ref={anchor} style={{ position: "fixed", left, top }} />
      <Popover
        className="popover"
        aria-label={label}
        triggerRef={anchor}
        placement="bottom start"
        offset={2}
        isOpen
        onOpenChange={() => close(null)}
      >
        <Actions aria-label={label} autoFocus="first" actions={actions} onChoose={close} />
      </Popover>
    </>
  );
}

interface ActionsProps extends Pick<MenuProps<object>, "aria-label" | "autoFocus"> {
  actions: Action[];
  onChoose: (action: Action) => void;
}

function Actions({ actions, onChoose, ...rest }: ActionsProps): ReactNode {
  return (
    <Menu {...rest} className="options" shouldFocusWrap>
      {actions.map((action, index) => {
        const { label, icon: Icon, keys, startsGroup, isDangerous, isDisabled } = action;
        return (
          <Fragment key={label}>
            {startsGroup && index > 0 && <Separator />}
            <MenuItem
              textValue={label}
              onAction={() => onChoose(action)}
              isDisabled={isDisabled}
              className={isDangerous ? "option dangerous" : "option"}
            >
              {Icon && <Icon />}
              <span className="truncate">{label}</span>
              {keys && <kbd aria-hidden>{describeKeys(keys)}</kbd>}
            </MenuItem>
          </Fragment>
        );
      })}
    </Menu>
  );
}
