// One table at one version: its header, and the pages that show its rows, history, schema and files.
import { FileUp, GitBranchPlus, GitMerge, Lock, SquareTerminal } from "lucide-react";
import type { ReactNode } from "react";
import { Tab, TabList, TabPanel, Tabs } from "react-aria-components";
import { useHistory } from "../../backend/queries";
import { describeVersion, headOf, MAIN, versionKey } from "../../backend/versions";
import { Button } from "../../kit/Button";
import { useCommands } from "../../kit/commands";
import { FilesPage } from "../files/FilesPage";
import { HistoryPage } from "../history/HistoryPage";
import { dropZone } from "../import/dropZones";
import { pickAndImport } from "../import/startImport";
import { createBranch } from "../refs/actions";
import { DragLabel } from "../refs/drag";
import { describeDistance } from "../refs/facts";
import { RefsPage } from "../refs/RefsPage";
import { VersionPicker } from "../refs/VersionPicker";
import { promote } from "../review/proposals";
import { SchemaPage } from "../schema/SchemaPage";
import { startQuery } from "../sql/startQuery";
import { TracePage } from "../trace/TracePage";
import { updateTab, type TablePage, type TableTab } from "../workspace/tabs";
import { DataPage } from "./DataPage";
import "./table.css";
import { useWatch } from "./useWatch";
import { useWritableBranch } from "./useWritableBranch";

const PAGES: { id: TablePage; title: string; Page: (props: { tab: TableTab }) => ReactNode }[] = [
  { id: "data", title: "Data", Page: ({ tab }) => <DataPage key={versionKey(tab.version)} tab={tab} /> },
  { id: "history", title: "History", Page: HistoryPage },
  { id: "refs", title: "Branches & tags", Page: RefsPage },
  { id: "trace", title: "Trace a number", Page: TracePage },
  { id: "schema", title: "Schema", Page: SchemaPage },
  { id: "files", title: "Files", Page: FilesPage },
];

export function TableView({ tab }: { tab: TableTab }): ReactNode {
  useWatch(tab.table);
  useCommands(
    PAGES.map(({ id, title }, index) => ({
      label: `Show ${title}`,
      keys: `Alt+${index + 1}`,
      run: () => updateTab(tab, { page: id }),
    })),
  );
  return (
    <div className="pane" {...dropZone(tab.table)}>
      <TableHeader tab={tab} />
      <Tabs
        className="pane"
        selectedKey={tab.page}
        onSelectionChange={(page) => updateTab(tab, { page: page as TablePage })}
      >
        <TabList className="view-tabs" aria-label="Pages of the table">
          {PAGES.map(({ id, title }) => (
            <Tab key={id} id={id}>
              {title}
            </Tab>
          ))}
        </TabList>
        {PAGES.map(({ id, Page }) => (
          <TabPanel key={id} id={id} className="pane">
            {tab.version.kind !== "branch" && <ReadOnlyBanner tab={tab} />}
            <Page tab={tab} />
          </TabPanel>
        ))}
      </Tabs>
      <DragLabel />
    </div>
  );
}

function TableHeader({ tab }: { tab: TableTab }): ReactNode {
  const { table, version } = tab;
  const branches = useHistory(table).data?.branches;
  const isWritable = useWritableBranch(tab) !== null;
  const isSideBranch = version.kind === "branch" && version.branch !== MAIN;
  const sideBranch = isSideBranch ? branches?.find(({ name }) => name === version.branch) : undefined;
  const isDisabled = !isSideBranch || !isWritable;
  useCommands([
    { label: "Promote to main…", icon: GitMerge, isDisabled, run: () => promote(table, version.branch, MAIN) },
    { label: "Update from main…", icon: GitMerge, isDisabled, run: () => promote(table, MAIN, version.branch) },
  ]);
  return (
    <header className="toolbar">
      <h1 className="table-title truncate">
        <span className="muted">{table.database} / </span>
        {table.table}
      </h1>
      <VersionPicker
        table={table}
        version={version}
        onChange={(version) => updateTab(tab, { version })}
        onNewBranch={() => createBranch(table, version)}
      />
      {sideBranch && <span className="muted truncate">{describeDistance(sideBranch)}</span>}
      <span className="fill" />
      <Button icon={SquareTerminal} onPress={() => startQuery(table)}>
        Query
      </Button>
      <Button icon={FileUp} isDisabled={!isWritable} onPress={() => pickAndImport(table)}>
        Import…
      </Button>
      {isWritable && (
        <Button icon={GitBranchPlus} onPress={() => createBranch(table, version)}>
          New branch…
        </Button>
      )}
      {sideBranch && isWritable && (
        <Button
          look={sideBranch.ahead > 0 ? "primary" : "plain"}
          icon={GitMerge}
          onPress={() => promote(table, version.branch, MAIN)}
        >
          Promote to main…
        </Button>
      )}
    </header>
  );
}

function ReadOnlyBanner({ tab }: { tab: TableTab }): ReactNode {
  const { table, version } = tab;
  return (
    <div className="read-only" role="note">
      <Lock />
      <span className="fill truncate">
        <strong>Read-only.</strong> This is the table as it was at {describeVersion(version)}.
      </span>
      <Button look="quiet" onPress={() => updateTab(tab, { version: headOf(version.branch) })}>
        Back to {version.branch}
      </Button>
      <Button icon={GitBranchPlus} onPress={() => createBranch(table, version)}>
        Branch from here
      </Button>
    </div>
  );
}
