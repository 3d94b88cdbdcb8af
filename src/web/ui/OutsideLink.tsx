import type { ComponentChildren } from "preact";

/** An address that a user wrote. Any that is not http or https stays text. */
export function OutsideLink({ url, children }: { url: string; children: ComponentChildren }) {
  if (!/^https?:\/\//i.test(url)) return <>{children}</>;
  return (
    <a href={url} target="_blank" rel="noopener noreferrer">
      {children}
    </a>
  );
}
