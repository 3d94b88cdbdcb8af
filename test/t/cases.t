#!/usr/bin/perl
# Scans each document of the corpus in a server, and compares the datasets with its expected.json.
use strict;
use warnings;

use CatalogTest;
use DocumentReader qw(corpus_cases);
use DocumentServer qw(graphql_js read_bytes);
use File::Basename qw(basename);
use JSON::PP;
use Test::More;

my $node   = CatalogTest->launch('cases');
my $server = DocumentServer->files;
my $count  = 0;

# Scans each document through a connection of its own, and calls $check with the connection's name
# and the expected answer.
sub each_case {
    my ($reader, $kind, $option, $check) = @_;
    for my $case (corpus_cases($reader)) {
        my ($path, $expected) = @$case;
        my $name = 'case' . ++$count;
        $node->add($name, $kind, { $option => $server->serve(basename($path), read_bytes($path)) });
        is_deeply([ @{ $node->scan($name) }{qw(status error unread)} ], [ 'ok', undef, [] ], "$path is read");
        $check->($name, $expected);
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
