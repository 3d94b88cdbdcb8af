// A browser may refuse storage. The portal then forgets at a reload, and still works.

export function recall(key: string): string | null {
  try {
    return localStorage.getItem(`catalog.${key}`);
  } catch {
    return null;
  }
}

export function remember(key: string, value: string | null) {
  try {
    if (value === null) localStorage.removeItem(`catalog.${key}`);
    else localStorage.setItem(`catalog.${key}`, value);
  } catch {
    return;
  }
}
