"""Questions with answers, written from the user's own sentences and facts."""
