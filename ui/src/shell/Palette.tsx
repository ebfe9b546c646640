// The command palette: every command on offer, open tab, saved query and table, by name.
import { useQuery } from "@tanstack/react-query";
import { FileCode, SquareTerminal, Table2 } from "lucide-react";
import { useState, type ReactNode } from "react";
import { read, useCatalogNames } from "../backend/queries";
import { reveal, useCurrentPlace } from "../features/catalog/catalogs";
import { useListings } from "../features/catalog/useListings";
import { openSavedQuery } from "../features/sql/savedQueries";
import { activateTab, openTable, titleOf, useWorkspace } from "../features/workspace/tabs";
import { currentCommands } from "../kit/commands";
import { showDialog } from "../kit/Dialog";
import { Finder, type Findable } from "../kit/Finder";

export function showPalette(): void {
  const commands = currentCommands()
    .filter(({ label }, index, all) => all.findIndex((each) => each.label === label) === index)
    .filter(({ isUnlisted, isDisabled }) => !isUnlisted && !isDisabled);
  void showDialog((close) => <Palette commands={commands} close={close} />);
}

function Palette({ commands, close }: { commands: Findable[]; close: () => void }): ReactNode {
  const [hasTyped, setTyped] = useState(false);
  return (
    <Finder
      title="Command palette"
      placeholder="Find a command, table or query"
      empty="Nothing matches."
      items={[...commands, ...useQueryItems(), ...useTableItems(hasTyped)]}
      onType={() => setTyped(true)}
      close={close}
    />
  );
}

function useQueryItems(): Findable[] {
  const place = useCurrentPlace();
  const saved = useQuery(read("list_queries", null)).data?.queries ?? [];
  const unsaved = useWorkspace().tabs.filter((tab) => tab.kind === "query" && !tab.saved);
  return [
    ...unsaved.map((tab) => ({
      label: titleOf(tab),
      detail: "open tab",
      icon: SquareTerminal,
      run: () => activateTab(tab.id),
    })),
    ...saved.map((query) => ({
      label: query.name,
      detail: "saved query",
      icon: FileCode,
      run: () => openSavedQuery(query, place),
    })),
  ];
}

function useTableItems(isWanted: boolean): Findable[] {
  const catalogs = useCatalogNames();
  const listings = useListings(catalogs, isWanted, () => false);
  const databases = catalogs.flatMap((catalog) =>
    (listings.databases(catalog)?.data ?? []).map((database) => ({ catalog, database })),
  );
  return databases.flatMap((place) =>
    (listings.tables(place)?.data ?? [])
      .filter(({ isPaimon }) => isPaimon)
      .map(({ name }) => ({
        label: name,
        detail: `${place.catalog}.${place.database}`,
        icon: Table2,
        run: () => {
          reveal(place);
          openTable({ ...place, table: name });
        },
      })),
  );
}
