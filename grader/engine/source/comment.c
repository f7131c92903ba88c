#include "engine/source/comment.h"

#include <ctype.h>
#include <string.h>

#include "base/buffer.h"

/* The next `mark` that lies in no literal and no block comment, or NULL. */
static const char *next_mark(const char *at, const char *mark)
{
    for (; *at && !text_starts_with(at, mark); at += *at != '\0') {
        if (*mark == '/' && text_starts_with(at, "/*")) {
            at = strstr(at + 2, "*/");
            if (!at)
                return NULL;
            at++;
        } else if (*at == '"' || *at == '\'') {
            for (char quote = *at++; *at && *at != quote && *at != '\n'; at++)
                at += *at == '\\' && at[1];
        }
    }
    return *at ? at : NULL;
}

static size_t trimmed_length(const char *text, size_t length)
{
    while (length && isspace((unsigned char)text[length - 1]))
        length--;
    return length;
}

static const char *comment_words(struct arena *arena, const char *mark)
{
    const char *words = mark + strlen("//");
    words += *words == ' ';
    return arena_copy(arena, words, trimmed_length(words, strcspn(words, "\n")));
}

bool comment_stands_alone(const struct comment *comment)
{
    return comment->line + strspn(comment->line, " \t") == comment->mark;
}

bool comment_next(struct arena *arena, const char *code, struct comment *out)
{
    out->mark = next_mark(out->end, "//");
    if (!out->mark)
        return false;
    for (out->line = out->mark; out->line > code && out->line[-1] != '\n';)
        out->line--;
    size_t indent = (size_t)(out->mark - out->line);
    const char *last = out->text = comment_words(arena, out->mark);
    out->end = out->mark + strcspn(out->mark, "\n");
    while (*last && *out->end && comment_stands_alone(out) &&
           strncmp(out->end + 1, out->line, indent + strlen("//")) == 0) {
        const char *mark = out->end + 1 + indent, *words = comment_words(arena, mark);
        if (!*words)
            break;
        out->text = arena_printf(arena, "%s%c%s", out->text,
                                 *words == ' ' || *last == ' ' ? '\n' : ' ', words);
        out->end = mark + strcspn(mark, "\n");
        last = words;
    }
    return true;
}

struct string_list comments_list(struct arena *arena, const char *code)
{
    struct string_list list = {0};
    for (struct comment each = {.end = code}; comment_next(arena, code, &each);)
        *ARENA_PUSH(arena, list.items, list.count) = each.text;
    return list;
}

const char *comments_removed(struct arena *arena, const char *code, const char *mark)
{
    struct buffer bare = {0}, out = {0};
    for (const char *at; (at = next_mark(code, mark)); code = at + strcspn(at, "\n"))
        buffer_add(&bare, code, (size_t)(at - code));
    buffer_puts(&bare, code);
    for (const char *line = buffer_finish(&bare, arena); *line; line = text_next_line(line)) {
        size_t length = trimmed_length(line, strcspn(line, "\n"));
        if (length)
            buffer_printf(&out, "%.*s\n", (int)length, line);
    }
    return buffer_finish(&out, arena);
}

static const char *as_written(struct arena *arena, const struct comment *comment)
{
    return arena_copy(arena, comment->mark, (size_t)(comment->end - comment->mark));
}

static struct string_list all_as_written(struct arena *arena, const char *code)
{
    struct string_list list = {0};
    for (struct comment each = {.end = code}; comment_next(arena, code, &each);)
        *ARENA_PUSH(arena, list.items, list.count) = as_written(arena, &each);
    return list;
}

const char *comments_carried(struct arena *arena, const char *code, const char *earlier,
                             const char *translated)
{
    struct string_list from = all_as_written(arena, earlier),
                       to = all_as_written(arena, translated);
    if (from.count != to.count)
        return code;
    struct buffer out = {0};
    const char *copied = code;
    for (struct comment each = {.end = code}; comment_next(arena, code, &each);) {
        const char *text = as_written(arena, &each);
        size_t i = 0;
        while (i < from.count && !text_equal(from.items[i], text))
            i++;
        buffer_add(&out, copied, (size_t)(each.mark - copied));
        buffer_puts(&out, i < from.count ? to.items[i] : text);
        copied = each.end;
    }
    buffer_puts(&out, copied);
    return buffer_finish(&out, arena);
}
