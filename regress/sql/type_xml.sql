-- XML.
\set VERBOSITY sqlstate
SELECT '<?xml version="1.0" encoding="latin1"?><a b="1">é</a>'::xml, 'text <b/>'::xml, '<?xml version="1.1" standalone="yes"?><a/>'::xml, ''::xml;
SELECT t, xml_is_well_formed_content(t), xml_is_well_formed_document(t)
FROM unnest(ARRAY['<a>', '<a></b>', '<a/><b/>', ' <!--c--><a/> ', '<a b="1" b="2"/>', '<a>&nope;</a>', '<n:a/>', 'a & b', '<a b=1/>', '<a/><?xml version="1.0"?>',
  '<!DOCTYPE a [<!ENTITY e "x">]><a>&e;</a>', '<!DOCTYPE a><a/><b/>', '<a>]]></a>', '<!-- a -- b -->']) t;
SELECT xmlparse(DOCUMENT 'a');
SELECT '<a>'::xml;
SELECT '<a/>'::xml = '<a/>';

SET TimeZone = 'UTC';
SELECT xmlelement(NAME "a b", xmlattributes(1 AS n, 'x"<' AS "s:t", NULL AS none, true AS yes), 'a<b', xmlelement(NAME c), NULL, ARRAY[1, 2]);
SELECT xmlforest(date '2001-02-03' AS d, timestamptz '2001-02-03 04:05:06.7' AS t, NULL AS n, '\x01ff'::bytea AS b), xmlforest(NULL AS n) IS NULL AS none;
SELECT xmlconcat('<?xml version="1.1"?><a/>', NULL, '<?xml version="1.1" standalone="no"?><b/>'), xmlpi(NAME php, ' echo'), xmlpi(NAME p), xmlcomment('c');
SELECT xmlroot('<a/>', VERSION '1.1', STANDALONE YES), xmlroot('<?xml version="1.1" standalone="no"?><a/>', VERSION NO VALUE), xml '<a/>' IS DOCUMENT, xml 'a' IS NOT DOCUMENT;
SELECT xmlserialize(CONTENT '<a><b x="1">t</b><c><d/></c></a>' AS text INDENT), xmlserialize(DOCUMENT '<a/>' AS char(6));
SELECT xmlserialize(DOCUMENT 'a' AS text);
SELECT xmlcomment('a--b');
SELECT xmlelement(NAME a, xmlattributes(1));

CREATE TABLE people (id int, resume xml);
INSERT INTO people VALUES (1, '<r:resume xmlns:r="urn:r" xmlns="urn:d" lang="en"><r:name>Ann &amp; Co</r:name><job from="2001-02-03">cook<!--c--></job>'
  '<job from="2005-01-01"><![CDATA[<chef>]]></job><note xmlns="">plain</note></r:resume>'), (2, NULL);
SELECT path, xpath(path, resume, '{{n,urn:r},{d,urn:d}}') FROM people, unnest(ARRAY['/n:resume/n:name/text()', '//d:job', '//job', '//note', '//@from', 'n:resume/n:*',
  'count(//d:job) div 4', '//d:job[2]/@from = "2005-01-01"', 'name(/*)', '//d:job[last()]/preceding-sibling::*/text()', '//comment() | //@lang', 'string(/)',
  '//*[local-name()=''name'']/text()', '(//d:job)[1]/../@*', '/', '//d:job[contains(., "chef") and @from]/text()']) path WHERE id = 1;
SELECT xpath_exists('//note', resume), xmlexists('//job' PASSING BY REF resume) FROM people ORDER BY id;
SELECT xpath('//x:a', '<a/>');
SELECT xpath('/a b', '<a/>');
SELECT xpath('/a', 'text');
SELECT xpath('/a', '<a/>', '{a,b}');

CREATE VIEW jobs AS
SELECT id, j.* FROM people, xmltable(xmlnamespaces('urn:d' AS d, 'urn:r' AS r), '//d:job' PASSING resume COLUMNS n FOR ORDINALITY, title varchar(9) PATH '.',
  since date PATH '@from' NOT NULL, name text PATH '../r:name', pay numeric DEFAULT 1 + 1, whole xml PATH 'node()', is_first int PATH 'not(preceding-sibling::d:job)') j;
SELECT * FROM jobs ORDER BY n;
SELECT * FROM xmltable('/a' PASSING '<a><b/><b/></a>' COLUMNS b text);
SELECT * FROM xmltable('/a' PASSING '<a/>' COLUMNS b text NOT NULL);
CREATE VIEW built AS
SELECT xmlroot(xmlelement(NAME "All", xmlattributes(id), xmlagg(xmlforest(title, n AS "N") ORDER BY n), xmlpi(NAME p, 'x')), VERSION '1.1', STANDALONE NO VALUE),
  xmlserialize(CONTENT xmlconcat(xmlparse(CONTENT 'a' PRESERVE WHITESPACE), '<b/>') AS varchar), xmlexists('/a' PASSING '<a/>'), xml 'a' IS DOCUMENT AS is_document
FROM jobs GROUP BY id;
ALTER VIEW jobs RENAME title TO role;
DO $$ BEGIN EXECUTE 'CREATE VIEW rebuilt AS ' || pg_get_viewdef('built'); EXECUTE 'CREATE VIEW rejobs AS ' || pg_get_viewdef('jobs'); END $$;
SELECT * FROM rebuilt;
SELECT count(*) FROM rejobs;
DROP VIEW rejobs, rebuilt, built, jobs;
DROP TABLE people;
