// How a traced value moved from commit to commit. The arithmetic is exact, since a float would hide small changes.
import type { TracePoint } from "../../backend/model";
import { sumOf } from "../../kit/grid/sum";

export interface Step {
  /** The place of `to` in the trace. */
  index: number;
  from: TracePoint;
  to: TracePoint;
  /** "+1,200.50". Absent unless both values are numbers. */
  change: string | undefined;
}

const DECIMAL = /^(-?\d+)(?:\.(\d+))?$/;

export function numberOf(value: string | null): number | null {
  return value !== null && /^-?\d/.test(value) && Number.isFinite(Number(value)) ? Number(value) : null;
}

export function formatValue(value: string | null): string {
  if (value === null) return "NULL";
  const [, whole, fraction] = DECIMAL.exec(value) ?? [];
  if (whole === undefined || /^-?0\d/.test(whole)) return value;
  return `${whole.replace(/\B(?=(\d{3})+$)/g, ",")}${fraction ? `.${fraction}` : ""}`;
}

export function difference(before: string | null, after: string | null): string | undefined {
  const [from, to] = [numberOf(before), numberOf(after)];
  if (from === null || to === null) return undefined;
  const change = sumOf([after, before!.startsWith("-") ? before!.slice(1) : `-${before}`]);
  if (change === undefined) return `${to < from ? "−" : "+"}${Math.abs(to - from).toPrecision(6)}`;
  return change.startsWith("-") ? `−${formatValue(change.slice(1))}` : `+${formatValue(change)}`;
}

/** Those where the value changed, the largest first. One to or from NULL or text counts as the largest. */
export function jumpsOf(points: TracePoint[]): Step[] {
  const answered = points.map((point, index) => ({ point, index })).filter(({ point }) => point.problem === null);
  const steps = answered.flatMap(({ point: to, index }, place): Step[] => {
    const from = answered[place - 1]?.point;
    return from && from.value !== to.value ? [{ index, from, to, change: difference(from.value, to.value) }] : [];
  });
  const size = ({ change }: Step): number =>
    change === undefined ? Number.MAX_VALUE : Number(change.slice(1).replaceAll(",", ""));
  return steps.sort((a, b) => size(b) - size(a) || b.index - a.index);
}
