// The library's types name these, so this file imports nothing that would become public with it.

export const METHODS = ['state-mv', 'moved', 'import'] as const;
export const WIRINGS = ['remote-state', 'terragrunt', 'ssm'] as const;

export type MethodName = (typeof METHODS)[number];
export type WiringName = (typeof WIRINGS)[number];
export type Strategy = 'layer' | 'service' | 'module' | 'file' | 'cluster' | `tag:${string}` | `key:${string}`;
