// Finds a script that was run before, and opens it in a new tab where it ran.
import { CircleAlert, SquareTerminal } from "lucide-react";
import { ask } from "../../kit/ask";
import { showDialog } from "../../kit/Dialog";
import { Finder, type Findable } from "../../kit/Finder";
import { formatAge, formatDuration } from "../../kit/format";
import { openQuery } from "../workspace/tabs";
import { useRuns, type Run } from "./runs";

export function showQueryHistory(): void {
  const items = useRuns.getState().runs.map(itemOf);
  const empty = items.length === 0 ? "Queries that you run will be listed here." : "No past query matches.";
  void showDialog((close) => (
    <Finder title="Query history" placeholder="Search past queries" items={items} empty={empty} close={close} />
  ));
}

export function clearQueryHistory(): void {
  void ask({
    title: "Clear query history",
    explanation: "This forgets the list of queries that were run. Saved queries, open tabs and the activity list stay.",
    verb: "Clear history",
    isDangerous: true,
    act: () => useRuns.setState({ runs: [] }),
  });
}

function itemOf({ text, scope, engine, startedMillis, millis, outcome }: Run): Findable {
  const place = [scope.catalog, scope.database].filter(Boolean).join(".");
  const where = [
    place,
    scope.checkout && `${scope.checkout.table.table} on ${scope.checkout.branch}`,
    engine === "spark" && "Spark",
  ];
  return {
    label: text.replace(/\s+/g, " "),
    detail: [outcome, millis !== null && formatDuration(millis), formatAge(startedMillis)].filter(Boolean).join(" · "),
    icon: millis === null ? CircleAlert : SquareTerminal,
    preview: `-- ${where.filter(Boolean).join(", ")}\n${text}`,
    run: () => openQuery(scope, text, { engine }),
  };
}
