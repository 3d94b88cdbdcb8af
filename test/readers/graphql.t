#!/usr/bin/perl
# The GraphQL reader, without a server.  Run from the repository's root, with
# build/read-graphql built and test/node's packages installed.
use strict;
use warnings;
use utf8;

use DocumentReader qw(corpus_cases run_reader slurp);
use Encode qw(encode encode_utf8);
use IO::Compress::Gzip qw(gzip);
use IPC::Run qw(start);
use JSON::PP;
use Test::More;

binmode Test::More->builder->$_, ':encoding(UTF-8)' for qw(output failure_output);

my $json = JSON::PP->new->utf8->canonical;
my $INVALID = '38000';
my $PAST_LIMIT = '54000';
my $ROOT = "type Query { a: Int }\n";

my ($to_node, $from_node) = ('', '');
my $node = start [ 'node', 'test/node/graphql-reference.mjs' ], \$to_node, \$from_node;

# Asks graphql-js about some SDL, and returns { answer => ... } or { error => ... }.
sub graphql_js
{
	my ($ask, $sdl) = @_;
	$to_node = $json->encode({ ask => $ask, sdl => $sdl }) . "\n";
	$from_node = '';
	$node->pump until substr($from_node, -1) eq "\n";
	return $json->decode($from_node);
}

sub fixture
{
	my ($name) = @_;
	return Encode::decode_utf8(slurp("test/readers/graphql/$name"));
}

