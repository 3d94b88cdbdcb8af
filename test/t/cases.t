#!/usr/bin/perl
# Public documents, scanned inside the server and compared with their folder's expected.json.
use strict;
use warnings;

use CatalogTest;
use DocumentServer qw(graphql_js read_bytes);
use File::Basename qw(basename);
use JSON::PP;
use Test::More;

my $cases = $ENV{CATALOG_CASES};
plan skip_all => 'CATALOG_CASES names no folder' if !defined $cases || !-d $cases;

my $node   = CatalogTest->launch('cases');
my $server = DocumentServer->files;

# Scans each file through a connection of its name, and gives the check that name and its answer.
sub each_case {
    my ($folder, $kind, $option, $check) = @_;
    plan skip_all => "$cases/$folder is absent" if !-d "$cases/$folder";

    my $expected = decode_json(read_bytes("$cases/$folder/expected.json"));
    my @files    = grep { $_ ne 'expected.json' && !/[.]md\z/ } map { basename($_) } glob qq{"$cases/$folder/*"};
    is_deeply([ sort @files ], [ sort keys %$expected ], 'each file has its answer');
    for my $file (@files) {
        my $name = "$folder-$file" =~ s/[^\w-]/_/gr;
        $node->add($name, $kind, { $option => $server->serve($file, read_bytes("$cases/$folder/$file")) });
        is_deeply([ @{ $node->scan($name) }{qw(status error unread)} ], [ 'ok', undef, [] ], "$file is read");
        $check->($name, $expected->{$file});
        is_deeply([ @{ $node->scan($name) }{qw(status changed removed)} ], [ 'ok', 0, 0 ], 'a second scan changes nothing');
    }
    return;
}

sub check_operations {
    my ($name, $expected) = @_;
    return is_deeply($node->datasets($name), [ sort @$expected ], 'its operations');
}

sub check_fields {
    my ($name, $expected) = @_;
    is_deeply($node->json(<<~'SQL', $name), $expected, 'its fields and their arguments');
        SELECT jsonb_object_agg(array_to_string(path, '.'), ARRAY(
            SELECT jsonb_build_array(c -> 'name', c -> 'type') FROM jsonb_array_elements(catalog_fetch(ref) -> 'columns') c))
        FROM catalog.datasets WHERE connection = $1
        SQL
    my $sdl = $node->query('SELECT catalog_download_document(ref) FROM catalog.documents WHERE connection = $1', $name);
    utf8::decode($sdl);
    return is_deeply([ graphql_js(build => $sdl) ], [ { answer => JSON::PP::true } ], 'graphql-js builds its document');
}

subtest OpenAPI => sub { each_case('openapi', 'api',     'url',     \&check_operations) };
subtest GraphQL => sub { each_case('graphql', 'graphql', 'sdl_url', \&check_fields) };

$node->verify_and_stop;
done_testing;
