/* The targets and capture backends of this build. Each array ends with NULL. */
#include "targets/epoll/profile.h"
#include "targets/epoll/target.h"
#include "targets/libloopscope/profile.h"
#include "targets/libloopscope/target.h"
#include "targets/libuv/profile.h"
#include "targets/libuv/target.h"
#include "targets/node/profile.h"
#include "targets/node/target.h"
#include "tracer/capture/ebpf/ebpf_backend.h"
#include "tracer/capture/socket/socket_backend.h"

const struct language_ops *const languages[] = {&node_language, nullptr};

const struct loop_kind_ops *const loop_kinds[] = {&node_loop_kind, &libloopscope_loop_kind,
                                                  &libuv_loop_kind, &epoll_loop_kind, nullptr};

const struct category_rule *const category_rule_tables[] = {
    libloopscope_category_rules, libuv_category_rules, epoll_category_rules, node_category_rules,
    nullptr};

const struct capture_backend_ops *const capture_backends[] = {&ebpf_backend_ops,
                                                              &socket_backend_ops, nullptr};

/* The first profile with a matching frame pattern wins: node precedes libuv. */
const struct loop_profile *const loop_profiles[] = {&libloopscope_profile, &node_profile,
                                                    &libuv_profile, &epoll_profile, nullptr};
