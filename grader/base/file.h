/* file.h: files, folders and paths. */
#ifndef WARPLINGS_BASE_FILE_H
#define WARPLINGS_BASE_FILE_H

#include "base/buffer.h"
#include "base/text.h"

struct bytes {
    char *data; /* followed by a NUL */
    size_t size;
};

/* Reads a regular file of at most `limit` bytes. A pipe or a device is refused, not waited for. */
enum status file_read(struct arena *arena, const char *path, size_t limit, struct bytes *out,
                      struct error *err);

/* Replaces `path` whole or not at all, and makes its folder if need be. Drafts that a killed
 * process left in that folder are removed. */
enum status file_write(const char *path, const void *data, size_t size, struct error *err);
/* The same, and frees `text`. */
enum status file_write_buffer(const char *path, struct buffer *text, struct error *err);
/* Writes a whole file unless `path` is taken, even if it is taken only at the last moment. */
enum status file_write_new(struct arena *arena, const char *path, const struct bytes *bytes,
                           bool *written, struct error *err);

/* Writes all of `data` to a descriptor. On failure errno says why. */
bool file_write_all(int fd, const void *data, size_t size);

/* An error if the system will not say whether `path` exists, as below a folder that we may not
 * enter. The next two are false then, so ask this before you call something missing. */
enum status path_reachable(const char *path, struct error *err);
bool file_exists(const char *path);
bool folder_exists(const char *path);
enum status folder_make(const char *path, struct error *err); /* with its parents */
/* The names in a folder, sorted, without "." and "..". */
enum status folder_list(struct arena *arena, const char *path, struct string_list *out,
                        struct error *err);
/* Makes a new private folder under $TMPDIR or /tmp. */
enum status folder_make_temporary(struct arena *arena, const char **path, struct error *err);
/* Removes a folder and all in it. Symbolic links are not followed. */
void folder_remove(const char *path);

/* Appends the files at or below root/relative, in order, as paths from `root`. What does not exist
 * adds nothing. A link to a file counts as that file; a link to a folder is an error. */
enum status folder_list_all(struct arena *arena, const char *root, const char *relative,
                            struct string_list *files, struct error *err);

/* Copies one file, making folders as needed. A program stays executable. */
enum status file_copy(const char *from, const char *to, struct error *err);

/* Copies what folder_list_all lists from one root to another. */
enum status folder_copy(const char *from_root, const char *relative, const char *to_root,
                        struct error *err);

char *path_join(struct arena *arena, const char *folder, const char *name);
const char *path_name(const char *path); /* what follows the last slash */
char *path_folder(struct arena *arena, const char *path);
/* The absolute path, with links followed; or NULL, and errno says why. */
char *path_resolved(struct arena *arena, const char *path);

/* The running program's own file. On failure, its bare name. */
enum status path_of_program(struct arena *arena, const char **out, struct error *err);
/* Where lib/warplings/NAME lies for this program, installed or in a build folder. */
char *path_installed(struct arena *arena, const char *name);
/* `path` relative to the current folder if it lies below it, else unchanged. */
const char *path_for_display(struct arena *arena, const char *path);

#endif
