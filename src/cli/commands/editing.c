/* `new`, `preview` and `schema`. */
#include "base/file.h"
#include "base/log.h"
#include "base/plural.h"
#include "cli/commands/commands.h"
#include "formats/json_schema.h"
#include "preview/animation.h"
#include "preview/live_preview.h"
#include "preview/storyboard.h"
#include "protocol/protocol_copy.h"
#include "protocol/protocol_paths.h"
#include "protocol/schema/top_level.h"
#include "rig/rig_schema.h"

#include <stdio.h>
#include <string.h>

static struct {
    PreviewOptions preview;
    const char *output_path;
    int panel_width_px;
    bool force, animate, is_live, is_brief;
} options;

static const Option NEW_OPTIONS[] = {
    {"out", "FILE", "File to write, which also names the protocol (default: NAME.yaml)",
     .text = &options.output_path},
    {"force", NULL, "Overwrite existing files", .flag = &options.force},
    {},
};

static json_t *list_protocols(const Invocation *invocation, GError **error)
{
    g_auto(GStrv) names = protocol_list_shipped();
    g_autoptr(json_t) summaries = json_object();
    for (char **name = names; *name; name++) {
        g_autofree char *summary = protocol_read_summary(*name, error);
        if (!summary)
            return NULL;
        json_object_set_new(summaries, *name, json_string(summary));
        if (!invocation->json)
            printf("%-20s %s\n", *name, summary);
    }
    return json_pack("{sO}", "protocols", summaries);
}

static json_t *encode_path(const char *path)
{
    g_autofree char *name = g_filename_display_name(path);
    return json_string(name);
}

static bool has_extension(const char *path, const char *extension)
{
    const char *suffix = strrchr(path, '.');
    return suffix && g_ascii_strcasecmp(suffix, extension) == 0;
}

/* `requested` is NULL, a directory, or a file with or without its extension. */
static char *build_copy_path(const char *name, const char *requested)
{
    if (requested && (has_extension(requested, ".yaml") || has_extension(requested, ".yml")))
        return g_strdup(requested);
    bool is_directory = requested && (g_str_has_suffix(requested, "/") ||
                                      g_file_test(requested, G_FILE_TEST_IS_DIR));
    g_autofree char *stem = is_directory ? g_build_filename(requested, name, NULL)
                                         : g_strdup(requested ? requested : name);
    return g_strconcat(stem, ".yaml", NULL);
}

static json_t *run_new(const Invocation *invocation, GError **error)
{
    if (!invocation->arguments[0])
        return list_protocols(invocation, error);
    g_autofree char *name = g_path_get_basename(invocation->arguments[0]);
    if (has_extension(name, ".yaml"))
        *strrchr(name, '.') = '\0';
    g_autofree char *output_path = build_copy_path(name, options.output_path);
    g_auto(GStrv) paths = protocol_copy_shipped(name, output_path, options.force, error);
    if (!paths)
        return NULL;
    g_autofree char *listed = g_strjoinv(", ", paths);
    log_info("Wrote %s. To see it, run 'tachisto preview %s'.", listed, output_path);
    json_t *files = json_array();
    for (char **path = paths; *path; path++)
        json_array_append_new(files, encode_path(*path));
    return json_pack("{so}", "files", files);
}

static const Option PREVIEW_OPTIONS[] = {
    {"out", "FILE", "A .png storyboard or a .webp animation (default: NAME-preview.png)",
     .text = &options.output_path},
    {"force", NULL, "Overwrite an existing --out file", .flag = &options.force},
    {"animate", NULL, "Write an animation, by default to NAME-preview.webp",
     .flag = &options.animate},
    {"live", NULL, "Play the trials in a window, and reload the protocol when it is saved",
     .flag = &options.is_live},
    {"session", "NAME", "Show only this session", .text = &options.preview.session},
    {"set", "FIELD=VALUE,...", "Choose conditions, or set variables and the level",
     .list = &options.preview.assignments},
    {"trials", "N", "Example trials of each session (default: up to 4; 1 in an animation)",
     .integer = &options.preview.trial_count, .min = 1, .max = PREVIEW_MAX_TRIALS},
    {"brief", NULL, "Omit the instructions and the feedback from the storyboard",
     .flag = &options.is_brief},
    {"width", "PX", "Maximum width of one frame (default: 300; 600 in an animation)",
     .integer = &options.panel_width_px, .min = 100, .max = 4000},
    {"refresh", "HZ", "Refresh rate to assume (default: the rig file's, or 60)",
     .real = &options.preview.refresh_hz, .min = 20, .max = 1000},
    RIG_OPTION(options.preview.rig_path),
    {},
};

