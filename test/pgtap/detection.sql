-- Detecting sensitive columns: precision and recall on a generated set, and the insights.
BEGIN;
SELECT no_plan();
\ir lib/profiles.psql
SELECT setseed(0.5) AS a \gset

CREATE FUNCTION pg_temp.any_of(VARIADIC choices text[]) RETURNS text LANGUAGE sql
RETURN choices[1 + floor(random() * cardinality(choices))];

-- Each # becomes a digit.
CREATE FUNCTION pg_temp.fill(form text) RETURNS text LANGUAGE sql
RETURN (SELECT string_agg(CASE c WHEN '#' THEN floor(random() * 10)::text ELSE c END, '') FROM regexp_split_to_table(form, '') AS c);
CREATE FUNCTION pg_temp.with_luhn(body text) RETURNS text LANGUAGE sql
RETURN body || (SELECT (10 - sum(CASE WHEN k % 2 = 1 THEN d * 2 / 10 + d * 2 % 10 ELSE d END) % 10) % 10
                FROM unnest(string_to_array(reverse(body), NULL)::int[]) WITH ORDINALITY AS u (d, k));
CREATE FUNCTION pg_temp.german_iban(account text) RETURNS text LANGUAGE sql
RETURN 'DE' || to_char(98 - (account || '131400')::numeric % 97, 'FM00') || account;

-- What a column holds (NULL: nothing sensitive), how its values are made, and names that people give such a column.
-- Each also appears under an uninformative name.
CREATE TABLE recipe (kind text, value text, names text[]);
INSERT INTO recipe VALUES
    ('email', $$fill('user###@') || any_of('example.com', 'mail.example.org')$$, '{email,contactEmail,login}'),
    ('email', $$CASE WHEN random() < 0.3 THEN 'n/a' ELSE fill('a.b+##@example.co.uk') END$$, '{e_mail,recipient}'),
    ('phone', $$fill(any_of('(2##) ###-####', '4##-###-####', '1-8##-###-####'))$$, '{phone,home_tel,contact}'),
    ('phone', $$fill(any_of('+44 20 #### ####', '+4930########', '020 #### ####'))$$, '{mobile_number,caller}'),
    ('phone', $$fill('4#########')$$, '{phone_no,line}'),
    ('ssn', $$fill('2##-#5-###1')$$, '{ssn,SocialSecurityNumber,tin}'),
    ('ssn', $$fill('2#######1')::int$$, '{customer_ssn}'),
    ('card_number', $$with_luhn(fill(any_of('4##############', '51#############', '37############')))$$, '{card_number,payment,order_no}'),
    ('card_number', $$regexp_replace(with_luhn(fill('4##############')), '(....)(?!$)', '\1 ', 'g')$$, '{cc_num,pan}'),
    ('iban', $$german_iban(fill(repeat('#', 18)))$$, '{iban,account}'),
    ('iban', $$any_of('GB82 WEST 1234 5698 7654 32', 'FR14 2004 1010 0505 0001 3M02 606')$$, '{payee}'),
    ('ip_address', $$fill('198.51.100.1##')$$, '{client_ip,host}'),
    ('ip_address', $$fill('2001:db8::#:#')::inet$$, '{remote_addr}'),
    ('person_name', $$fill('Name ###')$$, '{first_name,LastName,author}'),
    ('birth_date', $$date '1970-01-01' + fill('####')::int$$, '{date_of_birth,dob}'),
    ('postal_address', $$fill('1## Example Street')$$, '{shipping_address,address_line_1}'),
    ('credential', $$md5(random()::text)$$, '{password_hash,api_key}'),
    ('national_id', $$fill('X########')$$, '{passport_no}'),
    ('salary', $$fill('#####')::numeric$$, '{base_salary}'),
    (NULL, $$fill('4###############')$$, '{order_number,reference}'),
    (NULL, $$fill('2#########')$$, '{order_id,account_no}'),
    (NULL, $$fill('1##-#######-#######')$$, '{order_ref}'),
    (NULL, $$fill('2##-#5-###1')$$, '{part_number}'),
    (NULL, $$fill('4##-###-####')$$, '{invoice_no}'),
    (NULL, $$with_luhn(fill('35############'))$$, '{imei}'),
    (NULL, $$fill('DE' || repeat('#', 20))$$, '{tracking_code,shipment}'),
    (NULL, $$fill('#.#.#.1#')$$, '{app_version}'),
    (NULL, $$to_char(timestamp '2024-01-01' + random() * interval '1 year', any_of('YYYYMMDDHH24MISS', 'YYYY-MM-DD HH24:MI:SS'))$$, '{created}'),
    (NULL, $$fill(any_of('17###########', '17##############', '1#:3#:0#', '2024-0#-1#', '01 02 20##'))$$, '{event_time}'),
    (NULL, $$timestamp '2024-01-01' + random() * interval '1 year'$$, '{email_verified_at,last_email}'),
    (NULL, $$any_of(md5(random()::text), encode(sha256(random()::text::bytea), 'hex'))$$, '{checksum,email_hash}'),
    (NULL, $$md5(random()::text)::uuid$$, '{card_id,phone_id}'),
    (NULL, $$fill('https://user@example.com/###')$$, '{link}'),
    (NULL, $$fill(any_of('left-pad@#.#.#', '@handle##', '0#:1#:2#:3#:4#:5#', '+5#.######'))$$, '{package,ip_notes}'),
    (NULL, $$fill('icon##@2x.png')$$, '{asset}'),
    (NULL, $$any_of('yes', 'no')$$, '{has_email,is_mobile,mobile,zip,membership}'),
    (NULL, $$fill('Name ###')$$, '{product_name,file_name}');

