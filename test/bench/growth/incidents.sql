-- Raises and resolves an incident on one dataset 730 times, as a nightly check might in two years.
DO $$
DECLARE
    dataset CONSTANT mcp_ref := mcp_dataset('trino', 'estate', '{a,s0,t}');
    incident text;
BEGIN
    FOR day IN 1..730 LOOP
        incident := catalog_apply(dataset, jsonb_build_object(
            'change_type', 'raise_incident', 'target', 'Late load on day ' || day, 'detail', 'The load ran after noon'))
            #>> '{resulting_state,incidents,value,-1,id}';
        PERFORM catalog_apply(dataset, jsonb_build_object('change_type', 'resolve_incident', 'target', incident, 'detail', 'It ran again'));
        COMMIT;
    END LOOP;
END
$$;
