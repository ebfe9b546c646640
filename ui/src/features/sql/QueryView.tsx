// A query tab: the editor above its results.
import { Play, Save, ScrollText, Square } from "lucide-react";
import { useMemo, useRef, useState, type ReactNode } from "react";
import { Button, IconButton } from "../../kit/Button";
import { useCommands } from "../../kit/commands";
import { Radios } from "../../kit/fields";
import { shortcut } from "../../kit/format";
import { Split } from "../../kit/Split";
import { SPARK_URI } from "../connections/kinds";
import { useConnection } from "../connections/useConnection";
import { updateTab, type QueryTab } from "../workspace/tabs";
import { Editor, type EditorHandle, type Selection } from "./Editor";
import { selectionInPlace } from "./positions";
import { showQueryHistory } from "./QueryHistory";
import { Results } from "./Results";
import { saveQuery, saveQueryAs } from "./savedQueries";
import { ScopePicker } from "./ScopePicker";
import "./sql.css";
import { statementAt } from "./tokens";
import { Touched } from "./Touched";
import { useScript } from "./useScript";

function scriptIn(text: string, { from, to }: Selection): string {
  return from === to ? text : selectionInPlace(text, from, to);
}

export function QueryView({ tab }: { tab: QueryTab }): ReactNode {
  const editor = useRef<EditorHandle>(null);
  const [selection, setSelection] = useState<Selection>({ from: 0, to: 0 });
  const [textAtRun, setTextAtRun] = useState("");
  const hasSpark = SPARK_URI in (useConnection(tab.scope.catalog)?.options ?? {});
  const engine = (hasSpark && tab.engine) || "local";
  const { run: runScript, ...script } = useScript(tab, engine);
  const { failure, job } = script;
  const failed = useMemo(() => failure && { failure, text: textAtRun }, [failure, textAtRun]);

  function run(pick: (text: string, selection: Selection) => string): void {
    const { text, selection } = editor.current!.read();
    editor.current!.focus();
    setTextAtRun(text);
    void runScript(pick(text, selection));
  }

  function statementIn(text: string, { from }: Selection): string {
    const statement = statementAt(text, from);
    return statement ? scriptIn(text, statement) : "";
  }

  const isDisabled = job !== undefined || tab.text.trim() === "";
  useCommands([
    { label: "Run", icon: Play, keys: "Mod+Enter", isDisabled, run: () => run(scriptIn) },
    { label: "Run statement at cursor", icon: Play, keys: "Mod+Shift+Enter", isDisabled, run: () => run(statementIn) },
    { label: "Cancel query", icon: Square, keys: "Mod+.", isDisabled: !job, run: () => job?.cancel() },
    { label: "Save query", icon: Save, keys: "Mod+S", run: () => saveQuery(tab) },
    { label: "Save query as…", icon: Save, keys: "Mod+Shift+S", run: () => saveQueryAs(tab) },
  ]);

  return (
    <>
      <header className="toolbar ruled query-bar">
        {job ? (
          <Button icon={Square} onPress={job.cancel}>
            Cancel
          </Button>
        ) : (
          <Button look="primary" icon={Play} isDisabled={isDisabled} onPress={() => run(scriptIn)}>
            {selection.from < selection.to ? "Run selection" : "Run"} <kbd aria-hidden>{shortcut("↵")}</kbd>
          </Button>
        )}
        <ScopePicker id={tab.id} scope={tab.scope} />
        <IconButton icon={Save} label="Save query" keys={shortcut("S")} onPress={() => saveQuery(tab)} />
        <IconButton icon={ScrollText} label="Query history" keys={shortcut("Shift+H")} onPress={showQueryHistory} />
      </header>
      <Split name="editor" label="Resize the editor" orientation="vertical" firstSize="38%" leastSize="100px">
        <>
          <Editor
            ref={editor}
            initialText={tab.text}
            scope={tab.scope}
            failed={failed}
            onChange={(text) => updateTab(tab, { text })}
            onSelect={setSelection}
          />
          <div className="query-foot">
            <Touched script={scriptIn(tab.text, selection)} scope={tab.scope} />
            {hasSpark && (
              <div className="row run-on">
                <span aria-hidden>Run on</span>
                <Radios
                  look="segments"
                  label="Run on"
                  choices={[
                    { id: "local", label: "This computer" },
                    { id: "spark", label: "Spark" },
                  ]}
                  value={engine}
                  onChange={(engine) => updateTab(tab, { engine })}
                />
              </div>
            )}
          </div>
        </>
        <Results {...script} engine={engine} />
      </Split>
    </>
  );
}
