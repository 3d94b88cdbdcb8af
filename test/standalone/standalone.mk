# The parsers of outside text, built without a server under ASan and UBSan:
# build/read-NAME prints what a reader makes of a file, and build/fuzz-NAME fuzzes it.
# From the repository's root: make -f test/standalone/standalone.mk build/read-openapi

PG_CONFIG ?= pg_config
CLANG ?= clang
BUILD = build
READERS = openapi graphql

FLAGS = -g -O1 -D_GNU_SOURCE -DUSE_ASSERT_CHECKING -Wall -Wextra -Werror -Wno-unused-parameter \
	-fsanitize=address,undefined -fno-sanitize-recover=all -fwrapv \
	-Isrc -Itest/standalone -isystem $(shell $(PG_CONFIG) --includedir-server)
# Debian has libpgcommon in pkglibdir, and a build from source in libdir.
LIBS = -L$(shell $(PG_CONFIG) --pkglibdir) -L$(shell $(PG_CONFIG) --libdir) -lpgcommon -lpgport -ljson-c -lyaml -lz -licuuc -lm

RUNTIME = test/standalone/runtime.c src/text/utf8.c
DOCUMENTS = $(RUNTIME) test/standalone/json_sink.c src/json/jsonc.c src/sources/document/decode.c \
	src/sources/document/truncation.c src/sources/document/parse_json.c src/net/gzip.c src/net/url.c
reader_files = $(filter-out %_source.c,$(wildcard src/sources/$(1)/*.c))
SQL_PARSER = $(RUNTIME) src/ref/path.c $(wildcard src/dialects/*.c src/sqlparse/*.c)
TRINO_PAGE = $(RUNTIME) src/json/jsonc.c src/sources/trino/page.c
HEADERS = $(shell find src test/standalone -name '*.h')

.PHONY: readers fuzzers
readers: $(READERS:%=$(BUILD)/read-%) $(BUILD)/read-trino-page $(BUILD)/analyze-sql
fuzzers: $(READERS:%=$(BUILD)/fuzz-%) $(BUILD)/fuzz-ref $(BUILD)/fuzz-sql $(BUILD)/fuzz-ddl $(BUILD)/fuzz-http $(BUILD)/fuzz-trino

.SECONDEXPANSION:

$(BUILD)/read-%: test/standalone/read_document.c $(DOCUMENTS) $$(call reader_files,$$*) $(HEADERS)
	@mkdir -p $(BUILD)
	$(CLANG) $(FLAGS) -DREADER=$*_read $(filter %.c,$^) $(LIBS) -lcurl -o $@

$(BUILD)/fuzz-%: test/fuzz/fuzz_document.c $(DOCUMENTS) $$(call reader_files,$$*) $(HEADERS)
	@mkdir -p $(BUILD)
	$(CLANG) $(FLAGS) -fsanitize=fuzzer -DREADER=$*_read $(filter %.c,$^) $(LIBS) -lcurl -o $@

$(BUILD)/fuzz-ref: test/fuzz/fuzz_ref.c $(RUNTIME) src/ref/path.c src/ref/syntax.c src/text/duration.c src/curation/citations.c \
		src/import/datahub/urn.c $(HEADERS)
	@mkdir -p $(BUILD)
	$(CLANG) $(FLAGS) -fsanitize=fuzzer $(filter %.c,$^) $(LIBS) -o $@

$(BUILD)/analyze-sql: test/standalone/analyze_sql.c $(SQL_PARSER) $(HEADERS)
	@mkdir -p $(BUILD)
	$(CLANG) $(FLAGS) $(filter %.c,$^) $(LIBS) -o $@

$(BUILD)/fuzz-sql: test/fuzz/fuzz_sql.c $(SQL_PARSER) $(HEADERS)
	@mkdir -p $(BUILD)
	$(CLANG) $(FLAGS) -fsanitize=fuzzer $(filter %.c,$^) $(LIBS) -o $@

$(BUILD)/fuzz-ddl: test/fuzz/fuzz_ddl.c $(SQL_PARSER) src/migration/types.c $(HEADERS)
	@mkdir -p $(BUILD)
	$(CLANG) $(FLAGS) -fsanitize=fuzzer $(filter %.c,$^) $(LIBS) -o $@

$(BUILD)/fuzz-http: test/fuzz/fuzz_http.c $(RUNTIME) src/json/jsonc.c src/net/gzip.c $(HEADERS) \
		$(patsubst %,src/server/%.c,body event_body guard mcp_message portal problem routes target)
	@mkdir -p $(BUILD)
	$(CLANG) $(FLAGS) -fsanitize=fuzzer $(filter %.c,$^) $(LIBS) -lmicrohttpd -o $@

$(BUILD)/read-trino-page: test/standalone/read_trino_page.c $(TRINO_PAGE) $(HEADERS)
	@mkdir -p $(BUILD)
	$(CLANG) $(FLAGS) $(filter %.c,$^) $(LIBS) -o $@

$(BUILD)/fuzz-trino: test/fuzz/fuzz_trino.c $(TRINO_PAGE) $(HEADERS)
	@mkdir -p $(BUILD)
	$(CLANG) $(FLAGS) -fsanitize=fuzzer $(filter %.c,$^) $(LIBS) -o $@
