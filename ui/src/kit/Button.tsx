// Buttons with a label, and buttons with only an icon.
import type { LucideIcon } from "lucide-react";
import type { ReactNode } from "react";
import { Button as AriaButton, Tooltip, TooltipTrigger, type ButtonProps } from "react-aria-components";

interface Props extends Omit<ButtonProps, "children" | "className"> {
  look?: "plain" | "primary" | "quiet" | "danger";
  icon?: LucideIcon;
  children: ReactNode;
}

export function Button({ look = "plain", icon: Icon, children, ...rest }: Props): ReactNode {
  return (
    <AriaButton {...rest} className={`button ${look}`}>
      {Icon && <Icon />}
      {children}
    </AriaButton>
  );
}

interface IconProps extends Omit<Props, "children" | "look"> {
  icon: LucideIcon;
  label: string;
  keys?: string;
}

export function IconButton({ icon: Icon, label, keys, ...rest }: IconProps): ReactNode {
  return (
    <TooltipTrigger delay={500} closeDelay={0}>
      <AriaButton {...rest} aria-label={label} className="button quiet icon-only">
        <Icon />
      </AriaButton>
      <Tooltip className="tooltip" offset={6}>
        {label} {keys && <kbd>{keys}</kbd>}
      </Tooltip>
    </TooltipTrigger>
  );
}
