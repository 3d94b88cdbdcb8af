-- Detecting sensitive columns, such as email addresses, by their names and by the patterns of their values. A finding
-- changes no curation: it is proposed to curators as an insight, which they can approve or reject.

-- The columns that control detection:
--   strength     the confidence if all values have the kind's pattern, or NULL if it has no pattern. It is high for a
--                pattern with a checksum or an @, and lower for one that part and version numbers also match.
--   least_share  the share of the values that must have the pattern
--   kinds        the kinds of column (ColumnKind in dialects/profile_sql.h) whose name counts as evidence
--   names        a regular expression for the end of the column's name, in snake case
CREATE VIEW catalog_store.sensitive_kind (kind, tags, classification, strength, least_share, kinds, names) AS
VALUES ('email', '{PII,email}'::text[], 'RESTRICTED', 0.95, 0.2, '{text}'::text[], 'e_?mail(_?addr(ess)?)?'),
       ('phone', '{PII,phone}', 'RESTRICTED', 0.75, 0.4, '{text,integer,decimal}', '((tele|cell|mobile)?phone|mobile|tel|fax|msisdn)(_?(number|num|no))?'),
       ('ssn', '{PII,ssn}', 'RESTRICTED', 0.8, 0.4, '{text,integer,decimal}', 'ssn|social_?security(_?(number|num|no))?'),
       ('card_number', '{PII,card_number}', 'RESTRICTED', 0.95, 0.4, '{text,integer,decimal}',
        '(credit_?|debit_?)?(card|cc)_?(number|num|no)|(credit|debit)_?card|cvv|cvc'),
       ('iban', '{PII,iban}', 'RESTRICTED', 0.98, 0.2, '{text,integer,decimal}', 'iban|bank_?account(_?(number|num|no))?'),
       ('ip_address', '{PII,ip_address}', 'CONFIDENTIAL', 0.75, 0.4, '{text,category}', 'ip(_?v[46])?(_?addr(ess)?)?|remote_?addr'),
       ('national_id', '{PII,national_id}', 'RESTRICTED', NULL, NULL, '{text,integer,decimal}',
        '(passport|drivers?_?licen[cs]e)(_?(number|num|no|id))?|national_?(id|insurance(_?(number|no))?)|tax_?id'),
       ('credential', '{credential}', 'RESTRICTED', NULL, NULL, '{text,opaque}',
        '(password|passwd|pwd)(_?(hash|digest))?|secret(_?key)?|(api|private)_?key|(access|refresh|auth|api|session)_?token'),
       ('person_name', '{PII,person_name}', 'CONFIDENTIAL', NULL, NULL, '{text}',
        '(first|last|full|given|family|middle|maiden|customer|employee|patient|contact)_?name|surname'),
       ('birth_date', '{PII,birth_date}', 'CONFIDENTIAL', NULL, NULL, '{text,date,timestamp,instant}', 'date_?of_?birth|birth_?(date|day)|dob|born_on'),
       ('postal_address', '{PII,postal_address}', 'CONFIDENTIAL', NULL, NULL, '{text,opaque}',
        '(street|home|postal|mailing|billing|shipping)_?address|address_?line|street'
        '|(?<!(ip|v4|v6|mac|mail|web|url|host|server|remote|network|memory|wallet|contract)_)addr(ess)?'),
       ('salary', '{PII,salary}', 'CONFIDENTIAL', NULL, NULL, '{text,integer,decimal,float}', 'salary');
COMMENT ON VIEW catalog_store.sensitive_kind IS 'the kinds of sensitive data that profiles detect, with the tags and classification proposed for each';

-- A matching name gives a confidence of 0.6, and matching values give up to the kind's strength. The two combine like
-- independent probabilities, and a result under 0.5 is no finding.
CREATE FUNCTION catalog_store.sensitivity(column_kind text, figures jsonb) RETURNS jsonb
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    -- The column's name in snake case: "homeEmail" becomes "home_email".
    words CONSTANT text := btrim(regexp_replace(
        lower(regexp_replace(figures ->> 'name', '([a-z0-9])([A-Z])', '\1_\2', 'g') COLLATE "C"), '[^a-z0-9]+', '_', 'g'), '_');

    -- A name may end in a number, or in a word that says only how the value is stored, as site_lead_email_txt does.
    ending CONSTANT text := '(_(txt|text|str|string|val|value|raw|plain))?[0-9_]*$';

    -- The values of a column such as order_no or version may resemble a phone number, an SSN or an IP address by
    -- accident. For these, only the patterns with a strength of 0.9 or more count.
    is_a_code CONSTANT boolean := words ~ '(^|_)(version|build|release|firmware|order|invoice|part|sku|serial|tracking|ticket|oid)(_?(id|no|num|number|code|ref))?$';
    -- A name such as has_email or num_phone is about the data but does not hold it, so it is no evidence.
    is_a_flag CONSTANT boolean := words ~ '^(is|has|send|allow|show|use|num|n|count)_';
