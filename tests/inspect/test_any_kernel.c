/* `inspect` runs kernels of any signature and shows what they computed. With the argument `gpu`,
 * the right kernels are also timed on a real card. */
#include "support/support.h"

#include <string.h>

#include "engine/gpu/devices.h"

static const char *device = "cpu";

static struct run inspect(const char *options)
{
    return run_warplings(project_path("tests/inspect/kernels"), "inspect %s --device %s --seed 1",
                         options, device);
}

static const struct result {
    const char *options;
    const char *buffer; /* or NULL for the printed text */
    const char *type;
    int count;
    const char *values; /* as JSON */
} results[] = {
    {"any.cu --kernel twice --arg in=5,2,8.5,0.1", "out", "float", 4, "[10,4,17,0.2]"},
    {"any.cu --kernel twice --n 4 --arg in=5,2,8 --arg n=3", "out", "float", 4, "[10,4,16,null]"},
    {"any.cu --kernel saxpy --arg a=2.5 --arg x=1,2,3 --arg 'y=10, 20, 0.1234567890123456'", "y",
     "double", 3, "[12.5,25,7.623456789012345]"},
    {"any.cu --kernel atomic_sum --arg in=5,2,8,1 --arg out=zeros:1", "out", "float", 1, "[16]"},
    {"any.cu --kernel atomic_sum --arg in=random:2^10:3..3 --arg out=zeros:1", "out", "float", 1,
     "[3072]"},
    {"any.cu --kernel transpose --block 2,2 --grid 2,1 --arg rows=2 --arg columns=3 "
     "--arg from=1,2,3,4,5,-6 --arg to=unset:6",
     "to", "int", 6, "[1,4,2,5,3,-6]"},
    {"any.cu --kernel cube --block 2,2,1 --grid 1,1,2", "out", "short", 8,
     "[0,1,10,11,100,101,110,111]"},
    {"any.cu --kernel hello --block 2", NULL, NULL, 0, "\"thread 0\\nthread 1\\n\""},
    {"any.cu --kernel sign_in --block 3", "seen", "int", 5, "[0,7,7,7,0]"},
    {"any.cu --kernel sign_in --block 2 --arg arrivals=3", "arrivals", "int", 1, "[5]"},
    {"any.cu --kernel once_only --block 2 --arg x=1,2", "x", "int", 2, "[101,102]"},
    {"any.cu --kernel blur --arg mask=1,10,100 --arg x=1,2,3,4 --arg y=unset:3", "y", "float", 3,
     "[321,432,null]"},
    {"any.cu --kernel by_value --arg A.elements=1,2,3 --arg A.scale=10 --arg A.tag=5 "
     "--arg shift=0.5,2 --arg negate=true",
     "A.elements", "float", 3, "[-10.5,-20.5,-30.5]"},
    {"any.cu --kernel gray --arg pixels=255,255,252,9,1,2,3,4,0,0,9,0 --arg levels=unset", "levels",
     "uchar", 3, "[254,2,3]"},
    {"any.cu --kernel gray --arg pixels=1,2,3,4 --arg wide=unset:1", "wide", "float4", 1,
     "[[null,4,null,null]]"},
    {"any.cu --kernel 'spread<long long, 2>' --arg value=-9007199254740993 --arg out=zeros:3 "
     "--arg arg3=0",
     "out", "long", 3, "[-9007199254740993,-9007199254740993,0]"},
    {"any.cu --kernel reverse --block 3 --shared 12 --arg x=1,2,3", "x", "int", 3, "[3,2,1]"},
    {"any.cu --kernel gather --n 5 --arg x=random:5:7..7", "y", "float", 5, "[7,7,7,7,7]"},
    {"any.cu --kernel divide --block 3 --arg x=1,-1,0 --arg by=0", "x", "float", 3,
     "[\"inf\",\"-inf\",\"nan\"]"},
    {"small_floats.cu --kernel halve --block 2 --arg x=3,0.2 --arg factor=0.5", "y", "half", 2,
     "[1.5,0.1]"},
    {"with_header.cu -Iinclude --kernel scale --arg y=1,2", "y", "float", 2, "[3,6]"},
    {"with_header.cu -I include --kernel in_header --block 2 --arch sm_80", "y", "float", 2,
     "[2,2]"},
    {"full_static_shared.cu --kernel k --block 2 --arg in=4,6", "out", "float", 2, "[6,null]"},
    {"shared_address_32bit.cu --kernel k --block 2 --arg in=4,6", "out", "float", 2, "[6,null]"},
    {"finite_loop_called_endless.cu --kernel k --n 64 --block 64", "counter", "int", 1,
     "[6400000]"},
    {"waits_for_earlier_block.cu --kernel k --block 1 --grid 2 --arg in=4,6", "out", "float", 2,
     "[0,4]"},
    {"grid_sync.cu --kernel rotate --block 2 --grid 2 --arg x=1,2,3,4", "x", "int", 4, "[2,3,4,1]"},
    {"host_function_named_as_macro.cu --kernel k --arg in=4", "out", "float", 1, "[4]"},
};

