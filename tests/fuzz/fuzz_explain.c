#include "fuzz.h"
#include "reports/explain/explanation.h"

void fuzz_explain(FILE *out, const struct trace *trace, const char *first, const char *second)
{
    struct explanation explanation;
    if (explain_calls(trace, (const char *[]){first, second}, &explanation, nullptr))
        explanation_print(out, trace, &explanation);
}
