/* The command tables: one for each source file of this directory. */
#pragma once

#include "cli/command.h"

/* In tachisto */
extern const Command EDITING_COMMANDS[];
extern const Command SESSION_COMMANDS[];
extern const Command CHECK_COMMANDS[];
extern const Command DISPLAYS_COMMANDS[];
extern const Command CALIBRATE_COMMANDS[];
extern const Command STIMULI_COMMANDS[];

/* Only in tachisto-offline */
extern const Command SIMULATE_COMMANDS[];
extern const Command PROTOCOL_COMMANDS[];
extern const Command STUDY_COMMANDS[];
extern const Command EXPORT_COMMANDS[];
extern const Command REPORT_COMMANDS[];
extern const Command MODEL_COMMANDS[];
extern const Command SYNTHESIS_COMMANDS[];
extern const Command GAN_COMMANDS[];
extern const Command ICA_COMMANDS[];

/* Options that mean the same in several tables. */
#define RIG_OPTION(variable)                                                                       \
    {"rig", "FILE", "Rig file (default: rig.yaml in the study, or in ~/.config/tachisto)",         \
     .text = &(variable)}
#define PRECISION_OPTION(variable)                                                                 \
    {"precision", "int16|float32",                                                                 \
     "Arithmetic of matrix products (default: int16 if the CPU has AVX2)", .text = &(variable),    \
     .choices = "int16 float32"}
#define NETWORKS_OPTION(variable)                                                                  \
    {"networks", "DIR", "Directory of the pretrained networks' weights", .text = &(variable)}
