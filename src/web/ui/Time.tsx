import { ago } from "../lib/format";

export function Time({ at }: { at: string }) {
  const time = new Date(at);
  if (isNaN(time.getTime())) return <>{at}</>;
  return (
    <time dateTime={time.toISOString()} title={time.toLocaleString()}>
      {ago(time)}
    </time>
  );
}
