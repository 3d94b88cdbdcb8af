#!/usr/bin/perl
# Decoding a document: the encodings that are read, and the errors for bytes that are not text.
# Run from the repository's root.
use strict;
use warnings;
use utf8;

use DocumentReader     qw(run_reader);
use Encode             qw(decode encode);
use IO::Compress::Gzip qw(gzip);
use JSON::PP;
use Test::More;

my $SPEC = "openapi: 3.0.3\npaths: {}\n";
my @WIDE = qw(UTF-16LE UTF-16BE UTF-32LE UTF-32BE);

# The text that would be stored for these bytes, or the error.
sub decoded {
    my ($bytes) = @_;
    my ($status, $out, $error) = run_reader('openapi', $bytes);
    return $status == 0 ? decode_json($out)->{body} : $error =~ s/\n\z//r;
}

subtest 'Unicode, with and without a byte order mark' => sub {
    my %texts = (
        'accents and an emoji' => "$SPEC# Café, € and 📚\n",
        'blank lines first'    => "\r\n\r\n$SPEC",

        # These characters have a zero byte in UTF-16, which misleads a statistical detector.
        'Japanese first' => "# 最\x{3000}一覧\x{3000}言語設定機能開発用資料\n$SPEC");
    for my $title (sort keys %texts) {
        my $text = $texts{$title};
        for my $encoding ('UTF-8', @WIDE) {
            is(decoded(encode($encoding, $text)),          $text, "$title: $encoding");
            is(decoded(encode($encoding, "\x{FEFF}$text")), $text, "$title: $encoding with a mark");
        }
    }
    is(decoded(encode('UTF-16LE', "\x{FEFF}\x{FEFF}$SPEC")), $SPEC, 'a doubled mark');
    is(decoded("+/v8: 1\n$SPEC"), "+/v8: 1\n$SPEC", 'the mark of UTF-7 is ordinary text');

    gzip(\encode('UTF-32BE', $SPEC), \my $packed) or die 'gzip failed';
    is(decoded($packed), $SPEC, 'gzipped UTF-32');
};

subtest 'Windows-1252' => sub {
    my @unassigned = (0x81, 0x8D, 0x8F, 0x90, 0x9D);
    my %is_unassigned = map { $_ => 1 } @unassigned;
    my $bytes = "$SPEC# " . join ' ', map { chr } grep { !$is_unassigned{$_} } 0x80 .. 0xFF;
    utf8::downgrade($bytes);

    is(decoded("$SPEC# \x93Caf\xE9\x94 \x80"), "$SPEC# “Café” €", 'quotes, an accent and the euro sign');
    is(decoded($bytes), decode('cp1252', $bytes), 'every character');
    for my $byte (@unassigned) {
        is( decoded("$SPEC# \xE9 \n# " . chr $byte),
            '38000 the document is not valid UTF-8 at line 4: save it as UTF-8',
            sprintf 'the unassigned byte %02X is refused', $byte);
    }
};

subtest 'ill-formed text is refused with its line' => sub {
    my $long = $SPEC . "# a comment\n" x 500;
    my %bad = (
        'UTF-16LE' => [ "\x00\xDC",         "\x00\xD8a\0",  'a' ],
        'UTF-16BE' => [ "\xDC\x00",         "\xD8\x00\0a",  "\0" ],
        'UTF-32LE' => [ "\x00\xD8\x00\x00", "\0\0\x11\x00", "a\0" ],
        'UTF-32BE' => [ "\x00\x00\xD8\x00", "\x00\x11\0\0", "\0\0" ]);
    for my $encoding (@WIDE) {
        for my $ending (@{ $bad{$encoding} }) {
            is( decoded(encode($encoding, $long) . $ending),
                "38000 the document is not valid $encoding at line 503: save it as UTF-8",
                "$encoding that ends in " . unpack 'H*', $ending);
        }
    }
    is(decoded("$SPEC# \xC3\xA9\n# \xE9\n"), '38000 the document is not valid UTF-8 at line 4', 'a stray byte in UTF-8');
    is(decoded("$SPEC\0"), '38000 the document is not text: it has a NUL byte at line 3', 'a NUL');
    is(decoded(encode('UTF-16LE', "$SPEC\0")), '38000 the document is not text: it has a NUL byte at line 3', 'a NUL in UTF-16');
    is(decoded("\xFF\xFE"), '38000 the document is empty', 'only a byte order mark');
};

done_testing;
