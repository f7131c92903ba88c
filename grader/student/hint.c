#include "student/hint.h"

bool hint_answers(const struct hint *hint, const char *finding)
{
    return string_list_has(&hint->findings, finding);
}

static bool was_shown(const struct part_record *record, size_t hint)
{
    for (size_t i = 0; i < record->hint_count; i++)
        if (record->hints[i] == hint)
            return true;
    return false;
}

size_t hint_next(const struct part *part, const struct part_record *record)
{
    size_t first = part->hint_count;
    for (size_t i = 0; i < part->hint_count; i++) {
        if (was_shown(record, i))
            continue;
        if (hint_answers(&part->hints[i], record->finding))
            return i;
        first = i < first ? i : first;
    }
    return first;
}
