#include "base/file.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <inttypes.h>
#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/hash.h"
#include "base/random.h"

#define DRAFT_PREFIX ".draft-"

enum {
    MOST_COPIED_BYTES = 256 << 20,
    LEAST_DRAFT_DIGITS = 12, /* the first release left out leading zeros */
    MOST_DRAFTS = 1000,      /* for one file; each process that starts beside us may cost one */
    REMEMBERED_FOLDERS = 64,
};

static enum status read_open_file(struct arena *arena, int fd, const char *path, size_t limit,
                                  struct bytes *out, struct error *err)
{
    struct stat info;
    if (fstat(fd, &info) != 0)
        return error_from_errno(err, "cannot read %s", path);
    if (S_ISDIR(info.st_mode))
        return error_set(err, STATUS_BAD_INPUT, "%s is a folder, not a file", path);
    if (!S_ISREG(info.st_mode))
        return error_set(err, STATUS_BAD_INPUT, "%s is not a regular file", path);
    size_t size = (size_t)info.st_size;
    if (size > limit)
        return error_set(err, STATUS_BAD_INPUT, "%s is too large: %zu bytes, and the limit is %zu",
                         path, size, limit);
    *out = (struct bytes){.data = arena_alloc(arena, size + 1, 1)};
    while (out->size < size) {
        ssize_t got = read(fd, out->data + out->size, size - out->size);
        if (got == 0)
            break;
        if (got < 0 && errno != EINTR)
            return error_from_errno(err, "cannot read %s", path);
        out->size += got > 0 ? (size_t)got : 0;
    }
    return STATUS_OK;
}

enum status file_read(struct arena *arena, const char *path, size_t limit, struct bytes *out,
                      struct error *err)
{
    int fd = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    if (fd < 0)
        return error_from_errno(err, "cannot read %s", path);
    enum status status = read_open_file(arena, fd, path, limit, out, err);
    close(fd);
    return status;
}

bool file_write_all(int fd, const void *data, size_t size)
{
    for (size_t done = 0; done < size;) {
        ssize_t wrote = write(fd, (const char *)data + done, size - done);
        if (wrote < 0 && errno != EINTR)
            return false;
        done += wrote > 0 ? (size_t)wrote : 0;
    }
    return true;
}

static bool is_draft(const char *name)
{
    if (!text_starts_with(name, DRAFT_PREFIX))
        return false;
    const char *number = name + strlen(DRAFT_PREFIX);
    size_t digits = strspn(number, "0123456789abcdef");
    return !number[digits] && digits >= LEAST_DRAFT_DIGITS && digits <= 16;
}

/* A process that was killed may have left a draft. Neither locks nor clocks can tell it from one
 * that another machine is writing, so all go, and a writer that loses its draft begins again.
 * The folders done lately are remembered, or filling one would take quadratic time. */
static void remove_drafts(struct arena *arena, const char *folder)
{
    static _Thread_local struct hash done[REMEMBERED_FOLDERS];
    static _Thread_local size_t done_count;
    struct hash hash = hash_bytes(folder, strlen(folder));
    for (size_t i = 0; i < REMEMBERED_FOLDERS; i++)
        if (text_equal(done[i].hex, hash.hex))
            return;
    done[done_count++ % REMEMBERED_FOLDERS] = hash;
    struct string_list names;
    struct error ignored;
    folder_list(arena, folder, &names, &ignored);
    for (size_t i = 0; i < names.count; i++)
        if (is_draft(names.items[i]))
            unlink(path_join(arena, folder, names.items[i]));
}

/* These two put a finished draft in its place. Each gives 0, or the errno that stopped it. */
static int replace(const char *draft, const char *path)
{
    return rename(draft, path) == 0 ? 0 : errno;
}

static bool is_taken(const char *path)
{
    struct stat info;
    return lstat(path, &info) == 0;
}

/* Unlike a rename, a link refuses to replace. Some shared folders have no links. */
static int add_if_free(const char *draft, const char *path)
{
    if (link(draft, path) == 0)
        return 0;
    return is_taken(path) ? EEXIST : replace(draft, path);
}

