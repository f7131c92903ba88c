"""A student takes a lesson in the page."""

import re

from driving import (
    LESSON,
    PHONE,
    PROGRAM,
    RACY,
    REFERENCE,
    RIGHT,
    TOO_WIDE,
    PageTest,
    code,
    editor,
    expect_saved,
    paste,
    press,
    resize,
    turn_to,
    verdict,
)
from playwright.sync_api import Page, expect


def cells(page: Page, array: str) -> list[str]:
    """The values that the debugger shows, without their indexes."""
    buttons = page.get_by_role("group", name=array, exact=True).get_by_role("button")
    return list(buttons.evaluate_all("(all) => all.map((cell) => cell.lastChild.textContent)"))


def move(page: Page, name: str) -> None:
    press(page, name)
    expect(page.locator(".debugger")).to_have_attribute("aria-busy", "false")


class Lesson(PageTest):
    def test_from_a_wrong_kernel_to_the_next_lesson(self) -> None:
        server = self.serve()
        page = self.open(server.link)
        expect(verdict(page)).to_contain_text("block_sum is not started")
        self.assertNotIn("token", page.url)
        press(page, "Next: Seven additions, three rounds")
        figure = page.get_by_role("img", name="A chain of seven additions")
        expect(figure).not_to_have_js_property("naturalWidth", 0)
        self.audit(page, "lesson")

        turn_to(page, "Step through the tree")
        move(page, "Step through try/table.cu")
        move(page, "Next barrier")
        move(page, "Next barrier")
        self.assertEqual(cells(page, "partial"), ["7", "2", "9", "1", "10", "7", "15", "9"])
        expect(page.locator(".exhibit .marked")).to_contain_text("12")
        self.audit(page, "debugger-example")
        press(page, "Lesson")
        turn_to(page, "Every thread must arrive")
        press(page, "Write block_sum")
        expect(editor(page)).to_be_focused()
        paste(page, RACY)
        expect(verdict(page)).to_contain_text("thread 0 may read partial[2]")
        expect(page.locator(".line-error")).to_contain_text("partial[tid] += partial[tid + stride]")
        self.assertEqual(self.file.read_text(), RACY)
        self.audit(page, "finding", phone_tab="code")

        move(page, "Watch it happen")
        expect(page.locator(".line-current")).to_contain_text("partial[tid] +=")
        expect(page.locator(".cells .flawed")).to_have_accessible_name(re.compile(r"^partial\[2\]"))
        self.audit(page, "debugger-finding")
        move(page, "Watch the unlucky order")
        move(page, "What went into it?")
        expect(page.locator(".origin")).to_contain_text("It holds in[0..")
        self.audit(page, "debugger-unlucky")

        press(verdict(page), "Get a hint")
        expect(page.locator(".hint")).to_contain_text("the whole block has to wait")
        press(page, "Where is my mistake?")
        expect(page.locator(".reply")).to_contain_text("Proven")
        expect(page.locator(".line-pointed").first).to_be_visible()
        for rung in (1, 2):
            press(page, "Tell me more")
            expect(page.locator(".reply").nth(rung)).to_contain_text("Proven")
        expect(page.locator(".talk p", has_text="fails in the case")).to_have_count(1)
        expect(page.locator(".talk pre")).to_have_count(0)
        press(page, "Show the edit…")
        press(page, "Show the edit")
        expect(page.locator(".talk pre").last).to_contain_text("__syncthreads();")
        self.audit(page, "tutor")
        page.get_by_label("Your question").fill("What is <b>a barrier</b>?")
        press(page, "Ask")
        expect(page.locator(".asked").last).to_have_text("What is <b>a barrier</b>?")
        expect(page.locator(".reply").last.get_by_role("link").first).to_be_visible()

        press(verdict(page), "Line 23")
        page.keyboard.press("End")
        page.keyboard.press("Enter")
        page.keyboard.type("__syncthreads();")
        expect(verdict(page)).to_contain_text("block_sum passes")
        expect(page.locator(".line-error")).to_have_count(0)
        expect(page.locator(".progress")).to_contain_text("1 of 11")
        self.assertEqual(self.file.read_text(), RIGHT)

        press(page, "Go on to tree_sum")
        expect(verdict(page)).to_contain_text("tree_sum is not started")
        expect(page.get_by_role("heading", name="Step through the tree")).to_be_visible()
        elsewhere = self.open(server.link)
        expect(elsewhere.get_by_role("heading", name="Step through the tree")).to_be_visible()
        expect(verdict(elsewhere)).to_contain_text("tree_sum is not started")
        elsewhere.close()

        turn_to(page, "Solutions")
        expect(page.locator(".text")).to_contain_text("once you have passed every part")
        self.file.write_text(REFERENCE)  # in another editor
        press(page, "Finish the lesson")
        turn_to(page, "Quiz")
        turn_to(page, "Solutions")
        expect(page.locator(".text")).to_contain_text("The first barrier is the one")
        self.audit(page, "solutions")
        page.get_by_role("link", name="Next lesson: Warp loading").click()
        expect(verdict(page)).to_contain_text("pair_sum is not started")
        page.get_by_role("link", name="all lessons").click()
        expect(page.locator(".hero")).to_contain_text("You have passed 3 of 11 parts.")
        self.audit(page, "course")
        page.get_by_role("link", name="Your own program").click()
        expect(page.get_by_role("heading", name="Two memories")).to_be_visible()
        self.audit(page, "reading")
        press(page, "try/sum.cu")
        expect(page.get_by_role("dialog")).to_contain_text("cudaMalloc")
        self.audit(page, "file")
        press(page, "Close")
        page.get_by_role("link", name="All lessons", exact=True).click()
        expect(page.locator(".hero")).to_be_visible()

    def test_the_debugger_gives_the_lessons_table(self) -> None:
        self.file.write_text(RIGHT)
        server = self.serve()
        page = self.open(server.link)
        page.get_by_role("group", name="Parts").get_by_text("block_sum").click()
        move(page, "Debugger")
        page.get_by_label("Your own numbers").fill("5, 2, 8, 1, 3, 7, 6, 9")
        move(page, "Run on these")
        self.assertEqual(cells(page, "partial"), ["?"] * 8)
        move(page, "Next barrier")
        self.assertEqual(cells(page, "partial"), ["5", "2", "8", "1", "3", "7", "6", "9"])
        move(page, "Next barrier")
        move(page, "Next barrier")
        self.assertEqual(cells(page, "partial")[::4], ["16", "25"])
        move(page, "partial[4] is 25, just written")
        expect(page.locator(".origin")).to_contain_text("It holds in[4..7].")
        expect(page.locator(".cells .held")).to_have_count(4)
        self.audit(page, "debugger")

        elsewhere = self.open(server.link)
        move(elsewhere, "Debugger")  # which ends this tab's session
        elsewhere.close()
        move(page, "Barrier before")
        self.assertEqual(cells(page, "partial")[::2], ["7", "9", "10", "15"])
        page.get_by_label("An expression to watch").fill("tid + stride")
        move(page, "Watch")
        expect(page.get_by_label("In thread 6, tid + stride is 7")).to_be_visible()
        page.locator(".CodeMirror-linenumber", has_text=re.compile("^28$")).click()
        expect(page.locator(".line-breakpoint")).to_contain_text("out[0] = partial[0]")
        move(page, "On to a breakpoint or the end")
        expect(page.locator(".where-now")).to_contain_text("line 28")
        page.get_by_label("Time", exact=True).press("End")
        expect(page.get_by_label("out[0] is 41")).to_be_visible()

        paste(page, RACY)
        move(page, "Run the new code")
        expect(page.locator(".debugger .finding")).to_contain_text("may read")

    def test_pictures_limits_examples_and_quiz(self) -> None:
        self.file.write_text(RIGHT.replace("stride < blockDim.x;", "stride < blockDim.x / 2;"))
        page = self.open(self.serve().link)
        press(page, "Pictures")
        own = page.locator(".pair figure").first
        expect(own.locator(".lost").first).to_be_attached()
        page.locator(".slider input").first.press("Home")
        expect(own.locator(".later").first).to_be_attached()
        page.locator(".slider input").first.press("End")
        self.audit(page, "pictures")
        paste(page, RIGHT)
        expect(verdict(page).get_by_role("table")).to_contain_text("10, limit 10")
        expect(own.locator(".lost")).to_have_count(0)

        press(page, "Lesson")
        turn_to(page, "Predict, then run")
        press(page, "Run bracketed")
        expect(page.locator(".counts tr").first).to_have_text("steps7")
        press(page, "Run hasty")
        expect(page.locator(".example")).to_contain_text("thread 0 may read partial[4]")
        page.locator(".example").scroll_into_view_if_needed()
        self.audit(page, "example")

        turn_to(page, "Quiz")
        questions = page.locator(".question")
        for number, choice in enumerate([0, 2, 0, 1, 1]):
            questions.nth(number).get_by_role("button").nth(choice).click()
            expect(questions.nth(number)).to_contain_text("Right." if number else "Not quite.")
        expect(page.locator(".score")).to_have_text("You got 4 of 5 right at the first try.")
        questions.first.scroll_into_view_if_needed()
        self.audit(page, "quiz")

    def test_every_step_fits_a_phone_and_its_examples_run(self) -> None:
        server = self.serve()
        page = self.open(server.link)
        resize(page, PHONE)
        for manifest in sorted(self.course.glob("lessons/**/lesson.yaml")):
            lesson = manifest.parent.name
            page.goto(f"{server.address}#/{lesson}")
            expect(page).to_have_url(re.compile(f"#/{lesson}/."))
            steps = page.get_by_label("Step of the lesson")
            offered = 0
            for step in range(steps.locator("option").count()):
                steps.select_option(index=step)
                offered += page.locator(".task").count()
                self.assertEqual(page.locator(".text img:not([src])").count(), 0, page.url)
                for example in page.locator(".example", has_text=re.compile("Run ")).all():
                    example.get_by_role("button").first.click()
                    expect(example.locator(".listing, .notice")).to_have_class("listing")
                self.assertEqual(page.evaluate(TOO_WIDE), [], page.url)
            self.assertEqual(offered, page.locator(".parts button").count(), lesson)

    def test_timing_on_request(self) -> None:
        self.file.write_text(REFERENCE)
        driver = PROGRAM.parents[1] / "tests/gpu/libmock_driver.so"
        page = self.open(self.serve(WARPLINGS_LIBCUDA=str(driver)).link)
        page.get_by_role("group", name="Parts").get_by_text("tree_sum").click()
        expect(verdict(page)).to_contain_text("tree_sum passes")
        expect(verdict(page)).not_to_contain_text("µs")
        press(page, "Pictures")
        expect(page.locator(".pair svg").first).to_be_visible()
        press(page, "Time it on the GPU")
        chart = verdict(page).get_by_role("table", name="Time on Mock GPU 0, with n = 4,194,304")
        expect(chart.get_by_role("row")).to_have_text([re.compile(r"168\.4 µs")] * 2)
        expect(verdict(page)).to_contain_text("100 GB/s, which is 50% of this GPU's peak")
        expect(page.locator("body > [role=status]")).to_contain_text("too close to call")
        self.audit(page, "timing", phone_tab="code")

        resize(page, PHONE)
        press(page, "Code")
        press(page, "Time it on the GPU")
        expect(page.locator(".timing")).to_be_in_viewport(ratio=1)

    def test_an_elective_from_wrong_to_right(self) -> None:
        elective = self.course / "lessons/electives/histogram"
        work = self.course / "exercises/histogram.cu"
        page = self.open(self.serve().link)
        page.get_by_role("link", name="all lessons").click()
        self.assertFalse(work.exists())
        page.get_by_role("link", name="Histogram").click()
        expect(verdict(page)).to_contain_text("global_histogram is not started")
        right = (elective / "reference.cu").read_text()
        paste(page, right.replace("atomicAdd(&bins[bytes[i]], 1u)", "bins[bytes[i]]++"))
        expect(verdict(page).locator(".finding").first).to_contain_text("race")
        expect(page.locator(".line-error")).to_contain_text("bins[bytes[i]]++")
        self.audit(page, "elective", phone_tab="code")

        paste(page, right)
        expect(verdict(page)).to_contain_text("Every part of this lesson has passed.")
        self.assertEqual(work.read_text(), right)
        page.get_by_role("link", name="all lessons").click()
        card = page.locator(".lesson-card", has_text="Histogram")
        expect(card.get_by_role("img", name="Passed", exact=True)).to_have_count(2)
        expect(page.locator(".progress")).to_contain_text("0 of 11")  # an elective adds nothing

    def test_only_known_markup_gets_into_the_page(self) -> None:
        page = self.open(self.serve().link)
        kept = page.evaluate(
            """async (markup) => {
                const box = document.createElement("div");
                box.append((await import("./markup.js")).fromMarkup(markup));
                return box.innerHTML;
            }""",
            '<p id="a" contenteditable="b">c<script>d</script><iframe></iframe><a href="javascript:e">f</a>'
            '<img src="g" alt="h"><svg tabindex="0"><foreignObject/><path d="M0 0"/></svg></p>',
        )
        self.assertEqual(kept, '<p>c<a>f</a><img alt="h"><svg><path d="M0 0"></path></svg></p>')

    def test_by_keyboard_and_with_the_plain_editor(self) -> None:
        page = self.open(self.serve().link)
        expect(verdict(page)).to_contain_text("not started")
        before = code(page)
        page.get_by_role("button", name="History").focus()
        page.keyboard.press("Tab")
        expect(editor(page)).to_be_focused()
        page.keyboard.press("Tab")
        expect(editor(page)).not_to_be_focused()
        page.keyboard.press("Shift+Tab")
        page.keyboard.press("Home")
        page.keyboard.press("Tab")
        self.assertEqual(len(code(page)), len(before) + 4)
        page.keyboard.press("Escape")
        page.keyboard.press("Tab")
        expect(page.get_by_role("separator", name="Height of the editor")).to_be_focused()

        press(page, "Settings")
        page.get_by_label("Plain text").check()
        self.audit(page, "settings")
        page.keyboard.press("Escape")
        page.locator("textarea").fill(RACY)
        expect(page.locator("body > [role=status]")).to_contain_text("block_sum has 1 error")
        expect_saved(page)
        page.reload()
        press(verdict(page), "Line 23")
        expect(page.locator(".position")).to_have_text("Line 23")
        self.audit(page, "plain", phone_tab="code")

    def test_on_a_phone_that_has_no_codemirror(self) -> None:
        server = self.serve()
        device = self.device()
        device.route("**/codemirror/**", lambda route: route.fulfill(status=404))
        page = self.open(server.link, device)
        resize(page, PHONE)
        expect(page.get_by_role("heading", name="Lesson 1").last).to_be_visible()
        page.goto(f"{server.address}#/{LESSON}/every-thread-must-arrive")
        press(page, "Write block_sum")
        editor(page).fill(RIGHT)
        expect(verdict(page)).to_contain_text("block_sum passes")
