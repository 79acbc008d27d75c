import { createPrompt, isEnterKey, type KeypressEvent, useKeypress, useMemo, useState } from '@inquirer/core';
import { type ListFrame, type ListState, matching, renderList, type Viewport } from './list-view.js';

export interface ListQuestion extends ListFrame {
  readonly first: number;
  readonly ticked: ReadonlySet<unknown>;
  readonly viewport: () => Viewport;
}

const PAGE = 10;
const STEPS: Readonly<Record<string, number>> = { up: -1, down: 1, pageup: -PAGE, pagedown: PAGE };

/** A list that narrows as the user types, where one entry or several are picked. Esc answers with none. */
export const listPrompt: (question: ListQuestion) => Promise<unknown[]> = createPrompt<unknown[], ListQuestion>(
  (question, done) => {
    const { options, many, canGoBack } = question;
    const [state, setState] = useState<ListState>(() => ({
      filter: '',
      active: question.first,
      ticked: new Set(options.filter(({ value }) => question.ticked.has(value))),
    }));
    const shown = useMemo(() => matching(options, state.filter), [state.filter]);

    useKeypress((key: KeypressEvent, line) => {
      const current = shown[state.active];
      const step = STEPS[key.name];
      const restoreFilter = (): void => {
        line.clearLine(0);
        line.write(state.filter);
      };
      if (isEnterKey(key)) {
        const picked = state.ticked.size > 0 ? [...state.ticked] : current ? [current] : [];
        if (picked.length > 0) done(picked.map(({ value }) => value));
        else restoreFilter();
      } else if (key.name === 'escape') {
        line.clearLine(0);
        if (state.filter !== '') setState({ ...state, filter: '', active: 0 });
        else if (canGoBack) done([]);
      } else if (step !== undefined) {
        restoreFilter();
        const last = Math.max(0, shown.length - 1);
        const wrapped = Math.abs(step) === 1 ? (state.active + step + last + 1) % (last + 1) : state.active + step;
        setState({ ...state, active: Math.max(0, Math.min(last, wrapped)) });
      } else if (key.name === 'tab' || (many && (key.name === 'space' || (key.ctrl && key.name === 'a')))) {
        restoreFilter();
        if (many) setState({ ...state, ticked: toggled(state.ticked, key.ctrl ? shown : current ? [current] : []) });
      } else if (line.line !== state.filter) {
        setState({ ...state, filter: line.line, active: 0 });
      }
    });

    return renderList(question, state, shown, question.viewport());
  },
);

function toggled<T>(ticked: ReadonlySet<T>, choices: readonly T[]): Set<T> {
  const next = new Set(ticked);
  const change = choices.every((choice) => ticked.has(choice)) ? 'delete' : 'add';
  for (const choice of choices) next[change](choice);
  return next;
}
