/* The settings of a whole protocol. */
#pragma once

#include "formats/schema.h"

extern const ValueSchema PROTOCOL_SCHEMA;
