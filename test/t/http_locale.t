# Routes match names without regard to case by the same rule as SQL functions, whatever the database's locale.

use strict;
use warnings;
use utf8;

use CatalogServer;
use Test::More;

my $node = CatalogServer->launch('locale', conf => 'catalog.worker = off',
    init => { extra => [qw(--encoding UTF8 --locale C --username postgres)] });
my $token = $node->user('curator', capabilities => ['curate']);
is($node->query(q{SELECT lower('É') = 'é'}), 'f', "the database's lower() knows only ASCII");

# The slug differs from the name, so each of the two has to match by itself.
my $domain = $node->query('SELECT catalog_define($1, $2)', 'domain', { name => 'Équipe', slug => 'écurie' });
my %spellings = (First => 'équipe', Second => 'ÉQUIPE', Third => 'Écurie');
for my $name (sort keys %spellings) {
    my $term = $node->request($token, POST => '/v1/catalog/glossary/terms', { term => $name, domain => $spellings{$name} });
    is($term->{json}{domain}, 'Équipe', 'another spelling names the domain') or diag $term->{content};
}
is($node->query(q{SELECT ref FROM catalog.definitions WHERE entity = 'domain'}), $domain, 'and no second domain is defined');

$node->verify_and_stop;
done_testing();
