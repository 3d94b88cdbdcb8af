import { Download } from "lucide-preact";
import { rpc } from "../api/client";
import { saveFile } from "../lib/download";
import { parseRef } from "../lib/ref";
import { Button } from "../ui/Button";

/** Downloads a schema document. It is fetched by script, because a plain link cannot send the token. */
export function DownloadButton({ of }: { of: string }) {
  const { name } = parseRef(of);
  const download = async () => saveFile(name, (await rpc("download_document", { ref: of })) ?? "");
  return (
    <Button icon={Download} label={`Download ${name}`} onClick={download}>
      Download
    </Button>
  );
}
