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
DATA = $(wildcard sql/updates/catalog--*--*.sql)
DATA_built = catalog--$(EXTVERSION).sql

PG_CPPFLAGS = -Isrc -I$(libpq_srcdir) -DCATALOG_VERSION='"$(EXTVERSION)"'
PG_CFLAGS = -pthread -Wextra -Wno-unused-parameter $(STRICT_CFLAGS)
SHLIB_LINK = -Wl,--version-script=src/exports.map -pthread $(libpq) -lcurl -ljson-c -lyaml -lz -lmicrohttpd -lgnutls

REGRESS = $(sort $(basename $(notdir $(wildcard sql/*.sql))))
REGRESS_OPTS = --encoding=UTF8 --load-extension=catalog
ISOLATION = $(sort $(basename $(notdir $(wildcard test/isolation/specs/*.spec))))
ISOLATION_OPTS = --inputdir=test/isolation --encoding=UTF8 --load-extension=catalog

# Nothing here gains from JIT inlining, and bitcode would need the server's own clang.
override with_llvm = no

PGXS := $(shell $(PG_CONFIG) --pgxs)
include $(PGXS)

$(OBJS): $(wildcard src/*/*.h src/*/*/*.h)

src/db/extension.o src/net/http.o: catalog.control

$(DATA_built): $(sort $(wildcard sql/install/*.sql))
	cat $^ >$@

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
