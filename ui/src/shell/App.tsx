// The whole window: the sidebar beside the tabs, over the status bar.
import { QueryClientProvider } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { queryClient } from "../backend/queries";
import { Sidebar } from "../features/catalog/Sidebar";
import { DropOverlay } from "../features/import/DropOverlay";
import { DialogStack } from "../kit/Dialog";
import { Split } from "../kit/Split";
import { Contained } from "../kit/states";
import "./shell.css";
import { StatusBar } from "./StatusBar";
import { useWindowEvents } from "./useWindowEvents";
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
  return (
    <div className="pane">
      <Split label="Resize the sidebar" firstSize="232px" leastSize="180px">
        <Sidebar />
        <Workspace />
      </Split>
      <StatusBar />
      <DialogStack />
      <DropOverlay />
    </div>
  );
}