static void passes_and_shows_its_result(void **state)
{
    const struct result *row = *state;
    struct run run = inspect(arena_printf(test_arena(), "%s --format json", row->options));
    if (run.status)
        test_fail("%s%s", run.out, run.err);
    json_t *report = test_json(run.out);
    json_t *buffer = json_object_get(json_object_get(report, "buffers"), row->buffer);
    json_t *shown = row->buffer ? json_object_get(buffer, "values")
                                : json_object_get(json_object_get(report, "printed"), "text");
    json_t *wanted = json_array_get(test_json(arena_printf(test_arena(), "[%s]", row->values)), 0);
    if (!json_equal(shown, wanted))
        test_fail("wanted %s in:\n%s", row->values, run.out);
    assert_int_equal(json_array_size(json_object_get(report, "findings")), 0);
    assert_int_equal(json_is_object(json_object_get(report, "timing")), text_equal(device, "gpu"));
    if (row->buffer) {
        assert_string_equal(json_string_value(json_object_get(buffer, "type")), row->type);
        assert_int_equal(json_integer_value(json_object_get(buffer, "count")), row->count);
    }
}

static void random_input_is_shown_beside_its_result(void **state)
{
    (void)state;
    struct run run = inspect("any.cu --kernel twice --n 1000 --block 256 --format json");
    json_t *in, *out;
    int count;
    assert_int_equal(json_unpack(test_json(run.out), "{s:{s:{s:o}, s:{s:o, s:i}}}", "buffers", "in",
                                 "values", &in, "out", "values", &out, "count", &count),
                     0);
    assert_true(run.status == 0 && count == 1000 && json_array_size(out) == 64);
    assert_false(json_equal(json_array_get(in, 0), json_array_get(in, 1)));
    for (size_t i = 0; i < 64; i++)
        assert_true((float)json_number_value(json_array_get(out, i)) ==
                    2 * (float)json_number_value(json_array_get(in, i)));
}

