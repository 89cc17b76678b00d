-- Describes the tables of the publications in the JSON list $1, as a Description.
-- Columns that older versions lack are read through to_jsonb.
WITH RECURSIVE listed AS (
    SELECT c.oid,
        CASE WHEN bool_and(p->>'rowfilter' IS NOT NULL) THEN string_agg(DISTINCT '(' || (p->>'rowfilter') || ')', ' OR ') END AS filter,
        jsonb_agg(DISTINCT p->'attnames') AS lists
    FROM pg_publication_tables t
    CROSS JOIN to_jsonb(t) p
    JOIN pg_namespace n ON n.nspname = t.schemaname
    JOIN pg_class c ON c.relnamespace = n.oid AND c.relname = t.tablename
    WHERE t.pubname IN (SELECT jsonb_array_elements_text($1))
    GROUP BY c.oid
), published AS (
    -- A partition's changes come as those of its topmost published ancestor.
    SELECT * FROM listed l
    WHERE NOT EXISTS (SELECT FROM pg_partition_ancestors(l.oid) a JOIN listed above ON above.oid = a.relid WHERE a.relid <> l.oid)
), tables AS (
    SELECT c.oid, c.relname, c.relnamespace, c.relkind, c.relnatts, c.relfilenode, c.reltoastrelid, c.relispartition, c.relpartbound,
        p.oid IS NOT NULL AS is_published, p.filter, p.lists, nullif(p.lists->0, 'null') AS list
    FROM pg_class c LEFT JOIN published p USING (oid)
    WHERE c.oid IN (SELECT oid FROM published UNION SELECT a.relid FROM published, pg_partition_ancestors(oid) a)
), all_columns AS (
    SELECT a.*, a.xmin::text::int8 AS version, CASE
        WHEN a.attgenerated = '' THEN coalesce(t.list ? a.attname, true)
        ELSE current_setting('server_version_num')::int >= 180000 AND coalesce(t.list ? a.attname, false)
    END AS is_sent
    FROM tables t JOIN pg_attribute a ON a.attrelid = t.oid AND a.attnum > 0 AND NOT a.attisdropped
), columns AS (
    -- A generated column that is not sent can be computed, if all that it may read is sent.
    SELECT a.*, CASE WHEN NOT is_sent THEN pg_get_expr(d.adbin, d.adrelid) END AS expression
    FROM all_columns a LEFT JOIN pg_attrdef d ON (d.adrelid, d.adnum) = (a.attrelid, a.attnum)
    WHERE is_sent OR attrelid NOT IN (SELECT attrelid FROM all_columns WHERE attgenerated = '' AND NOT is_sent)
), column_lists AS (
    SELECT attrelid, array_agg(attnum) AS numbers,
        json_agg(json_build_object(
            'name', attname, 'number', attnum, 'version', version, 'type', atttypid::int8, 'mod', atttypmod, 'type_name', format_type(atttypid, atttypmod),
            'collation', CASE WHEN attcollation <> t.typcollation THEN attcollation::regcollation END, 'generated', expression
        ) ORDER BY attnum) AS list,
        json_object_agg(attname, array_to_string(attmissingval, '')) FILTER (WHERE atthasmissing) AS missing
    FROM columns JOIN pg_type t ON t.oid = atttypid
    GROUP BY attrelid
), keys AS (
    SELECT DISTINCT ON (indrelid) indrelid, indisprimary, indimmediate,
        ARRAY(SELECT a.attname FROM unnest(indkey[:indnkeyatts - 1]) WITH ORDINALITY k (number, place)
            JOIN pg_attribute a ON (a.attrelid, a.attnum) = (indrelid, k.number) ORDER BY place) AS names
    FROM pg_index JOIN column_lists ON attrelid = indrelid
    WHERE (indisprimary OR indisreplident) AND NOT indisexclusion AND indkey[:indnkeyatts - 1] <@ numbers
    ORDER BY indrelid, indisprimary DESC
), followed AS (
    SELECT * FROM pg_publication WHERE pubname IN (SELECT jsonb_array_elements_text($1))
), memberships AS (
    -- A row that adds a table or a schema to a publication depends on both.
    SELECT t.oid AS relid, p.pubname, member.objid AS oid
    FROM followed p
    JOIN pg_depend own ON own.refclassid = 'pg_publication'::regclass AND own.refobjid = p.oid
    JOIN pg_depend member ON (member.classid, member.objid, member.deptype) = (own.classid, own.objid, 'a')
    JOIN (
        SELECT t.oid, holder.* FROM tables t
        CROSS JOIN LATERAL (SELECT t.oid UNION SELECT relid FROM pg_partition_ancestors(t.oid)) above
        JOIN pg_class c ON c.oid = above.oid
        CROSS JOIN LATERAL (VALUES (c.tableoid, c.oid), ('pg_namespace'::regclass, c.relnamespace)) holder (class, object)
    ) t ON (t.class, t.object) = (member.refclassid, member.refobjid)
    UNION SELECT t.oid, p.pubname, p.oid FROM tables t, followed p WHERE p.puballtables
), membership_lists AS (
    SELECT relid, json_agg(json_build_object('publication', pubname, 'oid', oid::int8) ORDER BY pubname, oid) AS list FROM memberships GROUP BY relid
), type_parts AS NOT MATERIALIZED (
    SELECT oid AS whole, typelem AS part FROM pg_type WHERE typelem <> 0
    UNION ALL SELECT oid, typbasetype FROM pg_type WHERE typtype = 'd'
    UNION ALL SELECT rngtypid, rngsubtype FROM pg_range
    UNION ALL SELECT rngmultitypid, rngtypid FROM pg_range
    UNION ALL SELECT t.oid, atttypid FROM pg_type t JOIN pg_attribute ON attrelid = typrelid AND attnum > 0 AND NOT attisdropped
), used_types (attrelid, oid, depth) AS (
    -- Types below 16384 are built in.
    SELECT attrelid, atttypid, 0 FROM columns WHERE atttypid >= 16384
    UNION SELECT attrelid, part, depth + 1 FROM used_types JOIN type_parts ON whole = oid WHERE part >= 16384
), types AS (
    SELECT oid, max(depth) AS depth, array_agg(DISTINCT attrelid::int8) AS users FROM used_types GROUP BY oid
)
SELECT json_build_object(
    'tables', (
        SELECT json_agg(json_build_object(
            'oid', t.oid::int8, 'schema', n.nspname, 'name', t.relname, 'columns', c.list, 'missing', c.missing, 'last_column', t.relnatts,
            'published', t.is_published, 'filter', t.filter, 'lists_differ', jsonb_array_length(t.lists) > 1,
            'key', k.names, 'key_is_primary', k.indisprimary, 'key_is_deferrable', NOT k.indimmediate,
            'file', t.relfilenode::int8, 'toast', t.reltoastrelid::int8, 'memberships', m.list,
            'parent', (SELECT inhparent::int8 FROM pg_inherits WHERE inhrelid = t.oid AND t.relispartition),
            'bound', pg_get_expr(t.relpartbound, t.oid), 'partition_key', pg_get_partkeydef(t.oid),
            'leaves', (
                -- ATTACH updates every column. Otherwise some are as old as the table's row type.
                SELECT json_agg(json_build_object('oid', l.oid::int8, 'file', l.relfilenode::int8, 'attached', NOT EXISTS (
                    SELECT FROM pg_attribute a WHERE a.attrelid = l.oid AND a.attnum > 0 AND a.xmin = r.xmin AND a.cmin = r.cmin)) ORDER BY l.oid)
                FROM pg_partition_tree(t.oid) tree JOIN pg_class l ON l.oid = tree.relid JOIN pg_type r ON r.oid = l.reltype
                WHERE t.is_published AND t.relkind = 'p' AND tree.isleaf)
        ) ORDER BY t.oid)
        FROM tables t JOIN pg_namespace n ON n.oid = t.relnamespace
        LEFT JOIN column_lists c ON c.attrelid = t.oid LEFT JOIN keys k ON k.indrelid = t.oid LEFT JOIN membership_lists m ON m.relid = t.oid),
    'types', (
        SELECT json_agg(json_build_object(
            'schema', n.nspname, 'name', t.typname, 'users', u.users,
            'extension', (SELECT extname FROM pg_depend JOIN pg_extension x ON x.oid = refobjid
                WHERE classid = 'pg_type'::regclass AND objid = t.oid AND deptype = 'e'),
            'labels', (SELECT json_agg(json_build_object('oid', oid::int8, 'text', enumlabel) ORDER BY enumsortorder) FROM pg_enum WHERE enumtypid = t.oid),
            'attributes', (SELECT json_agg(json_build_object('name', attname, 'type_name', format_type(atttypid, atttypmod)) ORDER BY attnum)
                FROM pg_attribute WHERE attrelid = t.typrelid AND attnum > 0 AND NOT attisdropped),
            'definition', CASE t.typtype
                WHEN 'e' THEN format('CREATE TYPE %s AS ENUM ()', t.oid::regtype)
                WHEN 'd' THEN format('CREATE DOMAIN %s AS %s', t.oid::regtype, format_type(t.typbasetype, t.typtypmod))
                WHEN 'r' THEN (SELECT format('CREATE TYPE %s AS RANGE (subtype = %s, multirange_type_name = %s)',
                    t.oid::regtype, rngsubtype::regtype, rngmultitypid::regtype) FROM pg_range WHERE rngtypid = t.oid)
                WHEN 'c' THEN (SELECT format('CREATE TYPE %s AS (%s)', t.oid::regtype,
                    string_agg(format('%I %s', attname, format_type(atttypid, atttypmod)), ', ' ORDER BY attnum))
                    FROM pg_attribute WHERE attrelid = t.typrelid AND attnum > 0 AND NOT attisdropped)
            END
        ) ORDER BY u.depth DESC, t.oid)
        FROM types u JOIN pg_type t USING (oid) JOIN pg_namespace n ON n.oid = t.typnamespace))
