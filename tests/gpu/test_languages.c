/* test_languages.c: what is said only with a GPU, or of one, has no English left in a translation.
 */
#include <sys/stat.h>

#include "base/language.h"
#include "fixtures.h"
#include "language/english.h"

#define CHECK "w check 1 --part tree_sum --seed 1"

/* A profiler that writes its report, and says nothing. */
static const char ncu[] =
    "#!/bin/sh\nwhile [ \"$1\" != --export ]; do shift; done\ntouch \"$2.ncu-rep\"\n";

static const struct row {
    const char *name, *scenario, *script;
    const char *sign; /* in every language, if the script got as far as it should */
} rows[] = {
    {"a timed check, and the status", "", CHECK "; w status", "Mock GPU 0"},
    {"a wrong result", "wrong", CHECK, "[wrong-result]"},
    {"a fault", "faults", CHECK, "[out-of-bounds]"},
    {"a probe that fails", "probe-traps", CHECK, "n = 2^22"},
    {"the ladder", "", "w ladder --reference --n 2^14", "costly_masked"},
    {"a sweep", "narrow", "w sweep 1 --reference --part tree_sum --n 2^16", "Mock GPU 0"},
    {"a profile", "", "w profile 3 --reference --n 5000", "ncu-ui"},
    {"the doctor", "", "w doctor", "sm_80"},
    {"a card that is too old", "old-card", "w doctor; w sweep 1", "sm_30"},
    {"an inspection", "", "w inspect exercises/*.cu --kernel tree_sum --device gpu", "Mock GPU 0"},
    {"a report", "",
     "w report 1 --out r.html >/dev/null; grep 'Mock GPU' r.html | sed 's/<[^>]*>/ /g'",
     "Mock GPU 0"},
};

static const char *course;

static void leaves_no_english(void **state)
{
    const struct row *row = *state;
    use_mock(row->scenario);
    for (const struct language *language = LANGUAGE_ENGLISH + 1; language->code; language++) {
        struct run run = run_shell("cd %s; PATH=$PWD/tools:$PATH; w() { %s \"$@\" --lang %s; }; "
                                   "{ %s; } 2>&1",
                                   text_shell_word(test_arena(), course),
                                   text_shell_word(test_arena(), WARPLINGS_PROGRAM), language->code,
                                   row->script);
        assert_contains(run.out, row->sign);
        const char *left = english_in(run.out, false);
        if (*left)
            test_fail("English is left:\n%s\nin:\n%s", left, run.out);
    }
}

int main(void)
{
    course = test_course();
    test_write(course, "exercises/01-tree-idea.cu",
               test_read(project_path("lessons/01-tree-idea/reference.cu")));
    chmod(test_write(course, "tools/ncu", ncu), S_IRWXU);
    return RUN_ROWS(rows, leaves_no_english);
}
