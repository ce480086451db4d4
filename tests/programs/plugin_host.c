/* plugin_host LIBRARY: loads the library once its loop is running, and schedules its callback. */
#include <dlfcn.h>
#include <loopscope/loop.h>
#include <stdlib.h>

static void load_plugin(ls_loop *loop, void *path)
{
    void *library = dlopen(path, RTLD_NOW);
    if (!library)
        abort();
    ls_set_immediate(loop, (ls_callback)dlsym(library, "plugin_callback"), nullptr);
}

static void script(ls_loop *loop, void *path)
{
    ls_set_immediate(loop, load_plugin, path);
}

int main(int argc, char **argv)
{
    return ls_main(script, argv[1]);
}
