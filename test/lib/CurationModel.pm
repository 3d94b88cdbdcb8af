package CurationModel;

# A simple model of curation, which curation_model.t compares with the real one. Each aspect of each table or
# column is a stack of the writes that are in effect. A changeset remembers each stack before and after it. A
# rollback restores the earlier stack if the later one is still current.

use strict;
use warnings;

use JSON::PP;
use List::Util qw(any none);

my $json = JSON::PP->new->canonical->allow_nonref;

sub new {
    my ($class) = @_;
    return bless { stacks => {}, versions => {}, writes => 0 }, $class;
}

# A slot is "table|column|aspect"; the column is empty for the table itself.
sub value {
    my ($self, $slot) = @_;
    my $stack = $self->{stacks}{$slot};
    return $stack && @$stack ? $stack->[-1]{value} : undef;
}

sub _list_with {
    my ($list, $item, $is_added) = @_;
    my @items = @{ $list // [] };
    my $text  = $json->encode($item);
    if ($is_added) { push @items, $item if none { $json->encode($_) eq $text } @items }
    else           { @items = grep { $json->encode($_) ne $text } @items }
    return @items ? \@items : undef;
}

sub _map_with {
    my ($map, $key, $value) = @_;
    my %members = (%{ $map // {} }, $key => $value);
    delete $members{$key} if !defined $value;
    return %members ? \%members : undef;
}

# For each change type: its aspect, and a function from the old value, the detail and the target to the new value.
my %TYPES = (
    update_description     => [ description       => sub { $_[1] } ],
    set_classification     => [ classification    => sub { $_[1] } ],
    remove_classification  => [ classification    => sub { undef } ],
    add_tag                => [ tags              => sub { _list_with($_[0], $_[1], 1) } ],
    remove_tag             => [ tags              => sub { _list_with($_[0], $_[1], 0) } ],
    add_owner              => [ owners            => sub { _list_with($_[0], { id => $_[1], type => 'TECHNICAL_OWNER' }, 1) } ],
    remove_owner           => [ owners            => sub { _list_with($_[0], { id => $_[1], type => 'TECHNICAL_OWNER' }, 0) } ],
    set_custom_property    => [ custom_properties => sub { _map_with($_[0], $_[2], $_[1]) } ],
    remove_custom_property => [ custom_properties => sub { _map_with($_[0], $_[2], undef) } ],
);

sub change_types {
    my @types = sort keys %TYPES;
    return @types;
}

sub _set_stacks {
    my ($self, %after) = @_;
    my %changeset;
    for my $slot (keys %after) {
        $changeset{$slot} = { before => $self->{stacks}{$slot} // [], after => $after{$slot} };
        $self->{stacks}{$slot} = $after{$slot};
        $self->{versions}{$slot}++;
    }
    return %changeset ? \%changeset : undef;
}

# The order of a list's items is not modelled.
sub comparable {
    my ($value) = @_;
    return $json->encode(ref $value eq 'ARRAY' ? [ sort map { $json->encode($_) } @$value ] : $value);
}

# Each change has table, column, change_type, detail and target.  Returns the changeset, if any.
sub apply {
    my ($self, @changes) = @_;
    my %value;
    for my $change (@changes) {
        my ($aspect, $next) = @{ $TYPES{ $change->{change_type} } };
        my $slot = join '|', $change->{table}, $change->{column} // '', $aspect;
        $value{$slot} = $next->(exists $value{$slot} ? $value{$slot} : scalar $self->value($slot), @$change{qw(detail target)});
    }
    return $self->_set_stacks(
        map    { $_ => [ @{ $self->{stacks}{$_} // [] }, { id => ++$self->{writes}, value => $value{$_} } ] }
          grep { comparable($value{$_}) ne comparable(scalar $self->value($_)) } keys %value
    );
}

sub _ids {
    my ($stack) = @_;
    return join ',', map { $_->{id} } @$stack;
}

# Returns the new changeset, or why there is none: 'conflict', 'skipped' or 'already'.
sub rollback {
    my ($self, $changeset, $skips_conflicts) = @_;
    my (%restored, $conflicts);
    for my $slot (keys %$changeset) {
        my ($before, $after) = @{ $changeset->{$slot} }{qw(before after)};
        my $was_push = @$after > @$before;
        my $write    = ($was_push ? $after : $before)->[-1];
        my $in_effect   = any { $_ == $write } @{ $self->{stacks}{$slot} };

        if    (_ids($self->{stacks}{$slot}) eq _ids($after)) { $restored{$slot} = $before }
        elsif (!$in_effect == !$was_push)                       { $conflicts++ }
    }
    return 'conflict' if $conflicts && !$skips_conflicts;
    return $self->_set_stacks(%restored) // ($conflicts ? 'skipped' : 'already');
}

# The aspects of a table and of these of its columns, as "column|aspect" => "version value".
sub shown {
    my ($self, $table, @columns) = @_;
    my %shown;
    for my $column ('', @columns) {
        for my $aspect (map { $_->[0] } values %TYPES) {
            my $slot  = "$table|$column|$aspect";
            my $value = $self->value($slot) // next;
            $shown{"$column|$aspect"} = "$self->{versions}{$slot} " . comparable($value);
        }
    }
    return \%shown;
}

1;
