/* build_log.c: what the compiler and the linker say, as findings. Where the cause is a part of CUDA
 * that we lack, that is named instead, since the program is not at fault. */
#include <regex.h>
#include <stdlib.h>
#include <string.h>

#include "base/say.h"
#include "engine/runtime/build.h"

enum {
    MOST_ERRORS = 5,
    MOST_GROUPS = 8
};

/* The first pattern that matches a missing function or header applies. */
static const struct {
    const char *pattern, *message;
} lacks[] = {
    {"^(cuda.*Texture|cuda(Create|Get)ChannelDesc|cuda.*Array)",
     SAY_LATER("the simulator has no textures or CUDA arrays")},
    {"^cuda.*Surface", SAY_LATER("the simulator has no surfaces")},
    {"^(cudaGraphics|cudaGL|gl[A-Z]|glu|glew|glfw|GL/|GLFW/)",
     SAY_LATER("the simulator has no OpenGL")},
    {"^cuda(.*Graph|Stream.*Capture)", SAY_LATER("the simulator has no CUDA graphs")},
    {"^cublas", SAY_LATER("the simulator has no cuBLAS")},
    {"^curand", SAY_LATER("the simulator has no cuRAND")},
    {"^cufft", SAY_LATER("the simulator has no cuFFT")},
    {"^cusparse", SAY_LATER("the simulator has no cuSPARSE")},
    {"^cusolver", SAY_LATER("the simulator has no cuSOLVER")},
    {"^cudnn", SAY_LATER("the simulator has no cuDNN")},
    {"^nccl", SAY_LATER("the simulator has no NCCL")},
    {"^(npp|nvrtc|nvml|nvjpeg|nvtx|nvToolsExt|cupti)",
     SAY_LATER("the simulator has none of NVIDIA's libraries but the CUDA runtime")},
    {"^cu[A-Z]", SAY_LATER("the simulator has no driver API")},
    {"^cuda.*(Peer|Ipc)", SAY_LATER("the simulator is one GPU, for one process")},
    {"^(__)?cuda[A-Z].*_pt(sz|ds)$",
     SAY_LATER("the simulator cannot make every thread's default stream its own")},
    {"^(__)?cuda[A-Z]", SAY_LATER("the simulator lacks a call of the CUDA runtime")},
};

const char advice_on_our_limit[] =
    SAY_LATER("This is the simulator's limit, not a mistake of yours. "
              "Build the program with nvcc, and run it on a GPU.");

struct match {
    const char *groups[MOST_GROUPS]; /* "" for one that took no part */
};

static bool matches(struct arena *arena, const char *pattern, const char *text, struct match *out)
{
    regex_t compiled;
    regmatch_t found[MOST_GROUPS];
    if (regcomp(&compiled, pattern, REG_EXTENDED) != 0)
        return false;
    bool does = regexec(&compiled, text, MOST_GROUPS, found, 0) == 0;
    regfree(&compiled);
    for (size_t i = 0; does && i < MOST_GROUPS; i++)
        out->groups[i] = found[i].rm_so < 0 ? ""
                                            : arena_copy(arena, text + found[i].rm_so,
                                                         (size_t)(found[i].rm_eo - found[i].rm_so));
    return does;
}

static const char *name_lack(struct arena *arena, const char *missing)
{
    struct match match;
    for (size_t i = 0; i < COUNT_OF(lacks); i++)
        if (matches(arena, lacks[i].pattern, missing, &match))
            return say_text(lacks[i].message);
    return NULL;
}

static struct source_line line_of(struct places *places, const char *path, const char *number)
{
    uint16_t file = *path ? places_file(places, path) : 0;
    return (struct source_line){file, file ? (unsigned)strtoul(number, NULL, 10) : 0};
}

/* NULL if it has been said, or enough has. */
static struct finding *add_error(struct places *places, struct finding_list *findings,
                                 enum finding_code code, struct source_line at, const char *message)
{
    for (size_t i = 0; i < findings->count; i++)
        if (text_equal(findings->items[i].message, message) ||
            (code == FINDING_COMPILE && at.line && findings->items[i].line == at.line &&
             text_equal(findings->items[i].file, places_path(places, at.file))))
            return NULL;
    if (findings->count >= MOST_ERRORS)
        return NULL;
    struct finding *finding =
        finding_add(places->arena, findings, code, SEVERITY_ERROR, 0, "%s", message);
    places_put(places, finding, at);
    if (code == FINDING_UNSUPPORTED)
        finding->advice = say_text(advice_on_our_limit);
    return finding;
}

static bool add_lack(struct places *places, struct finding_list *findings, struct source_line at,
                     const char *missing)
{
    const char *lack = name_lack(places->arena, missing);
    struct finding *finding =
        lack ? add_error(places, findings, FINDING_UNSUPPORTED, at, lack) : NULL;
    if (finding)
        finding->detail = say(places->arena, "The program needs `%s`.", missing);
    return lack != NULL;
}

static void add_whole_log(struct places *places, const char *log, struct finding_list *findings)
{
    if (!findings->count)
        finding_add(places->arena, findings, FINDING_COMPILE, SEVERITY_ERROR, 0, "%s",
                    say_text("nvcc could not build the program"))
            ->figure = log;
    if (!findings->items->file)
        places_put(places, findings->items, (struct source_line){0});
}

