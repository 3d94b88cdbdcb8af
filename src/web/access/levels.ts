/** The access levels of a grant, lowest first, as the choices of a Select. */
export const accessLevels = [
  { value: "discover", label: "Discover: see its structure and curation" },
  { value: "read", label: "Read: also see profiled values" },
  { value: "curate", label: "Curate: also edit it" },
  { value: "manage", label: "Manage: also grant access" },
];
