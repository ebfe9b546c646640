// Small dialogs that ask for a word or a go-ahead, then act, and stay open if that fails.
import { useState, type ReactNode } from "react";
import type { CallOptions } from "../backend/call";
import { useTask } from "../backend/tasks";
import { Button } from "./Button";
import { Dialog, showDialog } from "./Dialog";
import { TextField } from "./fields";
import { FailureNote } from "./states";

interface Request {
  title: string;
  explanation: string;
  input?: { label: string; placeholder?: string; initial?: string };
  verb: string;
  isDangerous?: boolean;
  act?: (answer: string, options: CallOptions) => Promise<void> | void;
}

/** Resolves to whether the user went ahead. */
export function ask(request: Request): Promise<boolean> {
  return showDialog<boolean>((close) => <AskDialog {...request} close={close} />);
}

function AskDialog(props: Request & { close: (wentAhead: boolean) => void }): ReactNode {
  const { title, explanation, input, verb, isDangerous, act, close } = props;
  const [answer, setAnswer] = useState(input?.initial ?? "");
  const task = useTask();

  function submit(): void {
    void task.run(title, async (options) => {
      await act?.(answer.trim(), options);
      close(true);
    });
  }

  return (
    <Dialog
      title={title}
      onDismiss={() => close(false)}
      onSubmit={submit}
      footer={
        <>
          <Button onPress={() => close(false)} autoFocus={!input}>
            Cancel
          </Button>
          <Button
            type="submit"
            look={isDangerous ? "danger" : "primary"}
            isDisabled={input && answer.trim() === ""}
            isPending={task.job !== undefined}
          >
            {verb}
          </Button>
        </>
      }
    >
      <p className="muted">{explanation}</p>
      {input && (
        <TextField label={input.label} placeholder={input.placeholder} value={answer} onChange={setAnswer} autoFocus />
      )}
      <FailureNote failure={task.failure} />
    </Dialog>
  );
}
