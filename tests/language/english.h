/* english.h: finds the English that is left in what should be another language. */
#ifndef WARPLINGS_TESTS_LANGUAGE_ENGLISH_H
#define WARPLINGS_TESTS_LANGUAGE_ENGLISH_H

#include "support/support.h"

/* Each match of `pattern`, one a line; what is left of the text goes to `rest`. */
const char *matches(const char *text, const char *pattern, const char **rest);

/* Sentences are told by their small words, outside of code, commands and the marks for editors. */
const char *english_in(const char *text, bool has_english_page);

#endif
