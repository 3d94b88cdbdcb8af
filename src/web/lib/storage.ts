// Access to localStorage that never throws. If the browser refuses it, the portal still works until a reload.

export function readStorage(key: string): string | null {
  try {
    return localStorage.getItem(`catalog.${key}`);
  } catch {
    return null;
  }
}

/** Saves a value, or removes it if it is null. */
export function writeStorage(key: string, value: string | null) {
  try {
    if (value === null) localStorage.removeItem(`catalog.${key}`);
    else localStorage.setItem(`catalog.${key}`, value);
  } catch {
    return;
  }
}
