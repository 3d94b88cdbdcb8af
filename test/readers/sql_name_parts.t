#!/usr/bin/perl
# Table names of two and of four parts, in dialects that test/standalone/analyze_sql.c defines.
use strict;
use warnings;

use SqlAnalyzer qw(analyze summary);
use Test::More;

sub table {
    my ($path, @columns) = @_;
    return { path => [ split /[.]/, $path ], columns => [ map { { name => $_ } } @columns ] };
}

my @tables = (
    table('shop.orders', qw(id total)), table('old.orders', qw(id paid)),
    table('pg_catalog.pg_class', 'oid'), table('pg_temp.staged', 'id'),
    table('east.erp.dbo.orders', qw(id total)), table('west.erp.dbo.orders', qw(id paid)));
my %two = (dialect => 'two-part', schema => 'shop');
my %four = (dialect => 'four-part', server => 'east', catalog => 'erp', schema => 'dbo');

sub answer {
    my ($sql, %session) = @_;
    return (analyze(\@tables, { sql => $sql, %session }))[0];
}

# The full names in one list of an answer.
sub names {
    my ($list) = @_;
    return join ' ', map { join '.', @$_ } @$list;
}

sub sources {
    my ($sql, %session) = @_;
    return names([ map { @{ $_->{sources} } } @{ answer($sql, %session)->{outputs} } ]);
}

subtest 'two parts' => sub {
    is sources('SELECT * FROM orders', %two), 'shop.orders.id shop.orders.total',
      'the default schema completes a name';
    is sources('SELECT id FROM orders', %two, server => 's', catalog => 'c'), 'shop.orders.id',
      'the other defaults are not used';
    is sources('SELECT old.orders.id, shop.orders.id FROM orders, old.orders', %two),
      'old.orders.id shop.orders.id', 'a column may have the full name before it';
    is summary(answer('SELECT c.shop.orders.id FROM orders', %two)),
      'reads orders; gives id:; unresolved c.shop.orders.id; uncertain orders', 'a qualifier with three parts is unresolved';
    is summary(answer('TABLE orders', %two, schema => undef, catalog => 'shop')),
      'unresolved orders', 'without a default schema, a bare name is unresolved';
    is answer('TABLE c.shop.orders', %two)->{error},
      "22023 cannot parse SQL at character 7: a table's name has at most two parts",
      'a third part is refused';
    is names([ answer('INSERT INTO old.orders TABLE orders', %two)->{writes} ]), 'old.orders',
      'a write has two parts';
    is names(answer('ALTER TABLE old.orders RENAME TO sales', %two)->{renamed_to}), 'old.sales',
      'a renamed table stays in its schema';
    is names(answer('SELECT 1 FROM pg_class, staged', %two)->{reads}),
      'pg_catalog.pg_class pg_temp.staged', 'system tables and temporary tables are found';
    is names(answer('SELECT 1 FROM `My ``Shop```.`a.b`', %two)->{reads}), 'My `Shop`.a.b',
      'the dialect chooses the quotes';
    like answer('TABLE "orders"', %two)->{error}, qr/unexpected character/, 'other quotes are refused';
};

subtest 'four parts' => sub {
    is sources("SELECT total FROM $_", %four), 'east.erp.dbo.orders.total', "the defaults complete $_"
      for qw(orders dbo.orders erp.dbo.orders east.erp.dbo.orders);
    is sources('SELECT west.erp.dbo.orders.id, east.erp.dbo.orders.id FROM orders, west.erp.dbo.orders', %four),
      'west.erp.dbo.orders.id east.erp.dbo.orders.id', 'tables that differ only in their server are two';
    is summary(answer('TABLE erp.dbo.orders', %four, server => undef)), 'unresolved erp.dbo.orders',
      'without a default server, three parts are unresolved';
    is sources('SELECT paid FROM west.erp.dbo.orders', dialect => 'four-part'), 'west.erp.dbo.orders.paid',
      'a full name needs no default';
    is answer('TABLE a.east.erp.dbo.orders', %four)->{error},
      "22023 cannot parse SQL at character 7: a table's name has at most four parts",
      'a fifth part is refused';
    is names(answer('DELETE FROM orders WHERE dbo.orders.total = 0', %four)->{indirect}),
      'east.erp.dbo.orders.total', 'a write resolves its own columns';
    is names(answer('ALTER TABLE west.erp.dbo.orders RENAME TO old.sales', %four)->{renamed_to}),
      'west.erp.old.sales', 'a renamed table stays on its server';
    is names(answer('SELECT 1 FROM [West].erp."dbo".[a]]b[c]', %four)->{reads}), 'west.erp.dbo.a]b[c',
      'a name may be in brackets';
};

done_testing;
