import {
  BookOpen,
  Braces,
  Columns3,
  Database,
  Eye,
  File,
  FileCode,
  FileText,
  Folder,
  Lightbulb,
  Package,
  Shapes,
  Table2,
  Tag,
  Terminal,
  type LucideIcon,
} from "lucide-preact";

/** The keys are entity types, dataset types and levels of catalog_browse. Any other gets the table icon. */
const icons = new Map<string, LucideIcon>(
  Object.entries({
    source: Database,
    database: Folder,
    schema: Folder,
    namespace: Folder,
    space: Folder,
    view: Eye,
    materialized_view: Eye,
    operation: Braces,
    query: Braces,
    mutation: Braces,
    column: Columns3,
    schema_document: FileCode,
    glossary_term: BookOpen,
    glossary_node: Folder,
    domain: Shapes,
    data_product: Package,
    tag: Tag,
    knowledge_page: FileText,
    insight: Lightbulb,
    memory: Lightbulb,
    call: Terminal,
    script: Terminal,
    resource: File,
    asset: File,
  }),
);

export const iconOf = (type: string) => icons.get(type) ?? Table2;

export function EntityIcon({ type }: { type: string }) {
  const Icon = iconOf(type);
  return <Icon />;
}
