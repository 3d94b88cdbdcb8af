# Tests what notifiers post, and what they do when a receiver fails.  notifier_processes.t tests who runs them.

use strict;
use warnings;
use utf8;

use CatalogServer;
use List::Util              qw(all max uniq);
use POSIX                   qw(strftime);
use PostgreSQL::Test::Utils qw(slurp_file);
use Receiver;
use Test::More;

my $node     = CatalogServer->launch('notifiers', check_responses => 1, conf => "timezone = 'Asia/Tokyo'");
my $keeper   = $node->user('keeper', capabilities => ['admin']);
my $analyst  = $node->user('analyst');
my $receiver = Receiver->new;
my $tables   = 0;

$node->add('lab', 'registered');
$node->add('vault', 'registered', { governed => \1 });
$node->register('lab',   { path => [qw(db s first)] });
$node->register('vault', { path => [qw(db open first)] });

# Registers new tables in one transaction, which gives an event for each.
sub create_tables {
    my ($count, $connection, $schema) = @_;
    return $node->register($connection // 'lab', [ map { { path => [ 'db', $schema // 's', 't' . ++$tables ] } } 1 .. $count ]);
}

sub await_delivered {
    my @names = @_;
    $node->await('SELECT cursor = (SELECT max(cursor) FROM catalog.events) FROM catalog.notifiers WHERE name = $1', $_) for @names;
    return;
}

sub await_failure {
    my @names = @_;
    $node->await('SELECT consecutive_failures > 0 FROM catalog.notifiers WHERE name = $1', $_) for @names;
    return;
}

sub state_of {
    my ($name, $columns) = @_;
    return $node->query("SELECT $columns FROM catalog.notifiers WHERE name = \$1", $name);
}

sub deliveries {
    my ($name, $columns) = @_;
    return $node->query("SELECT $columns FROM catalog.deliveries WHERE notifier = \$1 ORDER BY id", $name);
}

sub refs_at {
    my ($name) = @_;
    return join ' ', map { $_->{ref} =~ /,(\w+,[\w.]+)/ } $receiver->events($name);
}

sub drop_all {
    return $node->query('SELECT catalog_drop_notifier(name) FROM catalog.notifiers');
}

subtest 'events arrive signed, in batches and in order' => sub {
    create_tables(1);
    my $start = $receiver->subscribe($node, 'all')->{cursor};
    $node->query('SELECT catalog_add_notifier($1, $2)', 'unsigned', $receiver->url . '/unsigned');
    $node->query('SELECT catalog_add_notifier($1, $2, secrets => $3)', 'wrong', $receiver->url . '/wrong', { signing_key => 'whsec_' . 'A' x 32 });
    $node->query(q{BEGIN; SELECT catalog_register('lab', '{"path": ["db", "s", "rolled back"]}'); ROLLBACK});
    create_tables(250, 'lab', 'größe');
    await_delivered(qw(all unsigned wrong));

    my @requests = $receiver->requests('all');
    is_deeply([ $receiver->events('all') ], $node->json("SET TimeZone = 'UTC'; SELECT json_agg(e) FROM catalog_events_since($start) e"),
        'the receiver has the rows of catalog.events since the notifier was added');
    is(join(' ', map { scalar @{ $_->{json}{events} } } @requests), '100 100 50', 'in batches');
    ok((all { $_->{verified} } @requests), 'the library "standardwebhooks" accepts each signature');
    ok((all { !$_->{verified} } $receiver->requests('wrong')), 'and none that was made with another key');
    is(scalar(uniq map { $_->{headers}{'webhook-id'} } map { $receiver->requests($_) } qw(all unsigned)), 6, 'each message has its own id');
    is(join(' ', sort grep { /^webhook/ } keys %{ ($receiver->requests('unsigned'))[0]{headers} }), 'webhook-id webhook-timestamp',
        'without a key there is no signature');
    is("@{[ $requests[0]{method}, $requests[0]{headers}{'content-type'}, @{ $requests[0]{json} }{qw(type notifier)} ]}",
        'POST application/json catalog.events all', 'a message names its type and its notifier');
    is(deliveries('all', 'first_cursor, last_cursor, attempt, status, error'),
        join("\n", map { "$_->{json}{events}[0]{cursor}|$_->{json}{events}[-1]{cursor}|1|200|" } @requests), 'each is in catalog.deliveries');
    is(state_of('all', 'status, pending, consecutive_failures'), 'ok|0|0', 'nothing is left');

    $receiver->subscribe($node, 'replay', cursor => $start + 0);
    $receiver->subscribe($node, 'since',  since  => '2000-01-01');
    await_delivered(qw(replay since));
    is_deeply([ $receiver->events('replay') ], [ $receiver->events('all') ], 'the option "cursor" starts earlier');
    is(scalar $receiver->events('since'), $node->query('SELECT count(*) FROM catalog.events'), 'and so does "since"');

    $node->register('lab', [ map { { path => [ 'db', 's', $_ . 'x' x 1500 ] } } 1 .. 60 ]);
    await_delivered('all');
    cmp_ok(max(map { length $_->{body} } $receiver->requests('all')), '<', 80_000, 'large events make smaller batches');
    is(scalar $receiver->events('all'), 310, 'and all arrive');
    drop_all();
    is($node->query('SELECT count(*) FROM catalog_store.secret UNION ALL SELECT count(*) FROM catalog.deliveries'), "0\n0",
        'dropping a notifier deletes its secrets and deliveries');
};

subtest 'filters, and the rights of its role' => sub {
    $tables = 0;
    $node->query(q{SELECT catalog_grant('mcp:space:(registered,vault,db.open)', 'analyst', 'read')});
    $receiver->subscribe($node, 'as',       as       => 'analyst');
    $receiver->subscribe($node, 'under',    under    => 'mcp:space:(registered,vault,db.shut)');
    $receiver->subscribe($node, 'types',    types    => ['dataset.removed']);
    $receiver->subscribe($node, 'breaking', breaking => \1);
    create_tables(1, @$_) for [qw(lab u)], [qw(vault open)], [qw(vault shut)];
    $node->query(q{SELECT catalog_add_edge('mcp:dataset:(registered,lab,db.u.t1)', 'mcp:dataset:(registered,lab,db.s.first)')});
    $node->query("SELECT catalog_unregister('mcp:dataset:(registered,$_)')") for 'lab,db.u.t1', 'vault,db.shut.t3';
    await_delivered(qw(as under types breaking));
    is(join(' ', uniq grep { !/first/ } split ' ', refs_at('as')), 'lab,db.u.t1 vault,db.open.t2', '"as" leaves out what the role may not see');
    is(refs_at('under'),    'vault,db.shut.t3 vault,db.shut.t3', '"under"');
    is(refs_at('types'),    'lab,db.u.t1 vault,db.shut.t3',      '"types"');
    is(refs_at('breaking'), 'lab,db.u.t1',                       '"breaking"');

    $receiver->reply('as', { status => 503, headers => { 'retry-after' => 600 } }, {});
    my $before = () = $receiver->events('as');
    create_tables(1, qw(vault open));
    await_failure('as');
    $node->query(q{SELECT catalog_revoke('mcp:space:(registered,vault,db.open)', 'analyst')});
    create_tables(1, qw(lab u));
    $node->query(q{SELECT catalog_test_notifier('as')});
    await_delivered('as');
    is(join(' ', map { $_->{ref} } ($receiver->events('as'))[ $before .. $receiver->events('as') - 1 ]),
        'mcp:dataset:(registered,lab,db.u.t5)', 'a batch that is tried again loses what was revoked meanwhile');
    drop_all();
};

subtest 'a notifier stops when its role lapses' => sub {
    $node->user($_) for qw(leaver mover);
    $receiver->subscribe($node, $_, as => $_) for qw(leaver mover);
    $node->query(q{DROP ROLE leaver; CREATE ROLE leaver SUPERUSER; ALTER ROLE mover RENAME TO moved});
    is($node->query('SELECT DISTINCT status FROM catalog.notifiers'), 'lapsed', 'after a drop or a rename, its status says so');
    is_deeply($node->json('SELECT catalog_health()')->{failed_notifiers}, [qw(leaver mover)], 'and so does the health');
    create_tables(1);
    await_failure(qw(leaver mover));
    like(deliveries('leaver', 'error'), qr/role "leaver" .* has lapsed/, 'and catalog.deliveries');
    like($node->json(q{SELECT catalog_test_notifier('leaver')})->{error}, qr/has lapsed/, 'and a test');
    is(scalar(map { $receiver->requests($_) } qw(leaver mover)), 0, 'nothing is posted, even for a new role of the same name');
    $node->query('ALTER ROLE moved RENAME TO mover');
    await_delivered('mover');
    is(scalar $receiver->events('mover'), 1, 'with its name back, it loses nothing');
    drop_all();
};

subtest 'Slack' => sub {
    my $name = "<!channel> <https://x.invalid|a & b> *bold* :smile:\nBreaking: forged";
    $receiver->subscribe($node, 'slack', format => 'slack');
    $node->query('SELECT catalog_apply($1, $2)', 'mcp:dataset:(registered,lab,db.s.first)', { change_type => 'raise_incident', target => $name =~ s/\n/ /r });
    $node->register('lab', { path => [qw(db s first)], columns => [ { name => $name, type => 'int' } ] });
    await_delivered('slack');
    my @messages = map { $_->{json} } $receiver->requests('slack');
    my $text     = join "\n", map { $_->{text} } @messages;
    my $escaped  = '&lt;!channel&gt; &lt;https://x.invalid|a &amp; b&gt; *bold* :smile: Breaking: forged';
    like($text, qr/\Q$escaped\E/, "a user's text has Slack's three escapes, and is on one line");
    unlike($text, qr/[<>]|^Breaking: forged/m, 'it makes no mention, link or line of its own');
    is_deeply(
        $messages[0],
        {   text   => $messages[0]{text}, parse => 'none', (map { $_ => JSON::PP::false } qw(mrkdwn link_names unfurl_links unfurl_media)),
            blocks => [ { type => 'section', text => { type => 'plain_text', text => $messages[0]{text}, emoji => JSON::PP::false } } ]
        },
        'all other markup is off');

    $node->register('lab', [ map { { path => [ 'db', 's', "many$_" . '&' x ($_ * 10) ] } } 1 .. 70 ]);
    await_delivered('slack');
    @messages = map { $_->{json}{text} } $receiver->requests('slack');
    cmp_ok(max(map { length } @messages), '<=', 3000, "no message is over Slack's limit");
    is(scalar(uniq map { /many(\d+)/g } @messages), 70, 'and no event is left out');
    drop_all();
};

subtest 'failures' => sub {
    my $date    = strftime('%a, %d %b %Y %H:%M:%S GMT', gmtime time + 1800);
    my %replies = (
        flaky    => [ { status => 500 }, { status => 404 }, { status => 204 } ],
        seconds  => [ { status => 429, headers => { 'retry-after' => 900 } } ],
        date     => [ { status => 503, headers => { 'retry-after' => $date } } ],
        forever  => [ { status => 503, headers => { 'retry-after' => 99_999_999_999 } } ],
        redirect => [ { status => 307, headers => { location      => $receiver->url . '/elsewhere' } } ],
        gone     => [ { status => 410 } ],
        silent   => [ { hang    => \1 } ],
        endless  => [ { endless => \1 } ],
    );
    for my $name (sort keys %replies) {
        $receiver->reply($name, @{ $replies{$name} });
        $receiver->subscribe($node, $name, $name eq 'silent' ? (timeout => '1s') : ());
    }
    create_tables(2);
    $receiver->await_requests('flaky', 1);
    create_tables(1);
    await_delivered(qw(flaky endless));
    await_failure(qw(seconds date forever redirect gone silent));

    my @flaky = $receiver->requests('flaky');
    is(deliveries('flaky', 'attempt, status, error'), "1|500|the receiver answered HTTP 500\n2|404|the receiver answered HTTP 404\n3|204|\n1|204|",
        'a batch is tried until it is accepted, and only then the next');
    is(scalar(uniq map { "$_->{headers}{'webhook-id'} $_->{body}" } @flaky[ 0 .. 2 ]), 1, 'it keeps its id and its body');
    ok((all { $_->{verified} } @flaky) && $flaky[2]{headers}{'webhook-timestamp'} > $flaky[0]{headers}{'webhook-timestamp'},
        'but is signed anew');
    ok($flaky[1]{at} - $flaky[0]{at} >= 1 && $flaky[2]{at} - $flaky[1]{at} >= 2, 'the wait doubles');
    is(state_of('flaky', 'status, consecutive_failures, last_error'), 'ok|0|', 'a success clears the failures');

    my $wait = q{round(extract(epoch FROM retry_at - (SELECT at FROM catalog.deliveries WHERE notifier = name)) / 300) * 5};
    is(join(' ', map { state_of($_, $wait) } qw(seconds date forever)), '15 30 1440', 'Retry-After is obeyed, up to a day');
    like(deliveries('redirect', 'status, error'), qr/^307[|].*redirects are not followed/, 'a redirect is a failure');
    is(scalar $receiver->requests('elsewhere'), 0, 'and is not followed');
    like(deliveries('silent', 'status, error'), qr/^[|]the receiver did not answer in time/, 'so is silence');
    is(deliveries('endless', 'status, error') =~ s/\n.*//sr, '200|', 'but not an endless body, which is not read');
    is(state_of('gone', 'status, retry_at, pending, consecutive_failures'), 'gone||3|1', '410 Gone stops a notifier');

    is_deeply($node->json('SELECT catalog_health()')->{failed_notifiers}, [qw(date forever gone redirect seconds silent)], 'the health lists them');
    my $metrics = $node->request($keeper, GET => '/metrics')->{content};
    like($metrics, qr/^catalog_notifier_\Q$_\E/m, "the metrics have $_")
      for 'pending{notifier="seconds"} 3', 'consecutive_failures{notifier="seconds"} 1', 'status{notifier="gone",status="gone"} 1',
      'status{notifier="gone",status="ok"} 0', 'success_age_seconds{notifier="flaky"} ';
    unlike($node->request($analyst, GET => '/metrics')->{content}, qr/notifier/, 'for administrators only');

    is_deeply($node->rpc($keeper, test_notifier => name => 'gone'),
        { notifier => 'gone', ok => JSON::PP::false, status => 410, error => 'the receiver answered HTTP 410' }, 'a test reports a failure');
    $receiver->reply('gone', {});
    is_deeply($node->rpc($keeper, test_notifier => name => 'gone'), { notifier => 'gone', ok => JSON::PP::true, status => 200 }, 'or a success');
    await_delivered('gone');
    is(scalar $receiver->events('gone'), 3, 'after which the notifier goes on');
    is(scalar(grep { $_->{verified} && $_->{json}{type} eq 'catalog.test' } $receiver->requests('gone')), 2, 'test messages are signed too');
};

subtest 'retention' => sub {
    $node->query(q{SELECT catalog_drop_notifier(name) FROM catalog.notifiers WHERE name NOT IN ('seconds', 'flaky')});
    $node->query(<<~'SQL');
        UPDATE catalog_store.delivery SET at = at - interval '2 days' WHERE error IS NOT NULL;
        UPDATE catalog_store.event SET at = at - interval '2 days';
        SELECT catalog_update_settings('{"retention": {"deliveries": "1d", "events": "1d"}}')
        SQL
    ok($node->await('SELECT count(*) = 2 AND count(error) = 0 FROM catalog.deliveries'), 'old deliveries are deleted');
    ok($node->await('SELECT count(*) = 3 FROM catalog.events'), 'and old events, except those that a notifier has not delivered');
    like($node->error('SELECT catalog_add_notifier($1, $2, $3)', 'late', $receiver->url, { cursor => 1 }), qr/^22023: .* have been deleted/,
        'a notifier cannot start among the deleted ones');
    $receiver->reply('seconds', {});
    $node->query(q{SELECT catalog_test_notifier('seconds')});
    ok(CatalogTest::comes_true(sub { $receiver->events('seconds') == 3 }), 'the kept ones still arrive');

    $node->query(q{UPDATE catalog_store.notifier SET cursor = 1 WHERE name = 'flaky'});
    create_tables(1);
    await_delivered('flaky');
    like(deliveries('flaky', 'error'), qr/retention deleted some events/, 'a notifier that has missed deleted events says so, and goes on');
    drop_all();
};

subtest 'addresses, keys and replies stay secret' => sub {
    my $closed = PostgreSQL::Test::Cluster::get_free_port();
    my $path   = 'T000/zqtoken?zqquery';
    $receiver->reply($path, { status => 400, body => 'zqreply', headers => { location => '/zqheader' } });
    my @said = (
        $node->rpc($keeper, add_notifier => name => 'refusing', url => $receiver->url . "/$path", secrets => { signing_key => $Receiver::KEY }),
        $node->rpc($keeper, add_notifier => name => 'closed',   url => "http://127.0.0.1:$closed/$path"),
        $node->rpc($keeper, add_notifier => name => 'not tls',  url => $receiver->url =~ s/http/https/r . "/$path"),
    );
    my $offset = -s $node->logfile;
    create_tables(1);
    await_failure('refusing', 'closed', 'not tls');
    push @said, map { $node->rpc($keeper, test_notifier => name => $_) } 'refusing', 'closed', 'not tls';
    push @said, map { $node->request($keeper, GET => $_)->{content} } '/metrics', map { "/api/v1/views/$_" } qw(notifiers deliveries audit);
    push @said, $node->request($keeper, POST => '/api/v1/rpc/add_notifier', { name => 'closed', url => $receiver->url . "/$path" })->{content};
    push @said, $node->query('SELECT catalog_export(); SELECT catalog_health()');
    $node->query('CREATE ROLE snoop IN ROLE pg_read_all_data; ANALYZE');
    push @said, $node->query(<<~'SQL');
        SET ROLE snoop;
        SELECT format('TABLE %s', oid::regclass) FROM pg_class WHERE relnamespace = 'catalog_store'::regnamespace AND relkind = 'r' \gexec
        SELECT s::text FROM pg_stats s WHERE schemaname = 'catalog_store'
        SQL
    push @said, $node->rpc($keeper, drop_notifier => name => 'refusing'), slurp_file($node->logfile, $offset);
    my $said = JSON::PP->new->encode(\@said);
    like($said, qr/HTTP 400/, 'the failures are reported');
    is(join(' ', uniq $said =~ /zq\w+|127[.]0[.]0[.]1|whsec_|(?::|port )$closed/g), '',
        'but no result, view, table, audit entry, metric, export or log entry has any part of them');
    drop_all();
};

subtest 'bad input' => sub {
    my $url = $receiver->url . '/zqsecret';
    $receiver->subscribe($node, 'taken');
    my $offset = -s $node->logfile;
    for (
        [ qr/^22023: .*name must be one line/,         '',      $url ],
        [ qr/^22023: .*name must be one line/,         'x' x 129, $url ],
        [ qr/^55000: notifier "taken" already exists/, 'taken', $url ],
        [ qr/^22023: "url" must be an http or https/,  'a',     'zqsecret' ],
        [ qr/^22023: "url" must be an http or https/,  'a',     $url =~ s/http/ftp/r ],
        [ qr/^22023: "url" must be an http or https/,  'a',     "$url\r\nX: y" ],
        [ qr/^22023: "url" must not hold a user name/, 'a',     $url =~ s{//}{//me:zqsecret\@}r ],
        [ qr/^54000: "url" is longer than 8000/,       'a',     $url . 'x' x 8000 ],
        [ qr/^22023: .*url/,                           'a',     undef ],
        [ qr/^22023: .*"formt".*format/s,              'a',     $url, { formt    => 'json' } ],
        [ qr/^22023: .*"teams"/,                       'a',     $url, { format   => 'teams' } ],
        [ qr/^42704: role "nobody" does not exist/,    'a',     $url, { as       => 'nobody' } ],
        [ qr/^42704: connection "lbb" does not exist/, 'a',     $url, { connection => 'lbb' } ],
        [ qr/^22023: .*"table.made"/,                  'a',     $url, { types    => ['table.made'] } ],
        [ qr/^22023: .*breaking/,                      'a',     $url, { breaking => [] } ],
        [ qr/^22023: .*timeout/,                       'a',     $url, { timeout  => '2h' } ],
        [ qr/^22023: "cursor" must be a whole number/, 'a',     $url, { cursor   => 1e15 } ],
        [ qr/^54000: "options" is longer than 8000/,   'a',     $url, { types    => [ ('column.added') x 1000 ] } ],
        [ qr/^22023: .*"signing_key"/,                 'a',     $url, { signing_key => 'whsec_zqsecret' } ],
        [ qr/^22023: .*"key"/,                         'a',     $url, {}, { key => 'zqsecret' } ],
        map { [ qr/^22023: the signing key must be/, 'a', $url, {}, { signing_key => $_ } ] }
        'zqsecret' x 4, 'whsec_zqsecret', 'whsec_' . 'zqsecret' x 11, 'whsec_' . 'zqsecret!' x 4
      )
    {
        my ($expected, $name, $address, $options, $secrets) = @$_;
        my $error = $node->error('SELECT catalog_add_notifier($1, $2, $3, $4)', $name, $address, $options // {}, $secrets // {});
        like($error, $expected, 'refused: ' . $error =~ s/\n.*//sr);
        fail('the error quotes a secret') if $error =~ /zqsecret/;
    }
    $node->error("SELECT catalog_add_notifier('a', '$url', 'not JSON')");
    unlike(slurp_file($node->logfile, $offset), qr/zqsecret/, 'no failed call leaves a secret in the log');
    like($node->error("SELECT catalog_${_}_notifier('missing')"), qr/^42704: notifier "missing"/, "$_ of a missing one") for qw(drop test);
    like($node->error("SET ROLE analyst; SELECT catalog_$_"), qr/^42501: /, 'only an administrator may')
      for "add_notifier('a', '$url')", "drop_notifier('taken')", "test_notifier('taken')";
    like($node->error(q{SELECT catalog_add_notifier('n' || n, $1) FROM generate_series(1, 100) n}, $url), qr/^54000: .*at most 100/,
        'their number is limited');
    is($node->query('SELECT name FROM catalog.notifiers'), 'taken', 'and none of this has added one');
};

$node->verify_and_stop;
done_testing();
