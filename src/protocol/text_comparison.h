/* Lets `==` and `!=` in an expression compare texts, although its evaluator knows only numbers. */
#pragma once

#include <glib.h>

typedef struct {
    char *source;        /* the expression, with a variable in place of each quoted text */
    char *arithmetic;    /* that without its comparisons of two names; NULL if it has no == or != */
    GPtrArray *literals; /* private */
} TextComparisons;

TextComparisons text_comparisons_parse(const char *expression);
void text_comparisons_clear(TextComparisons *comparisons);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(TextComparisons, text_comparisons_clear)

/* The interned text that a variable of `source` stands for; NULL for any other. */
const char *text_comparisons_find_literal(const TextComparisons *comparisons, const char *name);

/* Whether the variable occurs nowhere but in those comparisons. */
bool text_comparisons_have_only(const TextComparisons *comparisons, const char *name);

/* A number that is the same for texts that differ only in case, and that no field has. */
double text_comparisons_encode(const char *text);
