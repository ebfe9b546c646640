// A query tab: the editor above its results.
import { Play, Square } from "lucide-react";
import { useRef, useState, type ReactNode } from "react";
import { Button } from "../../kit/Button";
import { shortcut } from "../../kit/format";
import { Split } from "../../kit/Split";
import { updateTab, type QueryTab } from "../workspace/tabs";
import { Editor, type EditorHandle } from "./Editor";
import { Results } from "./Results";
import { ScopePicker } from "./ScopePicker";
import "./sql.css";
import { useScript } from "./useScript";

export function QueryView({ tab }: { tab: QueryTab }): ReactNode {
  const editor = useRef<EditorHandle>(null);
  const [hasSelection, setHasSelection] = useState(false);
  const script = useScript(tab);

  function run(): void {
    editor.current?.focus();
    void script.run(editor.current?.scriptToRun() ?? "");
  }

  return (
    <>
      <header className="toolbar ruled query-bar">
        {script.job ? (
          <Button icon={Square} onPress={script.job.cancel}>
            Cancel
          </Button>
        ) : (
          <Button look="primary" icon={Play} isDisabled={tab.text.trim() === ""} onPress={run}>
            {hasSelection ? "Run selection" : "Run"} <kbd aria-hidden>{shortcut("↵")}</kbd>
          </Button>
        )}
        <ScopePicker scope={tab.scope} onChange={(scope) => updateTab(tab, { scope })} />
      </header>
      <Split label="Resize the editor" orientation="vertical" firstSize="38%" leastSize="80px">
        <Editor
          ref={editor}
          initialText={tab.text}
          failure={script.failure}
          onChange={(text) => updateTab(tab, { text })}
          onSelect={setHasSelection}
          onRun={run}
        />
        <Results script={script} />
      </Split>
    </>
  );
}
