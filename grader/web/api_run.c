/* api_run.c: the requests that compile the user's file. It is always read as a submission, so that
 * no header of the machine's is opened, and no host code is run. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "base/random.h"
#include "base/say.h"
#include "classroom/json_file.h"
#include "course/grade/check.h"
#include "student/debugger/debugger.h"
#include "student/progress_file.h"
#include "student/study.h"
#include "student/tutor/tutor.h"
#include "views/report/json_lesson.h"
#include "web/api.h"
#include "web/versions.h"

enum {
    MOST_COMMANDS = 64,
    SECONDS_A_DAY = 24 * 60 * 60,
};

static enum status read_seed(struct request *request, uint64_t *out)
{
    const json_t *seed = json_object_get(request->input, "seed");
    *out = json_is_integer(seed) ? (uint64_t)json_integer_value(seed) : random_short_seed();
    if (seed && !json_is_null(seed) && (!json_is_integer(seed) || json_integer_value(seed) < 0))
        return error_set(&request->error, STATUS_BAD_INPUT, "`seed` takes a whole number");
    return STATUS_OK;
}

static enum status read_check(struct request *request, struct check_request *check)
{
    const char *device = request_text(request, "device");
    *check = (struct check_request){.lesson = request->lesson,
                                    .part = request_text(request, "part"),
                                    .only_case = request_text(request, "case"),
                                    .device = text_equal(device, "cpu")   ? DEVICE_CPU
                                              : text_equal(device, "gpu") ? DEVICE_GPU
                                                                          : DEVICE_AUTO};
    if (device && check->device == DEVICE_AUTO && !text_equal(device, "auto"))
        return error_set(&request->error, STATUS_BAD_INPUT, "`device` takes auto, gpu or cpu");
    if (request_flag(request, "pictures"))
        check->recordings = request_flag(request, "reference") ? RECORD_WITH_REFERENCE : RECORD_ALL;
    check->reference_metrics = request_flag(request, "reference");
    if (request->user.role == ROLE_LEARNER) { /* nobody else has a terminal */
        const char *key = request->lesson->key;
        check->replay_command = arena_printf(request->arena, "warplings check %s", key);
        check->debug_command = arena_printf(request->arena, "warplings debug %s", key);
    }
    enum status status = read_seed(request, &check->seed);
    return status == STATUS_OK ? work_load(request, &check->source) : status;
}

static void keep_first_pass(struct request *request, const struct verdict *verdict)
{
    struct progress progress;
    bool is_first = false;
    int lock;
    progress_load(request->arena, &request->course, &progress);
    for (size_t i = 0; i < verdict->part_count; i++) {
        const struct part_record *record =
            progress_find(&progress, request->lesson, verdict->parts[i].part);
        is_first |= verdict->parts[i].status == PART_PASSED && !(record && record->ever_passed);
    }
    if (!is_first ||
        state_folder_lock(request->arena, &request->course, &lock, &request->error) != STATUS_OK)
        return;
    char *text = arena_strdup(request->arena, verdict->source->text);
    versions_keep(request, &(struct bytes){text, strlen(text)}, "pass");
    close(lock);
}

void api_check(struct request *request, struct reply *reply)
{
    struct check_request check;
    struct verdict verdict;
    const char *notice = NULL;
    if (reply_failed(reply, request, read_check(request, &check)) ||
        reply_failed(reply, request,
                     grade_check(request->arena, &check, &verdict, &request->error)))
        return;
    if (!request->visits && !check.only_case) {
        keep_first_pass(request, &verdict);
        notice = study_save_verdict(request->arena, &request->course, &verdict);
        if (request->user.role == ROLE_STUDENT)
            class_note_check(request, &verdict);
    }
    json_t *document = report_json_verdict(&verdict);
    json_object_set_new(document, "standing", lesson_standing_json(request));
    for (size_t i = 0; check.recordings && i < verdict.part_count; i++)
        json_object_set_new(json_array_get(json_object_get(document, "parts"), i), "pictures",
                            report_json_pictures(&verdict.parts[i]));
    reply_noticed(reply, document, notice);
}

