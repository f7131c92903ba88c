#include "student/exercise.h"

#include <string.h>

#include "base/encoding.h"
#include "base/file.h"
#include "engine/source/comment.h"
#include "student/clone.h"
#include "student/progress_file.h"

enum {
    MOST_BACKUP_BYTES = 1 << 28
};

static bool same_bytes(const struct bytes *a, const struct bytes *b)
{
    return a->size == b->size && memcmp(a->data, b->data, a->size) == 0;
}

enum status exercise_ensure(struct arena *arena, const struct lesson *lesson, struct error *err)
{
    if (file_exists(lesson->exercise))
        return STATUS_OK;
    struct bytes skeleton;
    bool written;
    enum status status = lesson_skeleton(arena, lesson, lesson->language, &skeleton, err);
    if (status == STATUS_OK)
        status = file_write_new(arena, lesson->exercise, &skeleton, &written, err);
    if (status != STATUS_OK)
        error_format(err, "cannot make your working copy %s: %s",
                     path_for_display(arena, lesson->exercise), err->message);
    return status;
}

enum status exercise_load(struct arena *arena, const struct lesson *lesson,
                          const struct source **out, struct error *err)
{
    enum status status = exercise_ensure(arena, lesson, err);
    if (status != STATUS_OK)
        return status;
    return source_load(arena, path_for_display(arena, lesson->exercise), out, err);
}

static const char *plain_text(struct arena *arena, const struct bytes *file)
{
    const char *text = encoding_to_utf8(arena, file->data, file->size);
    return text ? text : "";
}

bool exercise_translate(struct arena *arena, const struct lesson *lesson, struct bytes *work)
{
    struct bytes english, wanted, other;
    struct error ignored;
    /* Languages differ only in comments, so work that has been begun needs none of them loaded. */
    if (lesson_skeleton(arena, lesson, LANGUAGE_ENGLISH, &english, &ignored) != STATUS_OK ||
        !text_equal(comments_removed(arena, plain_text(arena, work), "//"),
                    comments_removed(arena, plain_text(arena, &english), "//")) ||
        lesson_skeleton(arena, lesson, lesson->language, &wanted, &ignored) != STATUS_OK ||
        same_bytes(work, &wanted))
        return false;
    for (const struct language *each = all_languages; each->code; each++) {
        if (each != lesson->language &&
            lesson_skeleton(arena, lesson, each, &other, &ignored) == STATUS_OK &&
            same_bytes(work, &other)) {
            *work = wanted;
            return true;
        }
    }
    return false;
}

bool exercise_awaits_translation(struct arena *arena, const struct lesson *lesson)
{
    struct bytes work;
    struct error ignored;
    return file_read(arena, lesson->exercise, SOURCE_MOST_BYTES, &work, &ignored) == STATUS_OK &&
           exercise_translate(arena, lesson, &work);
}

/* How many of a skeleton's lines the work still has, which tells what language it was begun in. */
static size_t lines_in_common(const char *skeleton, const char *work)
{
    size_t count = 0, size = strlen(work);
    for (const char *line = skeleton; *line; line = text_next_line(line))
        count += memmem(work, size, line, strcspn(line, "\r\n")) != NULL;
    return count;
}

const char *exercise_missed_translation(struct arena *arena, const struct lesson *lesson)
{
    const char *wanted = translation_code(&lesson->translation, lesson->skeleton);
    struct source *work;
    struct bytes other;
    struct error ignored;
    if (!wanted || source_read(arena, lesson->exercise, &work, &ignored) != STATUS_OK)
        return NULL;
    size_t kept = lines_in_common(wanted, work->text);
    for (const struct language *language = all_languages; language->code; language++)
        if (lesson_skeleton(arena, lesson, language, &other, &ignored) == STATUS_OK &&
            lines_in_common(other.data, work->text) > kept)
            return wanted;
    return NULL;
}

static enum status back_up(struct arena *arena, const struct course *course,
                           const struct lesson *lesson, const struct bytes *work,
                           const char **backup, struct error *err)
{
    enum status status = STATUS_OK;
    bool written = false;
    for (unsigned number = 1; status == STATUS_OK && !written; number++) {
        *backup = state_folder_path(arena, course,
                                    arena_printf(arena, "backups/%s.%u.cu", lesson->name, number));
        status = file_write_new(arena, *backup, work, &written, err);
    }
    return status;
}