static void add_compile_error(struct places *places, struct finding_list *findings,
                              struct source_line at, const char *text)
{
    struct match match;
    bool lacks_header = matches(places->arena, "^(.*): No such file or directory", text, &match);
    if (lacks_header && add_lack(places, findings, at, match.groups[1]))
        return;
    if (strstr(text, "requires separate compilation mode") ||
        strstr(text, "only allowed on the compute_35")) {
        add_error(places, findings, FINDING_UNSUPPORTED, at,
                  say_text("the simulator cannot run a launch from a kernel"));
        return;
    }
    bool is_undefined = matches(places->arena, "^identifier \"(.*)\" is undefined$", text, &match);
    struct finding *finding = add_error(
        places, findings, FINDING_COMPILE, at,
        is_undefined ? say(places->arena, "`%s` is not declared", match.groups[1]) : text);
    if (finding && is_undefined)
        finding->detail = say(places->arena, "The compiler says: %s.", text);
    if (finding && lacks_header)
        finding->advice = say_text("If that header is your own, name its folder with -I.");
    else if (finding && strstr(text, "\"cudaDeviceProp\" has no member"))
        finding->advice = say_text("CUDA 13 dropped some of these fields, such as `clockRate`. "
                                   "cudaDeviceGetAttribute still gives them.");
    else if (finding && is_undefined && text_starts_with(match.groups[1], "cudaThread"))
        finding->advice = say_text("CUDA 13 dropped the cudaThread calls. Write "
                                   "cudaDeviceSynchronize for cudaThreadSynchronize, and "
                                   "cudaDeviceReset for cudaThreadExit.");
    else if (finding && strstr(text, "function call must be configured"))
        finding->advice =
            say_text("A kernel is launched, as in `kernel<<<blocks, threads>>>(data)`.");
    else if (finding && strstr(text, "cudaMemLocation"))
        finding->advice = say_text("Since CUDA 13, this call takes a cudaMemLocation in place of a "
                                   "device's number, as in `{cudaMemLocationTypeDevice, 0}`.");
}

/* Each use of one is an error too, so no later ones are told. */
static bool add_texture_reference(struct places *places, struct finding_list *findings,
                                  struct source_line at, const char *text)
{
    struct match match;
    if (!matches(places->arena, "^(texture|surface) is not a template", text, &match))
        return false;
    struct finding *finding =
        add_error(places, findings, FINDING_UNSUPPORTED, at,
                  name_lack(places->arena, *text == 't' ? "cudaTexture" : "cudaSurface"));
    if (finding)
        finding->advice =
            say_text("CUDA 12 dropped variables of this kind, so the program does not build for a "
                     "GPU either. Pass the kernel an ordinary pointer to the data.");
    return true;
}

void build_log_of_compiler(struct places *places, const char *log, struct finding_list *findings)
{
    struct arena *arena = places->arena;
    struct source_line included_at = {0};
    for (const char *rest = log; *rest && findings->count < MOST_ERRORS;
         rest = text_next_line(rest)) {
        const char *line = text_line(arena, rest, 1);
        struct match match;
        if (matches(arena, " from (.+):([0-9]+)[:,]$", line, &match) && !included_at.file)
            included_at = line_of(places, match.groups[1], match.groups[2]);
        if (!strstr(line, "rror") ||
            !matches(
                arena,
                "^(.+)(\\(|:)([0-9]+)(\\)|:[0-9]+): (fatal |catastrophic )?[eE]rror[^:]*: (.*)$",
                line, &match))
            continue;
        struct source_line at = line_of(places, match.groups[1], match.groups[3]);
        if (add_texture_reference(places, findings, at, match.groups[6]))
            break;
        add_compile_error(places, findings, at.file ? at : included_at, match.groups[6]);
    }
    add_whole_log(places, log, findings);
}

void build_log_of_linker(struct places *places, const char *log, struct finding_list *findings)
{
    struct arena *arena = places->arena;
    for (const char *rest = log; *rest && findings->count < MOST_ERRORS;
         rest = text_next_line(rest)) {
        const char *line = text_line(arena, rest, 1), *after_name = strstr(line, "ld: ");
        struct match match, place;
        line = after_name ? after_name + strlen("ld: ") : line;
        if (!matches(arena, "^(.*): (undefined reference to|multiple definition of) `([^']*)'",
                     line, &match))
            continue;
        struct source_line at = matches(arena, "^(.+):([0-9]+)(:\\(.*)?$", match.groups[1], &place)
                                    ? line_of(places, place.groups[1], place.groups[2])
                                    : (struct source_line){0};
        const char *name = match.groups[3];
        struct finding *finding = NULL;
        if (text_starts_with(match.groups[2], "multiple"))
            add_error(places, findings, FINDING_COMPILE, at,
                      say(arena, "`%s` is defined in two of the files", name));
        else if (strchr(name, '(') || !add_lack(places, findings, at, name))
            finding = add_error(places, findings, FINDING_COMPILE, at,
                                say(arena, "none of the files defines `%s`", name));
        if (finding && text_equal(name, "main"))
            finding->advice = say_text("`run` is for a whole program. To run a kernel by itself, "
                                       "use `warplings inspect`.");
        else if (finding)
            finding->advice = say_text("Name the file that defines it too, or for a library set "
                                       "NVCC_APPEND_FLAGS, as in `NVCC_APPEND_FLAGS=-lpng`.");
    }
    add_whole_log(places, log, findings);
}
