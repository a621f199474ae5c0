"""What a herd, a showing of cards and a tally say about a game of Ushikoro."""
