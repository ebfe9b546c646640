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
  explanation: ReactNode;
  /** With `mustBe`, only that answer lets the user go ahead. */
  input?: { label: string; placeholder?: string; initial?: string; mustBe?: string };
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
  const isAnswered = !input || (input.mustBe === undefined ? answer.trim() !== "" : answer.trim() === input.mustBe);

  function submit(): void {
    if (!isAnswered || task.job) return;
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
            isDisabled={!isAnswered}
            isPending={task.job !== undefined}
          >
            {verb}
          </Button>
        </>
      }
    >
      <p className="muted">{explanation}</p>
      {input && (
        <TextField
          label={input.label}
          placeholder={input.placeholder}
          value={answer}
          onChange={setAnswer}
          autoFocus
          selectsOnFocus
        />
      )}
      <FailureNote failure={task.failure} />
    </Dialog>
  );
}
