import { Bell } from "lucide-preact";
import { useView } from "../api/load";
import { Button } from "../ui/Button";

/** The button that starts, changes or ends a watch. The code of its dialog is loaded at the first click. */
export function WatchButton({ target, name }: { target: string; name: string }) {
  const { data } = useView("watches", { ref: target });
  const open = async () => (await import("./WatchDialog")).openWatchDialog(target, name, data?.[0]);
  return (
    <Button icon={Bell} disabled={!data} onClick={open}>
      {data?.length ? "Watching" : "Watch"}
    </Button>
  );
}
