-- The ways in which people write numbers, dates and flags. Each macro gives NULL for any other text.

-- Without a currency or per cent sign, and with the accountants' minus signs in front.
CREATE MACRO bare_number(t) AS t
    .replace('−', '-')
    .regexp_replace('^\((.*)\)$|^(\d.*)-$', '-\1\2')
    .regexp_replace('^([-+]?)[$€£¥]\pZ?|\pZ?[$€£¥%]$', '\1');

-- A leading zero marks a code, so 007 is no number.
CREATE MACRO point_number(t) AS CASE
    WHEN regexp_full_match(
        t, '[-+]?(0|[1-9]\d*|[1-9]\d{0,2}(([,''’\pZ]\d{3})+|(,\d\d)+,\d{3}))?(\.\d+)?([eE][-+]?\d+)?')
    THEN try_cast(regexp_replace(t, '[,''’\pZ]', '', 'g') AS DOUBLE) END;

CREATE MACRO comma_number(t) AS point_number(translate(t, ',.', '.,'));

CREATE MACRO truth(t) AS CASE
    WHEN lower(t) IN ('true', 'yes', 'y', 't', '1', '1.0') THEN 1
    WHEN lower(t) IN ('false', 'no', 'n', 'f', '0', '0.0') THEN 0 END;

-- Without the time of day or ordinal endings, and with one space between its parts.
CREATE MACRO bare_date(t) AS t
    .regexp_replace('(?i),?[T ]\d\d?:\d\d(:\d\d([.,]\d+)?)? ?([AP]M)? ?(Z|UTC|[-+]\d\d(:?\d\d)?)?$|Z$', '')
    .regexp_replace('(\d)(st|nd|rd|th)\b', '\1')
    .regexp_replace('[-/., ]+', ' ', 'g')
    .regexp_replace('(?i)\bsept\b', 'Sep');

CREATE MACRO day_number(d) AS year(d) * 10000 + month(d) * 100 + day(d);

CREATE MACRO plain_date(t) AS CASE
    WHEN regexp_full_match(t, '\d{4} \d\d? \d\d?') THEN day_number(try_strptime(t, '%Y %m %d'))
    WHEN regexp_full_match(t, '\d\d? \pL{3} \d\d') THEN day_number(try_strptime(t, '%d %b %y'))
    WHEN regexp_full_match(t, '\pL{3,9} \d{4}') THEN day_number(try_strptime(t, ['%b %Y', '%B %Y'])) - 1
    WHEN regexp_matches(t, '\pL{3}.*\d{4}|^\d{4} \pL{3}') THEN day_number(try_strptime(
        regexp_replace(t, '(?i)^(mon|tue|wed|thu|fri|sat|sun)\pL* ', ''),
        ['%d %b %Y', '%d %B %Y', '%b %d %Y', '%B %d %Y', '%Y %b %d', '%Y %B %d'])) END;

CREATE MACRO month_date(t) AS CASE
    WHEN regexp_full_match(t, '[12]\d{3}-(0[1-9]|1[0-2])') THEN replace(t, '-', '')::INTEGER * 100 END;

CREATE MACRO ordered_date(t, long, short) AS CASE
    WHEN regexp_full_match(t, '\d\d? \d\d? \d{4}') THEN day_number(try_strptime(t, long))
    WHEN regexp_full_match(t, '\d\d? \d\d? \d\d') THEN day_number(try_strptime(t, short)) END;

-- A number that is a date if its heading says so: a year, yyyymmdd, or a spreadsheet's count of days.
CREATE MACRO numeric_date(n) AS CASE
    WHEN n = floor(n) AND abs(n) < 2200 THEN n * 10000
    WHEN n BETWEEN 2200 AND 80000 THEN day_number(DATE '1899-12-30' + floor(n)::INTEGER)
    WHEN n BETWEEN 1e7 AND 22e6 THEN day_number(try_strptime(n::BIGINT::TEXT, '%Y%m%d')) END;

-- Every reading of each row's `text`. Most texts are ruled out by the first, cheap test.
CREATE MACRO readings_of(name) AS TABLE
    WITH short AS (
        SELECT *, CASE
            WHEN strlen(text) <= 40 AND regexp_matches(text,
                '(?i)^[^\pL\d]{0,3}\d|^(\pL+,? )?(jan|feb|mar|apr|may|jun|'
                || 'jul|aug|sep|oct|nov|dec|mon|tue|wed|thu|fri|sat|sun)\pL*[-., ]+\d') THEN text
        END AS digits
        FROM query_table(name)
    ), bare AS (SELECT *, bare_number(digits) AS numeral, bare_date(digits) AS day FROM short)
    SELECT * EXCLUDE (digits, numeral, day),
        point_number(numeral) AS point,
        comma_number(numeral) AS comma,
        coalesce(plain_date(day), month_date(digits)) AS date,
        ordered_date(day, '%d %m %Y', '%d %m %y') AS day_first,
        ordered_date(day, '%m %d %Y', '%m %d %y') AS month_first,
        coalesce(point, comma, date, day_first, month_first) IS NOT NULL AS is_measured,
        truth(text) AS truth,
        -- Marks of a missing number or date. Among texts they are texts: NA is a country's code.
        regexp_full_match(text, '(?i)n[/.]?a\.?|nan|none|null|nil|unknown|tb[acd]|[-–—?.]+') AS is_gap
    FROM bare;
