// Small tests on API responses that several pages share.

import type { BrowseRow, JobStatus } from "./generated";

/** Returns whether a job or an import is queued or running. */
export const isInProgress = (job?: { status: JobStatus } | null) =>
  job?.status === "queued" || job?.status === "running";

/** Returns whether a row of catalog_browse contains datasets, as a connection, database or schema does. */
export const isSpace = ({ level }: BrowseRow) => !["table", "operation", "column"].includes(level);
