export * from './background.js';
export * from './engine.js';
export * from './files.js';
export * from './hcp.js';
export * from './judge.js';
export * from './run.js';
export * from './servers.js';
export * from './tools.js';
