// Shows the version in view, and switches to another branch or tag.
import { Check, ChevronDown, GitBranchPlus } from "lucide-react";
import type { ReactNode } from "react";
import * as Aria from "react-aria-components";
import type { TableId, Version } from "../../backend/model";
import { useHistory } from "../../backend/queries";
import { describeVersion, headOf, MAIN, versionKey, versionName } from "../../backend/versions";
import { FailureNote } from "../../kit/states";
import { VersionIcon, versionTone } from "../../kit/VersionBadge";

import { useUnsavedBranches } from "../edit/drafts";
import { describeDistance, tagVersion } from "./facts";

interface Props {
  table: TableId;
  version: Version;
  onlyBranches?: boolean;
  onChange: (version: Version) => void;
  onNewBranch: () => void;
}

interface Entry {
  version: Version;
  detail?: string;
}

export function VersionPicker({ table, version, onlyBranches, onChange, onNewBranch }: Props): ReactNode {
  const history = useHistory(table);
  const unsaved = useUnsavedBranches(table);
  const branches = history.data?.branches.map((branch) => ({
    version: headOf(branch.name),
    detail: [branch.name !== MAIN && describeDistance(branch), unsaved.includes(branch.name) && "unsaved edits"]
      .filter(Boolean)
      .join(", "),
  }));
  const tags = onlyBranches ? [] : (history.data?.tags ?? []);

  const section = (title: string, entries: Entry[]): ReactNode =>
    entries.length > 0 && (
      <Aria.MenuSection selectionMode="single" selectedKeys={[versionKey(version)]}>
        <Aria.Header>{title}</Aria.Header>
        {entries.map((entry) => (
          <Aria.MenuItem
            key={versionKey(entry.version)}
            id={versionKey(entry.version)}
            className="option"
            textValue={versionName(entry.version)}
            onAction={() => onChange(entry.version)}
          >
            <VersionIcon version={entry.version} />
            <Aria.Text slot="label" className="fill truncate">
              {versionName(entry.version)}
            </Aria.Text>
            <Aria.Text slot="description" className="muted">
              {entry.detail}
            </Aria.Text>
            <Check className="tick" />
          </Aria.MenuItem>
        ))}
      </Aria.MenuSection>
    );

  return (
    <Aria.MenuTrigger>
      <Aria.Button
        className={`button toned ${versionTone(version)}`}
        aria-label={`Version: ${describeVersion(version)}`}
      >
        <VersionIcon version={version} />
        <span className="truncate">{versionName(version)}</span>
        <ChevronDown />
      </Aria.Button>
      <Aria.Popover className="popover" placement="bottom start" offset={4} style={{ minWidth: 290 }}>
        <FailureNote failure={history.error} />
        <Aria.Menu className="options">
          {section("Branches", branches ?? [{ version: headOf(MAIN) }])}
          {section(
            "Tags",
            tags.map((tag) => ({ version: tagVersion(tag), detail: `#${tag.snapshotId}` })),
          )}
          <Aria.Separator />
          <Aria.MenuItem className="option" textValue="New branch" onAction={onNewBranch}>
            <GitBranchPlus />
            New branch from here…
          </Aria.MenuItem>
        </Aria.Menu>
      </Aria.Popover>
    </Aria.MenuTrigger>
  );
}