CREATE TABLE labelled AS
SELECT kind, regexp_replace(value, '\m(fill|any_of|with_luhn|german_iban)\(', 'pg_temp.\1(', 'g') AS value, name, 'case_' || r.number AS table_name
FROM (SELECT *, row_number() OVER () AS number FROM recipe) r, unnest(names || '{col_1}') AS name;
SELECT format('CREATE TABLE lab.%I AS SELECT %s FROM generate_series(1, 60)', table_name, string_agg(format('%s AS %I', value, name), ', '))
FROM labelled GROUP BY table_name ORDER BY table_name \gexec

CREATE TABLE lab.formats AS
SELECT * FROM (VALUES ('4111 1111 1111 1111', 'GB82WEST12345698765432', '078-05-1120', '192.0.2.255', 'ftp://example.com/a'),
                      ('4111 1111 1111 1112', 'GB82WEST12345698765433', '000-05-1120', '192.0.2.256', 'example.com/a'),
                      (NULL, NULL, NULL, NULL, NULL)) AS t (a, b, c, d, e);
CREATE TABLE lab.people AS SELECT 'a@example.com' AS email, 'b@example.com' AS work_email, 'c@example.com' AS old_email, gen_random_uuid() AS id;
CREATE TABLE lab.staff (first_name text, middle_name text, surname text, site_lead_email_txt text, address text, work_addr_2 text,
                        ip_address text, "macAddress" text, address_id int);
CREATE TABLE lab.visits AS SELECT '192.0.2.' || n AS who, '192.0.2.' || n AS via, 'n/a' AS memo FROM generate_series(1, 60) AS n;
SELECT rescan() AS a \gset

CREATE TABLE verdict AS
SELECT l.*, col(p.profile, l.name) #>> '{sensitive,kind}' AS found
FROM (SELECT table_name, catalog_profile(t(table_name)) AS profile FROM labelled GROUP BY 1) p JOIN labelled l USING (table_name);
CREATE VIEW measured AS
SELECT count(*) AS columns, count(kind) AS sensitive, count(found) AS flagged, count(*) FILTER (WHERE found = kind) AS right_kind FROM verdict;
SELECT diag(format('%s columns, %s sensitive, %s flagged, %s rightly: precision %s, recall %s', columns, sensitive, flagged, right_kind,
                   round(right_kind::numeric / flagged, 2), round(right_kind::numeric / sensitive, 2))) FROM measured;
SELECT diag(format('%s: %s', CASE WHEN found IS NULL THEN 'missed' ELSE 'wrongly flagged' END, string_agg(format('%s in %s', coalesce(found, kind), name), ', ')))
FROM verdict WHERE found IS DISTINCT FROM kind GROUP BY found IS NULL;
SELECT cmp_ok(right_kind::numeric / flagged, '>=', 0.85, 'precision') FROM measured;
SELECT cmp_ok(right_kind::numeric / sensitive, '>=', 0.8, 'recall') FROM measured;
SELECT is_empty($$SELECT * FROM verdict WHERE kind IN ('email', 'card_number', 'iban', 'ip_address') AND found IS DISTINCT FROM kind$$,
                'values with a format of their own are found under any name');

SELECT catalog_profile(t('formats')) AS formats \gset
SELECT is(col(:'formats', name) -> 'patterns', jsonb_build_array(jsonb_build_object('pattern', pattern, 'count', 1, 'percentage', 0.5)),
          'one right and one wrong ' || pattern)
FROM unnest('{a,b,c,d,e}'::text[], '{card_number,iban,ssn,ip_address,url}'::text[]) AS t (name, pattern);

