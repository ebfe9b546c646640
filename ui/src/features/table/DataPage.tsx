// The rows of the version in view.
import { FileUp, Inbox } from "lucide-react";
import { useEffect, useRef, type ReactNode } from "react";
import type { TableInfo } from "../../backend/model";
import { useRows, useTableInfo } from "../../backend/queries";
import { tableName } from "../../backend/versions";
import { Button } from "../../kit/Button";
import { shapeOf } from "../../kit/grid/source";
import { Empty, Loaded } from "../../kit/states";
import { EditableGrid } from "../edit/EditableGrid";
import { pickAndImport } from "../import/startImport";
import type { TableTab } from "../workspace/tabs";

export function DataPage({ tab }: { tab: TableTab }): ReactNode {
  return (
    <Loaded query={useTableInfo(tab.table, tab.version)} label="Opening the table…">
      {(info) => <Rows tab={tab} info={info} />}
    </Loaded>
  );
}

function Rows({ tab: { id, table, version }, info }: { tab: TableTab; info: TableInfo }): ReactNode {
  // One query for every commit, so that the grid keeps its place and its open cell while newer rows are read.
  const query = useRows(table, version);
  const { refetch } = query;
  const seen = useRef(info);
  useEffect(() => {
    if (seen.current !== info) void refetch();
    seen.current = info;
  }, [info, refetch]);

  const importButton = (
    <Button icon={FileUp} onPress={() => pickAndImport(table)}>
      Import a file…
    </Button>
  );
  const empty =
    version.kind === "branch" ? (
      <Empty icon={Inbox} title="No rows yet" actions={importButton}>
        Drop a file here, add a row, or paste some from a spreadsheet.
      </Empty>
    ) : (
      <Empty icon={Inbox} title="This version has no rows" />
    );
  return (
    <Loaded query={query} label="Reading rows…">
      {({ rows }) => (
        <EditableGrid
          key={shapeOf(rows.columns)}
          memory={`${id} ${shapeOf(rows.columns)}`}
          label={`Rows of ${tableName(table)}`}
          name={table.table}
          of={{ table, version }}
          rows={rows}
          keyColumns={info.primaryKey}
          isRefreshing={query.isFetching}
          empty={empty}
        />
      )}
    </Loaded>
  );
}
