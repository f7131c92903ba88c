#include "engine/runtime/places.h"

#include <inttypes.h>
#include <search.h>
#include <stdlib.h>
#include <string.h>

#include "base/encoding.h"
#include "engine/runtime/keeper.h"

enum {
    MOST_SHOWN_BYTES = 64 << 20
};

struct host_site {
    const uint64_t *trail;
    size_t depth;
    bool is_placed, is_in_destructor;
    struct source_line at;
};

static bool is_within(const char *path, const char *folder)
{
    return text_starts_with(path, folder) && path[strlen(folder)] == '/';
}

static bool is_foreign(const struct places *places, const char *path)
{
    return is_within(path, "/usr/include") || is_within(path, "/usr/lib") ||
           is_within(path, places->scratch) ||
           (is_within(path, places->toolkit) &&
            strstr(path + strlen(places->toolkit), "/include/"));
}

uint16_t places_file(struct places *places, const char *path)
{
    const char *real = path_resolved(places->arena, path);
    if (!real || (places->file_count && is_foreign(places, real)))
        return 0;
    for (size_t i = 0; i < places->file_count; i++)
        if (text_equal(places->files[i].real, real))
            return (uint16_t)(i + 1);
    if (places->file_count == UINT16_MAX)
        return 0;
    const char *shown = places->image || *path == '/' ? path_for_display(places->arena, real)
                                                      : arena_strdup(places->arena, path);
    *ARENA_PUSH(places->arena, places->files, places->file_count) =
        (struct own_file){.real = real, .shown = shown};
    return (uint16_t)places->file_count;
}

const char *places_path(const struct places *places, uint16_t file)
{
    return places->files[file ? file - 1 : 0].shown;
}

const char *places_text(struct places *places, struct source_line at)
{
    if (!at.file || !at.line)
        return NULL;
    struct own_file *file = &places->files[at.file - 1];
    struct bytes bytes;
    struct error ignored; /* the line is then not shown */
    if (!file->text &&
        file_read(places->arena, file->real, MOST_SHOWN_BYTES, &bytes, &ignored) == STATUS_OK)
        file->text = encoding_to_utf8(places->arena, bytes.data, bytes.size);
    return file->text ? text_line(places->arena, file->text, at.line) : NULL;
}

static int compare_sites(const void *first, const void *second)
{
    const struct host_site *a = first, *b = second;
    return a->depth != b->depth ? (a->depth > b->depth) - (a->depth < b->depth)
                                : memcmp(a->trail, b->trail, a->depth * sizeof *a->trail);
}

struct host_site *places_site(struct places *places, const uint64_t *trail, size_t depth)
{
    struct host_site **known =
        tfind(&(struct host_site){.trail = trail, .depth = depth}, &places->sites, compare_sites);
    if (known)
        return *known;
    struct host_site *site = ARENA_NEW(places->arena, struct host_site);
    site->trail = memcpy(ARENA_ARRAY(places->arena, uint64_t, depth), trail, depth * sizeof *trail);
    site->depth = depth;
    tsearch(site, &places->sites, compare_sites);
    return site;
}

struct source_line places_line(struct places *places, struct host_site *site)
{
    if (site->is_placed || !site->depth)
        return site->at;
    site->is_placed = true;
    struct arena *arena = arena_new();
    struct command_line command = {.is_tool = true, .passed = {places->image}};
    command_add(arena, &command, "addr2line");
    command_add(arena, &command, "-Cfie");
    command_add(arena, &command, arena_printf(arena, "/proc/self/fd/%d", places->image));
    for (size_t i = 0; i < site->depth; i++)
        command_add(arena, &command, arena_printf(arena, "%" PRIx64, site->trail[i]));
    struct keeper keeper;
    struct bytes lines = {.data = ""};
    struct error ignored; /* the finding then has no line */
    if (keeper_start(arena, &command, &keeper, &ignored) == STATUS_OK)
        keeper_finish(arena, &keeper, &lines);
    /* Each call has two lines: its function, and then its place. */
    for (const char *name = lines.data; *name; name = text_next_line(text_next_line(name))) {
        const char *line = text_next_line(name), *colon = memrchr(line, ':', strcspn(line, "\n"));
        site->is_in_destructor |= memmem(name, (size_t)(line - name), "::~", strlen("::~")) != NULL;
        if (site->at.file)
            continue;
        unsigned number = colon ? (unsigned)strtoul(colon + 1, NULL, 10) : 0;
        uint16_t file =
            number ? places_file(places, arena_copy(arena, line, (size_t)(colon - line))) : 0;
        site->at = (struct source_line){file, file ? number : 0};
    }
    arena_free(arena);
    return site->at;
}

bool places_is_in_destructor(struct places *places, struct host_site *site)
{
    places_line(places, site);
    return site->is_in_destructor;
}

void places_put(struct places *places, struct finding *finding, struct source_line at)
{
    finding->file = places_path(places, at.file);
    finding->line = at.line;
    finding->line_text = places_text(places, at);
}

void places_relate(struct places *places, struct finding *finding, struct source_line at,
                   const char *what_happens)
{
    finding->related = what_happens;
    finding->related_file = places_path(places, at.file);
    finding->related_line = at.line;
    finding->related_line_text = places_text(places, at);
}

static void leave_in_arena(void *site)
{
    (void)site;
}

void places_free(struct places *places)
{
    tdestroy(places->sites, leave_in_arena);
}
