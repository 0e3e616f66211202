"""From a file's rows or records to checked sentences, by a `Schema` of its fields."""
