#include "engine/runtime/build.h"

#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/encoding.h"
#include "base/hash.h"
#include "base/parallel.h"
#include "base/say.h"
#include "engine/runtime/keeper.h"
#include "engine/runtime/nvcc.h"

enum {
    MOST_SOURCE_BYTES = 64 << 20,
    MOST_BUILT_BYTES = 1 << 30,
};

extern const char asset_runtime_api_device_c[], asset_runtime_api_work_c[], asset_runtime_api_h[],
    asset_runtime_host_c[], asset_runtime_protocol_h[], asset_runtime_stand_in_h[];

static const struct {
    const char *name, *text;
} stand_in_files[] = {{"api_device.c", asset_runtime_api_device_c},
                      {"api_work.c", asset_runtime_api_work_c},
                      {"api.h", asset_runtime_api_h},
                      {"host.c", asset_runtime_host_c},
                      {"protocol.h", asset_runtime_protocol_h},
                      {"stand_in.h", asset_runtime_stand_in_h}};

/* The library functions that assets/host.c stands in front of. */
/* clang-format off */
static const char *const wrapped[] = {
    "memcpy", "memmove", "memset", "memcmp", "strlen", "strcmp", "strcpy",
    "fread", "fwrite", "read", "write", "fgets", "puts", "fputs", "printf", "fprintf",
    "__isoc99_scanf", "__isoc99_fscanf", "__isoc99_sscanf",
    "__isoc23_scanf", "__isoc23_fscanf", "__isoc23_sscanf",
    "_ZNSo5writeEPKcl", "_ZNSi4readEPcl", "_ZStlsISt11char_traitsIcEERSt13basic_ostreamIcT_ES5_PKc",
    "_ZNSirsERs", "_ZNSirsERt", "_ZNSirsERi", "_ZNSirsERj", "_ZNSirsERl", "_ZNSirsERm",
    "_ZNSirsERx", "_ZNSirsERy", "_ZNSirsERf", "_ZNSirsERd"};
/* clang-format on */

/* One file to compile. */
struct object_file {
    struct command_line command;
    const char *folder, *path;
    const char *cached; /* where one of the stand-in's is kept for the next time, or NULL */
    bool is_cuda, is_ours, is_done;
    bool has_lambdas;         /* for the device; allowing them doubles the time to compile */
    bool has_extern_variable; /* which nvcc has taken for a definition */
    struct keeper keeper;
};

struct builder {
    const struct program_request *request;
    struct places *places;
    struct arena *arena;
    struct nvcc nvcc;
    struct string_list options; /* for each of the user's files */
    struct object_file *objects;
    size_t object_count;
    bool is_relocatable; /* device code in one file may use another's */
    struct finding_list *findings;
    struct error *err;
};

static const char *in_scratch(const struct builder *b, const char *name)
{
    return path_join(b->arena, b->places->scratch, name);
}

static struct command_line nvcc_command(const struct builder *b, const char *options)
{
    struct command_line command = {.is_tool = true, .scratch = b->places->scratch};
    *ARENA_PUSH(b->arena, command.settings.items, command.settings.count) =
        arena_printf(b->arena, "TMPDIR=%s", b->places->scratch);
    command_add(b->arena, &command, b->nvcc.path);
    for (const char *word = options; *word; word += *word == ' ') {
        size_t length = strcspn(word, " ");
        command_add(b->arena, &command, arena_copy(b->arena, word, length));
        word += length;
    }
    return command;
}

/* nvcc hands paths to a shell, and splits options at commas. */
static bool suits_nvcc(const char *path)
{
    return !strpbrk(path, "\"'`$\\,;=\n") && *path != '-';
}

/* Gives nvcc a folder of headers, by way of a link if need be. */
static enum status add_folder(struct builder *b, const char *folder)
{
    if (!folder_exists(folder))
        return error_set(b->err, STATUS_NOT_FOUND, "there is no folder %s", folder);
    if (!suits_nvcc(folder)) {
        const char *link = in_scratch(b, arena_printf(b->arena, "headers%zu", b->options.count));
        const char *real = path_resolved(b->arena, folder);
        if (!real || symlink(real, link) != 0)
            return error_from_errno(b->err, "cannot read %s", folder);
        folder = link;
    }
    *ARENA_PUSH(b->arena, b->options.items, b->options.count) =
        arena_printf(b->arena, "-I%s", folder);
    return STATUS_OK;
}

