/** The logo, which links to the home page. */
export function Brand() {
  return (
    <a class="brand" href="/home">
      <svg viewBox="0 0 24 24" aria-hidden="true">
        <rect width="24" height="24" rx="6" />
        <path d="M7 8h10M7 12h10M7 16h5" />
      </svg>
      Catalog
    </a>
  );
}
