#include "authoring/init.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "student/exercise.h"
#include "student/origin.h"

enum status init_bundled_course(struct arena *arena, struct course *out, struct error *err)
{
    static const char *const places[] = {"../share/warplings", "../..", "../../.."};
    const char *program;
    enum status status = path_of_program(arena, &program, err);
    if (status != STATUS_OK)
        return status;
    for (size_t i = 0; i < COUNT_OF(places); i++) {
        const char *root = path_join(arena, path_folder(arena, program), places[i]);
        if (folder_exists(path_join(arena, root, "lessons")))
            return course_open(arena, root, out, err);
    }
    return error_set(err, STATUS_NOT_FOUND,
                     "no course came with %s (there is no ../share/warplings beside it); name the "
                     "one to copy with --course DIR",
                     program);
}

static enum status copy_if_missing(const char *from, const char *to, struct init_result *result,
                                   struct error *err)
{
    if (file_exists(to)) {
        result->kept++;
        return STATUS_OK;
    }
    result->added++;
    return file_copy(from, to, err);
}

/* A course that the first release laid out gets no record here: what its files were is unknown. */
static enum status copy_files(struct arena *arena, const struct course *from, bool is_bundled,
                              const char *folder, const struct string_list *files,
                              struct init_result *result, struct error *err)
{
    struct origin origin;
    enum status status = origin_load(arena, folder, &origin, err);
    if (!origin.recorded)
        origin.from = is_bundled ? NULL : from->root;
    bool records = origin.recorded || !origin_is_init(arena, folder);
    for (size_t i = 0; i < files->count && status == STATUS_OK; i++) {
        const char *path = files->items[i], *to = path_join(arena, folder, path);
        if (!origin.recorded || !file_exists(to))
            status = origin_add(&origin, from->root, path, err);
        if (status == STATUS_OK)
            status = copy_if_missing(path_join(arena, from->root, path), to, result, err);
    }
    if (status == STATUS_OK && records)
        status = origin_save(arena, folder, &origin, err);
    json_decref(origin.files);
    return status;
}

static enum status copy_course(struct arena *arena, const struct course *from, const char *folder,
                               struct init_result *result, struct error *err)
{
    /* The whole list is made first, in case the new course lies inside the old. */
    const struct string_list *contents[] = {&origin_lesson_paths, &origin_front_paths};
    struct string_list files = {0};
    struct course bundled;
    bool is_bundled = init_bundled_course(arena, &bundled, err) == STATUS_OK &&
                      text_equal(bundled.root, from->root);
    enum status status = STATUS_OK;
    for (size_t c = 0; c < COUNT_OF(contents); c++)
        for (size_t i = 0; i < contents[c]->count && status == STATUS_OK; i++)
            status = folder_list_all(arena, from->root, contents[c]->items[i], &files, err);
    if (status == STATUS_OK)
        status = copy_files(arena, from, is_bundled, folder, &files, result, err);
    struct course made = *from;
    made.root = folder;
    for (size_t i = 0; i < from->lessons.count && status == STATUS_OK; i++) {
        const struct lesson *lesson = course_lesson_files(arena, &made, from->lessons.items[i]);
        *(file_exists(lesson->exercise) ? &result->kept : &result->added) += 1;
        status = exercise_ensure(arena, lesson, err);
    }
    return status;
}

/* A link left by an earlier installation is replaced; a program that was built there is not. */
static enum status link_program(struct arena *arena, const char *folder, struct error *err)
{
    const char *link = path_join(arena, folder, ORIGIN_PROGRAM_LINK), *program;
    struct stat info = {0};
    if (lstat(link, &info) == 0 && !S_ISLNK(info.st_mode))
        return STATUS_OK;
    enum status status = path_of_program(arena, &program, err);
    if (status == STATUS_OK)
        status = folder_make(path_folder(arena, link), err);
    if (status != STATUS_OK)
        return status;
    bool was_there = unlink(link) == 0;
    if (symlink(program, link) != 0)
        return error_from_errno(err, "cannot make the link %s", link);
    if (was_there) /* `update` may need to know when the course was laid out */
        utimensat(AT_FDCWD, link, (struct timespec[]){info.st_atim, info.st_mtim},
                  AT_SYMLINK_NOFOLLOW);
    return STATUS_OK;
}

enum status init_course(struct arena *arena, const struct course *from, const char *folder,
                        struct init_result *out, struct error *err)
{
    *out = (struct init_result){0};
    if (!*folder)
        return error_set(err, STATUS_BAD_INPUT, "the folder's name is empty");
    if (file_exists(folder))
        return error_set(err, STATUS_BAD_INPUT, "%s is a file; name a folder", folder);
    if (!from->lessons.count)
        return error_set(err, STATUS_NOT_FOUND, "%s holds no lesson to copy", from->root);
    enum status status = copy_course(arena, from, folder, out, err);
    if (status == STATUS_OK)
        status = link_program(arena, folder, err);
    return status == STATUS_OK ? course_open(arena, folder, &out->course, err) : status;
}
