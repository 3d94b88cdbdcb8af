/*
 * fuzz_document.c
 *		libFuzzer target for the reader named by -DREADER.
 */
#include "postgres.h"

#include "json_sink.h"
#include "runtime.h"
#include "json/jsonc.h"

extern int LLVMFuzzerInitialize(int *argc, char ***argv);
extern int LLVMFuzzerTestOneInput(const uint8 *data, size_t size);

/*
 * If the input is accepted, read it again without some of its last bytes.  The first
 * result is then the stored version, which exercises the truncation checks.
 */
static void
read_document(const char *bytes, size_t length)
{
	DocumentBaseline baseline = {0};

	json_sink_read(READER, bytes, length, &baseline);
	json_sink_read(READER, bytes, length - (unsigned char) bytes[length / 2] % length, &baseline);
}

int
LLVMFuzzerTestOneInput(const uint8 *data, size_t size)
{
	standalone_run(read_document, (const char *) data, size);
	return 0;
}

/* Use an unseeded hash in json-c, so that two runs from the same fuzzer seed are identical. */
int
LLVMFuzzerInitialize(int *argc, char ***argv)
{
	return json_global_set_string_hash(JSON_C_STR_HASH_PERLLIKE);
}
