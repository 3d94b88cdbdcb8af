export const levels = [
  { value: "discover", label: "Discover: see its structure and curation" },
  { value: "read", label: "Read: also see profiled values" },
  { value: "curate", label: "Curate: also edit it" },
  { value: "manage", label: "Manage: also grant access" },
];
