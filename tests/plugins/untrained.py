import silent


class Tagger(silent.Tagger):
    trains = False
