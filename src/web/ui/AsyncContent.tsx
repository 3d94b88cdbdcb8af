import type { ComponentChildren } from "preact";
import type { Loaded } from "../api/load";
import { Button } from "./Button";
import { ProblemNotice } from "./Notice";

/**
 * Shows a placeholder while data is loading, and an error with a retry button if that fails. Once there is data, it
 * renders children(data), below the error if a reload failed.
 */
export function AsyncContent<T>({ loaded, children }: { loaded: Loaded<T>; children: (data: T) => ComponentChildren }) {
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
