# What a launched Node program loads: the preload, and the addon that shares the runtime's emitter.

NODE_AGENT := targets/node/agent
NODE_SOURCES := $(wildcard $(NODE_AGENT)/*.c runtime/emitter/*.c)
ADDON_OBJECTS := $(patsubst %.c,$(BUILD)/obj/addon/%.o,$(NODE_SOURCES))
NODE_FILES := $(BUILD)/node/loopscope.node \
	$(patsubst $(NODE_AGENT)/%,$(BUILD)/node/%,$(wildcard $(NODE_AGENT)/*.cjs))

TOOL_FLAGS += -DNODE_PRELOAD_FILES='"$(notdir $(NODE_FILES))"'
$(BUILD)/obj/targets/node/launch.o: $(NODE_AGENT)

# Node-API's headers come from npm, unless NODE_API_INCLUDE names another directory with node_api.h.
NODE_API_VERSION := $(shell sed -n 's/.*"node-api-headers": "\(.*\)".*/\1/p' package.json)
NODE_API_PREFIX := $(BUILD)/node-api-$(NODE_API_VERSION)
NODE_API_INCLUDE ?= $(NODE_API_PREFIX)/node_modules/node-api-headers/include
# Searched last, because the directory of an installed Node also has a uv.h.
NODE_API_FLAGS := -idirafter $(NODE_API_INCLUDE)

$(NODE_API_PREFIX)/node_modules/node-api-headers/include/node_api.h: | check-compilers
	@echo "  NPM   node-api-headers"
	@npm install --prefix $(NODE_API_PREFIX) --loglevel error --no-save --no-audit --no-fund \
		--ignore-scripts node-api-headers@$(NODE_API_VERSION) >/dev/null

$(ADDON_OBJECTS): $(NODE_API_INCLUDE)/node_api.h
$(ADDON_OBJECTS): BASE_FLAGS += $(NODE_API_FLAGS)

# Never with sanitizers, whose libraries cannot be loaded into a running program.
$(BUILD)/obj/addon/%.o: override VARIANT_FLAGS :=
$(BUILD)/obj/addon/%.o: %.c | check-compilers
	$(compile_runtime)

# Node supplies libuv. Binding at once turns a missing function into a failure to load, and the
# probe must stay in place when the worker that loaded it ends.
$(BUILD)/node/loopscope.node: $(ADDON_OBJECTS)
	@mkdir -p $(@D)
	@$(CC) $(CFLAGS) $(LDFLAGS) -shared -Wl,--build-id,-z,now,-z,nodelete $^ -lpthread -o $@

$(BUILD)/node/%.cjs: $(NODE_AGENT)/%.cjs
	@install -D -m 644 $< $@

products: $(NODE_FILES)
