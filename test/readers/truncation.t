#!/usr/bin/perl
# The readers tell a truncated file from an edited one by comparing it with the stored version.
# Run from the repository's root.
use strict;
use warnings;

use DocumentReader qw(run_reader);
use Test::More;

my $CUT = qr/\A38000 the document seems cut short at line \d+: .*"assume_whole"/;

# Reads $text with $stored as the stored version.  Returns the datasets' names, or the error.
sub reread {
    my ($reader, $stored, $text) = @_;
    my ($status, $out, $error) = run_reader($reader, $text, $stored);
    return $status == 0 ? join ' ', $out =~ /^[{]"path":\[(?:"\w+",)*"(.*?)"\]/mg : $error;
}

# The text up to the first occurrence of $lost.
sub before {
    my ($text, $lost) = @_;
    my $at = index $text, $lost;
    die "there is no $lost" if $at < 0;
    return substr $text, 0, $at;
}

my $paths = <<'YAML';
openapi: 3.1.0
paths:
  /a:
    parameters:
    - name: page
      in: query
    get:
      description: |
        First line.
        Second line.
      tags:
      - one
      - two
      operationId: first
      responses:
        '200':
          description: Fine
    put:
      operationId: second
      responses:
        '200':
          description: Fine
  # The other one
  /b:
    get:
      summary: Plain words
      operationId: third
      responses:
        '200':
          description: Fine
      tags:
      - one
YAML
my $servers    = "servers:\n- url: /v1\n";
my $components = "components:\n  schemas:\n    A:\n      type: object\n      title: A\n    B:\n      type: string\n";

subtest 'YAML cut after each line' => sub {
    for my $form ([ 'as stored', sub { $_[0] } ], [ 'edited', sub { "# v2\n$_[0]" =~ s/3.1.0/3.1.1/r =~ s/\n/\r\n/gr } ]) {
        my ($title, $edit) = @$form;
        my @lines = split /^/, $paths;
        my @passed = grep { reread('openapi', "$paths$servers", $edit->(join '', @lines[ 0 .. $_ - 1 ])) !~ $CUT } 3 .. @lines;
        is_deeply(\@passed, [ scalar @lines ], "$title: only a cut after the last operation is accepted");
    }
};

subtest 'YAML cut elsewhere' => sub {
    for my $case (
        [ 'in a value',             ' words' ],
        [ 'in a comment',           'other one' ],
        [ 'in indentation',         '/b:' ],
        [ 'in the last name',       "ird\n" ],
        [ 'before the last name',   '      operationId: third' ],
        [ 'before the operations',  '    get:' ])
    {
        my ($title, $lost) = @$case;
        like(reread('openapi', $paths, "# v2\n" . before($paths, $lost)), $CUT, $title);
    }
    like(reread('openapi', $paths, $paths =~ s/ +- one\n\z//r), qr/line 31: the stored version goes on with "one"/, 'after a last key');
    like(reread('openapi', "$paths$components", before("$paths$components", '      title')), $CUT, 'in a definition');

    my $first = "openapi: 3.1.0\n$components";
    like(reread('openapi', $first . $paths =~ s/.*\n//r, $first), qr/line 8: it has lost the "paths"/, 'before the paths');
    like(reread('openapi', $paths, '{"openapi": "3.1.0", "components": {}}'), $CUT, 'JSON may not lose them either');
};

subtest 'YAML whose end was deleted' => sub {
    my $whole = "$paths$components";
    for my $case (
        [ 'the last path',             $paths,           before($paths, '  # The'),             'first second' ],
        [ '... and its line break',    $paths,           before($paths, "\n  # The"),           'first second' ],
        [ '... and the definitions',   $whole,           before($paths, '  # The'),             'first second' ],
        [ '... before other sections', "$paths$servers", before($paths, '  # The') . $servers,  'first second' ],
        [ 'the last operations',       $paths,           before($paths, '    put:'),            'first' ],
        [ 'every path',                $paths,           "openapi: 3.1.0\npaths: {}\n",         '' ],
        [ 'the last field',            $paths,           $paths =~ s/ +tags:\n.*\n\z//r,        'first second third' ],
        [ 'the last definition',       $whole,           before($whole, '    B:'),              'first second third' ],
        [ 'the last section',          $whole,           $paths,                                'first second third' ],
        [ 'anything, with an end marker', $paths,           before($paths, '      tags') . "...\n", 'GET /a' ])
    {
        my ($title, $stored, $text, $names) = @$case;
        is(reread('openapi', $stored, $text), $names, $title);
    }
};

my $sdl = <<'SDL';
type Query { a: Int }
type A { a: Int }
type B { b: Int }
union U =
  | A
  | B
directive @d on
  | OBJECT
  | ENUM
scalar Instant
# Changes
type Mutation
{ m: Int }
SDL

subtest 'SDL that was cut' => sub {
    for my $lost ('  | B', '  | ENUM', 'stant', 'tation', '{ m:') {
        like(reread('graphql', $sdl, "# v2\n" . before($sdl, $lost)), $CUT, "before $lost");
        like(reread('graphql', "query { a }\n$sdl", before($sdl, $lost)), $CUT, '... when the stored version is printed SDL');
    }
    like(reread('graphql', $sdl, "# v2\n" . before($sdl, 'nges')), $CUT, 'in a comment');
};

subtest 'SDL whose end was deleted' => sub {
    is(reread('graphql', $sdl, before($sdl, $_)), 'a', "from $_") for '# Changes', 'scalar', 'directive', 'type A';
    my $union = before($sdl, 'directive');
    is(reread('graphql', $union, $union =~ s/.*B.*\n//gr), 'a', 'a last member, with its type');
};

done_testing;
