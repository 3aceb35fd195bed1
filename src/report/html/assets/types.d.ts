// What `report::html::view` sends: the fields of `--json`, with pictures and word-by-word changes.

export type Status = 'passed' | 'failed' | 'skipped' | 'proposed';
export type Child = Node | string | false | null | undefined | Child[];
export type Words = { text: string; changed: boolean }[];

export interface Candidate {
  label: string;
  preference: number;
  blocked: string | null;
  rect: { x: number; y: number; width: number; height: number } | null;
}

/** One question put to one decider. */
export interface Exchange {
  question: string;
  subject: string;
  options: string[];
  answer: { distribution: number[]; sure: boolean } | null;
  error: string | null;
  tier: string;
  ms: number;
}

export interface Decision {
  question: string;
  candidates: Candidate[];
  chosen: number | null;
  tier: string;
  exchanges: Exchange[];
  observe_ms: number;
  decide_ms: number;
  total_ms: number;
}

export interface Step {
  keyword: string;
  text: string;
  line: number;
  doc_string: string | null;
  table: string[][] | null;
  status: Status | 'running' | 'idle';
  actions: { action: string }[];
  checks: string[];
  decisions: Decision[];
  duration_ms: number;
}

export interface Failure {
  kind: string;
  message: string;
  step: number | null;
  looked_for: string | null;
  found: string[];
  next: string | null;
  evidence: { url: string; outline: string; console_errors: string[]; failed_requests: string[] } | null;
}

export interface Change {
  step?: string;
  before: Words[];
  after: Words[];
  why?: string[];
  runners_up?: string[];
  effects?: string | string[];
  state?: string | string[];
  cautions?: string[];
  absence_checks?: string[];
  suggested_step?: string;
}

export interface Scenario {
  feature: string;
  feature_name: string;
  name: string;
  line: number;
  tags: string[];
  status: Status;
  reached: boolean;
  flaky: boolean;
  expected_failure: boolean;
  steps: Step[];
  failure: Failure | null;
  notes: string[];
  wrote: string | null;
  changes: Change[];
  model_calls: number;
  duration_ms: number;
  times: { app: number; browser: number; observe: number; decide: number };
  pictures: Record<string, string>;
}

export interface Run {
  mode: string;
  notes: string[];
  duration_ms: number;
  error: string | null;
  scenarios: Scenario[];
}
