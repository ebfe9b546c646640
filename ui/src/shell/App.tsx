// The whole window: the sidebar beside the tabs, over the status bar.
import { QueryClientProvider } from "@tanstack/react-query";
import { useLayoutEffect, type ReactNode } from "react";
import { setUnlocker } from "../backend/call";
import { queryClient } from "../backend/queries";
import { Sidebar } from "../features/catalog/Sidebar";
import { createUnlocker } from "../features/connections/unlock";
import { DropOverlay } from "../features/import/DropOverlay";
import { DialogStack } from "../kit/Dialog";
import { Split } from "../kit/Split";
import { Contained } from "../kit/states";
import "./shell.css";
import { KeptProblems, StatusBar } from "./StatusBar";
import { useWindowEvents } from "./useWindowEvents";
import { WindowCommands } from "./WindowCommands";
import { Workspace } from "./Workspace";

export function App(): ReactNode {
  return (
    <QueryClientProvider client={queryClient}>
      <Contained>
        <Window />
      </Contained>
    </QueryClientProvider>
  );
}

function Window(): ReactNode {
  useWindowEvents();
  // Before any child's effect can meet a locked catalog.
  useLayoutEffect(() => setUnlocker(createUnlocker()), []);
  return (
    <div className="pane">
      <Split name="sidebar" label="Resize the sidebar" firstSize="232px" leastSize="180px">
        <Sidebar />
        <Workspace />
      </Split>
      <KeptProblems />
      <StatusBar />
      <DialogStack />
      <DropOverlay />
      <WindowCommands />
    </div>
  );
}
