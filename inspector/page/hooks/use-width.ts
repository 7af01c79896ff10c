import { type RefObject, useLayoutEffect, useRef, useState } from 'react';

/** The width of the element that is given the ref. */
export function useWidth(): [RefObject<HTMLDivElement | null>, number] {
  const [width, setWidth] = useState(0);
  const ref = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => {
    const element = ref.current as HTMLDivElement;
    const observer = new ResizeObserver(() => setWidth(element.clientWidth));
    observer.observe(element);
    return () => observer.disconnect();
  }, []);
  return [ref, width];
}
