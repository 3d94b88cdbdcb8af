import { useView } from "../api/load";
import { parseRef } from "../lib/ref";
import { Notice } from "../ui/Notice";

/** Says so, where a grant would change nothing. */
export function Ungoverned({ target }: { target: string }) {
  const connection = useView("connections", { name: parseRef(target).connection ?? "" }).data?.[0];
  if (connection?.governed !== false) return null;
  return (
    <Notice title="This connection is not governed">
      Personas alone decide who sees it. Grants take effect once it is governed.
    </Notice>
  );
}
