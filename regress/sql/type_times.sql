-- Input, output and arithmetic of dates, times and intervals.
\set VERBOSITY sqlstate
\pset null NULL
\a
\t
SELECT v, v::date FROM unnest(ARRAY['1999-01-08', 'January 8, 1999', '1/8/1999', '01/02/03', '1999-Jan-08', 'Jan-08-1999', '08-Jan-1999', '08-Jan-99', '19990108', '990108', '1999.008',
  'J2451187', 'January 8, 99 BC', '8 jan 1999', '1999 jan 8', 'epoch', '-infinity', '2020-02-29T10:00:00+05', 'Fri Jan 8 1999', '5874897-12-31', '4714-11-24 BC', ' 2001-1-2 ', '2001-02-03 +01', '2001/02/03']) WITH ORDINALITY t(v, n) ORDER BY n;
SELECT v, (pg_input_error_info(v, 'date')).sql_error_code, (pg_input_error_info(v, 'timestamptz')).sql_error_code, (pg_input_error_info(v, 'time')).sql_error_code
FROM unnest(ARRAY['', 'x', '2021-02-29', '2021-13-01', '0000-01-01', '5874898-01-01', '294277-01-01', '2021-01', '12:00', '24:00:01', '2021-01-01 25:00', '2021-01-01 10:00+16',
  '2021-01-01 10:00 Mars/Base', '2021-01-01 13:00 pm', '2021-01-01 2021-01-02', '18/1/1999', '10:61', '1', 'today', '99999999999-01-01']) WITH ORDINALITY t(v, n) ORDER BY n;
SELECT v, v::timestamp, v::timestamptz FROM unnest(ARRAY['2001-02-03 04:05:06.7891236', '2001-02-03T04:05:06Z', '2001-02-03 04:05 PM PST', '20010203T040506', '20010203 040506-0800', '2001-02-03 24:00',
  '2001-02-03 23:59:60', 'Sat Feb 3 04:05:06 2001 EST', '2001-07-03 12:00 America/New_York', '2001-02-03 04:05:06+05:30:15', '0044-03-15 12:00 BC', '2001-02-03 12:00 am', 'infinity',
  '2001-02-03 04:05:06 UTC+3', '2001-02-03 4:5:6.5 -3', '2001-02-03 allballs', '1883-01-01 europe/paris']) WITH ORDINALITY t(v, n) ORDER BY n;
SELECT v::time, v::timetz FROM unnest(ARRAY['04:05', '040506', '04:05:06.789-8', '4:05 PM', '24:00', '2003-04-12 04:05:06 America/New_York', '04:05 PST', 'allballs', 'T040506.5', '040506-08']) WITH ORDINALITY t(v, n) ORDER BY n;
CREATE TABLE spans AS SELECT n, v::interval FROM unnest(ARRAY['0', '1', '1.5 days', '1.55 years', '1.5 mons', '-1.5 weeks', '1 2:03:04', '1-2', '-1-2 +3 -4:05:06.7', '@ 1 day 2 hours ago', '100:00', '1 millennium 2 decades',
  'P1Y2M3DT4H5M6.5S', 'P0001-02-03T04:05:06', 'PT-1H', 'P2W', '1 mon -1 sec', '-1 day', '3 ms 4 us', '1h30m', '2:03.5', 'infinity', '1 day 1 sec', '-0.5 sec', '1 year 1 min']) WITH ORDINALITY t(v, n) DISTRIBUTED BY (n);
