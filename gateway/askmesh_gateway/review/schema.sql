-- Format 1 of review.sqlite. Times are UTC, and lists are JSON arrays.

CREATE TABLE IF NOT EXISTS feedback (
    id INTEGER PRIMARY KEY,
    time TEXT NOT NULL DEFAULT CURRENT_TIMESTAMP,
    question TEXT NOT NULL,
    answers TEXT NOT NULL,
    verdict TEXT NOT NULL, -- right, wrong, corrected or unanswerable
    corrections TEXT NOT NULL
);

-- Filled only while ASKMESH_LOG_FOR_REVIEW is set.
CREATE TABLE IF NOT EXISTS questions (
    id INTEGER PRIMARY KEY,
    time TEXT NOT NULL DEFAULT CURRENT_TIMESTAMP,
    question TEXT NOT NULL,
    answers TEXT NOT NULL,
    refusal TEXT NOT NULL
);

CREATE TABLE IF NOT EXISTS arguments (
    id INTEGER PRIMARY KEY,
    topic TEXT NOT NULL,
    claim TEXT NOT NULL,
    premise TEXT NOT NULL,
    claim_keyword TEXT NOT NULL DEFAULT '',
    premise_keyword TEXT NOT NULL DEFAULT '',
    question_id INTEGER REFERENCES questions,
    UNIQUE (claim, premise)
);

CREATE TABLE IF NOT EXISTS judgements (
    argument_id INTEGER NOT NULL REFERENCES arguments,
    reviewer TEXT NOT NULL,
    time TEXT NOT NULL DEFAULT CURRENT_TIMESTAMP,
    needed INTEGER NOT NULL,
    PRIMARY KEY (argument_id, reviewer)
);

CREATE TABLE IF NOT EXISTS warrants (
    id INTEGER PRIMARY KEY,
    argument_id INTEGER NOT NULL REFERENCES arguments,
    writer TEXT NOT NULL, -- Empty for a generated or imported warrant.
    method TEXT NOT NULL,
    text TEXT NOT NULL,
    claim_keyword TEXT NOT NULL DEFAULT '',
    premise_keyword TEXT NOT NULL DEFAULT '',
    UNIQUE (argument_id, writer, text)
);

CREATE TABLE IF NOT EXISTS scores (
    warrant_id INTEGER NOT NULL REFERENCES warrants,
    reviewer TEXT NOT NULL,
    time TEXT NOT NULL DEFAULT CURRENT_TIMESTAMP,
    points INTEGER NOT NULL,
    PRIMARY KEY (warrant_id, reviewer)
);

-- Empty while no qualifying test is required.
CREATE TABLE IF NOT EXISTS test_questions (
    id INTEGER PRIMARY KEY,
    claim TEXT NOT NULL,
    premise TEXT NOT NULL,
    warrant TEXT NOT NULL,
    distractor TEXT NOT NULL
);

CREATE TABLE IF NOT EXISTS test_results (
    reviewer TEXT PRIMARY KEY,
    passed INTEGER NOT NULL
);
