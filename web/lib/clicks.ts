const CONTROLS = "button, a[href], summary";
/** What systems allow by default between the two clicks of a double click. */
const DOUBLE_MS = 500;
const NEAR_PX = { mouse: 6, finger: 20 };

/** The latest click on a control, until the pointer leaves the spot or a key is pressed. */
let first: MouseEvent | undefined;
/** The press under way is the second of a double click. */
let second = false;

function isNear({ clientX, clientY, pointerType }: PointerEvent): boolean {
  const most = pointerType === "mouse" ? NEAR_PX.mouse : NEAR_PX.finger;
  return first !== undefined && Math.hypot(clientX - first.clientX, clientY - first.clientY) <= most;
}

function drop(event: Event): void {
  event.preventDefault();
  event.stopImmediatePropagation();
}

function onPress(event: PointerEvent): void {
  second = event.button === 0 && isNear(event) && event.timeStamp - (first?.timeStamp ?? 0) < DOUBLE_MS;
}

function onClick(event: MouseEvent): void {
  // A click that a key or a script made has no count.
  if (event.detail === 0) return;
  // The system's own count allows for a person who has set double clicks slower.
  if (second || (first && event.detail === 2)) drop(event);
  else first = (event.target as Element).closest(`:is(${CONTROLS}):not([data-repeats])`) ? event : undefined;
}

function onKey(event: KeyboardEvent): void {
  first = undefined;
  if (event.repeat && event.key === "Enter" && (event.target as Element).closest(CONTROLS)) drop(event);
}

/**
 * Makes a double click on a control count once. By the second click something else is often under the pointer, such as
 * the next row's button or a dialog, so that whole press is dropped, whatever it lands on. A click elsewhere, or after
 * the pointer has been away, counts however soon it comes. A control that is meant to be clicked in runs has `data-repeats`.
 */
export function guardClicks(): void {
  addEventListener("pointerdown", onPress, true);
  for (const type of ["pointerdown", "mousedown", "pointerup", "mouseup", "dblclick"])
    addEventListener(type, (event) => second && drop(event), true);
  addEventListener("click", onClick, true);
  addEventListener("keydown", onKey, true);
  addEventListener("pointermove", (event) => {
    if (!isNear(event)) first = undefined;
  });
}
