/* Emits the results of many C constructs as one callback per bit, for `order` to predict. */
#include <loopscope/loop.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdckdint.h>
#include <stdcountof.h>
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define COUNT(array) (sizeof(array) / sizeof((array)[0]))
#define ADD(a, b) a + b
#define SCALE 3
#define SCALED(a) ((a) * SCALE)
#define INCREMENT(a) (a)++
#define MAXIMUM(a, b)                                                                              \
    ({                                                                                             \
        __typeof__(a) first = (a), second = (b);                                                   \
        first > second ? first : second;                                                           \
    })
#define SWAP(a, b)                                                                                 \
    do {                                                                                           \
        int saved = (a);                                                                           \
        (a) = (b);                                                                                 \
        (b) = saved;                                                                               \
    } while (0)

enum colour {
    RED,
    GREEN = 1 << 2,
    BLUE,
};

struct point {
    char tag;
    long x, y;
};

struct shape {
    const char *name;
    struct point corners[2];
    union {
        int sides;
        double radius;
    };
    struct shape *next;
};

static ls_loop *main_loop;
static struct shape square = {"a + b", {{'p', 1, 2}, {.y = 9}}, {4}};
static struct shape line = {.next = &square, .corners[1].x = 5};
static const int squares[] = {[2] = 4, 9, [GREEN] = 16};

static void one(ls_loop *loop, void *arg)
{
    fputs("one ", stdout);
}

static void zero(ls_loop *loop, void *arg)
{
    fputs("zero ", stdout);
}

static void emit_bits(long number)
{
    static const ls_callback digits[] = {zero, one};
    for (int bit = 0; bit < 10; bit++)
        ls_next_tick(main_loop, digits[number >> bit & 1], nullptr);
}

static void check_arithmetic(int n)
{
    unsigned char byte = 250;
    unsigned wide = -n;
    byte += n;
    emit_bits(byte);
    emit_bits(wide / 1000 % 1000);
    emit_bits(-n / 2 + -n % 3);
    emit_bits(~n ^ (n << 4 | 3));
    emit_bits(wide > 5 && !(n <= 6) && n != 8);
    emit_bits((long)(n * 2.5 - 1 / 4.0));
    emit_bits(ADD(n, 2) - SCALED(n - 1));
    emit_bits(MAXIMUM(n + 1, 2 * n));
    n *= 1.5;
    n <<= 2;
    n -= BLUE;
    emit_bits(INCREMENT(n));
    emit_bits(--n);
    emit_bits((n++, n % 7));
    emit_bits((bool)n + (signed char)200 + 'a');
}

static struct point move_point(struct point point, int offset)
{
    point.x += offset;
    return point;
}

static long sum(const int numbers[], size_t count)
{
    return count ? *numbers + sum(numbers + 1, count - 1) : numbers[-1];
}

static void check_records(int n)
{
    struct shape copy = square, blank = {0};
    copy.corners[0] = move_point(copy.corners[0], n);
    emit_bits(copy.corners[0].x + square.corners[0].x + blank.sides);
    emit_bits(move_point(copy.corners[1], 2).x + line.next->corners[1].y + line.corners[1].x);
    copy.sides += 2;
    emit_bits(copy.sides);
    for (const struct shape *shape = &line; shape; shape = shape->next)
        emit_bits(shape->name ? (long)strlen(shape->name) + shape->name[2] : -1);
    emit_bits(sum(squares, COUNT(squares)));
    const long *member = &square.corners[1].y;
    emit_bits(((const struct point *)((const char *)member - offsetof(struct point, y)))->y);
    emit_bits(&squares[4] - squares);
}

static void check_buffers(int n)
{
    char word[16] = "tick";
    int grid[3][4] = {{1, 2}, {3}}, sized[n + 1];
    int *heap = calloc(4, sizeof *heap), *end = heap;
    if (!heap)
        return;
    *end++ = n;
    memcpy(end, grid[0], 2 * sizeof *end);
    SWAP(heap[0], heap[2]);
    emit_bits(heap[0] * 100 + heap[1] * 10 + heap[2] + heap[3]);
    memset(grid, 0, sizeof grid[0]);
    sized[n] = grid[0][1] + grid[1][0];
    emit_bits(sized[n]);
    emit_bits((strcmp(word, "tick") == 0) + word[9]);
    free(heap);
}

static int classify(int n)
{
    int score = 0;
    switch (n) {
    case RED:
        return 100;
    case 1:
        score++;
        __attribute__((fallthrough));
    case 2 ... 3:
        score += 10;
        break;
    default:
        score--;
    }
    return score;
}

