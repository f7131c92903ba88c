/* api_work.c: the working copy, which the terminal may be editing too, and where the user left off.
 * Text that a save replaces unseen, or that is refused, is kept as a version. */
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>
#include <unistr.h>

#include "base/encoding.h"
#include "base/say.h"
#include "classroom/json_file.h"
#include "student/exercise.h"
#include "student/progress_file.h"
#include "student/tutor/model.h"
#include "views/report/json.h"
#include "web/api.h"
#include "web/versions.h"

enum {
    SECONDS_BETWEEN_VERSIONS = 60,
    LARGE_CUT_BYTES = 200,
    MOST_BYTES_AT_ONCE = 64 << 10,
    MOST_PLACE_BYTES = 64 << 10,             /* as it is stored, indented */
    MOST_READ_BYTES = 4 * SOURCE_MOST_BYTES, /* so that a file over the limit can be cut down */
};

json_t *state_read(struct arena *arena, const struct course *course, const char *name)
{
    json_t *document;
    struct error ignored;
    json_file_read(state_folder_path(arena, course, name), &document, &ignored);
    return document;
}

void api_session(struct request *request, struct reply *reply)
{
    static const char *const roles[] = {"learner", "student", "instructor"};
    const struct user *user = &request->user;
    json_t *kept = state_read(request->arena, &request->course, "place.json");
    struct tutor_model model;
    bool has_model = tutor_model_from_environment(&model);
    reply_json(reply,
               json_pack("{s:i, s:s, s:o, s:o, s:s, s:b, s:b, s:o, s:O?, s:i}", "schema",
                         REPORT_SCHEMA, "role", roles[user->role], "id", report_json_text(user->id),
                         "name", report_json_text(user->name), "workspace",
                         hash_bytes(user->workspace, strlen(user->workspace)).hex, "gpu",
                         request->settings->has_gpu, "model", has_model, "model_notice",
                         report_json_text(has_model ? tutor_model_disclosure(request->arena, &model)
                                                    : NULL),
                         "place", json_object_get(kept, "place"), "most_file_bytes",
                         SOURCE_MOST_BYTES));
    json_decref(kept);
}

void api_put_place(struct request *request, struct reply *reply)
{
    if (json_dumpb(request->input, NULL, 0, JSON_INDENT(2)) > MOST_PLACE_BYTES) {
        reply_refuse(reply, REFUSE_TOO_LARGE, say_text("This is nested too deeply."));
        return;
    }
    json_t *document = json_pack("{s:i, s:I, s:O}", "schema", JSON_FILE_SCHEMA, "time",
                                 (json_int_t)time(NULL), "place", request->input);
    const char *path = state_folder_path(request->arena, &request->course, "place.json");
    if (!reply_failed(reply, request, json_file_write(path, document, &request->error)))
        reply_json(reply, json_object());
}

/* The skeleton stands in for a file that is not there yet. */
static enum status read_work(struct request *request, struct bytes *out)
{
    const struct lesson *lesson = request->lesson;
    enum status status =
        file_read(request->arena, lesson->exercise, MOST_READ_BYTES, out, &request->error);
    if (status == STATUS_NOT_FOUND)
        return lesson_skeleton(request->arena, lesson, lesson->language, out, &request->error);
    return status;
}

/* An untouched skeleton is shown in the request's language. Its ETag stays that of the file, so a
 * change of language is never a conflict. */
static const struct bytes *as_shown(struct request *request, struct bytes *work)
{
    exercise_translate(request->arena, request->lesson, work);
    return work;
}

enum status work_load(struct request *request, const struct source **out)
{
    struct arena *arena = request->arena;
    struct bytes work;
    enum status status =
        request->visits ? STATUS_OK : exercise_ensure(arena, request->lesson, &request->error);
    if (status == STATUS_OK)
        status = read_work(request, &work);
    if (status != STATUS_OK)
        return status;
    const struct bytes *shown = as_shown(request, &work);
    *out = source_from_bytes(arena, path_for_display(arena, request->lesson->exercise), shown->data,
                             shown->size);
    return STATUS_OK;
}

static void set_etag(struct reply *reply, const struct bytes *work)
{
    snprintf(reply->etag, sizeof reply->etag, "\"%s\"", hash_bytes(work->data, work->size).hex);
}

/* A proxy that compresses makes a tag weak, and the header may list several. */
static bool lists_etag(const char *header, const struct reply *reply)
{
    return header && strstr(header, reply->etag);
}

static bool is_utf8_text(const struct bytes *bytes)
{
    return strlen(bytes->data) == bytes->size && !u8_check((uint8_t *)bytes->data, bytes->size);
}

static enum status as_text(struct request *request, const struct bytes *bytes, const char **out)
{
    *out = is_utf8_text(bytes) ? bytes->data
                               : encoding_to_utf8(request->arena, bytes->data, bytes->size);
    return *out ? STATUS_OK : error_set(&request->error, STATUS_BAD_INPUT, "this file is not text");
}