enum status exercise_reset(struct arena *arena, const struct course *course,
                           const struct lesson *lesson, const char **backup, struct error *err)
{
    struct bytes skeleton, work;
    *backup = NULL;
    enum status status = exercise_ensure(arena, lesson, err);
    if (status == STATUS_OK)
        status = lesson_skeleton(arena, lesson, lesson->language, &skeleton, err);
    if (status == STATUS_OK)
        status = file_read(arena, lesson->exercise, MOST_BACKUP_BYTES, &work, err);
    if (status != STATUS_OK)
        return status;
    if (same_bytes(&work, &skeleton))
        return STATUS_OK;
    if (!exercise_translate(arena, lesson, &work))
        status = back_up(arena, course, lesson, &work, backup, err);
    if (status == STATUS_OK)
        status = file_write(lesson->exercise, skeleton.data, skeleton.size, err);
    if (status != STATUS_OK)
        error_format(err, "%s; your file is unchanged", err->message);
    return status;
}

/* The skeleton in one language: as it is, and as the working copy last followed it. */
struct edition {
    const struct language *language;
    struct bytes skeleton;
    struct bytes base; /* no data if it is unknown */
    const char *base_path;
};

struct editions {
    struct edition *items; /* English first */
    size_t count;
};

static bool has_changed(const struct edition *edition)
{
    return !edition->base.data || !same_bytes(&edition->base, &edition->skeleton);
}

/* A translation that is outdated, or can no longer be read, leaves the skeleton in English. That is
 * no reason to change a comment whose English is as it was. */
static void keep_translated_comments(struct arena *arena, const struct course *course,
                                     const struct lesson *lesson, const struct edition *english,
                                     struct edition *edition)
{
    const char *earlier = NULL, *translated = NULL;
    if (!has_changed(english)) {
        edition->skeleton = edition->base;
    } else if (english->base.data && !same_bytes(&edition->base, &english->base)) {
        earlier = plain_text(arena, &english->base);
        translated = plain_text(arena, &edition->base);
    } else { /* after a plain `git pull`, only Git has the English that was translated */
        struct phrases code =
            translation_load(arena, lesson->folder, TRANSLATION_OF_LESSON, edition->language).code;
        struct string_list history = code.count
                                         ? clone_history(arena, course->root, lesson->skeleton)
                                         : (struct string_list){0};
        for (size_t i = 0; !translated && i < history.count; i++) {
            earlier = history.items[i];
            translated = phrases_find(&code, hash_bytes(earlier, strlen(earlier)).hex);
        }
    }
    if (!translated)
        return;
    const char *text =
        comments_carried(arena, plain_text(arena, &english->skeleton), earlier, translated);
    edition->skeleton = (struct bytes){arena_strdup(arena, text), strlen(text)};
}

/* A language that has no base of its own had the English skeleton. */
static enum status load_editions(struct arena *arena, const struct course *course,
                                 const struct lesson *lesson, struct editions *out,
                                 struct error *err)
{
    const char *path =
        state_folder_path(arena, course, arena_printf(arena, "skeletons/%s.cu", lesson->name));
    enum status status = STATUS_OK;
    for (const struct language *each = all_languages; status == STATUS_OK && each->code; each++) {
        struct edition edition = {.language = each,
                                  .base = out->count ? out->items[0].base : (struct bytes){0},
                                  .base_path = translation_path(arena, path, each)};
        status = lesson_skeleton(arena, lesson, each, &edition.skeleton, err);
        if (status == STATUS_OK && file_exists(edition.base_path))
            status = file_read(arena, edition.base_path, SOURCE_MOST_BYTES, &edition.base, err);
        if (status == STATUS_OK && out->count &&
            same_bytes(&edition.skeleton, &out->items->skeleton))
            keep_translated_comments(arena, course, lesson, out->items, &edition);
        *ARENA_PUSH(arena, out->items, out->count) = edition;
    }
    return status;
}

static enum status keep_editions(const struct editions *editions, struct error *err)
{
    enum status status = STATUS_OK;
    for (size_t i = 0; status == STATUS_OK && i < editions->count; i++) {
        const struct edition *edition = &editions->items[i];
        if (!i || file_exists(edition->base_path) ||
            !same_bytes(&edition->skeleton, &editions->items[0].skeleton))
            status =
                file_write(edition->base_path, edition->skeleton.data, edition->skeleton.size, err);
    }
    return status;
}

