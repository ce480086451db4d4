#include "sudo_user.h"

#include <errno.h>
#include <grp.h>
#include <pwd.h>
#include <sys/fsuid.h>
#include <unistd.h>

static uid_t sudo_uid; /* 0 without sudo */
static gid_t sudo_gid;

static bool read_id(const char *name, unsigned *id, GError **error)
{
    const char *text = g_getenv(name);
    guint64 value;
    if (!text || !g_ascii_string_to_unsigned(text, 10, 0, G_MAXUINT32 - 1, &value, nullptr))
        return set_error(error, FAILURE_INPUT, "cannot identify the sudo user: %s is not a number",
                         name);
    *id = (unsigned)value;
    return true;
}

bool sudo_user_init(GError **error)
{
    if (geteuid() != 0 || !g_getenv("SUDO_UID"))
        return true;
    if (!read_id("SUDO_UID", &sudo_uid, error) || !read_id("SUDO_GID", &sudo_gid, error))
        return false;
    if (sudo_uid == 0)
        return true;
    /* Root needs no supplementary groups, so the sudo user's are set once and kept. */
    const struct passwd *user = getpwuid(sudo_uid);
    if ((user ? initgroups(user->pw_name, sudo_gid) : setgroups(1, &sudo_gid)) != 0)
        return set_errno_error(error, FAILURE_TRACING, "cannot set the groups of user %u",
                               sudo_uid);
    return true;
}

static void set_fs_ids(uid_t uid, gid_t gid)
{
    int saved_errno = errno;
    if (sudo_uid != 0) {
        setfsgid(gid);
        setfsuid(uid);
    }
    errno = saved_errno;
}

void switch_fs_credentials(void)
{
    set_fs_ids(sudo_uid, sudo_gid);
}

void restore_fs_credentials(void)
{
    set_fs_ids(geteuid(), getegid());
}

bool drop_privileges(void)
{
    if (sudo_uid == 0)
        return true;
    const struct passwd *user = getpwuid(sudo_uid);
    if (user) {
        g_setenv("HOME", user->pw_dir, true);
        g_setenv("USER", user->pw_name, true);
        g_setenv("LOGNAME", user->pw_name, true);
    }
    return setresgid(sudo_gid, sudo_gid, sudo_gid) == 0 &&
           setresuid(sudo_uid, sudo_uid, sudo_uid) == 0;
}
