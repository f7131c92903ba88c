/* support.h: what most tests need: cmocka, a scratch folder, and a way to run programs. */
#ifndef WARPLINGS_TESTS_SUPPORT_H
#define WARPLINGS_TESTS_SUPPORT_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <jansson.h>

#include "base/file.h"

enum {
    TEST_SKIPPED = 77
}; /* main's result where the machine lacks what the test needs */

/* Both last until the test program ends. */
struct arena *test_arena(void);
const char *test_folder(void); /* a new empty one each time */

const char *project_path(const char *relative);
const char *test_read(const char *path);
/* Writes folder/name, making folders as needed, and returns that path. */
const char *test_write(const char *folder, const char *name, const char *text);
/* `text` with the first `old` replaced; there must be one. */
const char *test_replace(const char *text, const char *old, const char *replacement);
/* A scratch course: the project's lessons and solutions, and no working copies or progress. */
const char *test_course(void);

struct run {
    int status; /* 128 + the signal, if one ended it */
    const char *out, *err;
};

/* Runs a shell command with no input. */
struct run run_shell(const char *format, ...) PRINTF_LIKE(1, 2);
/* Runs warplings in `folder`; the rest is its arguments, as the shell reads them. */
struct run run_warplings(const char *folder, const char *format, ...) PRINTF_LIKE(2, 3);
json_t *test_json(const char *text);

/* Unlike cmocka's own failures, these are known to analyzers not to return. */
_Noreturn void test_fail(const char *format, ...) PRINTF_LIKE(1, 2);
#define assert_ok(status, err) ((status) == STATUS_OK ? (void)0 : test_fail("%s", (err)->message))
#define assert_present(pointer) ((pointer) ? (void)0 : test_fail("%s is NULL", #pointer))
void assert_contains(const char *text, const char *part);
void assert_lacks(const char *text, const char *part);
void assert_fits_terminal(const char *text); /* no line is too wide */

/* Runs `test` once for each row of a table whose rows begin with their name. */
#define RUN_ROWS(rows, test) run_rows(#test, (rows), COUNT_OF(rows), sizeof *(rows), (test))
int run_rows(const char *group, const void *rows, size_t count, size_t row_size,
             CMUnitTestFunction test);

#endif
