# No open transaction holds up a revocation, or work on what its role may not touch.  No step here waits, except where a
# comment says so.

setup
{
    CREATE ROLE regress_nobody;
    CREATE ROLE regress_team;
    CREATE ROLE regress_ann IN ROLE regress_team;
    CREATE ROLE regress_bob;
    CREATE FUNCTION t(schema text) RETURNS mcp_ref LANGUAGE sql RETURN mcp_dataset('registered', 'lake', ARRAY[schema, 't']);
    CREATE FUNCTION s(schema text) RETURNS mcp_ref LANGUAGE sql RETURN format('mcp:space:(registered,lake,%s)', schema)::mcp_ref;
    CREATE VIEW granted AS
    SELECT mcp_ref_path(ref) AS path, grantee, level FROM catalog.grants
    UNION ALL SELECT mcp_ref_path(space), owner, 'own' FROM catalog.space_owners ORDER BY 1, 2;
    GRANT SELECT ON granted TO PUBLIC;
    DO $$
    BEGIN
        PERFORM catalog_add_connection('lake', 'registered', jsonb_build_object('governed', true));
        PERFORM catalog_register('lake', jsonb_build_object('path', ARRAY[schema, 't'])) FROM unnest(ARRAY['a', 'b']) AS schema;
        PERFORM catalog_set_persona('all', ARRAY['regress_ann', 'regress_bob'], ARRAY['*'], capabilities => ARRAY['curate', 'ingest']);
        PERFORM catalog_set_space_owners(s('a'), ARRAY['regress_team']);
        PERFORM catalog_grant(t('a'), 'regress_bob', 'read'), catalog_grant(t('b'), 'regress_bob', 'manage');
        PERFORM catalog_create_token('regress_nobody', 'old');
    END
    $$;
}

teardown
{
    DO $$
    BEGIN
        ASSERT NOT EXISTS (SELECT FROM catalog_verify());
        PERFORM catalog_revoke_token(name) FROM catalog.tokens WHERE status <> 'revoked';
        PERFORM catalog_drop_persona(name) FROM catalog.personas;
        PERFORM catalog_drop_connection(name) FROM catalog.connections;
        PERFORM catalog_purge('lake');
    END
    $$;
    DROP VIEW granted;
    DROP FUNCTION t, s;
    DROP ROLE regress_nobody, regress_ann, regress_team, regress_bob;
}

# This role has no persona.
session nobody
setup { BEGIN; SET LOCAL ROLE regress_nobody; }
step make_token { DO $$ BEGIN PERFORM catalog_create_token('regress_nobody', 'new'); END $$; }
step revoke_own_token { SELECT catalog_revoke_token('old') -> 'revoked' AS revoked; }
step lock_views
{
    DO $$
    DECLARE
        viewed regclass;
        statement text;
    BEGIN
        FOR viewed IN SELECT oid FROM pg_class WHERE relnamespace = 'catalog'::regnamespace AND relkind = 'v' LOOP
            EXECUTE format('LOCK %s IN ACCESS SHARE MODE', viewed);
            FOREACH statement IN ARRAY ARRAY['LOCK %s IN SHARE MODE', 'LOCK %s', 'SELECT FROM %s FOR SHARE'] LOOP
                BEGIN
                    EXECUTE format(statement, viewed);
                    RAISE NOTICE 'allowed: %', format(statement, viewed);
                EXCEPTION WHEN insufficient_privilege OR feature_not_supported THEN
                END;
            END LOOP;
        END LOOP;
    END
    $$;
}
teardown { ROLLBACK; }

# Through her team, Ann owns the schema a.
session ann
setup { BEGIN; SET LOCAL ROLE regress_ann; }
step raise_bob { SELECT catalog_grant(t('a'), 'regress_bob', 'curate') -> 'previous_level' AS previous; }
step remove_bob { SELECT catalog_revoke(t('a'), 'regress_bob') -> 'previous_level' AS previous; }
step keep { SELECT catalog_grant(s('a'), 'regress_ann', 'manage') -> 'changed' AS changed; }
step hand_over { SELECT catalog_set_space_owners(s('a'), ARRAY['regress_ann']) -> 'owners' AS owners; }
step reject { SELECT catalog_decide_access(id, false) -> 'status' AS status FROM catalog.access_requests; }
step curate { SELECT catalog_apply(t('a'), jsonb_build_object('change_type', 'add_tag', 'detail', 'x')) -> 'aspects_written' AS written; }
step lend { SELECT catalog_grant(t('a'), 'regress_bob', 'manage') -> 'changed' AS changed; SET LOCAL ROLE regress_bob; }
step pass_on { SELECT catalog_grant(t('a'), 'regress_nobody', 'read') -> 'changed' AS changed; }
step register_nothing { SELECT catalog_register('lake', '[]') -> 'written' AS written; }
step register { SELECT catalog_register('lake', jsonb_build_object('path', ARRAY['a', 'new'])) -> 'written' AS written; }
step ann_looks { TABLE granted; }
step ann_commits { COMMIT; }
teardown { SET client_min_messages = error; ROLLBACK; RESET client_min_messages; }

