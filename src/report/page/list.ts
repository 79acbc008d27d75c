import { figure } from '../words.js';
import { button, type Child, element } from './dom.js';

interface ListOptions<T> {
  /** How many to draw at first. Long lists are drawn a part at a time, which keeps large estates quick. */
  readonly first?: number;
  /** Gives the list a search box. */
  readonly search?: { readonly noun: string; readonly textOf: (item: T) => string };
  /** Where the rows go, and what holds that. The default is a plain list. */
  readonly body?: HTMLElement;
  readonly frame?: HTMLElement;
}

export interface List<T> {
  readonly root: HTMLElement;
  sort(compare: (a: T, b: T) => number): void;
}

const FIRST = 8;
const FEWEST_MORE = 50;
const MOST_MORE = 1000;

/** Tells whether a text holds every word of a query. `*` parts words, as in a glob. */
export function matcher(query: string): (text: string) => boolean {
  const words = query.toLowerCase().split(/[\s*]+/);
  return (text) => words.every((word) => text.toLowerCase().includes(word));
}

/** Every row can be reached: by its button for more, by its search, and on paper. */
function pagedList<T>(given: readonly T[], draw: (item: T) => HTMLElement, options: ListOptions<T> = {}): List<T> {
  const { first = FIRST, search, body = element('ul', 'rows'), frame = body } = options;
  const label = `Filter ${search?.noun}`;
  const input = element('input', { type: 'search', placeholder: label, ariaLabel: label });
  const count = element('span', { className: 'quiet', role: 'status' });
  const more = button('', showMore, 'more');
  let items = given;
  let matches = given;
  const step = (): number => Math.min(Math.max(FEWEST_MORE, body.children.length), MOST_MORE);

  function show(wanted: number): void {
    while (body.children.length > wanted) body.lastChild?.remove();
    for (const item of matches.slice(body.children.length, wanted)) body.append(draw(item));
    const left = matches.length - body.children.length;
    more.hidden = left === 0;
    more.textContent = left > step() ? `Show ${figure(step())} more of ${figure(left)}` : `Show ${figure(left)} more`;
    count.textContent = `${matches.length < items.length ? `${figure(matches.length)} of ` : ''}${figure(items.length)} ${search?.noun}`;
  }

  function showMore(): void {
    const shown = body.children.length;
    show(shown + step());
    // The button may be gone now, and the keyboard should go on from the first new row.
    body.children[shown]?.querySelector('a')?.focus({ preventScroll: true });
  }

  function restart(): void {
    const holds = matcher(input.value);
    matches = search && input.value ? items.filter((item) => holds(search.textOf(item))) : items;
    body.replaceChildren();
    // A button for one or two rows would take their place.
    show(matches.length <= first + 2 ? matches.length : first);
  }

  input.oninput = restart;
  input.onkeydown = ({ key }): void => {
    if (key === 'Enter') body.querySelector<HTMLElement>('a')?.click();
  };
  const root = element(
    'div',
    'list',
    search && given.length > FIRST && element('div', 'bar', input, count),
    frame,
    more,
  );
  let onScreen = 0;
  root.addEventListener('beforeprint', () => {
    onScreen = body.children.length;
    show(matches.length);
  });
  root.addEventListener('afterprint', () => show(onScreen));
  restart();
  return {
    root,
    sort(compare: (a: T, b: T) => number): void {
      items = items.toSorted(compare);
      restart();
    },
  };
}

export function list<T>(items: readonly T[], draw: (item: T) => HTMLElement, options?: ListOptions<T>): HTMLElement {
  return pagedList(items, draw, options).root;
}

export interface Column<T> {
  readonly title: string;
  /** What the column sorts and is searched by. */
  readonly value: (item: T) => string | number;
  readonly draw: (item: T) => Child;
  readonly className?: string;
}

/** A list that sorts by any column. A column that is empty in every row is left out. */
export function table<T>(noun: string, items: readonly T[], all: readonly Column<T>[], first: number): HTMLElement {
  const columns = all.filter(({ value }) => items.some((item) => value(item)));
  const heads = columns.map((column, at) =>
    element(
      'th',
      { scope: 'col', className: column.className ?? '' },
      button(column.title, () => sortBy(column, at)),
    ),
  );
  const body = element('tbody', '');
  const paged = pagedList(
    items,
    (item) =>
      element(
        'tr',
        '',
        columns.map(({ className = '', draw }) => element('td', className, draw(item))),
      ),
    {
      first,
      body,
      frame: element('table', 'stacks', element('thead', '', element('tr', '', heads)), body),
      search: { noun, textOf: (item) => columns.map(({ value }) => value(item)).join('\n') },
    },
  );

  function sortBy({ value }: Column<T>, at: number): void {
    const isReversed = heads[at]?.ariaSort === 'ascending';
    for (const [index, head] of heads.entries())
      head.ariaSort = index !== at ? null : isReversed ? 'descending' : 'ascending';
    const { compare } = new Intl.Collator('en', { numeric: true });
    paged.sort((a, b) => (isReversed ? -1 : 1) * compare(String(value(a)), String(value(b))));
  }
  return paged.root;
}
