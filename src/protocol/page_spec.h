/* Pages of instructions, as they are compiled from a protocol. */
#pragma once

#include "protocol/setting.h"

typedef struct Protocol Protocol;
typedef struct TrialKind TrialKind;

typedef struct {
    const char *location;
    TextSetting text;  /* may be omitted */
    TextSetting image; /* a file beside the protocol; may be omitted */
    TrialKind *items;  /* has one phase, with the page's `show`; or NULL */
} Page;

typedef struct {
    Page *pages;
    int count;
} PageList;