/* Adds to the student's calls of today. False if that passes the limit, or cannot be noted. */
static bool count_model_calls(struct request *request, int more)
{
    static const char name[] = "model-calls.json";
    struct error ignored;
    int lock;
    if (request->user.role != ROLE_STUDENT)
        return true;
    if (state_folder_lock(request->arena, &request->course, &lock, &ignored) != STATUS_OK)
        return false;
    json_t *kept = state_read(request->arena, &request->course, name);
    json_int_t day = time(NULL) / SECONDS_A_DAY, calls = more;
    if (json_integer_value(json_object_get(kept, "day")) == day)
        calls += json_integer_value(json_object_get(kept, "calls"));
    json_decref(kept);
    bool counted = calls >= 0 && calls <= request->settings->model_calls &&
                   json_file_write(state_folder_path(request->arena, &request->course, name),
                                   json_pack("{s:i, s:I, s:I}", "schema", JSON_FILE_SCHEMA, "day",
                                             day, "calls", calls),
                                   &ignored) == STATUS_OK;
    close(lock);
    return counted;
}

/* A call is counted before it is made, since this worker may be killed while it waits. */
void api_ask(struct request *request, struct reply *reply)
{
    const json_t *question = json_object_get(request->input, "question");
    struct tutor_request asking = {.course = &request->course,
                                   .lesson = request->lesson,
                                   .part = request_text(request, "part"),
                                   .question = json_string_value(question),
                                   .show_edit = request_flag(request, "show_edit")};
    struct tutor_model model;
    struct tutor_answer answer = {0};
    if (question && !json_is_null(question) && !asking.question) {
        reply_refuse(reply, REFUSE_BAD_REQUEST,
                     say(request->arena, "The value of `%s` has the wrong type.", "question"));
        return;
    }
    if (reply_failed(reply, request, work_load(request, &asking.source)))
        return;
    bool has_model = tutor_model_from_environment(&model);
    asking.model = has_model && count_model_calls(request, 1) ? &model : NULL;
    enum status status = tutor_ask(request->arena, &asking, &answer, &request->error);
    if (asking.model && !answer.asked_model)
        count_model_calls(request, -1);
    if (has_model && !asking.model && asking.question && !answer.notice)
        answer.notice = say_text("You have no more questions to the model today, so this answer "
                                 "is the built-in tutor's.");
    if (!reply_failed(reply, request, status))
        reply_json(reply, tutor_answer_json(&answer));
}

static void answer_commands(struct debugger *debugger, const json_t *input, struct reply *reply)
{
    const char *command = json_string_value(json_object_get(input, "command"));
    const json_t *commands = json_object_get(input, "commands");
    size_t count = json_array_size(commands);
    bool is_list = count && count <= MOST_COMMANDS;
    for (size_t i = 0; i < count; i++)
        is_list &= json_is_string(json_array_get(commands, i));
    if (command) {
        reply_exact(reply, debugger_command(debugger, command));
    } else if (is_list) {
        json_t *answers = json_array();
        for (size_t i = 0; i < count; i++)
            json_array_append_new(
                answers,
                debugger_command(debugger, json_string_value(json_array_get(commands, i))));
        reply_exact(reply, json_pack("{s:o}", "answers", answers));
    } else {
        reply_refuse(reply, REFUSE_BAD_REQUEST,
                     say_text("Give a `command`, or a list of at most 64 `commands`."));
    }
}

void api_debug(struct request *request, struct reply *reply)
{
    struct session_request session = {.lesson = request->lesson,
                                      .part = request_text(request, "part"),
                                      .only_case = request_text(request, "case"),
                                      .input = request_text(request, "input")};
    const json_t *number = json_object_get(request->input, "example");
    struct inspect_request example;
    struct debugger *debugger;
    session.kernel = json_is_integer(number) ? &example : NULL;
    if (reply_failed(reply, request, read_seed(request, &session.seed)) ||
        reply_failed(reply, request,
                     session.kernel
                         ? example_read(request, (uint64_t)json_integer_value(number), &example)
                         : work_load(request, &session.source)) ||
        reply_failed(reply, request,
                     debugger_open(request->arena, &session, &debugger, &request->error)))
        return;
    reply_exact(reply, json_pack("{s:s, s:o}", "session", request->item, "answer",
                                 debugger_command(debugger, "info")));
    FILE *lines = fdopen(request->channel, "r");
    char *line = NULL;
    size_t capacity = 0;
    while (reply_send(request->channel, reply) && lines && getline(&line, &capacity, lines) > 0) {
        json_t *input = json_loads(line, 0, NULL);
        answer_commands(debugger, input, reply);
        json_decref(input);
    }
    free(line);
    debugger_close(debugger);
}
