#include "doctor_report.h"

#include "reports/format/text_output.h"

void doctor_print_features(FILE *out, const struct feature_list *list)
{
    static const char *const answers[] = {
        [FEATURE_UNAVAILABLE] = "no", [FEATURE_AVAILABLE] = "yes", [FEATURE_UNVERIFIED] = "?"};
    print_line(out, "%s", list->title);
    for (guint i = 0; i < list->features->len; i++) {
        const struct feature *feature = &g_array_index(list->features, struct feature, i);
        print_line(out, "  %-4s %s", answers[feature->availability], feature->name);
        if (feature->remedy)
            print_line(out, "         %s", feature->remedy);
    }
}
