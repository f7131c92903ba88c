#include "authoring/translate.h"

#include "authoring/comments.h"
#include "authoring/entry_check.h"
#include "authoring/figures.h"
#include "authoring/page.h"
#include "authoring/translate_page.h"
#include "course/manifest/manifest.h"
#include "course/measure/experiments.h"
#include "engine/source/source.h"

/* What one of a lesson's two translation files is made from. */
struct english_side {
    struct english_page page;
    struct string_list texts;
    struct phrases code; /* the text of each file, by its path */
};

struct translator {
    struct arena *arena;
    const struct lesson *lesson;
    const struct language *language;
    struct po_tools tools;
    struct english_side open, answers;
    struct string_list figures; /* their files' names */
    struct po wanted, usable;
    struct translated_lesson *out;
    struct error *err;
};

bool translate_has_begun(struct arena *arena, const struct lesson *lesson,
                         const struct language *language)
{
    return language != LANGUAGE_ENGLISH &&
           file_exists(translate_po_path(arena, lesson->folder, language));
}

static void want_text(struct translator *t, const char *file, const char *text)
{
    po_add(t->arena, &t->wanted, file, "", text);
    *ARENA_PUSH(t->arena, t->open.texts.items, t->open.texts.count) = text;
}

static const char *want_manifest_text(void *translator, const char *text)
{
    want_text(translator, "lesson.yaml", text);
    return text;
}

enum status translate_visit_texts(struct arena *arena, const struct lesson *lesson,
                                  const char *(*visit)(void *context, const char *text),
                                  void *context, struct error *err)
{
    struct lesson english = {0};
    struct bytes file;
    enum status status = file_read(arena, lesson->manifest, SIZE_MAX - 1, &file, err);
    if (status == STATUS_OK)
        status = manifest_parse(arena, lesson->manifest, file, &english, err);
    if (status == STATUS_OK)
        lesson_change_texts(&english, visit, context);
    return status;
}

static enum status want_texts(struct translator *t)
{
    struct phrases titles = {0};
    enum status status = translate_visit_texts(t->arena, t->lesson, want_manifest_text, t, t->err);
    if (status != STATUS_OK)
        return status;
    status = figures_titles(t->arena, t->lesson, &titles, t->err);
    for (size_t i = 0; i < titles.count; i++) {
        *ARENA_PUSH(t->arena, t->figures.items, t->figures.count) = titles.items[i].key;
        want_text(t, "figures/figures.yaml", titles.items[i].text);
    }
    return status;
}

static enum status want_captions(struct translator *t)
{
    struct experiments experiments;
    enum status status = experiments_load(t->arena, t->lesson, &experiments, t->err);
    for (size_t i = 0; i < experiments.count; i++)
        want_text(t,
                  path_join(t->arena, "experiments", path_name(experiments.items[i].source->path)),
                  experiments.items[i].caption);
    return status;
}

static enum status want_comments(struct translator *t, struct english_side *side, const char *path,
                                 const char *name)
{
    struct source *source;
    enum status status = source_read(t->arena, path, &source, t->err);
    if (status != STATUS_OK)
        return status;
    phrases_add(t->arena, &side->code, path, source->text);
    struct string_list comments = comments_list(t->arena, source->text);
    for (size_t i = 0; i < comments.count; i++)
        po_add(t->arena, &t->wanted, name, NOTE_COMMENT, comments.items[i]);
    return STATUS_OK;
}

static enum status want_answers(struct translator *t)
{
    const char *folder = t->lesson->solutions;
    struct string_list names = {0};
    enum status status = want_comments(t, &t->answers, t->lesson->reference, "reference.cu");
    if (status == STATUS_OK)
        status = translate_page_read(&t->tools, path_join(t->arena, folder, "README.md"),
                                     "solutions/README.md", &t->answers.page, &t->wanted);
    if (status == STATUS_OK && folder_exists(folder))
        status = folder_list(t->arena, folder, &names, t->err);
    for (size_t i = 0; status == STATUS_OK && i < names.count; i++)
        if (text_ends_with(names.items[i], ".cu") && names.items[i][0] != '.')
            status = want_comments(t, &t->answers, path_join(t->arena, folder, names.items[i]),
                                   path_join(t->arena, "solutions", names.items[i]));
    return status;
}

