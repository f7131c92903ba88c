#include "engine/ptx/dwarf_entries.h"

#include <stdlib.h>
#include <string.h>

enum {
    MOST_ATTRIBUTES = 64,
    MOST_DEPTH = 256,
    MOST_LINKS = 32, /* in a chain of types or origins, which may be a cycle */
};

enum attribute {
    AT_LOCATION = 0x02,
    AT_NAME = 0x03,
    AT_BYTE_SIZE = 0x0b,
    AT_BIT_SIZE = 0x0d,
    AT_LOW_PC = 0x11,
    AT_HIGH_PC = 0x12,
    AT_CONST_VALUE = 0x1c,
    AT_UPPER_BOUND = 0x2f,
    AT_ABSTRACT_ORIGIN = 0x31,
    AT_COUNT = 0x37,
    AT_MEMBER_LOCATION = 0x38,
    AT_DECL_FILE = 0x3a,
    AT_DECL_LINE = 0x3b,
    AT_DECLARATION = 0x3c,
    AT_ENCODING = 0x3e,
    AT_SPECIFICATION = 0x47,
    AT_TYPE = 0x49,
    AT_CALL_FILE = 0x58,
    AT_CALL_LINE = 0x59,
    AT_LINKAGE_NAME = 0x6e,
    AT_MIPS_LINKAGE_NAME = 0x2007,
};

enum dwarf_form {
    FORM_ADDR = 0x01,
    FORM_BLOCK2 = 0x03,
    FORM_BLOCK4 = 0x04,
    FORM_DATA2 = 0x05,
    FORM_DATA4 = 0x06,
    FORM_DATA8 = 0x07,
    FORM_STRING = 0x08,
    FORM_BLOCK = 0x09,
    FORM_BLOCK1 = 0x0a,
    FORM_DATA1 = 0x0b,
    FORM_FLAG = 0x0c,
    FORM_SDATA = 0x0d,
    FORM_STRP = 0x0e, /* a string elsewhere, which is not looked up */
    FORM_UDATA = 0x0f,
    FORM_REF4 = 0x13,
};

struct abbreviation {
    uint64_t tag;
    bool has_children;
    struct dwarf_bytes attributes; /* pairs of an attribute and its form */
};

struct abbreviations {
    struct abbreviation *items; /* code 1 comes first */
    size_t count;
};

struct value {
    uint64_t number;
    const char *string;
    struct dwarf_bytes block;
    bool is_fixed; /* no expression or other entry gives the number, as for an array of a run's size
                    */
};

uint64_t dwarf_take_fixed(struct dwarf_bytes *bytes, unsigned size)
{
    uint64_t value = 0;
    for (unsigned i = 0; i < size && bytes->at != bytes->end; i++)
        value |= (uint64_t)*bytes->at++ << 8 * i;
    return value;
}

uint64_t dwarf_take_leb128(struct dwarf_bytes *bytes)
{
    uint64_t value = 0;
    for (unsigned shift = 0; shift < 64; shift += 7) {
        uint64_t byte = dwarf_take_fixed(bytes, 1);
        value |= (byte & 0x7f) << shift;
        if (byte < 0x80)
            break;
    }
    return value;
}

struct dwarf_bytes dwarf_take_block(struct dwarf_bytes *bytes, uint64_t size)
{
    const uint8_t *start = bytes->at;
    bytes->at = size < (uint64_t)(bytes->end - start) ? start + size : bytes->end;
    return (struct dwarf_bytes){start, bytes->at};
}

static struct abbreviations read_abbreviations(struct arena *arena, struct dwarf_bytes bytes)
{
    struct abbreviations list = {0};
    while (dwarf_take_leb128(&bytes) == list.count + 1) {
        struct abbreviation abbreviation = {.tag = dwarf_take_leb128(&bytes)};
        abbreviation.has_children = dwarf_take_fixed(&bytes, 1);
        abbreviation.attributes = bytes;
        for (unsigned count = 0; dwarf_take_leb128(&bytes); count++)
            if (!dwarf_take_leb128(&bytes) || count == MOST_ATTRIBUTES)
                return list;
        dwarf_take_leb128(&bytes);
        *ARENA_PUSH(arena, list.items, list.count) = abbreviation;
    }
    return list;
}

