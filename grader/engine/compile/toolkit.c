#include "engine/compile/toolkit.h"

#include <dlfcn.h>
#include <limits.h>
#include <link.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/file.h"

#ifndef WARPLINGS_CUDA_ROOT
#define WARPLINGS_CUDA_ROOT ""
#endif

static const unsigned majors[] = {13, 12};

static struct {
    pthread_once_t once;
    struct arena *arena; /* lasts as long as the process */
    struct toolkit toolkit;
    const char *refusal; /* why a library that is there did not load */
    enum status status;
    struct error error;
} found = {.once = PTHREAD_ONCE_INIT};

static void *load(const char *path)
{
    return dlopen(path, RTLD_LAZY | RTLD_LOCAL);
}

static void *load_under(const char *root)
{
    static const char *const folders[] = {"lib64", "lib", "lib/x86_64-linux-gnu",
                                          "lib/aarch64-linux-gnu"};
    for (size_t i = 0; root && *root && i < COUNT_OF(folders) * COUNT_OF(majors); i++) {
        const char *path =
            arena_printf(found.arena, "%s/%s/libnvrtc.so.%u", root, folders[i / COUNT_OF(majors)],
                         majors[i % COUNT_OF(majors)]);
        struct error why;
        if (path_reachable(path, &why) != STATUS_OK)
            found.refusal = arena_printf(found.arena, " (%s)", why.message);
        if (!file_exists(path))
            continue;
        void *handle = load(path);
        if (handle)
            return handle;
        found.refusal = arena_printf(found.arena, " (%s)", dlerror());
    }
    return NULL;
}

static const char *resolved(const char *path)
{
    const char *real = path_resolved(found.arena, path);
    return real ? real : arena_strdup(found.arena, path);
}

static void *load_from_anywhere(const char **root)
{
    const char *roots[] = {path_installed(found.arena, "cuda"),
                           WARPLINGS_CUDA_ROOT,
                           getenv("CUDA_HOME"),
                           getenv("CUDA_PATH"),
                           "/usr/local/cuda",
                           "/opt/cuda"};
    void *handle = NULL;
    for (size_t i = 0; !handle && i < COUNT_OF(roots); i++) {
        handle = load_under(roots[i]);
        *root = handle ? roots[i] : NULL;
    }
    for (size_t i = 0; !handle && i < COUNT_OF(majors); i++)
        handle = load(arena_printf(found.arena, "libnvrtc.so.%u", majors[i]));
    return handle;
}

static const char *find_headers(const char *root, const char *libraries)
{
    const char *folders[] = {root ? path_join(found.arena, root, "include") : "",
                             path_join(found.arena, libraries, "../include"),
                             path_join(found.arena, libraries, "../../include")};
    for (size_t i = 0; i < COUNT_OF(folders); i++)
        if (*folders[i] && file_exists(path_join(found.arena, folders[i], "cooperative_groups.h")))
            return resolved(folders[i]);
    return NULL;
}

static enum status describe(struct toolkit *toolkit, const char *root, struct error *err)
{
    int (*version)(int *, int *) = dlsym(toolkit->handle, "nvrtcVersion");
    int (*count_architectures)(int *) = dlsym(toolkit->handle, "nvrtcGetNumSupportedArchs");
    int (*list_architectures)(int *) = dlsym(toolkit->handle, "nvrtcGetSupportedArchs");
    struct link_map *library = NULL;
    int major = 0, minor = 0, count = 0, architectures[TOOLKIT_MOST_ARCHITECTURES];
    if (!version || !count_architectures || !list_architectures || version(&major, &minor) != 0 ||
        count_architectures(&count) != 0 || count > TOOLKIT_MOST_ARCHITECTURES ||
        list_architectures(architectures) != 0 ||
        dlinfo(toolkit->handle, RTLD_DI_LINKMAP, &library) != 0)
        return error_set(err, STATUS_UNAVAILABLE,
                         "the NVRTC library is damaged; install the CUDA Toolkit again");
    toolkit->major = (unsigned)major;
    toolkit->minor = (unsigned)minor;
    for (int i = 0; i < count; i++)
        toolkit->architectures[toolkit->architecture_count++] = (unsigned)architectures[i];
    toolkit->nvrtc = arena_strdup(found.arena, library->l_name);
    toolkit->libraries = resolved(path_folder(found.arena, toolkit->nvrtc));
    toolkit->include = find_headers(root, toolkit->libraries);
    return STATUS_OK;
}

static void *load_beside(const struct toolkit *toolkit, const char *file)
{
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/%s", toolkit->libraries, file);
    return load(file_exists(path) ? path : file);
}

/* NVRTC loads this itself when it compiles, but by then it is confined, and NVIDIA's wheels do not
 * tell it where to look. */
static enum status load_builtins(const struct toolkit *toolkit, struct error *err)
{
    const char *file =
        arena_printf(found.arena, "libnvrtc-builtins.so.%u.%u", toolkit->major, toolkit->minor);
    if (load_beside(toolkit, file))
        return STATUS_OK;
    return error_set(err, STATUS_UNAVAILABLE,
                     "cannot load %s, which belongs beside %s: %s; install the CUDA Toolkit again",
                     file, toolkit->nvrtc, dlerror());
}

static enum status find(struct toolkit *toolkit, struct error *err)
{
    const char *root = getenv("WARPLINGS_CUDA");
    bool chosen = root && *root;
    toolkit->handle = chosen ? load_under(root) : load_from_anywhere(&root);
    if (!toolkit->handle && chosen)
        return error_set(err, STATUS_UNAVAILABLE,
                         "WARPLINGS_CUDA is %s, which has no usable lib/libnvrtc.so.12 or .13%s; "
                         "set it to the folder of a CUDA Toolkit, or unset it",
                         root, found.refusal);
    if (!toolkit->handle)
        return error_set(err, STATUS_UNAVAILABLE,
                         "cannot find NVRTC, the CUDA compiler library%s; run `make` in a checkout "
                         "to fetch it, or set WARPLINGS_CUDA to the folder of a CUDA Toolkit",
                         found.refusal);
    enum status status = describe(toolkit, root, err);
    return status == STATUS_OK ? load_builtins(toolkit, err) : status;
}

static void find_once(void)
{
    found.arena = arena_new();
    found.refusal = "";
    found.status = find(&found.toolkit, &found.error);
}

enum status toolkit_open(const struct toolkit **out, struct error *err)
{
    pthread_once(&found.once, find_once);
    *out = &found.toolkit;
    if (found.status != STATUS_OK)
        *err = found.error;
    return found.status;
}

bool toolkit_supports(const struct toolkit *toolkit, unsigned architecture)
{
    for (size_t i = 0; i < toolkit->architecture_count; i++)
        if (toolkit->architectures[i] == architecture)
            return true;
    return false;
}

enum status toolkit_library(const struct toolkit *toolkit, const char *name, void **handle,
                            struct error *err)
{
    char file[NAME_MAX];
    snprintf(file, sizeof file, "lib%s.so.%u", name, toolkit->major);
    *handle = load_beside(toolkit, file);
    if (*handle)
        return STATUS_OK;
    return error_set(err, STATUS_UNAVAILABLE,
                     "cannot load the CUDA Toolkit's %s, which belongs in %s: %s", name,
                     toolkit->libraries, dlerror());
}
