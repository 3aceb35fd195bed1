// The fields of the board, which `src/front/ui` sets. One that is not set is absent or null.

import type { Candidate, Change, Scenario } from '../../../report/html/assets/types';

export type Mode = 'replay' | 'record' | 'heal';
export type Screen = [width: number, height: number, scale: number];

/** A scenario as it is on disk. */
export interface Listed {
  key: string;
  info: Pick<Scenario, 'feature' | 'feature_name' | 'name' | 'line' | 'tags' | 'steps'>;
  proposal: string | null;

  standing: 'damaged' | 'missing' | 'stale' | 'carried' | null;
  finding: string | null;
}

export type Result = Omit<Scenario, 'status'> & {
  status: Scenario['status'] | 'running';
  purpose?: string;
  mode?: Mode;
  receipt?: Receipt;
  screen?: Screen;
};

export interface Place {
  path: string;
  feature: string;
  scenario: string;
  step: string;
  suggested_step: string | null;
}

/** Proposals that make the same changes. */
export interface Group {
  paths: string[];
  changes: (Change & { places: Place[] })[];
  problem: string | null;
}

export interface Receipt {
  status: 'passed' | 'failed';
  blocked: boolean;
  reason: string | null;
  receipt: { field: string; requested: string; held: string | null; sent: string | null; fault: string | null }[];
  confirmation: string | null;
  extracted: string | null;
}

export interface Findings {
  verdict: 'request-boundary' | 'unresolved' | 'not-reproduced';
  summary: string;
  causal_steps: string[];
  request: string | null;
  differences: {
    field: string;
    kind: string;
    qualifies: boolean;
    reason: string;
    failing?: unknown;
    passing?: unknown;
  }[];
  unknown: string[];
  minimal_scenario: string | null;
  files: string[];
}

export interface Investigation {
  key: string;
  name: string;
  log: (
    | { number: number; title: string; purpose: string; outcome?: string; reason?: string }
    | { instruction: string; reply: string }
  )[];
  findings: Findings | null;
}

export interface Settings {
  viewport: { width: number; height: number } | null;
  scale: number | null;
  ask: boolean;
  trace: boolean;
  rerun_on_save: boolean;
}

export interface Board {
  project?: { name: string; host: string; screen: Screen };
  problems?: string[];
  app_down?: string;
  suite?: Listed[];
  /** By key. */
  statuses?: Record<string, 'running' | 'missing' | 'failed' | 'proposed' | 'passed' | 'idle'>;
  /** The last approval or rejection, while it can be undone. */
  decided?: string;
  /** The page before each step, when the scenario last passed. */
  [passed: `passed:${string}`]: Record<number, string> | undefined;
  proposals?: Group[];
  settings?: Settings;
  job?: { kind: 'scenarios'; mode: Mode; keys: string[] } | { kind: 'goal' | 'investigation' };
  investigation?: Investigation;
  /** That of the latest job. */
  screen?: Screen;
  progress?: { key: string; done: number; total: number };
  waiting?: string;
  notes?: string[];
  question?: { id: number; step: string; question: string; options: Candidate[] };
  ended?: { summary: string; error?: string };
  [result: `result:${string}`]: Result | undefined;
}

/** What belongs to one page alone. */
export interface Local {
  tab: string;
  selected: string;
  /** Whether the selection moves with the run. */
  following: boolean;
  query: string;
  /** The address of the live page's latest frame. */
  frame: string;
  refusal: string;
  offline: boolean;
  /** The notices that were closed. */
  dismissed: string[];
}
