import { Download } from "lucide-preact";
import { rpc } from "../api/client";
import { parseRef } from "../lib/ref";
import { Button } from "../ui/Button";

/** Downloads a schema document. It is fetched by script, because a plain link cannot send the token. */
export function DownloadButton({ of }: { of: string }) {
  const { name } = parseRef(of);
  const download = async () => {
    const body = await rpc("download_document", { ref: of });
    const link = document.createElement("a");
    link.href = URL.createObjectURL(new Blob([body ?? ""], { type: "application/octet-stream" }));
    link.download = name;
    link.click();
    setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
  };
  return (
    <Button icon={Download} label={`Download ${name}`} onClick={download}>
      Download
    </Button>
  );
}
