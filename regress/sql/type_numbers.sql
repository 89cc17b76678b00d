-- Input, output, arithmetic and casts of the numbers, at their edges.
\set VERBOSITY sqlstate
\pset null NULL
\a
\t
SELECT ' 12 '::int2, '+7'::int4, '0x1F'::int4, '-0b101'::int8, '0o17'::int4, '1_000'::int4, '007'::int4, '-9223372036854775808'::int8, '0_1'::int;
SELECT v, pg_input_is_valid(v, 'int2'), pg_input_is_valid(v, 'numeric'), pg_input_is_valid(v, 'float8'), pg_input_is_valid(v, 'bool'), pg_input_is_valid(v, 'oid')
FROM unnest(ARRAY['', ' ', '1 2', '32768', '-32768', '1.', '.5', '.', '1e5', '1e', '_1', '1__0', '--1', 'nan', '-inf', 'infinity', '1e400', '1e-400', 'y', 'of', 'o', 'TRUE ', '1', '+']) v ORDER BY v;
SELECT '1e200000'::numeric;
SELECT 1e15::float8, 123456789012345::float8, 0.0001::float8, 0.00001::float8, 1e6::float4, 123456::float4, 0.1::float4, 0.1::float4::float8, '-0'::float8, 5e-324::float8, 0.0001::float4;
SET extra_float_digits = 0;
SELECT 0.1::float8 + 0.2, 1e15::float8, 1 / 3::float4, 100000::float8, 1e-5::float8, 'nan'::float8;
RESET extra_float_digits;
SELECT 1 / 3.0, 10 / 3.0, 100000 / 3.0, 1 / 30000.0, 2 / 7e20, 1e20 / 7, 0 / 5.00, 9999 / 10000.0, 0.001 / 0.003, 1.000000000000000000001 / 3, -5 / 2.0;
SELECT 12345678901234567890123456789012345678 * 98765432109876543210987654321098765432, 1e38 + 1e38 + 1e38 + 1e38, -1e40 % 7, 5.25 % -2, 1e-30 - 1e30;
SELECT x, y, x + y, x - y, x * y, x / nullif(y, 0), x % nullif(y, 0), x < y, x = y
FROM unnest('{NaN,inf,-inf,0,-4.2}'::numeric[]) x, unnest('{NaN,inf,0,3}'::numeric[]) y ORDER BY x, y;
SELECT x FROM unnest('{1e40,-1e40,1.0000000000000000000001,1,0.99999999999999999999999,-1.0000000000000000000001,-1,0,1e-40,NaN,inf,-inf,12345678901234567890.5}'::numeric[]) x ORDER BY x;
SELECT round(2.5), round(-2.5), round(2.5::float8), round(1234.567, -2), round(1.5, 5), trunc(-1.99), ceil(-0.5), floor(-0.5), round(5e40, -41), ceil(-0.5::float8), sign(-0.0), round(0.5, -1);
SELECT 99.995::numeric(5, 2), 1234::numeric(2, -2), 0.00123::numeric(2, 4), 'NaN'::numeric(3, 1), 0::numeric(1, 1);
SELECT 999.995::numeric(5, 2);
SELECT 'inf'::numeric(5, 2);
SELECT 'NaN'::numeric::int;
SELECT 2147483647.5::int;
SELECT 1e19::float8::int8;
SELECT 1e39::float8::float4;
SELECT 1e-50::float8::float4;
SELECT 1.1::float4::numeric, (1 / 3::float8)::numeric, 1e300::float8::numeric = 1e300, 16777217::float4, (-9223372036854775808)::numeric::int8, 0.5::float8::int, 1.5::float4::int2;
SELECT sqrt(2::numeric), sqrt(1e20), sqrt(0.0001), sqrt(123456789.123), sqrt(0.0), exp(0.0), exp(10.5), exp(-10.5), exp(100::numeric);
SELECT ln(10.0), ln(1.0), ln(1.0001), ln(0.5), ln(1e50), log(100.0), log(2::numeric), log(0.001), log(3.0, 100.0), log(1.01, 1e10);
SELECT 2.0 ^ 0.5, 10.0 ^ -3, 1.05 ^ 30, 2::numeric ^ 100, (-2.0) ^ 3, 0.0 ^ 2, 0.0 ^ 0.5, 5.0 ^ 0, 0.5 ^ 100, 12.3 ^ 45.6, 1.000001 ^ 1000000, 10.0 ^ 2, 10::numeric ^ 20;
SELECT 0.0 ^ -1;
SELECT (-8.0) ^ 0.5;
SELECT ln(0);
SELECT sqrt(-1);
SELECT exp(1000::float8);
SELECT 10::float8 ^ 400;
SELECT exp(x), ln(x), log(x), x ^ 1.7, 1.1 ^ x, sqrt(x) FROM unnest('{0.3,1,2,7.5,10,27,100.5}'::float8[]) x ORDER BY x;
SELECT sin(x), cos(x), tan(x), atan(x), asin(x / 101), acos(x / 101), atan2(x, -3) FROM unnest('{-0.3,0,1,2,3.141592653589793,7.5,100.1}'::float8[]) x ORDER BY x;
SELECT x, sind(x), cosd(x), tand(x), cotd(x) FROM unnest('{0,10,30,45,60,90,135,180,270,-30,400}'::float8[]) x ORDER BY x;
SELECT asind(1), acosd(-1), acosd(0), atand(-1), atan2d(-1, -1), degrees(pi()), sinh(0.5), cosh(1), tanh(2), asinh(2), acosh(2);
SELECT asin(2);
SELECT sin('inf'::float8);
SELECT gcd(-4, 6), lcm(-4, 6), gcd(0, 0), gcd(1.5, 2.25), lcm(1.5, 2.25), div(-7.5, 2), mod(-7, 3), factorial(25), min_scale(100.0), trim_scale(100.00), scale('NaN'::numeric);
SELECT gcd(-2147483648, 0);
SELECT width_bucket(x, 10, 0, 5), width_bucket(x::float8, 0, 10, 5) FROM unnest('{-1,0,2,9.99,10,11}'::numeric[]) x ORDER BY x;
SELECT 1::int2 << 15, 1 << 31, -1::int8 >> 70, ~5::int2, 5 # 3, @ -4.5, 7::int2 / 2::int8, pg_typeof(1::int2 + 1::int4), pg_typeof(1::float4 * 2), pg_typeof(1::float4 * 2::float4), pg_typeof(2 ^ 2);
SELECT - (-32768)::int2;
SELECT 4611686018427387904 * 2;
SELECT (-4611686018427387904) * 2, 3037000499 * 3037000499, 2147483646 + 1, (-2147483647) - 1;
SELECT 1.0::float8 / 0;
SELECT 1e-300::float8 * 1e-300::float8;
SELECT true::int, 2::bool, true::text, 'a'::"char"::int, 65::"char", (-1)::oid, 4294967295::oid::int, 1.5::text || 1e10::float8;
SELECT setseed(0.25);
SELECT random(), random(1, 100), random(1, 10000000000);
SELECT pg_size_pretty(n) FROM unnest('{0,10239,10240,1048576,10485247,10485248,-123456789012,9000000000000000000}'::int8[]) n ORDER BY n;
SELECT generate_series(0.1, 1, 0.45), generate_series(9223372036854775806, 9223372036854775807) ORDER BY 1;
SELECT generate_series(1, 2, 0);

