/* sibling.c: `serve` and `run` are programs of their own, which a checkout builds on first use. */
#include <spawn.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "cli/command.h"

static bool is_newer(const char *path, const char *other)
{
    struct stat a, b;
    return stat(path, &a) == 0 && stat(other, &b) == 0 &&
           (a.st_mtim.tv_sec != b.st_mtim.tv_sec ? a.st_mtim.tv_sec > b.st_mtim.tv_sec
                                                 : a.st_mtim.tv_nsec >= b.st_mtim.tv_nsec);
}

/* An installed copy has it already. In a build folder it is linked after this program. */
enum status cli_find_sibling(struct invocation *call, const char *notice, char **path)
{
    struct arena *arena = call->arena;
    const char *program;
    enum status status = path_of_program(arena, &program, &call->error);
    if (status != STATUS_OK)
        return status;
    char *bin = path_folder(arena, program), *top = path_folder(arena, bin);
    char *goal = arena_strdup(arena, call->command->name);
    *path = arena_printf(arena, "%s/warplings-%s", bin, goal);
    if (!file_exists(path_join(arena, top, "CMakeCache.txt")) || is_newer(*path, program))
        return STATUS_OK;
    cli_note("%s", notice);
    char *words[] = {"sh", path_join(arena, WARPLINGS_SOURCES, "scripts/build.sh"), top, goal,
                     NULL};
    pid_t builder;
    int result = -1;
    if (posix_spawnp(&builder, *words, NULL, NULL, words, environ) == 0)
        waitpid(builder, &result, 0);
    return result ? error_set(&call->error, STATUS_UNAVAILABLE, "%s could not be built", *path)
                  : STATUS_OK;
}
