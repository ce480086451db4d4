/*
 * Only what a rule allows reaches libclang, so no flag can make it write a file or load a plugin.
 * `gcc --completion=-` lists the options that the rules must cover.
 */
#include "flag_rules.h"

/* The options whose value can be the next argument, and the prefix that the value is joined to. */
static const struct value_option {
    const char *names;
    const char *prefix; /* NULL for the name itself */
} value_options[] = {
    {"-[ABDFILTUelouxz]|-M[FJQT]|-include|-imacros|-isystem|-iquote|-idirafter|-isysroot|-iprefix|"
     "-iwithprefix(before)?|-imulti(lib|arch)|-Xpreprocessor"},
    {"--define-macro", "-D"},
    {"--undefine-macro", "-U"},
    {"--assert", "-A"},
    {"--prefix", "-B"},
    {"--include-directory", "-I"},
    {"--include-directory-after", "-idirafter"},
    {"--include", "-include"},
    {"--imacros", "-imacros"},
    {"--include-prefix", "-iprefix"},
    {"--include-with-prefix(-after)?", "-iwithprefix"},
    {"--include-with-prefix-before", "-iwithprefixbefore"},
    {"--embed-dir(ectory)?", "--embed-dir="},
    {"--language", "-x"},
    {"--machine", "-m"},
    {"--std", "-std="},
    {"--sysroot", "--sysroot="},
    {"--?target", "--target="},
    {"--?specs", "-specs="},
    {"-Xclang", "-Xpreprocessor"},
    /* Dropped with their value, as -o is. */
    {"--output(-pch)?|--param|-X(linker|assembler)|--for-(linker|assembler)|--force-link|--entry|"
     "--library-directory|--?dump(base|base-ext|dir)|--dump|-aux-info|-wrapper|-include-pch|"
     "-mllvm|-T(bss|data|text)|--serialize-diagnostics",
     "-o"},
};

#define F_OPTION(names) "-f(no-)?(" names ")"
#define M_OPTION(names) "-m(no-)?(" names ")"

