/* The C front end of `order`: an abstract interpreter for programs that use libloopscope. */
#pragma once

#include "analyzer/order/frontend.h"

/* Executes a struct ir_program that ir_program_load() returned. */
extern const struct order_frontend_ops c_order_frontend;
