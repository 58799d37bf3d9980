/* Suggests the known name that is nearest to a misspelled one. Letter case is ignored. */
#pragma once

/* The candidate with the smallest edit distance from `name`, in which a transposition counts once.
 * NULL if even that one differs in more than about a third of its characters, unless one of the two
 * starts with the other. `candidates` ends with NULL. */
const char *suggestion_find(const char *name, const char *const *candidates);

/* " (did you mean 'NAME'?)" for that candidate, or "". The result is interned. */
const char *suggestion_format(const char *name, const char *const *candidates);

/* As suggestion_format, for candidates that are separated by spaces. */
const char *suggestion_format_words(const char *name, const char *words);
