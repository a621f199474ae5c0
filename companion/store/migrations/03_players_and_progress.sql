ALTER TABLE games ADD COLUMN uid TEXT NOT NULL DEFAULT ''; -- the same in every export of the game
ALTER TABLE games ADD COLUMN progress TEXT NOT NULL DEFAULT ''; -- JSON
UPDATE games SET uid = lower(hex(randomblob(8)));

ALTER TABLE current ADD COLUMN played_at TEXT NOT NULL DEFAULT '';
UPDATE current SET played_at = strftime('%Y-%m-%dT%H:%M:%SZ', 'now');

ALTER TABLE seats ADD COLUMN started TEXT NOT NULL DEFAULT ''; -- the game's, so that one index finds a player's latest
UPDATE seats SET started = (SELECT started FROM games WHERE id = game_id);
DROP INDEX seats_by_name;
CREATE INDEX seats_by_name ON seats (name, started);

-- Equal for spellings of one name. merge_spellings.py fills it in.
ALTER TABLE players ADD COLUMN key TEXT;
CREATE UNIQUE INDEX players_by_key ON players (key);