# What the reader makes of a file that it must accept.
sub read_bytes
{
	my ($bytes) = @_;
	my ($status, $out, $error) = run_reader('graphql', $bytes);
	die "the reader failed: $error" if $status != 0;
	my @lines = map { $json->decode($_) } split /\n/, $out;
	my @datasets = grep { $_->{path} } @lines;
	return {
		%{ $lines[-1] },
		datasets => \@datasets,
		paths => [ map { join '.', @{ $_->{path} } } @datasets ],
		by_path => { map { join('.', @{ $_->{path} }) => $_ } @datasets },
		warnings => [ map { $_->{warning} // () } @lines ]
	};
}

# Reads a text, and tests that graphql-js builds the SDL to be stored and that this SDL gives the
# same datasets.
sub accepted
{
	my ($name, $text) = @_;
	my $result = read_bytes(encode_utf8($text));
	is graphql_js(build => $result->{body})->{error}, undef, "$name: graphql-js builds the body";
	if ($result->{body} ne $text)
	{
		my $again = read_bytes(encode_utf8($result->{body}));
		is_deeply [ @$again{qw(body datasets)} ], [ @$result{qw(body datasets)} ],
		  "$name: the printed body reads back the same";
	}
	return $result;
}

# Tests that the reader raises an error with this SQLSTATE and a matching message.
sub refused
{
	my ($name, $text, $state, $message) = @_;
	my ($status, undef, $error) = run_reader('graphql', encode_utf8($text));
	like(($status >> 8) . " $error", qr/\A2 $state .*$message/, "$name is refused");
	return;
}

sub columns_of
{
	my ($dataset) = @_;
	return [ map { [ $_->{name}, $_->{type} ] } @{ $dataset->{columns} } ];
}

# So many lines of the template, each with its number in place of "#".
sub numbered
{
	my ($count, $template) = @_;
	return join "\n", map { $template =~ s/#/$_/gr } 1 .. $count;
}

subtest 'a whole schema' => sub {
	my $shop = accepted('shop', fixture('shop.graphql'));
	my $at = $shop->{by_path};
	is_deeply [ @$shop{qw(media_type filename body warnings)} ],
	  [ 'application/graphql', 'schema.graphql', fixture('shop.graphql'), [] ],
	  'the text is kept as it is';
	is_deeply $shop->{paths}, [
		qw(query.orders query.receipt query.version query.reports query.reports.sales
		  query.reports.updated mutation.cancel)
	  ],
	  'the roots are those of the schema block, without subscriptions';
	is_deeply $at->{'query.orders'},
	  {
		path => [qw(query orders)],
		type => 'query',
		comment => qq{Orders, newest first.\n\n  Indented, with a café and """ in it.},
		structure => {
			returns => '[Order!]!',
			namespace => JSON::PP::false,
			deprecated => JSON::PP::false,
			deprecation_reason => undef
		},
		columns => [
			map { +{ name => $_->[0], type => $_->[1], nullable => $_->[2], comment => $_->[3] } } (
				[ 'first', 'Int!', JSON::PP::false, 'How many, at most.' ],
				[ 'filter', 'OrderFilter', JSON::PP::true ],
				[ 'grid', '[[Int!]]!', JSON::PP::false ],
				[ 'since', 'Instant', JSON::PP::true ])
		]
	  },
	  'a dataset in full';
	is $at->{'mutation.cancel'}{type}, 'mutation', 'the type of a mutation';
	ok $at->{'query.receipt'}{structure}{deprecated}, 'deprecation';
	is $at->{'query.receipt'}{structure}{deprecation_reason}, 'Use "orders".', 'its reason';
	is $at->{'query.version'}{structure}{deprecation_reason}, 'No longer supported',
	  'its default reason';
};

subtest 'the grammar' => sub {
	my $grammar = accepted('grammar', fixture('grammar.graphql'));
	my $at = $grammar->{by_path};
	is $grammar->{body}, fixture('grammar.graphql'), 'the text is kept';
	is_deeply $grammar->{paths},
	  [ (map { "query.$_" } qw(early type query escapes block blank)), 'mutation.extend' ],
	  'keywords are names, and extensions count wherever they stand';
	is_deeply columns_of($at->{'query.query'}), [ [ 'fragment', '[[scalar!]]!' ] ],
	  'spaces inside a type are dropped';
	is $at->{'query.escapes'}{comment}, qq{"\\/\b\f\n\r\t é 😀 😀 A # no comment}, 'escapes';
	is $at->{'query.block'}{comment}, qq{  first line\n  second \\n line\n"""third"""},
	  'a block string';
	is $at->{'query.blank'}{comment}, undef, 'an empty description is none';
	is accepted('NUL', 'type Query { "a\u0000b" a: Int }')->{datasets}[0]{comment}, "a\x{FFFD}b",
	  'an escaped NUL is replaced';
	is_deeply accepted('BOMs', "type\x{FEFF}Query { a\x{FEFF}: Int }")->{paths}, ['query.a'],
	  'a BOM is white space';
	is_deeply accepted('operation first', "{ a }\n$ROOT")->{paths}, ['query.a'],
	  'an opening brace need not be JSON';

	my $legacy = accepted('legacy', fixture('legacy.graphql'));
	is_deeply $legacy->{paths}, [qw(query.both query.more mutation.save)],
	  'operations are skipped and repeated types merged';
	like $legacy->{body}, qr/^type Both implements A & B \{$/m, 'interfaces are printed with &';
};

subtest 'roots' => sub {
	my $mutation = "type Mutation { m: Int }\n";
	for (
		[ 'default names', "$ROOT$mutation", qw(query.a mutation.m) ],
		[ 'a block without mutation', "schema { query: Query } $ROOT$mutation", 'query.a' ],
		[ 'an extension with no schema block', "extend schema { query: R } type R { r: Int } $ROOT$mutation",
			qw(query.r mutation.m) ],
		[ 'an extended block',
			"extend schema { mutation: Mutation } schema { query: Query } $ROOT$mutation",
			qw(query.a mutation.m) ],
		[ 'mutations alone', $mutation, 'mutation.m' ],
		[ 'subscriptions alone', 'type Subscription { s: Int }' ],
		[ 'an input named Mutation', "$ROOT input Mutation { m: Int }", 'query.a' ])
	{
		my ($name, $text, @paths) = @$_;
		is_deeply accepted($name, $text)->{paths}, \@paths, $name;
	}
};

subtest 'namespaces' => sub {
	my $result = accepted('namespaces', fixture('namespaces.graphql'));
	for (
		[ 'query.plain', 'an object type with arguments inside', qw(find count) ],
		[ 'query.required', 'non-null', qw(find count) ],
		[ 'mutation.admin', 'under the mutation root', qw(find count) ],
		[ 'query.extended', 'arguments from an extension', qw(count find) ],
		[ 'query.withArguments', 'takes arguments' ],
		[ 'query.listed', 'a list' ],
		[ 'query.abstract', 'an interface' ],
		[ 'query.identified', 'has an id' ],
		[ 'query.identifiedLater', 'has an id from an extension' ],
		[ 'query.implementing', 'implements an interface' ],
		[ 'query.argumentless', 'no field has arguments' ],
		[ 'query.query', 'the query root' ],
		[ 'query.mutation', 'the mutation root' ],
		[ 'query.subscription', 'the subscription root' ],
		[ 'query.loop', 'first on the path', qw(again find) ],
		[ 'query.loop.again', 'already on the path' ],
		[ 'query.one', 'three fields deep', qw(two two.three two.find find) ],
		[ 'query.one.two.three', 'no deeper' ])
	{
		my ($path, $name, @below) = @$_;
		is_deeply [ map { /^\Q$path\E\.(.*)/ } @{ $result->{paths} } ], \@below, "$path: $name";
		is_deeply $result->{by_path}{$path}{structure}{namespace},
		  @below ? JSON::PP::true : JSON::PP::false, "$path: its flag";
	}
	is $result->{by_path}{'mutation.admin.find'}{type}, 'mutation', 'the type follows the root';
};

subtest 'a subgraph' => sub {
	my $result = accepted('subgraph', fixture('subgraph.graphql'));
	is_deeply $result->{warnings},
	  ['GraphQL schema at line 6: the type "AWSDateTime" is never defined and is taken for a scalar'],
	  'a supplied type is warned of';
	is $result->{body}, <<~'SDL', 'undeclared directives become comments';
		# @link(url: "https://example.com/federation/v2", import: ["@key"])
		schema {
		  query: Query
		}

		type Query {
		  "Finds a parcel."
		  parcel(
		    # @constraint(pattern: "^[A-Z]+$")
		    code: String!
		    after: AWSDateTime = "2020"
		  ): Parcel
		  # @auth(rules: [{allow: owner}])
		  track: Int @deprecated(reason: "Use parcel.")
		}

		# @key(fields: "code")
		type Parcel {
		  # @external
		  code: String!
		}

		scalar AWSDateTime
		SDL
};

subtest 'what graphql-js refuses is repaired' => sub {
	my $d = 'directive @d(x: Int, y: Int! = 1) on OBJECT';
	my $chain = join "\n", map { "input I$_ { i: I" . ($_ + 1) . ' = {} }' } 1 .. 5000;
	for (
		[ 'an unknown directive', 'scalar S @d', qr/^# \@d\nscalar S$/m ],
		[ 'a misplaced directive', "$d scalar S \@d", qr/^scalar S$/m ],
		[ 'a repeated directive', "$d extend type Query \@d \@d", qr/^type Query \@d \{/m ],
		[ 'an unknown argument', "$d extend type Query \@d(z: 1)", qr/^# \@d\(z: 1\)/m ],
		[ 'a repeated argument', "$d extend type Query \@d(x: 1, x: 2)", qr/^# \@d/m ],
		[ 'no arguments in parentheses', "$d extend type Query \@d()", qr/Query \@d \{/ ],
		[ 'a missing argument', 'directive @d(x: Int!) on SCALAR scalar S @d', qr/^# \@d$/m ],
		[ 'a reason that is no string', 'enum E { A @deprecated(reason: 1) }', qr/^  A$/m ],
		[ 'a URL that is no string', 'scalar S @specifiedBy(url: null)', qr/^scalar S$/m ],
		[ 'a directive defined twice', "$d directive \@d on ENUM", qr/^directive \@d on ENUM$/m ],
		[ 'a directive in "extend input"',
			'directive @i on INPUT_FIELD_DEFINITION input I { a: Int } extend input I { b: Int @i }',
			qr/^  b: Int \@i$/m ],
		[ 'an extended built-in', 'directive @s on SCALAR extend scalar ID @s', qr/^scalar ID/m ],
		[ 'two schema blocks', 'schema { query: Query } ' x 2, qr/\Aschema \{\n  query: Query\n\}/ ],
		[ 'empty braces', 'enum E {}', qr/^enum E$/m ],
		[ 'a repeated field', 'extend type Query { b: Int a: ID }', qr/a: ID\n  b: Int\n\}/,
			qr/line 2: "a" is defined again in "Query"/ ],
		[ 'an argument defined twice', 'type T { t(x: Int, x: ID): Int }', qr/t\(x: ID\)/,
			qr/"x" is defined again in "t"/ ],
		[ 'a repeated enum value', 'enum E { A A }', qr/\{\n  A\n\}/, qr/"A" is defined again/ ],
		[ 'a repeated key', 'scalar S input I { s: S = [{ k: 1, k: 2 }] }', qr/s: S$/m,
			qr/default of "s" in "I"/ ],
		[ 'a default of an output type', 'input I { q: Query = 1 }', qr/q: Query$/m,
			qr/default of "q"/ ],
		[ 'an empty list for an output type', 'input I { q: Query = [] }', qr/q: Query$/m,
			qr/default of "q"/ ],
		[ 'a default that needs itself', 'input I { j: J = { i: {} } } input J { i: I }',
			qr/j: J$/m, qr/default of "j"/ ],
		[ 'a long chain of defaults', "$chain input I5001 { a: Int }", qr/^  i: I\d+$/m,
			qr/default of "i"/ ])
	{
		my ($name, $text, $body, $warning) = @$_;
		ok graphql_js(build => "$ROOT$text")->{error}, "$name: graphql-js refuses the original";
		my $result = accepted($name, "$ROOT$text");
		like $result->{body}, $body, "$name: the printed form";
		like join("\n", @{ $result->{warnings} }), $warning // qr/\A\z/, "$name: warnings";
	}

	my $warnings = accepted('many repeats', 'type Query { ' . 'a: Int ' x 100 . '}')->{warnings};
	is_deeply [ scalar @$warnings, $warnings->[-1] ],
	  [ 21, 'GraphQL schema: further warnings are not shown' ], 'warnings are capped';
};

subtest 'printing loses nothing' => sub {
	my @descriptions = (
		" leading\n space", "\nblank first", "blank last\n ", "a\n\n  b\n \nc\\",
		qq{a\n""""" \\""" "}, "a\r\nb", "bell\a\n\x7F", "a\n\tb");
	my $described = join "\n",
	  map { JSON::PP->new->allow_nonref->encode($descriptions[$_]) . " f$_: Int" }
	  0 .. $#descriptions;
	for (
		[ shop => fixture('shop.graphql') ],
		[ grammar => fixture('grammar.graphql') ],
		[ descriptions => "type Query { $described }" ])
	{
		my ($name, $sdl) = @$_;
		my $expected = graphql_js(print => $sdl)->{answer} // die "$name does not print";
		my $body = accepted($name, "$sdl\nquery ForcesPrinting { a }")->{body};
		is graphql_js(print => $body)->{answer}, $expected, "$name: graphql-js sees one schema";
	}
};

# A scan compares these texts with the stored ones, so another spelling would count as a change.
subtest 'the spelling of printed strings' => sub {
	my $sdl = 'type Query { "a\tb\n" a: Int @deprecated(reason: "c\r\\\\n") } query ForcesPrinting { a }';
	my ($description, $reason) = ('"a\u0009b\u000a"', '"c\u000d\\\\n"');
	is accepted('control characters', $sdl)->{body},
	  "schema {\n  query: Query\n}\n\ntype Query {\n  $description\n  a: Int \@deprecated(reason: $reason)\n}\n",
	  'in the document';
	like((run_reader('graphql', $sdl))[1], qr/"deprecation_reason":\Q$reason\E/, 'in a structure');
};

subtest 'introspection' => sub {
	for my $name (qw(shop namespaces))
	{
		my $sdl = fixture("$name.graphql");
		my $bare = graphql_js(introspect => $sdl)->{answer};
		my $result = accepted($name, $bare);
		is_deeply $result->{datasets}, read_bytes(encode_utf8($sdl))->{datasets},
		  "$name: the datasets of its SDL";
		is graphql_js(print => $result->{body})->{answer}, graphql_js(print => $sdl)->{answer},
		  "$name: the schema of its SDL";
		is_deeply read_bytes(encode_utf8(qq{{"data":$bare}})), $result, "$name: inside data";
		is_deeply read_bytes($json->encode(JSON::PP->new->decode($bare)->{__schema})), $result,
		  "$name: without __schema";
	}

	my $text = fixture('introspection.json');
	my $sloppy = accepted('a sloppy server', $text);
	is $sloppy->{datasets}[0]{comment}, "Before\x{FFFD}after", 'NUL is replaced';
	like $sloppy->{body}, qr/\Q$_\E/, "the body has $_"
	  for 'directive @cached repeatable on QUERY', 'tags: [String]! = ["a", "b"]',
	  '): Found @deprecated', 'scalar Url @specifiedBy(url: "https://example.com/url")';
	like join("\n", @{ $sloppy->{warnings} }), qr/default of "where".*\n.*value of "Order".*\z/,
	  'a bad default and a bad enum value are warned of';
	like accepted('errors too', $text =~ s/\{/{"errors":[{"message":"slow"}],/r)->{warnings}[0],
	  qr/also reported an error: slow/, 'errors beside a whole schema are a warning';

	for (
		[ '"fields": [', '"fields": null, "x": [', '"Root" has no list of "fields"' ],
		[ '"types"', '"x"', '"__schema" has no list of "types"' ],
		[ '"name": "find"', '"name": "a: Int } #"', '"a: Int } #" in "Root" is not a GraphQL name' ],
		[ '"name": "find"', '"name": 1', 'a name is missing in "Root"' ],
		[ '"ofType": { "kind": "SCALAR"', '"x": { "kind": "SCALAR"', 'type of "tags" is missing' ],
		[ '"LIST"', '"NON_NULL"', 'NON_NULL twice' ],
		[ '"OBJECT"', '"THING"', 'unknown kind "THING"' ],
		[ '"Found", "possibleTypes"', '"Lost", "possibleTypes"', '"Found" is used but never' ],
		[ '"queryType"', '"x"', 'no root type' ],
		[ '"mutationType": null', '"mutationType" null', 'invalid JSON at line 5' ])
	{
		my ($from, $to, $message) = @$_;
		refused("$to for $from", $text =~ s/\Q$from\E/$to/r, $INVALID, qr/\Q$message\E/);
	}
	refused('cut JSON', $text =~ s/"mutationType".*//sr, $INVALID, qr/line 5: the text ends too early/);
	refused('bad JSON with other line ends', $text =~ s/"mutationType":/"mutationType"/r =~ s/\n/$_/gr,
		$INVALID, qr/invalid JSON at line 5/)
	  for "\r", "\r\n";
	refused('an error reply', '{"data":null,"errors":[{"message":"Introspection is off"}]}',
		$INVALID, qr/instead of its schema: Introspection is off/);
	refused("a gateway's reply", '{"message":"Forbidden"}', $INVALID, qr/schema: Forbidden/);
	refused("the JSON $_", $_, $INVALID, qr/no GraphQL introspection result/)
	  for '{"openapi":"3.0.0"}', '{}', '[1]';
};

subtest 'however the file was saved' => sub {
	for my $name (qw(shop.graphql grammar.graphql subgraph.graphql introspection.json))
	{
		my $text = fixture($name);
		my $bytes = encode_utf8($text);
		my $expected = read_bytes($bytes);
		gzip(\$bytes => \my $packed) or die 'gzip failed';
		my %saved = (
			gzip => $packed,
			map { ("$_ with a BOM" => encode($_, "\x{FEFF}$text")) } qw(UTF-8 UTF-16LE UTF-16BE));
		is_deeply read_bytes($saved{$_}), $expected, "$name: $_" for sort keys %saved;

		for ([ CRLF => "\r\n" ], [ CR => "\r" ])
		{
			my ($ending, $characters) = @$_;
			my $result = accepted("$name: $ending", $text =~ s/\n/$characters/gr);
			$result->{body} =~ s/$characters/\n/g;
			is_deeply $result, $expected, "$name: $ending";
		}
	}
};

subtest 'errors name the cause and the line' => sub {
	for (
		[ 'type T { a Int }', 'expected ":", found "Int"' ],
		[ "type T { a: Int\n\n", 'expected a field or "}", but the document ends' ],
		[ 'type T { a(x: Int', 'expected an argument or ")", but the document ends' ],
		[ 'type T { a: [Int }', 'expected "]", found "}"' ],
		[ 'type T { a: Int!! }', 'expected a field or "}", found "!"' ],
		[ 'type T { a: "Int" }', 'expected a type, found a string' ],
		[ '"Left over"', 'expected a definition to describe' ],
		[ '"No" extend type Query { b: Int }', 'expected a definition to describe' ],
		[ 'extend type Query', 'expected something to add to "Query"' ],
		[ 'extend directive @d on ENUM', 'expected "schema" or a kind of type to extend' ],
		[ 'extend schema', 'expected "{"' ],
		[ 'schema { search: Query }', 'expected "query", "mutation" or "subscription"' ],
		[ 'Please sign in', 'expected a definition, found "Please"' ],
		[ 'mutation type Mutation { m: Int }', 'expected "{", found "Mutation"' ],
		[ 'query { a { b ) }', 'expected "}", found ")"' ],
		[ 'directive @d at ENUM', 'expected "on"' ],
		[ 'directive @d on TABLE', 'there is no directive location "TABLE"' ],
		[ 'enum E { null }', 'an enum value cannot be named "null"' ],
		[ 'input I { a: Int = $a }', 'expected a constant value, found "$"' ],
		[ qq{"open\n"}, 'a string is not closed on its line' ],
		[ qq{"""open\n\n}, 'a block string is never closed' ],
		[ 'type T { a: Int; }', 'unexpected character ";"' ],
		[ "type\x{A0}T", 'unexpected character U+00A0' ],
		[ '..', 'unexpected character "."' ],
		(map { [ qq{"$_"}, qq{invalid escape "$_"} ] }
			  qw(\q \u12 \uD800 \uDC00 \uD800\u0041 \u{} \u{110000} \u{D800} \u{000000041})),
		(map { [ "input I { a: Int = $_ }", qq{invalid number "$_"} ] } qw(01 1. 1e 1x - 1.2.3)),
		[ 'type T { a: Missing }', 'the type "Missing" is used but never defined' ],
		[ 'type T { a(x: [Missing]): Int }', 'the type "Missing" is used but never defined' ],
		[ 'type T implements Node { a: Int }', 'the type "Node" is used but never defined' ],
		[ 'union U = Date', 'the type "Date" is used but never defined' ],
		[ 'schema { query: Query mutation: M }', 'the type "M" is used but never defined' ],
		[ 'schema { query: String }', 'the query root "String" is not one of its object types' ],
		[ 'schema { query: Query query: B }', 'the query root is both "Query" and "B"' ],
		[ 'extend input Query { b: Int }', '"Query" is defined both with "type" and with "input"' ])
	{
		my ($text, $message) = @$_;
		refused($text =~ s/\n/ /gr, "$ROOT$text", $INVALID, qr/at line 2: \Q$message\E/);
	}
	refused('a late error', qq(# 1\r\n"""\n3\r4\r\n""" type T {\n?), $INVALID, qr/at line 6: /);
	refused('a schema with no root', 'type T { a: Int }', $INVALID, qr/line 1: it has no root type/);
	refused('a file of comments', "# nothing\n", $INVALID, qr/no root type/);
	refused('an empty root', 'type Query {}', $INVALID, qr/line 1: .*"Query" has no fields/);
	refused('a login page', '<!DOCTYPE html><form>', $INVALID, qr/login page/);
	refused('an empty file', "\n", $INVALID, qr/empty/);
};

subtest 'limits' => sub {
	my $list = sub { '[' x $_[0] . $_[1] . ']' x $_[0] };
	my $deepest = '[' x 199 . 'Int!' . ']!' x 199;
	is accepted('200 levels', "type Query { a: $deepest }")->{datasets}[0]{structure}{returns},
	  $deepest, '200 levels are read';
	refused($_->[0], $_->[1], $PAST_LIMIT, qr/deeper than 200 levels/)
	  for (
		[ 'a type of 201 levels', 'type Query { a: ' . $list->(200, 'Int') . ' }' ],
		[ 'a deep list', 'input I { a: Int = ' . $list->(1e6, 1) . ' }' ],
		[ 'a deep object', 'scalar S @d(a: ' . '{a:' x 1e6 ],
		[ 'a deep operation', '{a' x 1e6 ],
		[ 'deep JSON', '{"a":' x 1e6 ]);

	my $groups = sub {
		my ($width, $leaf) = @_;
		return sprintf 'type Query { %s } type A { f(x: Int): Int %s } type B { %s }',
		  numbered($width, 'a#: A'), numbered($width, 'b#: B'), $leaf;
	};
	refused('a billion datasets', $groups->(1000, numbered(1000, 'c#(x: Int): Int')),
		$PAST_LIMIT, qr/more than 250000 datasets, at query field "a1"/);
	refused('a long description repeated', $groups->(100, '"' . 'x' x 1e5 . '" c(x: Int): Int'),
		$PAST_LIMIT, qr/more than 256 MiB of datasets/);
	refused('many columns repeated', $groups->(100, 'c(' . numbered(1000, 'x#: Int') . '): Int'),
		$PAST_LIMIT, qr/more than 256 MiB of datasets/);
	refused('a schema that needs too much memory', 'enum E { ' . 'a ' x 4e6 . '}',
		$PAST_LIMIT, qr/more than 512 MiB of memory/);
	refused('a schema that is too large when printed', '"' . "\x01" x 12e6 . qq{" $ROOT { a }},
		$PAST_LIMIT, qr/larger than 64 MiB when printed/);
};

subtest 'schemas with 100,000 similar items' => sub {
	my $many = sub { numbered(100_000, $_[0]) };
	for (
		[ 'types and fields', 100_001,
			$many->('type T# { a: Int } extend type Query { f#: T# }') ],
		[ 'fields of one large type', 100_001,
			'type T { ' . $many->('t#: Int') . ' } extend type Query { ' . $many->('f#: T') . ' }' ],
		[ 'union members', 1, $many->('type T# extend union U = T#') ],
		[ 'uses of a large directive', 1,
			'directive @d(' . $many->('x#: Int') . ') on SCALAR ' . $many->('scalar S# @d(x#: 1)') ],
		[ 'defaults of a large input', 1,
			'input I { ' . $many->('x#: Int') . ' } input J { ' . $many->('j#: I = {x#: 1}') . ' }' ])
	{
		my ($name, $count, $text) = @$_;
		my ($status, $out) = run_reader('graphql', "$ROOT$text");
		is_deeply [ $status, scalar(() = $out =~ /^\{"path"/mg) ], [ 0, $count ], $name;
	}
};

subtest 'the corpus' => sub {
	for my $case (corpus_cases('graphql'))
	{
		my ($file, $expected) = @$case;
		my $result = read_bytes(slurp($file));
		my %found = map { $_ => columns_of($result->{by_path}{$_}) } @{ $result->{paths} };
		is_deeply \%found, $expected, "$file: datasets and columns";
		is graphql_js(build => $result->{body})->{error}, undef, "$file: graphql-js builds the body";
	}
};

$node->kill_kill;
done_testing;
