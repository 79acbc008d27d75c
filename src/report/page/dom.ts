export type Child = Node | string | undefined | false | readonly Child[];
type Tag = keyof HTMLElementTagNameMap;

export function nodesOf(child: Child): (Node | string)[] {
  if (child === undefined || child === false) return [];
  return typeof child === 'string' || child instanceof Node ? [child] : child.flatMap(nodesOf);
}

/** The only way in which the script makes markup, so that names reach the page as text and nothing else. */
export function element<T extends Tag>(
  tag: T,
  properties: Partial<HTMLElementTagNameMap[T]> | string,
  ...children: Child[]
): HTMLElementTagNameMap[T] {
  const created = document.createElement(tag);
  if (typeof properties !== 'string') Object.assign(created, properties);
  else if (properties) created.className = properties;
  for (const node of nodesOf(children)) created.append(node);
  return created;
}

export function button(text: string, onclick: () => void, className: string = ''): HTMLButtonElement {
  return element('button', { type: 'button', className, onclick }, text);
}

export function byId<T extends HTMLElement = HTMLElement>(id: string): T {
  const found = document.getElementById(id);
  if (!found) throw new Error(`The page has no #${id}`);
  return found as T;
}
