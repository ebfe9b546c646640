// Asks for a connection's secrets when the keychain does not have them.
import { useState, type ReactNode } from "react";
import { call, type Failure } from "../../backend/call";
import type { CatalogInfo } from "../../backend/model";
import { refresh } from "../../backend/queries";
import { useTask } from "../../backend/tasks";
import { Button } from "../../kit/Button";
import { Dialog, showDialog } from "../../kit/Dialog";
import { TextField } from "../../kit/fields";
import { FailureNote } from "../../kit/states";
import { SECRET_FIELDS } from "./kinds";

/** What `call` does about a locked catalog. Requests that fail together share one question. */
export function createUnlocker(): (failure: Failure, isUsersWork: boolean) => Promise<boolean> {
  const asking = new Map<string, Promise<boolean>>();
  // Background reads would otherwise ask again and again.
  const declined = new Set<string>();
  return async (failure, isUsersWork) => {
    const locked = (await call("list_catalogs", null)).filter(({ secrets }) => secrets.length > 0);
    // A statement can reach into another catalog than that of its request.
    const connection =
      locked.find(({ name }) => failure.message.includes(`'${name}'`)) ??
      locked.find(({ name }) => name === failure.catalog);
    if (!connection || (declined.has(connection.name) && !isUsersWork)) return false;
    const { name } = connection;
    const answer = asking.get(name) ?? askForSecrets(connection).finally(() => asking.delete(name));
    asking.set(name, answer);
    const isUnlocked = await answer;
    if (isUnlocked) declined.delete(name);
    else declined.add(name);
    return isUnlocked;
  };
}

export function askForSecrets(connection: CatalogInfo): Promise<boolean> {
  return showDialog<boolean>((close) => <UnlockDialog connection={connection} close={close} />);
}

function UnlockDialog({
  connection,
  close,
}: {
  connection: CatalogInfo;
  close: (isUnlocked: boolean) => void;
}): ReactNode {
  const { name: catalog, secrets, location } = connection;
  const [values, setValues] = useState<Record<string, string>>({});
  const task = useTask();
  const secretValues = Object.fromEntries(secrets.map((option) => [option, values[option]?.trim() ?? ""]));
  const isAnswered = !Object.values(secretValues).includes("");

  function submit(): void {
    if (!isAnswered || task.job) return;
    void task.run(`Unlocking ${catalog}`, async (options) => {
      await call("unlock_catalog", { catalog, secretValues }, { ...options, isQuiet: true });
      close(true);
      void refresh();
    });
  }

  return (
    <Dialog
      title={`Unlock ${catalog}`}
      onDismiss={() => close(false)}
      onSubmit={submit}
      footer={
        <>
          <Button onPress={() => close(false)}>Not now</Button>
          <Button type="submit" look="primary" isDisabled={!isAnswered} isPending={task.job !== undefined}>
            Unlock
          </Button>
        </>
      }
    >
      <p className="muted">What you enter here is used for {location} until you quit Anabranch.</p>
      {secrets.map((option, index) => (
        <TextField
          key={option}
          type="password"
          label={SECRET_FIELDS.find((field) => field.option === option)?.label ?? option}
          value={values[option] ?? ""}
          onChange={(value) => setValues({ ...values, [option]: value })}
          autoFocus={index === 0}
        />
      ))}
      <FailureNote failure={task.failure} />
    </Dialog>
  );
}
