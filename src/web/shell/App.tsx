// The root component: the sign-in form without a token, and the portal with one.

import { useEffect } from "preact/hooks";
import { CallerContext } from "../api/caller";
import { useRpc } from "../api/load";
import { session } from "../api/session";
import { useStore } from "../lib/store";
import { AsyncContent } from "../ui/AsyncContent";
import { closeDialog } from "../ui/Dialog";
import { dismissToast } from "../ui/Toasts";
import { Layout } from "./Layout";
import { SignIn } from "./SignIn";

function SignedIn() {
  const caller = useRpc("whoami", {});
  // When the session ends, close its dialog and toast so that the next user is not shown them.
  useEffect(
    () => () => {
      closeDialog();
      dismissToast();
    },
    [],
  );
  if (!caller.data)
    return (
      <main class="centered-page">
        <AsyncContent loaded={caller}>{() => null}</AsyncContent>
      </main>
    );
  return (
    <CallerContext.Provider value={caller.data}>
      <Layout />
    </CallerContext.Provider>
  );
}

export function App() {
  const { token, refused } = useStore(session);
  return token ? <SignedIn key={token} /> : <SignIn refused={refused} />;
}
