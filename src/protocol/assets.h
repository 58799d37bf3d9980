/* Files beside a protocol that its settings name: fonts, images and sounds. Each is embedded in the
 * protocol's text, as base64 in comments at its end, so that a stored session is complete and an
 * edit to the file is an edit to the protocol. */
#pragma once

#include "protocol/spec.h"

enum { ASSET_MAX_MEBIBYTES = 32, ASSETS_MAX_TOTAL_MEBIBYTES = 128 };

/* Whether a value of a setting names a file. */
typedef bool (*AssetFilter)(const char *value);

AssetStore *asset_store_new(void);
void asset_store_free(AssetStore *store);

/* Has assets_load read the files that the setting names. `filter` may be NULL, if all its values
 * are files. `node` receives any error. */
void assets_register(Protocol *protocol, ConfigNode node, const TextSetting *setting,
                     AssetFilter filter);

/* Once the sessions are parsed: reads the files of the list `files`, and those that the registered
 * settings name for any condition or variable, and appends them to protocol->text. Names are
 * relative to `directory`; a file that the text embeds is read from there. */
void assets_load(Protocol *protocol, ConfigNode files, const char *directory);

/* The file's contents, which belong to the protocol. */
GBytes *assets_get(const Protocol *protocol, const char *name, GError **error);
