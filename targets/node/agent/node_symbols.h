/*
 * The functions that the addon imports from the node executable. V8's headers are C++ and specific
 * to one version, so its functions are declared here by their mangled names, and one addon serves
 * every version. If the executable lacks a symbol that is not weak, the addon fails to load.
 */
#pragma once

#define NAPI_VERSION 8 /* every supported version of Node has it */

#include <node_api.h>
#include <stdint.h>
#include <uv.h>

/* The V8 functions take and return a v8::Local, which has the same bits as a napi_value. */

/* Larger than any version's v8::ScriptOrigin, and like it returned through memory. */
struct v8_origin {
    void *fields[16];
};

void *v8_get_current_isolate(void) __asm__("_ZN2v87Isolate10GetCurrentEv");
bool v8_is_running_microtasks(void *isolate) __asm__(
    "_ZN2v815MicrotasksScope19IsRunningMicrotasksEPNS_7IsolateE");
int v8_get_script_id(napi_value function) __asm__("_ZNK2v88Function8ScriptIdEv");
int v8_get_line(napi_value function) __asm__("_ZNK2v88Function19GetScriptLineNumberEv");
int v8_get_column(napi_value function) __asm__("_ZNK2v88Function21GetScriptColumnNumberEv");
napi_value v8_get_name(napi_value function) __asm__("_ZNK2v88Function7GetNameEv");
napi_value v8_get_inferred_name(napi_value function) __asm__("_ZNK2v88Function15GetInferredNameEv");
napi_value v8_get_bound_target(napi_value function) __asm__("_ZNK2v88Function16GetBoundFunctionEv");
struct v8_origin v8_get_origin(napi_value function) __asm__("_ZNK2v88Function15GetScriptOriginEv");

/* The stack trace API, which is optional. Line numbers are 0-based. */
struct v8_location {
    int line;
    int column;
};
#define V8_WEAK(symbol) __asm__(symbol) __attribute__((weak))
void v8_request_interrupt(void *isolate, void (*callback)(void *isolate, void *data), void *data)
    V8_WEAK("_ZN2v87Isolate16RequestInterruptEPFvPS0_PvES2_");
napi_value v8_capture_stack(void *isolate, int max_frames, int options)
    V8_WEAK("_ZN2v810StackTrace17CurrentStackTraceEPNS_7IsolateEiNS0_17StackTraceOptionsE");
int v8_get_frame_count(napi_value stack) V8_WEAK("_ZNK2v810StackTrace13GetFrameCountEv");
napi_value v8_get_frame(napi_value stack, void *isolate, uint32_t index)
    V8_WEAK("_ZNK2v810StackTrace8GetFrameEPNS_7IsolateEj");
napi_value v8_get_frame_function_name(napi_value frame)
    V8_WEAK("_ZNK2v810StackFrame15GetFunctionNameEv");
napi_value v8_get_frame_script_name(napi_value frame)
    V8_WEAK("_ZNK2v810StackFrame13GetScriptNameEv");
struct v8_location v8_get_frame_location(napi_value frame)
    V8_WEAK("_ZNK2v810StackFrame11GetLocationEv");
int v8_get_frame_script_id(napi_value frame) V8_WEAK("_ZNK2v810StackFrame11GetScriptIdEv");
bool v8_is_one_byte(napi_value string) V8_WEAK("_ZNK2v86String9IsOneByteEv");

/* Available since Node 24. Until then, two internal functions were exported. */
int v8_get_frame_position(napi_value frame) V8_WEAK("_ZNK2v810StackFrame17GetSourcePositionEv");
int v8_get_frame_info_position(napi_value frame)
    V8_WEAK("_ZN2v88internal14StackFrameInfo17GetSourcePositionENS0_6HandleIS1_EE");
int v8_get_shared_start_position(const uintptr_t *shared)
    V8_WEAK("_ZNK2v88internal18SharedFunctionInfo13StartPositionEv");

/* For the names of promise reactions, which are optional. */
typedef void (*v8_gc_callback)(void *isolate, int type, int flags, void *data);
void v8_add_gc_epilogue(void *isolate, v8_gc_callback callback, void *data, int types) V8_WEAK(
    "_ZN2v87Isolate21AddGCEpilogueCallbackEPFvPS0_NS_6GCTypeENS_15GCCallbackFlagsEPvES4_S2_");
void v8_remove_gc_epilogue(void *isolate, v8_gc_callback callback, void *data) V8_WEAK(
    "_ZN2v87Isolate24RemoveGCEpilogueCallbackEPFvPS0_NS_6GCTypeENS_15GCCallbackFlagsEPvES4_");
int v8_get_promise_state(napi_value promise) V8_WEAK("_ZN2v87Promise5StateEv");

/* Available since Node 22. */
__attribute__((weak)) int
v8_get_start_position(napi_value function) __asm__("_ZNK2v88Function22GetScriptStartPositionEv");
