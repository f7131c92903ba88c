#include "cli/teaching.h"

#include <stdlib.h>
#include <string.h>

#include "classroom/overview.h"
#include "classroom/publish.h"

static enum status add_lesson(struct invocation *call, struct assignment *assignment,
                              const char *name)
{
    const struct lesson *lesson;
    enum status status =
        course_lesson(call->arena, assignment->course, name, &lesson, &call->error);
    if (status != STATUS_OK)
        return status;
    for (size_t i = 0; i < assignment->lesson_count; i++)
        if (text_equal(assignment->lessons[i]->name, lesson->name))
            return STATUS_OK;
    *ARENA_PUSH(call->arena, assignment->lessons, assignment->lesson_count) = lesson;
    return STATUS_OK;
}

enum status teaching_lessons(struct invocation *call, const struct course *course,
                             struct string_list usual, struct assignment *out)
{
    struct string_list names = {0};
    *out = (struct assignment){.course = course};
    for (size_t i = 0; i < call->option_count; i++) {
        if (!text_equal(call->options[i].name, "lesson"))
            continue;
        char *rest = NULL;
        for (char *name = strtok_r(arena_strdup(call->arena, call->options[i].value), ", ", &rest);
             name; name = strtok_r(NULL, ", ", &rest))
            *ARENA_PUSH(call->arena, names.items, names.count) = name;
    }
    if (!cli_option(call, "lesson"))
        names = usual;
    if (!names.count && text_equal(call->command->name, "export"))
        return error_set(&call->error, STATUS_BAD_INPUT, "there is no lesson to export");
    if (!names.count)
        return error_set(&call->error, STATUS_BAD_INPUT, "there is no lesson to grade");
    enum status status = STATUS_OK;
    for (size_t i = 0; status == STATUS_OK && i < names.count; i++)
        status = add_lesson(call, out, names.items[i]);
    return status;
}

enum status teaching_roster(struct invocation *call, const struct assignment *assignment,
                            struct cohort *cohort, struct roster **out)
{
    const char *path = cli_option(call, "roster"), *column = cli_option(call, "column");
    *out = NULL;
    if (!path)
        return column ? error_set(&call->error, STATUS_BAD_INPUT, "--column needs --roster FILE")
                      : STATUS_OK;
    *out = ARENA_NEW(call->arena, struct roster);
    enum status status = roster_read(call->arena, path, column, assignment, *out, &call->error);
    return status == STATUS_OK ? roster_match(call->arena, *out, cohort, &call->error) : status;
}

enum status teaching_adjust(struct invocation *call, struct adjustments *adjustments)
{
    struct string_list files = cli_options(call, "overrides");
    const char *penalty = cli_option(call, "late-penalty");
    if (files.count > 1)
        return error_set(&call->error, STATUS_BAD_INPUT,
                         "give one --overrides file at a time; what earlier ones set is kept");
    enum status status =
        penalty ? adjustments_set_penalty(adjustments, penalty, &call->error) : STATUS_OK;
    if (status == STATUS_OK && files.count)
        status = adjustments_read_overrides(adjustments, files.items[0], &call->error);
    if (status == STATUS_OK)
        adjustments_settle(adjustments, cli_option(call, "roster") != NULL);
    return status;
}

const char *teaching_absolute(struct invocation *call, const char *path)
{
    const char *absolute = path_resolved(call->arena, path);
    return absolute ? absolute : path;
}

const char *teaching_program(struct invocation *call)
{
    const char *program;
    struct error ignored; /* the name will do in advice */
    path_of_program(call->arena, &program, &ignored);
    return program;
}

enum exit_status teaching_publish(struct invocation *call, struct gradebook *book,
                                  struct roster *roster)
{
    struct activity activity = cli_activity();
    activity_tell(&activity, "writing the reports");
    enum status status = gradebook_open(book, &call->error);
    if (status == STATUS_OK)
        status = publish(book, roster, teaching_program(call), &call->error);
    if (status == STATUS_OK) {
        struct buffer out = {0};
        overview_grades(&out, &call->terminal, book, roster);
        cli_print(&out);
    }
    gradebook_close(book);
    return status == STATUS_OK ? EXIT_PASSED : cli_fail(call);
}
