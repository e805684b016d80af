"""A collection's files: the manifest, the catalog, each video's analysis, the shards, and users' own work."""
