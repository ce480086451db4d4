#include "tests/support/support.h"

#include <linux/capability.h>
#include <sys/prctl.h>

/* Commands cannot use eBPF even if the tests run as root, so results do not depend on the user. */
void prepare_test_process(void)
{
    static const int capabilities[] = {CAP_BPF, CAP_PERFMON, CAP_SYS_ADMIN};
    for (size_t i = 0; i < G_N_ELEMENTS(capabilities); i++)
        prctl(PR_CAPBSET_DROP, capabilities[i]);
}
