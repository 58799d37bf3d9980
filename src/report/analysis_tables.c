#include "report/analysis_tables.h"

#include "formats/csv_writer.h"
#include "report/analysis_details.h"
#include "report/analysis_plot.h"

/* One of an analysis's tables. */
typedef struct {
    const Analysis *analysis;
    const ResultTable *table;
    int omitted_factor; /* that of an effect, or -1 */
} TableView;

/* Enough to resolve the interval, and at least three significant digits. */
static int choose_decimals(Estimate estimate)
{
    double magnitude = fmax(fabs(estimate.value), estimate.high - estimate.low);
    double resolution = fmin(magnitude / 10, estimate.high - estimate.low);
    return resolution > 1e-9 * magnitude ? (int)CLAMP(1 - floor(log10(resolution)), 0, 9) : 3;
}

static void add_estimate_cell(HtmlDocument *document, Estimate estimate)
{
    int decimals = choose_decimals(estimate);
    if (!isfinite(estimate.value))
        html_add_cell(document, HTML_DATA_CELL, "–");
    else if (isnan(estimate.low + estimate.high))
        html_add_cell(document, HTML_DATA_CELL, "%.*f", decimals, estimate.value);
    else
        html_add_cell(document, HTML_DATA_CELL, "%.*f (%.*f to %.*f)", decimals, estimate.value,
                      decimals, estimate.low, decimals, estimate.high);
}

static const FactorValue *get_value(const TableView *view, const ResultRow *row, int factor)
{
    return factor_get_value(&view->analysis->factors[factor], row->condition.values[factor]);
}

static void add_html_row(HtmlDocument *document, const TableView *view, const ResultRow *row)
{
    html_add_row(document);
    if (row->observer)
        html_add_cell(document, HTML_HEADER_CELL, "%s", row->observer);
    else
        html_add_cell(document, HTML_HEADER_CELL, "Group of %d", row->observer_count);
    for (int i = 0; i < view->analysis->factor_count; i++)
        if (i != view->omitted_factor)
            html_add_cell(document, HTML_DATA_CELL, "%s", get_value(view, row, i)->text);
    html_add_cell(document, HTML_DATA_CELL, "%u", row->trials->len);
    if (row->reason)
        html_add_cell(document, HTML_WIDE_CELL, "no estimate: %s", row->reason);
    for (int i = 0; !row->reason && i < view->table->quantity_count; i++)
        add_estimate_cell(document, row->estimates[i]);
}

static void add_html_table(HtmlDocument *document, const TableView *view)
{
    const Analysis *analysis = view->analysis;
    const ResultTable *table = view->table;
    html_add_header_row(document, "Observer");
    for (int i = 0; i < analysis->factor_count; i++)
        if (i != view->omitted_factor)
            html_add_cell(document, HTML_HEADER_CELL, "%s",
                          analysis_format_label(analysis, analysis->factors[i].label,
                                                analysis->factors[i].unit));
    html_add_cell(document, HTML_HEADER_CELL, "Trials");
    for (int i = 0; i < table->quantity_count; i++)
        html_add_cell(
            document, HTML_HEADER_CELL, "%s",
            analysis_format_label(analysis, table->quantities[i].label, table->quantities[i].unit));
    /* The group comes first, above what may be many observers. */
    for (int is_observer = 0; is_observer < 2; is_observer++)
        for (unsigned i = 0; i < table->rows->len; i++)
            if ((result_table_get_row(table, i)->observer != NULL) == is_observer)
                add_html_row(document, view, result_table_get_row(table, i));
}

static void append_csv_row(GString *csv, const TableView *view, const ResultRow *row)
{
    csv_add_text(csv, row->observer ? "observer" : "group");
    csv_add_text(csv, row->observer);
    for (int i = 0; i < view->analysis->factor_count; i++) {
        if (i == view->omitted_factor)
            continue;
        if (view->analysis->factors[i].is_numeric)
            csv_add_number(csv, get_value(view, row, i)->number);
        else
            csv_add_text(csv, get_value(view, row, i)->text);
    }
    csv_add_number(csv, row->observer ? 1 : row->observer_count);
    csv_add_number(csv, row->trials->len);
    for (int i = 0; i < view->table->quantity_count; i++) {
        csv_add_number(csv, row->estimates[i].value);
        csv_add_number(csv, row->estimates[i].low);
        csv_add_number(csv, row->estimates[i].high);
    }
    csv_add_text(csv, row->status);
    csv_end_row(csv);
}