static int write_draft(const char *draft, const void *data, size_t size)
{
    int fd = open(draft, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    if (fd < 0)
        return errno;
    int cause = file_write_all(fd, data, size) && fsync(fd) == 0 ? 0 : errno;
    return close(fd) == 0 || cause ? cause : errno;
}

/* False on failure, and errno says why. */
static bool write_whole(const char *path, const void *data, size_t size,
                        int (*place)(const char *draft, const char *path))
{
    struct arena *arena = arena_new();
    const char *folder = path_folder(arena, path);
    remove_drafts(arena, folder);
    sigset_t all, before; /* Ctrl-C waits until the draft is gone, one way or the other */
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, &before);
    int cause = ENOENT;
    for (int i = 0; i < MOST_DRAFTS && (cause == ENOENT || cause == ESTALE); i++) {
        const char *draft =
            arena_printf(arena, "%s/" DRAFT_PREFIX "%016" PRIx64, folder, random_fresh_seed());
        cause = write_draft(draft, data, size);
        if (!cause)
            cause = place(draft, path);
        unlink(draft);
    }
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    arena_free(arena);
    errno = cause;
    return !cause;
}

enum status file_write(const char *path, const void *data, size_t size, struct error *err)
{
    struct arena *arena = arena_new();
    enum status status = folder_make(path_folder(arena, path), err);
    arena_free(arena);
    if (status == STATUS_OK && !write_whole(path, data, size, replace))
        return error_from_errno(err, "cannot write %s", path);
    return status;
}

enum status file_write_buffer(const char *path, struct buffer *text, struct error *err)
{
    enum status status = file_write(path, buffer_text(text), text->size, err);
    buffer_free(text);
    return status;
}

enum status file_write_new(struct arena *arena, const char *path, const struct bytes *bytes,
                           bool *written, struct error *err)
{
    *written = false;
    if (is_taken(path))
        return STATUS_OK;
    enum status status = folder_make(path_folder(arena, path), err);
    if (status != STATUS_OK)
        return status;
    *written = write_whole(path, bytes->data, bytes->size, add_if_free);
    return *written || errno == EEXIST ? STATUS_OK : error_from_errno(err, "cannot write %s", path);
}

enum status path_reachable(const char *path, struct error *err)
{
    struct stat info;
    if (stat(path, &info) == 0 || errno == ENOENT || errno == ENOTDIR)
        return STATUS_OK;
    return error_from_errno(err, "cannot reach %s", path);
}

bool file_exists(const char *path)
{
    struct stat info;
    return stat(path, &info) == 0 && !S_ISDIR(info.st_mode);
}

bool folder_exists(const char *path)
{
    struct stat info;
    return stat(path, &info) == 0 && S_ISDIR(info.st_mode);
}

enum status folder_make(const char *path, struct error *err)
{
    char prefix[PATH_MAX];
    size_t length = strlen(path);
    if (length >= sizeof prefix)
        return error_set(err, STATUS_BAD_INPUT, "the path is too long: %s", path);
    for (size_t end = 1; end <= length; end++) {
        if (path[end] != '/' && path[end] != '\0')
            continue;
        memcpy(prefix, path, end);
        prefix[end] = '\0';
        int cause = mkdir(prefix, 0777) == 0 ? 0 : errno;
        if (cause && !folder_exists(prefix)) {
            errno = cause == EEXIST && file_exists(prefix) ? ENOTDIR : cause;
            return error_from_errno(err, "cannot make the folder %s", prefix);
        }
    }
    return STATUS_OK;
}

