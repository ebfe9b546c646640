// The data files of the version in view, by partition, and the way to compact them.
import { useQuery } from "@tanstack/react-query";
import { Files, Shrink } from "lucide-react";
import { useState, type ReactNode } from "react";
import { call } from "../../backend/call";
import type { BranchId, Outcome, PartitionFiles } from "../../backend/model";
import { read, useTableInfo } from "../../backend/queries";
import { ask } from "../../kit/ask";
import { Button } from "../../kit/Button";
import { Select } from "../../kit/fields";
import { formatAge, formatCount, formatMoment, plural } from "../../kit/format";
import { matcher } from "../../kit/matching";
import { SearchBox } from "../../kit/SearchBox";
import { Empty, Loaded } from "../../kit/states";
import { settle } from "../review/ReviewPanel";
import { stage } from "../review/stage";
import { useWritableBranch } from "../table/useWritableBranch";
import type { TableTab } from "../workspace/tabs";
import "./files.css";
import { formatBytes, total } from "./sizes";

type Order = (a: PartitionFiles, b: PartitionFiles) => number;

const BY_NAME = new Intl.Collator("en", { numeric: true });
const ORDERS: { id: string; label: string; compare: Order }[] = [
  { id: "name", label: "Name", compare: (a, b) => BY_NAME.compare(a.name, b.name) },
  { id: "bytes", label: "Largest", compare: (a, b) => b.bytes - a.bytes },
  { id: "files", label: "Most files", compare: (a, b) => b.files - a.files },
  { id: "written", label: "Last written", compare: (a, b) => (b.writtenMillis ?? 0) - (a.writtenMillis ?? 0) },
];
const FIGURES = ["Size", "Files", "Average file", "Buckets", "Records"];
const SHOWN_STEP = 200;

export function FilesPage({ tab }: { tab: TableTab }): ReactNode {
  const { table, version } = tab;
  const of = useWritableBranch(tab);
  const isKeyed = (useTableInfo(table, version).data?.primaryKey.length ?? 0) > 0;
  return (
    <Loaded query={useQuery(read("read_files", { table, version }))} label="Listing files…">
      {(partitions) =>
        total(partitions, "files") === 0 ? (
          <Empty icon={Files} title="No data files">
            This version has no rows, so there is nothing to store.
          </Empty>
        ) : (
          <div className="page" tabIndex={0}>
            <Totals of={of} partitions={partitions} />
            <Partitions of={of} partitions={partitions} />
            {isKeyed && <p className="muted">Records include rows since changed or deleted, until a compaction.</p>}
          </div>
        )
      }
    </Loaded>
  );
}

interface Props {
  /** Absent where nothing can be changed. */
  of: BranchId | null;
  partitions: PartitionFiles[];
}

function Totals({ of, partitions }: Props): ReactNode {
  const totals = {
    Size: formatBytes(total(partitions, "bytes")),
    Files: formatCount(total(partitions, "files")),
    Records: formatCount(total(partitions, "records")),
    Partitions: partitions[0]?.name ? formatCount(partitions.length) : "None",
  };
  return (
    <section className="row file-totals" aria-label="Totals">
      <dl className="row fill">
        {Object.entries(totals).map(([name, value]) => (
          <div key={name}>
            <dt className="muted">{name}</dt>
            <dd>{value}</dd>
          </div>
        ))}
      </dl>
      {of && (
        <Button icon={Shrink} onPress={() => void compact(of, partitions)}>
          Compact the table…
        </Button>
      )}
    </section>
  );
}

function Partitions({ of, partitions }: Props): ReactNode {
  const [search, setSearch] = useState("");
  const [order, setOrder] = useState(ORDERS[0]!);
  const [shown, setShown] = useState(SHOWN_STEP);
  const matching = partitions.filter(({ name }) => matcher(search)(name));
  const largest = partitions.reduce((most, { bytes }) => Math.max(most, bytes), 1);

  function row(partition: PartitionFiles): ReactNode {
    const { name, bytes, files, buckets, records, writtenMillis } = partition;
    const figures = [formatBytes(bytes), files, formatBytes(bytes / Math.max(files, 1)), buckets, records];
    return (
      <tr key={name}>
        <th scope="row" className="selectable">
          {name ? <code>{name}</code> : "The whole table"}
          {partitions.length > 1 && <div className="size-bar" style={{ width: `${(100 * bytes) / largest}%` }} />}
        </th>
        {figures.map((figure, index) => (
          <td key={index} className="figure brief">
            {typeof figure === "number" ? formatCount(figure) : figure}
          </td>
        ))}
        <td className="muted brief" title={writtenMillis === null ? undefined : formatMoment(writtenMillis)}>
          {writtenMillis !== null && formatAge(writtenMillis)}
        </td>
        <td className="figure">
          {of && name && (
            <Button look="quiet" aria-label={`Compact ${name}`} onPress={() => void compact(of, [partition], name)}>
              Compact…
            </Button>
          )}
        </td>
      </tr>
    );
  }

  return (
    <section>
      {partitions.length > 1 && (
        <header>
          <SearchBox label="Search partitions" value={search} onChange={setSearch} />
          <Select
            isInline
            label="Order"
            choices={ORDERS}
            value={order.id}
            onChange={(id) => setOrder(ORDERS.find((each) => each.id === id)!)}
          />
        </header>
      )}
      <table className="listing" aria-label="Partitions">
        <thead>
          <tr>
            <th scope="col">Partition</th>
            {FIGURES.map((heading) => (
              <th key={heading} scope="col" className="figure">
                {heading}
              </th>
            ))}
            <th scope="col">Last written</th>
            <th scope="col">
              <span className="unseen">Actions</span>
            </th>
          </tr>
        </thead>
        <tbody>{matching.sort(order.compare).slice(0, shown).map(row)}</tbody>
      </table>
      {matching.length === 0 && <p className="muted inset">No partition has that in its name.</p>}
      {matching.length > shown && (
        <Button look="quiet" onPress={() => setShown(shown + SHOWN_STEP)}>
          Show more of the other {formatCount(matching.length - shown)}
        </Button>
      )}
    </section>
  );
}

/** The whole table, where there is no `name`. */
async function compact(of: BranchId, affected: PartitionFiles[], name?: string): Promise<void> {
  const files = `${plural(total(affected, "files"), "file")} (${formatBytes(total(affected, "bytes"))})`;
  const partitions = name === undefined ? [] : [name];
  let outcome: Outcome | undefined;
  await ask({
    title: `Compact ${name ?? of.table.table} on ${of.branch}`,
    explanation: `Rewrites up to ${files} as fewer, so that reading is quicker. Earlier commits keep the old files, so this frees no space until they expire.`,
    verb: "Compact",
    act: async (_, options) => {
      outcome = await stage((write) => call("compact", { of, partitions, write }, options));
      // It needs a review only where it brings another writer's rows to light.
      if (outcome.kind !== "staged" || outcome.review.diff.rows.rowCount > 0) return;
      outcome = await call("commit_review", { id: outcome.review.id, message: null }, options);
    },
  });
  if (outcome) await settle(outcome, "Review the compaction");
}
