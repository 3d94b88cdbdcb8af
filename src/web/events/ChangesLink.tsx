import { Activity } from "lucide-preact";
import { href } from "../lib/router";

/** A button that opens the Changes page for one dataset or space. */
export function ChangesLink({ under }: { under: string }) {
  return (
    <a class="button square" href={href("/changes", { under })} aria-label="Recent changes" title="Recent changes">
      <Activity />
    </a>
  );
}
