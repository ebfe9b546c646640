// How typed text finds things by name.

export function wordsOf(text: string): string[] {
  return text.toLowerCase().split(/\s+/).filter(Boolean);
}

/** Whether a name holds every word of `text`, in any order and case. */
export function matcher(text: string): (name: string) => boolean {
  const words = wordsOf(text);
  return (name) => {
    const lower = name.toLowerCase();
    return words.every((word) => lower.includes(word));
  };
}

/** The label itself, then labels that start with the text, then those that hold it, then matches of the detail. */
export function bestMatches<T extends { label: string; detail?: string }>(items: T[], text: string): T[] {
  const typed = wordsOf(text).join(" ");
  if (typed === "") return items;
  const matches = matcher(text);
  const ranks: T[][] = [[], [], [], []];
  for (const item of items) {
    const label = item.label.toLowerCase();
    // With a dot, so that `sales.ord` finds the table `orders` whose detail ends in its database.
    if (!matches(`${item.detail ?? ""}.${label}`)) continue;
    ranks[[label === typed, label.startsWith(typed), matches(label), true].indexOf(true)]!.push(item);
  }
  return ranks.flat();
}
