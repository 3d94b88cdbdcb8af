import type { ComponentChildren } from "preact";
import type { Loaded } from "../api/load";
import { Button } from "./Button";
import { ProblemNotice } from "./Notice";

/** The loading and the error state of whatever is read. */
export function Await<T>({ loaded, children }: { loaded: Loaded<T>; children: (data: T) => ComponentChildren }) {
  const { data, problem, retry } = loaded;
  return (
    <>
      {problem && <ProblemNotice problem={problem} action={<Button onClick={retry}>Try again</Button>} />}
      {data !== undefined
        ? children(data)
        : !problem && (
            <div class="skeleton" role="progressbar" aria-label="Loading">
              <i />
              <i />
              <i />
            </div>
          )}
    </>
  );
}
