ALTER TABLE moves ADD COLUMN doubt TEXT; -- JSON; NULL once the move is settled
