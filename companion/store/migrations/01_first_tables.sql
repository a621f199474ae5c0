-- docs/storage.md describes the tables. Times are UTC, as 2026-01-31T19:30:00Z.

CREATE TABLE settings (
    key TEXT PRIMARY KEY,
    value TEXT NOT NULL -- JSON
) WITHOUT ROWID;

CREATE TABLE devices (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    token_hash TEXT NOT NULL UNIQUE,
    label TEXT NOT NULL,
    paired TEXT NOT NULL,
    manages INTEGER NOT NULL
);

CREATE TABLE games (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    game TEXT NOT NULL,
    first INTEGER NOT NULL,
    options TEXT NOT NULL, -- JSON
    setup TEXT NOT NULL, -- JSON
    started TEXT NOT NULL,
    played INTEGER NOT NULL -- how many moves are in force; the rest can be redone
);
CREATE INDEX games_by_time ON games (started);

CREATE TABLE seats (
    game_id INTEGER NOT NULL REFERENCES games ON DELETE CASCADE,
    seat INTEGER NOT NULL,
    name TEXT NOT NULL,
    colour TEXT NOT NULL,
    card_set INTEGER,
    animals TEXT NOT NULL, -- JSON
    forgotten INTEGER NOT NULL,
    PRIMARY KEY (game_id, seat)
) WITHOUT ROWID;
CREATE INDEX seats_by_name ON seats (name);

CREATE TABLE moves (
    game_id INTEGER NOT NULL REFERENCES games ON DELETE CASCADE,
    number INTEGER NOT NULL,
    move TEXT NOT NULL, -- JSON, as in a record
    made_by TEXT NOT NULL,
    evidence TEXT, -- JSON
    PRIMARY KEY (game_id, number)
) WITHOUT ROWID;

CREATE TABLE photos (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    game_id INTEGER NOT NULL,
    number INTEGER NOT NULL,
    size INTEGER NOT NULL,
    jpeg BLOB NOT NULL,
    UNIQUE (game_id, number),
    FOREIGN KEY (game_id, number) REFERENCES moves ON DELETE CASCADE
);
CREATE INDEX photo_sizes ON photos (id, size);

CREATE TABLE current (
    revision INTEGER NOT NULL,
    game_id INTEGER REFERENCES games ON DELETE SET NULL
);
INSERT INTO current VALUES (0, NULL);

CREATE TABLE players (
    name TEXT PRIMARY KEY,
    colour TEXT NOT NULL,
    regular INTEGER NOT NULL DEFAULT 0,
    plays INTEGER NOT NULL DEFAULT 0
) WITHOUT ROWID;
CREATE INDEX players_by_plays ON players (regular DESC, plays DESC, name);

-- What follows is derived from finished games' moves, so that the history page need not replay them.
-- A forgotten player's name is ''.

CREATE TABLE results (
    game_id INTEGER NOT NULL REFERENCES games ON DELETE CASCADE,
    seat INTEGER NOT NULL,
    game TEXT NOT NULL,
    name TEXT NOT NULL,
    score INTEGER NOT NULL,
    won INTEGER NOT NULL,
    rolled INTEGER NOT NULL,
    stood INTEGER NOT NULL,
    best_roll INTEGER NOT NULL,
    PRIMARY KEY (game_id, seat)
) WITHOUT ROWID;
CREATE INDEX results_by_score ON results (game, score DESC);
CREATE INDEX results_by_roll ON results (game, best_roll DESC);
CREATE INDEX results_by_name ON results (name, game, score);

CREATE TABLE totals (
    game TEXT NOT NULL,
    name TEXT NOT NULL,
    plays INTEGER NOT NULL,
    wins INTEGER NOT NULL,
    points INTEGER NOT NULL,
    PRIMARY KEY (game, name)
) WITHOUT ROWID;
CREATE INDEX totals_by_wins ON totals (game, wins DESC, plays, name);

CREATE TABLE game_totals (
    game TEXT PRIMARY KEY,
    plays INTEGER NOT NULL,
    rolled INTEGER NOT NULL,
    stood INTEGER NOT NULL
) WITHOUT ROWID;

CREATE TRIGGER result_added AFTER INSERT ON results BEGIN
    INSERT INTO totals VALUES (new.game, new.name, 1, new.won, new.score)
        ON CONFLICT (game, name) DO UPDATE SET plays = plays + 1, wins = wins + new.won, points = points + new.score;
    INSERT INTO game_totals VALUES (new.game, new.seat = 0, new.rolled, new.stood)
        ON CONFLICT (game) DO UPDATE
        SET plays = plays + (new.seat = 0), rolled = rolled + new.rolled, stood = stood + new.stood;
    UPDATE players SET plays = plays + 1 WHERE name = new.name;
END;

CREATE TRIGGER result_removed AFTER DELETE ON results BEGIN
    UPDATE totals SET plays = plays - 1, wins = wins - old.won, points = points - old.score
        WHERE game = old.game AND name = old.name;
    DELETE FROM totals WHERE game = old.game AND name = old.name AND plays = 0;
    UPDATE game_totals SET plays = plays - (old.seat = 0), rolled = rolled - old.rolled, stood = stood - old.stood
        WHERE game = old.game;
    DELETE FROM game_totals WHERE game = old.game AND NOT EXISTS (SELECT 1 FROM results WHERE game = old.game);
    UPDATE players SET plays = plays - 1 WHERE name = old.name;
END;
