-- What the generated suites share. Every value follows from its row's number.
CREATE TEMP MACRO unit(n, salt) AS (hash(n * 31 + salt) % 1000000007) / 1000000007.0::DOUBLE;
CREATE TEMP MACRO skewed(n, salt, size, steepness) AS floor(size * pow(unit(n, salt), steepness))::BIGINT;
CREATE TEMP MACRO sparse(n) AS (hash(n) >> 1)::BIGINT;
CREATE TEMP MACRO word(n) AS
  ['ka', 'lo', 'mi', 'ne', 'su', 'tra', 've', 'zo'][n % 8 + 1] || ['ban', 'cor', 'del', 'fin', 'gar', 'hul', 'pex'][n // 8 % 7 + 1] || (n // 56)::VARCHAR;
CREATE TEMP MACRO address(n) AS 'https://www.' || word(n % 997) || '.example/' || word(n // 13) || '/' || n::VARCHAR;