/* The first match applies. */
static const struct flag_rule rules[] = {
    {FLAG_OPERAND, "[^-].*|-|"},
    {FLAG_LIST, "-Wp,.*"},
    {FLAG_PREPROCESSOR, "-Xpreprocessor.*"},
    {FLAG_INCLUDE, "-include.+"},
    {FLAG_SYSROOT, "--sysroot=.*"},
    {FLAG_DROP, "-std=(c|gnu)\\+\\+.*"}, /* GCC ignores it for C */
    {FLAG_STANDARD, "-std=.*|--?ansi"},
    {FLAG_TARGET, "--target=.*|-m(16|32|x32|64)"},

    /* These only add hardening, position independence and build notes. */
    {FLAG_DROP, "-specs=.*(/redhat-[^/]*|/dpkg/[^/]*)|-fplugin=(.*/)?(gcc-)?annobin(\\.so)?"},
    {FLAG_UNSUPPORTED,
     "-I-|-A.+|-imulti.+|-specs=.*|-remap|--?traditional(-cpp)?|--include-barrier|-fplugin=.*|"
     "-f(plan9-extensions|cond-mismatch|unsigned-bitfields|no-signed-bitfields|sso-struct=.*|"
     "gimple|openacc|gnu-tm|no-extended-identifiers|preprocessed|wide-exec-charset=.*|"
     "search-include-path.*|(exec|input)-charset=(?!(?i)utf-?8$).*)"},

    {FLAG_KEEP, "-[DUI].+|-i(macros|system|quote|dirafter|sysroot|prefix|withprefix).+|"
                "--embed-dir=.+|-x(c|c-header|cpp-output|none)|-O([0-3sgz]|fast)?|-pthread|"
                "-nostdinc|-undef|-trigraphs"},
    {FLAG_LANGUAGE, "-x.+"},
    {FLAG_KEEP, F_OPTION("(un)?signed-char|short-(enums|wchar)|ms-extensions|gnu89-inline|asm|"
                         "builtin(-.+)?|blocks|dollars-in-identifiers|pic|PIC|pie|PIE|fast-math|"
                         "finite-math-only|math-errno|exceptions|wrapv|stack-protector")},
    {FLAG_KEEP, "-f(freestanding|hosted|stack-protector-(all|strong))"},
    {FLAG_PROBE, "-f(pack-struct(=.*)?|cf-protection(=.*)?|fixed-point|macro-prefix-map=.*)"},
    {FLAG_REPLACE, "-O\\d+", "-O3"},
    {FLAG_REPLACE, "--optimize(=.*)?", "-O1"},
    {FLAG_REPLACE, "--trigraphs", "-trigraphs"},
    {FLAG_REPLACE, "--no-standard-includes", "-nostdinc"},
    {FLAG_REPLACE, "-fno-hosted", "-ffreestanding"},
    {FLAG_REPLACE, "-fno-freestanding", "-fhosted"},
    {FLAG_REPLACE, "-posix", "-D_POSIX_SOURCE"},
    /* With -fopenmp itself, libclang would hide the statements under each directive. */
    {FLAG_REPLACE, "-fopenmp(=.*)?", "-D_OPENMP=202111"},
    {FLAG_REPLACE, "-fsanitize=(.*,)?(kernel-)?address(,.*)?", "-D__SANITIZE_ADDRESS__"},
    {FLAG_REPLACE, "-fsanitize=(.*,)?thread(,.*)?", "-D__SANITIZE_THREAD__"},

    /* Diagnostics, debug information, output files, and the stages after compilation. */
    {FLAG_DROP,
     "-[WgMdoBFLlTuez].*|-[cSEPCHQRNnrstvwp]|-CC|-pg|-pipe|-###|--?(no-)?pie|-rdynamic|-symbolic|"
     "--?(static|shared|save-temps|pedantic|print-|no-canonical-prefixes|no-integrated-|time).*|"
     "--?coverage|-no(std(lib|inc\\+\\+|lib\\+\\+)|startfiles|defaultlibs|libc)|-pass-exit-codes|"
     "-export-dynamic|-module-.*|-Q[ny]|"
     "-Qunused-arguments|-iplugindir=.*|-(stdlib|rtlib)=.*|--(mode|tag|gcc-toolchain)=.*|"
     "--(compile|assemble|preprocess|debug.*|verbose|pipe|profile|(all|extra|no)-warnings|warn-.*|"
     "(write-)?(user-)?dependencies|comments.*|trace-includes|no-line-commands)"},

    /* Optimization, instrumentation and code generation, by the first word of the name. */
    {FLAG_DROP,
     F_OPTION("(aggressive|align|allocation|allow|analyzer|associative|assume|asynchronous|auto|"
              "avoid|bit|bounds|branch|call|caller|callgraph|canon|canonical|check|checking|code|"
              "combine|common|compare|condition|conserve|cprop|crossjumping|cse|cx|data|dbg|dce|"
              "debug|defer|delayed|delete|dep|deps|devirtualize|diagnostics|directives|disable|"
              "dse|dump|dwarf2|early|eliminate|emit|enable|excess|expensive|ext|extended|fat|file|"
              "finite|fixed|float|fold|forward|fp|function|fuse|gcse|gnu|graphite|guess|harden|"
              "hardcfr|hardened|hoist|ident|if|incremental|indirect|inhibit|inline|instrument|ipa|"
              "ira|isolate|ivopts|jump|keep|late|lax|leading|lifetime|limit|link|linker|live|loop|"
              "lra|lto|malloc|max|mem|merge|message|min|modulo|move|multiflags|non|offload|omit|"
              "openmp|opt|optimize|pack|partial|patchable|path|pcc|pch|peel|peephole2?|permissive|"
              "permitted|plt|plugin|post|pre|predictive|prefetch|printf|profile|random|reciprocal|"
              "record|ree|reg|rename|reorder|report|rerun|reschedule|rounding|sanitize|save|"
              "sched2?|schedule|section|sel|selective|semantic|show|shrink|signaling|signed|simd|"
              "single|speculatively|split|ssa|stack|stdarg|store|strict|strub|sync|syntax|tabstop|"
              "test|thread|time|tls|toplevel|tracer|track|trampoline|trampolines|trapping|trapv|"
              "tree|trivial|unconstrained|unit|unreachable|unroll|unsafe|unswitch|unwind|use|var|"
              "variable|vect|verbose|version|visibility|vpt|web|whole|working|wrapv|zero|"
              "(exec|input)-charset|cf-protection|addrsig|ansi|caret|color|coverage|error|"
              "standalone|slp|vectorize|abi|argument|asan|force|large|regmove|strength|rtti|"
              "threadsafe)([-=].*)?")},
    {FLAG_DROP,
     M_OPTION("(tune|align|red-zone|indirect|function-return|harden|record|nop-mcount|fentry|"
              "preferred|incoming|stack|stackrealign|skip-rax|omit|accumulate|cmodel|code-model|"
              "fpmath|fp-ret|tls|asm|prefer|branch|vzeroupper|inline|stringop|memcpy|memset|"
              "push-args|ieee-fp|fancy-math|cld|recip|cet-switch|manual-endbr|direct-extern|"
              "large-data|avx256-split|force|instrument|outline|fix|"
              "8bit-idiv|call|dispatch|dump|fused-madd|gather|scatter|hard-float|intel-syntax|"
              "mitigate|move-max|store-max|needed|noreturn|partial|pc(32|64|80)|relax|sse2avx|stv|"
              "unroll|veclibabi)([-=].*)?")},
    {FLAG_PROBE, "-m.+"},
    {FLAG_UNKNOWN, ".*"},
};

