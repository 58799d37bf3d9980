#include "protocol/item_scope.h"

int item_scope_quantize(const ItemScope *scope, const NumberSetting *setting, Measure measure,
                        const char *label)
{
    return (int)resolver_quantize(scope->resolver, (QuantizedValue){.setting = setting,
                                                                    .measure = measure,
                                                                    .owner = scope->item->name,
                                                                    .label = label});
}