static void reply_text(struct request *request, const struct bytes *bytes, struct reply *reply)
{
    const char *text;
    if (reply_failed(reply, request, as_text(request, bytes, &text)))
        return;
    reply->status = 200;
    reply->is_text = true;
    buffer_puts(&reply->body, text);
}

/* Every open page polls this, so the usual file is not worth a worker. */
void api_get_file(struct request *request, struct reply *reply)
{
    struct bytes work;
    struct stat info;
    bool in_server = !request->channel;
    if ((in_server && stat(request->lesson->exercise, &info) == 0 &&
         info.st_size > MOST_BYTES_AT_ONCE) ||
        reply_failed(reply, request, read_work(request, &work)) ||
        (in_server && !is_utf8_text(&work)))
        return;
    set_etag(reply, &work);
    if (lists_etag(request->if_none_match, reply))
        reply->status = 304;
    else
        reply_text(request, as_shown(request, &work), reply);
}

static json_t *work_json(struct request *request, struct bytes *work, struct reply *reply)
{
    const char *text;
    set_etag(reply, work);
    as_text(request, as_shown(request, work), &text);
    return json_pack("{s:s, s:s?}", "etag", reply->etag, "text", text);
}

static bool is_worth_keeping(const struct request *request, const struct bytes *work)
{
    struct versions versions = versions_list(request);
    return !versions.count || request->body.size + LARGE_CUT_BYTES < work->size ||
           versions.items->milliseconds / 1000 + SECONDS_BETWEEN_VERSIONS <= (uint64_t)time(NULL);
}

static enum status replace_work(struct request *request, struct reply *reply)
{
    const struct bytes *text = &request->body;
    struct bytes work;
    enum status status = read_work(request, &work);
    if (status != STATUS_OK)
        return status;
    set_etag(reply, &work);
    bool is_blind = !request->if_match || text_equal(request->if_match, "*");
    bool is_same = work.size == text->size && memcmp(work.data, text->data, work.size) == 0;
    if (!is_blind && !lists_etag(request->if_match, reply)) {
        if (!is_same)
            versions_keep(request, text,
                          "conflict"); /* the sender still has it, should this fail */
        reply_refuse_with(reply, REFUSE_CONFLICT,
                          say_text("The file has been changed somewhere else."),
                          work_json(request, &work, reply));
        return STATUS_OK;
    }
    if (!is_same && (is_blind || is_worth_keeping(request, &work)))
        status = versions_keep(request, &work, is_blind ? "overwritten" : "edit");
    const char *target =
        path_resolved(request->arena, request->lesson->exercise); /* a link stays one */
    if (status == STATUS_OK && (!is_same || !target))
        status = file_write(target ? target : request->lesson->exercise, text->data, text->size,
                            &request->error);
    if (status == STATUS_OK) {
        set_etag(reply, text);
        reply_json(reply, json_pack("{s:s}", "etag", reply->etag));
    }
    return status;
}

static enum status reset_work(struct request *request, struct reply *reply)
{
    const char *backup;
    struct bytes work;
    enum status status =
        exercise_reset(request->arena, &request->course, request->lesson, &backup, &request->error);
    if (status == STATUS_OK)
        status = read_work(request, &work);
    if (status == STATUS_OK)
        reply_json(reply, work_json(request, &work, reply));
    versions_trim(request);
    return status;
}

/* Another server may share the folder. */
static void under_lock(struct request *request, struct reply *reply,
                       enum status (*change)(struct request *request, struct reply *reply))
{
    int lock;
    if (reply_failed(reply, request,
                     state_folder_lock(request->arena, &request->course, &lock, &request->error)))
        return;
    reply_failed(reply, request, change(request, reply));
    close(lock);
}

void api_put_file(struct request *request, struct reply *reply)
{
    const char *text;
    if (!reply_failed(reply, request, as_text(request, &request->body, &text)))
        under_lock(request, reply, replace_work);
}

void api_reset(struct request *request, struct reply *reply)
{
    under_lock(request, reply, reset_work);
}

void api_versions(struct request *request, struct reply *reply)
{
    struct versions versions = versions_list(request);
    json_t *list = json_array();
    for (size_t i = 0; i < versions.count; i++) {
        const struct version *version = &versions.items[i];
        json_array_append_new(list,
                              json_pack("{s:o, s:I, s:I, s:o}", "id", report_json_text(version->id),
                                        "time", (json_int_t)(version->milliseconds / 1000), "bytes",
                                        (json_int_t)version->bytes, "reason",
                                        report_json_text(version->reason)));
    }
    reply_json(reply, json_pack("{s:o}", "versions", list));
}

void api_version(struct request *request, struct reply *reply)
{
    struct versions versions = versions_list(request);
    struct bytes text;
    size_t i = 0;
    while (i < versions.count && !text_equal(versions.items[i].id, request->item))
        i++;
    if (i == versions.count)
        reply_refuse(reply, REFUSE_NOT_FOUND, say_text("There is no such version."));
    else if (!reply_failed(reply, request,
                           file_read(request->arena, versions.items[i].path, MOST_READ_BYTES, &text,
                                     &request->error)))
        reply_text(request, &text, reply);
}
