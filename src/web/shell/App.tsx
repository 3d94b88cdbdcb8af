import { useEffect } from "preact/hooks";
import { CallerContext } from "../api/caller";
import { useRpc } from "../api/load";
import { session } from "../api/session";
import { useStore } from "../lib/store";
import { Await } from "../ui/Await";
import { closeDialog } from "../ui/Dialog";
import { dismissToast } from "../ui/Toasts";
import { Layout } from "./Layout";
import { SignIn } from "./SignIn";

function SignedIn() {
  const caller = useRpc("whoami", {});
  useEffect(
    () => () => {
      closeDialog();
      dismissToast();
    },
    [],
  );
  if (!caller.data)
    return (
      <main class="gate">
        <Await loaded={caller}>{() => null}</Await>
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