static bool read_value(struct dwarf_bytes *bytes, uint64_t form, struct value *out)
{
    static const uint8_t sizes[] = {
        [FORM_ADDR] = 8,  [FORM_BLOCK1] = 1, [FORM_BLOCK2] = 2, [FORM_BLOCK4] = 4,
        [FORM_DATA1] = 1, [FORM_DATA2] = 2,  [FORM_DATA4] = 4,  [FORM_DATA8] = 8,
        [FORM_FLAG] = 1,  [FORM_REF4] = 4,   [FORM_STRP] = 4,
    };
    *out = (struct value){0};
    if (bytes->at == bytes->end)
        return false;
    if (form == FORM_STRING) {
        const uint8_t *end = memchr(bytes->at, 0, (size_t)(bytes->end - bytes->at));
        if (!end)
            return false;
        out->string = (const char *)bytes->at;
        bytes->at = end + 1;
    } else if (form == FORM_BLOCK || form == FORM_SDATA || form == FORM_UDATA) {
        const uint8_t *start = bytes->at;
        out->number = dwarf_take_leb128(bytes);
        size_t bits = 7 * (size_t)(bytes->at - start);
        if (form == FORM_SDATA && bits < 64 && bytes->at[-1] & 0x40)
            out->number |= UINT64_MAX << bits;
    } else if (form < COUNT_OF(sizes) && sizes[form]) {
        out->number = dwarf_take_fixed(bytes, sizes[form]);
    } else {
        return false;
    }
    if (form == FORM_BLOCK || form == FORM_BLOCK1 || form == FORM_BLOCK2 || form == FORM_BLOCK4)
        out->block = dwarf_take_block(bytes, out->number);
    out->is_fixed = !out->block.at && form != FORM_REF4;
    return true;
}

static void set_attribute(struct dwarf_entry *entry, uint64_t attribute, struct value value)
{
    switch (attribute) {
    case AT_LOCATION:
        entry->location = value.block;
        entry->location_list = value.block.at ? 0 : value.number + 1;
        break;
    case AT_NAME:
        entry->name = value.string;
        break;
    case AT_LINKAGE_NAME:
    case AT_MIPS_LINKAGE_NAME:
        entry->linkage_name = value.string;
        break;
    case AT_BYTE_SIZE:
        entry->byte_size = value.number;
        break;
    case AT_LOW_PC:
        entry->code_start = value.number;
        break;
    case AT_HIGH_PC:
        entry->code_end = value.number;
        break;
    case AT_CALL_FILE:
        entry->call_file = value.number;
        break;
    case AT_CALL_LINE:
        entry->call_line = value.number;
        break;
    case AT_CONST_VALUE:
        entry->is_constant = !value.string;
        entry->constant = value.block.at ? dwarf_take_fixed(&value.block, 8) : value.number;
        break;
    case AT_ENCODING:
        entry->encoding = value.number;
        break;
    case AT_MEMBER_LOCATION:
        entry->member_offset = dwarf_take_fixed(&value.block, 1) == DW_OP_PLUS_UCONST
                                   ? dwarf_take_leb128(&value.block)
                                   : value.number;
        break;
    case AT_BIT_SIZE:
    case AT_DECLARATION:
        entry->takes_no_bytes = true;
        break;
    case AT_COUNT:
    case AT_UPPER_BOUND:
        entry->elements = value.is_fixed ? value.number + (attribute == AT_UPPER_BOUND) : 0;
        break;
    case AT_ABSTRACT_ORIGIN:
    case AT_SPECIFICATION:
        entry->origin = value.number;
        break;
    case AT_DECL_FILE:
        entry->file = value.number;
        break;
    case AT_DECL_LINE:
        entry->line = value.number;
        break;
    case AT_TYPE:
        entry->type = value.number;
        break;
    default:
        break;
    }
}

static bool read_attributes(struct dwarf_bytes *bytes, struct dwarf_bytes attributes,
                            struct dwarf_entry *entry)
{
    for (uint64_t attribute; (attribute = dwarf_take_leb128(&attributes));) {
        struct value value;
        if (!read_value(bytes, dwarf_take_leb128(&attributes), &value))
            return false;
        set_attribute(entry, attribute, value);
    }
    return true;
}

static void adopt(struct dwarf_entry *parent, struct dwarf_entry *child)
{
    child->function = parent->tag == DW_TAG_SUBPROGRAM ? parent->offset : parent->function;
    child->block = parent->code_end ? parent->offset : parent->block;
    if (child->tag != DW_TAG_SUBRANGE)
        return;
    if (!parent->dimensions++)
        parent->elements = 1;
    if (__builtin_mul_overflow(parent->elements, child->elements, &parent->elements))
        parent->elements = 0;
    parent->last_dimension = child->elements;
}

struct dwarf_entries dwarf_read_entries(struct arena *arena, const struct dwarf_sections *sections)
{
    struct dwarf_entries entries = {0};
    struct dwarf_bytes all = sections->info;
    struct dwarf_bytes unit = dwarf_take_block(&all, dwarf_take_fixed(&all, 4));
    uint64_t version = dwarf_take_fixed(&unit, 2);
    struct dwarf_bytes table = sections->abbreviations;
    dwarf_take_block(&table, dwarf_take_fixed(&unit, 4));
    if (version < 2 || version > 4 || dwarf_take_fixed(&unit, 1) != 8)
        return entries;
    struct abbreviations abbreviations = read_abbreviations(arena, table);