/* In a file, a macro's value is safe from that shell. */
static enum status add_macros(struct builder *b)
{
    struct buffer text = {0};
    for (size_t i = 0; i < b->request->macros.count; i++) {
        const char *macro = b->request->macros.items[i];
        int length = (int)strcspn(macro, "=");
        buffer_printf(&text, "#define %.*s %s\n", length, macro,
                      macro[length] ? macro + length + 1 : "1");
    }
    if (!text.size)
        return STATUS_OK;
    const char *folder = in_scratch(b, "macros");
    *ARENA_PUSH(b->arena, b->options.items, b->options.count) =
        "-Xcompiler=-include,warplings_macros.h";
    enum status status =
        file_write_buffer(path_join(b->arena, folder, "warplings_macros.h"), &text, b->err);
    return status == STATUS_OK ? add_folder(b, folder) : status;
}

static struct object_file *add_object(struct builder *b, const char *options, const char *source)
{
    struct object_file *object = ARENA_PUSH(b->arena, b->objects, b->object_count);
    object->folder = in_scratch(b, arena_printf(b->arena, "%zu", b->object_count));
    object->path = path_join(b->arena, object->folder, "object.o");
    object->command = nvcc_command(b, options);
    const char *words[] = {"-c", source, "-o", object->path};
    for (size_t i = 0; i < COUNT_OF(words); i++)
        command_add(b->arena, &object->command, words[i]);
    return object;
}

/* A file that nvcc would misread, for its name or its encoding, is compiled from a clean copy. */
static enum status add_source(struct builder *b, const char *path)
{
    const char *extension = strrchr(path_name(path), '.');
    static const char *known[] = {".cu", ".cpp", ".cc", ".cxx", ".c"};
    struct bytes bytes;
    enum status status = file_read(b->arena, path, MOST_SOURCE_BYTES, &bytes, b->err);
    if (status != STATUS_OK)
        return status;
    if (!extension || !string_list_has(&(struct string_list){known, COUNT_OF(known)}, extension))
        return error_set(b->err, STATUS_BAD_INPUT,
                         "%s is not a .cu, .cpp or .c file; a header needs no mention, and the "
                         "program's own arguments go after --",
                         path);
    const char *text = encoding_to_utf8(b->arena, bytes.data, bytes.size), *source = path;
    if (!text)
        return error_set(b->err, STATUS_BAD_INPUT, "%s is not a text file", path);
    if (!suits_nvcc(path) || strlen(bytes.data) != bytes.size || strstr(bytes.data, "\xc2\xa0")) {
        struct buffer copy = {0};
        buffer_puts(&copy, "#line 1 \"");
        for (const char *c = path; *c; c++)
            buffer_printf(&copy, strchr("\"\\\n", *c) ? "\\%03o" : "%c", *c);
        buffer_printf(&copy, "\"\n%s", text);
        source = in_scratch(b, arena_printf(b->arena, "copy%zu%s", b->object_count, extension));
        status = file_write_buffer(source, &copy, b->err);
        if (status == STATUS_OK)
            status = add_folder(b, path_folder(b->arena, path));
    }
    places_file(b->places, path);
    /* assets/host.c says what the sanitizer's option is for. In DWARF 5, addr2line gives the wrong
     * file for templates and inline functions; version 3 is what host_variables.c reads, and it
     * needs each variable to have a place of its own. */
    add_object(b,
               arena_printf(b->arena,
                            "-G -arch=compute_%u --keep --expt-relaxed-constexpr "
                            "-allow-unsupported-compiler -Wno-deprecated-gpu-targets "
                            "-Xcompiler=-gdwarf-3,-g2,-fstack-reuse=none,"
                            "-fsanitize=thread,-U__SANITIZE_THREAD__",
                            b->request->arch),
               source)
        ->is_cuda = text_equal(extension, ".cu");
    return status;
}

static enum status add_stand_in(struct builder *b)
{
    struct buffer key = {0};
    struct stat nvcc = {0};
    stat(b->nvcc.path, &nvcc);
    buffer_printf(&key, "%s %lld %lld", b->nvcc.path, (long long)nvcc.st_size,
                  (long long)nvcc.st_mtime);
    for (size_t i = 0; i < COUNT_OF(stand_in_files); i++)
        buffer_puts(&key, stand_in_files[i].text);
    struct hash hash = hash_bytes(key.data, key.size);
    buffer_free(&key);
    enum status status = STATUS_OK;
    for (size_t i = 0; i < COUNT_OF(stand_in_files) && status == STATUS_OK; i++) {
        const char *name = stand_in_files[i].name, *text = stand_in_files[i].text;
        const char *path = in_scratch(b, name);
        int file = open(path, O_WRONLY | O_CREAT | O_CLOEXEC, S_IRUSR | S_IWUSR);
        if (file < 0 || !file_write_all(file, text, strlen(text)) || close(file) != 0)
            status = error_from_errno(b->err, "cannot write %s", path);
        if (!text_ends_with(name, ".c"))
            continue;
        struct object_file *object =
            add_object(b, text == asset_runtime_host_c ? "-O1 -D_GNU_SOURCE" : "-O0", path);
        object->is_ours = true;
        if (b->nvcc.cache)
            object->cached =
                arena_printf(b->arena, "%s/stand-in/%.16s-%s.o", b->nvcc.cache, hash.hex, name);
        object->is_done = object->cached && file_exists(object->cached);
        object->path = object->is_done ? object->cached : object->path;
    }
    return status;
}

