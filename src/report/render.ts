import type { SplitPlan } from '../split/plan/model.js';

export const REPORT_FORMATS = ['text', 'json', 'markdown', 'html', 'dot', 'mermaid'] as const;
export type ReportFormat = (typeof REPORT_FORMATS)[number];

export interface ReportOptions {
  /** Text and Markdown leave nothing out; DOT and Mermaid draw units as well as components. */
  readonly verbose?: boolean | undefined;
  /** Only text has colour. */
  readonly color?: boolean | undefined;
  /** Where `generate` has written the split. The text then gives the steps that remain, with this path in them. */
  readonly writtenTo?: string | undefined;
  /** What another way to cut would give. Text, Markdown and HTML show it at the top. */
  readonly advice?: string | undefined;
}

/** The whole report, ending in a newline. Formats load on demand: HTML alone needs Graphviz. */
export async function renderReport(
  plan: SplitPlan,
  format: ReportFormat,
  options: ReportOptions = {},
): Promise<string> {
  const { verbose = false } = options;
  switch (format) {
    case 'text':
      return (await import('./text.js')).renderText(plan, options);
    case 'json':
      return (await import('./json.js')).renderJson(plan);
    case 'markdown':
      return (await import('./markdown.js')).renderMarkdown(plan, options);
    case 'html':
      return (await import('./html.js')).renderHtml(plan, options);
    case 'dot':
      return (await import('./dot.js')).renderDot(plan, verbose);
    case 'mermaid':
      return (await import('./mermaid.js')).renderMermaid(plan, verbose);
  }
}
