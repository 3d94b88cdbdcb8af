/*
 * decode.c
 *		From the bytes of a file, however it was saved, to UTF-8.
 */
#include "postgres.h"

#include <errno.h>
#include <iconv.h>

#include "miscadmin.h"

#include "base/limits.h"
#include "net/gzip.h"
#include "sources/document/document.h"
#include "text/utf8.h"

typedef struct Encoding
{
	const char *name;
	const char *mark;
	size_t mark_length;
	const char *zeros; /* without a mark: '0' where ASCII text has a zero byte */
} Encoding;

/* Longer marks first: UTF-32LE's begins with UTF-16LE's. */
static const Encoding wide_encodings[] = {
	{"UTF-32LE", "\xFF\xFE\0\0", 4, "x000"},
	{"UTF-32BE", "\0\0\xFE\xFF", 4, "000x"},
	{"UTF-16LE", "\xFF\xFE", 2, "x0x0"},
	{"UTF-16BE", "\xFE\xFF", 2, "0x0x"},
};

static void
check_size(size_t length)
{
	if (length > MAX_DOCUMENT_BYTES)
		ereport(ERROR, errcode(ERRCODE_PROGRAM_LIMIT_EXCEEDED),
				errmsg("the document is larger than %d MiB", MAX_DOCUMENT_BYTES / MEBIBYTE));
}

static bool
has_signature(DocumentText text, const char *prefix, size_t length)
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
unpack(DocumentText packed)
{
	StringInfoData plain;
	const char *flaw = gzip_inflate(packed.data, packed.length, MAX_DOCUMENT_BYTES, &plain);

	check_size(plain.len);
	if (flaw != NULL)
		ereport(ERROR, errcode(ERRCODE_EXTERNAL_ROUTINE_EXCEPTION),
				errmsg("the gzip file is %s", flaw));
	return (DocumentText){plain.data, plain.len};
}

DocumentText
document_inflate(DocumentText bytes)
{
	/* gzip, and HTTP's "deflate" at each level whose header no text begins with. */
	static const char *const headers[] = {"\x1F\x8B", "x\x01", "x\x9C", "x\xDA"};

	for (size_t i = 0; i < lengthof(headers); i++)
	{
		if (has_signature(bytes, headers[i], 2))
			return unpack(bytes);
	}
	return bytes;
}

static const Encoding *
wide_encoding(DocumentText text)
{
	for (size_t i = 0; i < lengthof(wide_encodings); i++)
	{
		const Encoding *encoding = &wide_encodings[i];
		bool same_zeros = text.length >= 4;

		for (int j = 0; j < 4 && same_zeros; j++)
			same_zeros = (text.data[j] == 0) == (encoding->zeros[j] == '0');
		if (same_zeros || has_signature(text, encoding->mark, encoding->mark_length))
			return encoding;
	}
	return NULL;
}

/* Convert as far as the input is well-formed; *whole says whether that was all of it. */
static DocumentText
convert(DocumentText text, const char *encoding, bool *whole)
{
	size_t room = text.length * 3;
	char *converted = palloc(room + 1);
	char *in = unconstify(char *, text.data);
	char *out = converted;
	iconv_t converter = iconv_open("UTF-8", encoding);

	if (converter == (iconv_t) -1)
		ereport(ERROR, errcode(ERRCODE_EXTERNAL_ROUTINE_EXCEPTION),
				errmsg("the document is in %s, which this system cannot convert", encoding));
	*whole = iconv(converter, &in, &text.length, &out, &room) != (size_t) -1;
	iconv_close(converter);
	*out = '\0';
	return (DocumentText){converted, out - converted};
}

/* True if any character outside ASCII is well-formed UTF-8, which other encodings rarely are. */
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

static DocumentText
to_utf8(DocumentText text)
{
	const Encoding *wide = wide_encoding(text);
	const char *encoding = wide != NULL ? wide->name : "UTF-8";
	bool whole = true;
	size_t valid;

	if (wide != NULL)
		text = convert(text, encoding, &whole);
	else if (utf8_valid_prefix(text.data, text.length) < text.length &&
			 memchr(text.data, 0, text.length) == NULL && !has_utf8_character(text))
	{
		/* What Windows calls ANSI. */
		encoding = "WINDOWS-1252";
		text = convert(text, encoding, &whole);
	}

	if (!whole)
		ereport(ERROR, errcode(ERRCODE_EXTERNAL_ROUTINE_EXCEPTION),
				errmsg("the document is not valid %s at line %d: save it as UTF-8",
					   wide != NULL ? encoding : "UTF-8",
					   document_line_at(text.data, text.length)));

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
	while (has_signature(text, "\xEF\xBB\xBF", 3))
		text = (DocumentText){text.data + 3, text.length - 3};
	check_size(text.length);
	text.data = pnstrdup(text.data, text.length);

	blank = strspn(text.data, " \t\r\n");
	if (blank == text.length)
		ereport(ERROR, errcode(ERRCODE_EXTERNAL_ROUTINE_EXCEPTION),
				errmsg("the document is empty"));
	if (text.data[blank] == '<' && text.data[blank + 1] != '<')
		ereport(ERROR, errcode(ERRCODE_EXTERNAL_ROUTINE_EXCEPTION),
				errmsg("the document is an HTML or XML page, perhaps a login page: line %d "
					   "begins \"%s\"",
					   document_line_at(text.data, blank),
					   utf8_excerpt(text.data + blank, strcspn(text.data + blank, "\r\n"), 60)));
	return text;
}
