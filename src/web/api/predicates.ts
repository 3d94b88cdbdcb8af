import type { BrowseRow, JobStatus } from "./generated";

/** Whether a job or an import has not ended yet. */
export const isUnderWay = (job?: { status: JobStatus } | null) => job?.status === "queued" || job?.status === "running";

/** Whether an entry of the tree holds datasets. */
export const isSpace = ({ level }: BrowseRow) => !["table", "operation", "column"].includes(level);
