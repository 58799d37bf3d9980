/* Operations on the text of a YAML document. */
#pragma once

/* A new text without that key of the top-level mapping, which matches in any letter case, and
 * without its value and the comments that go with it. It is a copy if there is no such key. */
char *yaml_text_remove_key(const char *text, const char *key);

/* Whether two valid texts differ at most in layout, quoting and comments. */
bool yaml_text_has_same_values(const char *first, const char *second);