BEGIN
    RETURN (
        SELECT jsonb_build_object('kind', k.kind, 'confidence', confidence, 'tags', k.tags, 'classification', k.classification,
                                  'evidence', array_remove(ARRAY[CASE WHEN by_name > 0 THEN 'name' END, CASE WHEN by_values > 0 THEN 'values' END], NULL))
        FROM catalog_store.sensitive_kind k
        CROSS JOIN LATERAL (
            SELECT coalesce(max((p ->> 'percentage')::numeric), 0) AS share
            FROM jsonb_array_elements(figures -> 'patterns') AS p WHERE p ->> 'pattern' = k.kind) s
        CROSS JOIN LATERAL (
            SELECT CASE WHEN is_a_flag OR column_kind <> ALL (k.kinds || '{nulls}') THEN 0
                        WHEN words ~ ('(^|_)(' || k.names || ')' || ending) THEN 0.6 ELSE 0 END AS by_name,
                   CASE WHEN is_a_code AND k.strength < 0.9 THEN 0
                        WHEN s.share >= k.least_share THEN k.strength * (0.6 + 0.4 * s.share) ELSE 0 END AS by_values) e
        CROSS JOIN LATERAL round(1 - (1 - by_name) * (1 - by_values), 2) AS confidence
        WHERE confidence >= 0.5
        ORDER BY confidence DESC, k.kind LIMIT 1);
END
$$;
COMMENT ON FUNCTION catalog_store.sensitivity IS 'the most likely kind of sensitive data in a column, with its confidence and evidence; NULL if there is none';

-- A column gets at most one insight for each kind of sensitive data, even if that one was rejected. When its data has
-- changed to another kind, an insight about the old kind is deleted if nobody has decided on it yet.
--
-- The insight does not propose tags that the column already has. Nor does it propose a classification if someone has
-- ever set or removed one, unless that one came from such an insight and is too low for the new kind.
CREATE FUNCTION catalog_store.propose_sensitivity(dataset @extschema@.mcp_ref, name text, finding jsonb) RETURNS text
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    target CONSTANT text := @extschema@.mcp_column(dataset, name);

    -- An insight's text is the only record of its kind.
    any_claim CONSTANT text := 'seems to hold sensitive data (';
    claim CONSTANT text := any_claim || (finding ->> 'kind') || ')';
    earlier CONSTANT bigint := (SELECT min(c.id) FROM catalog_store.capture c
                                WHERE category = 'sensitive_data' AND refs[1] = target AND entity = 'insight' AND strpos(c.text, claim) > 0);
    written jsonb;
    classification_version integer;
    changes jsonb[];
BEGIN
    -- lineage_is_on() also tells whether curation is on. Without an earlier insight, the result is NULL.
    IF NOT catalog.lineage_is_on() THEN
        RETURN 'mcp:insight:' || earlier;
    END IF;
    DELETE FROM catalog_store.capture WHERE id = ANY (ARRAY(
        SELECT c.id FROM catalog_store.capture c
        WHERE category = 'sensitive_data' AND refs[1] = target AND status = 'pending'
          AND strpos(c.text, any_claim) > 0 AND strpos(c.text, claim) = 0
        FOR UPDATE SKIP LOCKED));
    IF earlier IS NOT NULL THEN
        RETURN 'mcp:insight:' || earlier;
    END IF;
    SELECT coalesce(jsonb_object_agg(a.name, a.value), '{}'), coalesce(max(a.version) FILTER (WHERE a.name = 'classification'), 0)
    INTO written, classification_version
    FROM catalog_store.subject s JOIN catalog_store.aspect a ON a.subject_id = s.id
    WHERE catalog_store.same_ref(s.ref, dataset) AND a.column_name = propose_sensitivity.name;

    -- What the column inherits counts too.  A proposal of a lower level would end that.
    written := written || coalesce((
        SELECT jsonb_strip_nulls(jsonb_build_object(
            'tags', l.tags, 'classification', CASE WHEN l.classification IN ('RESTRICTED', finding ->> 'classification') THEN l.classification END))
        FROM catalog.sensitive_label(target::@extschema@.mcp_ref) l WHERE l.inherited), '{}');

    changes := ARRAY(
        SELECT jsonb_build_object('change_type', 'add_tag', 'ref', target, 'detail', tag)
        FROM jsonb_array_elements_text(finding -> 'tags') AS tag
        WHERE catalog_http.fold_case(tag) NOT IN (
            SELECT catalog_http.fold_case(t) FROM jsonb_array_elements_text(nullif(written -> 'tags', 'null')) AS t));
    IF NOT written ? 'classification' OR (
        written ->> 'classification' = 'CONFIDENTIAL' AND finding ->> 'classification' = 'RESTRICTED' AND classification_version = 1
        AND EXISTS (SELECT FROM catalog_store.capture
                    WHERE category = 'sensitive_data' AND refs[1] = target AND status = 'applied'
                      AND suggested_changes @> '[{"change_type": "set_classification", "detail": "CONFIDENTIAL"}]'))
    THEN
        changes := changes || jsonb_build_object('change_type', 'set_classification', 'ref', target,
                                                 'detail', finding -> 'classification', 'expected_version', classification_version);
    END IF;
    IF cardinality(changes) = 0 THEN
        RETURN NULL;
    END IF;
    RETURN @extschema@.catalog_capture(jsonb_build_object(
        'category', 'sensitive_data', 'refs', ARRAY[target], 'suggested_changes', changes,
        'text', format('Column "%s" %s, judging by its %s. Confidence: %s.', name, claim,
                       array_to_string(ARRAY(SELECT jsonb_array_elements_text(finding -> 'evidence')), ' and '), finding ->> 'confidence')));
END
$$;
COMMENT ON FUNCTION catalog_store.propose_sensitivity IS 'captures an insight that proposes tags and a classification for a sensitive column, and returns its reference';
