-- The ways in which people write numbers, dates and flags. Each macro gives NULL for any other text.

CREATE MACRO currency_pattern() AS '[A-Z]{0,2}\p{Sc}|kr\.?|zł|Kč|Rs\.?|AED|ARS|AUD|BRL|CAD|CHF|CLP|CNY|COP|CZK|DKK'
    || '|EGP|EUR|GBP|HKD|HUF|IDR|ILS|INR|JPY|KES|KRW|MXN|MYR|NGN|NOK|NZD|PHP|PKR|PLN|RMB|RON|RUB|SAR|SEK|SGD|THB|TRY|TWD'
    || '|UAH|USD|VND|ZAR';

-- One spelling for each currency, so that "€5" and "5 EUR" can be added.
CREATE MACRO currency_name(t) AS CASE upper(t)
    WHEN 'USD' THEN '$' WHEN 'US$' THEN '$' WHEN 'EUR' THEN '€' WHEN 'GBP' THEN '£' WHEN 'JPY' THEN '¥'
    WHEN 'INR' THEN '₹' ELSE nullif(upper(t), '') END;

-- Without a currency or per cent sign, and with the accountants' minus signs in front.
CREATE MACRO bare_number(t) AS t
    .replace('−', '-')
    .regexp_replace('^([-+(]?)(?:' || currency_pattern() || ')\pZ?', '\1')
    .regexp_replace('\pZ?(?:%|' || currency_pattern() || ')([-)]?)$', '\1')
    .regexp_replace('^\((.*)\)$|^(\d.*)-$', '-\1\2');

CREATE MACRO point_number(t) AS CASE
    WHEN regexp_full_match(t, '[-+]?(\d+|[1-9]\d{0,2}(([,''’\pZ]\d{3})+|(,\d\d)+,\d{3}))?(\.\d+)?([eE][-+]?\d+)?')
    THEN try_cast(regexp_replace(t, '[,''’\pZ]', '', 'g') AS DOUBLE) END;

CREATE MACRO comma_number(t) AS point_number(translate(t, ',.', '.,'));

CREATE MACRO truth(t) AS CASE
    WHEN lower(t) IN ('true', 'yes', 'y', 't', '1', '1.0') THEN 1
    WHEN lower(t) IN ('false', 'no', 'n', 'f', '0', '0.0') THEN 0 END;

CREATE MACRO zone_pattern() AS '(?: ?(?:Z|UTC|GMT|[CEMP][DS]T|[CEW]ES?T|BST|[IJK]ST|SGT|HKT|AE[DS]T|NZ[DS]T)?(?:[-+]\d\d?(?::?\d\d)?)?)'
    || '(?: ?\[?[A-Z]\pL+(?:/[-+\w]+)+\]?|\[UTC\])?';

-- Without the time of day, the zone or ordinal endings, and with one space between its parts.
CREATE MACRO bare_date(t) AS t
    .regexp_replace(
        '(?i)(?:,| at)?[T ]\d\d?:\d\d(?::\d\d(?:[.,]\d+)?)?(?: ?[AP]\.?M\.?)?' || zone_pattern() || '$|Z$|[-+]\d\d:\d\d$', '')
    .regexp_replace('(\d)(st|nd|rd|th)\b', '\1')
    .regexp_replace('[-/., ]+', ' ', 'g')
    .regexp_replace('(?i)\bsept\b', 'Sep');

-- The time of day at the end of a text. The sign of a zone cannot come before it.
CREATE MACRO time_parts(t) AS regexp_extract(
    t, '(?i)(?:^|[T ])(\d\d?):([0-5]\d)(?::([0-5]\d(?:[.,]\d+)?))?(?: ?([AP])\.?M\.?)?(' || zone_pattern() || ')$',
    ['hour', 'minute', 'second', 'half', 'zone']);

CREATE MACRO seconds_of_day(p) AS CASE WHEN try_cast(p.hour AS INTEGER) < 24 THEN
    3600 * CASE upper(p.half)
        WHEN 'A' THEN p.hour::INTEGER % 12 WHEN 'P' THEN p.hour::INTEGER % 12 + 12 ELSE p.hour::INTEGER END
    + 60 * p.minute::INTEGER + coalesce(try_cast(replace(p.second, ',', '.') AS DOUBLE), 0) END;

-- The moment in UTC of a time on the clocks of a zone.
CREATE MACRO in_utc(moment, zone) AS CASE
    WHEN regexp_matches(zone, '^\s*\pL{0,3}[-+]\d') THEN moment - to_minutes(
        if(regexp_matches(zone, '^\s*\pL*-'), -1, 1) * (
            60 * regexp_extract(zone, '[-+](\d\d?)', 1)::INTEGER
            + coalesce(try_cast(regexp_extract(zone, '[-+]\d\d?:?(\d\d)\b', 1) AS INTEGER), 0)))
    WHEN contains(zone, '/') THEN
        try(timezone('UTC', timezone(regexp_extract(zone, '\pL+(/[-+\w]+)+'), moment)))
    ELSE moment - to_minutes((60 * CASE upper(trim(zone))
        WHEN 'PST' THEN -8 WHEN 'PDT' THEN -7 WHEN 'MST' THEN -7 WHEN 'MDT' THEN -6 WHEN 'CST' THEN -6
        WHEN 'CDT' THEN -5 WHEN 'EST' THEN -5 WHEN 'EDT' THEN -4 WHEN 'BST' THEN 1 WHEN 'WEST' THEN 1
        WHEN 'CET' THEN 1 WHEN 'CEST' THEN 2 WHEN 'EET' THEN 2 WHEN 'EEST' THEN 3 WHEN 'JST' THEN 9
        WHEN 'KST' THEN 9 WHEN 'IST' THEN 5.5 WHEN 'SGT' THEN 8 WHEN 'HKT' THEN 8 WHEN 'AEST' THEN 10
        WHEN 'AEDT' THEN 11 WHEN 'NZST' THEN 12 WHEN 'NZDT' THEN 13 ELSE 0 END)::INTEGER) END;

