// Access to the browser's storage that never throws. If the browser refuses it, the portal still works until a reload.

/** Local storage is shared by all browser tabs. Session storage belongs to one, and is deleted when that is closed. */
type Area = "localStorage" | "sessionStorage";

export function readStorage(key: string, area: Area = "localStorage"): string | null {
  try {
    return window[area].getItem(`catalog.${key}`);
  } catch {
    return null;
  }
}

/** Saves a value, or removes it if it is null. */
export function writeStorage(key: string, value: string | null, area: Area = "localStorage") {
  try {
    if (value === null) window[area].removeItem(`catalog.${key}`);
    else window[area].setItem(`catalog.${key}`, value);
  } catch {
    return;
  }
}
