/* The settings of `simulated_observer`. */
#pragma once

#include "formats/schema.h"

extern const ValueSchema SIMULATION_SCHEMA, SIMULATED_RESPONSE_SCHEMA, SIMULATED_TEMPLATE_SCHEMA;
