// The script of the HTML report. It runs in the browser, and the build joins it and its imports into one file.
import { byId } from './dom.js';
import { closePanel, startPanel } from './panel.js';
import { startPrinting } from './print.js';
import { focusSearch, startSearch } from './search.js';
import { fillSections } from './sections.js';

function onKey(event: KeyboardEvent): void {
  const typed = event.target instanceof HTMLInputElement ? event.target.value : undefined;
  if (event.key === 'Escape' && !typed) closePanel();
  if (event.key === '/' && typed === undefined && !event.ctrlKey && !event.metaKey) {
    event.preventDefault();
    focusSearch();
  }
}

function switchTheme(): void {
  const { dataset } = document.documentElement;
  const isDark = dataset.theme ? dataset.theme === 'dark' : matchMedia('(prefers-color-scheme: dark)').matches;
  dataset.theme = isDark ? 'light' : 'dark';
}

fillSections();
startSearch();
startPanel();
startPrinting();
document.addEventListener('keydown', onKey);
Object.assign(byId('theme'), { hidden: false, onclick: switchTheme });
