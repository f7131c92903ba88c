// Checks the chosen part whenever the saved file changes, and shows the verdict and what to do next.
import { isRefusal, post, Refusal } from "./api.js";
import { announce, button, fill, h, problem, prose, waiting } from "./dom.js";
import { say, sentenceGap } from "./say.js";
import { findingCard, headline, limits, printedOutput, timingChart, verdictHeading } from "./verdict.js";

const RETRY_MS = 3000;
const DRAWN = ["wrong-result", "steps", "divergence", "bank-conflicts", "coalescing"]; // findings that a picture shows

export class Checker {
  body = h("div", {}, waiting(say("Checking…")));
  trouble = h("div");
  root = h("section", { class: "verdict", "aria-label": say("Verdict"), tabindex: 0 }, this.trouble, this.body);
  /** @type {Verdict | null} */
  verdict = null;
  /** @type {{etag: string, kernel: string, pictures: boolean} | null} What was last asked for. */
  asked = null;
  isWaiting = false;
  wasSaved = true;
  /** @type {number | undefined} One for the visit keeps the numbers in a message still. */
  seed;

  /** @param {import("./workspace.js").Workspace} desk */
  constructor(desk) {
    this.desk = desk;
  }

  /** @returns {PartVerdict | undefined} */
  get part() {
    return this.verdict?.parts[0];
  }

  /** Gives way to a checker that will say the same in the language that is spoken now. */
  successor() {
    const next = new Checker(this.desk);
    next.seed = this.seed;
    this.asked = null;
    return next;
  }

  /** Starts a check if the last one does not cover the file, the part and the open tab. */
  update() {
    const { file, part, tab } = this.desk;
    const { asked } = this;
    const pictures = tab === "pictures";
    const isCovered = asked?.etag === file.etag && asked.kernel === part.kernel && (asked.pictures || !pictures);
    if (file.isSaved && !isCovered) this.check(pictures, "cpu");
    else if (file.isSaved && !this.wasSaved && !this.isWaiting) this.markLines(); // an edit was undone
    this.wasSaved = file.isSaved;
    this.root.setAttribute("aria-busy", String(this.isWaiting || (!file.isSaved && !this.desk.warning)));
    this.root.classList.toggle("outdated", !file.isSaved && Boolean(this.desk.warning));
    if (!this.verdict && this.desk.warning) fill(this.body, h("p", { class: "dim" }, say("Your code will be checked once it is saved.")));
  }

  checkAgain() {
    this.asked = null;
    this.desk.file.sync();
  }

  /**
   * @param {boolean} pictures
   * @param {"cpu" | "auto"} device
   */
  async check(pictures, device) {
    const { desk } = this;
    const asked = (this.asked = { etag: desk.file.etag, kernel: desk.part.kernel, pictures });
    const isWanted = () => asked === this.asked && !desk.closing.signal.aborted;
    this.isWaiting = true;
    this.update();
    try {
      const verdict = await post(`${desk.path}/check`,
        { part: asked.kernel, device, pictures, reference: pictures, seed: this.seed });
      desk.app.takeStanding(verdict.standing);
      if (!isWanted()) return;
      this.verdict = verdict;
      this.seed = verdict.seed;
      fill(this.trouble, verdict.notice && h("p", { class: "notice warning" }, prose(verdict.notice)));
      this.draw(verdict, device === "auto");
    } catch (error) {
      if (!isWanted()) return;
      const isReplaced = isRefusal(error, 409); // by a check from another tab
      if (!isReplaced) fill(this.trouble, problem(error));
      if (isReplaced || (error instanceof Refusal && (error.isPassing || error.status === 401)))
        setTimeout(() => isWanted() && this.checkAgain(), RETRY_MS);
      else this.forget();
    }
    this.isWaiting = false;
    this.update();
    if (this.part?.status === "passed") await this.checkOthers(isWanted);
  }

  /** A verdict on an older file must not stand in for one that could not be had. */
  forget() {
    this.verdict = null;
    fill(this.body);
    this.markLines();
    this.desk.panels.pictures.draw([]);
  }

