package Manual;

# The pages of the manual, and the parts of their Markdown that the tests look at.

use strict;
use warnings;

use Exporter                qw(import);
use PostgreSQL::Test::Utils qw(slurp_file);

our @EXPORT_OK = qw(anchors blocks links pages prose);

my $FENCED = qr/^ *```(\w*)[^\n]*\n(.*?)^ *```$/ms;

sub pages { return 'README.md', glob 'docs/*.md' }

# The fenced blocks of one language, in order: text, and the line of the fence.
sub blocks {
    my ($page, $language) = @_;
    my $markdown = slurp_file($page);
    my @blocks;
    while ($markdown =~ /$FENCED/g) {
        push @blocks, { text => $2, line => 1 + substr($markdown, 0, $-[0]) =~ tr/\n// } if lc $1 eq $language;
    }
    return @blocks;
}

sub prose {
    my ($page) = @_;
    return slurp_file($page) =~ s/$FENCED//gr;
}

# The targets of links and images that stay within the project.
sub links {
    my ($page) = @_;
    return grep { !/^\w+:/ } (prose($page) =~ s/`[^`\n]*`//gr) =~ /\]\(([^)]*)\)/g;
}

# Those that GitHub makes of the headings.
sub anchors {
    my ($page) = @_;
    my %seen;
    return map { $seen{$_}++ ? "$_-" . ($seen{$_} - 1) : $_ } map { lc(s/[^\w -]//gr) =~ tr/ /-/r } prose($page) =~ /^#+ +(.*)/mg;
}

1;