-- Sums stay exact across batches, scales and groups, few or many.
CREATE TABLE amounts AS
SELECT n, n % 5 AS few, n % 1000 AS many, (n * 7919 % 1000 - 500) * 18014398509481983 AS big, (n * 0.37 - 999)::numeric(9, 2) AS price,
       CASE n % 3 WHEN 0 THEN n * 1e25 WHEN 1 THEN n / 8.0 END AS mixed, (n % 64 / 4.0)::float8 AS quarter, n * interval '7 hours' AS span
FROM generate_series(1, 10000) n DISTRIBUTED BY (n);
SELECT few, sum(n), sum(big), sum(price), sum(mixed), avg(big), avg(price), avg(mixed), min(mixed), max(mixed), min(price), sum(quarter), avg(span) FROM amounts GROUP BY few ORDER BY few;
SELECT sum(abs(a)), sum(b), max(c), sum(d) FROM (SELECT sum(big) a, sum(price * price * price * price) b, min(mixed) c, count(mixed) d FROM amounts GROUP BY many) t;
SELECT sum(big), sum(abs(big)), var_samp(big), stddev(price), var_pop(n), round(stddev_pop(quarter)::numeric, 9), round(corr(n, quarter)::numeric, 9), bit_xor(n) FROM amounts;
SELECT sum(n), avg(n), min(n), var_samp(n), stddev(quarter), regr_count(n, n), mode() WITHIN GROUP (ORDER BY n), bool_or(n > 0) FROM amounts WHERE n < 0;
SELECT var_samp(n), var_pop(n), stddev_pop(quarter), covar_pop(n, n), regr_slope(n, n) FROM amounts WHERE n = 1;
SELECT percentile_cont(ARRAY[0, 0.333, NULL, 1]) WITHIN GROUP (ORDER BY quarter), percentile_disc(0.9) WITHIN GROUP (ORDER BY price DESC),
       percentile_cont(0.1234) WITHIN GROUP (ORDER BY span), mode() WITHIN GROUP (ORDER BY quarter) FROM amounts;
SELECT percentile_cont(1.5) WITHIN GROUP (ORDER BY n) FROM amounts;
SELECT sum(x), avg(x), max(x), min(x), variance(x) FROM unnest('{1,NaN,inf}'::numeric[]) x;
SELECT sum(x), max(x), min(x), variance(x) FROM unnest('{1,inf}'::float8[]) x;

-- The shortest text is never halfway between two floats.
SELECT 1e23::float8, -2e23::float8, 1e22::float8, 9e9::float4, 3e9::float4, '0x1F'::float8;
SELECT '00_7'::int, '-010'::int, '2'::numeric('3', 1);
SELECT '00x7'::int;
-- Input at the edges of what fits one word, and two.
SELECT t, pg_input_is_valid(t, 'bigint') AS is_bigint, t::numeric FROM unnest(ARRAY[
    '9223372036854775807', '9223372036854775808', '-9223372036854775808', '-9223372036854775809', '9999999999999999999', '18446744073709551617',
    ' +0009 ', '-0.00000000000000000000', '0.30000000000000004', '1234567890123456789.', '-.12345678901234567890', repeat('9', 38), repeat('9', 20) || '.' || repeat('9', 19)]) t;
SELECT '12345678901234567890.1.2'::numeric;
