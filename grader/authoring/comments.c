#include "authoring/comments.h"

#include <string.h>

#include "views/format/terminal.h"

/* No line ends inside a subscript, as in in[n - 1]. */
static const char *with_whole_subscripts(char *line)
{
    for (char *at = line; (at = strchr(at, '[')) && strchr(at, ']');)
        for (; *at != ']'; at++)
            if (*at == ' ')
                *at = TERMINAL_GLUE;
    return line;
}

static const char *wrapped_comment(struct arena *arena, const char *text, size_t indent)
{
    struct terminal terminal = terminal_plain;
    struct buffer out = {0};
    if (indent < TERMINAL_COLUMNS / 2)
        terminal.width -= (unsigned)(indent + strlen("// "));
    for (; *text; text = text_next_line(text)) {
        char *line = arena_copy(arena, text, strcspn(text, "\n"));
        if (*line == ' ')
            buffer_printf(&out, "%s\n", line);
        else
            terminal_wrap(&out, &terminal, 0, with_whole_subscripts(line));
    }
    return buffer_finish(&out, arena);
}

static void put_comment(struct arena *arena, struct buffer *out, const struct comment *comment,
                        const char *text)
{
    size_t indent = (size_t)(comment->mark - comment->line);
    const char *lines = comment_stands_alone(comment) ? wrapped_comment(arena, text, indent) : text;
    buffer_puts(out, "//");
    for (const char *line = lines; *line; line = text_next_line(line)) {
        if (line != lines && comment_stands_alone(comment))
            buffer_printf(out, "\n%.*s//", (int)indent, comment->line);
        buffer_printf(out, " %.*s", (int)strcspn(line, "\n"), line);
    }
}

const char *comments_translated(struct arena *arena, const char *code, const struct po *po)
{
    struct buffer out = {0};
    const char *copied = code;
    for (struct comment each = {.end = code}; comment_next(arena, code, &each);) {
        const char *text = po_translation(po, each.text);
        if (!text || strpbrk(text, "\\\r")) /* either could reach into the code */
            continue;
        buffer_add(&out, copied, (size_t)(each.mark - copied));
        put_comment(arena, &out, &each, text);
        copied = each.end;
    }
    buffer_puts(&out, copied);
    return buffer_finish(&out, arena);
}
