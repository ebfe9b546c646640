// Modal dialogs: their frame, and the stack on which any code can open one.
import { X } from "lucide-react";
import { Fragment, type ReactNode, type SyntheticEvent } from "react";
import { Button, Dialog as AriaDialog, Heading, Modal, ModalOverlay } from "react-aria-components";
import { create } from "zustand";

export const useDialogs = create<{ stack: { id: number; element: ReactNode }[] }>(() => ({ stack: [] }));
let lastId = 0;

/** Resolves to whatever the dialog is closed with. */
export function showDialog<T = void>(render: (close: (result: T) => void) => ReactNode): Promise<T> {
  const id = ++lastId;
  return new Promise((resolve) => {
    const element = render((result) => {
      useDialogs.setState(({ stack }) => ({ stack: stack.filter((each) => each.id !== id) }));
      resolve(result);
    });
    useDialogs.setState(({ stack }) => ({ stack: [...stack, { id, element }] }));
  });
}

/** Waits until a menu has let go of the focus, so that a dialog which `run` opens will return it to `opener`. */
export function runAfterClosing(opener: Element | null, run: (() => void) | undefined): void {
  setTimeout(() => {
    if (opener instanceof HTMLElement) opener.focus({ preventScroll: true });
    run?.();
  });
}

export function isDialogShowing(): boolean {
  return document.querySelector(".backdrop") !== null;
}

export function DialogStack(): ReactNode {
  return useDialogs().stack.map(({ id, element }) => <Fragment key={id}>{element}</Fragment>);
}

interface Props {
  title: string;
  subtitle?: ReactNode;
  size?: "small" | "medium" | "form" | "large";
  /** Off screen, with its state kept. */
  isHidden?: boolean;
  onDismiss: () => void;
  onSubmit?: () => void;
  footer: ReactNode;
  children: ReactNode;
}

export function Dialog(props: Props): ReactNode {
  const { title, subtitle, size = "small", isHidden, onDismiss, onSubmit, footer, children } = props;
  function submit(event: SyntheticEvent): void {
    event.preventDefault();
    onSubmit?.();
  }
  return (
    <ModalOverlay className="backdrop" isOpen={!isHidden} onOpenChange={onDismiss}>
      <Modal className={`modal ${size}`}>
        <AriaDialog className="dialog">
          <form onSubmit={submit}>
            <header>
              <Heading slot="title">{title}</Heading>
              <div className="subtitle">{subtitle}</div>
              <Button className="button quiet icon-only" aria-label="Close" onPress={onDismiss}>
                <X />
              </Button>
            </header>
            <div className="dialog-body">{children}</div>
            <footer>{footer}</footer>
          </form>
        </AriaDialog>
      </Modal>
    </ModalOverlay>
  );
}
