import type { ComponentChildren } from "preact";
import { useId, useRef } from "preact/hooks";

const WIDTH = 352;

/** A short text whose reason shows on hover, on focus and on a tap. As a popover, no scrolling table can clip it. */
export function Explained({ reason, children }: { reason: string; children: ComponentChildren }) {
  const id = useId();
  const tip = useRef<HTMLSpanElement>(null);
  const show = ({ currentTarget }: { currentTarget: Element }) => {
    if (!tip.current) return;
    const { left, bottom } = currentTarget.getBoundingClientRect();
    Object.assign(tip.current.style, {
      left: `${Math.max(Math.min(left, innerWidth - WIDTH - 8), 8)}px`,
      top: `${bottom}px`,
      maxWidth: `${WIDTH}px`,
    });
    tip.current.togglePopover(true);
  };
  const hide = () => void tip.current?.togglePopover(false);
  return (
    <span
      class="explained"
      tabIndex={0}
      aria-describedby={id}
      onMouseEnter={show}
      onFocus={show}
      onMouseLeave={hide}
      onBlur={hide}
      onKeyDown={(event) => event.key === "Escape" && hide()}
    >
      <span>{children}</span>
      <span ref={tip} id={id} role="tooltip" popover="manual">
        {reason}
      </span>
    </span>
  );
}
