import { recall, remember } from "../lib/storage";
import { Store } from "../lib/store";

export const session = new Store<{ token: string | null; refused?: boolean }>({ token: recall("token") });

export function signIn(token: string) {
  remember("token", token);
  session.set({ token });
}

export function signOut(refused = false) {
  remember("token", null);
  session.set({ token: null, refused });
}

// A fragment is never sent to a server, and is taken out before anything can copy the address.
function takeTokenFromAddress() {
  const token = new URLSearchParams(location.hash.slice(1)).get("token");
  if (!token) return;
  history.replaceState(null, "", location.pathname + location.search);
  signIn(token);
}

export function watchSignInLinks() {
  takeTokenFromAddress();
  addEventListener("hashchange", takeTokenFromAddress);
  addEventListener("storage", () => {
    const token = recall("token");
    if (token !== session.value.token) session.set({ token });
  });
}
