// Shows the whole page over a fake backend, and the steps that several tests share.
import { act, cleanup, render, screen, within } from "@testing-library/react";
import { userEvent } from "@testing-library/user-event";
import { StrictMode } from "react";
import { beforeEach } from "vitest";
import { forgetKept, restoreKept } from "../src/backend/kept";
import { queryClient } from "../src/backend/queries";
import { useLastFailure } from "../src/features/workspace/announcements";
import { openTable } from "../src/features/workspace/tabs";
import { useDialogs } from "../src/kit/Dialog";
import { App } from "../src/shell/App";
import { FakeBackend } from "./fakeBackend";
import { ORDERS } from "./fixtures";

export let backend: FakeBackend;
export const user = userEvent.setup({ pointerEventsCheck: 0 });

beforeEach(async () => {
  forgetKept();
  backend = new FakeBackend();
  queryClient.clear();
  useLastFailure.setState({ failure: null });
  useDialogs.setState(useDialogs.getInitialState());
  await restoreKept();
});

/** Ends the page with no chance to save, as a crash does, and starts it again from `backend.states`. */
export async function restart(): Promise<void> {
  cleanup();
  forgetKept();
  queryClient.clear();
  useDialogs.setState(useDialogs.getInitialState());
  await restoreKept();
  showPage();
}

export function showPage(): void {
  render(
    <StrictMode>
      <App />
    </StrictMode>,
  );
}

export function showOrders(show?: Parameters<typeof openTable>[1]): void {
  showPage();
  act(() => openTable(ORDERS, show));
}

export async function click(role: string, name: string | RegExp, scope = document.body): Promise<void> {
  await user.click(await within(scope).findByRole(role, { name }));
}

export async function choose(field: RegExp, option: string): Promise<void> {
  await click("button", field);
  await click("option", option);
}

export function findDialog(name: string): Promise<HTMLElement> {
  return screen.findByRole("dialog", { name });
}

export async function chooseFromMenu(role: string, name: string, action: string): Promise<void> {
  await user.pointer({ keys: "[MouseRight]", target: await screen.findByRole(role, { name }) });
  await click("menuitem", action);
}
