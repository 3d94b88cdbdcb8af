import { useRpc } from "../api/load";

/** How long to wait before looking for new events. */
export const POLL_MS = 60_000;

export const useUnread = () => useRpc("unread", {}, { poll: () => POLL_MS }).data;