static enum status start_compiling(struct builder *b, struct object_file *object)
{
    struct command_line command = object->command;
    command.words = (struct string_list){0};
    for (size_t i = 0; i < object->command.words.count; i++)
        command_add(b->arena, &command, object->command.words.items[i]);
    for (size_t i = 0; i < b->options.count && !object->is_ours; i++)
        command_add(b->arena, &command, b->options.items[i]);
    command_add(b->arena, &command, "--keep-dir");
    command_add(b->arena, &command, object->folder);
    if (object->has_lambdas)
        command_add(b->arena, &command, "--extended-lambda");
    if (b->is_relocatable)
        command_add(b->arena, &command, "-rdc=true");
    enum status status = folder_make(object->folder, b->err);
    return status == STATUS_OK ? keeper_start(b->arena, &command, &object->keeper, b->err) : status;
}

static enum status finish_compiling(struct builder *b, struct object_file *object)
{
    struct bytes log;
    struct error ignored; /* with no cache it is compiled each time */
    object->is_done = keeper_finish(b->arena, &object->keeper, &log) == 0;
    object->has_extern_variable = strstr(log.data, "is treated as a static definition");
    if (object->is_done && object->cached)
        file_copy(object->path, object->cached, &ignored);
    if (object->is_done || *b->request->interrupted)
        return STATUS_OK;
    if (!object->has_lambdas && strstr(log.data, "extended-lambda")) {
        object->has_lambdas = true;
        enum status status = start_compiling(b, object);
        return status == STATUS_OK ? finish_compiling(b, object) : status;
    }
    if (object->is_ours || strstr(log.data, "nvcc fatal"))
        return error_set(b->err, STATUS_UNAVAILABLE, "%s failed:\n%s", b->nvcc.path, log.data);
    build_log_of_compiler(b->places, log.data, b->findings);
    return STATUS_OK;
}

static enum status compile_all(struct builder *b)
{
    enum status status = STATUS_OK;
    size_t started = 0, running = 0;
    for (size_t finished = 0; finished < b->object_count; finished++) {
        for (; started < b->object_count && running < parallel_cores(); started++) {
            struct object_file *next = &b->objects[started];
            if (status == STATUS_OK && !next->is_done && !*b->request->interrupted)
                status = start_compiling(b, next);
            running += next->keeper.child.pid != 0;
        }
        if (!b->objects[finished].keeper.child.pid)
            continue;
        enum status result = finish_compiling(b, &b->objects[finished]);
        status = status == STATUS_OK ? result : status;
        running--;
    }
    return status;
}

/* Reads what nvcc left beside an object. */
static enum status read_kept(struct builder *b, const struct object_file *object,
                             const char *extension, struct bytes *out)
{
    struct string_list names;
    enum status status = folder_list(b->arena, object->folder, &names, b->err);
    for (size_t i = 0; status == STATUS_OK && i < names.count; i++)
        if (text_ends_with(names.items[i], extension))
            return file_read(b->arena, path_join(b->arena, object->folder, names.items[i]),
                             MOST_BUILT_BYTES, out, b->err);
    return status == STATUS_OK ? error_set(b->err, STATUS_SYSTEM, "nvcc left no %s file", extension)
                               : status;
}

static uint16_t number_file(void *places, const char *path)
{
    return places_file(places, path);
}

static enum status read_modules(struct builder *b, struct built_program *out)
{
    *out = (struct built_program){0};
    enum status status = STATUS_OK;
    for (size_t i = 0; i < b->object_count && status == STATUS_OK; i++) {
        static const char call[] = "cudaStreamCreateWith";
        struct bytes ptx = {0}, object;
        if (b->objects[i].is_ours)
            continue;
        status = file_read(b->arena, b->objects[i].path, MOST_BUILT_BYTES, &object, b->err);
        if (status == STATUS_OK && memmem(object.data, object.size, call, strlen(call)))
            out->sets_stream_flags = true;
        if (status != STATUS_OK || !b->objects[i].is_cuda)
            continue;
        status = read_kept(b, &b->objects[i], ".ptx", &ptx);
        if (status == STATUS_OK)
            status =
                ptx_parse_files(b->arena, ptx.data, &(struct ptx_files){b->places, number_file},
                                ARENA_PUSH(b->arena, out->modules, out->module_count), b->err);
    }
    return status;
}

