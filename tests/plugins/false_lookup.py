import silent

lookup = silent.Tagger
