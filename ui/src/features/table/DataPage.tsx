// The rows of the version in view.
import { FileUp, Inbox } from "lucide-react";
import type { ReactNode } from "react";
import type { TableInfo } from "../../backend/model";
import { useRows, useTableInfo } from "../../backend/queries";
import { tableName } from "../../backend/versions";
import { Button } from "../../kit/Button";
import { Grid } from "../../kit/grid/Grid";
import { rowSetSource } from "../../kit/grid/source";
import { Empty, Loaded } from "../../kit/states";
import { ExportButton } from "../export/ExportButton";
import { pickAndImport } from "../import/startImport";
import type { TableTab } from "../workspace/tabs";

export function DataPage({ tab }: { tab: TableTab }): ReactNode {
  return (
    <Loaded query={useTableInfo(tab.table, tab.version)} label="Opening the table…">
      {(info) => <Rows tab={tab} info={info} />}
    </Loaded>
  );
}

function Rows({ tab: { table, version }, info }: { tab: TableTab; info: TableInfo }): ReactNode {
  const importButton = (
    <Button icon={FileUp} onPress={() => pickAndImport(table)}>
      Import a file…
    </Button>
  );
  const empty =
    version.kind === "branch" ? (
      <Empty icon={Inbox} title="No rows yet" actions={importButton}>
        Drop a file here, or add rows with a query.
      </Empty>
    ) : (
      <Empty icon={Inbox} title="This version has no rows" />
    );
  return (
    <Loaded query={useRows(table, version, info.snapshotId)} label="Reading rows…">
      {({ rows }) => (
        <Grid
          label={`Rows of ${tableName(table)}`}
          source={rowSetSource(rows)}
          keyColumns={info.primaryKey}
          empty={empty}
          action={<ExportButton rows={rows} name={table.table} />}
        />
      )}
    </Loaded>
  );
}
