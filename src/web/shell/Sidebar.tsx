import {
  Activity,
  BookOpen,
  FileText,
  House,
  Inbox,
  LogOut,
  Package,
  Search,
  Settings,
  Shapes,
  ShieldAlert,
  Tag,
} from "lucide-preact";
import { useCaller } from "../api/caller";
import { signOut } from "../api/session";
import { useUnread } from "../inbox/unread";
import { parseRef } from "../lib/ref";
import { useUrl } from "../lib/router";
import { BrowseTree } from "../search/BrowseTree";
import { Button } from "../ui/Button";
import { Brand } from "./Brand";

/** The main navigation. A link is also marked as current on the page of an entity of one of its "entityTypes". */
const navLinks = [
  { path: "/home", label: "Home", icon: House, entityTypes: [] },
  { path: "/", label: "Search", icon: Search, entityTypes: [] },
  { path: "/changes", label: "Changes", icon: Activity, entityTypes: [] },
  { path: "/glossary", label: "Glossary", icon: BookOpen, entityTypes: ["glossary_term", "glossary_node"] },
  { path: "/domains", label: "Domains", icon: Shapes, entityTypes: ["domain"] },
  { path: "/products", label: "Data products", icon: Package, entityTypes: ["data_product"] },
  { path: "/tags", label: "Tags", icon: Tag, entityTypes: ["tag"] },
  { path: "/sensitive", label: "Sensitive data", icon: ShieldAlert, entityTypes: [] },
  { path: "/pages", label: "Pages", icon: FileText, entityTypes: ["knowledge_page"] },
  { path: "/review", label: "Review", icon: Inbox, entityTypes: ["insight"] },
  { path: "/admin", label: "Admin", icon: Settings, entityTypes: [] },
];

function UnreadCount() {
  const status = useUnread();
  if (!status?.unread) return null;
  return (
    <span class="count">
      {status.unread}
      {status.more && "+"} unread
    </span>
  );
}

export function Sidebar() {
  const { pathname, searchParams } = useUrl();
  const caller = useCaller();
  const { entity } = parseRef(searchParams.get("ref") ?? "");
  const isCurrent = (path: string, entityTypes: string[]) =>
    pathname === path || pathname.startsWith(`${path}/`) || entityTypes.includes(entity);
  return (
    <aside class="sidebar" aria-label="Sidebar">
      <Brand />
      <nav class="main-nav" aria-label="Main">
        {navLinks
          .filter(({ path }) => caller.admin || path !== "/admin")
          .map(({ path, label, icon: Icon, entityTypes }) => (
            <a key={path} href={path} aria-current={isCurrent(path, entityTypes) ? "page" : undefined}>
              <Icon />
              {label}
              {path === "/home" && <UnreadCount />}
            </a>
          ))}
      </nav>
      <BrowseTree />
      <div class="account">
        <span class="avatar" aria-hidden="true">
          {Array.from(caller.role)[0]}
        </span>
        <span class="grow truncate">{caller.role}</span>
        <Button variant="quiet" icon={LogOut} label="Sign out" onClick={() => signOut()} />
      </div>
    </aside>
  );
}