static json_t *describe_panels(const GArray *panels)
{
    json_t *list = json_array();
    for (unsigned i = 0; i < panels->len; i++) {
        const PanelPlacement *panel = &g_array_index(panels, PanelPlacement, i);
        json_array_append_new(list, json_pack("{ss ss ss s[iiii]}", "heading", panel->heading,
                                              "title", panel->title, "caption", panel->caption,
                                              "box", panel->box.left, panel->box.top,
                                              panel->box.right, panel->box.bottom));
    }
    return list;
}

static json_t *write_storyboard(Preview *preview, const char *path, GError **error)
{
    StoryboardOptions layout = {.max_panel_width_px =
                                    integer_or_default(options.panel_width_px, 300),
                                .is_brief = options.is_brief};
    g_autoptr(GArray) panels = storyboard_write(preview, &layout, path, error);
    if (!panels)
        return NULL;
    log_info("Wrote a storyboard of %u frame%s to %s.", panels->len, plural_suffix(panels->len),
             path);
    return json_pack("{so so}", "file", encode_path(path), "panels", describe_panels(panels));
}

static json_t *write_animation(Preview *preview, const char *path, GError **error)
{
    int duration_ms = 0;
    if (!animation_write(preview, integer_or_default(options.panel_width_px, 600), path,
                         &duration_ms, error))
        return NULL;
    log_info("Wrote an animation of %.1f s to %s. A web browser plays it.", duration_ms / 1e3,
             path);
    return json_pack("{so si}", "file", encode_path(path), "duration_ms", duration_ms);
}

static bool check_output(bool is_animation, GError **error)
{
    const char *path = options.output_path;
    if (options.is_live && (path || options.animate))
        return fail_usage(error, "--live writes no file, so it conflicts with --out and --animate");
    if (path && !has_extension(path, is_animation ? ".webp" : ".png"))
        return fail_usage(error,
                          "--out must end in .png for a storyboard, or .webp for an animation, "
                          "not '%s'",
                          path);
    return !path || file_check_output_path(path, options.force, error);
}

/* It is overwritten without --force, since a preview is made after each edit. */
static char *build_default_path(const char *protocol_path, bool is_animation)
{
    g_autofree char *name = g_path_get_basename(protocol_path);
    char *extension = strrchr(name, '.');
    if (extension)
        *extension = '\0';
    return g_strconcat(name, "-preview", is_animation ? ".webp" : ".png", NULL);
}

static json_t *run_preview(const Invocation *invocation, GError **error)
{
    bool is_animation =
        options.animate || (options.output_path && has_extension(options.output_path, ".webp"));
    if (!check_output(is_animation, error))
        return NULL;
    g_autofree char *protocol_path = protocol_find_file(invocation->arguments[0], error);
    if (!protocol_path)
        return NULL;
    PreviewOptions config = options.preview;
    config.protocol_path = protocol_path;
    config.study_directory = invocation->study_directory;
    config.seed = invocation_get_seed(invocation);
    config.trial_count = integer_or_default(config.trial_count, is_animation ? 1 : 0);
    if (options.is_live)
        return live_preview_run(&config, error) ? json_object() : NULL;
    g_autofree char *path = options.output_path ? g_strdup(options.output_path)
                                                : build_default_path(protocol_path, is_animation);
    if (!file_check_output_path(path, true, error))
        return NULL;
    g_autoptr(Preview) preview = preview_open(&config, error);
    if (!preview)
        return NULL;
    return is_animation ? write_animation(preview, path, error)
                        : write_storyboard(preview, path, error);
}

static json_t *run_schema(const Invocation *invocation, GError **error)
{
    const char *kind = invocation->arguments[0];
    bool is_rig = g_ascii_strcasecmp(kind, "rig") == 0;
    if (!is_rig && g_ascii_strcasecmp(kind, "protocol") != 0) {
        fail_usage(error, "KIND must be 'protocol' or 'rig', not '%s'", kind);
        return NULL;
    }
    json_t *schema = is_rig ? json_schema_build(&RIG_SCHEMA, "Tachisto rig file")
                            : json_schema_build(&PROTOCOL_SCHEMA, "Tachisto protocol");
    if (!invocation->json) {
        json_dumpf(schema, stdout, JSON_INDENT(1));
        putchar('\n');
    }
    return schema;
}

const Command EDITING_COMMANDS[] = {
    {
        .name = "new",
        .arguments = "[NAME]",
        .summary = "Copy a shipped protocol to edit; without NAME, list them",
        .options = NEW_OPTIONS,
        .ignores_study = true,
        .run = run_new,
    },
    {
        .name = "preview",
        .arguments = "PROTOCOL",
        .summary = "Show a protocol's trials as a storyboard or an animation, or in a window",
        .options = PREVIEW_OPTIONS,
        .seed_help = "Seed of the variables, the noise and the random images",
        .run = run_preview,
    },
    {
        .name = "schema",
        .arguments = "KIND",
        .summary = "Print the JSON Schema of a 'protocol' or a 'rig' file, for editors",
        .ignores_study = true,
        .run = run_schema,
    },
    {},
};
