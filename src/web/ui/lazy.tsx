import type { FunctionComponent } from "preact";
import { Problem } from "../api/client";
import { useLoad } from "../api/load";
import { Await } from "./Await";

let made = 0;

/** A component whose code is loaded when it is first shown. */
export function lazy<P extends object>(load: () => Promise<FunctionComponent<P>>): FunctionComponent<P> {
  const key = `code ${made++}`;
  let known: FunctionComponent<P> | undefined;
  const loadOnce = async () =>
    (known ??= await load().catch(() => {
      throw new Problem(
        0,
        "This part of the portal could not be loaded",
        "The server may be away, or have a newer version.",
      );
    }));

  return function Lazy(props) {
    const loaded = useLoad(key, loadOnce);
    // A browser does not ask again for a module that has failed.
    return (
      <Await loaded={{ ...loaded, data: known, retry: () => location.reload() }}>
        {(Component) => <Component {...props} />}
      </Await>
    );
  };
}
