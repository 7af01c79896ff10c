/** A ref that focuses its element when that appears. Otherwise the focus is lost with the button that was pressed. */
export function takeFocus(element: HTMLElement | null): void {
  element?.focus();
}
