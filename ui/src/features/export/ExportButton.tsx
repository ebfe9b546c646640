// Exports the rows of any grid: a table's version, a query's result or a diff.
import { Download } from "lucide-react";
import type { ReactNode } from "react";
import { Button } from "../../kit/Button";
import { showExport, type Exportable } from "./ExportDialog";

export function ExportButton(exportable: Exportable): ReactNode {
  return (
    <Button look="quiet" icon={Download} onPress={() => void showExport(exportable)}>
      Export…
    </Button>
  );
}
