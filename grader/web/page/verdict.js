// The pieces that a verdict is drawn with, for the student, the instructor and a lesson's examples.
import { bar, button, h, prose, statusMark } from "./dom.js";
import { textBlock } from "./markup.js";
import { say, sayCount, sentenceGap } from "./say.js";

/** @typedef {import("./dom.js").Child} Child */

/** @param {PartVerdict} part */
export function headline({ kernel, status, correct, findings, cases, gpu_cases: more }) {
  const errors = findings.filter(({ severity }) => severity === "error");
  if (status === "passed")
    return sayCount(cases + more, "`%1$s` passes: it is right on %2$s case", "`%1$s` passes: it is right on all %2$s cases", kernel, cases + more);
  if (status === "not-started") return say("`%s` is not started", kernel);
  if (status === "unsupported") return say("`%s` could not be judged: that is the grader's limit, not your mistake", kernel);
  if (errors[0]?.code === "compile") return say("`%s` does not compile", kernel);
  if (correct) return say("`%s` gives the right result, but misses a limit", kernel);
  return sayCount(errors.length, "`%1$s` has %2$s error", "`%1$s` has %2$s errors", kernel, errors.length);
}

/** @param {PartVerdict} part */
export function verdictHeading(part) {
  return h("h2", { class: "headline" }, statusMark(part.status), h("span", {}, prose(headline(part))));
}

/**
 * @param {number | null} line
 * @param {string | null} file null for the student's own
 * @param {((line: number) => void) | null} goTo
 */
export function lineLink(line, file, goTo) {
  if (!line) return null;
  if (file) return h("span", { class: "where" }, say("%1$s, line %2$s", file, line));
  const label = say("Line %s", line);
  return goTo ? button(label, () => goTo(line), "where") : h("span", { class: "where" }, label);
}

/**
 * @param {Finding} finding
 * @param {((line: number) => void) | null} goTo
 * @param {Child[]} actions
 */
export function findingCard(finding, goTo = null, actions = []) {
  const { severity, related, values, detail, figure, advice } = finding;
  const kind = { error: say("Error"), warning: say("Warning"), note: say("Note") }[severity];
  return h("div", { class: `finding ${severity}` },
    h("p", { class: "eyebrow" }, h("b", {}, kind), h("code", {}, finding.rule ?? finding.code),
      finding.case && h("span", {}, prose(say("with `%s`", finding.case)))),
    h("p", { class: "summary" }, lineLink(finding.line, finding.file, goTo), prose(finding.summary)),
    values && h("p", { class: "values" }, values),
    related && h("p", {}, lineLink(finding.related_line, finding.related_file, goTo), prose(related)),
    finding.related_values && h("p", { class: "values" }, finding.related_values),
    detail && h("p", {}, prose(detail)),
    figure && textBlock(figure.trimEnd()),
    advice && h("p", { class: "advice" }, prose(advice)),
    actions.some(Boolean) && h("div", { class: "actions" }, actions));
}

/**
 * @param {Child} name
 * @param {number} measured
 * @param {number | null} limit
 * @param {boolean} holds
 * @param {boolean} isFloor whether the limit is the least that is allowed
 */
function limitRow(name, measured, limit, holds, isFloor = false) {
  const status = holds ? "passed" : "failed";
  const share = limit ? measured / limit : Number(!holds);
  /** @param {number} bound */
  const against = (bound) =>
    (isFloor ? say("%1$s, minimum %2$s", measured, bound) : say("%1$s, limit %2$s", measured, bound));
  return h("tr", {},
    h("th", { scope: "row" }, statusMark(status), name),
    h("td", { class: "track" }, limit !== null && bar(share, status)),
    h("td", { class: "number" }, limit === null ? String(measured) : against(limit)));
}

/** @param {PartVerdict} part Its steps and rules against their limits. */
export function limits({ steps, rules }) {
  if (!steps && !rules.length) return null;
  return h("table", { class: "limits", "aria-label": say("Steps and rules") },
    steps && limitRow(say("Steps for n = %s", steps.n), steps.count, steps.budget, steps.holds),
    rules.map(({ name, rule, measured, limit, holds }) =>
      limitRow(h("code", { title: rule }, name), measured, limit, holds, rule.includes(">"))));
}

/**
 * @param {Timing} timing
 * @param {string} gpu
 */
export function timingChart(timing, gpu) {
  const longest = Math.max(timing.student_us, timing.reference_us);
  /** @type {(name: string, time: number, tone: string) => HTMLElement} */
  const row = (name, time, tone) => h("tr", {}, h("th", { scope: "row" }, name),
    h("td", { class: "track" }, bar(time / longest, tone)), h("td", { class: "number" }, say("%s µs", time.toFixed(1))));
  const ratio = timing.too_close
    ? say("The two are too close to call.")
    : say("Yours takes %s times as long as the reference.", timing.ratio.toFixed(2));
  const rate = Math.round(timing.gb_per_s), percent = Math.round(100 * (timing.peak_share ?? 0));
  const bandwidth = percent
    ? say("Yours moves %1$s GB/s, which is %2$s%% of this GPU's peak.", rate, percent)
    : say("Yours moves %s GB/s.", rate);
  return h("div", { class: "timing" },
    h("table", { class: "limits" }, h("caption", {}, say("Time on %1$s, with n = %2$s", gpu, timing.n)),
      row(say("Yours"), timing.student_us, ""), row(say("The reference's"), timing.reference_us, "not-started")),
    h("p", {}, ratio, sentenceGap(), bandwidth));
}

/** @param {Printed | null} printed */
export function printedOutput(printed) {
  return printed?.text && h("div", { class: "printed" },
    h("p", { class: "eyebrow" }, printed.cut ? say("The start of what the kernel printed") : say("What the kernel printed")),
    textBlock(printed.text.trimEnd()));
}
