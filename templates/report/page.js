// Names reach the page as text nodes only. Long lists are drawn a page at a time, which keeps large estates quick.
const PAGE_SIZE = 50;

const byId = (id) => document.getElementById(id);
const data = JSON.parse(byId('data').textContent);
const components = new Map(data.components.map((component) => [component.name, component]));
const figure = (amount) => amount.toLocaleString('en-US');

function element(tag, properties = {}, ...children) {
  const created = Object.assign(document.createElement(tag), properties);
  created.append(...children);
  return created;
}

const button = (text, onclick, className = '') => element('button', { type: 'button', className, onclick }, text);
const code = (text) => element('code', {}, text);
const swatch = (name) => element('span', { className: `component ${components.get(name).hue}` }, name);
const badge = (note) =>
  note ? element('span', { className: `badge ${note === 'secret' ? 'warning' : ''}` }, note) : '';

/** A search box, a count and a button for more, around `list`, whose children are `draw(item)`. */
function pagedList({ items, noun, textOf, draw, list, frame = list }) {
  const search = element('input', { type: 'search', placeholder: `Search ${noun}`, ariaLabel: `Search ${noun}` });
  const count = element('span', { className: 'quiet', role: 'status' });
  const more = button('Show more', showMore, 'more');
  let entries = items.map((item) => ({ item, text: textOf(item).toLowerCase() }));
  let matches = [];

  function showPage() {
    const shown = list.children.length;
    list.append(
      ...matches.slice(shown, shown + Math.max(PAGE_SIZE, Math.min(shown, 1000))).map(({ item }) => draw(item)),
    );
    more.hidden = list.children.length === matches.length;
    const found = matches.length === items.length ? '' : `${figure(matches.length)} of `;
    const part = more.hidden ? '' : `, ${figure(list.children.length)} shown`;
    count.textContent = `${found}${figure(items.length)}${found ? '' : ' in all'}${part}`;
  }

  function showMore() {
    const last = list.children.length;
    showPage();
    // The button may be gone now, and the keyboard should go on from the first new item.
    const next = list.children[last];
    next.tabIndex = -1;
    next.focus();
  }

  function filter() {
    const terms = search.value.toLowerCase().split(/[\s*]+/);
    matches = entries.filter(({ text }) => terms.every((term) => text.includes(term)));
    list.replaceChildren();
    showPage();
  }

  search.oninput = filter;
  filter();
  return {
    root: element('div', { className: 'list' }, element('div', { className: 'bar' }, search, count), frame, more),
    sort(compare) {
      entries = entries.toSorted((a, b) => compare(a.item, b.item));
      filter();
    },
  };
}

/** Each column is `[title, key, className, draw]`. A column that is empty in every row is left out. */
function searchableTable(noun, items, allColumns) {
  const columns = allColumns.filter(([, key]) => items.some((item) => (item[key] ?? '') !== ''));
  const body = element('tbody');
  const heads = columns.map(([title, key, className], index) =>
    element(
      'th',
      { scope: 'col', className: className === 'number' ? className : '' },
      button(title, () => sortBy(key, heads[index])),
    ),
  );
  const table = element('table', {}, element('thead', {}, element('tr', {}, ...heads)), body);
  const cell = (item, [, key, className = '', draw = String]) => element('td', { className }, draw(item[key] ?? ''));
  const paged = pagedList({
    items,
    noun,
    list: body,
    frame: element('div', { className: 'wide' }, table),
    textOf: (item) => columns.map(([, key]) => item[key] ?? '').join('\n'),
    draw: (item) => element('tr', {}, ...columns.map((column) => cell(item, column))),
  });

  function sortBy(key, head) {
    const direction = head.ariaSort === 'ascending' ? -1 : 1;
    for (const other of heads) other.ariaSort = null;
    head.ariaSort = direction > 0 ? 'ascending' : 'descending';
    const { compare } = new Intl.Collator('en', { numeric: true });
    paged.sort((a, b) => direction * compare(a[key] ?? '', b[key] ?? ''));
  }
  return paged.root;
}

function fillOnOpening(details, content) {
  details.addEventListener('toggle', () => details.append(content()), { once: true });
  return details;
}

function bullets(title, items, draw) {
  if (items.length === 0) return [];
  const shown = items.slice(0, PAGE_SIZE).map((item) => element('li', {}, ...draw(item)));
  const rest = items.length > PAGE_SIZE ? [element('li', {}, `and ${figure(items.length - PAGE_SIZE)} more`)] : [];
  return [element('h4', {}, `${title}: ${figure(items.length)}`), element('ul', {}, ...shown, ...rest)];
}

function showUnit({ address, reason, where }, chosen) {
  for (const other of byId('panel-units').querySelectorAll('[aria-pressed="true"]')) other.ariaPressed = 'false';
  chosen.ariaPressed = 'true';
  const reads = data.crossings.filter(({ from }) => from === address);
  const inward = data.crossings.filter(({ to }) => to === address);
  const readers = [...new Map(inward.map((crossing) => [`${crossing.from} ${crossing.note}`, crossing])).values()];
  byId('panel-detail').replaceChildren(
    element('h4', {}, code(address)),
    element('p', {}, element('code', { className: 'quiet' }, where ?? '')),
    element('p', {}, `Why here: ${reason}`),
    ...bullets('Reads across the cut', reads, ({ producer, value, note }) => [
      swatch(producer),
      ' ',
      code(value),
      ' ',
      badge(note),
    ]),
    ...bullets('Read across the cut by', readers, ({ reader, from, note }) => [
      swatch(reader),
      ' ',
      code(from),
      ' ',
      badge(note),
    ]),
    reads.length + readers.length === 0 ? element('p', { className: 'quiet' }, 'None of its edges crosses.') : '',
  );
}