static const struct message {
    const char *options;
    int status;
    const char *text;
} messages[] = {
    {"guards.cu --kernel never_stores --n 200", 0,
     "guards.cu:5:9: warning: the kernel ends without writing `c`"},
    {"guards.cu --kernel takes_pairs --n 200", 1, "`--arg a=random:COUNT`"},
    {"missing_waits.cu --kernel no_commit --n 64 --block 64 --arch sm_75", 1,
     "`__pipeline_commit()`"},
    {"missing_waits.cu --kernel wrong_group --n 64 --block 64 --arch sm_75", 1,
     "reads second[0] with no wait"},
    {"missing_waits.cu --kernel barrier_before_wait --n 64 --block 64 --arch sm_75", 1, "[race]"},
    {"missing_waits.cu --kernel no_commit --n 64 --block 64 --arch sm_80", 1,
     "`__pipeline_commit()`"},
    {"missing_waits.cu --kernel wrong_group --n 64 --block 64 --arch sm_80", 1,
     "reads second[0] with no wait"},
    {"missing_waits.cu --kernel barrier_before_wait --n 64 --block 64 --arch sm_80", 1, "[race]"},
    {"matrix_product.cu --kernel product --n 65536 --block 16,16 --grid 16,16 --arg side=256", 0,
     "float c[65536]  written"},
    {"any.cu --kernel saxpy --arg a=2 --arg x=1,2 --arg y=3,0.1", 0,
     "After the launch with `n = 2`, `a = 2`:\n  double x[2]  only read\n    1, 2\n"
     "  double y[2]  written\n    5, 4.1\n"},
    {"any.cu --kernel atomic_sum --n 9 --arg out=unset:9 --arg n=0", 0,
     "float out[9]  untouched\n    ?, ...\n  ? is a value that nothing has set.\n"},
    {"any.cu --kernel saxpy --n 8", 2, "add --arg a=VALUE"},
    {"any.cu --kernel by_value --n 8", 2,
     "--arg A.scale=VALUE --arg shift.x=VALUE --arg shift.y=VALUE --arg negate=VALUE"},
    {"any.cu --kernel 'spread<char, 1>' --n 300", 2, "add --arg value=VALUE"},
    {"any.cu --kernel reverse", 2, "add --shared BYTES"},
    {"any.cu --kernel rows", 2, "the elements of `each` hold pointers"},
    {"any.cu --kernel saxpy --arg alpha=2", 2, "no parameter `alpha`; it has n, a, x, y"},
    {"any.cu --kernel hello --arg n=2", 2, "`hello` has no parameters"},
    {"any.cu --kernel saxpy --arg a", 2, "--arg takes NAME=VALUE"},
    {"any.cu --kernel saxpy --arg a=1 --arg a=2", 2, "gives `a` twice"},
    {"any.cu --kernel saxpy --arg a=2,5", 2, "--arg a takes 1 number, not `2,5`"},
    {"any.cu --kernel saxpy --arg a=1e999", 2, "the type `double` cannot hold"},
    {"any.cu --kernel saxpy --arg n=1.5", 2, "the type `int` cannot hold"},
    {"any.cu --kernel saxpy --arg x=1,,2", 2, "has `` where a number belongs"},
    {"any.cu --kernel saxpy --arg x=rand:10", 2, "or random:COUNT, zeros:COUNT"},
    {"any.cu --kernel saxpy --arg x=zeros:-1", 2, "where the number of elements belongs"},
    {"any.cu --kernel saxpy --arg x=random:4:9..1", 2, "must rise"},
    {"any.cu --kernel saxpy --arg a=1 --arg x=zeros:2^40", 2, "too large to simulate"},
    {"any.cu --kernel hello --grid 2^31,65535,65535", 2, "--grid takes"},
    {"any.cu --kernel hello --grid 2^30,65535,65535", 2, "too large to simulate"},
    {"any.cu --kernel gray --arg pixels=1,2,3", 2, "needs 4 numbers for each `uchar4`"},
    {"any.cu --kernel gray --arg pixels=1,2,3,256", 2, "the type `uchar` cannot hold"},
    {"any.cu --kernel blur --arg mask=1,2,3,4", 2, "the variable has 3"},
    {"any.cu --kernel by_value --arg A=1,2,3,4", 2, "`--arg A.elements=random:1000`"},
    {"any.cu --kernel transpose --n 8 --block 8,8 --grid 1", 1, "`--arg from=random:COUNT`"},
    {"any.cu --kernel atomic_sum --n 8", 1, "`--arg out=zeros:1`"},
    {"any.cu --kernel nothing", 1, "[signature]"},
    {"with_header.cu --kernel scale", 1, "scale.cuh"},
    {"with_header.cu -I include --kernel in_header --n 3", 1, "include/scale.cuh:10:"},
};

/* Prose is wrapped, so it is also tried with its lines joined. */
static void says_what_is_so(void **state)
{
    const struct message *row = *state;
    struct run run = inspect(row->options);
    const char *said = arena_printf(test_arena(), "%s%s", run.out, run.err);
    assert_int_equal(run.status, row->status);
    while (!strstr(said, row->text) && strchr(said, '\n'))
        said = test_replace(said, strstr(said, "\n  ") == strchr(said, '\n') ? "\n  " : "\n", " ");
    assert_contains(said, row->text);
}

static void a_loose_guard_is_no_reason_for_a_larger_buffer(void **state)
{
    (void)state;
    struct run run = inspect("guards.cu --kernel one_too_many --n 200");
    assert_contains(run.out, "reads a[200]");
    assert_lacks(run.out, "--arg");
}

static void advice_assumes_no_reduction(void **state)
{
    (void)state;
    struct run run = inspect("any.cu --kernel unguarded --n 100 --block 64");
    static const char *const words[] = {"changes nothing", "each block", "total", "lesson"};
    assert_int_equal(run.status, 1);
    assert_contains(run.out, "reads in[100], but `in` has only 100 elements");
    for (size_t i = 0; i < COUNT_OF(words); i++)
        assert_lacks(run.out, words[i]);
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(random_input_is_shown_beside_its_result),
        cmocka_unit_test(a_loose_guard_is_no_reason_for_a_larger_buffer),
        cmocka_unit_test(advice_assumes_no_reduction),
    };
    struct error err;
    if (argc == 1)
        return cmocka_run_group_tests(tests, NULL, NULL) + RUN_ROWS(messages, says_what_is_so) +
               RUN_ROWS(results, passes_and_shows_its_result);
    device = argv[1];
    if (!gpu_usable_devices(test_arena(), &err).count)
        return TEST_SKIPPED;
    return RUN_ROWS(results, passes_and_shows_its_result);
}
