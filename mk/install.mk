# Manual pages and completions, installation, the source archive and the Debian packages.

PREFIX ?= /usr/local
LIBDIR ?= $(PREFIX)/lib

.PHONY: manuals install uninstall dist deb test-install test-docs test-packages

# The built commands supply the option tables, so a build for another machine stops at `products`.
# The recipe writes all the pages and completions, and this page last.
$(BUILD)/man/loopscope.1: packaging/manuals.sh $(wildcard packaging/*.jq) packaging/completion.bash \
		docs/commands.md $(BUILD)/loopscope $(BUILD)/loopscope-static
	@$< $(BUILD) $(VERSION)

manuals: $(BUILD)/man/loopscope.1
	@:

# Through the environment, a path needs no quoting. A shell such as dash leaves PREFIX=~/x as it is.
expand_home = $(if $(filter ~/%,$(firstword $1)),$(HOME)$(patsubst ~%,%,$1),$1)
install uninstall: export TO_DESTDIR = $(call expand_home,$(DESTDIR))
install uninstall: export TO_PREFIX = $(call expand_home,$(PREFIX))
install uninstall: export TO_LIBDIR = $(call expand_home,$(LIBDIR))
install: all
install uninstall:
	@BUILD=$(BUILD) VERSION=$(VERSION) SONAME=$(SONAME) packaging/install.sh $@

# By name and not from Git, so that an unpacked archive can make its packages too.
DIST := loopscope-$(VERSION)
DIST_FILES := Makefile README.md CHANGELOG.md LICENSE .ci .clang-format .clang-tidy .gitignore \
	eslint.config.mjs package.json package-lock.json tsconfig.json $(SOURCE_DIRECTORIES) debian docs mk packaging

dist:
	@mkdir -p $(BUILD)
	@tar -czf $(BUILD)/$(DIST).tar.gz --transform 's|^|$(DIST)/|S' --sort=name --owner=0 --group=0 \
		--numeric-owner --mode=go=rX --exclude=__pycache__ $(DIST_FILES)
	@echo "Wrote $(BUILD)/$(DIST).tar.gz"

deb: dist
	@rm -rf $(BUILD)/deb && mkdir $(BUILD)/deb && tar -xf $(BUILD)/$(DIST).tar.gz -C $(BUILD)/deb
	cd $(BUILD)/deb/$(DIST) && env -u MAKEFLAGS -u MAKELEVEL dpkg-buildpackage --no-sign
	@rm -rf $(BUILD)/deb/$(DIST)
	@ls $(BUILD)/deb/*.deb

test: test-install test-docs

FIRST_NODE = $(firstword $(subst :, ,$(TEST_NODES)))
INSTALL_TEST = $(SUDO) env -u MAKEFLAGS -u SUDO_UID PATH="$$PATH:/usr/sbin" BUILD=$(BUILD) VERSION=$(VERSION) \
	NODE='$(FIRST_NODE)'

test-install: all test-nodes
	$(INSTALL_TEST) tests/install/staged.sh

test-docs: all
	$(INSTALL_TEST) python3 -B -m unittest discover tests/docs

test-packages: deb test-nodes
	$(INSTALL_TEST) tests/install/packages.sh
	$(INSTALL_TEST) tests/install/clone.sh
