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

/* A document that is accepted is read again without its last bytes, as if it had been stored. */
static void
read_document(const char *bytes, size_t length)
{
	DocumentPrecedent precedent = {0};

	json_sink_read(READER, bytes, length, &precedent);
	json_sink_read(READER, bytes, length - (unsigned char) bytes[length / 2] % length, &precedent);
}

int
LLVMFuzzerTestOneInput(const uint8 *data, size_t size)
{
	standalone_run(read_document, (const char *) data, size);
	return 0;
}

/* json-c seeds its usual hash at random, which would make two runs from one seed differ. */
int
LLVMFuzzerInitialize(int *argc, char ***argv)
{
	return json_global_set_string_hash(JSON_C_STR_HASH_PERLLIKE);
}
