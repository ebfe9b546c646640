// The columns and options of the version in view.
import { KeyRound, Layers } from "lucide-react";
import type { ReactNode } from "react";
import type { TableInfo } from "../../backend/model";
import { useTableInfo } from "../../backend/queries";
import { Listing } from "../../kit/Listing";
import { Loaded } from "../../kit/states";
import type { TableTab } from "../workspace/tabs";

export function SchemaPage({ tab }: { tab: TableTab }): ReactNode {
  return (
    <Loaded query={useTableInfo(tab.table, tab.version)} label="Reading the schema…">
      {(info) => <Schema {...info} />}
    </Loaded>
  );
}

function Schema({ columns, primaryKey, partitionKeys, options, comment }: TableInfo): ReactNode {
  return (
    <div className="page selectable" tabIndex={0}>
      {comment && <section>{comment}</section>}
      <Listing title="Columns" headings={["Name", "Type", "Role", "Nulls", "Default", "Comment"]}>
        {columns.map((column) => (
          <tr key={column.name}>
            <th scope="row">
              <strong>{column.name}</strong>
            </th>
            <td>
              <code>{column.sqlType}</code>
            </td>
            <td className="brief">
              {primaryKey.includes(column.name) && (
                <span className="badge tone-past">
                  <KeyRound /> Key
                </span>
              )}{" "}
              {partitionKeys.includes(column.name) && (
                <span className="badge">
                  <Layers /> Partition
                </span>
              )}
            </td>
            <td className="muted brief">{column.nullable ? "Allowed" : "Not allowed"}</td>
            <td>
              <code>{column.default}</code>
            </td>
            <td className="muted">{column.comment}</td>
          </tr>
        ))}
      </Listing>
      <Listing title="Options" headings={["Option", "Value"]} empty="This table uses Paimon’s defaults.">
        {Object.entries(options).map(([name, value]) => (
          <tr key={name}>
            <th scope="row" className="wide">
              <code>{name}</code>
            </th>
            <td>
              <code>{value}</code>
            </td>
          </tr>
        ))}
      </Listing>
    </div>
  );
}
