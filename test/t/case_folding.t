#!/usr/bin/perl
# Names are folded to lower case by Unicode's rules, even in a database whose locale is C.
# Folded names are stored, as a tag's slug is here, so these values must never change.
use strict;
use warnings;
use utf8;

use CatalogTest;
use Test::More;

my $node = CatalogTest->launch('case_folding', init => { extra => [qw(--encoding UTF8 --locale C --username postgres)] });
is($node->query('SELECT lower($1) = $1', 'É'), 't', 'the database itself folds only ASCII');

for my $case (
    [ 'ASCII',                                   'PII_Level.2', 'pii_level.2' ],
    [ 'accents',                                 'ÉQUIPE',      'équipe' ],
    [ 'Cyrillic',                                'ЗАКАЗ',       'заказ' ],
    [ 'a sharp s is not expanded',               'ẞ-Straße',    'ß-straße' ],
    [ 'a dotted I keeps its dot',                'İIı',         "i\x{307}iı" ],
    [ 'a title-case digraph',                    'ǅ',           'ǆ' ],
    [ 'the Kelvin sign',                         "\x{212A}m",   'km' ],
    [ 'a letter of four bytes',                  "\x{10400}",   "\x{10428}" ],
    [ 'a final sigma',                           'ΣΟΦΟΣ',       'σοφος' ],
    [ 'a sigma alone',                           'Σ',           'σ' ],
    [ 'a hyphen ends a word',                    'ΟΣ-Α',        'ος-α' ],
    [ 'an underscore, a digit and a dot do not', 'ΟΣ_1.Α_Σ',    'οσ_1.α_ς' ])
{
    my ($title, $name, $folded) = @$case;
    $node->query(q{SELECT catalog_define('tag', $1)}, { name => $name });
    is($node->json(q{SELECT to_jsonb(slug) FROM catalog_store.definition WHERE name = $1}, $name), $folded, $title);
}

$node->verify_and_stop;
done_testing;