CREATE MACRO day_number(d) AS strftime(d, '%Y%m%d')::INTEGER;

-- A date's magnitude is yyyymmdd, and its time of day is the fraction.
CREATE MACRO magnitude_of(moment) AS day_number(moment) + epoch(moment::TIME) / 86400;

-- The first moment of a magnitude's day, month or year, plus its time of day to the millisecond.
CREATE MACRO moment_of(n) AS
    try(make_date(floor(n / 10000)::INTEGER, greatest(floor(n)::BIGINT // 100 % 100, 1),
        greatest(floor(n)::BIGINT % 100, 1))) + to_milliseconds(round((n - floor(n)) * 86400000)::BIGINT);

CREATE MACRO plain_date(t) AS CASE
    WHEN regexp_full_match(t, '\d{4} \d\d? \d\d?') THEN day_number(try_strptime(t, '%Y %m %d'))
    WHEN regexp_full_match(t, '\d\d? \pL{3} \d\d') THEN day_number(try_strptime(t, '%d %b %y'))
    WHEN regexp_full_match(t, '\pL{3} \d\d? \d\d') THEN day_number(try_strptime(t, '%b %d %y'))
    WHEN regexp_full_match(t, '\pL{3,9} \d{4}') THEN day_number(try_strptime(t, ['%b %Y', '%B %Y'])) - 1
    WHEN regexp_matches(t, '\pL{3}.*\d{4}|^\d{4} \pL{3}') THEN day_number(try_strptime(
        regexp_replace(t, '(?i)^(mon|tue|wed|thu|fri|sat|sun)\pL* ', ''),
        ['%d %b %Y', '%d %B %Y', '%b %d %Y', '%B %d %Y', '%Y %b %d', '%Y %B %d'])) END;

CREATE MACRO month_date(t) AS CASE
    WHEN regexp_full_match(t, '[12]\d{3}-(0[1-9]|1[0-2])') THEN replace(t, '-', '')::INTEGER * 100 END;

CREATE MACRO ordered_date(t, long, short) AS CASE
    WHEN regexp_full_match(t, '\d\d? \d\d? \d{4}') THEN day_number(try_strptime(t, long))
    WHEN regexp_full_match(t, '\d\d? \d\d? \d\d') THEN day_number(try_strptime(t, short)) END;

-- Unix time from 1979 to 2099, in seconds, milliseconds, microseconds or nanoseconds.
CREATE MACRO unix_microseconds(n) AS CASE
    WHEN n BETWEEN 3e8 AND 41e8 THEN n * 1e6 WHEN n BETWEEN 3e11 AND 41e11 THEN n * 1e3
    WHEN n BETWEEN 3e14 AND 41e14 THEN n WHEN n BETWEEN 3e17 AND 41e17 THEN n / 1e3 END::BIGINT;

-- A number that is a date if its heading says so: a year, a spreadsheet's count of days, yyyymmdd or Unix time.
CREATE MACRO numeric_date(n) AS CASE
    WHEN n = floor(n) AND abs(n) < 2200 THEN n * 10000
    WHEN n BETWEEN 2200 AND 80000 THEN magnitude_of(TIMESTAMP '1899-12-30' + to_seconds(round(n * 86400)))
    WHEN n BETWEEN 1e7 AND 22e6 THEN day_number(try_strptime(n::BIGINT::TEXT, '%Y%m%d'))
    ELSE magnitude_of(make_timestamp(unix_microseconds(n))) END;

-- Every reading of each row's `text`. Most texts are ruled out by the first, cheap test.
CREATE MACRO readings_of(name) AS TABLE
    WITH short AS (
        SELECT *, CASE
            WHEN strlen(text) <= 72 AND regexp_matches(text,
                '^[^\pL\d]{0,3}(?:(?:' || currency_pattern() || ')[^\pL\d]{0,2})?\d|(?i)^(\pL+,? )?(jan|feb|mar|apr|'
                || 'may|jun|jul|aug|sep|oct|nov|dec|mon|tue|wed|thu|fri|sat|sun)\pL*[-., ]+\d') THEN text
        END AS digits
        FROM query_table(name)
    ), bare AS (
        SELECT *, bare_number(digits) AS numeral, bare_date(digits) AS day, time_parts(digits) AS time FROM short
    )
    SELECT * EXCLUDE (digits, numeral, day, time),
        point_number(numeral) AS point,
        comma_number(numeral) AS comma,
        CASE WHEN numeral <> digits THEN currency_name(regexp_extract(digits, currency_pattern())) END AS currency,
        -- A leading zero often marks a code, as in 007.
        coalesce(regexp_full_match(digits, '0\d+'), false) AS is_padded,
        coalesce(plain_date(day), month_date(digits)) AS date,
        ordered_date(day, '%d %m %Y', '%d %m %y') AS day_first,
        ordered_date(day, '%m %d %Y', '%m %d %y') AS month_first,
        regexp_full_match(day, '(\d\d? \w+|\pL{3} \d\d?) \d\d') AS has_short_year,
        seconds_of_day(time) AS seconds,
        nullif(time.zone, '') AS zone,
        coalesce(point, comma, date, day_first, month_first) IS NOT NULL AND NOT is_padded AS is_measured,
        truth(text) AS truth,
        -- Marks of a missing number or date. Among texts they are texts: NA is a country's code.
        regexp_full_match(text, '(?i)n[/.]?a\.?|nan|none|null|nil|unknown|tb[acd]|[-–—?.]+') AS is_gap
    FROM bare;
