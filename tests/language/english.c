#include "english.h"

#include <regex.h>
#include <string.h>

const char *matches(const char *text, const char *pattern, const char **rest)
{
    regex_t regex;
    assert_int_equal(regcomp(&regex, pattern, REG_EXTENDED), 0);
    const char *found = "", *left = "";
    for (regmatch_t at; regexec(&regex, text, 1, &at, 0) == 0; text += at.rm_eo) {
        found = arena_printf(test_arena(), "%s%.*s\n", found, (int)(at.rm_eo - at.rm_so),
                             text + at.rm_so);
        left = arena_printf(test_arena(), "%s%.*s~", left, (int)at.rm_so, text);
    }
    regfree(&regex);
    if (rest)
        *rest = arena_printf(test_arena(), "%s%s", left, text);
    return found;
}

const char *english_in(const char *text, bool has_english_page)
{
    const char *prose;
    matches(
        text,
        "\n +[0-9]+ [|][^\n]*|`[^`]*`|[^ ]*warplings [^\n]*|: (error|warning|note):|[a-z]+[ \n]+=",
        &prose);
    if (has_english_page) /* its title and its headings */
        matches(prose + strcspn(prose, "\n"), "«[^»]*»|“[^”]*”|\"[^\"]*\"", &prose);
    return matches(prose,
                   "[ \n]([Tt]he|[Tt]his|[Ii]t|is|are|has|of|to|with|not|no|your|only|at|by|that|"
                   "[Tt]hreads?|[Bb]locks?|steps?|errors?|lines?|elements?|Next|See)[ \n:.,][^\n]*",
                   NULL);
}