# Bob manages the table in the schema b.
session bob
setup { SET ROLE regress_bob; }
step ask { SELECT catalog_request_access(t('a'), 'manage', 'To share it') > 0 AS asked; }
step share { SELECT catalog_grant(t('b'), 'regress_team', 'read') -> 'changed' AS changed; }
step unshare { SELECT catalog_revoke(t('b'), 'regress_team') -> 'changed' AS changed; }
step curate_other { SELECT catalog_apply(t('b'), jsonb_build_object('change_type', 'add_owner', 'detail', 'bob')) -> 'aspects_written' AS written; }
step same_name { SELECT catalog_create_token('regress_bob', 'new'); }
teardown { RESET ROLE; }

session admin
step begin { BEGIN; }
step revoke_token { SELECT catalog_revoke_token('old') -> 'revoked' AS revoked; }
step tokens { SELECT name, role, status FROM catalog.tokens WHERE created_at >= (SELECT max(granted_at) FROM catalog.grants) ORDER BY created_at; }
step revoke_bob { SELECT catalog_revoke(t('a'), 'regress_bob') -> 'previous_level' AS previous; }
step disown { SELECT catalog_set_space_owners(s('a'), ARRAY[]::text[]) -> 'previous_owners' AS previous; }
step add_owner { SELECT catalog_set_space_owners(s('a'), ARRAY['regress_team', 'regress_bob']) -> 'owners' AS owners; }
step drop_persona { SELECT catalog_drop_persona('all') -> 'dropped' AS dropped; }
step alter { SELECT catalog_alter_connection('lake', jsonb_build_object('governed', true)) -> 'options' AS options; }
step drop { SELECT catalog_drop_connection('lake') -> 'datasets_removed' AS removed; }
step look { TABLE granted; }
step commit { COMMIT; }

session other_admin
step alter_too { SELECT catalog_alter_connection('lake', jsonb_build_object('governed', true)) -> 'options' AS options; }
step revoke_other { SELECT catalog_revoke(t('b'), 'regress_bob') -> 'previous_level' AS previous; }
step revoke_token_too { SELECT catalog_revoke_token('old') -> 'revoked' AS revoked; }
step drop_persona_too { SELECT catalog_drop_persona('all') -> 'dropped' AS dropped; }

# A role without a persona holds up nothing, not even a token of the same name.
permutation make_token lock_views same_name share revoke_token revoke_bob disown alter drop_persona drop

# A token is revoked although its role's open transaction has locked it.
permutation revoke_own_token revoke_token tokens

# An owner's open transaction holds up nobody, and cannot commit once the owner's rights are gone.
permutation raise_bob keep hand_over curate ann_looks look share curate_other revoke_token revoke_bob disown alter drop_persona ann_commits look
permutation keep disown ann_commits look
permutation keep drop_persona ann_commits look
permutation ask reject remove_bob drop ann_commits

# Nor can a right that the owner lent to another role in the same transaction outlast the owner's.
permutation lend pass_on remove_bob ann_commits look
permutation lend pass_on remove_bob disown ann_commits look

# A drop waits only for a registration that wrote something, and holds up nothing meanwhile.
permutation register_nothing drop
permutation register drop revoke_other alter_too drop_persona_too ann_commits

# A grant does not undo a revocation that overtook it, and two lists of owners are not mixed.
permutation raise_bob revoke_bob ann_commits look
permutation hand_over add_owner ann_commits look

# Two revocations of one grant both succeed, and unrelated changes do not disturb a commit.
permutation remove_bob revoke_bob ann_commits look
permutation raise_bob hand_over share revoke_other ann_commits look

# A commit that adds rights waits for an administrator who is revoking its author's.
permutation keep begin disown ann_commits commit look

# An administrator's open transaction holds up no revocation of anything else.
permutation share begin revoke_bob alter unshare revoke_other revoke_token_too drop_persona_too commit
