// The columns, options and comment of the version in view, the ways to change them, and how they have changed.
import { useQuery } from "@tanstack/react-query";
import { KeyRound, Layers, Pencil, Plus, RotateCcw, Trash } from "lucide-react";
import type { ReactNode } from "react";
import type { BranchId, TableInfo } from "../../backend/model";
import { read, useTableInfo } from "../../backend/queries";
import { Button, IconButton } from "../../kit/Button";
import { formatMoment } from "../../kit/format";
import { Listing } from "../../kit/Listing";
import { Loaded } from "../../kit/states";
import { useWritableBranch } from "../table/useWritableBranch";
import type { TableTab } from "../workspace/tabs";
import { dropColumn, editColumn, editComment, editOption, resetOption } from "./forms";
import "./schema.css";

export function SchemaPage({ tab }: { tab: TableTab }): ReactNode {
  const of = useWritableBranch(tab);
  return (
    <Loaded query={useTableInfo(tab.table, tab.version)} label="Reading the schema…">
      {(info) => (
        <div className="page selectable" tabIndex={0}>
          <Comment of={of} info={info} />
          <Columns of={of} info={info} />
          <Options of={of} info={info} />
          <SchemaHistory table={tab.table} branch={tab.version.branch} />
        </div>
      )}
    </Loaded>
  );
}

interface Props {
  /** Absent where nothing can be changed. */
  of: BranchId | null;
  info: TableInfo;
}

function Comment({ of, info: { comment } }: Props): ReactNode {
  return (
    <section className="row table-comment">
      {comment ? <span>{comment}</span> : <span className="muted">This table has no comment.</span>}
      {of && (
        <IconButton icon={Pencil} label="Edit the table’s comment" onPress={() => editComment(of, comment ?? "")} />
      )}
    </section>
  );
}

function Columns({ of, info: { columns, primaryKey, partitionKeys } }: Props): ReactNode {
  return (
    <Listing
      title="Columns"
      headings={["Name", "Type", "Role", "Nulls", "Default", "Comment", ...(of ? ["Actions"] : [])]}
      action={
        of && (
          <Button icon={Plus} onPress={() => editColumn(of, columns)}>
            Add a column…
          </Button>
        )
      }
    >
      {columns.map((column) => {
        const { name } = column;
        const [isKey, isPartition] = [primaryKey.includes(name), partitionKeys.includes(name)];
        return (
          <tr key={name}>
            <th scope="row">
              <strong>{name}</strong>
            </th>
            <td>
              <code>{column.sqlType}</code>
            </td>
            <td className="brief">
              {isKey && (
                <span className="badge tone-past">
                  <KeyRound /> Key
                </span>
              )}{" "}
              {isPartition && (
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
            {of && (
              <td className="actions icons">
                <div className="row">
                  <IconButton
                    icon={Pencil}
                    label={`Edit column ${name}`}
                    onPress={() => editColumn(of, columns, column)}
                  />
                  <IconButton
                    icon={Trash}
                    label={`Drop column ${name}`}
                    isDisabled={isKey || isPartition}
                    onPress={() => dropColumn(of, name)}
                  />
                </div>
              </td>
            )}
          </tr>
        );
      })}
    </Listing>
  );
}

function Options({ of, info: { options } }: Props): ReactNode {
  return (
    <Listing
      title="Options"
      headings={["Option", "Value", ...(of ? ["Actions"] : [])]}
      empty="This table uses Paimon’s defaults."
      action={
        of && (
          <Button icon={Plus} onPress={() => editOption(of)}>
            Set an option…
          </Button>
        )
      }
    >
      {Object.entries(options).map(([name, value]) => (
        <tr key={name}>
          <th scope="row" className="wide">
            <code>{name}</code>
          </th>
          <td>
            <code>{value}</code>
          </td>
          {of && (
            <td className="actions icons">
              <div className="row">
                <IconButton icon={Pencil} label={`Edit option ${name}`} onPress={() => editOption(of, [name, value])} />
                <IconButton icon={RotateCcw} label={`Reset option ${name}`} onPress={() => resetOption(of, name)} />
              </div>
            </td>
          )}
        </tr>
      ))}
    </Listing>
  );
}

function SchemaHistory(of: BranchId): ReactNode {
  return (
    <Loaded query={useQuery(read("read_schemas", of))} label="Reading earlier schemas…">
      {(schemas) => (
        <Listing title={`Schema history of ${of.branch}`} headings={["Schema", "When", "What changed"]}>
          {schemas.map(({ id, timeMillis, changes }) => (
            <tr key={id} className="schema-version">
              <th scope="row">{id}</th>
              <td className="muted brief lead">{formatMoment(timeMillis)}</td>
              <td>
                {changes.map((change) => (
                  <p key={change}>{change}</p>
                ))}
                {changes.length === 0 && <span className="muted">{id === 0 ? "Created the table" : "Nothing"}</span>}
              </td>
            </tr>
          ))}
        </Listing>
      )}
    </Loaded>
  );
}