SELECT catalog_apply(t('people'), '[{"change_type": "set_classification", "detail": "INTERNAL", "column": "work_email"},
                                    {"change_type": "add_tag", "detail": "pii", "column": "work_email"}]') AS a \gset
SELECT catalog_profile(t('people')) AS people \gset
SELECT col(:'people', 'email') #>> '{sensitive,insight}' AS email, col(:'people', 'work_email') #>> '{sensitive,insight}' AS work,
       col(:'people', 'old_email') #>> '{sensitive,insight}' AS old \gset
SELECT has_members(col(:'people', 'id'), '{"sensitive": null, "patterns": [{"pattern": "uuid", "count": 1, "percentage": 1}]}', 'a UUID is not sensitive');
SELECT has_members(col(:'people', 'email') -> 'sensitive', '{"kind": "email", "confidence": 0.98, "evidence": ["name", "values"]}', 'a finding');
SELECT is(catalog_fetch(mcp_column(t('people'), 'email')) -> 'aspects', '{}', 'writes nothing by itself');
SELECT matches(catalog_fetch(:'email') ->> 'text', 'Confidence: 0.98', 'but is an insight');
SELECT is(jsonb_path_query_array(catalog_fetch(:'work'), '$.suggested_changes.detail'), '["email"]', 'which leaves out what a person wrote');

CREATE FUNCTION pg_temp.accept(insight mcp_ref) RETURNS jsonb LANGUAGE sql
RETURN catalog_apply(NULL, catalog_review(insight, 'approve') -> 'suggested_changes', jsonb_build_object('insight_ids', ARRAY[insight::text]));
SELECT pg_temp.accept(:'email') AS a \gset
SELECT results_eq($$SELECT lower(tags::text COLLATE "default")::text[], classification FROM catalog.columns WHERE ref = mcp_column(t('people'), 'email')$$,
                  $$VALUES ('{pii,email}'::text[], 'RESTRICTED')$$, 'a curator applies it');
SELECT catalog_apply(t('people'), '{"change_type": "set_classification", "detail": "PUBLIC", "column": "old_email"}') AS a \gset
SELECT throws_ok(format('SELECT pg_temp.accept(%L)', :'old'), '55000', NULL, 'but not over what a person has written since');
SELECT catalog_review(:'old', 'reject') AS a, (SELECT count(*) FROM catalog.insights) AS insights \gset
SELECT catalog_profile(t('people')) AS a \gset
SELECT is(count(*), :insights::bigint, 'nothing is proposed twice') FROM catalog.insights;

CREATE FUNCTION pg_temp.findings(table_name text) RETURNS text LANGUAGE sql
RETURN (SELECT string_agg(format('%s=%s', c ->> 'name', c #>> '{sensitive,kind}'), ' ')
        FROM jsonb_array_elements(catalog_profile(t(table_name)) -> 'columns') AS c WHERE c -> 'sensitive' <> 'null');
SELECT is(pg_temp.findings('staff'), 'first_name=person_name middle_name=person_name surname=person_name site_lead_email_txt=email '
          'address=postal_address work_addr_2=postal_address ip_address=ip_address', 'names alone are evidence, also in an empty table');

SELECT is(pg_temp.findings('visits'), 'who=ip_address via=ip_address', 'a first verdict');
SELECT pg_temp.accept((col(catalog_last_profile(t('visits')), 'via') #>> '{sensitive,insight}')::mcp_ref) AS a \gset
UPDATE lab.visits SET who = md5(who) || '@example.org', via = md5(who) || '@example.org', memo = md5(who) || '@example.org';
SELECT is(pg_temp.findings('visits'), 'who=email via=email memo=email', 'gives way when the data changes');
SELECT results_eq($$SELECT mcp_ref_column(refs[1]::mcp_ref) COLLATE "default", jsonb_path_query_array(suggested_changes, '$.detail')
                    FROM catalog.insights WHERE status = 'pending' AND refs::text LIKE '%visits%' ORDER BY 1$$,
                  $$VALUES ('memo', '["PII", "email", "RESTRICTED"]'::jsonb), ('via', '["email", "RESTRICTED"]'), ('who', '["PII", "email", "RESTRICTED"]')$$,
                  'and a reviewer is offered only the new one, also where the old one was applied');
SELECT lives_ok($$SELECT pg_temp.accept((col(catalog_last_profile(t('visits')), 'via') #>> '{sensitive,insight}')::mcp_ref)$$, 'which can be applied');

SELECT is_empty('SELECT * FROM catalog_verify()', 'catalog_verify() finds nothing');
SELECT * FROM finish();
ROLLBACK;
