// What the window shows before any tab is open.
import { FileUp, FolderOpen, Plug, SquareTerminal } from "lucide-react";
import type { ReactNode } from "react";
import { Button } from "react-aria-components";
import logo from "../../../icons/icon.svg";
import { openFolder, useCurrentPlace } from "../features/catalog/catalogs";
import { newConnection } from "../features/connections/actions";
import { useConnection } from "../features/connections/useConnection";
import { pickAndImport } from "../features/import/startImport";
import { startQuery } from "../features/sql/startQuery";
import { shortcut } from "../kit/format";

export function Welcome(): ReactNode {
  const place = useCurrentPlace();
  const isReadOnly = useConnection(place?.catalog)?.readOnly;
  const starts = [
    {
      Icon: FileUp,
      title: "Import a file",
      detail: "Or drop a CSV, Parquet or Excel file anywhere",
      key: "I",
      run: place && !isReadOnly ? () => pickAndImport(place) : null,
    },
    {
      Icon: SquareTerminal,
      title: "Write a query",
      detail: "See what a write changes before you commit it",
      key: "T",
      run: place && (() => startQuery(place)),
    },
    {
      Icon: FolderOpen,
      title: "Open a warehouse",
      detail: "Any folder of Paimon tables, or an empty one",
      key: "O",
      run: openFolder,
    },
    {
      Icon: Plug,
      title: "Connect to a catalog",
      detail: "S3, HDFS, a REST catalog, Hive Metastore and more",
      run: newConnection,
    },
  ];
  return (
    <div className="placeholder welcome">
      <img src={logo} alt="" width={72} height={72} />
      <h1>Anabranch</h1>
      <p className="muted">
        Branch a table, change it safely, and promote it when it is right.{" "}
        {place ? "Pick a table on the left to begin." : "Open a folder to begin."}
      </p>
      <div className="starts">
        {starts.map(({ Icon, title, detail, key, run }) => (
          <Button key={title} className="start" isDisabled={!run} onPress={run ?? undefined}>
            <Icon />
            <span className="fill">
              <strong>{title}</strong>
              <span className="muted">{detail}</span>
            </span>
            {key && <kbd>{shortcut(key)}</kbd>}
          </Button>
        ))}
      </div>
    </div>
  );
}