function fillPanel({ name, location, dependsOn, files }) {
  const readers = data.components.filter((other) => other.dependsOn.includes(name));
  const chip = (unit) => {
    const chosen = button(unit.address, () => showUnit(unit, chosen), 'chip');
    chosen.ariaPressed = 'false';
    if (unit.instances > 1) chosen.append(element('span', { className: 'quiet' }, ` ×${figure(unit.instances)}`));
    return element('li', {}, chosen);
  };
  const units = pagedList({
    items: data.units.filter(({ component }) => component === name),
    noun: `units of ${name}`,
    list: element('ul', { className: `chips ${components.get(name).hue}` }),
    textOf: ({ address }) => address,
    draw: chip,
  });
  byId('panel-title').replaceChildren(swatch(name));
  byId('panel-location').textContent = location;
  byId('panel-units').replaceChildren(units.root);
  byId('panel-detail').replaceChildren(
    element('p', { className: 'quiet' }, 'Choose a unit to see why it is here.'),
    ...bullets('Applied after', dependsOn, (other) => [swatch(other)]),
    ...bullets('Applied before', readers, (other) => [swatch(other.name)]),
    ...bullets('Files', files, (file) => [code(file)]),
  );
}

let opener;

/** Opens the component that `control` stands for, or closes the panel when there is none. */
function openComponent(control) {
  const component = data.components[control?.dataset.open];
  for (const other of document.querySelectorAll('[data-open]')) {
    other.setAttribute('aria-expanded', other.dataset.open === control?.dataset.open);
  }
  for (const tie of document.querySelectorAll('.tie')) {
    const { reader, producer } = tie.dataset;
    tie.classList.toggle('faded', component !== undefined && ![reader, producer].includes(component.name));
  }
  byId('panel').hidden = component === undefined;
  if (component) fillPanel(component);
  (component ? byId('panel') : opener)?.focus({ preventScroll: true });
  (component ? byId('panel') : opener)?.scrollIntoView({ block: 'nearest' });
  opener = control;
}

function listenToComponents() {
  for (const control of document.querySelectorAll('[data-open]')) {
    const toggle = () => openComponent(control.getAttribute('aria-expanded') === 'true' ? undefined : control);
    control.onclick = toggle;
    control.onkeydown = (event) => {
      if (event.key !== 'Enter' && event.key !== ' ') return;
      event.preventDefault();
      toggle();
    };
  }
  byId('panel-close').onclick = () => openComponent(undefined);
}

function listenToKeys(event) {
  const typing = event.target.matches('input');
  if (event.key === 'Escape' && opener && !(typing && event.target.value)) openComponent(undefined);
  if (event.key === '/' && !typing && !event.ctrlKey && !event.metaKey) {
    event.preventDefault();
    byId('unit-list').querySelector('input').focus();
  }
}

function drawTies() {
  for (const details of document.querySelectorAll('#ties details')) {
    const { reader, producer } = details.dataset;
    fillOnOpening(details, () =>
      searchableTable(
        'cross-edges',
        data.crossings.filter((crossing) => !reader || (crossing.reader === reader && crossing.producer === producer)),
        [
          ...(reader ? [] : [['In', 'reader', '', swatch]]),
          ['Unit', 'from', 'code'],
          ['Reads', 'value', 'code'],
          ...(reader ? [] : [['From', 'producer', '', swatch]]),
          ['Where', 'where', 'code quiet'],
          ['Note', 'note', '', badge],
        ],
      ),
    );
  }
}

function drawOutputs() {
  for (const [key, title, noun] of [
    ['files', 'Files of each component', 'files'],
    ['commands', 'Moves on local copies, in order', 'moves'],
  ]) {
    const items = data.components.flatMap((component) =>
      component[key].map((text) => ({ name: component.name, text })),
    );
    if (items.length === 0) continue;
    const details = element('details', {}, element('summary', {}, `${title}: ${figure(items.length)}`));
    const columns = [
      ['Component', 'name', '', swatch],
      [key === 'files' ? 'File' : 'Command', 'text', 'code'],
    ];
    byId('outputs').append(fillOnOpening(details, () => searchableTable(noun, items, columns)));
    byId('outputs').hidden = false;
  }
}

function switchTheme() {
  const { dataset } = document.documentElement;
  const isDark = dataset.theme ? dataset.theme === 'dark' : matchMedia('(prefers-color-scheme: dark)').matches;
  dataset.theme = isDark ? 'light' : 'dark';
}

byId('unit-list').append(
  searchableTable('units', data.units, [
    ['Unit', 'address', 'code'],
    ['Component', 'component', '', swatch],
    ...(data.hasState ? [['Instances', 'instances', 'number', figure]] : []),
    ['Why here', 'reason'],
    ['Where', 'where', 'code quiet'],
  ]),
);
byId('rewrite-list')?.append(
  searchableTable('rewrites', data.rewrites, [
    ['Component', 'component', '', swatch],
    ['Where', 'where', 'code quiet'],
    ['Before', 'before', 'code', (text) => element('del', {}, text)],
    ['After', 'after', 'code', (text) => element('ins', {}, text)],
  ]),
);
drawTies();
drawOutputs();
listenToComponents();
document.addEventListener('keydown', listenToKeys);
Object.assign(byId('theme'), { hidden: false, onclick: switchTheme });
