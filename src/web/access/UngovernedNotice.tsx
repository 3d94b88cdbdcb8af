import { useView } from "../api/load";
import { parseRef } from "../lib/ref";
import { Notice } from "../ui/Notice";

/** Warns that grants have no effect, if the target's connection is not governed. */
export function UngovernedNotice({ target }: { target: string }) {
  const connection = useView("connections", { name: parseRef(target).connection ?? "" }).data?.[0];
  if (connection?.governed !== false) return null;
  return (
    <Notice title="This connection is not governed">
      Personas alone decide who sees it. Grants take effect once it is governed.
    </Notice>
  );
}