static void sort_entries(struct translator *t, const struct po *merged)
{
    struct translated_lesson *out = t->out;
    out->entry_count = merged->count;
    for (size_t i = 0; i < merged->count; i++) {
        const struct po_entry *entry = &merged->items[i];
        if (!*entry->text || entry->is_stale) {
            struct string_list *list = *entry->text ? &out->stale : &out->missing;
            *ARENA_PUSH(t->arena, list->items, list->count) = entry->english;
            continue;
        }
        const char *problem = entry_problem(t->arena, entry);
        if (problem)
            *ARENA_PUSH(t->arena, out->refused, out->refused_count) =
                (struct refused_entry){entry->english, problem};
        else
            *ARENA_PUSH(t->arena, t->usable.items, t->usable.count) = *entry;
    }
}

static void add_translated(struct translator *t, const char *english_path, const char *text)
{
    *ARENA_PUSH(t->arena, t->out->files.items, t->out->files.count) =
        (struct generated_file){translation_path(t->arena, english_path, t->language), text};
}

static const char *hash_of_english(struct arena *arena, const char *path)
{
    struct hash hash = translation_hash(path);
    return arena_strdup(arena, hash.hex);
}

static enum status make_page(struct translator *t, const struct english_page *page,
                             struct translation *translation)
{
    const char *text;
    enum status status =
        translate_page(&t->tools, page, &t->usable, t->language, &t->figures, &text);
    if (status != STATUS_OK)
        return status;
    struct page before = page_parse(t->arena, page->text), after = page_parse(t->arena, text);
    if (before.headings.count != after.headings.count ||
        before.samples.count != after.samples.count)
        return error_set(
            t->err, STATUS_BAD_INPUT,
            "the translation of %s has other headings or code blocks than the English; "
            "look in the PO file for a line break in a heading, or for a fence",
            path_for_display(t->arena, page->path));
    for (size_t i = 0; i < before.headings.count; i++)
        phrases_add(t->arena, &translation->headings, before.headings.items[i],
                    after.headings.items[i]);
    translation->page = hash_of_english(t->arena, page->path);
    add_translated(t, page->path, text);
    return STATUS_OK;
}

static enum status make_side(struct translator *t, const struct english_side *side,
                             const char *name)
{
    struct translation translation = {0};
    enum status status = side->page.text ? make_page(t, &side->page, &translation) : STATUS_OK;
    for (size_t i = 0; i < side->texts.count; i++) {
        const char *text = po_translation(&t->usable, side->texts.items[i]);
        if (text)
            phrases_add(t->arena, &translation.texts, side->texts.items[i], text);
    }
    for (size_t i = 0; i < side->code.count; i++) {
        const struct phrase *file = &side->code.items[i];
        const char *text = comments_translated(t->arena, file->text, &t->usable);
        if (!text_equal(text, file->text))
            phrases_add(t->arena, &translation.code, hash_of_english(t->arena, file->key), text);
    }
    add_translated(t, path_join(t->arena, t->lesson->folder, name),
                   translation_json(t->arena, &translation));
    return status;
}

static enum status translate_in_folder(struct translator *t)
{
    struct generated_file *po = &t->out->po;
    enum status status = translate_page_read(&t->tools, t->lesson->english_readme, "README.md",
                                             &t->open.page, &t->wanted);
    if (status == STATUS_OK)
        status = want_texts(t);
    if (status == STATUS_OK)
        status = want_captions(t);
    if (status == STATUS_OK)
        status = want_comments(t, &t->open, t->lesson->skeleton, "skeleton.cu");
    if (status == STATUS_OK)
        status = want_answers(t);
    if (status == STATUS_OK)
        status = po_tools_merge(&t->tools, po->path, &t->wanted, t->language, &po->text);
    if (status != STATUS_OK)
        return status;
    struct po merged = po_parse(t->arena, po->text);
    sort_entries(t, &merged);
    status = make_side(t, &t->open, TRANSLATION_OF_LESSON);
    return status == STATUS_OK ? make_side(t, &t->answers, TRANSLATION_OF_ANSWERS) : status;
}

enum status translate_lesson(struct arena *arena, const struct lesson *lesson,
                             const struct language *language, struct translated_lesson *out,
                             struct error *err)
{
    *out =
        (struct translated_lesson){.po.path = translate_po_path(arena, lesson->folder, language)};
    if (!lesson->reference)
        return error_set(err, STATUS_BAD_INPUT,
                         "lesson %s has no reference.cu, so this is a handout; translate the full "
                         "course",
                         lesson->key);
    struct translator t = {.arena = arena,
                           .lesson = lesson,
                           .language = language,
                           .tools = {.arena = arena, .err = err},
                           .out = out,
                           .err = err};
    enum status status = folder_make_temporary(arena, &t.tools.folder, err);
    if (status != STATUS_OK)
        return status;
    status = translate_in_folder(&t);
    folder_remove(t.tools.folder);
    return status;
}
