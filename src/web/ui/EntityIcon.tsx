import {
  BookOpen,
  Braces,
  ChartColumn,
  Columns3,
  Database,
  Eye,
  File,
  FileCode,
  FileText,
  Folder,
  LayoutDashboard,
  Lightbulb,
  Package,
  Shapes,
  SquareFunction,
  Table2,
  Tag,
  Terminal,
  Workflow,
  type LucideIcon,
} from "lucide-preact";

/** The keys are entity types, dataset classes and types, and levels of catalog_browse. Any other gets the table icon. */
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
    routine: SquareFunction,
    function: SquareFunction,
    procedure: SquareFunction,
    dashboard: LayoutDashboard,
    chart: ChartColumn,
    pipeline: Workflow,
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

/** Shows the icon of a type. A dataset that is not data gets the icon of its class, whatever its type. */
export function EntityIcon({ type, datasetClass }: { type: string; datasetClass?: string | null }) {
  const Icon = iconOf(datasetClass && datasetClass !== "data" ? datasetClass : type);
  return <Icon />;
}
