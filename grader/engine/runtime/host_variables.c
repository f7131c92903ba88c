/* host_variables.c: how large the host's variables are, from the program's own file. Its symbols
 * give the static ones, and its debug information those on the stack. */
#include <elf.h>
#include <string.h>
#include <unistd.h>

#include "engine/ptx/dwarf_entries.h"
#include "engine/runtime/runtime.h"

enum {
    DW_OP_FBREG = 0x91,
    LEB128_SIGN = 0x40,
};

struct host_variable {
    struct span code; /* of its function; zeros if it is static */
    uint64_t place;   /* its address, or what to add to the top of that function's frame */
    uint64_t bytes;
};

static bool read_image(const struct runtime *rt, uint64_t offset, void *out, size_t bytes)
{
    return pread(rt->places->image, out, bytes, (off_t)offset) == (ssize_t)bytes;
}

static struct dwarf_bytes read_section(const struct runtime *rt, struct arena *arena,
                                       const Elf64_Shdr *section)
{
    uint8_t *data = arena_alloc(arena, section->sh_size + 1, _Alignof(Elf64_Sym));
    bool is_read = read_image(rt, section->sh_offset, data, section->sh_size);
    return (struct dwarf_bytes){data, data + (is_read ? section->sh_size : 0)};
}

static void add_variable(struct runtime *rt, struct host_variable variable)
{
    *ARENA_PUSH(rt->arena, rt->host_variables, rt->host_variable_count) = variable;
}

static void add_statics(struct runtime *rt, struct dwarf_bytes table)
{
    const Elf64_Sym *symbols = (const void *)table.at;
    for (size_t i = 0; i < (size_t)(table.end - table.at) / sizeof *symbols; i++)
        if (ELF64_ST_TYPE(symbols[i].st_info) == STT_OBJECT)
            add_variable(rt, (struct host_variable){.place = symbols[i].st_value,
                                                    .bytes = symbols[i].st_size});
}

static void add_local(struct runtime *rt, const struct dwarf_entries *entries,
                      const struct dwarf_entry *entry)
{
    const struct dwarf_entry *function = dwarf_entry_at(entries, entry->function);
    struct dwarf_bytes location = entry->location;
    if (!function || !function->code_start || dwarf_take_fixed(&location, 1) != DW_OP_FBREG)
        return;
    size_t bits = 7 * (size_t)(location.end - location.at);
    uint64_t place = dwarf_take_leb128(&location);
    if (location.at != location.end || bits >= 64)
        return;
    if (location.end[-1] & LEB128_SIGN)
        place |= UINT64_MAX << bits;
    add_variable(rt, (struct host_variable){
                         {function->code_start, function->code_end},
                         place,
                         dwarf_shape_of(entries, dwarf_completed(entries, *entry).type).bytes});
}

static void add_locals(struct runtime *rt, struct dwarf_sections sections)
{
    while (sections.info.at != sections.info.end) {
        struct arena *arena = arena_new();
        struct dwarf_entries entries = dwarf_read_entries(arena, &sections);
        for (size_t i = 0; i < entries.count; i++)
            if (entries.items[i].tag == DW_TAG_VARIABLE || entries.items[i].tag == DW_TAG_PARAMETER)
                add_local(rt, &entries, &entries.items[i]);
        arena_free(arena);
        uint64_t unit_bytes = dwarf_take_fixed(&sections.info, 4);
        dwarf_take_block(&sections.info, unit_bytes);
    }
}

static void list_variables(struct runtime *rt)
{
    Elf64_Ehdr header;
    rt->knows_host_variables = true;
    if (!read_image(rt, 0, &header, sizeof header) || header.e_shstrndx >= header.e_shnum)
        return;
    struct arena *arena = arena_new();
    struct dwarf_sections debug = {0};
    Elf64_Shdr *sections = ARENA_ARRAY(arena, Elf64_Shdr, header.e_shnum);
    read_image(rt, header.e_shoff, sections, header.e_shnum * sizeof *sections);
    struct dwarf_bytes names = read_section(rt, arena, &sections[header.e_shstrndx]);
    for (const Elf64_Shdr *section = sections; section != sections + header.e_shnum; section++) {
        const char *name = section->sh_name < names.end - names.at
                               ? (const char *)names.at + section->sh_name
                               : "";
        if (section->sh_type == SHT_SYMTAB)
            add_statics(rt, read_section(rt, arena, section));
        else if (text_equal(name, ".debug_info"))
            debug.info = read_section(rt, arena, section);
        else if (text_equal(name, ".debug_abbrev"))
            debug.abbreviations = read_section(rt, arena, section);
    }
    add_locals(rt, debug);
    arena_free(arena);
}

uint64_t host_room(struct runtime *rt, const struct copy_end *end)
{
    if (end->room && !end->frame)
        return end->room;
    if (!rt->knows_host_variables)
        list_variables(rt);
    for (size_t i = 0; i < rt->host_variable_count; i++) {
        const struct host_variable *variable = &rt->host_variables[i];
        uint64_t offset = end->address - (end->frame + variable->place);
        bool is_there = end->frame
                            ? variable->code.start < end->code && end->code <= variable->code.end
                            : !variable->code.end;
        if (is_there && offset < variable->bytes)
            return variable->bytes - offset;
    }
    return end->room;
}