SELECT v, -v, v * 2.5, v / 7, justify_interval(v), justify_hours(v), extract(epoch FROM v), extract(second FROM v), date_trunc('hour', v) FROM spans ORDER BY n;
SELECT n FROM spans ORDER BY v, n;
SET IntervalStyle = sql_standard;
SELECT v, v::text::interval = v FROM spans ORDER BY n;
SET IntervalStyle = iso_8601;
SELECT v, v::text::interval = v FROM spans ORDER BY n;
SET IntervalStyle = postgres_verbose;
SELECT v, v::text::interval = v FROM spans ORDER BY n;
RESET IntervalStyle;
SELECT v, (pg_input_error_info(v, 'interval')).sql_error_code FROM unnest(ARRAY['', 'day', '1 day 1 day', '1 fortnight', '2147483648 days', '1-12', '1:60', 'P', 'P1X', '1 2', '178956971 years', 'ago 1 day']) WITH ORDINALITY t(v, n) ORDER BY n;
SELECT interval '1' year, interval '90' day, interval '1 2' day to hour, interval '1:30' minute to second, interval '1 day 2:03:04.567' minute, interval(1) '1.26 sec', '13 mons'::interval year, interval '1-2' year to month;
SELECT '2001-01-01 10:00:00.567'::timestamp(1), '23:59:59.9'::time(0), '10:00:00.55+02'::timetz(1), '1990-01-01 10:00:00.5'::timestamptz(0);
SET TimeZone = 'Europe/Berlin';
SET DateStyle = 'Postgres, DMY';
SELECT date '01/02/03', timestamp '2001-02-03 04:05:06.5', timestamptz '2001-07-03 04:05 UTC', timestamp '0044-03-15 BC';
SET DateStyle = 'SQL, MDY';
SELECT date '2001-02-03', timestamptz '2001-02-03 04:05 UTC';
SET DateStyle = German;
SELECT date '3.2.2001', timestamptz '2001-02-03 04:05 UTC';
SET DateStyle = 'ISO, YMD';
SELECT date '01/02/03', timestamptz '1800-01-01 UTC', timestamptz '2021-03-28 02:30', timestamptz '2021-10-31 02:30', timestamptz '2200-07-01 12:00';
SELECT t + '1 day', t + '24 hours', t - interval '1 mon', date_trunc('day', t + '30 hours'), t::date, t::timetz, extract(timezone FROM t) FROM (VALUES (timestamptz '2021-03-27 12:00')) v(t);
SELECT generate_series(timestamptz '2021-10-30', '2021-11-01', '1 day') ORDER BY 1;
SET TimeZone = -3.5;
SELECT current_setting('TimeZone'), timestamptz '2001-01-01 00:00Z';
SET TIME ZONE INTERVAL '+05:45' HOUR TO MINUTE;
SELECT timestamptz '2001-01-01 00:00Z';
SET TimeZone = 'CET-1CEST,M3.5.0,M10.5.0/3';
SELECT timestamptz '2001-01-01 00:00Z', timestamptz '2001-07-01 00:00Z';
SET TimeZone = 'us/eastern';
SELECT current_setting('TimeZone'), timestamptz '2001-07-01 00:00Z';
SET TimeZone = 'Nowhere';
RESET TimeZone;
RESET DateStyle;
SELECT t AT TIME ZONE 'PST', t AT TIME ZONE '+03', t AT TIME ZONE 'Asia/Kolkata', t AT TIME ZONE interval '-02:30', t::timestamp AT TIME ZONE 'EST5EDT', timetz '10:00+02' AT TIME ZONE 'UTC', t AT LOCAL
FROM (VALUES (timestamptz '2020-06-01 12:00')) v(t);
SELECT u, extract(epoch FROM date_trunc(u, t)), date_trunc(u, t - interval '2500 years'), date_part(u, t), date_part(u, t - interval '2500 years'), date_part(u, interval '1234 years 5 mons 16 days 7:08:09.123456')
FROM unnest('{microseconds,milliseconds,second,minute,hour,day,month,quarter,year,decade,century,millennium}'::text[]) u, (VALUES (timestamp '2000-08-17 13:14:15.678901')) v(t) ORDER BY u;
SELECT extract(dow FROM t), extract(isodow FROM t), extract(doy FROM t), extract(week FROM t), extract(isoyear FROM t), extract(julian FROM t), extract(julian FROM t::date), extract(milliseconds FROM t), extract(year FROM t::date)
FROM unnest('{2005-01-01 06:00,2008-12-29,2000-12-31,2100-12-31,2101-01-01,0001-12-31 BC,infinity}'::timestamp[]) t ORDER BY t;
SELECT count(*), sum(extract(year FROM d) * (d - '2000-01-01')), sum(extract(week FROM d) * extract(day FROM d)), bool_and(d::text::date = d) FROM (SELECT date '1580-01-01' + n AS d FROM generate_series(0, 200000, 3) n) t;
SELECT extract(hour FROM date '2001-01-01');
SELECT extract(nonsense FROM now());
SELECT extract(timezone FROM timestamp '2001-01-01');
SELECT date_trunc('week', interval '1 day');
SELECT age(timestamp '2020-03-01', '2020-01-31 12:00'), age(timestamp '2019-01-15', '2020-03-31'), timestamp '2020-03-01' - '2019-01-31 12:00', time '01:00' - interval '2 hours', time '05:00' - time '07:30', date '2001-01-01' + time '03:00',
       date '2020-02-29' + interval '1 year', date '2001-01-01' + timetz '03:00+02', timestamp 'infinity' - timestamp '2001-01-01', date 'infinity' + 1, date '2001-01-01' < timestamptz '2001-01-01 01:00';
SELECT timestamp '294276-12-31' + interval '1 day';
SELECT date '5874897-12-31' + 1;
SELECT date '5874897-12-31'::timestamp;
SELECT interval '2147483647 days' * 2;
SELECT interval 'infinity' - interval 'infinity';
SELECT interval '1 day' / 0;
SELECT make_date(-44, 3, 15), make_interval(1, 2, 3, 4, 5, 6, 7.5), make_interval(secs => 1.25, years => 2), make_timestamptz(2001, 1, 1, 0, 0, 0, '+02'), to_timestamp(-1.5), to_timestamp('inf'), date_bin('7 days', timestamp '1999-12-01', '2000-01-03');
SELECT make_date(2001, 2, 29);
SELECT date_bin('1 month', now(), now());
SELECT (a, b) OVERLAPS (c, d) FROM (VALUES (1, time '1:00', time '2:00', time '2:00', time '3:00'), (2, '1:00', '1:00', '1:00', '1:00'), (3, '3:00', '1:00', '2:00', NULL), (4, '1:00', NULL, '2:00', '3:00'), (5, '1:00', '2:00', NULL, '3:00')) t(n, a, b, c, d) ORDER BY n;

SELECT timestamptz '2010-07-01 12:00 MSK', timestamptz '2013-07-01 12:00 MSK', timestamptz '2010-07-01 12:00 VET', timestamptz '2020-07-01 12:00 CHAST';
SELECT extract(quarter FROM interval '-7 months'), to_char(interval '-2 months', 'RM'), to_timestamp('09 JSTx', 'HH24 TZ"x"');
-- Offsets after ISO 8601's usual form.
SET timezone = 'Asia/Tokyo';
SELECT t, t::timestamptz, t::timestamp FROM unnest(ARRAY[
    '2024-03-01T01:02:03Z', '2024-03-01T01:02:03.5-03:30', '0001-01-01 00:00:00.000001+15', '2024-03-01 01:02:03+0530', '2024-03-01 24:00:00-01', '2024-03-01 01:02:03.1234567Z']) t;
SELECT pg_input_is_valid('2024-03-01 01:02:03' || zone, 'timestamptz') FROM unnest(ARRAY['+16', '+01:60', 'Z:1', '+', '-1x']) zone;
RESET timezone;
