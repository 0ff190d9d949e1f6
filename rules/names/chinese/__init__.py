"""Names in Chinese characters, against each other and against their English."""
