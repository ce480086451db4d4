# The HTML report: its script, its linters and its browser tests. Only the last two need Node.

PAGE_SCRIPT := $(BUILD)/generated/page.mjs

# The bundle is the content of a script element. "</script" would end that element, and "<!--" can
# make the HTML parser skip its end tag.
$(PAGE_SCRIPT): $(wildcard reports/page/*.js) reports/page mk/page.mk
	@echo "  JS    $@"
	@$(ESBUILD) reports/page/main.js --bundle --minify --format=esm --target=es2022 \
		--log-level=warning --outfile=$@
	@if grep -qiE '</script|<!--' $@; then echo '$@ contains "</script" or "<!--"' >&2; exit 1; fi

$(BUILD)/obj/reports/html/html.o: $(PAGE_SCRIPT)

node_modules: package.json package-lock.json
	npm ci --ignore-scripts --no-audit --no-fund
	@touch $@

.PHONY: lint-page test-page

lint-page: node_modules
	node_modules/.bin/eslint --max-warnings 0 .
	node_modules/.bin/tsc
	node_modules/.bin/tsc -p $(NODE_AGENT)

BROWSER_PROGRAMS := $(patsubst %.c,$(BUILD)/%,$(wildcard tests/browser/programs/*.c))

$(BUILD)/tests/browser/programs/%: $(BUILD)/obj/tests/browser/programs/%.o $(BUILD)/libloopscope.a
	@mkdir -p $(@D)
	@$(LINK) $^ $(RUNTIME_LIBS) -o $@

# Only the tracer runs under sudo, and it gives its output back to the user who runs the browser.
test-page: all node_modules $(BROWSER_PROGRAMS)
	BUILD_DIR='$(abspath $(BUILD))' SUDO='$(SUDO)' node --test --test-concurrency 1 \
		--test-reporter spec tests/browser/*.test.js
