#include "course/measure/experiments.h"

#include <string.h>

enum status experiments_load(struct arena *arena, const struct lesson *lesson,
                             struct experiments *out, struct error *err)
{
    const char *folder = path_join(arena, lesson->folder, "experiments");
    struct string_list files = {0};
    *out = (struct experiments){0};
    enum status status =
        folder_exists(folder) ? folder_list(arena, folder, &files, err) : STATUS_OK;
    for (size_t i = 0; i < files.count && status == STATUS_OK; i++) {
        const struct source *source;
        if (!text_ends_with(files.items[i], ".cu"))
            continue;
        status = source_load(arena, path_join(arena, folder, files.items[i]), &source, err);
        if (status != STATUS_OK)
            break;
        const char *line = text_line(arena, source->text, 1);
        *ARENA_PUSH(arena, out->items, out->count) = (struct experiment){
            source,
            line && text_starts_with(line, "//") ? line + strspn(line, "/ ") : files.items[i]};
    }
    return status;
}