/* A plain `git pull` changes the skeleton without us. */
static struct string_list skeleton_history(struct arena *arena, const struct course *course,
                                           const struct lesson *lesson,
                                           const struct language *language)
{
    if (language == LANGUAGE_ENGLISH)
        return clone_history(arena, course->root, lesson->skeleton);
    const char *path =
        translation_path(arena, path_join(arena, lesson->folder, TRANSLATION_OF_LESSON), language);
    struct string_list files = {0}, texts = {0};
    if (file_exists(path))
        files = clone_history(arena, course->root, path);
    for (size_t i = 0; i < files.count; i++) {
        struct phrases code = translation_parse(arena, files.items[i]).code;
        if (code.count && !string_list_has(&texts, code.items[0].text))
            *ARENA_PUSH(arena, texts.items, texts.count) = code.items[0].text;
    }
    return texts;
}

static const struct source *add_earlier(struct arena *arena, struct merge_request *request,
                                        const char *text, size_t size)
{
    const struct source *source = source_from_bytes(arena, "", text, size);
    *ARENA_PUSH(arena, request->earlier, request->earlier_count) = source;
    return source;
}

/* Lists the earlier skeletons of every language, and aims at the language that is most like the
 * work. Returns that one. */
static const struct edition *aim_merge(struct arena *arena, const struct course *course,
                                       const struct lesson *lesson, const struct editions *editions,
                                       struct merge_request *request)
{
    const char *work = source_from_bytes(arena, "", request->work.data, request->work.size)->text;
    const struct edition *chosen = editions->items;
    size_t most = 0;
    for (size_t i = 0; i < editions->count; i++) {
        const struct edition *edition = &editions->items[i];
        size_t first = request->earlier_count;
        const struct source *base =
            edition->base.data ? add_earlier(arena, request, edition->base.data, edition->base.size)
                               : NULL;
        struct string_list history = skeleton_history(arena, course, lesson, edition->language);
        for (size_t h = 0; h < history.count; h++)
            add_earlier(arena, request, history.items[h], strlen(history.items[h]));
        size_t kept = lines_in_common(edition->skeleton.data, work);
        for (size_t e = first; e < request->earlier_count; e++) {
            size_t common = lines_in_common(request->earlier[e]->text, work);
            kept = common > kept ? common : kept;
        }
        if (i && kept <= most)
            continue;
        most = kept;
        chosen = edition;
        request->base = base;
    }
    request->skeleton =
        source_from_bytes(arena, lesson->skeleton, chosen->skeleton.data, chosen->skeleton.size);
    return chosen;
}

static enum status merge_work(struct arena *arena, const struct course *course,
                              const struct lesson *lesson, const struct editions *editions,
                              struct exercise_change *out, struct error *err)
{
    struct merge_request request = {0};
    enum status status = file_read(arena, lesson->exercise, MOST_BACKUP_BYTES, &request.work, err);
    if (status != STATUS_OK || !has_changed(aim_merge(arena, course, lesson, editions, &request)))
        return status;
    out->stuck = !source_merge(arena, &request, &out->merged);
    if (same_bytes(&out->merged.work, &request.work))
        return STATUS_OK;
    status = back_up(arena, course, lesson, &request.work, &out->backup, err);
    const char *target = path_resolved(arena, lesson->exercise); /* a link stays a link */
    if (status != STATUS_OK)
        return status;
    return file_write(target ? target : lesson->exercise, out->merged.work.data,
                      out->merged.work.size, err);
}

enum status exercise_follow_skeleton(struct arena *arena, const struct course *course,
                                     const struct lesson *lesson, struct exercise_change *out,
                                     struct error *err)
{
    *out = (struct exercise_change){.path = path_for_display(arena, lesson->exercise)};
    struct editions editions = {0};
    enum status status = load_editions(arena, course, lesson, &editions, err);
    if (status != STATUS_OK)
        return status;
    if (lesson->is_elective && !file_exists(lesson->exercise)) /* not begun, so it gets none */
        return keep_editions(&editions, err);
    bool any_changed = false;
    for (size_t i = 0; i < editions.count; i++)
        any_changed |= has_changed(&editions.items[i]);
    status = exercise_ensure(arena, lesson, err);
    if (status != STATUS_OK || !any_changed)
        return status;
    status = merge_work(arena, course, lesson, &editions, out, err);
    /* Last, so that an interrupted update merges again, which changes nothing twice. */
    if (status == STATUS_OK && (!out->stuck || !file_exists(editions.items[0].base_path)))
        status = keep_editions(&editions, err);
    return status;
}
