import type { FunctionComponent } from "preact";
import { Problem } from "../api/client";
import { useLoad } from "../api/load";
import { AsyncContent } from "./AsyncContent";

let nextId = 0;

/** Returns a component whose code is loaded when it is first shown. */
export function lazy<P extends object>(load: () => Promise<FunctionComponent<P>>): FunctionComponent<P> {
  const key = `code ${nextId++}`;
  let component: FunctionComponent<P> | undefined;
  const loadOnce = async () =>
    (component ??= await load().catch(() => {
      throw new Problem(
        0,
        "This part of the portal could not be loaded",
        "The server may be away, or have a newer version.",
      );
    }));

  return function Lazy(props) {
    const loaded = useLoad(key, loadOnce);
    // A retry reloads the page, because a browser does not request a module again once it has failed to load.
    return (
      <AsyncContent loaded={{ ...loaded, data: component, retry: () => location.reload() }}>
        {(Component) => <Component {...props} />}
      </AsyncContent>
    );
  };
}