    struct {
        uint32_t index, last_child;
    } parents[MOST_DEPTH];
    size_t depth = 0;
    while (unit.at != unit.end && depth < MOST_DEPTH) {
        struct dwarf_entry entry = {.offset = (uint64_t)(unit.at - sections->info.at)};
        uint64_t code = dwarf_take_leb128(&unit);
        if (!code) {
            depth -= depth > 0;
            continue;
        }
        if (code > abbreviations.count)
            break;
        const struct abbreviation *abbreviation = &abbreviations.items[code - 1];
        entry.tag = abbreviation->tag;
        if (!read_attributes(&unit, abbreviation->attributes, &entry))
            break;
        if (depth) {
            struct dwarf_entry *parent = &entries.items[parents[depth - 1].index];
            uint32_t *last = &parents[depth - 1].last_child;
            uint32_t *link = *last ? &entries.items[*last].next_sibling : &parent->first_child;
            *link = *last = (uint32_t)entries.count;
            adopt(parent, &entry);
        }
        if (abbreviation->has_children) {
            parents[depth].index = (uint32_t)entries.count;
            parents[depth++].last_child = 0;
        }
        *ARENA_PUSH(arena, entries.items, entries.count) = entry;
    }
    return entries;
}

static int compare_offset(const void *offset, const void *entry)
{
    uint64_t a = *(const uint64_t *)offset;
    uint64_t b = ((const struct dwarf_entry *)entry)->offset;
    return (a > b) - (a < b);
}

const struct dwarf_entry *dwarf_entry_at(const struct dwarf_entries *entries, uint64_t offset)
{
    if (!entries->count)
        return NULL;
    return bsearch(&offset, entries->items, entries->count, sizeof *entries->items, compare_offset);
}

const struct dwarf_entry *dwarf_first_child(const struct dwarf_entries *entries,
                                            const struct dwarf_entry *entry)
{
    return entry->first_child ? &entries->items[entry->first_child] : NULL;
}

const struct dwarf_entry *dwarf_next_sibling(const struct dwarf_entries *entries,
                                             const struct dwarf_entry *entry)
{
    return entry->next_sibling ? &entries->items[entry->next_sibling] : NULL;
}

struct dwarf_entry dwarf_completed(const struct dwarf_entries *entries, struct dwarf_entry entry)
{
    const struct dwarf_entry *origin = &entry;
    for (int i = 0; i < MOST_LINKS && (origin = dwarf_entry_at(entries, origin->origin)); i++) {
        entry.name = entry.name ? entry.name : origin->name;
        entry.linkage_name = entry.linkage_name ? entry.linkage_name : origin->linkage_name;
        entry.type = entry.type ? entry.type : origin->type;
        entry.file = entry.file ? entry.file : origin->file;
        entry.line = entry.line ? entry.line : origin->line;
        entry.constant = entry.is_constant ? entry.constant : origin->constant;
        entry.is_constant |= origin->is_constant;
    }
    return entry;
}

bool dwarf_is_pointer(const struct dwarf_entry *type)
{
    return type->tag == DW_TAG_POINTER || type->tag == DW_TAG_REFERENCE ||
           type->tag == DW_TAG_RVALUE_REFERENCE;
}

struct dwarf_shape dwarf_shape_of(const struct dwarf_entries *entries, uint64_t offset)
{
    struct dwarf_shape shape = {0};
    uint64_t elements = 1, dimensions = 0, last_dimension = 0;
    const struct dwarf_entry *type;
    for (int i = 0; i < MOST_LINKS && (type = dwarf_entry_at(entries, offset)); i++) {
        offset = type->type;
        if (type->tag == DW_TAG_ARRAY) {
            shape.array = shape.array ? shape.array : type;
            shape.alias = NULL;
            dimensions += type->dimensions;
            last_dimension = type->last_dimension;
            if (__builtin_mul_overflow(elements, type->elements, &elements))
                break;
        } else if (type->tag == DW_TAG_TYPEDEF) {
            shape.alias = type->name;
        } else if (type->tag == DW_TAG_CONST) {
            shape.is_const = true;
        } else if (type->tag != DW_TAG_VOLATILE && type->tag != DW_TAG_RESTRICT) {
            shape.element = type;
            shape.element_bytes = dwarf_is_pointer(type) ? 8 : type->byte_size;
            shape.row_elements = dimensions == 2 ? last_dimension : 0;
            if (__builtin_mul_overflow(elements, shape.element_bytes, &shape.bytes))
                shape.bytes = 0;
            break;
        }
    }
    return shape;
}
