/*
 * decode.c
 *		Turns the bytes of a document into UTF-8 text.
 *
 * A file may be gzipped, and may be in UTF-8, UTF-16, UTF-32 or Windows-1252.  ICU
 * recognizes byte order marks and does the conversions.  Ill-formed text is refused with
 * its line number rather than repaired, since a replaced character could rename a dataset.
 */
#include "postgres.h"

#include <unicode/ucnv.h>
#include <unicode/ustring.h>

#include "base/limits.h"
#include "net/gzip.h"
#include "sources/document/document.h"
#include "text/utf8.h"

#define WINDOWS_1252 "WINDOWS-1252"

/* Windows-1252 assigns no character to these bytes.  ICU would read them as control codes. */
#define UNASSIGNED_IN_WINDOWS_1252 "\x81\x8D\x8F\x90\x9D"

static void
check_size(size_t length)
{
	if (length > MAX_DOCUMENT_BYTES)
		ereport(ERROR, errcode(ERRCODE_PROGRAM_LIMIT_EXCEEDED),
				errmsg("the document is larger than %d MiB", MAX_DOCUMENT_BYTES / MEBIBYTE));
}

static bool
has_prefix(DocumentText text, const char *prefix, size_t length)
{
	return text.length >= length && memcmp(text.data, prefix, length) == 0;
}

int
document_line_at(const char *text, size_t offset)
{
	int line = 1;

	for (size_t i = 0; i < offset; i++)
		line += document_ends_line(text + i);
	return line;
}

const char *
document_at_line(int line)
{
	return line > 0 ? psprintf(" at line %d", line) : "";
}

static DocumentText
decompress(DocumentText packed)
{
	StringInfoData plain;
	const char *problem = gzip_inflate(packed.data, packed.length, MAX_DOCUMENT_BYTES, &plain);

	check_size(plain.len);
	if (problem != NULL)
		ereport(ERROR, errcode(ERRCODE_EXTERNAL_ROUTINE_EXCEPTION),
				errmsg("the gzip file is %s", problem));
	return (DocumentText){plain.data, plain.len};
}

DocumentText
document_inflate(DocumentText bytes)
{
	/*
	 * The gzip header, and the zlib headers of HTTP's "deflate" encoding.  The fourth zlib
	 * header, "x^", is left out because a text could begin with it.
	 */
	static const char *const headers[] = {"\x1F\x8B", "x\x01", "x\x9C", "x\xDA"};

	for (size_t i = 0; i < lengthof(headers); i++)
	{
		if (has_prefix(bytes, headers[i], 2))
			return decompress(bytes);
	}
	return bytes;
}

/*
 * Return ICU's name for the encoding if the bytes are UTF-16 or UTF-32, or else NULL.
 *
 * Without a byte order mark, the zeros among the first four bytes decide, because a
 * document begins with ASCII (RFC 4627, section 3).  ICU's statistical detector is not used:
 * it takes the wrong byte order for some texts that have Chinese or Japanese near the start.
 */
static const char *
wide_encoding(DocumentText bytes)
{
	/* Bit i of the index is set if byte i is zero. */
	static const char *const by_zero_bytes[16] = {
		[0x5] = "UTF-16BE", [0x7] = "UTF-32BE", [0xA] = "UTF-16LE", [0xE] = "UTF-32LE"};
	UErrorCode status = U_ZERO_ERROR;
	const char *marked =
		ucnv_detectUnicodeSignature(bytes.data, (int32) bytes.length, NULL, &status);
	int zero_bytes = 0;

	if (marked != NULL && (starts_with(marked, "UTF-16") || starts_with(marked, "UTF-32")))
		return marked;
	for (int i = 0; i < 4 && bytes.length >= 4; i++)
		zero_bytes |= (bytes.data[i] == 0) << i;
	return by_zero_bytes[zero_bytes];
}

/*
 * Convert to UTF-8, stopping at the first ill-formed character.  *complete says whether all of
 * the input was converted.  Nothing may raise an error while the converter is open, since
 * ICU allocates it with malloc.
 */