static int compare_names(const void *a, const void *b)
{
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

enum status folder_list(struct arena *arena, const char *path, struct string_list *out,
                        struct error *err)
{
    *out = (struct string_list){0};
    DIR *folder = opendir(path);
    if (!folder)
        return error_from_errno(err, "cannot open the folder %s", path);
    for (struct dirent *entry = readdir(folder); entry; entry = readdir(folder))
        if (!text_equal(entry->d_name, ".") && !text_equal(entry->d_name, ".."))
            *ARENA_PUSH(arena, out->items, out->count) = arena_strdup(arena, entry->d_name);
    closedir(folder);
    if (out->count)
        qsort(out->items, out->count, sizeof *out->items, compare_names);
    return STATUS_OK;
}

enum status folder_make_temporary(struct arena *arena, const char **path, struct error *err)
{
    const char *parent = getenv("TMPDIR");
    char *pattern = path_join(arena, parent && *parent ? parent : "/tmp", "warplings-XXXXXX");
    *path = pattern;
    return mkdtemp(pattern) ? STATUS_OK
                            : error_from_errno(err, "cannot make the folder %s", pattern);
}

static int remove_entry(const char *path, const struct stat *info, int kind, struct FTW *walk)
{
    (void)info, (void)kind, (void)walk;
    remove(path);
    return 0;
}

void folder_remove(const char *path)
{
    nftw(path, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
}

enum status folder_list_all(struct arena *arena, const char *root, const char *relative,
                            struct string_list *files, struct error *err)
{
    const char *path = path_join(arena, root, relative);
    if (file_exists(path))
        *ARENA_PUSH(arena, files->items, files->count) = relative;
    if (!folder_exists(path))
        return path_reachable(path, err);
    struct stat info;
    if (lstat(path, &info) == 0 && S_ISLNK(info.st_mode))
        return error_set(err, STATUS_BAD_INPUT,
                         "%s is a link to a folder; put the folder itself there", path);
    struct string_list names;
    enum status status = folder_list(arena, path, &names, err);
    for (size_t i = 0; status == STATUS_OK && i < names.count; i++)
        status =
            folder_list_all(arena, root, path_join(arena, relative, names.items[i]), files, err);
    return status;
}

static enum status keep_executable(const char *from, const char *to, struct error *err)
{
    struct stat source, copy;
    if (stat(from, &source) != 0 || !(source.st_mode & S_IXUSR))
        return STATUS_OK;
    /* Whoever may read the copy may run it. */
    if (stat(to, &copy) != 0 || chmod(to, copy.st_mode | (copy.st_mode & 0444) >> 2) != 0)
        return error_from_errno(err, "cannot set the permissions of %s", to);
    return STATUS_OK;
}

enum status file_copy(const char *from, const char *to, struct error *err)
{
    struct arena *arena = arena_new();
    struct bytes file = {0};
    enum status status = file_read(arena, from, MOST_COPIED_BYTES, &file, err);
    if (status == STATUS_OK)
        status = file_write(to, file.data, file.size, err);
    arena_free(arena);
    return status == STATUS_OK ? keep_executable(from, to, err) : status;
}

enum status folder_copy(const char *from_root, const char *relative, const char *to_root,
                        struct error *err)
{
    struct arena *arena = arena_new();
    struct string_list files = {0};
    enum status status = folder_list_all(arena, from_root, relative, &files, err);
    for (size_t i = 0; status == STATUS_OK && i < files.count; i++)
        status = file_copy(path_join(arena, from_root, files.items[i]),
                           path_join(arena, to_root, files.items[i]), err);
    arena_free(arena);
    return status;
}

char *path_join(struct arena *arena, const char *folder, const char *name)
{
    return arena_printf(arena, "%s%s%s", folder, text_ends_with(folder, "/") ? "" : "/", name);
}

const char *path_name(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

char *path_folder(struct arena *arena, const char *path)
{
    const char *slash = strrchr(path, '/');
    if (!slash)
        return arena_strdup(arena, ".");
    return arena_copy(arena, path, slash == path ? 1 : (size_t)(slash - path));
}

char *path_resolved(struct arena *arena, const char *path)
{
    char resolved[PATH_MAX];
    return realpath(path, resolved) ? arena_strdup(arena, resolved) : NULL;
}

enum status path_of_program(struct arena *arena, const char **out, struct error *err)
{
    const char *path = path_resolved(arena, "/proc/self/exe");
    *out = path ? path : "warplings";
    return path ? STATUS_OK : error_from_errno(err, "cannot find this program's own file");
}

char *path_installed(struct arena *arena, const char *name)
{
    const char *program;
    struct error ignored;
    path_of_program(arena, &program, &ignored);
    const char *top = path_folder(arena, path_folder(arena, program));
    return path_join(arena, path_join(arena, top, "lib/warplings"), name);
}

const char *path_for_display(struct arena *arena, const char *path)
{
    char here[PATH_MAX];
    if (!getcwd(here, sizeof here))
        return path;
    const char *prefix = path_join(arena, here, "");
    return text_starts_with(path, prefix) && path[strlen(prefix)] ? path + strlen(prefix) : path;
}
