#include "task.h"

#include <stdlib.h>
#include <uv.h>

enum {
    TASKS_PER_PAGE = 256,
};

static int reserve_page_entry(struct task_table *table)
{
    uint32_t count = table->page_count;
    if (count == WORD_SLOT_LIMIT / TASKS_PER_PAGE)
        return UV_ENOMEM;
    if (count & (count - 1)) /* the directory doubles at each power of two */
        return 0;
    struct task **pages = reallocarray(table->pages, count ? 2 * count : 1, sizeof(struct task *));
    if (!pages)
        return UV_ENOMEM;
    table->pages = pages;
    return 0;
}

int ls__tasks_grow(struct task_table *table)
{
    if (reserve_page_entry(table) != 0)
        return UV_ENOMEM;
    struct task *page = calloc(TASKS_PER_PAGE, sizeof *page);
    if (!page)
        return UV_ENOMEM;
    for (uint32_t i = TASKS_PER_PAGE; i-- > 0;) {
        page[i].call.id = (ls_id)1 << 32 | (table->page_count * TASKS_PER_PAGE + i);
        tasks_release(table, &page[i]);
    }
    table->pages[table->page_count++] = page;
    return 0;
}

void ls__tasks_free(struct task_table *table)
{
    for (uint32_t i = 0; i < table->page_count; i++)
        free(table->pages[i]);
    free(table->pages);
}

struct task *ls__tasks_find(const struct task_table *table, ls_id id)
{
    uint32_t slot = (uint32_t)id;
    if (slot / TASKS_PER_PAGE >= table->page_count)
        return nullptr;
    struct task *task = &table->pages[slot / TASKS_PER_PAGE][slot % TASKS_PER_PAGE];
    return task->call.id == id && task->is_public ? task : nullptr;
}
