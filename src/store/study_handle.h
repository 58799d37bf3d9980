/* The types of study.h, for the files that study.c itself calls. */
#pragma once

/* The format that this program writes. */
enum { STUDY_FORMAT = 4 };

typedef struct Study Study;

typedef enum {
    STUDY_READ,     /* must exist; may be on a read-only disk */
    STUDY_EXTEND,   /* must exist; otherwise as STUDY_WRITE */
    STUDY_WRITE,    /* created on demand; a commit survives a power cut */
    STUDY_SIMULATE, /* as STUDY_WRITE, but a commit is only sure to survive a kill */
} StudyAccess;