static enum status link_all(struct builder *b)
{
    /* With no PIE, an address in the running program is one in its file. */
    struct command_line command =
        nvcc_command(b, "-cudart none -cudadevrt none --no-device-link -Wno-deprecated-gpu-targets "
                        "-Xcompiler=-no-pie,-pthread -Xlinker=--as-needed");
    for (size_t i = 0; i < COUNT_OF(wrapped); i++)
        command_add(b->arena, &command, arena_printf(b->arena, "-Xlinker=--wrap=%s", wrapped[i]));
    command_add(b->arena, &command, "-o");
    const char *program = in_scratch(b, "program");
    command_add(b->arena, &command, program);
    enum status status = STATUS_OK;
    for (size_t i = 0; i < b->object_count && status == STATUS_OK; i++) {
        struct bytes id = {0};
        command_add(b->arena, &command, b->objects[i].path);
        if (b->is_relocatable && b->objects[i].is_cuda)
            status = read_kept(b, &b->objects[i], ".module_id", &id);
        if (id.data)
            command_add(b->arena, &command,
                        arena_printf(b->arena,
                                     "-Xlinker=--defsym=__cudaRegisterLinkedBinary%s="
                                     "stand_in_register_linked",
                                     id.data));
    }
    command_add(b->arena, &command, "-lgomp");
    struct keeper keeper;
    struct bytes bytes;
    if (status == STATUS_OK)
        status = keeper_start(b->arena, &command, &keeper, b->err);
    if (status != STATUS_OK)
        return status;
    if (keeper_finish(b->arena, &keeper, &bytes) != 0) {
        build_log_of_linker(b->places, bytes.data, b->findings);
        return STATUS_OK;
    }
    status = file_read(b->arena, program, MOST_BUILT_BYTES, &bytes, b->err);
    if (status != STATUS_OK)
        return status;
    b->places->image = memfd_create(path_name(b->request->files.items[0]), MFD_CLOEXEC);
    return b->places->image >= 0 && file_write_all(b->places->image, bytes.data, bytes.size)
               ? STATUS_OK
               : error_from_errno(b->err, "cannot write %s", program);
}

static bool goes_on(const struct builder *b, enum status status)
{
    return status == STATUS_OK && !b->findings->count && !*b->request->interrupted;
}

/* Whether a file calls a function of C++, or names a variable, that it leaves to another. */
static bool needs_relocation(struct builder *b, const struct built_program *built)
{
    for (size_t m = 0; m < built->module_count; m++) {
        const struct ptx_module *module = built->modules[m];
        for (size_t i = 0; i < module->function_count; i++)
            if (!module->functions[i].insn_count &&
                text_starts_with(module->functions[i].name, "_Z"))
                return true;
    }
    for (size_t i = 0; i < b->object_count; i++)
        if (b->objects[i].has_extern_variable)
            return true;
    return false;
}

static enum status build_in_scratch(struct builder *b, struct built_program *out)
{
    const struct program_request *request = b->request;
    enum status status = add_macros(b);
    for (size_t i = 0; i < request->files.count && status == STATUS_OK; i++)
        status = add_source(b, request->files.items[i]);
    for (size_t i = 0; i < request->folders.count && status == STATUS_OK; i++)
        status = add_folder(b, request->folders.items[i]);
    if (status == STATUS_OK)
        status = add_stand_in(b);
    if (status == STATUS_OK)
        status = compile_all(b);
    if (goes_on(b, status))
        status = read_modules(b, out);
    if (goes_on(b, status) && out->module_count > 1 && needs_relocation(b, out)) {
        b->is_relocatable = true;
        for (size_t i = 0; i < b->object_count; i++)
            b->objects[i].is_done &= !b->objects[i].is_cuda;
        status = compile_all(b);
        if (goes_on(b, status))
            status = read_modules(b, out);
    }
    return goes_on(b, status) ? link_all(b) : status;
}

enum status build_program(const struct program_request *request, struct places *places,
                          struct built_program *out, struct finding_list *findings,
                          struct error *err)
{
    struct builder b = {request, places, places->arena, .findings = findings, .err = err};
    const char *scratch = NULL;
    for (size_t i = 0; i < request->files.count; i++) /* before anything is fetched for it */
        if (access(request->files.items[i], R_OK) != 0)
            return error_from_errno(err, "cannot read %s", request->files.items[i]);
    enum status status = nvcc_find(b.arena, &b.nvcc, err);
    if (status == STATUS_OK)
        status = folder_make_temporary(b.arena, &scratch, err);
    if (status != STATUS_OK)
        return status;
    places->toolkit = b.nvcc.root;
    places->scratch = path_resolved(b.arena, scratch);
    activity_tell(&request->activity, say_text("compiling with nvcc"));
    status = places->scratch ? build_in_scratch(&b, out)
                             : error_from_errno(err, "cannot find %s", scratch);
    activity_tell(&request->activity, NULL);
    folder_remove(scratch);
    return status;
}
