/** Paper has no buttons, so every list is drawn whole and every fold is opened for it. */
export function startPrinting(): void {
  let folded: HTMLDetailsElement[] = [];
  const tellLists = ({ type }: Event): void => {
    for (const list of document.querySelectorAll('main .list')) list.dispatchEvent(new Event(type));
  };
  addEventListener('beforeprint', (event) => {
    folded = [...document.querySelectorAll<HTMLDetailsElement>('main details:not([open])')];
    for (const details of folded) details.open = true;
    tellLists(event);
  });
  addEventListener('afterprint', (event) => {
    for (const details of folded) details.open = false;
    tellLists(event);
  });
}