static DocumentText
convert(DocumentText bytes, const char *encoding, bool *complete)
{
	/* A byte gives at most one UTF-16 unit, and a unit at most three bytes of UTF-8. */
	int32 length = (int32) bytes.length;
	UChar *units = palloc((length + 1) * sizeof(UChar));
	UErrorCode status = U_ZERO_ERROR;
	UConverter *converter = ucnv_open(encoding, &status);
	int32 unit_count;
	char *converted;

	if (U_FAILURE(status))
		ereport(ERROR, errcode(ERRCODE_EXTERNAL_ROUTINE_EXCEPTION),
				errmsg("the document is in %s, which this system cannot convert", encoding));
	ucnv_setToUCallBack(converter, UCNV_TO_U_CALLBACK_STOP, NULL, NULL, NULL, &status);
	unit_count = ucnv_toUChars(converter, units, length + 1, bytes.data, length, &status);
	ucnv_close(converter);
	*complete = U_SUCCESS(status);
	Assert(unit_count <= length);

	status = U_ZERO_ERROR;
	converted = palloc(3 * unit_count + 1);
	u_strToUTF8(converted, 3 * unit_count + 1, &length, units, unit_count, &status);
	if (U_FAILURE(status))
		elog(ERROR, "could not convert UTF-16 to UTF-8: %s", u_errorName(status));
	pfree(units);
	return (DocumentText){converted, length};
}

/* Like convert(), for Windows-1252.  It also stops at a byte that has no character. */
static DocumentText
convert_windows_1252(DocumentText bytes, bool *complete)
{
	size_t assigned = 0;
	DocumentText text;

	while (assigned < bytes.length &&
		   strchr(UNASSIGNED_IN_WINDOWS_1252, bytes.data[assigned]) == NULL)
		assigned++;
	text = convert((DocumentText){bytes.data, assigned}, WINDOWS_1252, complete);
	*complete &= assigned == bytes.length;
	return text;
}

/*
 * Whether the text has a well-formed UTF-8 character outside ASCII.  Such sequences are
 * rare in other encodings, so the file was then meant to be UTF-8.
 */
static bool
has_utf8_character(DocumentText text)
{
	for (size_t i = 0; i < text.length; i++)
	{
		if (IS_HIGHBIT_SET(text.data[i]) &&
			utf8_valid_prefix(text.data + i, Min(text.length - i, 4)) > 0)
			return true;
	}
	return false;
}

/*
 * Convert the text from its encoding, or raise an error.  A text that is not valid UTF-8,
 * and has no NUL and no multibyte UTF-8 character, is read as Windows-1252.
 */
static DocumentText
to_utf8(DocumentText text)
{
	const char *wide = wide_encoding(text);
	bool complete = true;
	size_t valid;

	if (wide != NULL)
		text = convert(text, wide, &complete);
	else if (utf8_valid_prefix(text.data, text.length) < text.length &&
			 memchr(text.data, 0, text.length) == NULL && !has_utf8_character(text))
		text = convert_windows_1252(text, &complete);

	if (!complete)
		ereport(ERROR, errcode(ERRCODE_EXTERNAL_ROUTINE_EXCEPTION),
				errmsg("the document is not valid %s at line %d: save it as UTF-8",
					   wide != NULL ? wide : "UTF-8", document_line_at(text.data, text.length)));

	valid = utf8_valid_prefix(text.data, text.length);
	if (valid < text.length)
		ereport(
			ERROR, errcode(ERRCODE_EXTERNAL_ROUTINE_EXCEPTION),
			errmsg("the document %s at line %d",
				   text.data[valid] == 0 ? "is not text: it has a NUL byte" : "is not valid UTF-8",
				   document_line_at(text.data, valid)));
	return text;
}

DocumentText
document_decode(const char *bytes, size_t length)
{
	DocumentText text = {bytes, length};
	size_t blank;

	check_size(length);
	text = to_utf8(document_inflate(text));
	while (has_prefix(text, "\xEF\xBB\xBF", 3))
		text = (DocumentText){text.data + 3, text.length - 3};
	check_size(text.length);
	text.data = pnstrdup(text.data, text.length);

	blank = strspn(text.data, " \t\r\n");
	if (blank == text.length)
		ereport(ERROR, errcode(ERRCODE_EXTERNAL_ROUTINE_EXCEPTION),
				errmsg("the document is empty"));

	/* A leading "<<" is a YAML merge key, not an HTML tag. */
	if (text.data[blank] == '<' && text.data[blank + 1] != '<')
		ereport(ERROR, errcode(ERRCODE_EXTERNAL_ROUTINE_EXCEPTION),
				errmsg("the document is an HTML or XML page, perhaps a login page: line %d "
					   "begins \"%s\"",
					   document_line_at(text.data, blank),
					   utf8_excerpt(text.data + blank, strcspn(text.data + blank, "\r\n"), 60)));
	return text;
}
