#pragma once

#include "protocol/variables.h"

/* Call it before compiling other settings, which need to know what depends on the level. */
void variables_compile(VariableList *list, SettingCompiler *compiler, ConfigNode mapping);
