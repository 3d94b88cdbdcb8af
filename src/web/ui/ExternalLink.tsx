import type { ComponentChildren } from "preact";

/**
 * Links to a URL that a user wrote. Unless it is http or https, only the text is shown, so no link can run a script.
 */
export function ExternalLink({ url, children }: { url: string; children: ComponentChildren }) {
  if (!/^https?:\/\//i.test(url)) return <>{children}</>;
  return (
    <a href={url} target="_blank" rel="noopener noreferrer">
      {children}
    </a>
  );
}