static void check_control_flow(int n)
{
    static atomic_int visits;
    int i = 0;
    for (; i < 5;)
        emit_bits(classify(i++));
    for (i = 0;; i++) {
        if (i % 2)
            continue;
        if (i > n)
            break;
        emit_bits(i);
    }
    do
        emit_bits(i -= 3);
    while (i > 0);
again:
    emit_bits(++visits);
    if (visits < 3)
        goto again;
    while (n--)
        if (n == 2)
            goto out;
    emit_bits(0);
out:
    emit_bits(n);
}

enum level : unsigned char {
    LEVEL_LOW = 0b11,
    LEVEL_HIGH = 200,
};

constexpr struct point ORIGIN = {'o', 1'0, 2'0};
constexpr long ORIGIN_SUM = ORIGIN.x + ORIGIN.y;
static struct point cursor = ORIGIN;

[[nodiscard]] static int select_second(int, int second, [[maybe_unused]] nullptr_t unused)
{
    return second;
}

static void check_c23_declarations(int n)
{
    constexpr int step = 3;
    static int total = step + ORIGIN_SUM;
    auto doubled = n * 2.5;
    typeof(n++) copy = {};
    typeof_unqual(const struct point) point = {};
    struct shape shape = {.corners = {{}, {.x = 4}}, .sides = 6};
    const char *name = nullptr;
    bool flag = true;
    enum level level = LEVEL_HIGH;
    static_assert(countof(shape.corners) == 2);
    emit_bits(total + cursor.y);
    emit_bits((long)(doubled * 2) + copy + point.y + n);
    emit_bits(shape.corners[0].x + shape.corners[1].x + shape.sides + _Countof(squares));
    emit_bits((name == nullptr) + 2 * flag + 4 * false + 8 * !name);
    level += 100;
    emit_bits(level + LEVEL_LOW + LEVEL_HIGH);
    emit_bits(select_second(1, n, nullptr));
}

static void check_c23_labels(int n)
{
    switch (n) {
    case 7:
        int sum = n + 1;
        emit_bits(sum);
        [[fallthrough]];
    case 8:
        goto end;
    default:
        unreachable();
    }
    emit_bits(0);
end:
}

static void check_c23_arithmetic(int n)
{
    unsigned _BitInt(5) narrow = 30uwb;
    _BitInt(37) wide = -n;
    signed char byte;
    uint64_t product;
    narrow += n;
    emit_bits(narrow++);
    emit_bits((_BitInt(4))(n + 2) + (wide >> 1));
    emit_bits(ckd_add(&byte, n, 120) + 2 * ckd_add(&byte, n, 121));
    emit_bits(byte);
    emit_bits(ckd_sub(&product, n, 8) + 2 * ckd_mul(&product, UINT64_MAX, UINT64_MAX - n));
    emit_bits((long)product);
}

static void check_c23_literals(int n)
{
    static const unsigned char bytes[] = {
#embed "order_language.c" limit(16)
    };
    int numbers[] = {
        1,
#embed "order_language.c" limit(8) suffix(, 999)
    };
    char escaped[8] = {"\0\a\377\"1"};
    emit_bits(bytes[n] + sizeof bytes);
    emit_bits(numbers[0] + numbers[n]);
    emit_bits(numbers[countof(numbers) - 1]);
    emit_bits(escaped[1] + escaped[2] + escaped[3] + escaped[4] + escaped[n]);
    emit_bits(u8"text"[1] + u8'a');
}

static long sum_arguments(...)
{
    va_list arguments, copy;
    va_start(arguments);
    va_copy(copy, arguments);
    long sum = va_arg(copy, int);
    for (int count = va_arg(arguments, int); count > 0; count--)
        sum += *va_arg(arguments, const char *);
    sum += (long)va_arg(arguments, double);
    va_end(copy);
    va_end(arguments);
    return sum;
}

static void check_variadic_arguments(int n)
{
    emit_bits(sum_arguments(2, "a", "b", n * 1.5));
}

static void script(ls_loop *loop, void *arg)
{
    void (*const checks[])(int) = {
        check_arithmetic,     &check_records,         check_buffers,
        check_control_flow,   check_c23_declarations, check_c23_labels,
        check_c23_arithmetic, check_c23_literals,     check_variadic_arguments};
    main_loop = loop;
    for (size_t i = 0; i < COUNT(checks); i++)
        (*checks[i])((int)(intptr_t)arg);
}

int main(void)
{
    return ls_main(script, (void *)7);
}
