#include "devices/lsl/library.h"

#include <dlfcn.h>
#include <string.h>

#define LIBRARY_NAME "liblsl.so.2"
#define FUNCTION(member) {.name = "lsl_" #member, .offset = offsetof(LslLibrary, member)}

static const struct {
    const char *name;
    size_t offset;
} FUNCTIONS[] = {
    FUNCTION(create_streaminfo),  FUNCTION(destroy_streaminfo), FUNCTION(get_name),
    FUNCTION(get_type),           FUNCTION(get_hostname),       FUNCTION(get_channel_count),
    FUNCTION(get_channel_format), FUNCTION(resolve_all),        FUNCTION(create_inlet),
    FUNCTION(destroy_inlet),      FUNCTION(open_stream),        FUNCTION(time_correction),
    FUNCTION(pull_sample_d),      FUNCTION(create_outlet),      FUNCTION(destroy_outlet),
    FUNCTION(have_consumers),     FUNCTION(push_sample_strt),
};
static_assert(G_N_ELEMENTS(FUNCTIONS) * sizeof(void *) == sizeof(LslLibrary));

static bool fail_to_load(GError **error)
{
    return fail_with_code(error, ERROR_UNSUPPORTED,
                          "Lab Streaming Layer needs liblsl 1.16 or later (%s). Install liblsl, or "
                          "run 'pip install pylsl' and add its directory pylsl/lib to "
                          "LD_LIBRARY_PATH",
                          dlerror());
}

bool lsl_library_load(LslLibrary *library, GError **error)
{
    void *handle = dlopen(LIBRARY_NAME, RTLD_NOW | RTLD_LOCAL);
    if (!handle)
        return fail_to_load(error);
    for (size_t i = 0; i < G_N_ELEMENTS(FUNCTIONS); i++) {
        void *function = dlsym(handle, FUNCTIONS[i].name);
        if (!function)
            return fail_to_load(error);
        memcpy((char *)library + FUNCTIONS[i].offset, (const void *)&function, sizeof function);
    }
    return true;
}
