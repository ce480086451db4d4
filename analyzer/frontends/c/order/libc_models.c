/* Models of the C library functions that affect order. */
#include "library.h"

#include <unistd.h>

static struct value return_unknown(struct interpreter *interpreter, const struct invocation *call)
{
    return value_make_unknown(call->node);
}

static struct value clobber_first_argument(struct interpreter *interpreter,
                                           const struct invocation *call)
{
    struct value target = invocation_get_argument(call, 0);
    memory_store(&interpreter->memory, value_add_offset(target, value_make_unknown(nullptr), 1), 1,
                 value_make_unknown(call->node));
    return value_make_unknown(call->node);
}

static struct value return_first_argument(struct interpreter *interpreter,
                                          const struct invocation *call)
{
    return invocation_get_argument(call, 0);
}

static struct value write_descriptor(struct interpreter *interpreter, const struct invocation *call)
{
    struct value fd = invocation_get_argument(call, 0);
    bool is_printing =
        fd.kind == VALUE_INTEGER && (fd.integer == STDOUT_FILENO || fd.integer == STDERR_FILENO);
    return (is_printing ? return_unknown : library_call_system_function)(interpreter, call);
}

static struct value exit_program(struct interpreter *interpreter, const struct invocation *call)
{
    if (interpreter->approximated_node && call->function->model->effects)
        simulation_report_undecided(interpreter->simulation, UNDECIDED_LONG_LOOP,
                                    &interpreter->approximated_node->site, nullptr);
    else if (interpreter->simulation->thread->is_job && !interpreter->memory.uses_weak_updates)
        simulation_report_undecided(interpreter->simulation, UNDECIDED_UNSUPPORTED,
                                    &call->node->site, nullptr);
    else
        interpreter->simulation->has_ended |= !interpreter->memory.uses_weak_updates;
    return value_make_unknown(call->node);
}

static struct value report_unsupported_call(struct interpreter *interpreter,
                                            const struct invocation *call)
{
    simulation_report_undecided(interpreter->simulation, UNDECIDED_UNSUPPORTED, &call->node->site,
                                nullptr);
    return library_clobber_arguments(interpreter, call);
}

static int64_t convert_to_size(struct value value)
{
    bool is_known = value.kind == VALUE_INTEGER && (uint64_t)value.integer < SIZE_UNKNOWN;
    return is_known ? value.integer : SIZE_UNKNOWN;
}

static struct value allocate_memory(struct interpreter *interpreter, const struct invocation *call)
{
    bool is_zeroed = call->function->model->parameter;
    return memory_allocate(&interpreter->memory, call->node, SIZE_UNKNOWN,
                           is_zeroed ? value_from_integer(0) : value_make_unknown(call->node));
}

static struct value reallocate_memory(struct interpreter *interpreter,
                                      const struct invocation *call)
{
    struct value old = invocation_get_argument(call, 0);
    return value_is_zero(old) ? allocate_memory(interpreter, call) : old;
}

static struct value copy_bytes(struct interpreter *interpreter, const struct invocation *call)
{
    int64_t size = convert_to_size(invocation_get_argument(call, 2));
    struct value destination = invocation_get_argument(call, 0),
                 source = invocation_get_argument(call, 1);
    if (size == SIZE_UNKNOWN || size == 0) {
        clobber_first_argument(interpreter, call);
        return destination;
    }
    struct value temporary =
        memory_allocate(&interpreter->memory, nullptr, size, value_from_integer(0));
    memory_copy(&interpreter->memory, temporary, source, size);
    memory_copy(&interpreter->memory, destination, temporary, size);
    return destination;
}

static struct value set_bytes(struct interpreter *interpreter, const struct invocation *call)
{
    int64_t size = convert_to_size(invocation_get_argument(call, 2));
    if (size == SIZE_UNKNOWN || !value_is_zero(invocation_get_argument(call, 1)))
        clobber_first_argument(interpreter, call);
    else
        memory_store(&interpreter->memory, invocation_get_argument(call, 0), size,
                     value_from_integer(0));
    return invocation_get_argument(call, 0);
}

