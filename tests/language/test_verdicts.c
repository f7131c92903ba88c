/* A file of the corpus or of a lesson's mistakes/ gets the same verdict in every language, with no
 * English sentence in it. One in twelve is tried, or all with WARPLINGS_ALL_VERDICTS set. */
#include <glob.h>
#include <stdlib.h>
#include <string.h>

#include "base/language.h"
#include "english.h"

enum {
    SAMPLE_STRIDE = 12
};

struct row {
    const char *file, *lesson, *part;
};

static struct row *rows;
static size_t row_count;
static const char *course;

/* The places, and the codes that end headlines. */
static const char *facts(const char *verdict)
{
    return matches(verdict, "[.]cu:[0-9]+|\\[[a-z-]{4,}]\n", NULL);
}

static struct run check(const struct row *row, const struct language *language)
{
    return run_warplings(course, "check %s --part %s --file '%s' --device cpu --seed 1 --lang %s",
                         row->lesson, row->part, project_path(row->file), language->code);
}

static void is_the_same_in_every_language(void **state)
{
    const struct row *row = *state;
    struct run english = check(row, LANGUAGE_ENGLISH);
    assert_in_range(english.status, 0, 1);
    assert_string_not_equal(english_in(english.out, false), "");
    for (const struct language *language = LANGUAGE_ENGLISH + 1; language->code; language++) {
        struct run run = check(row, language);
        assert_int_equal(run.status, english.status);
        assert_string_equal(facts(run.out), facts(english.out));
        const char *left = english_in(run.out, strstr(row->file, "/electives/") != NULL);
        if (*left)
            test_fail("English is left:\n%s\nin:\n%s", left, run.out);
    }
}

static void add_row(struct row row)
{
    static size_t seen;
    if (seen++ % SAMPLE_STRIDE == 0 || getenv("WARPLINGS_ALL_VERDICTS"))
        *ARENA_PUSH(test_arena(), rows, row_count) = row;
}

static void add_corpus(void)
{
    char *table = arena_strdup(test_arena(), test_read(project_path("tests/corpus/expected.tsv")));
    strsep(&table, "\n");
    for (char *line = strsep(&table, "\n"); line && *line; line = strsep(&table, "\n")) {
        const char *file = path_join(test_arena(), "tests/corpus", strsep(&line, "\t"));
        const char *lesson = strsep(&line, "\t");
        add_row((struct row){file, lesson, strsep(&line, "\t")});
    }
}

/* A mistake's file starts with "// expect: PART FINDING". */
static void add_mistakes(const char *pattern)
{
    glob_t files;
    assert_int_equal(glob(project_path(pattern), 0, NULL, &files), 0);
    for (size_t i = 0; i < files.gl_pathc; i++) {
        const char *file = arena_strdup(test_arena(), files.gl_pathv[i] + strlen(PROJECT_ROOT "/"));
        const char *lesson = path_folder(test_arena(), path_folder(test_arena(), file));
        const char *part = test_read(files.gl_pathv[i]) + strlen("// expect: ");
        add_row((struct row){file, path_name(lesson),
                             arena_copy(test_arena(), part, strcspn(part, " "))});
    }
    globfree(&files);
}

int main(void)
{
    course = test_course();
    add_corpus();
    add_mistakes("lessons/*/mistakes/*.cu");
    add_mistakes("lessons/electives/*/mistakes/*.cu");
    return run_rows("verdicts", rows, row_count, sizeof *rows, is_the_same_in_every_language);
}
