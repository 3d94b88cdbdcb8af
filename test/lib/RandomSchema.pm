package RandomSchema;

# Makes a random PostgreSQL schema with every kind of object that can depend on a table, and migrations of it.
# It uses rand(), so srand() decides the result.

use strict;
use warnings;

use List::Util qw(shuffle);

my $TABLES  = 14;
my @COLUMNS = qw(a b c d e);

sub pick {
    my @choices = @_;
    return $choices[ rand @choices ];
}

# Each kind has the SQL that creates one object and, unless it is a part of a table, the SQL that drops it.
#
# <t> and <u> are two tables, and <x> and <y> two of their columns.  <v> is an earlier view that has the column "a".
# <n> is the object's name, and <s> its schema.  "by_name" lists what it uses without PostgreSQL knowing.
my @KINDS = (
    { create => 'CREATE VIEW <s>.<n> AS SELECT <x> AS a FROM <t>', drop => 'DROP VIEW <s>.<n>', is_view => 1 },
    { create => 'CREATE VIEW <s>.<n> AS SELECT p.<x> AS a FROM <t> p JOIN <u> q USING (id) WHERE q.<y> > 0',
        drop => 'DROP VIEW <s>.<n>', is_view => 1 },
    { create => 'CREATE VIEW <s>.<n> AS SELECT count(*) AS a FROM <t>', drop => 'DROP VIEW <s>.<n>', is_view => 1 },
    { create => 'CREATE VIEW <s>.<n> AS SELECT a FROM <v>',             drop => 'DROP VIEW <s>.<n>', is_view => 1 },
    { create => 'CREATE VIEW <s>.<n> AS SELECT id, <x> FROM <t> GROUP BY id', drop => 'DROP VIEW <s>.<n>' },
    { create => 'CREATE MATERIALIZED VIEW <s>.<n> AS SELECT <x> FROM <t> ORDER BY <y>', drop => 'DROP MATERIALIZED VIEW <s>.<n>' },
    { create => 'ALTER TABLE <t> ADD CONSTRAINT <n> FOREIGN KEY (<x>) REFERENCES <u> (id)', drop => 'ALTER TABLE <t> DROP CONSTRAINT <n>' },
    { create => 'ALTER TABLE <t> ADD CONSTRAINT <n> FOREIGN KEY (<x>) REFERENCES <t> (id)', drop => 'ALTER TABLE <t> DROP CONSTRAINT <n>' },
    { create => 'CREATE UNIQUE INDEX <n>_key ON <u> (id, <y>); ALTER TABLE <t> ADD CONSTRAINT <n> FOREIGN KEY (id, <x>) REFERENCES <u> (id, <y>)',
        drop => 'ALTER TABLE <t> DROP CONSTRAINT <n>' },
    { create => 'ALTER TABLE <t> ADD CONSTRAINT <n> UNIQUE (<x>) INCLUDE (<y>)', drop => 'ALTER TABLE <t> DROP CONSTRAINT <n>' },
    { create => 'ALTER TABLE <t> ADD CONSTRAINT <n> CHECK (<x> > <y>)', drop => 'ALTER TABLE <t> DROP CONSTRAINT <n>' },
    { create => 'CREATE INDEX <n> ON <t> ((<x> + 1)) WHERE <y> > 0',    drop => 'DROP INDEX <s>.<n>' },
    { create => 'CREATE STATISTICS <s>.<n> ON <x>, <y> FROM <t>',       drop => 'DROP STATISTICS <s>.<n>' },
    { create => 'ALTER TABLE <t> ADD <n> int GENERATED ALWAYS AS (<x> * 2) STORED', drop => 'ALTER TABLE <t> DROP <n>' },
    { create => 'CREATE TABLE <s>.<n> (whole <t>)', drop => 'DROP TABLE <s>.<n>', is_last => 1 },
    { create => 'CREATE POLICY <n> ON <t> USING (<x> IN (SELECT q.<y> FROM <u> q))', drop => 'DROP POLICY <n> ON <t>' },
    { create => 'CREATE RULE <n> AS ON DELETE TO <t> DO ALSO DELETE FROM <u> q WHERE q.<y> = OLD.<x>',
        drop => 'DROP RULE <n> ON <t>', by_name => '<t>' },
    { create => 'CREATE TRIGGER <n> BEFORE UPDATE OF <x> ON <t> FOR EACH ROW WHEN (NEW.<y> > 0) EXECUTE FUNCTION suppress_redundant_updates_trigger()',
        drop => 'DROP TRIGGER <n> ON <t>' },
    { create => q{CREATE FUNCTION <s>.<n>() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN UPDATE <u> SET <y> = NEW.<x>; RETURN NEW; END';
                  CREATE TRIGGER <n> AFTER INSERT ON <t> FOR EACH ROW EXECUTE FUNCTION <s>.<n>()},
        drop => 'DROP TRIGGER <n> ON <t>; DROP FUNCTION <s>.<n>()', by_name => '<t> <t>.<x> <u> <u>.<y>' },
    { create => 'CREATE FUNCTION <s>.<n>(k int4) RETURNS int BEGIN ATOMIC SELECT <x> FROM <t> WHERE <y> = k; END',
        drop => 'DROP FUNCTION <s>.<n>(integer)' },
    { create => q{CREATE FUNCTION <s>.<n>(r <t>) RETURNS int LANGUAGE sql AS 'SELECT 1'}, drop => 'DROP FUNCTION <s>.<n>' },
    { create => q{CREATE FUNCTION <s>.<n>() RETURNS TABLE (a int) LANGUAGE sql AS 'SELECT <x> FROM <t>';
                  CREATE VIEW <s>.<n>_view AS SELECT a FROM <s>.<n>()},
        drop => 'DROP VIEW <s>.<n>_view; DROP FUNCTION <s>.<n>()', by_name => '<t> <t>.<x>' },
    { create => q{CREATE PROCEDURE <s>.<n>() LANGUAGE plpgsql AS 'BEGIN INSERT INTO <u> (<y>) SELECT <x> FROM <t>; END'},
        drop => 'DROP PROCEDURE <s>.<n>()', by_name => '<t> <t>.<x> <u> <u>.<y>' },
    { create => q{CREATE PROCEDURE <s>.<n>() LANGUAGE plpgsql AS $$BEGIN EXECUTE 'SELECT <x> FROM <t>'; END$$},
        drop => 'DROP PROCEDURE <s>.<n>()', by_name => '<t> <t>.<x>', may_use => '<t>' },
    { create => q{CREATE FUNCTION <s>.<n>(k int) RETURNS int IMMUTABLE LANGUAGE sql AS 'SELECT k';
                  ALTER TABLE <t> ALTER <x> SET DEFAULT <s>.<n>(1); CREATE INDEX <n> ON <u> (<s>.<n>(<y>))},
        drop => 'DROP INDEX <s>.<n>' },
    { create => 'CREATE AGGREGATE <s>.<n>(int) (SFUNC = int4pl, STYPE = int); CREATE VIEW <s>.<n>_view AS SELECT <s>.<n>(<x>) FROM <t>',
        drop => 'DROP VIEW <s>.<n>_view' },
    { create => q{CREATE TABLE <s>.<n> (a serial, b int); CREATE TABLE <s>.<n>_other (a int DEFAULT nextval('<s>.<n>_a_seq'))} },
    { create => 'CREATE TABLE <s>.<n> (k int PRIMARY KEY, a int) PARTITION BY LIST (k); CREATE TABLE <s>.<n>_1 PARTITION OF <s>.<n> DEFAULT;
                 CREATE TABLE <s>.<n>_other (k int REFERENCES <s>.<n>)' },
    { create => 'CREATE TABLE <s>.<n> (k int, a int, b int) PARTITION BY LIST (k); CREATE TABLE <s>.<n>_1 PARTITION OF <s>.<n> DEFAULT;
                 CREATE VIEW <s>.<n>_view AS SELECT a FROM <s>.<n>_1' },
    { create => 'CREATE TABLE <s>.<n> (a int, b int); CREATE TABLE <s>.<n>_1 (CHECK (a > 0)) INHERITS (<s>.<n>);
                 CREATE VIEW <s>.<n>_view AS SELECT b FROM <s>.<n>_1' },
    { create => 'CREATE TABLE <s>.<n> (a int, b int); CREATE TABLE <s>.<n>_child (c int) INHERITS (<s>.<n>);
                 CREATE VIEW <s>.<n>_view AS SELECT b FROM <s>.<n>_child', may_use => '<s>.<n>' },
);

sub add_object {
    my ($self, $kind) = @_;
    my %value = (s => $self->{name}, n => 'o' . @{ $self->{objects} }, v => pick(@{ $self->{views} }));
    @value{qw(t u)} = shuffle @{ $self->{tables} };
    @value{qw(x y)} = shuffle @COLUMNS;
    my %object = map { $_ => ($kind->{$_} // '') =~ s/<(\w)>/$value{$1}/gr } qw(create drop by_name may_use);
    $self->{by_name}{$_} = 1 for split ' ', $object{by_name};
    $self->{may_use}{$_} = 1 for split ' ', $object{may_use};
    push @{ $self->{objects} }, \%object;
    push @{ $self->{views} },   "$value{s}.$value{n}" if $kind->{is_view};
    return;
}

sub new {
    my ($class, $name) = @_;
    my $self = bless { name => $name, objects => [], views => [], tables => [ map { "$name.${name}_t$_" } 'a' .. chr(ord('a') + $TABLES - 1) ] }, $class;

    # The first object is a view, so that later ones have one to use.  A column of a table's row type comes last, because that
    # table cannot get a generated column afterwards.
    $self->add_object($_) for $KINDS[0], shuffle(grep { !$_->{is_last} } @KINDS), grep { $_->{is_last} } @KINDS;
    return $self;
}

sub sql {
    my ($self) = @_;
    my $columns = join ', ', 'id int PRIMARY KEY', map { "$_ int" } @COLUMNS;
    return join ";\n", "CREATE SCHEMA $self->{name}", (map { "CREATE TABLE $_ ($columns)" } @{ $self->{tables} }),
      (map { $_->{create} } @{ $self->{objects} }), '';
}

# Whether a routine's text, or a rule, uses this table or column, given by its dotted name.
sub is_used_by_name {
    my ($self, $name) = @_;
    return $self->{by_name}{$name};
}

# Whether the catalog may take a table or column for used, although the server lets it be dropped.
sub may_be_used {
    my ($self, $name) = @_;
    return $self->{by_name}{$name} || $self->{may_use}{ $name =~ s/^(\w+[.]\w+).*/$1/r };
}

# Returns migrations that drop most of the objects that name a table, latest first, and then the table or a column.
# Each is a hash of its statements and of the name of that table or column.
sub migrations {
    my ($self) = @_;
    my @migrations;
    for my $table (@{ $self->{tables} }) {
        for my $column (undef, pick('id', @COLUMNS)) {
            my @users = grep { $_->{create} =~ /\Q$table\E\b/ && rand() < 0.8 } reverse @{ $self->{objects} };
            push @migrations, {
                name       => join('.', $table, $column // ()),
                statements => [ (map { split /; /, $_->{drop} } @users), $column ? "ALTER TABLE $table DROP $column" : "DROP TABLE $table" ] };
        }
    }
    return @migrations;
}

1;
