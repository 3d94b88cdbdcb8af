import { BookOpen, FileText, Inbox, LogOut, Package, Search, Settings, Shapes, Tag } from "lucide-preact";
import { useCaller } from "../api/caller";
import { signOut } from "../api/session";
import { parseRef } from "../lib/ref";
import { useAddress } from "../lib/router";
import { BrowseTree } from "../search/BrowseTree";
import { Button } from "../ui/Button";
import { Brand } from "./Brand";

const places = [
  { path: "/", label: "Search", icon: Search, holds: [] },
  { path: "/glossary", label: "Glossary", icon: BookOpen, holds: ["glossary_term", "glossary_node"] },
  { path: "/domains", label: "Domains", icon: Shapes, holds: ["domain"] },
  { path: "/products", label: "Data products", icon: Package, holds: ["data_product"] },
  { path: "/tags", label: "Tags", icon: Tag, holds: ["tag"] },
  { path: "/pages", label: "Pages", icon: FileText, holds: ["knowledge_page"] },
  { path: "/review", label: "Review", icon: Inbox, holds: ["insight"] },
  { path: "/admin", label: "Admin", icon: Settings, holds: [] },
];

export function Sidebar() {
  const { pathname, searchParams } = useAddress();
  const caller = useCaller();
  const { entity } = parseRef(searchParams.get("ref") ?? "");
  const isHere = (path: string, holds: string[]) =>
    pathname === path || pathname.startsWith(`${path}/`) || holds.includes(entity);
  return (
    <aside class="sidebar" aria-label="Sidebar">
      <Brand />
      <nav class="places" aria-label="Main">
        {places
          .filter(({ path }) => caller.admin || path !== "/admin")
          .map(({ path, label, icon: Icon, holds }) => (
            <a key={path} href={path} aria-current={isHere(path, holds) ? "page" : undefined}>
              <Icon />
              {label}
            </a>
          ))}
      </nav>
      <BrowseTree />
      <div class="account">
        <span class="avatar" aria-hidden="true">
          {Array.from(caller.role)[0]}
        </span>
        <span class="grow clip">{caller.role}</span>
        <Button look="quiet" icon={LogOut} label="Sign out" onClick={() => signOut()} />
      </div>
    </aside>
  );
}
