// Signing in and out. The token is saved in local storage, so all browser tabs share one session.

import { readStorage, writeStorage } from "../lib/storage";
import { Store } from "../lib/store";

/** The current token. "refused" is set if the session ended because the server rejected the token. */
export const session = new Store<{ token: string | null; refused?: boolean }>({ token: readStorage("token") });

export function signIn(token: string) {
  writeStorage("token", token);
  session.set({ token });
}

export function signOut(refused = false) {
  writeStorage("token", null);
  session.set({ token: null, refused });
}

/**
 * Signs in with the token of a link that ends in #token=..., and removes it from the URL so that it is not copied or
 * bookmarked. Links carry it in the fragment because browsers never send that to a server.
 */
function takeTokenFromUrl() {
  const token = new URLSearchParams(location.hash.slice(1)).get("token");
  if (!token) return;
  history.replaceState(null, "", location.pathname + location.search);
  signIn(token);
}

/** Handles sign-in links, and follows a sign-in or sign-out in another browser tab. */
export function watchSignInLinks() {
  takeTokenFromUrl();
  addEventListener("hashchange", takeTokenFromUrl);
  addEventListener("storage", () => {
    const token = readStorage("token");
    if (token !== session.value.token) session.set({ token });
  });
}