/* Compiles each pattern once. Thread-safe. */
static bool matches_pattern(const char *pattern, const char *text)
{
    static GMutex mutex;
    static GHashTable *regexes;
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&mutex);
    regexes = regexes ?: g_hash_table_new(nullptr, nullptr);
    GRegex *regex = g_hash_table_lookup(regexes, pattern);
    if (!regex) {
        g_autofree char *anchored = g_strdup_printf("^(?:%s)\\z", pattern);
        regex = g_regex_new(anchored, G_REGEX_RAW | G_REGEX_DOTALL, 0, nullptr);
        g_hash_table_insert(regexes, (char *)pattern, regex);
    }
    return g_regex_match(regex, text, 0, nullptr);
}

static const struct value_option *find_value_option(const char *name)
{
    for (size_t i = 0; i < G_N_ELEMENTS(value_options); i++)
        if (matches_pattern(value_options[i].names, name))
            return &value_options[i];
    return nullptr;
}

char *flag_read_next(char *const **arguments, GError **error)
{
    const char *argument = *(*arguments)++;
    const char *equals = g_str_has_prefix(argument, "--") ? strchr(argument, '=') : nullptr;
    g_autofree char *name = equals ? g_strndup(argument, equals - argument) : g_strdup(argument);
    const struct value_option *option = find_value_option(name);
    if (!option)
        return g_strdup(argument);
    if (!equals && !**arguments) {
        set_error(error, FAILURE_INPUT, "flag %s needs a value", name);
        return nullptr;
    }
    return g_strconcat(option->prefix ?: name, equals ? equals + 1 : *(*arguments)++, nullptr);
}

const struct flag_rule *flag_find_rule(const char *flag)
{
    const struct flag_rule *rule = rules;
    while (rule->action != FLAG_UNKNOWN && !matches_pattern(rule->pattern, flag))
        rule++;
    return rule;
}
