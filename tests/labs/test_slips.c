/* Typical slips in the labs and the electives get the right line, or none. Each row of slips.tsv is
 * one. Those that give a message's words always run; set WARPLINGS_ALL_SLIPS=1 for all. */
#include "labs.h"

#include <stdlib.h>
#include <string.h>

struct slip {
    const char *name, *lab;
    const char *part; /* of an elective; "-" for a lab */
    const char *old, *new;
    /* The error is at the slip's `line`, at `none`, or where it `shows`; or it `lists` the line. */
    const char *place;
    const char *cause, *words;
};

static struct run check(const char *course, const char *lesson, const char *code,
                        const char *options)
{
    return run_warplings(course, "check %s --file %s --device cpu --seed 1 %s", lesson,
                         test_write(test_folder(), "mine.cu", code), options);
}

static json_t *first_error(struct run run)
{
    json_t *part = json_array_get(json_object_get(test_json(run.out), "parts"), 0);
    json_t *error = json_array_get(json_object_get(part, "findings"), 0);
    if (!error)
        test_fail("%s%s", run.out, run.err);
    return error;
}

static unsigned line_of(json_t *error)
{
    return (unsigned)json_integer_value(json_object_get(error, "line"));
}

static void is_placed(void **state)
{
    const struct slip *row = *state;
    struct arena *arena = test_arena();
    bool is_lab = text_equal(row->part, "-");
    const char *right = is_lab ? reference_of(row->lab)
                               : test_read(project_path(arena_printf(
                                     arena, "lessons/electives/%s/reference.cu", row->lab)));
    if (strstr(row->new, "half"))
        right = arena_printf(arena, "#include <cuda_fp16.h>\n%s", right);
    const char *code = test_replace(right, row->old, row->new);
    unsigned line = 1;
    for (const char *c = right; c < strstr(right, row->old); c++)
        line += *c == '\n';
    json_t *error =
        first_error(is_lab ? check(lab_course(row->lab), "1", code, "--format json")
                           : check(test_course(), row->lab, code,
                                   arena_printf(arena, "--format json --part %s", row->part)));
    const char *advice = text_of(error, "advice");
    bool is_listed =
        strstr(advice, "any one of these") && strstr(advice, arena_printf(arena, " %u", line));
    const char *place = line_of(error) == line                                         ? "line"
                        : is_listed                                                    ? "lists"
                        : strstr(text_line(arena, code, line_of(error)), "__global__") ? "none"
                                                                                       : "shows";
    if (!text_equal(place, row->place) || !text_equal(text_of(error, "cause"), row->cause) ||
        !strstr(text_of(error, "message"), row->words))
        test_fail("%s: %s", place, json_dumps(error, JSON_INDENT(1)));
}

static const char *turned_grayscale(void)
{
    return test_replace(reference_of("grayscale"), "image[y * columns + x]", "image[x * rows + y]");
}

static void a_handout_explains_and_draws(void **state)
{
    (void)state;
    const char *handout = lab_handout("grayscale"), *code = turned_grayscale();
    json_t *error = first_error(check(handout, "1", code, "--format json"));
    assert_int_equal(line_of(error), 6);
    assert_true(json_is_true(json_object_get(error, "proven")));
    assert_contains(text_of(error, "summary"), "levels[0][1] used image[0][3]");
    assert_contains(text_of(error, "figure"), "image[0][3].x = ");
    /* Three pixels are their own transposes, and two more are as gray as theirs by chance. */
    assert_true(json_equal(
        json_object_get(error, "map"),
        test_json("{\"labels\":[\"levels[0][0]\",\"levels[1][0]\",\"levels[2][0]\"],"
                  "\"rows\":[\".xxxx\",\"xx.xx\",\".x.x.\"],\"wrong\":10,\"total\":15}")));
    assert_contains(check(handout, "1", code, "").out, "    levels[1][0]  xx.xx\n");
    const char *page = path_join(test_arena(), test_folder(), "page.html");
    run_warplings(handout, "report 1 --file %s --device cpu --seed 1 --out %s",
                  test_write(test_folder(), "mine.cu", code), page);
    assert_contains(test_read(page), "<th scope=row>levels[0][0]<td>.<td class=wrong>x");
}

static void a_hidden_case_stays_hidden(void **state)
{
    (void)state;
    const char *course = lab_course("doubles");
    const char *code = test_replace(reference_of("doubles"), "if (i < n)",
                                    "if (n > 500 && !i) printf(\"seen\");\n if (i < n && i < 500)");
    struct run run = check(course, "1", code, "--format json");
    json_t *error = first_error(run);
    assert_contains(text_of(error, "summary"), "hidden case");
    static const char *const keys[] = {"case", "replay", "n", "index", "figure", "map"};
    for (size_t i = 0; i < COUNT_OF(keys); i++)
        assert_true(json_is_null(json_object_get(error, keys[i])));
    assert_lacks(run.out, ": 777");
    assert_lacks(run.out, "seen");
    assert_contains(check(course, "1", code, "--case n=777").out, "y[500] is never written");
}

