# Plain PGXS: make && make install.  The targets that set a machine up first (demo, test, lint,
# bench, fuzz, soak, portal, dist, deb) are scripts in tools/, and work before PostgreSQL is installed.

EXTENSION = catalog
EXTVERSION := $(shell sed -n "s/^default_version = '\(.*\)'/\1/p" catalog.control)
PG_CONFIG ?= pg_config

TOOL_TARGETS = demo demo-stop test lint bench fuzz soak portal dist deb

ifneq ($(filter $(TOOL_TARGETS),$(MAKECMDGOALS)),)

.PHONY: $(TOOL_TARGETS)
.NOTPARALLEL:
demo test lint bench fuzz soak portal dist deb:
	@tools/$@
demo-stop:
	@tools/demo stop

else

MODULE_big = catalog
OBJS = $(patsubst %.c,%.o,$(sort $(wildcard src/*.c src/*/*.c src/*/*/*.c)))

# Each earlier release gets a script that updates it straight to this version.
EARLIER_RELEASES := $(filter-out $(EXTVERSION),$(shell awk '/^[0-9]/ { print $$1 }' sql/updates/releases.txt))
CREATE_SCRIPT = catalog--$(EXTVERSION).sql
DATA_built = $(CREATE_SCRIPT) $(EARLIER_RELEASES:%=catalog--%--$(EXTVERSION).sql)

PG_CPPFLAGS = -Isrc -I$(libpq_srcdir) -DCATALOG_VERSION='"$(EXTVERSION)"'
PG_CFLAGS = -MMD -MP -pthread -Wextra -Wno-unused-parameter $(STRICT_CFLAGS)
SHLIB_LINK = -Wl,--version-script=src/exports.map -pthread $(libpq) -lcurl -ljson-c -lyaml -lz -licuuc -lmicrohttpd -lgnutls -lm

REGRESS = $(sort $(basename $(notdir $(wildcard sql/*.sql))))
REGRESS_OPTS = --encoding=UTF8 --load-extension=catalog
ISOLATION = $(sort $(basename $(notdir $(wildcard test/isolation/specs/*.spec))))
ISOLATION_OPTS = --inputdir=test/isolation --encoding=UTF8 --load-extension=catalog

EXTRA_CLEAN = $(OBJS:.o=.d)

# Nothing here gains from JIT inlining, and bitcode would need the server's own clang.
override with_llvm = no

PGXS := $(shell $(PG_CONFIG) --pgxs)
include $(PGXS)

-include $(OBJS:.o=.d)

src/db/extension.o src/net/http.o src/server/functions.o: catalog.control

INSTALL_FILES := $(foreach pattern,$(shell grep '^[a-z]' sql/install/order.txt),$(sort $(wildcard sql/install/$(pattern))))
UNORDERED_FILES := $(filter-out $(INSTALL_FILES),$(wildcard sql/install/*.sql sql/install/*/*.sql))

# $^ names each file once, where it first stands.
$(CREATE_SCRIPT): $(INSTALL_FILES) sql/install/order.txt
	$(if $(UNORDERED_FILES),$(error sql/install/order.txt lacks $(UNORDERED_FILES)))
	cat $(filter %.sql,$^) >$@

# An update runs the migrations from its release on, and then takes the rest from the install script.
catalog--%--$(EXTVERSION).sql: $(CREATE_SCRIPT) $(wildcard sql/updates/*)
	cat sql/updates/begin.sql $$(printf 'sql/updates/from-%s.sql\n' $(EARLIER_RELEASES) | sed -n '/from-$*.sql/,$$p') >$@
	awk -f sql/updates/replaceable.awk $(CREATE_SCRIPT) >>$@
	cat sql/install/dump.sql sql/install/privileges.sql sql/updates/end.sql >>$@

# "make portal" builds it, and a release archive has it built.  The extension works without it.
PORTAL = $(DESTDIR)$(datadir)/extension/catalog_web

.PHONY: install-portal uninstall-portal
install: install-portal
uninstall: uninstall-portal

install-portal:
ifneq ($(wildcard src/web/dist/index.html),)
	rm -rf '$(PORTAL)'
	$(MKDIR_P) '$(PORTAL)/assets'
	$(INSTALL_DATA) src/web/dist/assets/* '$(PORTAL)/assets/'
	$(INSTALL_DATA) src/web/dist/*.* '$(PORTAL)/'
endif

uninstall-portal:
	rm -rf '$(PORTAL)'

endif
