/* Maps a batch with an unknown version, and then runs a loop so that the tracer scans for it. */
#include "common/abi/batch.h"
#include "fixture.h"

#include <sys/mman.h>

static void script(ls_loop *loop, void *arg)
{
}

int main(void)
{
    struct batch batch = {{.version = 999}};
    int fd = memfd_create(BATCH_FILE_NAME, 0);
    CHECK(write(fd, &batch, sizeof batch) == sizeof batch);
    CHECK(mmap(nullptr, sizeof batch, PROT_READ, MAP_SHARED, fd, 0) != MAP_FAILED);
    return ls_main(script, nullptr);
}
