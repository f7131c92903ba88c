// The JSON that the server sends, as far as the page reads it. docs/json.md describes each key.
/// <reference path="/usr/share/nodejs/@types/codemirror/addon/edit/matchbrackets.d.ts" />
/// <reference path="/usr/share/nodejs/@types/codemirror/addon/runmode/runmode.d.ts" />

type PartStatus = "passed" | "failed" | "not-started" | "unsupported" | "unchecked";

interface Language {
  code: string;
  name: string;
}

interface Place {
  lesson?: string;
  kernel?: string;
  /** By lesson, the step that was last open. */
  steps?: Record<string, number>;
}

interface Session {
  role: "learner" | "student" | "instructor";
  name: string | null;
  workspace: string;
  gpu: boolean;
  model_notice: string | null;
  place: Place | null;
}

interface PartStanding {
  kernel: string;
  status: PartStatus;
  line: number | null;
  ever_passed: boolean;
}

interface LessonStanding {
  lesson: string;
  title: string | null;
  passed: boolean;
  error: string | null;
  quiz: { right: number; asked: number } | null;
  parts: PartStanding[];
}

/** An elective with no exercise. */
interface ReadingEntry {
  lesson: string;
  title: string;
}

interface Standing {
  parts_passed: number;
  parts_total: number;
  next: { lesson: string; kernel: string } | null;
  lessons: LessonStanding[];
  electives: LessonStanding[];
}

interface Part {
  kernel: string;
  title: string | null;
  step: number | null;
  hint_count: number;
  hints: { html: string }[];
}

interface Example {
  command: "inspect" | "debug";
  /** Which `sh` block of its step it stands in, from 0. */
  block: number;
  file: string;
  options: string[];
}

interface Lesson {
  lesson: string;
  heading: string;
  error: string | null;
  steps: { title: string; original_title: string; html: string; examples: number[] }[];
  parts: Part[];
  files: Record<string, string>;
  examples: Example[];
  quiz: { html: string; choices: string[] }[];
  has_solution: boolean;
}

interface QuizReply {
  right: boolean;
  reply: string | null;
  why: string | null;
}

interface Solution {
  html: string | null;
  reference: string | null;
  others: { name: string; text: string }[];
}

interface Version {
  id: string;
  time: number;
  reason: string;
}

interface Finding {
  code: string;
  rule: string | null;
  severity: "error" | "warning" | "note";
  file: string | null;
  line: number | null;
  column: number | null;
  end_line: number | null;
  end_column: number | null;
  summary: string;
  related_file: string | null;
  related_line: number | null;
  related: string | null;
  detail: string | null;
  figure: string | null;
  advice: string | null;
  section: string | null;
  case: string | null;
  values?: string | null;
  related_values?: string | null;
  variable: string | null;
  index: number | null;
  moment: object | null;
}

interface Figure {
  whose: string;
  svg: string | null;
  missing: string | null;
}

interface Picture {
  kind: string;
  heading: string;
  about: string;
  case: string;
  note: string | null;
  own: Figure;
  reference: Figure;
}

interface Timing {
  n: number;
  student_us: number;
  reference_us: number;
  ratio: number;
  too_close: boolean;
  gb_per_s: number;
  peak_share: number | null;
}

interface Printed {
  text: string;
  cut: boolean;
}

interface PartVerdict {
  kernel: string;
  status: PartStatus;
  findings: Finding[];
  todo_line: number | null;
  correct: boolean;
  cases: number;
  gpu_cases: number;
  steps: { count: number; budget: number | null; n: number; holds: boolean } | null;
  rules: { name: string; rule: string; measured: number; limit: number; holds: boolean }[];
  timing: Timing | null;
  timing_note: string | null;
  printed: Printed | null;
  pictures?: Picture[];
}

interface Verdict {
  file_hash: string;
  seed: number;
  gpu: string | null;
  device_note: string | null;
  notice?: string;
  parts: PartVerdict[];
}

interface Inspection {
  findings: Finding[];
  metrics: Record<string, number> | null;
  metric_words: Record<string, string>;
  printed: Printed | null;
}

interface Passage {
  section: string | null;
  page: string | null;
}

interface TutorAnswer extends Passage {
  answer: string;
  source: "built-in" | "model";
  lines: number[];
  proven: boolean;
  rung: number;
  rungs: number;
  edit: object | null;
  nearest: Passage[];
  notice: string | null;
}

type Value = number | boolean | string | null | { [field: string]: Value } | Value[];

/** Where the debugger stands. Each of its replies has these keys. */
interface Moment {
  message: string | null;
  moment: number;
  moments: number;
  event: string;
  launch: number;
  launches: number;
  block: number;
  blocks: number;
  thread: number;
  threads: number;
  warp: number;
  state: string;
  line: number | null;
  thread_line: number | null;
  barriers: number;
  unlucky: boolean;
}

interface Variable {
  name: string;
  type: string;
  values: Value[];
  changed: number[];
}

interface ArrayView extends Variable {
  space: string;
  count: number;
  first: number;
  row: number | null;
  read: number[];
}

interface RunFinding extends Finding {
  ends: { moment: number; thread: number; line: number }[];
}

interface RunInfo extends Moment {
  seed: number;
  source: string;
  case: string | null;
  note: string | null;
  findings: RunFinding[];
  marks: { moment: number; event: string; launch: number; block: number }[];
}

interface RunView extends Moment {
  stack: { function: string; line: number }[];
  lanes: { thread: number; line: number | null; state: string; active: boolean }[];
  variables: Variable[];
  arrays: ArrayView[];
  printed: string | null;
  breakpoints: number[];
}

interface Unlucky extends Moment {
  result: Value;
  expected: Value;
  element: string | null;
  order: { backward: boolean; lanes_apart: boolean; zeroed: boolean } | null;
}

interface Origin extends Moment {
  name: string;
  value: Value;
  inputs: { name: string; elements: number[]; times: number[] | null }[];
  lines: number[];
  operations: { line: number; moment: number; thread: number; text: string }[];
}

interface Student {
  id: string;
  name: string;
  revoked: boolean;
  parts_passed: number;
  last_active: number | null;
  stuck: boolean;
  at: {
    lesson: string;
    kernel: string;
    status: PartStatus;
    finding: string | null;
    message: string | null;
    failed_checks: number;
    since: number | null;
    hints_shown: number;
  } | null;
  parts: Record<string, PartStatus>;
}

interface ClassState {
  now: number;
  students: Student[];
  parts_total: number;
  parts: { lesson: string; kernel: string; elective: boolean; passed: number; failed: number }[];
  mistakes: { kernel: string; finding: string; students: string[]; example: string | null }[];
}
