/* Event loop libraries. Callbacks that run on a thread pool or another thread are omitted. */
#include "apis.h"

enum {
    UV_RUN_NOWAIT = 2,
    EVLOOP_NONBLOCK = 2,
    EVRUN_NOWAIT = 1,
};

#define SYNCHRONOUS_WITHOUT(number)                                                                \
    .registered_arguments = ARG(number), .rule = LINT_RULE_NO_CALLBACK,                            \
    .conditions = {{IF_ZERO, number}}
#define WATCHES(number) .effect = EFFECT_SETS_NONBLOCKING, .operand_position = (number)

const struct api loop_apis[] = {
    /* libloopscope. The script of ls_main is start-up code. */
    {"ls_set_timeout ls_set_interval ls_set_immediate ls_tcp_read ls_tcp_drain ls_tcp_close",
     ARG(2)},
    {"ls_next_tick ls_queue_microtask", ARG(2), .effect = EFFECT_QUEUES},
    {"ls_queue_work ls_read_file", ARG(3)},
    {"ls_watch", ARG(4), WATCHES(2)},
    {"ls_write_file ls_append_file ls_tcp_listen ls_tcp_connect", ARG(5)},
    {"ls_call", ARG(2), .called_arguments = ARG(2)},
    {"ls_stop", .effect = EFFECT_EXITS},
    {"ls_main", .rule = LINT_RULE_NESTED_LOOP},

    /* libuv */
    {"uv_timer_start uv_idle_start uv_prepare_start uv_check_start uv_close uv_signal_start "
     "uv_signal_start_oneshot uv_fs_event_start uv_fs_poll_start uv_tcp_close_reset "
     "uv_process_options_s.exit_cb",
     ARG(2)},
    {"uv_read_start uv_udp_recv_start", ARG(2) | ARG(3)},
    {"uv_async_init uv_poll_start uv_listen uv_shutdown uv_write uv_write2 uv_udp_send "
     "uv_tcp_connect uv_pipe_connect uv_pipe_connect2 uv_queue_work",
     ARG(LAST_ARGUMENT)},
    {"uv_fs_access uv_fs_chmod uv_fs_chown uv_fs_close uv_fs_closedir uv_fs_copyfile uv_fs_fchmod "
     "uv_fs_fchown uv_fs_fdatasync uv_fs_fstat uv_fs_fsync uv_fs_ftruncate uv_fs_futime "
     "uv_fs_lchown uv_fs_link uv_fs_lstat uv_fs_lutime uv_fs_mkdir uv_fs_mkdtemp uv_fs_mkstemp "
     "uv_fs_open uv_fs_opendir uv_fs_read uv_fs_readdir uv_fs_readlink uv_fs_realpath "
     "uv_fs_rename uv_fs_rmdir uv_fs_scandir uv_fs_sendfile uv_fs_stat uv_fs_statfs uv_fs_symlink "
     "uv_fs_unlink uv_fs_utime uv_fs_write uv_random",
     SYNCHRONOUS_WITHOUT(LAST_ARGUMENT)},
    {"uv_getaddrinfo uv_getnameinfo", SYNCHRONOUS_WITHOUT(3)},
    {"uv_handle_set_data uv_req_set_data uv_loop_set_data", .effect = EFFECT_SETS_DATA,
     .operand_position = 2},
    {"uv_handle_get_data uv_req_get_data uv_loop_get_data", .effect = EFFECT_GETS_DATA},
    {"uv__*"}, /* internal functions of a vendored libuv */
    {"uv_walk uv_once", .called_arguments = ARG(2)},
    {"uv_poll_init uv_poll_init_socket uv_tty_init", WATCHES(3)},
    {"uv_tcp_open uv_udp_open uv_pipe_open", WATCHES(2)},
    {"uv_sleep", .rule = LINT_RULE_SLEEP, .conditions = {{UNLESS_ZERO, 1}}},
    {"uv_thread_join uv_sem_wait uv_cond_wait uv_cond_timedwait uv_barrier_wait",
     .rule = LINT_RULE_WAIT},
    {"uv_run", .rule = LINT_RULE_NESTED_LOOP, .conditions = {{UNLESS_FLAG, 2, UV_RUN_NOWAIT}},
     .forbidden_registrar = "uv_*"},

    /* libevent */
    {"event_new event_set event_base_once", ARG(4), WATCHES(2)},
    {"event_assign", ARG(5), WATCHES(3)},
    {"event_once", ARG(3), WATCHES(1)},
    {"bufferevent_setcb", ARG(2) | ARG(3) | ARG(4)},
    {"bufferevent_new", ARG(2) | ARG(3) | ARG(4), WATCHES(1)},
    {"bufferevent_filter_new", ARG(2) | ARG(3)},
    {"evconnlistener_new evconnlistener_new_bind evconnlistener_set_cb evconnlistener_set_error_cb "
     "evbuffer_add_cb evbuffer_setcb evhttp_set_gencb evhttp_set_bevcb evhttp_set_newreqcb "
     "evhttp_set_errorcb evhttp_request_set_chunked_cb evhttp_request_set_header_cb "
     "evhttp_request_set_error_cb evhttp_request_set_on_complete_cb "
     "evhttp_connection_set_closecb evwatch_prepare_new evwatch_check_new evws_new_session "
     "evws_connection_set_closecb",
     ARG(2)},
    {"evhttp_set_cb evhttp_send_reply_chunk_with_cb event_finalize event_free_finalize", ARG(3)},
    {"evhttp_request_new", ARG(1)},
    {"evdns_base_resolve_ipv4 evdns_base_resolve_ipv6 evdns_base_resolve_reverse "
     "evdns_base_resolve_reverse_ipv6 evdns_add_server_port_with_base",
     ARG(4)},
    {"evdns_getaddrinfo", ARG(5)},
    {"evutil_make_socket_nonblocking", WATCHES(1)},
    {"bufferevent_socket_new bufferevent_setfd bufferevent_openssl_socket_new", WATCHES(2)},
    {"evutil_getaddrinfo", .rule = LINT_RULE_NAME_LOOKUP,
     .conditions = {{UNLESS_ZERO, 1}, {UNLESS_NUMERIC_HOST, 3}}},
    {"bufferevent_socket_connect_hostname", .rule = LINT_RULE_NAME_LOOKUP,
     .conditions = {{IF_ZERO, 2}}},
    {"event_base_dispatch event_dispatch", .rule = LINT_RULE_NESTED_LOOP},
    {"event_base_loop event_loop", .rule = LINT_RULE_NESTED_LOOP,
     .conditions = {{UNLESS_FLAG, LAST_ARGUMENT, EVLOOP_NONBLOCK}}},

    /* libev, whose macros set fields */
    {"ev_io.cb ev_timer.cb ev_periodic.cb ev_periodic.reschedule_cb ev_signal.cb ev_child.cb "
     "ev_stat.cb ev_idle.cb ev_prepare.cb ev_check.cb ev_fork.cb ev_embed.cb ev_async.cb",
     ARG(2)},
    {"ev_io.fd", WATCHES(2)},
    {"ev_once", ARG(5), WATCHES(2)},
    {"ev_sleep", .rule = LINT_RULE_SLEEP},
    {"ev_run ev_loop", .rule = LINT_RULE_NESTED_LOOP,
     .conditions = {{UNLESS_FLAG, LAST_ARGUMENT, EVRUN_NOWAIT}}},

    /* GLib and GIO */
    {"g_idle_add g_idle_add_once", ARG(1)},
    {"g_idle_add_full g_timeout_add g_timeout_add_once g_timeout_add_seconds "
     "g_timeout_add_seconds_once g_child_watch_add g_unix_signal_add g_source_set_callback "
     "g_main_context_invoke _GSourceFuncs.prepare _GSourceFuncs.check _GSourceFuncs.dispatch",
     ARG(2)},
    {"g_timeout_add_full g_timeout_add_seconds_full g_child_watch_add_full g_unix_signal_add_full "
     "g_io_add_watch g_main_context_invoke_full g_signal_connect_data g_signal_connect_object "
     "g_task_new",
     ARG(3)},
    {"g_io_add_watch_full", ARG(4)},
    {"g_unix_fd_add", ARG(3), WATCHES(1)},
    {"g_unix_fd_add_full", ARG(4), WATCHES(2)},
    {"g_*_async g_dbus_connection_call g_dbus_proxy_call g_bus_get g_bus_own_name g_bus_watch_name",
     ANY_ARGUMENT},
    {"g_unix_set_fd_nonblocking g_io_channel_unix_new g_unix_fd_source_new", WATCHES(1)},
    {"g_list_foreach g_slist_foreach g_queue_foreach g_ptr_array_foreach g_hash_table_foreach "
     "g_hash_table_foreach_remove g_hash_table_find g_tree_foreach g_sequence_foreach "
     "g_list_free_full g_slist_free_full g_list_sort g_slist_sort g_ptr_array_sort g_array_sort",
     .called_arguments = ARG(2)},
    {"g_malloc g_malloc0 g_malloc_n g_malloc0_n g_slice_alloc g_slice_alloc0",
     .effect = EFFECT_ALLOCATES},
    {"g_usleep", .rule = LINT_RULE_SLEEP, .conditions = {{UNLESS_ZERO, 1}}},
    {"g_file_get_contents g_file_set_contents g_file_set_contents_full g_file_test g_dir_open "
     "g_mkdir_with_parents g_unlink g_rmdir g_key_file_load_from_file g_key_file_save_to_file "
     "g_mapped_file_new g_file_load_contents g_file_replace_contents g_file_read g_file_copy "
     "g_file_move g_file_delete g_file_query_info g_file_query_exists g_file_enumerate_children",
     .rule = LINT_RULE_FILE_IO},
    {"g_resolver_lookup_by_name g_resolver_lookup_by_address g_resolver_lookup_service",
     .rule = LINT_RULE_NAME_LOOKUP},
    {"g_socket_client_connect g_socket_client_connect_to_host g_socket_client_connect_to_uri "
     "g_dbus_connection_call_sync g_dbus_proxy_call_sync g_bus_get_sync",
     .rule = LINT_RULE_BLOCKING_IO},
    {"g_spawn_sync g_spawn_command_line_sync g_subprocess_wait g_subprocess_wait_check "
     "g_subprocess_communicate g_subprocess_communicate_utf8",
     .rule = LINT_RULE_CHILD_PROCESS},
    {"g_thread_join g_cond_wait g_cond_wait_until g_async_queue_pop g_async_queue_timeout_pop "
     "g_task_run_in_thread_sync",
     .rule = LINT_RULE_WAIT},
    {"g_spawn_async"}, /* its callback runs in the child process */
    {"g_thread_pool_free", .rule = LINT_RULE_WAIT, .conditions = {{UNLESS_ZERO, 3}}},
    {"g_main_loop_run gtk_main gtk_dialog_run", .rule = LINT_RULE_NESTED_LOOP},
    {"g_main_context_iteration", .rule = LINT_RULE_NESTED_LOOP, .conditions = {{UNLESS_ZERO, 2}}},
    {nullptr},
};