  /**
   * An edit to a helper leaves the other parts unchecked, though they may pass as well as before.
   * @param {() => boolean} isWanted
   */
  async checkOthers(isWanted) {
    const { desk } = this;
    for (const part of desk.lesson.parts) {
      if (desk.statusOf(part) !== "unchecked" || !isWanted() || !desk.file.isSaved) continue;
      await post(`${desk.path}/check`, { part: part.kernel, device: "cpu" })
        .then(({ standing }) => desk.app.takeStanding(standing), () => {}); // or it stays unchecked
      if (isWanted() && this.verdict) this.draw(this.verdict, false);
    }
  }

  /** Marks would land on the wrong lines of any text but the one that was checked. */
  markLines() {
    const { file, editor } = this.desk;
    const isCurrent = file.isSaved && file.etag.includes(this.verdict?.file_hash ?? "");
    const own = isCurrent ? this.part?.findings.filter(({ line, file: other }) => line && !other) ?? [] : [];
    const related = own.filter((one) => one.related_line && !one.related_file && one.related_line !== one.line);
    editor.mark("verdict", [
      ...own.map(({ line, severity }) => ({ line: line ?? 0, style: severity })),
      ...related.map(({ related_line: line }) => ({ line: line ?? 0, style: "related" })),
    ], own);
  }

  /**
   * @param {Verdict} verdict
   * @param {boolean} isTimed
   */
  draw(verdict, isTimed) {
    const part = verdict.parts[0];
    const untimed = isTimed && !part.timing && (part.timing_note ?? verdict.device_note);
    fill(this.body, verdictHeading(part),
      part.status === "not-started" && this.howToBegin(part),
      part.status === "passed" && this.whatNext(),
      part.findings.map((finding, i) =>
        findingCard(finding, (line) => this.desk.goToLine(line), this.helpWith(finding, i))),
      limits(part),
      part.timing && timingChart(part.timing, verdict.gpu ?? ""),
      untimed && h("p", { class: "timing dim" }, say("Time was not measured: %s.", untimed)),
      printedOutput(part.printed));
    const timing = isTimed ? this.body.querySelector(".timing") : null;
    timing?.scrollIntoView({ block: "nearest" });
    this.root.dataset.status = part.status;
    this.markLines();
    if (part.pictures) this.desk.panels.pictures.draw(part.pictures);
    const news = [headline(part), part.findings[0]?.summary, timing?.lastChild?.textContent];
    announce(news.filter(Boolean).join(". ").replaceAll("`", ""));
  }

  /**
   * @param {Finding} finding
   * @param {number} index
   */
  helpWith(finding, index) {
    const { desk } = this;
    const { section, severity } = finding;
    return [
      finding.moment && finding.case && button(say("Watch it happen"),
        () => desk.panels.debugger.openAt(finding), index ? "" : "primary"),
      !index && severity === "error" && button(say("Get a hint"), () => desk.panels.tutor.hint()),
      DRAWN.includes(finding.code) && button(say("See it drawn"), () => desk.show("pictures"), "quiet"),
      section && button(say("Read “%s”", section), () => desk.panels.lesson.openSection(section), "quiet"),
    ];
  }

  /** @param {PartVerdict} part */
  howToBegin({ todo_line: line }) {
    const { desk } = this;
    const title = desk.lesson.steps[desk.part.step ?? -1]?.title;
    return h("div", {},
      h("p", {}, prose(say("Replace the `TODO` with your own code. It is saved and checked as you type.")), sentenceGap(),
        title && say("You will know enough once you have read as far as “%s”.", title)),
      h("div", { class: "actions" },
        line && button(say("Start at line %s", line), () => desk.goToLine(line)),
        button(say("Get a hint"), () => desk.panels.tutor.hint(), "quiet")));
  }

  whatNext() {
    const { desk } = this;
    const { parts } = desk.lesson;
    const open = desk.openParts.filter((part) => part !== desk.part);
    const next = open.find((part) => parts.indexOf(part) > parts.indexOf(desk.part)) ?? open[0];
    const goOn = () => {
      desk.panels.lesson.readOn(desk.part, next);
      if (next) desk.choosePart(next, false);
    };
    return h("div", {},
      !next && h("p", {}, say("Every part of this lesson has passed.")),
      h("div", { class: "actions" },
        button(next ? say("Go on to `%s`", next.kernel) : say("Finish the lesson"), goOn, "primary"),
        desk.app.session.gpu && button(say("Time it on the GPU"), () => this.check(desk.tab === "pictures", "auto")),
        button(say("See it drawn"), () => desk.show("pictures"), "quiet")));
  }
}
