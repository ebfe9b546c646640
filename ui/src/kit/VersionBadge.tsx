// How a branch, tag or snapshot is named wherever it appears.
import { GitBranch, GitCommitHorizontal, Tag } from "lucide-react";
import type { ReactNode } from "react";
import type { Version } from "../backend/model";
import { describeVersion, headOf, MAIN, versionName } from "../backend/versions";

const ICONS = { branch: GitBranch, tag: Tag, snapshot: GitCommitHorizontal };

export function VersionIcon({ version }: { version: Version }): ReactNode {
  const Icon = ICONS[version.kind];
  return <Icon />;
}

/** The class that gives main, other branches and read-only versions each their colour. */
export function versionTone(version: Version): string {
  if (version.kind !== "branch") return "tone-past";
  return version.branch === MAIN ? "tone-main" : "tone-branch";
}

export function VersionBadge({ version, colour }: { version: Version; colour?: string }): ReactNode {
  const Icon = ICONS[version.kind];
  return (
    <span
      className={`badge ${versionTone(version)}`}
      title={describeVersion(version)}
      style={colour ? { color: colour, background: `color-mix(in srgb, ${colour} 10%, var(--surface))` } : undefined}
    >
      <Icon role="img" aria-label={version.kind} />
      <span className="truncate">{versionName(version)}</span>
    </span>
  );
}

export function BranchBadge({ branch }: { branch: string }): ReactNode {
  return <VersionBadge version={headOf(branch)} />;
}