static void a_line_of_the_skeleton_is_not_blamed(void **state)
{
    (void)state;
    const char *course = lab_course("jacobi"),
               *code = test_replace(reference_of("jacobi"), ") / 4", ") / 5");
    test_write(course, "lessons/01-lab/skeleton.cu",
               test_replace(code, "x >= n || y >= n", "true"));
    assert_int_equal(line_of(first_error(check(course, "1", code, "--format json"))), 1);
}

static struct run check_edited(const char *lesson, const char *part, const char *old,
                               const char *new)
{
    struct arena *arena = test_arena();
    const char *right =
        test_read(project_path(arena_printf(arena, "lessons/electives/%s/reference.cu", lesson)));
    return check(test_course(), lesson, test_replace(right, old, new),
                 arena_printf(arena, "--format json --part %s", part));
}

static void an_overwritten_input_is_no_dead_end(void **state)
{
    (void)state;
    struct run run = check_edited("scan", "array_scan", "out[i] += ends", "out[i] = ends");
    assert_contains(run.out, "leaves out in[32]");
    assert_lacks(run.out, "gets as far as");
}

static void an_unset_read_is_told_of_in_its_own_launch(void **state)
{
    (void)state;
    json_t *error = first_error(
        check_edited("scan", "array_scan", "threadIdx.x == blockDim.x - 1", "i == n - 1"));
    assert_contains(text_of(error, "detail"), "launch 2 of 5, which runs `scan_tiles`");
    assert_contains(text_of(error, "advice"), "an earlier launch");
}

static void a_block_that_is_not_last_hears_of_its_test(void **state)
{
    (void)state;
    json_t *error =
        first_error(check_edited("one-launch", "last_block_sum", "(!is_last)", "(is_last)"));
    assert_contains(text_of(error, "advice"), "which block may go on");
}

/* Several blocks can see the count wrap, but they all store the right total. */
static void a_harmless_second_look_at_the_ticket_is_a_warning(void **state)
{
    (void)state;
    struct run run = check_edited("one-launch", "last_block_sum", "1) == gridDim.x - 1;",
                                  "1); is_last = atomicAdd(ticket, 0) == 0;");
    json_t *part = json_array_get(json_object_get(test_json(run.out), "parts"), 0);
    assert_true(json_is_true(json_object_get(part, "correct")));
    assert_contains(run.out, "reread-counter");
}

static void a_small_excess_is_put_on_its_own_line(void **state)
{
    (void)state;
    /* The rule spares one sector a block, which the first line uses up. */
    json_t *error = first_error(check_edited("one-launch", "atomic_sum", "atomicAdd(total, sum)",
                                             "{ const volatile float *v = in; float first = *v;\n"
                                             "  bool is_huge = *v + *v > 1e9f + first;\n"
                                             "  atomicAdd(total, is_huge ? 0 : sum); }"));
    assert_contains(text_of(error, "advice"), "exactly as much");
}

static void half_passes_where_it_loses_nothing(void **state)
{
    (void)state;
    const char *code =
        test_replace(reference_of("csr"), "float sum = 0", "float sum = __float2half(row / n)");
    assert_int_equal(check(lab_course("csr"), "1",
                           arena_printf(test_arena(), "#include <cuda_fp16.h>\n%s", code), "")
                         .status,
                     0);
}

int main(void)
{
    struct slip *slips = NULL;
    size_t count = 0;
    char *rest =
        arena_strdup(test_arena(), text_next_line(test_read(project_path("tests/labs/slips.tsv"))));
    while (rest && *rest) {
        char *line = strsep(&rest, "\n");
        struct slip slip = {.name = arena_strdup(test_arena(), line)};
        const char **fields[] = {&slip.lab,   &slip.part,  &slip.old,  &slip.new,
                                 &slip.place, &slip.cause, &slip.words};
        for (size_t i = 0; i < COUNT_OF(fields); i++)
            *fields[i] = line ? strsep(&line, "\t") : "";
        if (*slip.words || getenv("WARPLINGS_ALL_SLIPS"))
            *ARENA_PUSH(test_arena(), slips, count) = slip;
    }
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_handout_explains_and_draws),
        cmocka_unit_test(a_hidden_case_stays_hidden),
        cmocka_unit_test(a_line_of_the_skeleton_is_not_blamed),
        cmocka_unit_test(an_overwritten_input_is_no_dead_end),
        cmocka_unit_test(an_unset_read_is_told_of_in_its_own_launch),
        cmocka_unit_test(a_block_that_is_not_last_hears_of_its_test),
        cmocka_unit_test(a_harmless_second_look_at_the_ticket_is_a_warning),
        cmocka_unit_test(a_small_excess_is_put_on_its_own_line),
        cmocka_unit_test(half_passes_where_it_loses_nothing)};
    return run_rows("is_placed", slips, count, sizeof *slips, is_placed) +
           cmocka_run_group_tests(tests, NULL, NULL);
}
