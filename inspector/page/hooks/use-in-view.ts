import { type RefObject, useEffect } from 'react';

const MARGIN = 70;

/** Scrolls a frame sideways to keep `x` in view. `scrollIntoView` would move the page too. */
export function useInView(
  frame: RefObject<HTMLElement | null>,
  x: number | undefined,
  frameWidth: number,
): void {
  useEffect(() => {
    const element = frame.current;
    if (!element || x === undefined) return;
    const margin = Math.min(MARGIN, frameWidth / 3);
    const isVisible = x >= element.scrollLeft + margin && x <= element.scrollLeft + frameWidth - margin;
    if (!isVisible) element.scrollLeft = x - frameWidth / 2;
  }, [frame, x, frameWidth]);
}
