// A menu of actions behind a button.
import { Ellipsis, type LucideIcon } from "lucide-react";
import type { ReactNode } from "react";
import { Menu, MenuItem, MenuTrigger, Popover } from "react-aria-components";
import { IconButton } from "./Button";

export interface Action {
  label: string;
  icon?: LucideIcon;
  run: () => void;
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
        <Menu className="options">
          {actions.map(({ label, icon: Icon, run, isDangerous, isDisabled }) => (
            <MenuItem
              key={label}
              textValue={label}
              onAction={run}
              isDisabled={isDisabled}
              className={isDangerous ? "option dangerous" : "option"}
            >
              {Icon && <Icon />}
              {label}
            </MenuItem>
          ))}
        </Menu>
      </Popover>
    </MenuTrigger>
  );
}
