\pset format unaligned
SELECT coalesce(max(id), 0) AS earlier FROM catalog.audit \gset

SELECT catalog_add_connection('lake', 'trino', '{"url": "https://127.0.0.1:9", "user": "ann", "paused": true}',
                              '{"password": "open sesame"}');

-- Options merge, and a JSON null deletes one.
SELECT catalog_alter_connection('lake', '{"user": null, "read_timeout": "90s"}');
SELECT catalog_alter_connection('lake', secrets => '{"password": null, "token": "abc.def.ghi"}');

-- The same address keeps the secrets; another clears them, unless the call gives new ones.
SELECT catalog_alter_connection('lake', '{"url": "https://127.0.0.1:9"}') -> 'secret_names' AS secrets;
SELECT catalog_alter_connection('lake', '{"url": "https://127.0.0.1:19"}');
SELECT catalog_alter_connection('lake', '{"url": "https://127.0.0.1:9"}', '{"password": "open sesame"}') -> 'secret_names' AS secrets;
SELECT name, kind, governed, paused, options, secret_names, next_scan_at FROM catalog.connections;

-- An unknown key names the nearest valid one.
SELECT catalog_alter_connection('lake', '{"read_timout": "1s"}');
SELECT catalog_alter_connection('lake', secrets => '{"pasword": "open sesame"}');
SELECT catalog_add_connection('x', 'postgresql');
SELECT catalog_update_settings('{"interval": "1h"}');

-- Settings merge too.
SELECT catalog_settings();
SELECT catalog_update_settings('{"scan_interval": "90m", "exclusions": {"lake": "hive.tmp, legacy"}}');
SELECT catalog_update_settings('{"scan_interval": "4m"}');
SELECT catalog_update_settings('{"scan_interval": "soon"}');
SELECT catalog_update_settings('{"exclusions": {"lake": "hive.\"tmp"}}');
SELECT catalog_update_settings('{"scan_interval": null}');
SELECT catalog_update_settings('{"exclusions": {"lake": ""}}');

-- A paused connection is scanned only when it is named.
SELECT catalog_request_scan();
SELECT catalog_request_scan('lake');
SELECT next_scan_at <= now() AS due FROM catalog.connections;

-- A name belongs to its kind until it is purged.
SELECT catalog_add_connection('lake', 'registered');
SELECT catalog_purge('lake');
SELECT catalog_drop_connection('lake');
SELECT count(*) AS secrets_left FROM catalog_store.secret;
SELECT catalog_add_connection('lake', 'registered');
SELECT catalog_purge('lake');

SELECT action, object, actor = current_user AS by_me, before -> 'options' AS options_before, after -> 'secret_names' AS secrets_after
FROM catalog.audit WHERE id > :earlier ORDER BY id;
SELECT count(*) AS leaks FROM catalog.audit a WHERE a::text ~ 'sesame|abc.def';
SELECT * FROM catalog_verify();
