import { relativeTime } from "../lib/format";

/** Shows a timestamp as relative time, such as "2 hours ago", with the exact time on hover. */
export function Time({ at }: { at: string }) {
  const time = new Date(at);
  if (isNaN(time.getTime())) return <>{at}</>;
  return (
    <time dateTime={time.toISOString()} title={time.toLocaleString()}>
      {relativeTime(time)}
    </time>
  );
}
