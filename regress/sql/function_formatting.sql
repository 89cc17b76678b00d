-- to_char, to_date, to_timestamp, to_number and format.
\set VERBOSITY sqlstate
\pset null NULL
\a
\t
SELECT f, to_char(timestamptz '2021-01-03 15:04:05.678901', f), to_char(timestamp '0044-03-15 00:00 BC', f) FROM unnest(ARRAY['YYYY-MM-DD HH24:MI:SS.MS US FF2', 'Y,YYY YYY YY Y IYYY IY CC Q', 'MONTH|Month|month|MON|Mon|mon', 'DAY|Day|dy|FMDay|TMMonth',
  'DDD IDDD D ID W WW IW J SSSS', 'HH HH12 am P.M. BC b.c. RM|FMrm', 'FMDDth FMMMTH FMHH24 FMYYYY', 'TZ|tz|TZH:TZM|OF', '"Year" YYYY \"x\" "a\"b"', 'yyyy-mm-dd"T"hh24']) WITH ORDINALITY t(f, n) ORDER BY n;
SELECT to_char(interval '1 year 2 mons 3 days 27:04:05', 'YYYY MM DD HH24 HH MI SS DDD'), to_char(interval '-1 day -02:03', 'DD HH24:MI'), to_char(date '2020-05-01', 'Mon YYYY'), to_char(time '13:05', 'HH:MI AM'), to_char(now(), ''), to_char(timestamp 'infinity', 'Y');
SELECT to_char(interval '1 day', 'Day');
SELECT v, f, to_timestamp(v, f) FROM (VALUES (1, '20010203', 'YYYYMMDD'), (2, '2001 - 2 - 3', 'YYYY-MM-DD'), (3, '3 february 01', 'DD Month YY'), (4, '12:30 AM', 'HH:MI AM'), (5, '2006-42-4', 'IYYY-IW-ID'), (6, '2020 366', 'YYYY DDD'),
  (7, '2451187', 'J'), (8, '2001-02-03 04:05:06.7', 'YYYY-MM-DD HH24:MI:SS.MS'), (9, '2001-02-03 04:05 -03:30', 'YYYY-MM-DD HH24:MI TZH:TZM'), (10, '44 BC', 'YYYY BC'), (11, '2001-02-03T04', 'YYYY-MM-DD"T"HH24'), (12, '2001', 'YYYY-MM-DD'),
  (13, '97/Feb/16', 'YY/Mon/DD'), (14, '21 05', 'CC YY'), (15, '2001 XI 5th', 'YYYY RM DDth'), (16, 'Mon, 5 Nov 2001 10 EST', 'Dy, DD Mon YYYY HH24 TZ'), (17, '1,999 3600', 'Y,YYY SSSS'), (18, '2001-02-03 10 +02', 'YYYY-MM-DD HH24 OF'),
  (19, '2000    JUN', 'YYYY MON'), (20, '2001-02-03 04:05:06.123456', 'YYYY-MM-DD HH24:MI:SS.FF2'), (21, '2000 -10', 'YYYY TZH')) t(n, v, f) ORDER BY n;
SELECT to_date('2001-02-30', 'YYYY-MM-DD');
SELECT to_date('2001-xx-01', 'YYYY-MM-DD');
SELECT to_date('2001 Foo', 'YYYY Mon');
SELECT to_timestamp('13', 'HH');
SELECT to_timestamp('24', 'HH24');
SELECT to_date('2001 5 3', 'YYYY IW DD');
SELECT f, string_agg('[' || to_char(x, f) || ']', '' ORDER BY x) FROM unnest('{-1234.5,-0.1,0,0.5,12,485,148.567,1e7}'::numeric[]) x,
  unnest(ARRAY['999', '0999', '9,999.99', 'FM9,999.99', 'FM9990.00', 'FM999.009', '.99', '0.9', 'S9999', '9999S', 'S9999.9', 'FM9999.9S', '9999MI', 'FM9999MI', 'MI9999', 'PL9999', 'SG9999', '9SG999', '9999PR', 'FM9999.9PR',
    'L999G999D99', '9999th', 'FM9999TH', 'RN', 'FMrn', '9999V99', '9.99EEEE', '"n="9 9 9 9', '9999.', 'FM00000', '999,999,999', '$9999.99', '90.99%', 'FM9999.']) WITH ORDINALITY t(f, n) GROUP BY n, f ORDER BY n;
SELECT to_char(2.675::float8, '9.99'), to_char(125.8::real, '999D9'), to_char(12, '99.99'), to_char(1e20::float8, '9.9EEEE'), to_char(-5::int8, 'FM000'), to_char('NaN'::numeric, '999'), to_char(1, ''), to_char(0.1::float8, '0.99999999999999999999');
SELECT to_char(1, '9.9.9');
SELECT v, to_number(v, f) FROM (VALUES (1, '-34,338,492.654', '99G999G999D999'), (2, '<564646.65>', '999999.99PR'), (3, '5.01-', 'FM9.999S'), (4, '$1,234.56', 'L9,999.99'), (5, '1234', '99'), (6, ' 42', '999'), (7, '1.239', '9.99'),
  (8, '42nd', '99th'), (9, '1234', '99V99'), (10, '12', '9,999'), (11, '-.01', 'S9.99'), (12, '5 4 4', '9 9 9'), (13, '1,234', '99999'), (14, '12.5', '999.99')) t(n, v, f) ORDER BY n;
SELECT to_number('abc', '999');
SELECT format('%s|%I|%L|%L|%%|%s', 'a b', 'select', E'it''s\\', NULL, NULL), format('%3$s %s %1$5s|%-5s|%*s|', 1, 2, 3, 4) IS NULL;
SELECT format('%2$s %1$5s|%-5s|%*s|', 1, 2, -3, 4), format(NULL), format('%s %s', VARIADIC ARRAY[1, 2]), format('%s', true), format('%*2$s|', 1, 4, 5);
SELECT format('%s');
SELECT format('%d', 1);
SELECT format('%I', NULL);

SELECT to_number('-1,250.75', '0000'), to_number('<5', '99'), to_number('<5>', '9PR'), to_number('12.5-', '99.9MI'), to_number('7-', '9S');
SELECT to_char(2.5::float8, '9'), to_char(2.5, '9'), to_char(0.25, 'S.99');
