package Renames;

# Shortcuts for the tests of renames.  They work on the connection "c", and write a table of the schema "s" as "orders",
# and its column as "orders.id".

use strict;
use warnings;

use Exporter qw(import);

our @EXPORT_OK = qw(describe descriptions new_events ref_of renames short);

my $cursor = 0;

sub ref_of {
    my ($name) = @_;
    my ($table, $column) = split /[.]/, $name;
    return defined $column ? "mcp:column:(postgres,c,postgres.s.$table,$column)" : "mcp:dataset:(postgres,c,postgres.s.$table)";
}

# Replaces each reference in a text by its short name.
sub short {
    my ($text) = @_;
    return $text =~ s/mcp:\w+:[(]\w+,\w+,\w+[.](?:s[.])?([^,)]+)(?:,([^)]+))?[)]/defined $2 ? "$1.$2" : $1/ger;
}

# Returns the listed renames as "old>new", with "reused" and "followed" where those hold.
sub renames {
    my ($node) = @_;
    return join ', ', sort split /\n/, short($node->query(<<~'SQL'));
        SELECT concat_ws(' ', from_ref || '>' || to_ref, CASE WHEN name_reused THEN 'reused' END, CASE WHEN followed THEN 'followed' END)
        FROM catalog.renames
        SQL
}

# Returns the events about datasets and columns since the last call, with the new name of each rename.
sub new_events {
    my ($node) = @_;
    my $events = $node->json(q{SELECT json_agg(e) FROM catalog_events_since($1, 1000, '{"types": ["dataset", "column"]}') e}, $cursor) // [];
    $cursor = $_->{cursor} for @$events;
    return short(join ', ', sort map { join ' ', $_->{type}, $_->{ref} // (), $_->{detail}{to_ref} // (), $_->{breaking} ? 'breaking' : () } @$events);
}

# Gives each name the description "was NAME".
sub describe {
    my ($node, @names) = @_;
    return $node->query('SELECT catalog_apply(NULL, $1)',
        [ map { { ref => ref_of($_), change_type => 'update_description', detail => "was $_" } } @names ]);
}

# Returns all descriptions, each after the name that has it.
sub descriptions {
    my ($node) = @_;
    return join ', ', sort split /\n/,
      short($node->query(q{SELECT ref || ' ' || (value #>> '{}') FROM catalog.aspects WHERE aspect = 'description'}));
}

1;
