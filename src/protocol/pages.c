#include "protocol/pages.h"

#include "protocol/assets.h"
#include "protocol/live_fields.h"
#include "protocol/parse_common.h"
#include "protocol/parse_trials.h"
#include "protocol/schema/trials.h"

enum { MAX_PAGES = 100 };

static void parse_page(Protocol *protocol, Page *page, ConfigNode node)
{
    page->location = config_get_location(node);
    if (!config_is_mapping(node)) {
        page->text = text_setting_compile(&protocol->compiler, node);
        return;
    }
    config_check_settings(node, &PAGE_SCHEMA, NULL);
    ConfigNode image = config_get_member(node, "image");
    ConfigNode show = config_get_member(node, "show");
    page->text = text_setting_compile(&protocol->compiler, config_get_member(node, "text"));
    page->image = text_setting_compile(&protocol->compiler, image);
    assets_register(protocol, image, &page->image, NULL);
    if (show.node)
        page->items = parse_page_items(protocol, show);
}

PageList parse_pages(Protocol *protocol, ConfigNode list)
{
    bool is_single = config_is_mapping(list);
    PageList pages = {.count = is_single ? 1 : config_count_limited(list, MAX_PAGES, "pages")};
    pages.pages = parse_allocate(protocol, pages.count, sizeof(Page));
    for (int i = 0; i < pages.count; i++)
        parse_page(protocol, &pages.pages[i], is_single ? list : config_get_item(list, i));
    return pages;
}

const char *page_format_text(const Protocol *protocol, const Page *page, Score score,
                             GString *buffer, GError **error)
{
    g_autoptr(GArray) fields = live_fields_find(protocol, &(TrialKind){}, &page->text);
    return fields ? live_fields_format_score(fields, &page->text, score, buffer, error)
                  : text_setting_evaluate(&page->text, true, buffer, error);
}
