# The builds of Node.js that the tests trace: the official ones, and with micromamba at hand,
# conda-forge's, which is a launcher and libnode.so. TEST_NODES=PATH:PATH tests others instead.

NODE_MAJORS := $(shell grep -oP 'node_major = \K[0-9]+' targets/node/v8/versions.c)
NODE_PACKAGE := node-linux-$(subst x86_64,x64,$(subst aarch64,arm64,$(shell uname -m)))
NODES := $(NODE_MAJORS:%=$(BUILD)/nodes/%/node_modules/$(NODE_PACKAGE)/bin/node) \
	$(if $(shell command -v micromamba),$(BUILD)/nodes/shared/bin/node)
TEST_NODES ?= $(subst $() ,:,$(abspath $(NODES)))

$(BUILD)/nodes/%/node_modules/$(NODE_PACKAGE)/bin/node:
	npm install --prefix $(BUILD)/nodes/$* --silent --no-save --ignore-scripts $(NODE_PACKAGE)@$*

$(BUILD)/nodes/shared/bin/node:
	micromamba create --quiet --yes --prefix $(abspath $(BUILD)/nodes/shared) -c conda-forge nodejs=$(lastword $(NODE_MAJORS))

.PHONY: test-nodes
test-nodes: $(subst :, ,$(subst $(CURDIR)/,,$(TEST_NODES)))
	@:
