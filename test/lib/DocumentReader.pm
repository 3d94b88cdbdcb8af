# Runs a reader of schema documents without a server: build/read-openapi or build/read-graphql.
package DocumentReader;

use strict;
use warnings;

use Encode     qw(decode_utf8);
use Exporter   qw(import);
use File::Temp ();
use IPC::Run   qw(run timeout);

our @EXPORT_OK = qw(run_reader slurp);

sub slurp {
    my ($path) = @_;
    open my $file, '<:raw', $path or die "$path: $!";
    my $bytes = do { local $/ = undef; <$file> };
    close $file or die "$path: $!";
    return $bytes;
}

# The exit status, output and error, given the stored version if there is one.
# The time limit is what catches work that grows with the square of the input.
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
