# Runs a reader without a server (build/read-openapi, build/read-graphql or build/read-trino-page),
# and finds the schema documents to test it on.
package DocumentReader;

use strict;
use warnings;

use Carp       qw(croak);
use Encode     qw(decode_utf8);
use Exporter   qw(import);
use File::Temp ();
use IPC::Run   qw(run timeout);
use JSON::PP   qw(decode_json);

our @EXPORT_OK = qw(corpus_cases run_reader slurp);

sub slurp {
    my ($path) = @_;
    open my $file, '<:raw', $path or die "$path: $!";
    my $bytes = do { local $/ = undef; <$file> };
    close $file or die "$path: $!";
    return $bytes;
}

# The documents for a reader ("openapi" or "graphql"), each as [path, expected answer].  They are
# those of test/corpus, and those of the folder CATALOG_CASES if it has any.
sub corpus_cases {
    my ($reader) = @_;
    my @cases;
    for my $folder ("test/corpus/$reader", grep { -d } ($ENV{CATALOG_CASES} // '../shared/cases') . "/$reader") {
        my $expected = decode_json(slurp("$folder/expected.json"));
        my @names    = sort keys %$expected;
        opendir my $listing, $folder or croak "$folder: $!";
        my @files = sort grep { !/\A[.]|[.]md\z|\Aexpected[.]json\z/ } readdir $listing;
        croak "$folder/expected.json does not list exactly the folder's files" if !@files || "@files" ne "@names";
        push @cases, map { [ "$folder/$_", $expected->{$_} ] } @names;
    }
    return @cases;
}

# Returns the reader's exit status, output and error.  $stored, if given, is the stored version.
# The time limit catches work that grows with the square of the input.
sub run_reader {
    my ($reader, $bytes, $stored) = @_;
    my $file;
    if (defined $stored) {
        $file = File::Temp->new;
        print {$file} $stored;
        close $file or die "$file: $!";
    }
    run [ "build/read-$reader", defined $file ? "$file" : () ], \$bytes, \my $out, \my $error, timeout(60);
    return ($?, $out, decode_utf8($error));
}

1;
