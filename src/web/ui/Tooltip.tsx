import type { ComponentChildren } from "preact";
import { useId, useRef } from "preact/hooks";

const WIDTH = 352;

/**
 * Shows "text" in a tooltip when its children are hovered, focused or tapped. The tooltip is a popover, so that a
 * scrolling table cannot clip it.
 */
export function Tooltip({ text, children }: { text: string; children: ComponentChildren }) {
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
      class="tooltip-trigger"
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
        {text}
      </span>
    </span>
  );
}
