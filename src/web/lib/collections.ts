/** Groups items by key. The groups are in the order in which their keys first appear. */
export function groupBy<T, K>(items: Iterable<T>, keyOf: (item: T) => K): Map<K, T[]> {
  const groups = new Map<K, T[]>();
  for (const item of items) {
    const key = keyOf(item);
    const group = groups.get(key);
    if (group) group.push(item);
    else groups.set(key, [item]);
  }
  return groups;
}

/** Returns a copy with the item removed if it was present, and added if it was not. */
export const toggled = <T>(items: T[], item: T) =>
  items.includes(item) ? items.filter((other) => other !== item) : [...items, item];

/** Object.entries with typed keys, for an object literal that has no others. */
export const entriesOf = <Key extends string, Value>(object: Record<Key, Value>) =>
  Object.entries(object) as [Key, Value][];