static GBytes *format_csv(const TableView *view)
{
    GString *csv = g_string_new("row_type,observer,");
    for (int i = 0; i < view->analysis->factor_count; i++)
        if (i != view->omitted_factor)
            csv_add_text(csv, view->analysis->factors[i].field);
    g_string_append(csv, "observers,trials,");
    for (int i = 0; i < view->table->quantity_count; i++)
        g_string_append_printf(csv, "%1$s,%1$s_ci95_low,%1$s_ci95_high,",
                               view->table->quantities[i].key);
    g_string_append(csv, "status\n");
    for (unsigned i = 0; i < view->table->rows->len; i++)
        append_csv_row(csv, view, result_table_get_row(view->table, i));
    return g_string_free_to_bytes(csv);
}

static void add_table(const Report *report, const TableView *view, const char *name)
{
    add_html_table(report->document, view);
    html_add_csv(
        report->document, format_csv(view),
        analysis_format(view->analysis, "%s-%s", analysis_get_file_stem(view->analysis), name));
}

static TableView view_effect(const Analysis *analysis, const Effect *effect)
{
    return (TableView){
        .analysis = analysis, .table = effect->table, .omitted_factor = effect->factor};
}

void analysis_add_tables(const Report *report, const Analysis *analysis)
{
    add_table(report,
              &(TableView){.analysis = analysis, .table = analysis->table, .omitted_factor = -1},
              "table");
    for (unsigned i = 0; i < analysis->effects->len; i++) {
        const Effect *effect = &g_array_index(analysis->effects, Effect, i);
        const char *field = analysis->factors[effect->factor].field;
        if (effect->kind == EFFECT_SLOPE)
            html_add_text(report->document, HTML_PARAGRAPH,
                          "Least-squares lines through the trials, against %s:", field);
        else
            html_add_text(report->document, HTML_PARAGRAPH,
                          "%s, compared between the two values of %s:",
                          analysis->table->quantities[0].label, field);
        TableView view = view_effect(analysis, effect);
        add_table(report, &view,
                  analysis_format(analysis, "%s-%s", effect->table->quantities[0].key, field));
    }
}

static json_t *convert_value(const Factor *factor, int index)
{
    const FactorValue *value = factor_get_value(factor, index);
    return factor->is_numeric ? json_real(value->number) : json_string(value->text);
}

static json_t *convert_row(const TableView *view, const ResultRow *row)
{
    json_t *object = row->observer ? json_pack("{ss}", "observer", row->observer)
                                   : json_pack("{si}", "observers", row->observer_count);
    json_t *condition = json_ensure_object(object, "condition");
    for (int i = 0; i < view->analysis->factor_count; i++) {
        const Factor *factor = &view->analysis->factors[i];
        if (i != view->omitted_factor)
            json_object_set_new(condition, factor->field,
                                convert_value(factor, row->condition.values[i]));
    }
    json_object_set_new(object, "trials", json_integer(row->trials->len));
    if (row->status)
        json_object_set_new(object, "status", json_string(row->status));
    for (int i = 0; !row->status && i < view->table->quantity_count; i++)
        json_object_set_new(object, view->table->quantities[i].key,
                            report_convert_estimate(row->estimates[i]));
    if (row->detail)
        analysis_add_detail_to_json(object, view->analysis, row);
    return object;
}

static void add_rows_to_json(json_t *object, const TableView *view)
{
    json_t *observers = json_array(), *group = json_array();
    for (unsigned i = 0; i < view->table->rows->len; i++) {
        const ResultRow *row = result_table_get_row(view->table, i);
        json_array_append_new(row->observer ? observers : group, convert_row(view, row));
    }
    json_object_set_new(object, "observers", observers);
    json_object_set_new(object, "group", group);
}

void analysis_add_to_json(json_t *summary, const Analysis *analysis)
{
    json_t *fields = json_array(), *effects = json_array();
    for (int i = 0; i < analysis->factor_count; i++)
        json_array_append_new(fields, json_string(analysis->factors[i].field));
    json_object_update_new(summary,
                           json_pack("{so ss? ss?}", "by", fields, "response",
                                     analysis->spec.response, "answer", analysis->spec.answer));
    add_rows_to_json(
        summary,
        &(TableView){.analysis = analysis, .table = analysis->table, .omitted_factor = -1});
    for (unsigned i = 0; i < analysis->effects->len; i++) {
        const Effect *effect = &g_array_index(analysis->effects, Effect, i);
        const Factor *factor = &analysis->factors[effect->factor];
        json_t *object =
            json_pack("{ss ss}", "kind", effect->table->quantities[0].key, "field", factor->field);
        if (effect->kind == EFFECT_DIFFERENCE)
            json_object_update_new(object, json_pack("{so so}", "from", convert_value(factor, 0),
                                                     "to", convert_value(factor, 1)));
        TableView view = view_effect(analysis, effect);
        add_rows_to_json(object, &view);
        json_array_append_new(effects, object);
    }
    json_object_set_new(summary, "effects", effects);
}
