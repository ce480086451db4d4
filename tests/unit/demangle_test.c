/* Demangling and shortening of C++ symbols. */
#include "tests/support/support.h"
#include "tracer/symbolize/demangle.h"

SUITE(demangle);

Test(demangle, cxx_names_are_short)
{
    static const char *const pairs[][2] = {
        {"parse.constprop.0", "parse"},
        {"_ZN12_GLOBAL__N_14workEPFviE", "(anonymous namespace)::work"},
        {"_ZNK4SortclEii", "Sort::operator()"},
        {"_ZN1AlsEi", "A::operator<<"},
        {"_Znwm", "operator new"},
        {"_Z4pickIiESt4pairIT_S1_ES1_", "pick<int>"},
        {"_ZN12_GLOBAL__N_14pickIjEEvT_", "(anonymous namespace)::pick<unsigned int>"},
        {"_ZZNK1A3runEvENKUliE0_clEi", "A::run::{lambda#2}"},
        {"_ZNSt8functionIFviEE4swapERS1_", "std::function<void (int)>::swap"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(pairs); i++) {
        g_autofree char *name = demangle_symbol(pairs[i][0]);
        cr_expect_str_eq(name, pairs[i][1], "%s", name);
    }
}

Test(demangle, exponentially_expanding_symbol_stays_mangled)
{
    g_autoptr(GString) symbol = g_string_new("_Z1f1AIiiE");
    for (const char *last = "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ"; *last; last++) {
        g_autofree char *name = demangle_symbol(symbol->str);
        cr_assert(*last == '1' ? g_str_equal(name, "f") : *last < 'Z' || *name == '_', "%s", name);
        g_string_append_printf(symbol, "S_IS%c_S%c_E", *last, *last);
    }
}
