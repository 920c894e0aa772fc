"""What every test and suite runner shares: the prefix, bounded jobs and the cache."""
