// Pans and zooms the lineage graph by pointer, wheel, pinch and keyboard.
import { useRef, useState } from "preact/hooks";
import type { Point, Size } from "./layout";

interface View extends Point {
  scale: number;
}

const MARGIN = 32;
const clamp = (scale: number) => Math.min(Math.max(scale, 0.1), 2);
const steps: Record<string, Point | undefined> = {
  ArrowLeft: { x: 60, y: 0 },
  ArrowRight: { x: -60, y: 0 },
  ArrowUp: { x: 0, y: 60 },
  ArrowDown: { x: 0, y: -60 },
};

/** Attach "frame" and "handlers" to the visible area, and transform its content by "view". */
export function useViewport() {
  const frame = useRef<HTMLDivElement>(null);
  const pointers = useRef(new Map<number, Point>());
  const [view, setView] = useState<View>({ x: 0, y: 0, scale: 1 });

  const bounds = () => frame.current?.getBoundingClientRect() ?? new DOMRect();
  const local = (event: MouseEvent): Point => ({ x: event.clientX - bounds().left, y: event.clientY - bounds().top });
  const pan = (by: Point) => setView((old) => ({ ...old, x: old.x + by.x, y: old.y + by.y }));

  /** Multiplies the scale by the factor, keeping the point "at" where it is on the screen. */
  function zoom(factor: number, at: Point = { x: bounds().width / 2, y: bounds().height / 2 }) {
    setView((old) => {
      const scale = clamp(old.scale * factor);
      const ratio = scale / old.scale;
      return { scale, x: at.x - (at.x - old.x) * ratio, y: at.y - (at.y - old.y) * ratio };
    });
  }

  /** Scales the content to fit. If that would go below minScale, it shows the part around the focus at that scale. */
  function fit(content: Size, minScale = 0, focus?: Point) {
    const { width, height } = bounds();
    const scaleToFit = Math.min((width - 2 * MARGIN) / content.width, (height - 2 * MARGIN) / content.height, 1);
    const scale = clamp(Math.max(scaleToFit, minScale));
    // On one axis: centre the content if it fits. Otherwise centre the point "at", without scrolling past an end.
    const offset = (available: number, size: number, at = size / 2) =>
      size * scale <= available - 2 * MARGIN
        ? (available - size * scale) / 2
        : Math.min(Math.max(available / 2 - at * scale, available - MARGIN - size * scale), MARGIN);
    setView({ scale, x: offset(width, content.width, focus?.x), y: offset(height, content.height, focus?.y) });
  }

  const release = (event: PointerEvent) => void pointers.current.delete(event.pointerId);
  const handlers = {
    onPointerDown(event: PointerEvent) {
      if (event.button !== 0 || (event.target instanceof Element && event.target.closest("a, button"))) return;
      frame.current?.setPointerCapture(event.pointerId);
      pointers.current.set(event.pointerId, local(event));
    },
    onPointerMove(event: PointerEvent) {
      const before = pointers.current.get(event.pointerId);
      if (!before) return;
      const now = local(event);
      const other = [...pointers.current.values()].find((point) => point !== before);
      const distance = (a: Point, b: Point) => Math.max(Math.hypot(a.x - b.x, a.y - b.y), 1);
      pointers.current.set(event.pointerId, now);
      if (other) zoom(distance(now, other) / distance(before, other), other);
      else pan({ x: now.x - before.x, y: now.y - before.y });
    },
    onPointerUp: release,
    onPointerCancel: release,
    onWheel(event: WheelEvent) {
      event.preventDefault();
      zoom(Math.exp(-event.deltaY / (event.ctrlKey ? 100 : 500)), local(event));
    },
    onKeyDown(event: KeyboardEvent) {
      const step = steps[event.key];
      if (event.ctrlKey || event.metaKey || event.altKey) return;
      if (step) pan(step);
      else if (event.key === "+" || event.key === "=") zoom(1.25);
      else if (event.key === "-") zoom(0.8);
      else return;
      event.preventDefault();
    },
    // Pan to a node that gets the keyboard focus while it is outside the visible area.
    onFocusIn({ target }: FocusEvent) {
      if (!(target instanceof Element)) return;
      const [inner, outer] = [target.getBoundingClientRect(), bounds()];
      if (inner.right > outer.left && inner.left < outer.right && inner.bottom > outer.top && inner.top < outer.bottom)
        return;
      pan({ x: outer.left + outer.width / 2 - inner.left, y: outer.top + outer.height / 2 - inner.top });
    },
  };

  return { frame, view, handlers, zoom, fit };
}