static char *read_string_argument(struct interpreter *interpreter, const struct invocation *call,
                                  int index)
{
    return memory_read_string(&interpreter->memory, invocation_get_argument(call, index));
}

static struct value copy_string(struct interpreter *interpreter, const struct invocation *call)
{
    bool duplicates = call->argument_count == 1;
    g_autofree char *text = read_string_argument(interpreter, call, !duplicates);
    struct value destination =
        duplicates ? allocate_memory(interpreter, call) : invocation_get_argument(call, 0);
    if (text)
        memory_copy(&interpreter->memory, destination, call->arguments[!duplicates],
                    (int64_t)strlen(text) + 1);
    else if (!duplicates)
        clobber_first_argument(interpreter, call);
    return destination;
}

static struct value compute_string_length(struct interpreter *interpreter,
                                          const struct invocation *call)
{
    g_autofree char *text = read_string_argument(interpreter, call, 0);
    return text ? value_from_integer((int64_t)strlen(text)) : value_make_unknown(call->node);
}

static struct value parse_integer(struct interpreter *interpreter, const struct invocation *call)
{
    g_autofree char *text = read_string_argument(interpreter, call, 0);
    const struct node *origin = value_get_origin(invocation_get_argument(call, 0));
    return text ? value_from_integer(g_ascii_strtoll(text, nullptr, 10))
                : value_make_unknown(origin ? origin : call->node);
}

static struct value compare_strings(struct interpreter *interpreter, const struct invocation *call)
{
    g_autofree char *a = read_string_argument(interpreter, call, 0);
    g_autofree char *b = read_string_argument(interpreter, call, 1);
    return a && b ? value_from_integer(strcmp(a, b)) : value_make_unknown(call->node);
}

static struct value set_environment_variable(struct interpreter *interpreter,
                                             const struct invocation *call)
{
    g_autofree char *name = read_string_argument(interpreter, call, 0);
    g_autofree char *text = read_string_argument(interpreter, call, 1);
    if (g_strcmp0(name, "UV_THREADPOOL_SIZE") != 0)
        return value_from_integer(0);
    if (!text)
        return report_unsupported_call(interpreter, call);
    interpreter->simulation->pool_size =
        (int)CLAMP(g_ascii_strtoll(text, nullptr, 10), 1, MAX_POOL_THREADS);
    return value_from_integer(0);
}

const struct function_model libc_models[] = {
    {"printf fprintf vprintf vfprintf dprintf __printf_chk __fprintf_chk __dprintf_chk "
     "__vprintf_chk __vfprintf_chk puts fputs putchar putc fputc perror "
     "fflush setvbuf setbuf setlinebuf free getenv getpid rand srand random srandom strerror "
     "uv_now uv_strerror uv_err_name strncmp strcasecmp memcmp abs labs fabs sqrt pow sin cos exp "
     "log floor ceil round fmod toupper tolower __ctype_* __builtin_va_end __builtin_*object_size",
     return_unknown},
    {"__builtin___s*printf_chk __s*printf_chk sprintf snprintf vsnprintf strncpy strcat strncat "
     "strftime",
     clobber_first_argument},
    {"strto* sscanf strchr strrchr strstr __sync_* __atomic_* __builtin_*_overflow",
     library_clobber_arguments},
    {"write", write_descriptor},
    {"__builtin_expect", return_first_argument},
    {"malloc alloca __builtin_alloca aligned_alloc __errno_location", allocate_memory},
    {"calloc", allocate_memory, .parameter = true},
    {"realloc reallocarray", reallocate_memory},
    {"memcpy memmove", copy_bytes},
    {"memset", set_bytes},
    {"strcpy strdup", copy_string},
    {"strlen", compute_string_length},
    {"atoi atol", parse_integer},
    {"strcmp", compare_strings},
    {"setenv", set_environment_variable},
    {"exit _exit _Exit quick_exit abort err errx __builtin_trap", exit_program, EFFECT_EXITS},
    {"__assert_fail", exit_program}, /* an undecidable assertion is assumed to hold */
    {"fork vfork *setjmp *longjmp *context exec* raise kill alarm pthread_exit",
     report_unsupported_call},
    {nullptr},
};
